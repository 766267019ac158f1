"""Telling quantity, price and amount apart by their headings and by multiplying them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, product

from alfred_extractor.doctypes.trade.sums.captions import cues_of
from alfred_extractor.doctypes.trade.tables.columns import TEXT_ROLES, Column
from alfred_extractor.layout.figures import Figure
from alfred_extractor.layout.tables.grid import GridRow
from alfred_extractor.layout.vocabulary import fold

CENT = Decimal("0.01")
SAMPLED_ROWS = 12
MAX_ROUNDING_SHARE = Decimal("0.005")
ADJUSTED_PRODUCT = 0.8
PRICE_BASES = (100, 1000)
"""Wholesalers quote prices per hundred or per thousand."""

# How well a heading fits each part, against 1 for every row that multiplies out.
_QUANTITY = {"quantity": 0.9, "amount": 0.0, "unit": 0.0, None: 0.0}
_PRICE = {
    "unit_price": 0.9,
    "price": 0.8,
    "amount": 0.0,
    "line_total": -0.2,
    "unit": 0.0,
    None: 0.0,
}
_TOTAL = {
    "line_total": 1.5,
    "amount": 1.4,
    "price": 0.7,
    "unit_price": 0.1,
    "tax": -0.5,
    "payment": 0.2,
    None: 0.2,
}
_TEXT = {"description": 10, "item": 4, None: 1}
# These only break ties.
_GROSS_TOTAL, _ONE_MORE_COLUMN, _GROSS_PRICE, _QUANTITY_WITH_CENTS = -0.15, -0.05, -0.02, -0.01
_PER_POINT_RIGHT = 1e-5


@dataclass(slots=True)
class Roles:
    columns: Sequence[Column]
    text: Column | None = None
    quantity: Column | None = None
    price: Column | None = None
    total: Column | None = None
    has_cents: bool = True

    def all(self, role: str) -> list[Column]:
        taken = (self.text, self.quantity, self.price, self.total)
        return [c for c in self.columns if c.role == role and c not in taken]


def assign_roles(columns: Sequence[Column], lines: Sequence[GridRow]) -> Roles:
    priced = (
        line
        for line in lines
        if any(f.is_money for f in line.figures.values()) or len(line.figures) > 2
    )
    sample = list(islice(priced, SAMPLED_ROWS)) or [ln for ln in lines if ln.figures][:SAMPLED_ROWS]
    numeric = [
        c
        for c in columns
        if any(c in ln.figures and not ln.figures[c].percent for ln in sample[:6])
    ]
    roles = max(_options(columns, numeric), key=lambda r: _fit(r, sample), default=Roles(columns))
    counted = [line for line in sample if roles.quantity in line.figures]
    roles.text = _text_column(columns, counted or sample, lines)
    if roles.total:
        roles.has_cents = any(
            ln.figures[roles.total].is_money for ln in sample if roles.total in ln.figures
        )
    return roles


def _options(columns: Sequence[Column], numeric: list[Column]) -> Iterator[Roles]:
    quantities = [None, *(c for c in numeric if c.role in _QUANTITY)]
    prices = [None, *(c for c in numeric if c.role in _PRICE)]
    totals = [c for c in numeric if c.role in _TOTAL]
    for quantity, price, total in product(quantities[:5], prices[:6], totals[-5:]):
        if total not in (quantity, price) and (quantity is None or quantity is not price):
            yield Roles(columns, None, quantity, price, total)


def _fit(roles: Roles, sample: list[GridRow]) -> float:
    fit = sum(_product(line, roles) or 0 for line in sample)
    for column, priors in ((roles.quantity, _QUANTITY), (roles.price, _PRICE)):
        if column:
            fit += priors[column.role] + _ONE_MORE_COLUMN + _GROSS_PRICE * is_gross(column)
    counts = (line.figures[roles.quantity] for line in sample if roles.quantity in line.figures)
    fit += _QUANTITY_WITH_CENTS * sum(count.is_money for count in counts)
    if total := roles.total:
        fit += _TOTAL[total.role] + _GROSS_TOTAL * is_gross(total) + _PER_POINT_RIGHT * total.box[0]
    return fit


def is_gross(column: Column) -> bool:
    return bool(cues_of(fold(column.heading)) & {"gross", "including"})


def _text_column(
    columns: Sequence[Column], sample: list[GridRow], lines: Sequence[GridRow]
) -> Column | None:
    """The column with the most words, where a telling heading counts for much."""
    last = sample[-1].row.index + 1 if sample else -1
    near = [line for line in lines[: 4 * SAMPLED_ROWS] if line.row.index <= last]

    def wordiness(column: Column) -> float:
        letters = sum(sum(map(str.isalpha, s.text)) for line in near for s in line.text(column))
        return letters * _TEXT.get(column.role, 0.1)

    best = max(columns, key=wordiness, default=None)
    return best if best and (wordiness(best) or best.role in TEXT_ROLES) else None


def multiplies(line: GridRow, roles: Roles) -> bool | None:
    """Whether quantity times price gives the amount; None if one of them is not printed."""
    result = _product(line, roles)
    return None if result is None else result > 0


def _product(line: GridRow, roles: Roles) -> float | None:
    """1 for a plain product, a little less for one that needs a discount, tax or price base."""
    if not (roles.quantity and roles.price):
        return None
    factors = (roles.quantity, roles.price, roles.total)
    quantity, price, total = (line.figures.get(column) if column else None for column in factors)
    if not (quantity and price and total) or quantity.percent or price.percent:
        return None
    count, amount = abs(quantity.value), abs(total.value)
    plain = count * abs(price.value)
    # The printed price may be rounded, while the amount was worked out from the exact one.
    half_step = Decimal(5).scaleb(-max(price.decimals, 2) - 1)
    slack = CENT + min(count * half_step, amount * MAX_ROUNDING_SHARE)
    if abs(plain - amount) <= slack:
        return 1.0
    others = [
        figure
        for column, figure in line.figures.items()
        if column not in factors and (figure.percent or column.role in ("tax", "discount"))
    ]
    fits = any(abs(variant - amount) <= slack for variant in _variants(plain, count, others[:3]))
    return ADJUSTED_PRODUCT if amount and fits else 0.0


def _variants(plain: Decimal, count: Decimal, others: Sequence[Figure]) -> list[Decimal]:
    """The product with each of the row's rates or sums added, taken off or left alone."""
    variants = [plain, *(plain / base for base in PRICE_BASES)]
    for figure in others:
        size = abs(figure.value)
        factors = (1 + size / 100, 1 - size / 100, 100 / (100 + size))
        steps = () if figure.percent else (size, -size, -size * count)
        variants += [v * f for v in variants for f in factors] + [
            v + s for v in variants for s in steps
        ]
    return variants
