"""Describes where a value stands, and finds what stands there on another document."""

import re
from collections.abc import Iterator, Sequence

from alfred_extractor.layout.spans import Row, Span, above, below, left_of
from alfred_extractor.templates.template import Side, Spot, in_line
from alfred_extractor.value_search import (
    NEXT_LINE,
    Printed,
    PrintedValue,
    alphanumerics,
    label_key,
    label_words,
    undated,
)
from alfred_shared.contracts.fields import FieldType

LABEL_WORDS = 3
MAX_SKIPPED = 4
_WORD_START = re.compile(r"(?<![^\s:#(.])[^\s:#(]")
_FIGURE = re.compile(r"\d[\d.,'’]*")
_PUNCTUATION = " ,;:·|"


def anchor_of(span: Span) -> tuple[Side, str, int, Span | None]:
    """Return the side, label and skipped figures that lead to a span, and the label's cell."""
    before = _before(span)
    if words := label_words(before):
        tail = re.split(r"[^\W\d_]", before)[-1]
        return "inline", "".join(words[-LABEL_WORDS:]), len(_FIGURE.findall(tail)), span.cell
    skip, cell = len(_FIGURE.findall(before)), left_of(span.cell)
    while cell and not _key(cell) and skip < MAX_SKIPPED:
        skip, cell = skip + bool(_FIGURE.search(cell.text)), left_of(cell)
    if cell and _key(cell):
        return "left", _key(cell), skip, cell
    return "place", "", 0, None


def _key(cell: Span) -> str:
    """Return the cell's words, without those that change with the date."""
    return label_key(undated(cell.text))


def _before(span: Span) -> str:
    """Return the text before the span in its cell, without those words either."""
    before = span.before().text
    # A weekday before the span itself shows as one only with the date that follows it.
    own = undated(span.text)
    whole = undated(f"{before} {span.text}")
    return whole.removesuffix(own) if whole.endswith(own) else undated(before)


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
    if over and _key(over):
        under = [(spot.but(side="above", label=_key(over)), over)]
    # In a strip of headed values, the cell to the left is another value.
    is_value = cell is not None and _FIGURE.search(cell.text) and "%" not in cell.text
    ways = [*under, *beside] if is_value else [*beside, *under]
    return ways or ([(spot, None)] if span.row.page.number == 1 else [])


def values_at(spot: Spot, kind: FieldType, printed: Printed) -> list[PrintedValue]:
    found = []
    for row in _rows_near(spot, printed):
        candidates = _texts(spot, row) if kind == "text" else printed.values(row, kind)
        found += [candidate for candidate in candidates if _is_at(spot, candidate.spans[0])]
    if found or kind != "date" or spot.side not in ("inline", "left") or spot.skip:
        return found
    days = (day for row in printed.layout.outer_rows for day in printed.values(row, kind))
    return [day for day in days if spot.label in _reflowed_labels(day.spans)]


def _reflowed_labels(spans: Sequence[Span]) -> Iterator[str]:
    """Yield what a date's label may be where a longer month has moved things.

    The label may have joined the date's cell or left it, and either may have wrapped.
    """
    for span in spans:
        side, label, skip, cell = anchor_of(span)
        if cell is None or skip or (side == "left" and cell.has_digit):
            continue
        yield label
        over, under = above(cell, NEXT_LINE), below(cell, NEXT_LINE)
        if over and not (over.has_digit or over.text.endswith(":")):
            yield _key(over) + label
        if under and side == "left" and not (under.has_digit or cell.text.endswith(":")):
            yield label + _key(under)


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
    if label_key(_before(span)) or not in_line(span.box, spot.box[0], spot.box[2]):
        return False
    over = above(span.cell)
    return spot.side == "place" or (over is not None and _key(over) == spot.label)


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
