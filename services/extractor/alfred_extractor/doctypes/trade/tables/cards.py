"""Items that are printed as blocks of labelled values, as viewers of e-invoices print them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from alfred_extractor.doctypes.trade.tables.columns import (
    NUMBER_ROLES,
    TEXT_ROLES,
    Column,
    printed_role,
)
from alfred_extractor.doctypes.trade.tables.items import Item
from alfred_extractor.doctypes.trade.tables.line_maths import assign_roles
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.figures import Figure
from alfred_extractor.layout.spans import Row, Span, right_of
from alfred_extractor.layout.tables.grid import GridRow
from alfred_extractor.layout.tables.wrapping import Block
from alfred_extractor.layout.vocabulary import squash

CARD_ROWS = 14
"""How far from its quantity an item's other values may stand."""
_LABEL = re.compile(r"([^\d:]{2,45}?)(?: ?:|$| (?=[-€$£]?\d))")


@dataclass(slots=True)
class _Entry:
    label: Span
    role: str
    value: Span
    figure: Figure | None


def read_cards(layout: Layout) -> list[Item]:
    """A label that is printed as often as that of the quantity is a column."""
    counted = (row for row in layout.rows if layout.figures(row))
    counts = [e for e in _entries(counted, layout) if e.role == "quantity"]
    counts = [e for e in counts if squash(e.label.text) == squash(counts[0].label.text)]
    if not counts:
        return []
    first, last = counts[0].value.row.index, counts[-1].value.row.index
    by_label: dict[str, list[_Entry]] = {}
    for entry in _entries(layout.rows[max(first - CARD_ROWS, 0) : last + CARD_ROWS], layout):
        by_label.setdefault(squash(entry.label.text), []).append(entry)
    columns = {
        Column(same[0].value.box, same[0].role, [same[0].label]): same
        for same in by_label.values()
        if len(same) == len(counts)
    }
    lines = [GridRow(count.value.row) for count in counts]
    for (column, same), (index, line) in product(columns.items(), enumerate(lines)):
        if figure := same[index].figure:
            line.figures[column] = figure
        else:
            line.texts[column] = [same[index].value]
    roles = assign_roles(list(columns), lines)
    roles.text = _name_column(columns)
    items = [Item(Block(line), roles) for line in lines]
    return items if roles.text and any(item.multiplies for item in items) else []


def _name_column(columns: dict[Column, list[_Entry]]) -> Column | None:
    """The first description, since the name comes before the detail."""
    texts = [column for column in columns if column.role in TEXT_ROLES]
    return min(texts, key=lambda column: column.role != "description", default=None)


def _entries(rows: Iterable[Row], layout: Layout) -> Iterator[_Entry]:
    for cell in (cell for row in rows for cell in row.cells):
        match = _LABEL.match(cell.text)
        if not match or not (role := printed_role(match[1])):
            continue
        label, inline = cell.part(*match.span(1)), cell.part(match.end()).stripped()
        value = inline if inline.text else right_of(cell)
        if value and role in NUMBER_ROLES:
            for figure in layout.figures_in(value.part(0, 1)):
                yield _Entry(label, role, value, figure)
        elif value and not value.text.endswith(":") and ":" in cell.text:
            yield _Entry(label, role, value, None)
