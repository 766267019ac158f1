"""What a route needs read: the fields of its schemas, and those that its profile names."""

from collections.abc import Iterator, Mapping, Sequence

from alfred_operator.planning.pruning import without
from alfred_operator.planning.schema_fields import wanted_fields
from alfred_shared.config.profiles import Lookup, Profile, ValueRule
from alfred_shared.contracts.calls import Part
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes.invoice import ADJUSTMENTS, INVOICE_FIELDS
from alfred_shared.schema import pointers
from alfred_shared.schema.composition import Schema

Call = tuple[Mapping[Part, Schema], Mapping[str, ValueRule]]

_KNOWN = {field.name: field for field in (*INVOICE_FIELDS, ADJUSTMENTS)}
# These are for the reviewer, even where no call takes them.
_AMOUNT_DUE = WantedField(name="amount_due", type="number", incidental=True)
_SELLER_COUNTRY = WantedField(name="seller_country", incidental=True)


def wanted_for(
    profile: Profile, calls: Sequence[Call], lookups: Sequence[Lookup], has_documents: bool
) -> tuple[WantedField, ...]:
    schemas = [schema for call in calls for schema in _left_open(*call)]
    found = wanted_fields(schemas, from_document=has_documents)
    wanted = {field.name: field for field in (*found, *profile.fields)}
    names = [lookup.field for lookup in lookups]
    for _, rules in calls:
        for pointer, rule in rules.items():
            if rule.field:
                in_rows = "*" in pointers.split(pointer)
                names.append((in_rows and _table_with(rule.field, wanted)) or rule.field)
    if "line_items" in (*wanted, *names):
        names.append(ADJUSTMENTS.name)
    for name in names:
        wanted.setdefault(name, _KNOWN.get(name) or WantedField(name=name))
    if has_documents and "total_amount" in wanted:
        for field in (_AMOUNT_DUE, _SELLER_COUNTRY) if profile.country else (_AMOUNT_DUE,):
            wanted.setdefault(field.name, field)
    return tuple(wanted.values())


def _left_open(schemas: Mapping[Part, Schema], rules: Mapping[str, ValueRule]) -> Iterator[Schema]:
    """Each schema without what a rule settles, which no document need be searched for."""
    for part, schema in schemas.items():
        for pointer, rule in rules.items():
            steps = pointers.split(pointer)
            settled = rule.value is not None or rule.lookup or rule.reply or rule.document
            if (settled or rule.omit) and (part == "body" or steps[:1] == [f"@{part}"]):
                schema = without(schema, steps if part == "body" else steps[1:])
        yield schema


def _table_with(column: str, wanted: Mapping[str, WantedField]) -> str | None:
    tables = (*wanted.values(), *_KNOWN.values())
    return next((t.name for t in tables if any(c.name == column for c in t.fields)), None)
