"""Which rows under a header are items, and which are sums, adjustments or wrapped text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from alfred_extractor.doctypes.trade.sums.captions import SUMMING, SUMS, cues_of, summing_share
from alfred_extractor.doctypes.trade.tables.columns import Column
from alfred_extractor.doctypes.trade.tables.line_maths import (
    SAMPLED_ROWS,
    Roles,
    assign_roles,
    multiplies,
)
from alfred_extractor.doctypes.trade.tables.subtotals import SubtotalProof, group_heads, prove
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.figures import Figure
from alfred_extractor.layout.spans import Row, Span, gap
from alfred_extractor.layout.tables.grid import GridRow, flush_left, sort_into, widen_text_columns
from alfred_extractor.layout.tables.wrapping import Block, share_out

MAX_DETAIL_LINES = 20
MAX_TAX_CELLS = 3


@dataclass(eq=False)
class Item:
    block: Block
    roles: Roles
    adjusts: bool = False
    """A discount or charge among the items, without a quantity or price of its own."""

    def figure(self, column: Column | None) -> Figure | None:
        for line in (self.block.anchor, *self.block.above, *self.block.below):
            if column in line.figures:
                return line.figures[column]
        return None

    def spans(self, column: Column | None) -> list[Span]:
        return [span for line in self.block.lines for span in line.text(column)]

    @property
    def row(self) -> Row:
        return self.block.anchor.row

    @cached_property
    def amount(self) -> Decimal:
        figure = self.figure(self.roles.total)
        return figure.value if figure else Decimal(0)

    @cached_property
    def multiplies(self) -> bool | None:
        return multiplies(self.block.anchor, self.roles)


def read_items(columns: list[Column], rows: Sequence[Row], layout: Layout) -> list[Item]:
    rows = _without_small_print(rows, layout)
    widen_text_columns(columns, rows[:SAMPLED_ROWS])
    items = _items(columns, rows, layout)
    if len(columns) > 3 and 2 * _products(items) <= len(items):
        shifted = _items(flush_left(columns), rows, layout)
        return max(items, shifted, key=_products)
    return items


def _without_small_print(rows: Sequence[Row], layout: Layout) -> Sequence[Row]:
    """Whatever follows the last price of all by more than an item's detail is not the table's."""
    last = next((i for i in reversed(range(len(rows))) if layout.is_priced(rows[i])), None)
    if last is None or not layout.writes_cents:
        return rows
    return rows[: last + (1 if _is_total(rows[last]) else MAX_DETAIL_LINES)]


def _is_total(row: Row) -> bool:
    return bool(cues_of(row.folded) & SUMS) and summing_share(row.folded) == 1


def _products(items: Sequence[Item]) -> int:
    return sum(item.multiplies is True for item in items)


def _items(columns: list[Column], rows: Sequence[Row], layout: Layout) -> list[Item]:
    lines = _joined([sort_into(columns, row, layout) for row in rows])
    roles = assign_roles(columns, lines)
    if roles.total is None:
        return []
    amounts = {line: _amount(line, roles) for line in lines}
    priced = [(line, amount) for line, amount in amounts.items() if amount is not None]
    heads = group_heads(priced)
    proof = prove([(line, amount) for line, amount in priced if line not in heads])
    skipped = heads | proof.group_sums
    blocks = _blocks({ln: a for ln, a in amounts.items() if ln not in skipped}, roles, proof)
    # Spreadsheets print a zero in each row that was left empty.
    items = [i for b in blocks if (i := Item(b, roles)).amount or b.above or b.anchor.texts]
    if any(item.figure(roles.quantity) for item in items):
        for item in items:
            is_listed = item.block.anchor in proof.listed and item.amount > 0
            item.adjusts = _adjusts(item) and not (is_listed and item.spans(roles.text))
    return items


def _blocks(
    amounts: Mapping[GridRow, Decimal | None], roles: Roles, proof: SubtotalProof
) -> list[Block]:
    """A sum closes the table; only a line that arithmetic shows to be an item opens it again."""
    blocks: list[Block] = []
    opening: list[GridRow] = []
    loose: list[GridRow] | None = opening
    running, closed = Decimal(0), False
    for line, amount in amounts.items():
        proven, so_far = line in proof.items, running if len(blocks) > 1 else None
        if amount is None:
            if _is_payment(line) or _heads_sums(line):
                loose, closed = None, closed or (bool(blocks) and _heads_sums(line))
            elif loose is not None and "carried" not in cues_of(line.caption):
                loose.append(line)
        elif not proven and _sums_up(line, roles, so_far):
            closed = closed or (bool(blocks) and "carried" not in cues_of(line.caption))
            loose = None if closed else blocks[-1].below if blocks else opening
        elif not closed or proven or (multiplies(line, roles) and line.text(roles.text)):
            blocks.append(Block(line))
            running, closed, loose = running + amount, False, blocks[-1].below
    share_out(blocks, opening, roles.text)
    return blocks


def _joined(lines: list[GridRow]) -> list[GridRow]:
    """Moves an amount that is printed a little off its row's other figures back to them."""
    for pair in pairwise(lines):
        target, source = sorted(pair, key=lambda line: -len(line.figures))
        overlapping = target.row.page is source.row.page and gap(target.row.box, source.row.box) < 0
        if overlapping and target.figures.keys().isdisjoint(source.figures):
            target.figures.update(source.figures)
            source.figures.clear()
    return lines


def _amount(line: GridRow, roles: Roles) -> Decimal | None:
    figure = line.figures.get(roles.total) if roles.total else None
    if figure is None or figure.percent:
        return None
    plain = not figure.is_money and not multiplies(line, roles)
    return None if plain and (roles.has_cents or not line.text(roles.text)) else figure.value


def _is_payment(line: GridRow) -> bool:
    return any(column.role == "payment" for column in line.figures)


def _heads_sums(line: GridRow) -> bool:
    """As "Net  VAT  Total", with the amounts on the next line."""
    cells = line.row.cells
    return len(cells) > 2 and all(cues_of(cell.folded) & SUMMING for cell in cells)


def _sums_up(line: GridRow, roles: Roles, running: Decimal | None) -> bool:
    """By its caption or, in any language, by being the sum of the rows so far."""
    caption, named = line.caption, bool(line.text(roles.text))
    if named and multiplies(line, roles):
        is_word = len(caption) <= len("sub-total:")
        return is_word and bool(cues_of(caption) & SUMS) and summing_share(caption) == 1
    said, counted = cues_of(caption), named and roles.quantity in line.figures
    if not counted and _is_tax_at_a_rate(line.row):
        return True
    if said & SUMMING:
        share = summing_share(caption)
        if share == 1 or "carried" in said:
            return True
        opens_as_sum = cues_of(caption.split()[0]) & SUMS or ("tax" in said and "%" in caption)
        if not counted and (share > 0.5 or opens_as_sum or not named):
            return True
    return not counted and roles.price not in line.figures and _amount(line, roles) == running


def _is_tax_at_a_rate(row: Row) -> bool:
    """Return whether it has a percentage and no words but a tax's name, as "VAT (20%)  4.00"."""
    if "%" not in row.text or len(row.cells) > MAX_TAX_CELLS:
        return False
    return cues_of(row.folded) <= {"tax", "rate", "withheld"} and summing_share(row.folded) == 1


def _adjusts(item: Item) -> bool:
    if item.multiplies or (item.figure(item.roles.quantity) and item.spans(item.roles.text)):
        return False
    return (
        bool(cues_of(item.block.anchor.caption) & {"discount", "charge", "rounding"})
        or item.amount < 0
    )
