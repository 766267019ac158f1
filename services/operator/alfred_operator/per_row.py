"""A call for each row of a table. It is mapped as one list of rows, and then split into calls.

So its lines get the same arithmetic, checks and limits as lines that are sent in one body.
"""

from collections.abc import Collection, Mapping

from alfred_shared.config.profiles import Profile, ValueRule
from alfred_shared.contracts.calls import Part
from alfred_shared.schema import pointers
from alfred_shared.schema.composition import Schema

MAX_ROWS = 200
"""The most calls, or values to look up, that one table may lead to."""


def varying_parts(
    profile: Profile, rules: Mapping[str, ValueRule], parts: Collection[Part]
) -> tuple[Part, ...]:
    """Return the body, and the parameter parts for which a rule may read the row."""
    varying = {
        _split(pointer)[0]
        for pointer, rule in rules.items()
        if rule.field or rule.formula or (rule.lookup and profile.lookups[rule.lookup].table)
    }
    return tuple(part for part in parts if part == "body" or part in varying)


def listed_schema(schema: Schema, table: str) -> Schema:
    """Return the schema of an object that has a list of `schema` under the table's name."""
    row = {key: value for key, value in schema.items() if key != "$defs"}
    rows = {"type": "array", "minItems": 1, "items": row}
    definitions = {key: value for key, value in schema.items() if key == "$defs"}
    return {"type": "object", "required": [table], "properties": {table: rows}, **definitions}


def listed_rules(
    rules: Mapping[str, ValueRule], table: str, parts: Collection[Part]
) -> dict[str, ValueRule]:
    """Return the rules with their pointers moved into the lists that `listed_schema` makes."""
    starts = {str(p): ("" if p == "body" else f"/@{p}") + pointers.join([table]) for p in parts}
    listed = dict.fromkeys(starts.values(), ValueRule(field=table, required=True))
    for pointer, rule in rules.items():
        part, rest = _split(pointer)
        listed[f"{starts[part]}/*{rest}" if part in starts else pointer] = rule
    return listed


def _split(pointer: str) -> tuple[str, str]:
    for part in ("path", "query", "header", "cookie"):
        if pointer.startswith(f"/@{part}/"):
            return part, pointer.removeprefix(f"/@{part}")
    return "body", pointer
