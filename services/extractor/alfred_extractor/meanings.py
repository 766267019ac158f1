"""What wanted fields mean, and when two of their values are the same."""

from collections.abc import Mapping
from functools import lru_cache

from alfred_shared.concepts import concept_of, concepts_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS
from alfred_shared.text.normalise import compact
from alfred_shared.values import to_decimal

Concepts = Mapping[str, str | None]
"""By field name."""

UNCERTAIN = 0.6


@lru_cache(maxsize=256)
def field_concepts(wanted: tuple[WantedField, ...], *, invoice: bool = False) -> Concepts:
    """Return each field's concept. On a known `invoice`, a bare `date` has one too."""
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
    if table.name in FACTS:
        return {column.name: column.name for column in table.fields}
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
