"""Flattens an operation's parameters and body into an LLM tool's arguments, and back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Args, Part
from alfred_shared.errors import Refused
from alfred_shared.schema.composition import Schema, parts

FROM_DOCUMENT = "from_document"
MAX_NAME = 56

_FLAG = {
    "type": "boolean",
    "description": "True to fill the call from the attached documents. Give nothing else then.",
}


@dataclass(frozen=True)
class _Argument:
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
        self._arguments: dict[str, _Argument] = {}
        self._flat_body = False
        schemas = {part: _writable(schema, schema) for part, schema in schemas.items()}
        # The body's names come first, so it is a parameter that gives way in a collision.
        for part in sorted(schemas, key=lambda part: part != "body"):
            members = _members(part, schemas[part])
            if part == "body":
                self._flat_body = members is not None
            whole = {key: value for key, value in schemas[part].items() if key != "$defs"}
            for argument in (
                [_Argument(part, None, whole, not body_optional)] if members is None else members
            ):
                self._arguments[self._free_name(argument)] = argument
        properties = {name: argument.schema for name, argument in self._arguments.items()}
        self.schema: Schema = {
            "type": "object",
            "properties": properties,
            "required": [name for name, argument in self._arguments.items() if argument.required],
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
        if unknown := [name for name in given if name not in self._arguments]:
            known = ", ".join(list(self._arguments)[:60]) or "none"
            raise _invalid(f"Unknown arguments: {', '.join(unknown[:10])}. Known: {known}.")
        values: dict[str, Json] = {"body": {}} if self._flat_body else {}
        for name, value in given.items():
            argument = self._arguments[name]
            if argument.name is None:
                values[argument.part] = value
            elif value is not None or argument.part == "body":
                values.setdefault(argument.part, {})[argument.name] = value
        return Args(**values)

    def _free_name(self, argument: _Argument) -> str:
        """Return an unused name of letters, digits and underscores, as Gemini requires."""
        name = re.sub(r"\W+", "_", argument.name or argument.part, flags=re.ASCII).strip("_")[
            :MAX_NAME
        ]
        if not name[:1].isalpha() or name == FROM_DOCUMENT or name in self._arguments:
            name = f"{argument.part}_{name}"
        free, number = name, 1
        while free in self._arguments:
            number += 1
            free = f"{name[:MAX_NAME]}_{number}"
        return free


def _invalid(message: str) -> Refused:
    return Refused("invalid_arguments", message)


def _members(part: Part, schema: Schema) -> list[_Argument] | None:
    """Return the schema's properties, or None unless it is an object with only known ones."""
    included = parts(schema, schema)
    if any(
        each.keys() & {"oneOf", "anyOf", "patternProperties"}
        or each.get("additionalProperties", False) is not False
        for each in included
    ):
        return None
    properties = {k: v for each in included for k, v in each.get("properties", {}).items()}
    required = {name for each in included for name in each.get("required", ())}
    if not any("properties" in each for each in included):
        return None
    properties |= {name: {} for name in sorted(required - properties.keys())}
    return [_Argument(part, name, member, name in required) for name, member in properties.items()]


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
            if key == "$defs" or not any(part.get("readOnly") for part in parts(member, root))
        }
    if "items" in node:
        copy["items"] = _writable(node["items"], root)
    return copy
