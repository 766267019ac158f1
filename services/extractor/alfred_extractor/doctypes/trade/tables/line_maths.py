"""Telling quantity, price and amount apart by their headings and by multiplying them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, product

from alfred_extractor.doctypes.trade.sums.captions import cues_of
from alfred_extractor.doctypes.trade.tables.columns import TEXT_ROLES, Column
from alfred_extractor.layout.figures import Figure
from alfred_extractor.layout.scoring import Guess, present, rank
from alfred_extractor.layout.tables.grid import GridRow
from alfred_extractor.layout.vocabulary import fold_letters
from alfred_shared.contracts.base_model import Json

CENT = Decimal("0.01")
SAMPLED_ROWS = 12
MAX_ROUNDING_SHARE = Decimal("0.005")
PRICE_BASES = (100, 1000)
"""Wholesalers quote prices per hundred or per thousand."""

FACTORS = ("quantity", "unit_price", "line_total")
# The headings under which each factor may stand. None is a heading that no word list has.
_QUANTITY = frozenset({"quantity", "amount", "unit", None})
_PRICE = frozenset({"unit_price", "price", "amount", "line_total", "unit", None})
_TOTAL = frozenset({"line_total", "amount", "price", "unit_price", "tax", "payment", None})
_TEXT = {"description": 100, "item": 40, None: 10}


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
    options = list(_options(columns, numeric))
    ranked = rank("columns", (_guess(at, each, sample) for at, each in enumerate(options)))
    roles = options[ranked[0].value["option"]] if ranked else Roles(columns)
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
    # Of equally good options the first wins, so the rightmost total comes first.
    for total, quantity, price in product(totals[:-6:-1], quantities[:5], prices[:6]):
        # Only its heading or a product shows that a number is a quantity.
        is_counted = quantity is None or (quantity is not price and (price or quantity.role))
        if total not in (quantity, price) and is_counted:
            yield Roles(columns, None, quantity, price, total)


def _guess(option: int, roles: Roles, sample: list[GridRow]) -> Guess:
    """Return an option with the first row that it gives, and the features of all rows."""
    features = [feature for line in sample for feature in _product(line, roles) or ()]
    value: Json = {"option": option}
    chosen = {"quantity": roles.quantity, "price": roles.price, "total": roles.total}
    for name, (part, column) in zip(FACTORS, chosen.items(), strict=True):
        figure = sample[0].figures.get(column) if column else None
        value[name] = figure and str(figure.value)
        if column:
            features.append(f"{part}_{column.role or 'none'}")
            features += [f"gross_{part}"] * is_gross(column)
    count = sample[0].figures.get(roles.quantity) if roles.quantity else None
    return Guess(value, features + present(quantity_with_cents=count and count.is_money), ())


def is_gross(column: Column) -> bool:
    return bool(cues_of(fold_letters(column.heading)) & {"gross", "including"})


def _text_column(
    columns: Sequence[Column], sample: list[GridRow], lines: Sequence[GridRow]
) -> Column | None:
    """Return the column with the most letters, each counting more under a telling heading."""
    last = sample[-1].row.index + 1 if sample else -1
    near = [line for line in lines[: 4 * SAMPLED_ROWS] if line.row.index <= last]

    def wordiness(column: Column) -> int:
        letters = sum(sum(map(str.isalpha, s.text)) for line in near for s in line.text(column))
        return letters * _TEXT.get(column.role, 1)

    best = max(columns, key=wordiness, default=None)
    return best if best and (wordiness(best) or best.role in TEXT_ROLES) else None


def multiplies(line: GridRow, roles: Roles) -> bool | None:
    """Return whether quantity times price gives the amount; None if one of them is not printed."""
    result = _product(line, roles)
    return None if result is None else bool(result)


def _product(line: GridRow, roles: Roles) -> tuple[str, ...] | None:
    """Return the features of a row's product: none if it is wrong, None if a factor is missing."""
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
        return ("multiplies",)
    others = [
        figure
        for column, figure in line.figures.items()
        if column not in factors and (figure.percent or column.role in ("tax", "discount"))
    ]
    fits = any(abs(variant - amount) <= slack for variant in _variants(plain, count, others[:3]))
    return ("multiplies", "adjusted") if amount and fits else ()


def _variants(plain: Decimal, count: Decimal, others: Sequence[Figure]) -> list[Decimal]:
    """Return the product with each of the row's rates or sums added, taken off or left alone."""
    variants = [plain, *(plain / base for base in PRICE_BASES)]
    for figure in others:
        size = abs(figure.value)
        factors = (1 + size / 100, 1 - size / 100, 100 / (100 + size))
        steps = () if figure.percent else (size, -size, -size * count)
        variants += [v * f for v in variants for f in factors] + [
            v + s for v in variants for s in steps
        ]
    return variants
