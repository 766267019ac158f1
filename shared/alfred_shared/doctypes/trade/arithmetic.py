"""The arithmetic of lines, tax and totals, to the currency's own digits."""

from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Decimal

from alfred_shared.doctypes.trade.fields import LINE_AMOUNTS, LINE_PRICES
from alfred_shared.values import minor_digits

ZERO, ONE, HUNDRED = Decimal(0), Decimal(1), Decimal(100)
CASH_ROUNDING = Decimal("0.5")
"""The most by which an amount to pay is rounded: some countries round to whole units."""

Row = Mapping[str, Decimal]
"""A line's numbers by concept."""


def minor_unit(currency: str | None) -> Decimal:
    """Return the currency's smallest amount, such as 0.01."""
    return ONE.scaleb(-minor_digits(currency))


def rounded(amount: Decimal, currency: str | None) -> Decimal:
    return amount.quantize(minor_unit(currency), ROUND_HALF_UP)


def tolerance(currency: str | None, lines: int = 0) -> Decimal:
    """Return how far a sum may be off: two minor units, or half of one for each line."""
    return minor_unit(currency) * max(4, lines) / 2


def tax_at(rate: Decimal, amount: Decimal, *, gross: bool = False) -> Decimal:
    """Return the unrounded tax on a net amount, or within a gross one."""
    return amount * rate / (HUNDRED + rate if gross else HUNDRED)


def line_product(row: Row) -> Decimal | None:
    """Return quantity times price, less the discounts. None if the row has no price."""
    price = next((row[column] for column in LINE_PRICES if column in row), None)
    if price is None:
        return None
    amount = row.get("quantity", ONE) * price
    return amount - amount * row.get("discount", ZERO) / HUNDRED - row.get("discount_amount", ZERO)


def line_amount(row: Row) -> Decimal | None:
    """Return the amount that the row states, or else its product."""
    return next((row[column] for column in LINE_AMOUNTS if column in row), line_product(row))


def line_tax(row: Row, *, gross: bool = False) -> Decimal:
    """Return the tax that the row states, or else the tax at its rate."""
    rate = max(row.get("tax_rate", ZERO), ZERO)
    return row.get("line_tax", tax_at(rate, line_amount(row) or ZERO, gross=gross))


def line_gross(row: Row) -> Decimal:
    return row.get("line_gross", (line_amount(row) or ZERO) + line_tax(row))
