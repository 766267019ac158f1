"""Checks of the values that a template or the LLM read from a trade document."""

from collections.abc import Mapping
from decimal import Decimal

from alfred_extractor.meanings import Concepts, column_concepts
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.doctypes.trade.arithmetic import tolerance
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS, SUMS, TOTALS
from alfred_shared.values import to_decimal

MOVES_MONEY = TOTALS.union(SUMS, ("iban", "bank_account"))
ADDED_BY_RATE, DIFFERS_BY_RATE = "tax_amount", "tax_rate"
"""Where several rates apply, a document prints these once for each."""


def amount(fields: Mapping[str, Field], concepts: Concepts, concept: str) -> Decimal | None:
    found = (to_decimal(f.value) for name, f in fields.items() if concepts.get(name) == concept)
    return next(found, None)


def adds_up(fields: Mapping[str, Field], concepts: Concepts) -> bool | None:
    """Whether net and tax make the total. None if one of them is unknown."""
    net, tax, total = (amount(fields, concepts, concept) for concept in SUMS)
    if net is None or tax is None or total is None:
        return None
    return abs(net + tax - total) <= _tolerance(fields, concepts)


def rows_add_up(table: WantedField, fields: Mapping[str, Field], concepts: Concepts) -> bool | None:
    """Whether the rows, with any adjustments, make the net amount or the total."""
    column = next((n for n, c in column_concepts(table).items() if c == "line_total"), None)
    sums = [amount(fields, concepts, concept) for concept in ("net_amount", "total_amount")]
    if column is None or concepts.get(table.name) != "line_items" or sums == [None, None]:
        return None
    rows = _sum(fields[table.name], column)
    extra = _sum(fields[ADJUSTMENTS.name], "line_total") if ADJUSTMENTS.name in fields else 0
    slack = _tolerance(fields, concepts)
    return any(abs(rows + e - s) <= slack for s in sums if s is not None for e in (0, extra))


def _sum(table: Field, column: str) -> Decimal:
    cells = (to_decimal(row.get(column)) for row in table.value or () if isinstance(row, dict))
    return sum(filter(None, cells), Decimal(0))


def _tolerance(fields: Mapping[str, Field], concepts: Concepts) -> Decimal:
    currencies = (str(f.value) for name, f in fields.items() if concepts.get(name) == "currency")
    return tolerance(next(currencies, None))
