"""The amounts in a planned call, read back from the mapper's decisions."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.contracts.mapping import MappingDecision
from alfred_shared.doctypes.trade.arithmetic import (
    ZERO,
    Row,
    line_amount,
    line_product,
    line_tax,
    tax_at,
)
from alfred_shared.doctypes.trade.fields import LINE_AMOUNTS, LINE_PRICES, TOTALS
from alfred_shared.values.numbers import machine_decimal

CELL = "line_items."
"""The concept of a line's cell is this and the column's concept."""
_FACTORS = (*LINE_AMOUNTS, *LINE_PRICES, "quantity", "discount", "discount_amount")
_COUNTED = TOTALS.union(CELL + column for column in _FACTORS)
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_ROW = re.compile(r"(.*)/(\d+)(?=/|$)")


def sent_number(decision: MappingDecision) -> Decimal | None:
    """Return the decision's value in the currency's main unit."""
    value = decision.value
    number = machine_decimal(value.replace(",", ".") if isinstance(value, str) else value)
    return None if number is None else number.scaleb(-decision.scale)


def sent_tables(decisions: Sequence[MappingDecision]) -> list[list[Row]]:
    """Return each list of lines. A list without amounts, as of taxes, is part of its line."""
    tables: dict[str, dict[str, dict[str, Decimal]]] = {}
    for decision in decisions:
        if decision.concept and decision.concept.startswith(CELL):
            table, row = found.groups() if (found := _ROW.match(decision.pointer)) else ("", "")
            cells = tables.setdefault(table, {}).setdefault(row, {})
            if (number := sent_number(decision)) is not None:
                cells.setdefault(decision.concept.removeprefix(CELL), number)
    for table in sorted(tables, key=len, reverse=True):
        outer, inner = _ROW.match(table), tables[table].values()
        if outer and outer[1] in tables and not any(map(line_amount, inner)):
            line = tables[outer[1]].setdefault(outer[2], {})
            for column in ("tax_rate", "line_tax"):
                if parts := [cells[column] for cells in inner if column in cells]:
                    line.setdefault(column, sum(parts, ZERO))
            del tables[table]
    return [list(rows.values()) for rows in tables.values()]


def rows_in(table: Field | None) -> list[Row]:
    """Return the numbers in each row of a table that was read."""
    rows = table.value if table and isinstance(table.value, list) else []
    return [
        {
            name: number
            for name, cell in row.items()
            if (number := machine_decimal(cell)) is not None
        }
        for row in rows
        if isinstance(row, dict)
    ]


def most_stated(fields: Mapping[str, Field]) -> Decimal:
    """Return the largest amount that a document's totals or lines imply."""
    sure = {n: f for n, f in fields.items() if f.status == "confident" or n == "total_amount"}
    total, net, tax, due = (
        machine_decimal(sure.get(name, MISSING).value) or ZERO
        for name in ("total_amount", "net_amount", "tax_amount", "amount_due")
    )
    rows = (*rows_in(sure.get("line_items")), *rows_in(fields.get("adjustments")))
    lines = sum((line_amount(row) or ZERO for row in rows), ZERO)
    return max(map(abs, (total, net, net + tax, due, lines)))


def books_an_amount(decisions: Sequence[MappingDecision]) -> bool:
    """Return whether the call has a total or a priced line."""
    if any(d.concept in TOTALS and d.value is not None for d in decisions):
        return True
    return any(line_amount(row) is not None for table in sent_tables(decisions) for row in table)


def most_booked(
    decisions: Sequence[MappingDecision], total: Decimal | None, *, has_document: bool
) -> Decimal | None:
    """Return the most that the call may book, or None if any amount in it is unknown.

    `total` is the document's, if it was read for certain.
    """
    # Summed, since one body can hold several invoices. A field that is sent twice counts once.
    totals: dict[str, dict[str, Decimal]] = {}
    for decision in decisions:
        if decision.concept in _COUNTED and decision.value not in (None, ""):
            number = sent_number(decision)
            if number is None or _MAY_BE_THOUSANDS.fullmatch(str(decision.value).strip()):
                return None
            if decision.concept in TOTALS:
                source = decision.field or decision.pointer
                totals.setdefault(decision.concept, {})[source] = abs(number)
    amounts = [sum(each.values(), ZERO) for each in totals.values()]
    amounts += [] if total is None else [total]
    rows = [row for table in sent_tables(decisions) for row in table]
    stated = [amount for row in rows if (amount := line_amount(row)) is not None]
    if len(stated) < len(rows) or (has_document and not amounts):
        return None  # A document's lines alone leave its tax open.
    # The API may take a line's amount, or its gross amount, or work it out from the price.
    for worth in (line_amount, line_product, lambda row: row.get("line_gross")) if rows else ():
        amounts.append(sum((worth(r) or own for r, own in zip(rows, stated, strict=True)), ZERO))
    if amounts and total is None:  # No document says whether the API will add the tax.
        net = sum(totals.get("net_amount", {}).values(), ZERO)
        amounts += _with_tax(decisions, net, rows)
    return max(map(abs, amounts), default=None)


def _with_tax(
    decisions: Sequence[MappingDecision], net: Decimal, rows: Sequence[Row]
) -> list[Decimal]:
    """Return what the net amount and the lines come to with the tax that the call names."""

    def sent(concept: str) -> list[Decimal]:
        return [abs(sent_number(d) or ZERO) for d in decisions if d.concept == concept]

    tax, rate = sum(sent("tax_amount"), ZERO), max(sent("tax_rate"), default=ZERO)
    untaxed = [row for row in rows if row.keys().isdisjoint(("line_gross", "unit_price_gross"))]
    found = [net + tax, net + tax_at(rate, net)]
    for worth in (line_amount, line_product) if untaxed else ():
        lines = abs(sum((worth(row) or line_amount(row) or ZERO for row in rows), ZERO))
        own = (line_tax({"tax_rate": rate, **r, "line_total": worth(r) or ZERO}) for r in untaxed)
        found += [lines + tax, lines + abs(sum(own, ZERO))]
    return found
