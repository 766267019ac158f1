"""The dates and numbers in a row, wherever they stand."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from alfred_extractor.layout.lookalikes import as_digits
from alfred_extractor.layout.signs import DASHES, bracketed, has_minus_apart, negated
from alfred_extractor.layout.spans import Row, Span
from alfred_extractor.layout.vocabulary import CACHED_TEXTS, says
from alfred_shared.values import Day, Number, Separator, currency_in, find_dates, parse_number
from alfred_shared.values.currencies import CURRENCY_PATTERN

MAX_DIGITS = 18
_DIGITS = re.compile(
    # Grouped by spaces; or by other marks, perhaps with a dash for no cents; or as ".50".
    r"(?<![\d.,])\d{1,3}(?:[ \u00a0\u202f\u2009]\d{3})+(?:[.,]\d{1,4})?(?![\d/-]|[.,]\d| ?%)"
    r"|\d+(?:[.,'’]\d+)*(?:[.,][-–]{1,2}(?!\d))?|(?<![\w.,])\.\d\d\b"
)
_MARK = r"[A-Z]{0,3}[$€£¥₹₱₦₩₺₪]|S/\.?|[A-Za-zčł]{2,4}\.?"
_MARK_BEFORE = re.compile(rf"(?<![^\W\d])(?P<mark>{_MARK}) ?(?:[-−–] ?)?$")
_MARK_AFTER = re.compile(rf"-? ?(?:(?P<percent>%)|(?P<mark>Euros?|{_MARK})(?![^\W\d]))")
_PERCENT_CELL = re.compile(r"  %(?:  |$)")
_NO_CENTS = re.compile(r"[.,][-–]+")
_JOINED_BEFORE = re.compile(r"(?:[^\W_][-/_]|\d:|[^\W\d_]|#)$")
_JOINED_AFTER = re.compile(r"[-/:_][^\W_]")
_MAY_HOLD_DATE = re.compile(r"\d ?[-/.] ?\d+ ?[-/.] ?\d|\d\d(?:\D|$).*\d|\d.*\d\d")
_SLIPS: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], str]], ...] = (
    (re.compile(r"\b\d[\dOo]*[.,][\dOo]{2}\b"), lambda m: as_digits(m[0])),
    (re.compile(r"(?<![\w.,])(\d+)(?:\. | \.)(\d\d)$"), lambda m: f" {m[1]}.{m[2]}"),
    (
        re.compile(r"(?<![\w.,])(\d{1,3}([.,])\d{3}(?:\2\d{3})*)\2(\d\d)(?![\w.,])"),
        lambda m: f"{m[1]}{',' if m[2] == '.' else '.'}{m[3]}",
    ),
    (re.compile(r"(?<=\d[/.-]20\d\d)\d\d?:\d\d"), lambda m: " " * len(m[0])),
)
"""A letter for a zero, a space beside the point, `1.234.56`, and a time that runs into its date."""
_SPACED_COMMA = re.compile(r"(?<=[$£€])(\d{1,3}), (?=\d{3}\.\d\d)")
"""TeX sets a space after a comma, also in `$1, 034.00`."""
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
    decimals: int = field(init=False)
    is_money: bool = field(init=False)

    def __post_init__(self) -> None:
        self.read_as(self.value)

    def read_as(self, value: Decimal) -> None:
        self.value, self.decimals = value, len(f"{value:f}".partition(".")[2])
        self.is_money = not self.percent and (bool(self.currencies) or self.decimals >= 2)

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


def _mended(cell: Span) -> str:
    """Return the text with OCR's usual errors in numbers corrected, at the same length."""
    text = cell.text if cell.text.isascii() else cell.text.translate(DASHES)
    if ", " in text:
        text = _SPACED_COMMA.sub(r" \1,", text)
    for slip, mend in _SLIPS if cell.scanned else ():
        text = slip.sub(mend, text)
    return text


