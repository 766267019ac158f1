"""The sign of a credit note's amounts, which senders print either way."""

from collections.abc import Mapping
from decimal import Decimal

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.doctypes import type_of
from alfred_shared.doctypes.base import KIND
from alfred_shared.doctypes.trade.arithmetic import ZERO, line_amount
from alfred_shared.doctypes.trade.fields import LINE_AMOUNTS, LINE_PRICES, MONEY, SUMS
from alfred_shared.doctypes.trade.sent import rows_in
from alfred_shared.values.numbers import machine_decimal

CREDIT = "credit_note"


def as_credit(fields: Mapping[str, Field]) -> dict[str, Field]:
    """Return the fields, in which a bill over a negative amount is a credit note."""
    kind = type_of(fields)
    if kind and kind.bills and _total(fields) < 0 and fields[KIND.name].stage != "person":
        credit = fields[KIND.name].but(value=CREDIT)
        if fields.get("document_variant", MISSING).value == "corrected":
            # It was in doubt only because a correction may also replace the invoice.
            credit = credit.but(status="confident", note=None)
        return {**fields, KIND.name: credit}
    return dict(fields)


def with_sign(fields: Mapping[str, Field], sign: int) -> dict[str, Field]:
    """Return the fields with sums of this sign.

    A page may print the minus only at its total, so each table is judged by its own sum. A line
    that runs against the others, such as a fee that is kept, still does afterwards.
    """
    signed = dict(fields)
    for name in (*SUMS, "amount_due", "prepaid_amount"):
        if (machine_decimal(fields.get(name, MISSING).value) or ZERO) * sign < 0:
            signed[name] = fields[name].but(value=_negated(fields[name].value))
    lines = sum((line_amount(row) or ZERO for row in rows_in(fields.get("line_items"))), ZERO)
    taxed = rows_in(fields.get("tax_breakdown"))
    sums = {
        "line_items": lines,
        "adjustments": lines or _total(fields),
        "tax_breakdown": sum((row.get(name, ZERO) for row in taxed for name in SUMS), ZERO),
    }
    for name, amount in sums.items():
        if amount * sign < 0 and rows_in(fields.get(name)):
            signed[name] = fields[name].but(value=list(map(_negated_row, fields[name].value)))
    return signed


def _total(fields: Mapping[str, Field]) -> Decimal:
    return machine_decimal(fields.get("total_amount", MISSING).value) or ZERO


def _negated_row(row: dict[str, Json]) -> dict[str, Json]:
    """Return the row with the opposite amount, and a quantity that is not negative."""
    turned = {name: _negated(cell) if name in MONEY else cell for name, cell in row.items()}
    if (machine_decimal(row.get("quantity")) or ZERO) < 0:
        turned["quantity"] = _negated(row["quantity"])
        turned |= {name: row[name] for name in LINE_PRICES if name in row}
    amount = next(filter(None, (machine_decimal(turned.get(n)) for n in LINE_AMOUNTS)), ZERO)
    for name in LINE_PRICES:
        if (machine_decimal(turned.get(name)) or ZERO) * amount < 0:
            turned[name] = _negated(turned[name])
    return turned


def _negated(value: Json) -> Json:
    number = machine_decimal(value)
    return f"{-number:f}" if number else value
