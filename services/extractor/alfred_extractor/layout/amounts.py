"""The amounts outside the item table, each with what its caption says it is."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal

from alfred_extractor.layout.candidates import Figure
from alfred_extractor.layout.captions import cues_of, meanings
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.spans import Row, Span, above, left_of, overlap
from alfred_extractor.layout.vocabulary import says

MAX_CAPTION_WORDS = 8
IN_A_SENTENCE = 0.7
MAX_HEADING = 50
MAX_RATE = 30
_SUMS = frozenset({"total", "grand", "subtotal"})
_WORD = re.compile(r"[a-z]{2}")


@dataclass(slots=True, eq=False)
class Amount:
    figure: Figure
    means: dict[str, float]
    caption: Span | None = None
    rate: Figure | None = None
    """A percentage in its caption or its row."""

    @property
    def value(self) -> Decimal:
        return self.figure.value

    def weight(self, kind: str) -> float:
        return self.means.get(kind, 0.0)


def find_amounts(layout: Layout, item_rows: Collection[Row]) -> list[Amount]:
    rows = (row for row in layout.rows if row not in item_rows and layout.figures(row))
    return [amount for row in rows for amount in _amounts_in(row, layout, item_rows)]


def _amounts_in(row: Row, layout: Layout, item_rows: Collection[Row]) -> Iterator[Amount]:
    figures = layout.figures(row)
    plain = [figure for figure in figures if not figure.percent]
    rate = next((f for f in figures if f.percent and 0 <= f.value <= 100), None)
    any_money = any(figure.is_money for figure in plain)
    for figure in plain:
        if not figure.is_money and (
            not (any_money or not figure.value or not layout.writes_cents)
            or figure.span.after().text.strip()
            or len(figure.span.text) > 9
        ):
            continue
        caption = _caption(figure, figures)
        said = cues_of(caption.folded) if caption else frozenset()
        later = [f for f in plain if f.is_money and f.span.start > figure.span.start]
        shared = bool(later) and _same_caption(caption, _caption(later[0], figures))
        several = shared or any(
            f.is_money and caption and caption.start < f.span.start < figure.span.start
            for f in plain
        )
        in_columns = (
            several and sum(not _is_wording(f.span.cell.folded) for f in plain if f.is_money) > 1
        )
        heading = (
            _heading(figure, layout, () if in_columns else item_rows)
            if in_columns or not (said or _is_wording(figure.span.cell.folded))
            else None
        )
        headed = cues_of(heading.folded) if heading else frozenset()
        if (
            heading
            and not figure.is_money
            and any_money
            and (headed & {"rate", "tax"} or "%" in heading.text)
            and figure.value <= MAX_RATE
        ):
            rate = rate or figure
            continue
        if (
            heading
            and "rate" in headed
            and not headed & _SUMS
            and "%" in heading.text + "%" * ("tax" in headed)
            and later
            and figure.value <= MAX_RATE
            and not _rate_in(heading, layout)
        ):
            rate = rate or figure
            continue
        means = _meaning(said, headed, shared=shared, several=several)
        if caption and caption.text.count(" ") >= MAX_CAPTION_WORDS:
            means = {kind: weight * IN_A_SENTENCE for kind, weight in means.items()}
        if (
            figure.is_money
            or (means and not any_money and not layout.writes_cents)
            or (means and not figure.value)
        ):
            yield Amount(figure, means, caption or heading, rate or _rate_in(heading, layout))


def _meaning(
    said: frozenset[str], headed: frozenset[str], *, shared: bool, several: bool
) -> dict[str, float]:
    """Under a heading, a row's caption only says whether the row sums up the others."""
    if headed - {"rate"} and (several or not said) and not ("tax" in said and headed <= _SUMS):
        if said & {"carried", "earlier", "early_payment"}:
            return {}
        means = meanings(headed)
        if several and headed <= _SUMS and shared:
            return {"net": 0.5, "gross": 0.2}
        return means if said & _SUMS or not several else {k: w * 0.85 for k, w in means.items()}
    if shared and "tax" in said and "including" not in said:
        return {"net": 0.4}
    if several and not shared and "tax" in said and not said & {"including", "without", "gross"}:
        return {"tax": 0.75}
    if shared and said & {"discount", "charge"}:
        return {}
    if shared and said & _SUMS:
        return {kind: weight * 0.6 for kind, weight in meanings(said).items()} | {
            "net": 0.4,
            "tax": 0.3,
        }
    return meanings(said)


