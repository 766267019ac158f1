"""Turns a spec's schema into a self-contained JSON Schema 2020-12 for requests."""

import re
from collections.abc import Set
from graphlib import CycleError, TopologicalSorter

from alfred_operator.catalog.families import (
    Families,
    Subtype,
    alternatives,
    tag_property,
    undiscriminated,
)
from alfred_operator.catalog.keywords import is_pattern, names_in, plain_keywords
from alfred_operator.catalog.nodes import SpecError, as_dict, as_list, as_text, is_true
from alfred_operator.catalog.references import References, name_of
from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.schema.composition import ANNOTATIONS, Schema, or_null

MAX_DEPTH = 60
MAX_SCHEMAS = 200_000

_ONE = (
    *("items", "additionalProperties", "not", "if", "then", "else", "contains"),
    *("propertyNames", "unevaluatedProperties", "unevaluatedItems"),
)
_MANY = ("oneOf", "anyOf", "prefixItems")
_NAMED = ("properties", "patternProperties", "dependentSchemas")
_NULLABLE = ("nullable", "x-nullable")
_PLAIN_COMPONENT = re.compile(r"#/(?:definitions|components/schemas)/([\w.-]+)", re.ASCII)
_DEFS = "#/$defs/"


def translate(node: Json, references: References, families: Families) -> Schema:
    """Return `node` as JSON Schema 2020-12, with everything it refers to under `$defs`."""
    return _Translation(references, families).whole(node)


class _Translation:
    def __init__(self, references: References, families: Families) -> None:
        self._references = references
        self._families = families
        self._siblings_count = as_text(references.root.get("openapi"))[:3] not in ("", "3.0")
        self._names: dict[tuple[str, bool], str] = {}
        self._waiting: list[tuple[str, bool]] = []
        self._count = 0

    def whole(self, node: Json) -> Schema:
        root = self._root(as_dict(node))
        definitions = {}
        while self._waiting:
            key = self._waiting.pop()
            definitions[self._names[key]] = self._definition(*key)
        _refuse_endless(definitions)
        return {**root, "$defs": definitions} if definitions else root

    def _root(self, node: Schema) -> Schema:
        """Translate the root, inlining a `$ref` so that `properties` is at the top level."""
        if isinstance(node.get("$ref"), str) and node.keys() <= {"$ref", *ANNOTATIONS}:
            target = self._definition(self._references.canonical(node["$ref"]), base=False)
            return {**as_dict(target), **plain_keywords(node)}
        return as_dict(self._schema(node, 0))

    def _definition(self, reference: str, base: bool) -> Json:
        node = self._references.target(reference)
        return self._schema(undiscriminated(as_dict(node)) if base else node, 0, reference)

    def _refer(self, reference: str, *, base: bool = False) -> str:
        """Return a `$defs` reference; with `base`, to a parent schema without its subtypes."""
        key = (reference, base)
        if key not in self._names:
            if plain := _PLAIN_COMPONENT.fullmatch(reference):
                name = plain[1]
            else:
                stem = re.sub(r"[^\w.-]", "_", name_of(reference), flags=re.ASCII)
                name = f"{stem}-{digest(reference)[:8]}"
            self._names[key] = f"{name}:base" if base else name
            self._waiting.append(key)
        return _DEFS + self._names[key]

    def _schema(
        self, node: Json, depth: int, named: str | None = None, read_only: Set[str] = frozenset()
    ) -> Json:
        """Translate a node found under the reference `named`. `read_only` is inherited."""
        if not isinstance(node, dict):
            return node if isinstance(node, bool) else {}
        self._count += 1
        if depth > MAX_DEPTH or self._count > MAX_SCHEMAS:
            raise SpecError(f"a schema is over {MAX_DEPTH} levels deep or {MAX_SCHEMAS:,} parts")
        if isinstance(node.get("$ref"), str) and not self._siblings_count:
            node = {k: v for k, v in node.items() if k in ("$ref", *ANNOTATIONS, *_NULLABLE)}
        variants = self._families.variants(node, named) if tag_property(node) else []
        if variants and not alternatives(node):
            schema = self._family(node, named, variants, depth)
        else:
            schema = self._ordinary(node, depth, named, read_only)
            if variants:
                self._tag_alternatives(schema, node, variants)
        return or_null(schema) if any(is_true(node.get(key)) for key in _NULLABLE) else schema

    def _ordinary(self, node: Schema, depth: int, named: str | None, read_only: Set[str]) -> Schema:
        schema = plain_keywords(node)
        if isinstance(node.get("$ref"), str):
            schema["$ref"] = self._refer(self._references.canonical(node["$ref"]))
        if node.keys() & {"required", "allOf", "oneOf", "anyOf"}:
            read_only = read_only | self._families.read_only(node)
        if required := [name for name in names_in(node.get("required")) if name not in read_only]:
            schema["required"] = required
        for key, value in node.items():
            if key in _ONE and isinstance(value, dict | bool):
                schema[key] = self._schema(value, depth + 1)
            elif key in _NAMED and isinstance(value, dict):
                schema[key] = {
                    name: self._schema(member, depth + 1)
                    for name, member in value.items()
                    if key != "patternProperties" or is_pattern(name)
                }
            elif key == "allOf" and as_list(value):
                schema[key] = [self._extended(part, depth + 1, named, read_only) for part in value]
            elif key in _MANY and as_list(value):
                around = frozenset() if key == "prefixItems" else read_only
                schema[key] = [self._schema(part, depth + 1, None, around) for part in value]
            elif key == "items" and as_list(value):
                schema["prefixItems"] = [self._schema(part, depth + 1) for part in value]
        return schema

    def _extended(self, part: Json, depth: int, named: str | None, read_only: Set[str]) -> Json:
        """Translate a part of an `allOf`. A subtype inherits its parent without its siblings."""
        if named and isinstance(as_dict(part).get("$ref"), str):
            reference = self._references.canonical(part["$ref"])
            parent = as_dict(self._references.target(reference))
            if (tag_property(parent) and not alternatives(parent)) or (
                alternatives(parent) and named in self._families.members(parent, reference)
            ):
                return {"$ref": self._refer(reference, base=True)}
        return self._schema(part, depth, None, read_only)

    def _family(
        self, node: Schema, named: str | None, variants: list[Subtype], depth: int
    ) -> Schema:
        """Translate a parent that lists no alternatives into a choice between its subtypes."""
        if named and all(self._extends(v.reference, node) for v in variants):
            schema = {k: v for k, v in plain_keywords(node).items() if k in ("type", *ANNOTATIONS)}
        else:
            schema = self._ordinary(undiscriminated(node), depth, named, frozenset())
        branches = [{"$ref": self._member(variant.reference, named)} for variant in variants]
        return {**schema, **_choice(tag_property(node), branches, [v.tags for v in variants])}

    def _extends(self, reference: str, parent: Schema) -> bool:
        return any(part is parent for part in self._families.parts({"$ref": reference}))

    def _member(self, reference: str, parent: str | None) -> str:
        # A subtype with subtypes of its own appears once, beside them.
        target = as_dict(self._references.target(reference))
        nested = bool(tag_property(target)) and not alternatives(target)
        return self._refer(reference, base=reference == parent or nested)

    def _tag_alternatives(self, schema: Schema, node: Schema, variants: list[Subtype]) -> None:
        """Tie each alternative to its tag, as validators do not read discriminators."""
        branches = schema.pop("oneOf" if "oneOf" in schema else "anyOf")
        by_reference = {variant.reference: variant.tags for variant in variants}
        tags = [
            by_reference.get(self._references.canonical(as_text(as_dict(raw).get("$ref"))), ())
            for raw in alternatives(node)
        ]
        schema.update(_choice(tag_property(node), branches, tags))


