"""Telling quantity, price and amount apart by their headings and by multiplying them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, product

from alfred_extractor.layout.captions import cues_of
from alfred_extractor.layout.columns import TEXT_ROLES, Column
from alfred_extractor.layout.grid import GridRow
from alfred_extractor.layout.vocabulary import fold

CENT = Decimal("0.01")
SAMPLED_ROWS = 12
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
_TOTAL = {"line_total": 1.5, "amount": 1.4, "price": 0.7, "unit_price": 0.1, "tax": -0.5, None: 0.2}
_UNHEADED = 0.05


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
    roles.text = _text_column(columns, lines, roles)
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
    assert roles.total is not None
    results = [_product(line, roles) for line in sample]
    fit = sum(result for result in results if result) + _TOTAL[roles.total.role]
    for column, priors in ((roles.quantity, _QUANTITY), (roles.price, _PRICE)):
        if column:
            fit += priors[column.role] - _UNHEADED
            fit -= 0.02 * is_gross(column)
    if roles.quantity:
        fit -= 0.01 * sum(
            ln.figures[roles.quantity].is_money for ln in sample if roles.quantity in ln.figures
        )
    return fit - 0.15 * is_gross(roles.total) + roles.total.box[0] / 1e5


def is_gross(column: Column) -> bool:
    return bool(cues_of(fold(column.heading)) & {"gross", "including"})


def _text_column(
    columns: Sequence[Column], lines: Sequence[GridRow], roles: Roles
) -> Column | None:
    items = (
        [line for line in lines if line.figures.get(roles.total)][:SAMPLED_ROWS]
        if roles.total
        else []
    )
    near = [
        line
        for line in lines[: 4 * SAMPLED_ROWS]
        if items and line.row.index <= items[-1].row.index
    ]

    def wordiness(column: Column) -> float:
        letters = sum(sum(map(str.isalpha, s.text)) for line in near for s in line.text(column))
        return letters * {"description": 10, "item": 4, None: 1}.get(column.role, 0.1)

    best = max(columns, key=wordiness, default=None)
    return best if best and (wordiness(best) or best.role in TEXT_ROLES) else None


def multiplies(line: GridRow, roles: Roles) -> bool | None:
    """Whether quantity times price gives the amount; None if one of them is not printed."""
    result = _product(line, roles)
    return None if result is None else result > 0


def _product(line: GridRow, roles: Roles) -> float | None:
    """1 for a plain product, a little less for one that needs a discount, tax or price base."""
    if not (roles.quantity and roles.price and roles.total):
        return None
    quantity, price, total = (
        line.figures.get(c) for c in (roles.quantity, roles.price, roles.total)
    )
    if not (quantity and price and total) or quantity.percent or price.percent:
        return None
    plain, amount = abs(quantity.value * price.value), abs(total.value)
    # The printed price may be rounded; the amount is not worked out from the rounded one.
    slack = CENT + min(
        abs(quantity.value) * Decimal(5).scaleb(-max(price.decimals, 2) - 1), amount / 200
    )
    if abs(plain - amount) <= slack:
        return 1.0
    others = [
        f
        for c, f in line.figures.items()
        if c not in (roles.quantity, roles.price, roles.total)
        and (f.percent or c.role in ("tax", "discount"))
    ]
    variants = [plain]
    for figure in others[:3]:
        step = abs(figure.value)
        variants += (
            [v * (100 + sign * step) / 100 for v in variants for sign in (1, -1)]
            + (
                []
                if figure.percent
                else [v + sign * step for v in variants for sign in (1, -1)]
                + [plain - step * abs(quantity.value)]
            )
            + [plain * 100 / (100 + step)]
        )
    variants += [plain / base for base in PRICE_BASES]
    return 0.8 if amount and any(abs(variant - amount) <= slack for variant in variants) else 0.0
