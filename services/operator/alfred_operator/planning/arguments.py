"""Flattens an operation's parameters and body into an LLM tool's arguments, and back."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from alfred_operator.planning.pruning import Schema, referred
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Args, Part
from alfred_shared.errors import Refused

FROM_DOCUMENT = "from_document"
MAX_NAME = 56

_FLAG = {
    "type": "boolean",
    "description": "True to fill the call from the attached documents. Give nothing else then.",
}


@dataclass(frozen=True)
class _Place:
    part: Part
    name: str | None
    """None for a body that is given whole."""
    schema: Json
    required: bool


class Signature:
    def __init__(
        self, schemas: Mapping[Part, Schema], *, body_optional: bool, has_documents: bool
    ) -> None:
        self._takes_documents = has_documents and "body" in schemas
        self._places: dict[str, _Place] = {}
        self._flat_body = False
        schemas = {part: _writable(schema, schema) for part, schema in schemas.items()}
        # The body's names come first, so it is a parameter that gives way in a collision.
        for part in sorted(schemas, key=lambda part: part != "body"):
            places = _members(part, schemas[part])
            if part == "body":
                self._flat_body = places is not None
            whole = {key: value for key, value in schemas[part].items() if key != "$defs"}
            for place in (
                [_Place(part, None, whole, not body_optional)] if places is None else places
            ):
                self._places[self._free_name(place)] = place
        properties = {name: place.schema for name, place in self._places.items()}
        self.schema: Schema = {
            "type": "object",
            "properties": properties,
            "required": [name for name, place in self._places.items() if place.required],
            # Within one catalog a definition's name always means the same.
            "$defs": {k: v for s in schemas.values() for k, v in s.get("$defs", {}).items()},
        }
        if self._takes_documents:
            self.schema |= {"properties": {FROM_DOCUMENT: _FLAG, **properties}, "required": []}

    def args(self, arguments: Mapping[str, Json]) -> Args | None:
        """Convert tool arguments to a call's. Return None if the documents supply the values."""
        given = dict(arguments)
        from_document = given.pop(FROM_DOCUMENT, False)
        if from_document not in (False, None):
            if from_document is not True or not self._takes_documents:
                raise _invalid(f"{FROM_DOCUMENT} can only be true, with a document and a body.")
            if any(value is not None for value in given.values()):
                raise _invalid(f"With {FROM_DOCUMENT}, give no other argument.")
            return None
        if unknown := [name for name in given if name not in self._places]:
            known = ", ".join(list(self._places)[:60]) or "none"
            raise _invalid(f"Unknown arguments: {', '.join(unknown[:10])}. Known: {known}.")
        parts: dict[str, Json] = {"body": {}} if self._flat_body else {}
        for name, value in given.items():
            place = self._places[name]
            if place.name is None:
                parts[place.part] = value
            elif value is not None or place.part == "body":
                parts.setdefault(place.part, {})[place.name] = value
        return Args(**parts)

    def _free_name(self, place: _Place) -> str:
        """Return an unused name of letters, digits and underscores, as Gemini requires."""
        name = re.sub(r"\W+", "_", place.name or place.part, flags=re.ASCII).strip("_")[:MAX_NAME]
        if not name[:1].isalpha() or name == FROM_DOCUMENT or name in self._places:
            name = f"{place.part}_{name}"
        free, number = name, 1
        while free in self._places:
            number += 1
            free = f"{name[:MAX_NAME]}_{number}"
        return free


def _invalid(message: str) -> Refused:
    return Refused("invalid_arguments", message)


def _members(part: Part, schema: Schema) -> list[_Place] | None:
    """Return the schema's properties, or None unless it is an object with only known ones."""
    aspects = list(_aspects(schema, schema))
    if any(
        aspect.keys() & {"oneOf", "anyOf", "patternProperties"}
        or aspect.get("additionalProperties", False) is not False
        for aspect in aspects
    ):
        return None
    properties = {k: v for aspect in aspects for k, v in aspect.get("properties", {}).items()}
    required = {name for aspect in aspects for name in aspect.get("required", ())}
    if not any("properties" in aspect for aspect in aspects):
        return None
    properties |= {name: {} for name in sorted(required - properties.keys())}
    return [_Place(part, name, member, name in required) for name, member in properties.items()]


def _writable(node: Json, root: Schema) -> Json:
    """Return a copy without the `readOnly` properties."""
    if not isinstance(node, dict):
        return node
    copy = dict(node)
    for key in node.keys() & {"allOf", "oneOf", "anyOf"}:
        copy[key] = [_writable(part, root) for part in node[key]]
    for key in node.keys() & {"properties", "$defs"}:
        copy[key] = {
            name: _writable(member, root)
            for name, member in node[key].items()
            if key == "$defs" or not any(part.get("readOnly") for part in _aspects(member, root))
        }
    if "items" in node:
        copy["items"] = _writable(node["items"], root)
    return copy


def _aspects(node: Json, root: Schema) -> Iterator[Schema]:
    if isinstance(node, dict):
        if "$ref" in node:
            yield from _aspects(referred(node, root), root)
        for part in node.get("allOf", ()):
            yield from _aspects(part, root)
        yield node
