"""Numbers, in Decimal."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from alfred_shared.values.currencies import names_currency
from alfred_shared.values.locales import find_locale

Separator = Literal[".", ","]

MAX_CHARACTERS = 64
_PLAIN = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?")
_MARKS = str.maketrans(
    dict.fromkeys("−–—‐‑‒―﹣－△▲", "-")
    | dict.fromkeys("\u00a0\u202f\u2009\u2007\t", " ")
    | dict.fromkeys("’‘`´ʼ", "'")
    | dict.fromkeys("\u200e\u200f\ufeff", "")
)
_WRITTEN = re.compile(r"([^0-9]*?)((?:(?<![^\W\d])[.,])?[0-9](?:[0-9.,' ]*[0-9])?)([^0-9]*)")
_MINUS_WORDS = re.compile(r"^\./\.|(?<![^\W\d])cr\.?$", re.IGNORECASE)
"""The bookkeeper's minus before a number, and "credit" after it."""
_NO_CENTS = re.compile(r"(?<=[0-9])([.,])-{1,2}(?![0-9])")
_GROUPED = re.compile(
    r"[1-9][0-9]{0,2}([.,' ])[0-9]{3}(?:\1[0-9]{3})*|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
)
_UNIT = re.compile(r"[^\W\d_]{1,14}\.?")
# These change the size or the sign of the number before them, so they are no mere unit.
_NO_UNITS = frozenset(
    {"k", "mio", "mrd", "tsd", "bn", "mn", "million", "millionen", "billion", "thousand", "tausend"}
    | {"teur", "keur", "cr", "dr", "ct", "cent", "cents", "dozen", "dutzend"}
)


class Number(NamedTuple):
    value: Decimal
    other: Decimal | None = None
    """The second reading of a spelling such as `1.250`. `value` then takes the mark as grouping."""
    separator: Separator | None = None
    """The decimal separator that this spelling proves."""

    @property
    def ambiguous(self) -> bool:
        return self.other is not None


def parse_number(
    text: str, separator: Separator | None = None, *, units: bool = False
) -> Number | None:
    """Read one number, with its sign, brackets, currency or percent sign.

    `separator` settles only what the spelling leaves open. `units` also allows `30 days`.
    """
    if len(text) > MAX_CHARACTERS:
        return None
    text = _NO_CENTS.sub(r"\g<1>00", text.translate(_MARKS).strip())
    written = _WRITTEN.fullmatch(_MINUS_WORDS.sub("-", text))
    if not written:
        return None
    before, digits, after = written.groups()
    sign = _sign(before, after, units) if before or after else 1
    number = _unsigned(digits, separator) if sign else None
    if number is None or sign == 1:
        return number
    other = None if number.other is None else number.other.copy_negate()
    return Number(number.value.copy_negate(), other, number.separator)


def _sign(before: str, after: str, units: bool) -> int:
    """Return 1 or -1, or 0 if the text around the digits shows that they are not a number."""
    around = before + after
    bracketed = "(" in before and ")" in after
    if around.count("-") + around.count("+") > 1 or (not bracketed and re.search("[()]", around)):
        return 0
    prefix, suffix = (re.sub(r"[-+()]", "", side).strip() for side in (before, after))
    if prefix and prefix != "%" and not names_currency(prefix):
        return 0
    is_unit = units and _UNIT.fullmatch(suffix) and suffix.lower().rstrip(".") not in _NO_UNITS
    if suffix and suffix != "%" and not is_unit and not names_currency(suffix):
        return 0
    return -1 if "-" in around or (bracketed and "%" not in around) else 1


def _unsigned(digits: str, separator: Separator | None) -> Number | None:
    if digits.isdecimal():
        return Number(Decimal(digits))
    grouped = None
    if _GROUPED.fullmatch(digits):
        proves: Separator | None = "," if "." in digits else "." if "," in digits else None
        grouped = Number(Decimal(re.sub(r"\D", "", digits)), None, proves)
    mark: Separator = "." if digits.rfind(".") > digits.rfind(",") else ","
    whole, found, fraction = digits.rpartition(mark)
    whole = whole or "0"
    if not found or mark in whole or not fraction.isdecimal():
        return grouped
    if not (whole.isdecimal() or _GROUPED.fullmatch(whole)):
        return None
    value = Decimal(re.sub(r"\D", "", whole) + "." + fraction)
    if grouped is None:
        return Number(value, None, mark)
    if separator is None:
        return Number(grouped.value, value)
    return Number(value if separator == mark else grouped.value)


def decimal_separator(texts: Iterable[str], locale: str | None = None) -> Separator | None:
    """Return the separator of one document: what its numbers prove, else the locale's."""
    if proofs := [n.separator for text in texts if (n := parse_number(text)) and n.separator]:
        return clear_majority(proofs)
    if known := find_locale(locale):
        return "," if known.number_symbols["latn"]["decimal"] == "," else "."
    return None


def plain_decimal(value: Decimal) -> str:
    """Return the number as fields hold it: no exponent, no grouping, no negative zero."""
    return format(value if value else value.copy_abs(), "f")


def to_decimal(value: object) -> Decimal | None:
    """Return a JSON number or a plain decimal string as an exact Decimal, and otherwise None."""
    if isinstance(value, str):
        return Decimal(value) if _PLAIN.fullmatch(value) else None
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return None
    number = Decimal(repr(value)) if isinstance(value, float) else Decimal(value)
    return number if number.is_finite() and abs(number.adjusted()) < MAX_CHARACTERS else None


def machine_decimal(value: object) -> Decimal | None:
    """Return a number as a program would read it, also with a plus sign or an exponent."""
    try:
        return to_decimal(Decimal(value) if isinstance(value, str) else value)
    except ArithmeticError:
        return None


def clear_majority(proofs: Sequence[Separator]) -> Separator | None:
    """Return the separator that three in four proofs show. A version or a time looks like one."""
    return next((mark for mark in set(proofs) if 4 * proofs.count(mark) >= 3 * len(proofs)), None)
