"""Simplifies a JSON Schema for an LLM. Answers are validated against the original."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from alfred_shared.contracts.base_model import Json
from alfred_shared.schema.composition import Schema, parts, resolve

_DETAIL = ((8, 400), (5, 160), (4, 80), (3, 60), (3, 0), (2, 0), (1, 0))
"""Levels of nesting and characters of each description, from the most to the least."""
_MAX_ENUM = 100
_MAX_HOPS = 30
_MIN_NODE_CHARACTERS = 8
_MAX_STRICT_ENUM_VALUES = 1000
_SHAPE: tuple[str, ...] = ("type", "properties", "required", "items")
_ANY_SCALAR = {"anyOf": [{"type": "string"}, {"type": "number"}, {"type": "boolean"}]}
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}
_TYPE_NAMES = (*_TYPES.values(), "object", "array", "null")


@dataclass(frozen=True)
class SchemaSupport:
    """What a provider accepts besides type, description, enum, properties, items and anyOf."""

    keywords: frozenset[str]
    formats: frozenset[str]
    type_lists: bool
    """Whether `type` may be a list and an enum may hold more than strings."""


class _OverBudget(Exception):
    pass


def reduce_schema(schema: Json, support: SchemaSupport, budget: int) -> Schema:
    """Return a copy without references or cycles, cut to `budget` characters: detail goes first."""
    reduced: Schema = {"type": "object"}
    for depth, prose in _DETAIL:
        nodes = budget // _MIN_NODE_CHARACTERS if depth > 1 else None
        try:
            reduced = _Reducer(schema, support, prose, nodes).reduce(schema, depth, ())
        except _OverBudget:
            continue
        if _size(reduced) <= budget:
            return reduced
    return _first_properties(reduced, budget)


def is_strict(schema: Schema) -> bool:
    """Return whether OpenAI can enforce a reduced schema while it generates."""
    nodes = list(_nodes(schema))
    return (
        schema.get("type") == "object"
        and sum(len(node.get("enum", ())) for node in nodes) <= _MAX_STRICT_ENUM_VALUES
        and all(map(_is_closed, nodes))
    )


def _is_closed(node: Schema) -> bool:
    if "anyOf" in node or "object" not in node.get("type", "object"):
        return True
    return (
        "properties" in node
        and node.get("additionalProperties") is False
        and set(node.get("required", ())) == set(node["properties"])
    )


def _nodes(schema: Schema) -> Iterator[Schema]:
    yield schema
    items = [schema["items"]] if "items" in schema else []
    for child in (*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *items):
        yield from _nodes(child)


def _size(value: Json) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def _first_properties(schema: Schema, budget: int) -> Schema:
    """Keep as many properties as fit the budget, the required ones first."""
    properties, required = schema.get("properties", {}), schema.get("required", [])
    kept: Schema = {"type": "object", "properties": {}, "required": []}
    room = budget - _size(kept)
    for name in sorted(properties, key=lambda name: name not in required):
        cost = _size({name: properties[name]}) + (_size([name]) if name in required else 0)
        if cost <= room:
            room -= cost
            kept["properties"][name] = properties[name]
            kept["required"] += [name] if name in required else []
    return kept


def _merge(base: Schema, more: Schema) -> Schema:
    merged = {**base, **more}
    for key, kind in (("properties", dict), ("required", list)):
        if isinstance(base.get(key), kind) and isinstance(more.get(key), kind):
            merged[key] = base[key] | more[key] if kind is dict else base[key] + more[key]
    return merged


class _Reducer:
    def __init__(self, root: Json, support: SchemaSupport, prose: int, nodes: int | None) -> None:
        self._root = root
        self._support = support
        self._prose = prose
        self._nodes_left = nodes

    def reduce(self, schema: Json, depth: int, above: tuple[int, ...]) -> Schema:
        """Reduce one subschema. `above` holds those being expanded, to detect cycles."""
        if self._nodes_left is not None:
            self._nodes_left -= 1
            if self._nodes_left < 0:
                raise _OverBudget
        node = self._flatten(schema)
        visits = above.count(id(self._target(schema)))
        if visits or len(above) > _MAX_HOPS:
            node = {key: value for key, value in node.items() if key not in ("anyOf", "oneOf")}
            depth = 0
        if visits > 1 or len(above) > _MAX_HOPS:
            node.pop("items", None)  # The depth ends objects, but not a list that holds itself.
        above = (*above, id(self._target(schema)))
        choices = node.pop("anyOf", None) or node.pop("oneOf", None)
        if isinstance(choices, list) and choices:
            return self._choices(node, choices, depth, above)
        return self._typed(node, depth, above)

    def _target(self, schema: Json) -> Json:
        reference = schema.get("$ref") if isinstance(schema, dict) else None
        return resolve(self._root, reference) if isinstance(reference, str) else schema

    def _flatten(self, schema: Json) -> Schema:
        """Return the schema with its `$ref` and `allOf` merged in."""
        flat: Schema = {}
        for part in parts(schema, self._root):
            flat = _merge(flat, {k: v for k, v in part.items() if k not in ("$ref", "allOf")})
        return flat

    def _choices(
        self, node: Schema, choices: list[Json], depth: int, above: tuple[int, ...]
    ) -> Schema:
        shared = {key: node[key] for key in _SHAPE if key in node}
        variants: list[Schema] = []
        for choice in choices:
            if shared and id(self._target(choice)) not in above:
                inner = (*above, id(self._target(choice)))
                variant = self.reduce(_merge(shared, self._flatten(choice)), depth, inner)
            else:
                variant = self.reduce(choice, depth, above)
            variants += [v for v in variant.get("anyOf", [variant]) if v not in variants]
        null = {"type": "null"}
        if not self._support.type_lists and null in variants and len(variants) > 1:
            variants = [{**variant, "nullable": True} for variant in variants if variant != null]
        if len(above) == 1 and all(variant.get("type") == "object" for variant in variants):
            return self._union(variants)
        return (variants[0] if len(variants) == 1 else {"anyOf": variants}) | self._about(node)

    @staticmethod
    def _union(variants: list[Schema]) -> Schema:
        """Merge object variants into one, since no provider takes alternatives at the root."""
        properties = {
            k: v for variant in variants for k, v in variant.get("properties", {}).items()
        }
        required = [k for k in properties if all(k in v.get("required", ()) for v in variants)]
        return {"type": "object", "properties": properties, "required": required}

    def _typed(self, node: Schema, depth: int, above: tuple[int, ...]) -> Schema:
        values = [node["const"]] if "const" in node else node.get("enum")
        values = values if isinstance(values, list) else []
        types = _types(node, values)
        reduced = {k: v for k, v in node.items() if k in self._support.keywords}
        if not isinstance(reduced.get("additionalProperties", False), bool):
            del reduced["additionalProperties"]
        if isinstance(node.get("format"), str) and node["format"] in self._support.formats:
            reduced["format"] = node["format"]
        if "object" in types:
            reduced = self._object(node, reduced, depth, above)
        if "array" in types:
            reduced["items"] = self.reduce(node.get("items", {}), depth, above)
        if not self._support.type_lists:
            values = [value for value in values if value is not None]
            values = values if all(isinstance(value, str) and value for value in values) else []
        if 0 < len(values) <= _MAX_ENUM:
            reduced["enum"] = values
        return self._with_types(reduced, types) | self._about(node)

    def _object(self, node: Schema, reduced: Schema, depth: int, above: tuple[int, ...]) -> Schema:
        properties = node.get("properties")
        if depth <= 0 or not isinstance(properties, dict) or not properties:
            return {k: v for k, v in reduced.items() if k != "additionalProperties"}
        shown = {name: self.reduce(child, depth - 1, above) for name, child in properties.items()}
        required = node["required"] if isinstance(node.get("required"), list) else []
        return reduced | {"properties": shown, "required": [k for k in shown if k in required]}

    def _with_types(self, reduced: Schema, types: list[str]) -> Schema:
        if not types:
            return reduced if self._support.type_lists else dict(_ANY_SCALAR)
        if len(types) == 1 or self._support.type_lists:
            return {"type": types[0] if len(types) == 1 else types, **reduced}
        nullable = {"nullable": True} if "null" in types else {}
        variants = [{"type": name, **reduced, **nullable} for name in types if name != "null"]
        return variants[0] if len(variants) == 1 else {"anyOf": variants}

    def _about(self, node: Schema) -> Schema:
        text = node.get("description")
        if not self._prose or not isinstance(text, str) or not text:
            return {}
        return {"description": text[: self._prose]}


def _types(node: Schema, values: list[Json]) -> list[str]:
    declared = node.get("type")
    names = declared if isinstance(declared, list) else [declared]
    if declared is None:
        names = [_TYPES.get(type(value), "null" if value is None else None) for value in values]
        names += ["object"] * ("properties" in node) + ["array"] * ("items" in node)
    return list(dict.fromkeys(name for name in names if name in _TYPE_NAMES))
