"""The items of an invoice: which rows are items, and which column holds what."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import permutations

from alfred_extractor.layout.candidates import Figure
from alfred_extractor.layout.captions import SUMMING, cues_of, summing_share
from alfred_extractor.layout.columns import (
    MONEY_ROLES,
    TEXT_ROLES,
    Column,
    Header,
    RoleOf,
    header_at,
    printed_role,
)
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.grid import GridRow, sort_into, widen_text_columns
from alfred_extractor.layout.line_maths import SAMPLED_ROWS, Roles, assign_roles, multiplies
from alfred_extractor.layout.spans import Row, Span, gap
from alfred_extractor.layout.vocabulary import fold, squash
from alfred_extractor.layout.wrapping import Block, share_out

_NAMING_ROLES = TEXT_ROLES | {"quantity", "item_code", "position", "date"}
_LEARNED_ROLES = {"tax_rate": "tax", "tax_amount": "tax"}
LAST_LINES_OF_PAGE = 0.9


@dataclass(slots=True, eq=False)
class Item:
    block: Block
    roles: Roles
    adjusts: bool = False
    """A discount or charge among the items, without a quantity or price of its own."""

    def figure(self, column: Column | None) -> Figure | None:
        if column is None:
            return None
        return next(
            (
                ln.figures[column]
                for ln in (self.block.anchor, *self.block.lines)
                if column in ln.figures
            ),
            None,
        )

    def spans(self, column: Column | None) -> list[Span]:
        return [span for line in self.block.lines for span in line.text(column)]

    @property
    def amount(self) -> Decimal:
        figure = self.figure(self.roles.total)
        return figure.value if figure else Decimal(0)

    @property
    def multiplies(self) -> bool | None:
        return multiplies(self.block.anchor, self.roles)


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
        items = _read_items(header.columns, layout.rows[header.last.index + 1 : end], layout)
        key = tuple(
            column.role
            for column in header.columns
            if column.role in MONEY_ROLES or column.role == "quantity"
        )
        tables.setdefault(key, Table()).items.extend(items)
    found = [table for table in tables.values() if table.items]
    if not any(table.strength[0] for table in found):
        found += _tables_without_header(layout)
    return sorted(
        found, key=lambda table: (table.strength[0], table.headed, len(table.items)), reverse=True
    )


def _naming(known: Mapping[str, str]) -> RoleOf:
    roles = {squash(heading): _LEARNED_ROLES.get(name, name) for heading, name in known.items()}
    return lambda heading: roles.get(squash(heading)) or printed_role(heading)


def _headers(layout: Layout, role_of: RoleOf) -> Iterator[Header]:
    taken = -1
    for row in layout.rows:
        if row.index > taken and (header := header_at(row, layout, role_of)):
            sums_up_tax = len(header.columns) > 2 and any(c.role == "tax" for c in header.columns)
            if (_heads_items(header) or sums_up_tax) and header.first.index > taken:
                taken = header.last.index
                yield header


def _heads_items(header: Header) -> bool:
    roles = {column.role for column in header.columns}
    return bool(roles & MONEY_ROLES and roles & _NAMING_ROLES)


def _tables_without_header(layout: Layout) -> Iterator[Table]:
    """Takes the columns from the first row that multiplies out, or else the first with a price."""
    priced = [row for row in layout.rows if _is_priced(row, layout)]
    products = (row for row in priced if _holds_product(layout.figures(row)))
    for row in filter(None, (next(products, None), *priced[:1])):
        columns = _columns_like(row, layout)
        start = row.index
        for earlier in row.preceding():
            if not _is_priced(earlier, layout):
                break
            start = earlier.index
        if items := _read_items(columns, layout.rows[start:], layout):
            yield Table(items, headed=False)


def _is_priced(row: Row, layout: Layout) -> bool:
    figures = layout.figures(row)
    if not any(f.is_money and len(row.text) - f.span.end < 10 for f in figures[-2:]):
        return False
    caption = row.folded[: figures[-1].span.start]
    return (
        len(row.cells) > 1
        and summing_share(caption) <= 0.5
        and not cues_of(caption) & {"total", "due"}
    )


def _holds_product(figures: Sequence[Figure]) -> bool:
    values = [figure.value for figure in figures if not figure.percent and figure.value][-5:]
    return any(abs(a * b - values[-1]) <= Decimal("0.01") for a, b in permutations(values[:-1], 2))


def _columns_like(row: Row, layout: Layout) -> list[Column]:
    figures = layout.figures(row)
    text = max(row.cells, key=lambda cell: sum(map(str.isalpha, cell.text)))
    columns = [Column(text.box, "description")]
    for cell in row.cells:
        inside = [f for f in figures if cell.start <= f.span.start < cell.end]
        if cell is not text:
            columns += [Column(f.span.box, "tax" if f.percent else None) for f in inside] or [
                Column(cell.box)
            ]
    return sorted(columns, key=lambda column: column.box[0])


def _read_items(columns: list[Column], rows: Sequence[Row], layout: Layout) -> list[Item]:
    widen_text_columns(columns, rows[:SAMPLED_ROWS])
    lines = _joined([sort_into(columns, row, layout) for row in rows])
    roles = assign_roles(columns, lines)
    if roles.total is None:
        return []
    blocks: list[Block] = []
    opening: list[GridRow] = []
    loose: list[GridRow] | None = opening
    running, closed = Decimal(0), False
    for line in lines:
        amount = _amount(line, roles)
        if amount is None and not _is_free_item(line, roles):
            if loose is not None and not _is_carried(line):
                loose.append(line)
        elif _sums_up(line, roles, running if len(blocks) > 1 else None):
            closed = closed or (bool(blocks) and not (_is_carried(line) or _ends_page(line, rows)))
            loose = None if closed else blocks[-1].below if blocks else opening
        elif not closed or (multiplies(line, roles) and line.text(roles.text)):
            blocks.append(Block(line))
            running, closed, loose = running + (amount or 0), False, blocks[-1].below
    share_out(blocks, opening, roles.text)
    items = [Item(block, roles) for block in blocks]
    if any(item.figure(roles.quantity) for item in items):
        for item in items:
            item.adjusts = _adjusts(item)
    return items


def _joined(lines: list[GridRow]) -> list[GridRow]:
    """Moves an amount that is printed a little off its row's other figures back to them."""
    for first, second in zip(lines, lines[1:], strict=False):
        close = first.row.page is second.row.page and gap(first.row.box, second.row.box) < 0
        if (
            close
            and first.figures
            and second.figures
            and not first.figures.keys() & second.figures.keys()
        ):
            target, source = (
                (first, second) if len(first.figures) >= len(second.figures) else (second, first)
            )
            target.figures.update(source.figures)
            source.figures.clear()
    return lines


