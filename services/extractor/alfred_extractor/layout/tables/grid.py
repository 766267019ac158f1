"""Sorts the words of a row into a table's columns."""

import re
from bisect import insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise

from alfred_extractor.doctypes.trade.tables.columns import NUMBER_ROLES, TEXT_ROLES, Column
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.figures import Figure, marks_in
from alfred_extractor.layout.spans import Row, Span, overlap
from alfred_extractor.layout.vocabulary import says

MAX_COLUMNS_TRIED = 12
SHORT_TEXT = 8
GUTTER, LAST_WIDTH = 4.0, 40.0
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_NOT_FOR_MONEY = frozenset({*TEXT_ROLES, "unit", "item_code", "position", "date"})
_OUT_OF_PLACE = 60.0
"""Points of distance that it costs to put an amount into a column of text."""


@dataclass(slots=True, eq=False)
class GridRow:
    row: Row
    figures: dict[Column, Figure] = field(default_factory=dict)
    texts: dict[Column, list[Span]] = field(default_factory=dict)
    units: list[Span] = field(default_factory=list)
    """Units printed beside a figure, as in "20 kg"."""

    def text(self, column: Column | None) -> list[Span]:
        return self.texts.get(column, []) if column else []

    @property
    def caption(self) -> str:
        spans = sorted((s for spans in self.texts.values() for s in spans), key=lambda s: s.start)
        return " ".join(span.folded for span in spans)


def widen_text_columns(columns: Sequence[Column], rows: Sequence[Row]) -> None:
    """Extend text columns to where their first entries begin, which a centred heading hides."""
    for before, column in pairwise(columns):
        cells = (cell for row in rows for cell in row.cells if column.role in TEXT_ROLES)
        under = (cell.box[0] for cell in cells if overlap(cell.box, column.box) > 0)
        left = min((left for left in under if left > before.box[2]), default=column.box[0])
        column.box = (min(left, column.box[0]), *column.box[1:])


def flush_left(columns: Sequence[Column]) -> list[Column]:
    """Return the columns' positions if headings are flush left and figures flush right."""
    ends = [*(column.box[0] - GUTTER for column in columns[1:]), columns[-1].box[2] + LAST_WIDTH]
    return [
        replace(column, box=(*column.box[:2], max(end, column.box[2]), column.box[3]))
        for column, end in zip(columns, ends, strict=True)
    ]


def sort_into(columns: Sequence[Column], row: Row, layout: Layout) -> GridRow:
    sorted_row = GridRow(row)
    figures: list[Figure] = []
    for cell in row.cells:
        inside = layout.figures_in(cell) if cell.has_digit else []
        apart, text, units = _take_figures(cell, inside, columns)
        figures += apart
        sorted_row.units += units
        for part in _split_text(text, columns) if text.text else ():
            sorted_row.texts.setdefault(_text_column(part, columns), []).append(part)
    for figure, column in _match(figures, columns) if figures else ():
        if column.role in TEXT_ROLES or column.role == "item_code":
            insort(sorted_row.texts.setdefault(column, []), figure.span, key=lambda s: s.start)
        else:
            sorted_row.figures[column] = figure
    return sorted_row


def _take_figures(
    cell: Span, inside: list[Figure], columns: Sequence[Column]
) -> tuple[list[Figure], Span, list[Span]]:
    """Split a cell into the standalone figures at either end, the text between, and units."""
    row, start, end = cell.row, cell.start, cell.end
    if len(inside) == 1 and inside[0].span is cell:
        return inside, Span(row, start, start), []
    taken: list[Figure] = []
    units: list[Span] = []
    while inside:
        figure, tail = inside[-1], Span(row, inside[-1].span.end, end).stripped()
        alone = _is_trim(Span(row, start, figure.span.start).stripped())
        if not _is_trim(tail) or not (alone or _under_numbers(figure, columns)):
            break
        if tail.text and not figure.percent and says("unit", tail.folded):
            units.append(tail)
        taken.insert(0, inside.pop())
        end = start if alone else figure.span.start
    for figure in inside:
        if Span(row, start, figure.span.start).text.strip() or not _leads(figure, cell, columns):
            break
        taken.append(figure)
        start = figure.span.end
    taken.sort(key=lambda figure: figure.span.start)
    if not taken:
        return taken, cell, units
    return taken, Span(row, start, max(start, end)).stripped(" .)"), units


def _is_trim(span: Span) -> bool:
    """Return whether the text is empty or only accompanies a figure: a unit, a tax code, "@"."""
    letters = span.folded.strip(" /*@=|")
    return (
        (len(letters) <= 2 and not letters.isdigit())
        or says("unit", letters)
        or says("tax_name", letters)
        or (len(letters) == 3 and bool(marks_in(span)))
    )


