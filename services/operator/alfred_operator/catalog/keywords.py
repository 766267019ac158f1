"""The keywords of one schema that hold no other schema, as JSON Schema 2020-12 writes them.

Whatever is malformed is left out: one bad keyword must not make a validator refuse the rest.
"""

import re
import warnings
from contextlib import suppress

import msgspec

from alfred_operator.catalog.nodes import as_list, as_text, is_true
from alfred_shared.contracts.base_model import Json

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}
_TEXTS = ("title", "description", "format", "contentMediaType", "contentEncoding")
_FLAGS = ("readOnly", "writeOnly", "deprecated", "uniqueItems")
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_COUNTS = tuple(
    end + what for end in ("min", "max") for what in ("Length", "Items", "Properties", "Contains")
)


def plain_keywords(node: dict[str, Json]) -> dict[str, Json]:
    kept: dict[str, Json] = {}
    for key, value in node.items():
        if key in _TEXTS and as_text(value):
            kept[key] = as_text(value)
        elif key in _FLAGS and is_true(value):
            kept[key] = True
        elif key in _BOUNDS and type(value) in (int, float):
            if key != "multipleOf" or value > 0:
                kept[key] = value
        elif key in _COUNTS and type(value) in (int, float) and value >= 0:
            kept[key] = int(value)
        elif key in ("const", "default") or (key == "pattern" and is_pattern(value)):
            kept[key] = value
        elif key == "dependentRequired" and isinstance(value, dict):
            kept[key] = {name: names_in(others) for name, others in value.items()}
    for bound in ("minimum", "maximum"):
        if node.get(exclusive := f"exclusive{bound.title()}") is True and bound in kept:
            kept[exclusive] = kept.pop(bound)
    return {**_typed(node), **kept, **_values(node)}


def names_in(node: Json) -> list[str]:
    return list(dict.fromkeys(filter(None, map(as_text, as_list(node)))))


def is_pattern(value: Json) -> bool:
    """Return whether Python can compile the pattern. Specs also use Java's and PCRE's syntax."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(value)
    except (re.error, TypeError, OverflowError):
        return False
    return True


def _types(node: dict[str, Json]) -> list[str]:
    stated = node.get("type")
    names = stated if isinstance(stated, list) else [stated] if stated else []
    # In a YAML list an unquoted null is no string.
    lowered = dict.fromkeys("null" if name is None else as_text(name).lower() for name in names)
    return [name for name in lowered if name in _TYPES]


def _typed(node: dict[str, Json]) -> dict[str, Json]:
    if node.get("type") == "file":
        return {"type": "string", "format": "binary"}
    types = _types(node)
    return {"type": types[0] if len(types) == 1 else types} if types else {}


def _values(node: dict[str, Json]) -> dict[str, Json]:
    types = _types(node)
    values = {}
    if choices := as_list(node.get("enum")):
        values["enum"] = [_as_declared(choice, types) for choice in choices]
    if "default" in node:
        values["default"] = _as_declared(node["default"], types)
    return values


def _as_declared(value: Json, types: list[str]) -> Json:
    """Convert a value to its declared type: `type: string, enum: [100]` means `"100"`."""
    accepted = [kind for name in types for kind in _TYPES[name]]
    if type(value) in accepted:
        return value
    if str in accepted and type(value) in (int, float, bool):
        return msgspec.json.encode(value).decode()
    if isinstance(value, str):
        with suppress(msgspec.DecodeError):
            if type(parsed := msgspec.json.decode(value)) in accepted:
                return parsed
    return value
