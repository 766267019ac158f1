"""Pieces of a document's lines, and what stands beside, above and below them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from alfred_extractor.files.page import Line, Page, Word, enclose, group_lines
from alfred_extractor.layout.vocabulary import fold_letters
from alfred_shared.contracts.fields import Box, Source

_DIGIT = re.compile(r"\d")
_SAYS_SOMETHING = re.compile(r"[^\W_]|[€$£]")
ROWS_NEARBY = 8
"""Columns with their own line spacing interleave, so a neighbour may be several rows away."""
MAX_WORD_LENGTH = 400
"""A longer word is encoded data, in which patterns would search for a long time."""
FOOTER_DEPTH = 0.84
LEVEL_OVERLAP = 0.3
ALIGNED_WITHIN = 0.8
"""Edges this many text heights apart still line up."""


class Row:
    """A line of a page. Its cells are its phrases."""

    __slots__ = (
        "_starts",
        "box",
        "cells",
        "folded",
        "index",
        "next",
        "page",
        "previous",
        "text",
        "words",
    )

    def __init__(self, line: Line, page: Page, index: int) -> None:
        self.page, self.index, self.box, self.text = page, index, line.box, line.text
        self.folded = fold_letters(line.text)
        self.previous: Row | None = None
        self.next: Row | None = None
        self.cells: list[Span] = []
        self.words: list[Word] = []
        self._starts: list[int] = []
        start = 0
        for phrase in line.phrases:
            self.cells.append(Span(self, start, start + len(phrase.text), phrase.box))
            self.words += phrase.words
            for word in phrase.words:
                self._starts.append(start)
                start += len(word.text) + 1
            start += 1

    @property
    def height(self) -> float:
        return max(self.box[3] - self.box[1], 1.0)

    def word_range(self, start: int, end: int) -> range:
        return range(
            max(bisect_right(self._starts, start) - 1, 0), bisect_right(self._starts, end - 1)
        )

    def word_span(self, index: int) -> "Span":
        start, word = self._starts[index], self.words[index]
        return Span(self, start, start + len(word.text), word.box)

    def box_of(self, start: int, end: int) -> Box:
        indexes = self.word_range(start, max(end, start + 1))
        boxes = [self.words[index].box for index in indexes]
        _, top, _, bottom = boxes[0] if len(boxes) == 1 else enclose(boxes)
        return self._x(indexes[0], start), top, self._x(indexes[-1], end), bottom

    def _x(self, index: int, offset: int) -> float:
        word = self.words[index]
        share = min((offset - self._starts[index]) / max(len(word.text), 1), 1)
        return word.box[0] + share * (word.box[2] - word.box[0])

    def following(self, limit: int = ROWS_NEARBY) -> Iterator["Row"]:
        row = self.next
        while row and limit:
            yield row
            row, limit = row.next, limit - 1

    def preceding(self, limit: int = ROWS_NEARBY) -> Iterator["Row"]:
        row = self.previous
        while row and limit:
            yield row
            row, limit = row.previous, limit - 1


class Span:
    """A stretch of a row's text."""

    __slots__ = ("_box", "end", "row", "start", "text")

    def __init__(self, row: Row, start: int, end: int, box: Box | None = None) -> None:
        self.row, self.start, self.end, self._box = row, start, end, box
        self.text = row.text[start:end]

    @property
    def folded(self) -> str:
        return self.row.folded[self.start : self.end]

    @property
    def box(self) -> Box:
        if self._box is None:
            self._box = self.row.box_of(self.start, self.end)
        return self._box

    @property
    def height(self) -> float:
        _, top, _, bottom = self.box
        return bottom - top if bottom - top > 1.0 else 1.0

    @property
    def words(self) -> list[Word]:
        return [self.row.words[i] for i in self.row.word_range(self.start, self.end)]

    @property
    def word_count(self) -> int:
        return len(self.text.split())

    @property
    def has_digit(self) -> bool:
        return _DIGIT.search(self.text) is not None

    @property
    def scanned(self) -> bool:
        return self.row.page.ocr

    @property
    def in_footer(self) -> bool:
        return self.depth > FOOTER_DEPTH

    @property
    def legibility(self) -> float:
        return min((word.confidence for word in self.words), default=1.0)

    @property
    def depth(self) -> float:
        """Its vertical position on the page, from 0 at the top to 1."""
        return self.box[1] / max(self.row.page.height, 1.0)

    @property
    def cell(self) -> "Span":
        for cell in self.row.cells:
            if cell.end > self.start:
                break
        return cell

    def word_spans(self) -> list["Span"]:
        return [self.row.word_span(index) for index in self.row.word_range(self.start, self.end)]

    def holds(self, other: "Span") -> bool:
        """Return whether the other span begins inside this one."""
        return other.row is self.row and self.start <= other.start < self.end

    def part(self, start: int, end: int | None = None) -> "Span":
        return Span(self.row, self.start + start, self.end if end is None else self.start + end)

    def stripped(self, leading: str = " ", trailing: str = " ") -> "Span":
        text = self.text
        start, end = len(text) - len(text.lstrip(leading)), len(text.rstrip(trailing))
        return self.part(start, max(start, end)) if start or end < len(text) else self

    def before(self) -> "Span":
        """Return the part of its cell before it."""
        return Span(self.row, min(self.cell.start, self.start), self.start)

    def after(self) -> "Span":
        end = next((c.end for c in self.row.cells if c.end >= self.end), self.end)
        return Span(self.row, self.end, end)