def _under_numbers(figure: Figure, columns: Sequence[Column]) -> bool:
    column = _nearest(figure.span, columns)
    slack = figure.span.height if figure.is_money else 0
    numeric = column.role in NUMBER_ROLES or not (column.role or column.headings)
    return numeric and overlap(column.box, figure.span.box) > -slack


def _leads(figure: Figure, cell: Span, columns: Sequence[Column]) -> bool:
    column = _nearest(figure.span, columns)
    rest = Span(cell.row, figure.span.end, cell.end).stripped()
    return (
        (column.role in NUMBER_ROLES or column.role == "position")
        and overlap(column.box, figure.span.box) > -figure.span.height
        and (not rest.text or _nearest(rest, columns) is not column or column.role == "quantity")
    )


def _split_text(text: Span, columns: Sequence[Column]) -> Iterator[Span]:
    """Split text among the columns. A word flush with a column's heading starts that column."""
    start = text.start
    for column in columns:
        if text.box[0] + text.height < column.box[0] < text.box[2] and column.role in TEXT_ROLES:
            for index in text.row.word_range(start, text.end)[1:]:
                word = text.row.word_span(index)
                if abs(word.box[0] - column.box[0]) < 0.25 * word.height and _has_left_neighbour(
                    column, text, columns
                ):
                    yield Span(text.row, start, word.start - 1)
                    start = word.start
                    break
    yield text if start == text.start else Span(text.row, start, text.end)


def _has_left_neighbour(column: Column, text: Span, columns: Sequence[Column]) -> bool:
    return any(c.box[0] < column.box[0] and overlap(c.box, text.box) > 0 for c in columns)


def _text_column(text: Span, columns: Sequence[Column]) -> Column:
    nearest = _nearest(text, columns)
    wordy = len(text.text) > SHORT_TEXT or bool(
        _LETTERS.search(text.text) and not says("unit", text.folded)
    )
    if not wordy or not (nearest.role in NUMBER_ROLES or nearest.role in ("position", "unit")):
        return nearest
    # Text that is flush left under a centred heading may lie nearer to the neighbour's heading.
    index = columns.index(nearest)
    for column in (*columns[index + 1 : index + 2], *columns[max(index - 1, 0) : index]):
        between = column.box[0] > nearest.box[0] or text.box[0] < nearest.box[0] - 2 * text.height
        if (
            column.role in TEXT_ROLES
            and between
            and (overlap(nearest.box, text.box) < 0 or len(text.text) > SHORT_TEXT)
        ):
            return column
    return nearest


def _distances(span: Span, columns: Sequence[Column]) -> list[float]:
    start, _, end, _ = span.box
    distances = []
    for column in columns:
        left, _, right, _ = column.box
        apart = left - end if left > end else start - right if start > right else 0
        left, right = start - left, end - right
        distances.append(apart + 0.05 * min(abs(left), abs(right), abs(left + right) / 2))
    return distances


def _nearest(span: Span, columns: Sequence[Column]) -> Column:
    distances = _distances(span, columns)
    return columns[distances.index(min(distances))]


def _costs(figure: Figure, columns: Sequence[Column]) -> list[float]:
    if figure.percent:
        misplaced = [column.role not in ("tax", "discount", None) for column in columns]
    else:
        barred = _NOT_FOR_MONEY if figure.is_money else TEXT_ROLES
        misplaced = [column.role in barred for column in columns]
    pairs = zip(_distances(figure.span, columns), misplaced, strict=True)
    return [distance + _OUT_OF_PLACE * wrong for distance, wrong in pairs]


def _match(figures: list[Figure], columns: Sequence[Column]) -> Iterator[tuple[Figure, Column]]:
    """Assign each figure the nearest column of its own, keeping their order."""
    costs = [_costs(figure, columns) for figure in figures]

    def total(indexes: Sequence[int]) -> float:
        return sum(row[index] for row, index in zip(costs, indexes, strict=True))

    chosen: Sequence[int] = [row.index(min(row)) for row in costs]
    if sorted(set(chosen)) != chosen and len(figures) <= len(columns) <= MAX_COLUMNS_TRIED:
        ordered = min(combinations(range(len(columns)), len(figures)), key=total)
        if total(ordered) - total(chosen) < _OUT_OF_PLACE:
            chosen = ordered
    # Of two figures left in one column, the later entry wins, so the better fit comes last.
    pairs = sorted(
        zip(figures, chosen, costs, strict=True), key=lambda p: (not p[0].percent, -p[2][p[1]])
    )
    return ((figure, columns[index]) for figure, index, _ in pairs)
