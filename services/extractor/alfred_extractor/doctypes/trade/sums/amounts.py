"""The amounts outside the item table, each with what its caption says it is."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, pairwise

from alfred_extractor.doctypes.trade.sums.captions import (
    SUMS,
    Caption,
    classify,
    classify_in_row,
    cues_of,
)
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.figures import Figure
from alfred_extractor.layout.spans import Row, Span, above, left_of, overlap, space
from alfred_extractor.layout.vocabulary import says

MAX_CAPTION_WORDS = 8
MAX_HEADING_LENGTH = 50
MAX_ROWS_UNDER_HEADING = 5
MAX_RATE = 30
WIDE_SPACE = 1.6
ALIKE_SPACES = 0.15
_QUALIFIERS = frozenset({"gross", "net", "due", "including", "without"})
_SENTENCE_END = re.compile(r"(?:[a-z]{5}|[^a-z])\. ")
_WORD = re.compile(r"[a-z]{2}")


@dataclass(slots=True, eq=False)
class Amount:
    figure: Figure
    said: Caption
    caption: Span | None = None
    rate: Figure | None = None
    """A percentage in its caption or its row."""

    @property
    def value(self) -> Decimal:
        return self.figure.value

    def may_be(self, *kinds: str) -> bool:
        return not (self.said.names.isdisjoint(kinds) and self.said.allows.isdisjoint(kinds))

    @property
    def is_known(self) -> bool:
        """Whether its caption says that it is some kind of amount."""
        return bool(self.said.names or self.said.allows)


def find_amounts(
    layout: Layout, item_rows: Collection[Row], ignored: Collection[Figure] = ()
) -> list[Amount]:
    rows = (row for row in layout.rows if row not in item_rows and layout.figures(row))
    return [amount for row in rows for amount in _amounts_in(row, layout, item_rows, ignored)]


def _amounts_in(
    row: Row, layout: Layout, item_rows: Collection[Row], ignored: Collection[Figure]
) -> Iterator[Amount]:
    figures = [figure for figure in layout.figures(row) if figure not in ignored]
    money = [figure for figure in figures if figure.is_money]
    percents = [f for f in figures if f.percent and 0 <= f.value <= 100]
    captions = {f: _caption(f, money) for f in figures if _may_count(f, bool(money), layout)}
    tabular = sum(not _is_wording(figure.span.cell.folded) for figure in money) > 1
    for figure, caption in captions.items():
        # "VAT exempt 0.00" states the tax.
        said = _cues(caption) if figure.value else _cues(caption) - {"outlay"}
        if len(money) > 1 and "earlier" in cues_of(_sentence_before(figure)):
            said |= {"earlier"}  # As in "Year to date: net 400.00, VAT 80.00".
        later = [f for f in money if f.span.start > figure.span.start]
        leads = bool(later) and _start(caption) == _start(captions[later[0]])
        shares = leads or any(
            caption and caption.holds(other.span) for other in money if other is not figure
        )
        heading = None
        if (shares and tabular) or not (said or _is_wording(figure.span.cell.folded)):
            heading = _heading(figure.span, layout, () if shares else item_rows)
        if heading and money and _is_rate(figure, heading, bool(later)):
            percents = percents or [figure]
            continue
        headed = _cues(heading) - {"rate"}
        if tabular and "including" in headed and figure is max(money, key=lambda f: abs(f.value)):
            headed |= {"total"}  # Over a row's largest amount, "incl. VAT" is not the tax.
        known = (
            classify_in_row(said, headed, last=not leads) if shares else classify(said or headed)
        )
        if caption and caption.word_count > MAX_CAPTION_WORDS:
            known = known.weakened("sentence")
        rates = (f for f in layout.figures_in(heading) if f.percent) if heading else iter(())
        own = [f for f in percents if f.span.start < figure.span.start][-1:]
        amount = Amount(figure, known, caption or heading, next(chain(own, percents, rates), None))
        if figure.is_money or (amount.is_known and not (money and figure.value)):
            yield amount


def _cues(span: Span | None) -> frozenset[str]:
    """Return a caption's cues. The bracket of "Shipping (19% VAT)" does not make it a tax."""
    if span is None:
        return frozenset()
    own, every = cues_of(span.folded.partition("(")[0]), cues_of(span.folded)
    return own | (every & {"outlay"}) if own in ({"charge"}, {"discount"}) else every


def _sentence_before(figure: Figure) -> str:
    return _SENTENCE_END.split(figure.span.before().folded)[-1]


def _start(span: Span | None) -> tuple[Row, int] | None:
    return (span.row, span.start) if span else None