def rows_of(pages: Sequence[Page]) -> list[Row]:
    """Return the rows of all pages in order; `next` and `previous` stay within a page."""
    rows: list[Row] = []
    for page in pages:
        for line in group_lines(word for word in page.words if len(word.text) <= MAX_WORD_LENGTH):
            row = Row(line, page, len(rows))
            if rows and rows[-1].page is page:
                row.previous, rows[-1].next = rows[-1], row
            rows.append(row)
    return rows


def source_of(spans: Sequence[Span]) -> Source:
    """Return the page and box of the spans; for several pages, of the part on the first."""
    page = spans[0].row.page
    shown = [span for span in spans if span.row.page is page]
    left, top, right, bottom = (round(edge, 1) for edge in enclose(span.box for span in shown))
    text = " ".join(span.text for span in shown)
    return Source(page=page.number, text=text, bbox=(left, top, right, bottom))


def space(left: Span, right: Span) -> float:
    """Return the horizontal space between two spans, in text heights."""
    return (right.box[0] - left.box[2]) / right.height


def overlap(a: Box, b: Box) -> float:
    """Return the width that two boxes share, or the gap between them as a negative number."""
    # Here and in `gap`, calls of min and max would cost more than the sums.
    return (a[2] if a[2] < b[2] else b[2]) - (a[0] if a[0] > b[0] else b[0])


def aligned(a: Span, b: Span) -> bool:
    """Return whether the spans are flush left, flush right or centred."""
    slack = ALIGNED_WITHIN * min(a.height, b.height)
    left, right = a.box[0] - b.box[0], a.box[2] - b.box[2]
    return abs(left) <= slack or abs(right) <= slack or abs(left + right) / 2 <= slack


def level_with(span: Span) -> Iterator[Span]:
    """Yield the cells at the span's height, also those typed a little above or below the line."""
    yield from span.row.cells
    _, top, _, bottom = span.box
    for row in (*span.row.preceding(2), *span.row.following(2)):
        if row.box[1] < bottom and row.box[3] > top:
            for cell in row.cells:
                shared = min(bottom, cell.box[3]) - max(top, cell.box[1])
                if (
                    shared > LEVEL_OVERLAP * min(span.height, cell.height)
                    and overlap(span.box, cell.box) < span.height
                ):
                    yield cell


def right_of(span: Span) -> Span | None:
    """Return the nearest cell to the right that is more than punctuation."""
    edge = span.box[2] - span.height
    cells = [
        c for c in level_with(span) if c.box[0] > max(edge, span.box[0]) and _says_something(c)
    ]
    return min(cells, key=lambda cell: cell.box[0], default=None)


def left_of(span: Span) -> Span | None:
    edge = span.box[0] + span.height
    cells = [
        c for c in level_with(span) if c.box[2] < min(edge, span.box[2]) and _says_something(c)
    ]
    return max(cells, key=lambda cell: cell.box[2], default=None)


def below(span: Span, reach: float = 2.0) -> Span | None:
    """Return the nearest cell underneath, at most `reach` text heights away."""
    return _stacked(span, span.row.following(), reach)


def above(span: Span, reach: float = 2.0) -> Span | None:
    return _stacked(span, span.row.preceding(), reach)


def gap(a: Box, b: Box) -> float:
    """Return the vertical space between two boxes."""
    return (a[1] if a[1] > b[1] else b[1]) - (a[3] if a[3] < b[3] else b[3])


def _stacked(span: Span, rows: Iterator[Row], reach: float) -> Span | None:
    box, limit = span.box, reach * span.height
    for row in rows:
        if gap(box, row.box) > limit:
            break
        cells = [c for c in row.cells if overlap(box, c.box) > 0 and gap(box, c.box) <= limit]
        if cells:
            return max(cells, key=lambda cell: overlap(box, cell.box))
    return None


def _says_something(cell: Span) -> bool:
    return _SAYS_SOMETHING.search(cell.text) is not None
