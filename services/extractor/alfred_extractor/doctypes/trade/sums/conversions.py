"""Sums that are repeated in a second currency, and the rate at which they were converted."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from alfred_extractor.doctypes.trade.sums.captions import SUMS, cues_of
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.figures import Figure, marks_in
from alfred_extractor.layout.scoring import MOST, Guess
from alfred_extractor.layout.spans import Row, Span, above, overlap, space
from alfred_extractor.layout.vocabulary import says
from alfred_shared.values import currency_in, plain_decimal
from alfred_shared.values.currencies import CURRENCY_PATTERN

MAX_ROWS_UNDER_HEADING = 8
MAX_HEADING_WORDS = 3
RATE_TOLERANCE = Decimal("0.002")
_ONE_UNIT = re.compile(
    rf"\b1(?:[.,]0+)? ?({CURRENCY_PATTERN}) ?=|({CURRENCY_PATTERN}) ?1(?:[.,]0+)? ?="
)
_UNCLEAR = "The sums stand in two currencies, and it is not clear which one is billed."

Codes = tuple[str, ...]


@dataclass(slots=True)
class Conversion:
    billed: Codes = ()
    """The currency of the document's own sums, or those that its sign can mean."""
    mark: Span | None = None
    converted: set[Figure] = field(default_factory=set)
    doubt: str | None = None

    @property
    def currency(self) -> Guess | None:
        if len(self.billed) != 1 or not self.mark:
            return None
        return Guess(self.billed[0], (), [self.mark], self.doubt, True, probability=MOST)


def find_conversion(layout: Layout, item_rows: Collection[Row]) -> Conversion:
    """Return the figures outside the items that are not in the billed currency."""
    printed_codes = set(map(currency_in, {mark.text for mark in layout.currency_marks}))
    printed_codes |= {f.currencies for row in layout.rows for f in layout.figures(row)} - {()}
    if not any(set(a).isdisjoint(b) for a in printed_codes for b in printed_codes):
        return Conversion()
    rows = [row for row in layout.rows if row not in item_rows]
    money = [f for row in rows for f in layout.figures(row) if f.is_money and not _is_rate(f)]
    marks = {figure: mark for figure in money if (mark := _mark_of(figure, layout))}
    stated = next(_stated(layout), None)
    of_items = stated or next(_of_items(layout, item_rows), None)
    for mark in filter(None, (of_items, next(iter(marks.values()), None))):
        billed = currency_in(mark.text)
        converted = {f for f, m in marks.items() if set(billed).isdisjoint(currency_in(m.text))}
        own = _captions([figure for figure in money if figure not in converted])
        foreign = _captions(converted)
        if not converted or not own & (SUMS | {"due"}):
            continue
        is_guess = mark is not of_items and 2 * len(converted) >= len(marks)
        contested = "due" in foreign - own or (is_guess and bool(foreign & SUMS))
        converted.update(f for row in rows for f in layout.figures(row) if _is_rate(f))
        return Conversion(billed, mark, converted, _UNCLEAR if contested and not stated else None)
    return Conversion()


def _captions(figures: Collection[Figure]) -> set[str]:
    return {cue for figure in figures for cue in cues_of(figure.span.row.folded)}


def _is_rate(figure: Figure) -> bool:
    return figure.decimals > 3 or (figure.value == 1 and "=" in figure.span.cell.text)


def _mark_of(figure: Figure, layout: Layout) -> Span | None:
    """Return what names the figure's currency: its sign, a cell beside it, or its heading."""
    if figure.currencies:
        return figure.span
    cell, row = figure.span.cell, figure.span.row
    bare = [c for c in row.cells if re.fullmatch(CURRENCY_PATTERN, c.text)]
    if bare:
        return min(bare, key=lambda c: max(space(c, cell), space(cell, c)))
    if len([f for f in layout.figures(row) if f.is_money]) == 1:
        return next(reversed(marks_in(Span(row, 0, figure.span.start))), None)
    over: Span | None = cell
    for _ in range(MAX_ROWS_UNDER_HEADING):
        if not over or not (over := above(over, 3)):
            break
        if not over.has_digit:
            marks = marks_in(over) if over.word_count <= MAX_HEADING_WORDS else []
            return max(marks, key=lambda mark: overlap(mark.box, cell.box), default=None)
    return None


def _stated(layout: Layout) -> Iterator[Span]:
    """Yield the currencies that follow words such as "Please pay in" or "Currency:"."""
    return (m for m in layout.currency_marks if says("billed_in", m.row.folded[: m.start]))


def _of_items(layout: Layout, item_rows: Collection[Row]) -> Iterator[Span]:
    """Yield the currency of the items and their header, if they have only one."""
    if item_rows:
        first = min(item_rows, key=lambda row: row.index)
        marks = [f.span for f in layout.figures(first) if f.currencies]
        marks = marks or [m for row in first.preceding(2) for c in row.cells for m in marks_in(c)]
        if len({currency_in(mark.text) for mark in marks}) == 1:
            yield marks[0]


def read_exchange_rate(layout: Layout, conversion: Conversion, billed: object) -> Guess | None:
    """Return the printed rate. It is in doubt unless it is the price of one billed unit."""
    for row in layout.rows:
        unit = _ONE_UNIT.search(row.text)
        for figure in layout.figures(row) if unit or says("exchange_rate", row.folded) else ():
            follows = unit.end() <= figure.span.start if unit else figure.decimals > 1
            if not follows or not (unit or says("exchange_rate", row.folded[: figure.span.start])):
                continue
            rate = min(figure.value, figure.other or figure.value)
            if unit:
                is_direct = billed in currency_in(unit[1] or unit[2])
            else:
                is_direct = _converts(rate, layout, conversion)
            doubt = None if is_direct else "The rate may be for one unit of the other currency."
            return Guess(plain_decimal(rate), (), [figure.span], doubt, probability=MOST)
    return None


def _converts(rate: Decimal, layout: Layout, conversion: Conversion) -> bool:
    figures = (f for row in layout.rows for f in layout.figures(row) if f.is_money)
    own = [figure.value for figure in figures if figure not in conversion.converted]
    largest = max((figure.value for figure in conversion.converted), default=0)
    return any(abs(value * rate - largest) < largest * RATE_TOLERANCE for value in own)
