"""Follows `$ref` and `allOf` to the schemas that apply together, and converts `nullable`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from alfred_shared.contracts.base_model import Json
from alfred_shared.schema import pointers

Schema = dict[str, Json]
Resolver = Callable[[str], Json]
"""Returns a reference's target. What is not an object is skipped."""

ANNOTATIONS = ("title", "description", "default", "readOnly", "writeOnly", "deprecated")
NOT_CONSTRAINTS = (*ANNOTATIONS, "example", "examples", "$defs", "definitions")


class Visit(NamedTuple):
    schema: Schema
    depth: int
    leaving: bool


def resolve(root: Json, reference: str) -> Json:
    """Return the target of a reference within `root`, or None."""
    is_local = reference == "#" or reference.startswith("#/")
    return pointers.find(root, unquote(reference[1:])) if is_local else None


def walk(node: Json, resolver: Resolver) -> Iterator[Visit]:
    """Visit `node` and all that it includes through `$ref` and `allOf`, depth first.

    Each schema is yielded twice, before and after those it includes. Cycles are not followed.
    """
    stack, seen = [Visit(node, 0, False)], set()
    while stack:
        schema, depth, leaving = visit = stack.pop()
        if leaving:
            yield visit
        elif isinstance(schema, dict) and id(schema) not in seen:
            seen.add(id(schema))
            yield visit
            stack.append(Visit(schema, depth, True))
            if isinstance(included := schema.get("allOf"), list):
                stack += [Visit(part, depth + 1, False) for part in reversed(included)]
            if isinstance(reference := schema.get("$ref"), str):
                stack.append(Visit(resolver(reference), depth + 1, False))


def parts(node: Json, root: Json) -> list[Schema]:
    """Return the schemas that apply to `node` in a self-contained `root`, inherited ones first."""
    return [v.schema for v in walk(node, lambda ref: resolve(root, ref)) if v.leaving]


def or_null(schema: Schema) -> Schema:
    """Return a copy that also accepts null: OpenAPI 3.0's `nullable` in JSON Schema 2020-12."""
    if schema.keys() & {"$ref", "allOf", "oneOf", "anyOf", "not", "const"}:
        notes = {key: value for key, value in schema.items() if key in NOT_CONSTRAINTS}
        rest = {key: value for key, value in schema.items() if key not in notes}
        return {**notes, "anyOf": [rest, {"type": "null"}]}
    widened = dict(schema)
    for key, null in (("type", "null"), ("enum", None)):
        allowed = schema.get(key)
        allowed = [allowed] if key == "type" and isinstance(allowed, str) else allowed
        if isinstance(allowed, list) and null not in allowed:
            widened[key] = [*allowed, null]
    return widened