def _amount(line: GridRow, roles: Roles) -> Decimal | None:
    figure = line.figures.get(roles.total) if roles.total else None
    if figure is None or figure.percent:
        return None
    plain = not figure.is_money and not multiplies(line, roles)
    return None if plain and (roles.has_cents or not line.text(roles.text)) else figure.value


def _is_free_item(line: GridRow, roles: Roles) -> bool:
    price = line.figures.get(roles.price) if roles.price else None
    return bool(
        price and price.is_money and roles.quantity in line.figures and line.text(roles.text)
    )


def _is_carried(line: GridRow) -> bool:
    return "carried" in cues_of(line.caption)


def _ends_page(line: GridRow, rows: Sequence[Row]) -> bool:
    """A subtotal at the foot of a page, or at the head of the next, is a sum carried over."""
    depth = line.row.box[1] / line.row.page.height
    return (
        "subtotal" in cues_of(line.caption)
        and depth > LAST_LINES_OF_PAGE
        and rows[-1].page is not line.row.page
    )


def _sums_up(line: GridRow, roles: Roles, running: Decimal | None) -> bool:
    caption = line.caption
    if multiplies(line, roles) and line.text(roles.text):
        return (
            len(caption) < 12
            and bool(cues_of(caption) & {"total", "subtotal"})
            and summing_share(caption) == 1
        )
    counted = roles.quantity in line.figures and bool(line.text(roles.text))
    said = cues_of(caption)
    if said & SUMMING:
        share = summing_share(caption)
        opens = cues_of(fold(caption.split(maxsplit=1)[0])) & {"total", "subtotal", "carried"}
        rated = "tax" in said and "%" in caption
        if (
            share == 1
            or "carried" in said
            or (not counted and (share > 0.5 or opens or rated or not line.text(roles.text)))
        ):
            return True
    return not counted and roles.price not in line.figures and _amount(line, roles) == running


def _adjusts(item: Item) -> bool:
    if item.multiplies or (item.figure(item.roles.quantity) and item.spans(item.roles.text)):
        return False
    return (
        bool(cues_of(item.block.anchor.caption) & {"discount", "charge", "rounding"})
        or item.amount < 0
    )
