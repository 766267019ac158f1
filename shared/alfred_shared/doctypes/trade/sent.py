"""The amounts in a planned call, read back from the mapper's decisions."""

import re
from collections.abc import Sequence
from decimal import Decimal

from alfred_shared.contracts.mapping import MappingDecision
from alfred_shared.doctypes.trade.arithmetic import ZERO, Row, line_amount, line_product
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
    """Return each list of lines. A list without amounts inside a line, as of taxes, is none."""
    tables: dict[str, dict[str, dict[str, Decimal]]] = {}
    for decision in decisions:
        if decision.concept and decision.concept.startswith(CELL):
            table, row = found.groups() if (found := _ROW.match(decision.pointer)) else ("", "")
            cells = tables.setdefault(table, {}).setdefault(row, {})
            if (number := sent_number(decision)) is not None:
                cells.setdefault(decision.concept.removeprefix(CELL), number)
    return [
        list(rows.values())
        for table, rows in tables.items()
        if not ((outer := _ROW.match(table)) and outer[1] in tables)
        or any(map(line_amount, rows.values()))
    ]


def books_an_amount(decisions: Sequence[MappingDecision]) -> bool:
    """Return whether the call has a total or a priced line."""
    rows = (row for table in sent_tables(decisions) for row in table)
    has_total = any(d.concept in TOTALS and d.value is not None for d in decisions)
    return has_total or any(line_amount(row) is not None for row in rows)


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
    return max(map(abs, amounts), default=None)
