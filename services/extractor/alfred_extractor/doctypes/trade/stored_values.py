"""Turns the numbers that a spreadsheet stores into those that it shows."""

from collections.abc import Mapping
from decimal import Decimal

from alfred_shared.contracts.fields import Field
from alfred_shared.doctypes.trade.arithmetic import HUNDRED, rounded
from alfred_shared.doctypes.trade.fields import SUMS, TOTALS
from alfred_shared.values import minor_digits, plain_decimal
from alfred_shared.values.numbers import machine_decimal

_MOST_MINOR_DIGITS = 3
_HIGHEST_RATE = Decimal("0.3")


def with_rounded_sums(
    fields: dict[str, Field], concepts: Mapping[str, str | None], *, is_row: bool
) -> dict[str, Field]:
    """Round the sums that a formula left with more decimals than their currency has.

    On a page, a sum stays as it is printed unless no currency has so many.
    """
    read = {concept: fields[name] for name, concept in concepts.items()}
    currency = read["currency"].value if "currency" in read else None
    most = minor_digits(currency) if is_row and currency else _MOST_MINOR_DIGITS
    result = dict(fields)
    for name in (name for name, concept in concepts.items() if concept in TOTALS.union(SUMS)):
        amount = machine_decimal(fields[name].value) if fields[name].status == "confident" else None
        if amount is not None and -int(amount.as_tuple().exponent) > most:
            result[name] = fields[name].but(value=plain_decimal(rounded(amount, currency)))
    return result


def in_percent(cell: Field, concept: str | None) -> Field:
    """Return a tax rate that is stored as a fraction, such as 0.19, in percent."""
    rate = machine_decimal(cell.value) if concept == "tax_rate" else None
    if rate is None or not 0 < rate <= _HIGHEST_RATE or (cell.source and "%" in cell.source.text):
        return cell
    return cell.but(value=plain_decimal((rate * HUNDRED).normalize()))