def _choice(name: str, branches: list[Json], tags: list[tuple[Json, ...]]) -> Schema:
    tagged = []
    mapping: dict[str, str] = {}
    for branch, values in zip(branches, tags, strict=True):
        if not values:
            tagged.append(branch)
            continue
        tag = {"const": values[0]} if len(values) == 1 else {"enum": list(values)}
        tagged.append({"allOf": [branch], "properties": {name: tag}, "required": [name]})
        if "$ref" in branch:
            mapping |= {str(value): branch["$ref"] for value in values}
    # Without a tag of its own for each, more than one branch may fit a sound value.
    distinct = all(tags) and len(mapping) == sum(map(len, tags))
    return {
        "oneOf" if distinct else "anyOf": tagged,
        "discriminator": {"propertyName": name, "mapping": mapping},
    }


def _refuse_endless(definitions: dict[str, Json]) -> None:
    """Refuse a cycle that passes through no property or item: validation would not end."""

    def taken_in(node: Json) -> list[str]:
        schema = as_dict(node)
        names = [schema["$ref"].removeprefix(_DEFS)] if "$ref" in schema else []
        parts = (part for key in ("allOf", "oneOf", "anyOf") for part in schema.get(key, ()))
        return names + [name for part in parts for name in taken_in(part)]

    try:
        TopologicalSorter({name: taken_in(node) for name, node in definitions.items()}).prepare()
    except CycleError as error:
        raise SpecError(f"the schema {error.args[1][0]} is defined only by itself") from error
