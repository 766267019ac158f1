"""What a route needs read: the fields of its schemas, and those that its profile names."""

from collections.abc import Iterator, Mapping, Sequence

from alfred_operator.planning.pruning import without
from alfred_operator.planning.schema_fields import wanted_fields
from alfred_shared.config.expression_checks import known_fields
from alfred_shared.config.profiles import Lookup, Profile, ValueRule
from alfred_shared.contracts.calls import Part
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes import default_type, expected_by, fields_of
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS, fields_to_review
from alfred_shared.doctypes.trade.recorded import fields_to_check
from alfred_shared.expressions import parse
from alfred_shared.schema import pointers
from alfred_shared.schema.composition import Schema

Call = tuple[Mapping[Part, Schema], Mapping[str, ValueRule]]


def wanted_for(
    profile: Profile,
    calls: Sequence[Call],
    lookups: Sequence[Lookup],
    has_documents: bool,
    purpose: str = "",
) -> tuple[WantedField, ...]:
    schemas = [schema for call in calls for schema in _left_open(*call)]
    doctype = expected_by(purpose)
    known = {field.name: field for field in (*fields_of(doctype), ADJUSTMENTS)}
    found = wanted_fields(schemas, from_document=has_documents, doctype=doctype)
    wanted = {field.name: field for field in (*found, *profile.fields)}
    names = [name for lookup in lookups for name in lookup.field_names]
    for field in _in_expressions(profile, calls, purpose):
        names.append(field.name)
        # A schema's property of the same name may have another type than the expression expects.
        if field.name not in wanted or wanted[field.name].type != field.type:
            wanted[field.name] = field
    for _, rules in calls:
        for pointer, rule in rules.items():
            if rule.field:
                in_rows = "*" in pointers.split(pointer)
                names.append(
                    (in_rows and _table_with(rule.field, [*wanted.values(), *known.values()]))
                    or rule.field
                )
    if doctype.lines in (*wanted, *names):
        names.append(ADJUSTMENTS.name)
    for name in names:
        wanted.setdefault(name, known.get(name) or FACTS.get(name) or WantedField(name=name))
    if has_documents:
        for field in fields_to_review(set(wanted), has_country=bool(profile.country)):
            wanted.setdefault(field.name, field)
        called = profile.recipes[purpose].calls if purpose in profile.recipes else ()
        checks = profile.checks_for(purpose, (call.operation for call in called))
        for field in fields_to_check(checks, doctype):
            wanted.setdefault(field.name, field)
    return tuple(wanted.values())


def _in_expressions(profile: Profile, calls: Sequence[Call], recipe: str) -> Iterator[WantedField]:
    """Yield the fields that formulas and the recipe's conditions read."""
    texts = [rule.formula for _, rules in calls for rule in rules.values()]
    for call in profile.recipes[recipe].calls if recipe in profile.recipes else ():
        texts += [call.when, call.expect]
    known = known_fields(profile) if any(texts) else {}
    for expression in map(parse, filter(None, texts)):
        tables = [known[default_type().lines or ""], *known.values()]
        names = (*expression.fields, *(_table_with(name, tables) for name in expression.columns))
        # A fact stays incidental: most documents lack it, which is no reason to ask an LLM.
        yield from (FACTS.get(name) or known[name] for name in names if name in known)


def _left_open(schemas: Mapping[Part, Schema], rules: Mapping[str, ValueRule]) -> Iterator[Schema]:
    """Each schema without what a rule settles, which no document need be searched for."""
    for part, schema in schemas.items():
        for pointer, rule in rules.items():
            steps = pointers.split(pointer)
            settled = rule.value is not None or rule.lookup or rule.reply or rule.document
            if (settled or rule.omit or rule.formula) and (
                part == "body" or steps[:1] == [f"@{part}"]
            ):
                schema = without(schema, steps if part == "body" else steps[1:])
        yield schema


def _table_with(column: str, tables: Sequence[WantedField]) -> str | None:
    return next((t.name for t in tables if any(c.name == column for c in t.fields)), None)
