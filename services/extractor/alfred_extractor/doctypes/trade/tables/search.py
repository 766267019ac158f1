"""Finding the tables that may list an invoice's items, with a header or without."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from alfred_extractor.doctypes.trade.sums.captions import cues_of, summing_share
from alfred_extractor.doctypes.trade.tables.cards import read_cards
from alfred_extractor.doctypes.trade.tables.columns import (
    MONEY_ROLES,
    TEXT_ROLES,
    Column,
    RoleOf,
    TableHeader,
    header_at,
    printed_role,
)
from alfred_extractor.doctypes.trade.tables.items import Item, read_items
from alfred_extractor.doctypes.trade.tables.sentences import factors_in, read_sentences
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.spans import Row, gap
from alfred_extractor.layout.vocabulary import squash

_NAMING_ROLES = TEXT_ROLES | {"quantity", "item_code", "position", "date"}
_SAME_KIND: dict[str | None, str] = {"price": "unit_price", "amount": "line_total"}
_LEARNED_ROLES = {"tax_rate": "tax", "tax_amount": "tax"}


@dataclass(slots=True)
class Table:
    """The rows under one header, which may be repeated on later pages."""

    items: list[Item] = field(default_factory=list)
    headed: bool = True

    @property
    def strength(self) -> tuple[int, int]:
        return sum(item.multiplies is True for item in self.items), len(self.items)


def find_tables(layout: Layout, known: Mapping[str, str] | None = None) -> list[Table]:
    """The tables that may list the items, the likeliest first.

    `known` gives the column names of headings, as learned from earlier documents.
    """
    headers = list(_headers(layout, _naming(known) if known else printed_role))
    tables: dict[tuple[str | None, ...], Table] = {}
    for index, header in enumerate(headers):
        if not _heads_items(header):
            continue
        end = headers[index + 1].first.index if index + 1 < len(headers) else len(layout.rows)
        rows = layout.rows[header.last.index + 1 : end]
        items = read_items(header.columns, rows, layout)
        key = tuple(
            _SAME_KIND.get(column.role, column.role)
            for column in header.columns
            if column.role in MONEY_ROLES or column.role == "quantity"
        )
        tables.setdefault(key, Table()).items.extend(items)
    found = [table for table in tables.values() if table.items]
    if not any(table.strength[0] for table in found):
        found += _tables_without_header(layout)
        if not any(table.strength[0] for table in found) and (cards := read_cards(layout)):
            found.append(Table(cards, headed=False))
    sentences = read_sentences(layout)
    if len(sentences) > max((table.strength[0] for table in found), default=0):
        found.append(Table(sentences, headed=False))
    return sorted(
        found, key=lambda table: (table.strength[0], table.headed, len(table.items)), reverse=True
    )


def sure_rows(tables: Sequence[Table], layout: Layout) -> set[Row]:
    """Rows that surely are items, so that their dates and amounts are not the invoice's."""
    proven = [i for table in tables for i in table.items if i.multiplies]
    proven += (i for table in tables[1:] if table.headed for i in table.items if _is_counted(i))
    if not tables or not tables[0].headed:
        return {item.row for item in proven}
    items = tables[0].items
    sure = [item for item in items if item.multiplies or item.figure(item.roles.quantity)]
    last = max((item.row.index for item in sure or _summed_below(items, layout)), default=-1)
    listed = (item for item in items if item.row.index <= last and not item.adjusts)
    return {item.row for item in (*proven, *listed)}


def _is_counted(item: Item) -> bool:
    columns = (item.roles.quantity, item.roles.text)
    return all(column and column.role for column in columns) and bool(item.figure(columns[0]))


def _summed_below(items: Sequence[Item], layout: Layout) -> list[Item]:
    """The item that ends the first run of rows whose sum is printed further down."""
    last_printed = {f.value: row.index for row in layout.rows for f in layout.figures(row)}
    running = zip(items, accumulate(item.amount for item in items), strict=True)
    summed = [item for item, total in running if last_printed.get(total, -1) > item.row.index]
    return [item for item in summed if item is not items[0]][:1] or summed


def _naming(known: Mapping[str, str]) -> RoleOf:
    roles = {squash(heading): _LEARNED_ROLES.get(name, name) for heading, name in known.items()}
    return lambda heading: roles.get(squash(heading)) or printed_role(heading)


def _headers(layout: Layout, role_of: RoleOf) -> Iterator[TableHeader]:
    taken = -1
    for row in layout.rows:
        if row.index > taken and (header := header_at(row, layout, role_of)):
            sums_up_tax = len(header.columns) > 2 and any(c.role == "tax" for c in header.columns)
            if (_heads_items(header) or sums_up_tax) and header.first.index > taken:
                taken = header.last.index
                yield header


def _heads_items(header: TableHeader) -> bool:
    roles = {column.role for column in header.columns}
    prices_and_sums = roles & {"price", "unit_price"} and roles & {"amount", "line_total"}
    return bool(roles & MONEY_ROLES and (roles & _NAMING_ROLES or prices_and_sums))


def _tables_without_header(layout: Layout) -> Iterator[Table]:
    """Takes the columns from the first row that multiplies out, or else the first with a price."""
    priced = [row for row in layout.rows if _is_priced(row, layout)]
    products = (row for row in priced if factors_in(layout.figures(row)))
    for row in filter(None, dict.fromkeys((next(products, None), *priced[:1]))):
        columns = _columns_like(row, layout)
        start = row.index
        for earlier in row.preceding():
            if not _is_priced(earlier, layout):
                break
            start = earlier.index
        if items := read_items(columns, layout.rows[start:], layout):
            yield Table(items, headed=False)


def _is_priced(row: Row, layout: Layout) -> bool:
    figures = layout.figures(row)
    if not any(f.is_money and len(row.text) - f.span.end < 10 for f in figures[-2:]):
        return False
    caption = row.folded[: figures[-1].span.start]
    if len(row.cells) > 1 and not cues_of(caption) and factors_in(figures):
        return True
    return (
        len(row.cells) > 1
        and summing_share(caption) <= 0.5
        and not cues_of(caption) & {"total", "due"}
    )


def _columns_like(row: Row, layout: Layout) -> list[Column]:
    # Figures that are level with the middle of two lines of text have a row to themselves.
    touching = (other for other in row.preceding(1) if gap(other.box, row.box) < 0)
    cells = [*row.cells, *(other.cells[0] for other in touching)]
    text = max(cells, key=lambda cell: sum(map(str.isalpha, cell.text)))
    columns = [Column(text.box, "description")]
    for cell in row.cells:
        inside = layout.figures_in(cell)
        if cell is not text:
            numeric = [Column(f.span.box, "tax" if f.percent else None) for f in inside]
            columns += numeric or [Column(cell.box)]
    return sorted(columns, key=lambda column: column.box[0])