def _may_count(figure: Figure, beside_money: bool, layout: Layout) -> bool:
    """Return whether it is money, or a whole number that may be a rate or an amount."""
    if figure.is_money or figure.percent:
        return figure.is_money
    ends_cell = not figure.span.after().text.strip() and len(figure.span.text) < 10
    return ends_cell and (beside_money or not figure.value or not layout.writes_cents)


def _is_rate(figure: Figure, heading: Span, amounts_follow: bool) -> bool:
    """Return whether it is a percentage without its sign, under a heading like "VAT %"."""
    headed = cues_of(heading.folded)
    if figure.value > MAX_RATE or heading.has_digit:
        return False
    if not figure.is_money:
        return bool(headed & {"rate", "tax"})
    return amounts_follow and "rate" in headed and not headed & SUMS


def _caption(figure: Figure, money: list[Figure]) -> Span | None:
    """Return the words left of it, back to the amount before, and the "TTC" of "9 € TTC"."""
    span, row, cell = figure.span, figure.span.row, figure.span.cell
    tail = span.after()
    is_last = not money or money[-1].span.start <= span.start
    after = cues_of(tail.folded) if is_last and tail.word_count <= 4 else frozenset()
    names_tax = "tax" in after and cues_of(span.before().folded) & {"contained", "including"}
    qualified = after & _QUALIFIERS or names_tax
    end = tail.end if qualified else span.start
    earlier = [f.span.end for f in money if cell.start <= f.span.start < span.start]
    for start in (*earlier[-1:], *(c.start for c in reversed(row.cells) if c.start < span.start)):
        if _is_wording(row.folded[start : span.start]):
            return _with_opening(Span(row, start, end))
    left = left_of(cell)
    if left and left.row is not row and _is_wording(left.folded):
        return left
    return tail if qualified else None


def _is_wording(folded: str) -> bool:
    """Return whether the text has more than figures, a currency or a word like "on"."""
    words = (word for word in folded.split() if len(word) > 3 and _WORD.match(word))
    return bool(cues_of(folded) - {"rate"}) or any(not says("filler", word) for word in words)


def _with_opening(caption: Span) -> Span:
    """Return the caption with the cells that wide spacing cut off its start."""
    for cell in reversed([cell for cell in caption.row.cells if cell.end <= caption.start]):
        if cell.has_digit or space(cell, caption) > WIDE_SPACE:
            break
        caption = Span(caption.row, cell.start, caption.end)
    return caption


def _heading(figure: Span, layout: Layout, barriers: Collection[Row]) -> Span | None:
    """Return the words at the top of its column."""
    span = figure
    for _ in range(MAX_ROWS_UNDER_HEADING):
        over = above(span, 2.2) or _above_left(span)
        if over is None or over.row in barriers:
            return None
        money = [other.span for other in layout.figures_in(over) if other.is_money]
        if not money and (_WORD.search(over.folded) or over.text == "%"):
            is_prose = len(over.text) >= MAX_HEADING_LENGTH or re.search(r"\d{3}", over.text)
            return None if is_prose else _own_part(over, figure, layout)
        span = max(money, key=lambda s: overlap(s.box, span.box)) if len(money) > 1 else over
    return None


def _own_part(headings: Span, figure: Span, layout: Layout) -> Span:
    """Return the figure's part of a cell in which the headings of narrow columns run together."""
    words, start, end = headings.word_spans(), headings.start, headings.end
    for other in (f.span for f in layout.figures(figure.row) if f.is_money or f.percent):
        if other.start == figure.start or overlap(other.box, headings.box) <= 0:
            continue
        left, right = sorted((other, figure), key=lambda span: span.start)
        if parted := _parting(words, left, right):
            if left is other:
                start = max(start, parted[1].start)
            else:
                end = min(end, parted[0].end)
    return Span(headings.row, start, end) if start < end else headings


def _parting(words: Sequence[Span], left: Span, right: Span) -> tuple[Span, Span] | None:
    """Return the words on either side of the widest space between two figures' centres."""
    low, high = (sum(span.box[::2]) / 2 for span in (left, right))
    spaces = [(a, b) for a, b in pairwise(words) if low < b.box[0] and a.box[2] < high]
    widest = max((space(*pair) for pair in spaces), default=0.0)
    wide = (pair for pair in spaces if space(*pair) > widest - ALIKE_SPACES)
    return min(wide, key=lambda pair: abs(pair[0].box[2] - left.box[2]), default=None)


def _above_left(span: Span) -> Span | None:
    """Return the flush-left heading of a column whose figures are flush right."""
    previous = span.row.previous
    if previous is None or span.box[1] - previous.box[3] > 2 * span.height:
        return None
    neighbour = left_of(span)
    edge = neighbour.box[2] if neighbour else span.box[0] - 6 * span.height
    return next((c for c in reversed(previous.cells) if edge < c.box[0] < span.box[0]), None)
