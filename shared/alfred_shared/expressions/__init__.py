"""A profile's conditions and formulas, written in CEL. The library is imported on first use."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.values import parse_date, parse_number, to_decimal

if TYPE_CHECKING:
    from alfred_shared.expressions.cel import Expression


@lru_cache(maxsize=4096)
def parse(text: str) -> "Expression":
    """Return the parsed expression. Raises `ValueError` with what is wrong in it."""
    from alfred_shared.expressions.cel import Expression

    return Expression(text)


def typed(value: Json, wanted: WantedField, *, exact: bool) -> Json:
    """Return a field's value as expressions see it, or None if it is missing or ambiguous.

    `exact` says that it is in the extractor's form, and not as somebody typed it.
    """
    if value is None or value == "":
        return None
    if wanted.type == "table":
        if not (isinstance(value, list) and all(isinstance(row, dict) for row in value)):
            return None
        return [
            present({c.name: typed(row.get(c.name), c, exact=exact) for c in wanted.fields})
            for row in value
        ]
    if wanted.type == "number":
        if exact or not isinstance(value, str):
            return to_decimal(value)
        number = parse_number(value)
        return number.value if number and not number.ambiguous else None
    if wanted.type == "date":
        day = parse_date(str(value))
        return day.value.isoformat() if day and not day.ambiguous else None
    return value if isinstance(value, bool) else str(value)


def present(values: Mapping[str, Json]) -> dict[str, Json]:
    """Return the members that have a value. Using another is an error, which `has()` can avoid."""
    return {name: value for name, value in values.items() if value is not None}


def document_values(fields: Mapping[str, Field], wanted: Iterable[WantedField]) -> dict[str, Json]:
    """Return the members of the variable `doc`."""
    read = ((each, fields.get(each.name)) for each in wanted)
    return present(
        {
            each.name: typed(field.value, each, exact=field.stage != "request")
            for each, field in read
            if field and field.status != "missing"
        }
    )
