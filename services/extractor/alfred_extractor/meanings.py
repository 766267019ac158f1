"""What wanted fields mean, and when two of their values are the same."""

from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from alfred_shared.concepts import concept_of, concepts_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.doctypes.invoice import ADJUSTMENTS
from alfred_shared.text.normalise import compact
from alfred_shared.values import to_decimal

Concepts = Mapping[str, str | None]
"""By field name."""

SUMS = ("net_amount", "tax_amount", "total_amount")
UNCERTAIN = 0.6
ROUNDING = Decimal("0.02")


@lru_cache(maxsize=256)
def field_concepts(wanted: tuple[WantedField, ...], *, invoice: bool = False) -> Concepts:
    """`invoice` says that the document is known to be one, so that a bare `date` is clear."""
    concepts = concepts_of(wanted)
    for field in wanted:
        if field.name == ADJUSTMENTS.name:
            concepts[field.name] = ADJUSTMENTS.name
        elif invoice and concepts[field.name] is None:
            concept = concept_of(field.name, field.description, invoice=True)
            concepts[field.name] = None if concept in concepts.values() else concept
    return concepts


@lru_cache(maxsize=256)
def column_concepts(table: WantedField) -> Concepts:
    return {c.name: concept_of(c.name, c.description, column=True) for c in table.fields}


def same_value(field: WantedField, a: Json, b: Json) -> bool:
    if a is None or b is None:
        return a is b
    if field.type == "number":
        return to_decimal(a) == to_decimal(b) and to_decimal(a) is not None
    if field.type != "table":
        return compact(str(a)) == compact(str(b))
    return (
        isinstance(a, list)
        and isinstance(b, list)
        and len(a) == len(b)
        and all(
            same_value(column, x.get(column.name), y.get(column.name))
            for x, y in zip(a, b, strict=True)
            for column in field.fields
        )
    )


def doubted(field: Field, why: str) -> Field:
    return field.but(status="uncertain", confidence=min(field.confidence, UNCERTAIN), note=why)


def amount(fields: Mapping[str, Field], concepts: Concepts, concept: str) -> Decimal | None:
    found = (to_decimal(f.value) for name, f in fields.items() if concepts.get(name) == concept)
    return next(found, None)


def adds_up(fields: Mapping[str, Field], concepts: Concepts) -> bool | None:
    """Whether net and tax make the total. None if one of them is unknown."""
    net, tax, total = (amount(fields, concepts, concept) for concept in SUMS)
    if net is None or tax is None or total is None:
        return None
    return abs(net + tax - total) <= ROUNDING


def rows_add_up(table: WantedField, fields: Mapping[str, Field], concepts: Concepts) -> bool | None:
    """Whether the rows, with any adjustments, make the net amount or the total."""
    column = next((n for n, c in column_concepts(table).items() if c == "line_total"), None)
    sums = [amount(fields, concepts, concept) for concept in ("net_amount", "total_amount")]
    if column is None or concepts.get(table.name) != "line_items" or sums == [None, None]:
        return None
    rows = _sum(fields[table.name], column)
    extra = _sum(fields[ADJUSTMENTS.name], "line_total") if ADJUSTMENTS.name in fields else 0
    return any(abs(rows + e - s) <= ROUNDING for s in sums if s is not None for e in (0, extra))


def _sum(table: Field, column: str) -> Decimal:
    cells = (to_decimal(row.get(column)) for row in table.value or () if isinstance(row, dict))
    return sum(filter(None, cells), Decimal(0))