def days_in(row: Row) -> list[tuple[Span, Day]]:
    if not _MAY_HOLD_DATE.search(row.text):
        return []
    found = ((cell, day) for cell in row.cells if cell.has_digit for day in _days(_mended(cell)))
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
    """Yield the numbers that are not part of a date, a time or a code such as `AB-12`."""
    for cell in (cell for cell in row.cells if cell.has_digit):
        for start, end, (value, other, separator), currencies, percent in _figures(_mended(cell)):
            span = cell if end - start == cell.end - cell.start else cell.part(start, end)
            if not any(day.start < span.end and span.start < day.end for day in days):
                apart = span.end == cell.end and _PERCENT_CELL.match(row.text, cell.end) is not None
                if span is cell and separator and value > 0 and has_minus_apart(cell):
                    value = -value
                yield Figure(span, value, currencies, percent or apart, other, separator)


class _Written(NamedTuple):
    start: int
    end: int
    number: Number
    currencies: tuple[str, ...]
    percent: bool


@lru_cache(maxsize=CACHED_TEXTS)
def _figures(text: str) -> tuple[_Written, ...]:
    found: list[_Written] = []
    for digits in _DIGITS.finditer(text):
        taken = found[-1].end if found else 0
        number = parse_number(digits[0]) if len(digits[0]) <= MAX_DIGITS else None
        if number and digits.start() >= taken:
            written = _with_marks(text, _Written(*digits.span(), number, (), False), taken)
            if not _is_joined(text, written):
                found.append(written)
    return tuple(found)


def marks_in(span: Span) -> list[Span]:
    """Return the signs, codes and names of currencies."""
    return [span.part(*extent) for extent in _marks(span.text)]


@lru_cache(maxsize=CACHED_TEXTS)
def _marks(text: str) -> tuple[tuple[int, int], ...]:
    return tuple(match.span() for match in re.finditer(CURRENCY_PATTERN, text))


def _currencies(mark: str | None) -> tuple[str, ...]:
    return currency_in(mark) if mark and mark not in _NOT_A_MARK else ()


def _with_marks(text: str, digits: _Written, earliest: int) -> _Written:
    """Extend the digits to their currency or percent sign, and then to their minus or brackets."""
    start, end, number, currencies, _ = digits
    before = _MARK_BEFORE.search(text, max(earliest, start - 8), start)
    if before and (currencies := _currencies(before["mark"])):
        start = before.start()
    after = _MARK_AFTER.match(text, end)
    percent = bool(after and after["percent"])
    if after and (percent or (not currencies and (currencies := _currencies(after["mark"])))):
        end = after.end()
    if percent and number.other is not None:  # "20.000 %" has no thousands.
        number = Number(min(number.value, number.other), None, None)
    marked, is_money = end - start, not percent and bool(currencies or number.separator)
    signed = None if percent else bracketed(text, start, end, is_money)
    start, end = signed or negated(text, start, end, earliest, is_money) or (start, end)
    if end - start > marked or re.search(r"[-−–]", _NO_CENTS.sub("", text[start:end])):
        number = Number(-number.value, number.other and -number.other, number.separator)
    return _Written(start, end, number, currencies, percent)


def _is_joined(text: str, written: _Written) -> bool:
    """Return whether the digits belong to a code. Letters may touch an amount, as in "5.90SR"."""
    clear = bool(written.number.separator or written.currencies or written.percent)
    before, after = text[max(written.start - 2, 0) : written.start], text[written.end :]
    may_follow = before.lower().strip() == "x" or (clear and before[-1:].isalpha())
    if _JOINED_BEFORE.search(before) and not may_follow:
        return True
    if letters := re.match(r"[^\W\d_]\w*", after):
        return not (clear and len(letters[0]) <= 3) and not says("unit", letters[0].lower())
    per_unit = clear and re.match(r"/\D", after)
    return _JOINED_AFTER.match(after) is not None and not per_unit