def _same_caption(a: Span | None, b: Span | None) -> bool:
    if a is None or b is None:
        return a is b
    return a.row is b.row and a.start == b.start


def _caption(figure: Figure, figures: list[Figure]) -> Span | None:
    """The words to its left, back to the amount before, and any that follow as in "9 € TTC"."""
    span = figure.span
    row, cell = span.row, span.cell
    tail = span.after()
    end = (
        tail.end
        if 0 < len(tail.text.split()) <= 4
        and cues_of(tail.folded) & {"gross", "net", "due", "including", "without"}
        and not any(f.span.start > span.start and f.is_money for f in figures)
        else span.start
    )
    earlier = [
        f
        for f in figures
        if f.is_money and not f.percent and cell.start <= f.span.start < span.start
    ]
    starts = [f.span.end for f in earlier[-1:]] + [
        c.start for c in reversed(row.cells) if c.start < span.start
    ]
    for start in starts:
        words = Span(row, start, span.start)
        if _is_wording(words.folded):
            return _with_opening(Span(row, start, end))
    if (left := left_of(cell)) and left.row is not row and _is_wording(left.folded):
        return left
    return Span(row, span.end, end) if end > span.end else None


def _is_wording(folded: str) -> bool:
    return bool(cues_of(folded) - {"rate"}) or any(
        len(word) > 3 and _WORD.match(word) and not says("filler", word) for word in folded.split()
    )


def _with_opening(caption: Span) -> Span:
    """Wide spacing, as on a till roll, cuts a caption into several cells."""
    cells = [cell for cell in caption.row.cells if cell.end <= caption.start]
    start, left = caption.start, caption.box[0]
    for cell in reversed(cells):
        if left - cell.box[2] > 1.6 * cell.height or any(map(str.isdigit, cell.text)):
            break
        start, left = cell.start, cell.box[0]
    return Span(caption.row, start, caption.end)


def _heading(figure: Figure, layout: Layout, item_rows: Collection[Row]) -> Span | None:
    """The words at the top of its column."""
    span = figure.span
    for _ in range(5):
        over = above(span, 2.2) or _above_left(span)
        if over is None or over.row in item_rows:
            return None
        if not any(
            f.is_money and not f.percent
            for f in layout.figures(over.row)
            if over.start <= f.span.start < over.end
        ) and (_WORD.search(over.folded) or over.text == "%"):
            return (
                _part_over(over, figure.span)
                if len(over.text) < MAX_HEADING and not re.search(r"\d{3}", over.text)
                else None
            )
        span = over
    return None


def _above_left(span: Span) -> Span | None:
    """Figures are flush right in their column, and headings often flush left."""
    previous = span.row.previous
    if previous is None or span.box[1] - previous.box[3] > 2 * span.height:
        return None
    neighbour = left_of(span)
    edge = neighbour.box[2] if neighbour else span.box[0] - 6 * span.height
    return next((c for c in reversed(previous.cells) if edge < c.box[0] < span.box[0]), None)


def _part_over(heading: Span, span: Span) -> Span:
    """The share of run-together headings that is not over another cell of the figure's row."""
    others = [c for c in span.row.cells if c is not span.cell and overlap(c.box, heading.box) > 0]
    if not others:
        return heading
    words = [heading.row.word_span(i) for i in heading.row.word_range(heading.start, heading.end)]
    own = [
        w for w in words if all(overlap(w.box, span.box) >= overlap(w.box, c.box) for c in others)
    ]
    return Span(heading.row, own[0].start, own[-1].end) if own else heading


def _rate_in(heading: Span | None, layout: Layout) -> Figure | None:
    if heading is None:
        return None
    inside = (f for f in layout.figures(heading.row) if heading.start <= f.span.start < heading.end)
    return next((figure for figure in inside if figure.percent), None)
