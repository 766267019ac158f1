"""Describes where a value stands, and finds what stands there on another document."""

import re
from collections.abc import Iterator

from alfred_extractor.layout.spans import Row, Span, above, below, left_of
from alfred_extractor.templates.template import Side, Spot, in_line
from alfred_extractor.value_search import (
    Printed,
    PrintedValue,
    alphanumerics,
    label_key,
    label_words,
)
from alfred_shared.contracts.fields import FieldType

LABEL_WORDS = 3
MAX_SKIPPED = 4
_WORD_START = re.compile(r"(?<![^\s:#(.])[^\s:#(]")
_FIGURE = re.compile(r"\d[\d.,'’]*")
_PUNCTUATION = " ,;:·|"


def anchor_of(span: Span) -> tuple[Side, str, int, Span | None]:
    """Return the side, label and skipped figures that lead to a span, and the label's cell."""
    before = span.before().text
    if words := label_words(before):
        tail = re.split(r"[^\W\d_]", before)[-1]
        return "inline", "".join(words[-LABEL_WORDS:]), len(_FIGURE.findall(tail)), span.cell
    skip, cell = len(_FIGURE.findall(before)), left_of(span.cell)
    while cell and not label_key(cell.text) and skip < MAX_SKIPPED:
        skip, cell = skip + bool(_FIGURE.search(cell.text)), left_of(cell)
    if cell and label_key(cell.text):
        return "left", label_key(cell.text), skip, cell
    return "place", "", 0, None


def spots_for(found: PrintedValue, kind: FieldType) -> list[tuple[Spot, Span | None]]:
    """Return the ways to describe a place, the likeliest first, each with its label's cell."""
    span, last = found.spans[0], found.spans[-1]
    rest = last.after().text if kind == "text" else ""
    spot = Spot(
        side="place",
        box=span.box,
        words=len(last.text.split()) if alphanumerics(rest) else None,
        stop=label_key(next(iter(rest.strip(_PUNCTUATION).split()), "")),
        lines=len(found.spans),
    )
    side, label, skip, cell = anchor_of(span)
    beside = [(spot.but(side=side, label=label, skip=skip), cell)] if label else []
    if side == "inline":
        return beside
    over = above(span.cell)
    under = []
    if over and label_key(over.text):
        under = [(spot.but(side="above", label=label_key(over.text)), over)]
    # In a strip of headed values, the cell to the left is another value.
    is_value = cell is not None and _FIGURE.search(cell.text) and "%" not in cell.text
    ways = [*under, *beside] if is_value else [*beside, *under]
    return ways or ([(spot, None)] if span.row.page.number == 1 else [])


def values_at(spot: Spot, kind: FieldType, printed: Printed) -> list[PrintedValue]:
    found = []
    for row in _rows_near(spot, printed):
        candidates = _texts(spot, row) if kind == "text" else printed.values(row, kind)
        found += [candidate for candidate in candidates if _is_at(spot, candidate.spans[0])]
    return found


def _rows_near(spot: Spot, printed: Printed) -> list[Row]:
    if spot.side == "place":
        first = (row for row in printed.rows if row.page.number == 1)
        return [row for row in first if abs(row.box[1] - spot.box[1]) <= row.height / 2]
    rows: dict[Row, None] = {}
    for row, label in zip(printed.rows, printed.labels, strict=True):
        if spot.label in label:
            reach = {"inline": 0, "left": 1, "above": 3}[spot.side]
            rows |= dict.fromkeys((*row.preceding(reach == 1), row, *row.following(reach)))
    return list(rows)


def _is_at(spot: Spot, span: Span) -> bool:
    if spot.side in ("inline", "left"):
        return anchor_of(span)[:3] == (spot.side, spot.label, spot.skip)
    if label_key(span.before().text) or not in_line(span.box, spot.box[0], spot.box[2]):
        return False
    over = above(span.cell)
    return spot.side == "place" or (over is not None and label_key(over.text) == spot.label)


def _texts(spot: Spot, row: Row) -> Iterator[PrintedValue]:
    for cell in row.cells:
        starts = [m.start() for m in _WORD_START.finditer(cell.text) if m[0].isalnum()]
        for start in starts if spot.side == "inline" else starts[:1]:
            spans = [cell.part(start)]
            while len(spans) < spot.lines and (lower := below(spans[-1].cell)):
                spans.append(lower)
            last = _cut(spans[-1], spot)
            if len(spans) == spot.lines and last and last.text:
                spans[-1] = last
                yield PrintedValue(" ".join(span.text for span in spans), spans)


def _cut(span: Span, spot: Spot) -> Span | None:
    if spot.words is None:
        return span.stripped(" ", _PUNCTUATION)
    words = list(re.finditer(r"\S+", span.text))
    count: int | None = spot.words
    if spot.stop:
        count = next((i for i, w in enumerate(words) if i and label_key(w[0]) == spot.stop), None)
    if count is None or count > len(words):
        return None
    return span.part(0, words[count - 1].end()).stripped(" ", _PUNCTUATION + ")")
