"""A table's header: its columns, where they lie and what they are called."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from alfred_extractor.files.page import enclose
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.spans import Row, Span, gap, overlap, space
from alfred_extractor.layout.vocabulary import CACHED_TEXTS, cues, fold_letters, says
from alfred_shared.contracts.fields import Box

RoleOf = Callable[[str], str | None]
"""Names the column under a heading."""

MONEY_ROLES = frozenset({"unit_price", "price", "line_total", "amount", "payment"})
NUMBER_ROLES = MONEY_ROLES | {"quantity", "tax", "discount"}
TEXT_ROLES = frozenset({"description", "item"})
HEADER_LINE_GAP = 0.6
WIDE_SPACE = 0.42
MAX_HEADING_WORDS = 7
_STATES_A_VALUE = re.compile(r": [^ ]|\d{5}")
_STANDS_ALONE = frozenset({"position", "quantity", "description", "discount"})
_ONE_HEADING = frozenset(
    {
        ("item", "description"), ("item", "quantity"), ("item", "position"), ("item", "discount"),
        ("position", "line_total"), ("position", "amount"), ("position", "item"),
        ("line_total", "quantity"), ("discount", "amount"),
        ("description", "item"), ("item_code", "position"),
    }
)  # fmt: skip


@dataclass(slots=True, eq=False)
class Column:
    box: Box
    role: str | None = None
    headings: list[Span] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return " ".join(span.text for span in self.headings)


@dataclass(slots=True)
class TableHeader:
    columns: list[Column]
    first: Row
    last: Row


@lru_cache(maxsize=CACHED_TEXTS)
def printed_role(heading: str) -> str | None:
    """What an invoice's column of this heading holds."""
    return next(iter(cues("column").matching(fold_letters(heading))), None)


def heads_table(row: Row) -> bool:
    return len(row.cells) > 2 and sum(bool(printed_role(cell.text)) for cell in row.cells) > 2


def header_at(row: Row, layout: Layout, role_of: RoleOf) -> TableHeader | None:
    """The header that this row is a line of, if it names two kinds of column."""
    if len(row.words) < 2 or _STATES_A_VALUE.search(row.text) or not _could_head(row, layout):
        return None
    if len({role_of(piece.text) for piece in _pieces(row)} - {None}) < 2:
        return None
    above = list(_further_lines(row, row.preceding(3), layout, role_of))
    band = [*reversed(above), row, *_further_lines(row, row.following(4), layout, role_of)]
    columns = [Column(piece.box, None, [piece]) for piece in _pieces(row)]
    for piece in (piece for line in band if line is not row for piece in _pieces(line)):
        _add(columns, piece)
    for column in columns:
        column.headings.sort(key=lambda span: (span.row.index, span.start))
        column.role = _role(column, role_of)
    return TableHeader(sorted(columns, key=lambda column: column.box[0]), band[0], band[-1])


def _role(column: Column, role_of: RoleOf) -> str | None:
    joined = column.heading.replace("- ", "")
    roles = (role_of(text) for text in (column.heading, joined, *(h.text for h in column.headings)))
    return next(filter(None, roles), None)


def _could_head(row: Row, layout: Layout) -> bool:
    if len(row.cells) > 1 and any(cell.text.count(" ") >= MAX_HEADING_WORDS for cell in row.cells):
        return False
    if len(row.cells) == 1 and (len(row.words) > 8 or row.text.endswith(".") or "," in row.text):
        return False
    figures = [figure for figure in layout.figures(row) if not figure.percent]
    return (
        not any(figure.is_money for figure in figures) and len(figures) < 2 and not layout.days(row)
    )


def _further_lines(
    main: Row, rows: Iterator[Row], layout: Layout, role_of: RoleOf
) -> Iterator[Row]:
    """Lines onto which the headings wrap."""
    last = main
    for row in rows:
        if gap(last.box, row.box) > HEADER_LINE_GAP * main.height or not _could_head(row, layout):
            return
        if ":" in row.text or any(not figure.percent for figure in layout.figures(row)):
            return
        interleaved = gap(main.box, row.box) <= -0.2 * main.height
        if not interleaved and _is_title_or_item(row, main, role_of):
            return
        yield row
        last = row


def _is_title_or_item(row: Row, header: Row, role_of: RoleOf) -> bool:
    named = sum(role_of(cell.text) is not None for cell in row.cells)
    if row.index < header.index and not named:
        return True
    described = [piece for piece in _pieces(header) if role_of(piece.text) in TEXT_ROLES]
    if not described and len(row.cells) == 1 and row.box[2] < header.box[0]:
        return True
    in_text_column = any(
        overlap(cell.box, heading.box) > 0 or (cell.box[0] < heading.box[0] and len(cell.text) > 12)
        for cell in row.cells
        for heading in described
    )
    return in_text_column and (named < 2 or row.words[-1].bold != header.words[-1].bold)


def _add(columns: list[Column], piece: Span) -> None:
    under = [column for column in columns if overlap(column.box, piece.box) > 0]
    if not under:
        columns.append(Column(piece.box, None, [piece]))
    elif len(under) == 1:
        under[0].headings.append(piece)
        under[0].box = enclose([under[0].box, piece.box])


def _pieces(row: Row) -> Iterator[Span]:
    """The row's cells, cut where two headings have run together."""
    for cell in row.cells:
        start = cell.start
        for left, right in pairwise(cell.word_spans()):
            if _part_here(Span(row, start, left.end), right):
                yield Span(row, start, left.end)
                start = right.start
        yield cell if start == cell.start else Span(row, start, cell.end)


def _part_here(left: Span, right: Span) -> bool:
    """Whether "Qty Description" is two headings, where "Unit Price" is one."""
    second = printed_role(right.text) if right.text[0].isupper() else None
    first = printed_role(left.text) if second else None
    if not first or not second or first == second:
        return False
    letter = (right.box[2] - right.box[0]) / len(right.text) / right.height
    if not right.scanned and space(left, right) > max(WIDE_SPACE, 1.1 * letter):
        return True
    if (first, second) in _ONE_HEADING or says("goes_on", left.folded):
        return False
    if first in ("price", "unit_price") and second in ("tax", "line_total", "amount"):
        return not says("qualifies_price", right.folded)
    return first in _STANDS_ALONE or first == "item_code" or second in _STANDS_ALONE
