"""One line for each tax rate, in place of a document's items."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal

from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.arithmetic import (
    ZERO,
    Row,
    line_amount,
    line_product,
    rounded,
    tax_at,
    tolerance,
)
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS, SUMS
from alfred_shared.doctypes.trade.sent import rows_in
from alfred_shared.values import plain_decimal
from alfred_shared.values.numbers import machine_decimal

Fields = Mapping[str, Field]


def needs_summary(fields: Fields, doctype: DocumentType) -> bool:
    """Return whether the totals are proven and the rows are not."""
    table = fields.get(doctype.lines)
    if table is None or table.stage in ("einvoice", "person", "request"):
        return False
    if doctype.issuer != "seller" or not _totals_are_proven(fields, doctype):
        return False
    if not table.value:
        return len(_by_rate(fields)) > 1  # The mapper makes a single line by itself.
    return table.status != "confident" or not _rows_add_up(fields, doctype)


def summarised(fields: Fields, doctype: DocumentType) -> dict[str, Field]:
    """Return the tables that replace the items and the adjustments. Empty if there is no total."""
    total = _number(fields, doctype.amount)
    if total is None or doctype.lines not in fields:
        return {}
    names = (fields.get(name, MISSING).value for name in (doctype.issuer_name, doctype.number))
    title = " ".join(map(str, filter(None, names))) or doctype.label.partition(" ")[2].capitalize()
    parts = _by_rate(fields) or _rows_by_rate(fields, doctype) or [_whole(fields, total)]
    rows = []
    for part in parts:
        rate = f" ({part['tax_rate'].normalize():f} %)" if len(parts) > 1 else ""
        cells = {name: plain_decimal(number) for name, number in part.items()}
        rows.append(
            {"description": title + rate, "quantity": "1", "unit_price": cells["line_total"]}
            | cells
        )
    sums = (fields[name] for name in SUMS if _number(fields, name) is not None)
    weakest = min(sums, key=lambda field: field.confidence)
    table = weakest.but(value=rows, source=None, stage=fields[doctype.amount].stage)
    return {doctype.lines: table, ADJUSTMENTS.name: MISSING}


def rate_of(row: Mapping[str, object]) -> Decimal | None:
    """Return the tax rate of an item, a charge or a line by tax rate, if it states one."""
    return machine_decimal(row.get("tax_rate"))


def _number(fields: Fields, name: str) -> Decimal | None:
    return machine_decimal(fields.get(name, MISSING).value)


def _slack(fields: Fields, lines: int = 0) -> Decimal:
    return tolerance(fields.get("currency", MISSING).value, lines)


def _sum(table: Field | None) -> Decimal:
    return sum((line_amount(row) or ZERO for row in rows_in(table)), ZERO)


def _totals_are_proven(fields: Fields, doctype: DocumentType) -> bool:
    """Return whether each sum that was read is certain, and arithmetic confirms the total."""
    net, tax, total = (_number(fields, name) for name in SUMS)
    if total is None or any(fields.get(name, MISSING).status == "uncertain" for name in SUMS):
        return False
    if net is not None:
        bases = (net, net + _sum(fields.get(ADJUSTMENTS.name)))
        return any(abs(base + (tax or ZERO) - total) <= _slack(fields) for base in bases)
    if tax and (rate := _number(fields, "tax_rate")):
        return abs(tax_at(rate, total, gross=True) - tax) <= _slack(fields)
    is_typed = fields[doctype.amount].stage in ("person", "request")
    return is_typed or bool(tax and _by_rate(fields)) or _rows_add_up(fields, doctype)


def _rows_add_up(fields: Fields, doctype: DocumentType) -> bool:
    net, tax, total = (_number(fields, name) for name in SUMS)
    goals = (net, total, None if total is None else total - (tax or ZERO))
    table = fields[doctype.lines]
    lines, slack = _sum(table), _slack(fields, len(rows_in(table)))
    sums = (lines, lines + _sum(fields.get(ADJUSTMENTS.name)))
    return any(abs(each - goal) <= slack for each in sums for goal in goals if goal is not None)


def _by_rate(fields: Fields) -> list[Row]:
    """Return the tax breakdown as lines, if it is certain and makes the total."""
    table, total = fields.get("tax_breakdown", MISSING), _number(fields, "total_amount")
    parts = rows_in(table) if table.status == "confident" else []
    if total is None or not all({"tax_rate", *SUMS[:2]} <= part.keys() for part in parts):
        return []
    if abs(sum(p["net_amount"] + p["tax_amount"] for p in parts) - total) > _slack(fields):
        return []
    return [{"tax_rate": part["tax_rate"], "line_total": part["net_amount"]} for part in parts]


def _rows_by_rate(fields: Fields, doctype: DocumentType) -> list[Row]:
    """Return the rows summed by rate, if they have several and make both the tax and the total."""
    rows = [*rows_in(fields[doctype.lines]), *rows_in(fields.get(ADJUSTMENTS.name))]
    _, tax, total = (_number(fields, name) for name in SUMS)
    if tax is None or total is None or not all("tax_rate" in row for row in rows):
        return []
    currency = fields.get("currency", MISSING).value
    amounts = [line_amount(row) or ZERO for row in rows]
    # Net prices beside gross amounts give each rate's base to the cent.
    products = [rounded(line_product(row) or ZERO, currency) for row in rows]
    if sum(amounts) != total - tax == sum(products):
        amounts = products
    sums: dict[Decimal, Decimal] = defaultdict(Decimal)
    for row, amount in zip(rows, amounts, strict=True):
        sums[row["tax_rate"]] += amount
    for gross, goal in ((False, total - tax), (True, total)) if len(sums) > 1 else ():
        taxes = sum((tax_at(rate, amount, gross=gross) for rate, amount in sums.items()), ZERO)
        if max(abs(sum(sums.values()) - goal), abs(taxes - tax)) <= _slack(fields, len(rows)):
            return [{"tax_rate": rate, "line_total": amount} for rate, amount in sums.items()]
    return []


def _whole(fields: Fields, total: Decimal) -> Row:
    """Return the document as one line: before tax, if its tax is known."""
    tax, rate = _number(fields, "tax_amount"), fields.get("tax_rate", MISSING)
    amount = (_number(fields, "net_amount") or total) if tax is None else total - tax
    known = machine_decimal(rate.value) if rate.status == "confident" else None
    return {"line_total": amount} | ({} if known is None else {"tax_rate": known})
