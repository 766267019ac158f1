"""Items that are written out without columns, as in "2 x Widget at 5.00 = 10.00"."""

import re
from collections.abc import Sequence
from itertools import permutations

from alfred_extractor.doctypes.trade.sums.captions import SUMS, cues_of
from alfred_extractor.doctypes.trade.tables.columns import Column
from alfred_extractor.doctypes.trade.tables.items import Item
from alfred_extractor.doctypes.trade.tables.line_maths import CENT, Roles
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.figures import Figure
from alfred_extractor.layout.spans import Row, Span
from alfred_extractor.layout.tables.grid import GridRow
from alfred_extractor.layout.tables.wrapping import Block

MAX_FIGURES, MAX_CELLS = 6, 2
_SPACED = re.compile(r"(\d{1,3}) \d{3}[.,]\d\d")
_NOWHERE = (0.0, 0.0, 0.0, 0.0)
_WORDING = re.compile(
    r"(?:^\d{1,2}[.)]? )?[\s|:.)-]*(?:[x×] )?(.*?)(?: (?:[x×à@]|at|je|zu|qty|menge))?[\s|:,(=-]*",
    re.I,
)


def read_sentences(layout: Layout) -> list[Item]:
    text, quantity, price, total = columns = [Column(_NOWHERE) for _ in range(4)]
    roles = Roles(columns, text, quantity, price, total)
    items = []
    for row in (row for row in layout.rows if len(row.cells) <= MAX_CELLS):
        printed = layout.figures(row)
        factors = factors_in(printed) or factors_in([p for f in printed for p in _unspaced(f)])
        name = _name(row, factors) if factors else None
        if factors and name and cues_of(name.folded).isdisjoint({*SUMS, "tax"}):
            figures = dict(zip((quantity, price, total), factors, strict=True))
            items.append(Item(Block(GridRow(row, figures, {text: [name]})), roles))
    return items


def _unspaced(figure: Figure) -> list[Figure]:
    """`2 100,00` is a number in France, but may as well be a quantity and a price."""
    match = _SPACED.match(figure.span.text)
    if not match:
        return [figure]
    count, price = divmod(figure.value, 1000)
    return [
        Figure(figure.span.part(0, match.end(1)), count),
        Figure(figure.span.part(match.end(1) + 1), price),
    ]


def factors_in(figures: Sequence[Figure]) -> tuple[Figure, Figure, Figure] | None:
    """The quantity and price whose product ends the row."""
    plain = [figure for figure in figures if not figure.percent][-MAX_FIGURES:]
    if len(plain) < 3 or not plain[-1].is_money or not plain[-1].value:
        return None
    *others, total = plain
    pairs = (
        (count, price, total)
        for price, count in permutations(reversed(others), 2)
        if price.is_money and not count.currencies
        if abs(count.value * price.value - total.value) <= CENT
    )
    return next(pairs, None)


def _name(row: Row, factors: Sequence[Figure]) -> Span | None:
    """The longest stretch of words before or between the figures."""
    spans = sorted((figure.span for figure in factors), key=lambda span: span.start)
    gaps = zip((0, *(span.end for span in spans)), (span.start for span in spans), strict=False)
    matches = (_WORDING.fullmatch(row.text, start, end) for start, end in gaps)
    names = [Span(row, *match.span(1)) for match in matches if match]
    name = max(names, key=lambda span: sum(map(str.isalpha, span.text)), default=None)
    return name if name and sum(map(str.isalpha, name.text)) > 2 else None
