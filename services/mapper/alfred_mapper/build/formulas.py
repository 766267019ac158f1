"""Evaluates a profile's formula over the facts at hand."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal

from alfred_mapper.inputs.input_values import Fact, derived
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.expressions import parse, present, typed

Find = Callable[[str], Fact | None]

_HOW = "the profile's formula"


def computed(
    formula: str, wanted: Iterable[WantedField], in_document: Find, in_line: Find, *, untyped: bool
) -> Fact | None:
    """Return the formula's value, as sure as what it read. Raises `ValueError` if it has none.

    `untyped` says that no schema will cast the value, so a number must be a JSON number already.
    """
    expression = parse(formula)
    fields = {field.name: field for field in wanted}
    columns = {column.name: column for field in fields.values() for column in field.fields}
    sources: list[Fact] = []

    def values(names: list[str], find: Find, kinds: Mapping[str, WantedField]) -> dict[str, Json]:
        facts = {name: fact for name in names if (fact := find(name)) and not fact.doubt}
        sources.extend(fact for fact in facts.values() if fact.value is not None)
        return present(
            {
                name: typed(fact.value, kinds.get(name) or WantedField(name=name), exact=fact.exact)
                for name, fact in facts.items()
            }
        )

    line = values(expression.columns, in_line, columns)
    doc = values(expression.fields, in_document, fields)
    # A decision names its first source, and the reviewer looks there for tax and payment facts.
    sources.sort(key=lambda fact: (fact.field or "").removeprefix("/") not in FACTS)
    try:
        value = expression.evaluate(doc=doc, line=line)
    except ValueError as error:
        lacking = {*expression.fields} - doc.keys() | {*expression.columns} - line.keys()
        names = ", ".join(sorted(lacking - expression.guarded))
        why = f"needs {names}" if names else f"has no value: {error}"
        raise ValueError(f"{_HOW} {why}") from None
    if untyped and isinstance(value, Decimal):
        number = int(value) if value == value.to_integral_value() else float(value)
        return derived(number, _HOW, *sources)
    return None if value is None else derived(value, _HOW, *sources)
