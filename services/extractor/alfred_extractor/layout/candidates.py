"""The dates and numbers in a row, wherever they stand."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache

from alfred_extractor.layout.spans import Row, Span
from alfred_extractor.layout.vocabulary import CACHED_TEXTS, says
from alfred_shared.values import Day, Number, Separator, currency_in, find_dates, parse_number

MAX_DIGITS = 18
_DIGITS = re.compile(
    r"(?<![\d.,])\d{1,3}(?:[ \u00a0\u202f\u2009]\d{3})+(?:[.,]\d{1,4})?(?![\d/-]|[.,]\d| ?%)"
    r"|\d+(?:[.,'’]\d+)*(?:[.,][-–]{1,2}(?!\d))?|(?<![\w.,])\.\d\d\b"
)
_MARK = r"[A-Z]{0,3}[$€£¥₹]|[A-Za-zčł]{2,4}\.?"
_BEFORE = re.compile(rf"(\(|[-−–] ?)?(?:(?<![^\W\d])({_MARK}) ?)?([-−–(])?$")
_AFTER = re.compile(
    rf"(-(?![\w]))?(?: ?(%)| ?({_MARK}|Euros?)(?![^\W\d]))?(\)|-(?![\w ])|-$| ?CR\b)?"
)
_JOINED_BEFORE = re.compile(r"(?:[^\W_][-/_]|\d:|[^\W\d_]|#)$")
_JOINED_AFTER = re.compile(r"[-/:_][^\W_]")
_MAY_HOLD_DATE = re.compile(r"\d ?[-/.] ?\d+ ?[-/.] ?\d|\d\d(?:\D|$).*\d|\d.*\d\d")
_NOT_A_MARK = frozenset(
    {"ALL", "TOP", "CUP", "PEN", "GEL", "TRY", "ft", "FT", "FR", "fr", "SOS", "MAD", "BOB", "MOP"}
)


@dataclass(slots=True, eq=False)
class Figure:
    """A number with the sign, currency and percent sign that belong to it."""

    span: Span
    value: Decimal
    currencies: tuple[str, ...] = ()
    percent: bool = False
    other: Decimal | None = None
    """The second reading of `1.250`, until the document's style settles it."""
    separator: Separator | None = None

    @property
    def decimals(self) -> int:
        return -int(self.value.as_tuple().exponent)

    @property
    def is_money(self) -> bool:
        return not self.percent and (bool(self.currencies) or self.decimals >= 2)

    @property
    def doubt(self) -> str | None:
        if self.other is None:
            return None
        return "The document does not show whether this mark parts thousands or decimals."


@dataclass(slots=True, eq=False)
class PrintedDay:
    span: Span
    value: date
    doubt: str | None = None
    remark: str | None = None


def days_in(row: Row) -> list[tuple[Span, Day]]:
    if not _MAY_HOLD_DATE.search(row.text):
        return []
    found = ((cell, day) for cell in row.cells for day in _days(cell.text))
    days = [(cell.part(start, end), day) for cell, (start, end, day) in found]
    if days or not row.page.ocr:
        return days
    # Typewriters and tills space their words so widely that a date may fall into several cells.
    return [
        (Span(row, a, b), day)
        for a, b, day in find_dates(row.text)
        if re.search(r"\d{4}", row.text[a:b])
    ]


@lru_cache(maxsize=CACHED_TEXTS)
def _days(text: str) -> tuple[tuple[int, int, Day], ...]:
    return tuple(find_dates(text)) if len(text) > 5 and _MAY_HOLD_DATE.search(text) else ()


def figures_in(row: Row, days: Sequence[Span]) -> Iterator[Figure]:
    """Numbers that are not part of a date, a time or a code such as `AB-12`."""
    for cell in row.cells:
        for start, end, number, currencies, percent in _figures(cell.text):
            span = cell if end - start == cell.end - cell.start else cell.part(start, end)
            if not any(day.start < span.end and span.start < day.end for day in days):
                yield Figure(
                    span, number.value, currencies, percent, number.other, number.separator
                )


@lru_cache(maxsize=CACHED_TEXTS)
def _figures(text: str) -> tuple[tuple[int, int, Number, tuple[str, ...], bool], ...]:
    found = []
    taken = 0
    for digits in _DIGITS.finditer(text):
        number = parse_number(digits[0]) if len(digits[0]) <= MAX_DIGITS else None
        if number is None or digits.start() < taken:
            continue
        start, negative, bracket, before = _opening(
            text, max(taken, digits.start() - 8), digits.start()
        )
        end, closing, percent, after = _closing(text, digits.end(), bool(before))
        if closing == ")" and not (bracket and not percent):
            end -= 1
        elif closing:
            negative = True
        start += (bracket and closing != ")") or (bracket and percent)
        cents = number.separator is not None
        if _is_joined(text, start, end, cents or bool(before) or percent):
            continue
        if negative:
            number = Number(-number.value, number.other and -number.other, number.separator)
        found.append((start, end, number, before or after, percent))
        taken = end
    return tuple(found)


def _currencies(mark: str | None) -> tuple[str, ...]:
    return currency_in(mark) if mark and mark not in _NOT_A_MARK else ()


def _opening(text: str, earliest: int, start: int) -> tuple[int, bool, bool, tuple[str, ...]]:
    """Where the figure begins; whether with a minus, with a bracket, with a currency."""
    match = _BEFORE.search(text, earliest, start)
    assert match is not None
    currencies = _currencies(match[2])
    first = match.start() if currencies or not match[2] else match.start(3) if match[3] else start
    signs = text[first:start]
    dash = first < start and signs[0] in "-−–"
    # A dash after a word joins or parts things; it is no minus.
    if dash and (
        text[first - 1 : first].isalnum()
        or (signs[1:2] == " " and text[:first].strip()[-1:].isalnum())
    ):
        return first + 1 + (signs[1:2] == " "), False, False, currencies
    return (
        first,
        any(sign in signs for sign in "-−–"),
        signs.startswith("(") or signs.endswith("("),
        currencies,
    )


def _closing(text: str, end: int, has_currency: bool) -> tuple[int, str, bool, tuple[str, ...]]:
    match = _AFTER.match(text, end)
    assert match is not None
    currencies = () if has_currency else _currencies(match[3])
    if match[3] and match[3] != "CR" and not currencies:
        return end + bool(match[1]), match[1] or "", False, ()
    return match.end(), match[1] or match[4] or "-" * (match[3] == "CR"), bool(match[2]), currencies


def _is_joined(text: str, start: int, end: int, clearly_a_number: bool) -> bool:
    before, after = text[max(start - 2, 0) : start], text[end:]
    if (
        _JOINED_BEFORE.search(before)
        and not (clearly_a_number and before[-1].isalpha())
        and before.lower().strip() != "x"
    ):
        return True
    if letters := re.match(r"[^\W\d_]\w*", after):
        return not (clearly_a_number and len(letters[0]) <= 3) and not says(
            "unit", letters[0].lower()
        )
    return bool(_JOINED_AFTER.match(after)) and not (
        clearly_a_number and after[0] == "/" and not after[1].isdigit()
    )
