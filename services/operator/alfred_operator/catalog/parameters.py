"""An operation's path, query, header and cookie parameters."""

import re
from dataclasses import dataclass
from typing import get_args

from alfred_operator.catalog.nodes import SpecError, as_dict, as_text, is_true
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Location, Parameter

LOCATIONS: tuple[Location, ...] = get_args(Location)

# The standard says to ignore parameters of these names.
_RESERVED_HEADERS = ("accept", "content-type", "authorization")
_STYLES = {
    "path": ("simple", "label", "matrix"),
    "query": ("form", "spaceDelimited", "pipeDelimited", "deepObject"),
    "header": ("simple",),
    "cookie": ("form",),
}
_DELIMITED = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
_IDEMPOTENCY = re.compile(r"(x-)?([a-z]+-)?idempotency([-_]?(key|token|id))?", re.IGNORECASE)


@dataclass(frozen=True)
class DeclaredParameter:
    wire: Parameter
    schema: dict[str, Json]
    required: bool


def path_placeholders(path: str) -> list[str]:
    """Return each NAME in `{NAME}`, in order."""
    return re.findall(r"\{([^{}]+)\}", path)


def declared_parameters(
    nodes: list[dict[str, Json]], path: str, swagger: bool
) -> list[DeclaredParameter]:
    """Return the parameters, with exactly one for each `{placeholder}` of the path."""
    in_path = dict.fromkeys(path_placeholders(path))
    stated = {as_text(node.get("name")) for node in nodes if node.get("in") == "path"}
    implied = [{"name": name, "in": "path"} for name in in_path if name not in stated]
    found = []
    for node in (*nodes, *implied):
        name, location = as_text(node.get("name")), node.get("in")
        if location in ("body", "formData") or not (name or is_true(node.get("required"))):
            continue
        if not name or location not in LOCATIONS:
            raise SpecError(f"the parameter {name or 'without a name'} has no valid location")
        if location == "path" and name not in in_path:
            continue
        if location != "header" or name.lower() not in _RESERVED_HEADERS:
            found.append(_declared(node, name, location, swagger))
    return found


def object_of(parameters: list[DeclaredParameter]) -> dict[str, Json]:
    return {
        "type": "object",
        "properties": {p.wire.name: p.schema for p in parameters},
        "required": [p.wire.name for p in parameters if p.required],
        "additionalProperties": False,
    }


def idempotency_header(parameters: list[DeclaredParameter]) -> str | None:
    headers = (p.wire.name for p in parameters if p.wire.location == "header")
    return next(filter(_IDEMPOTENCY.fullmatch, headers), None)


def swagger_style(node: dict[str, Json], default: str) -> tuple[str, bool]:
    """Return the style and `explode` that a `collectionFormat` stands for."""
    collection = as_text(node.get("collectionFormat"))
    return _DELIMITED.get(collection, default), collection == "multi"


def swagger_schema(node: dict[str, Json]) -> dict[str, Json]:
    """Return a Swagger parameter's schema, whose keywords are in the parameter itself."""
    return {key: value for key, value in node.items() if key not in ("required", "schema")}


def _declared(
    node: dict[str, Json], name: str, location: Location, swagger: bool
) -> DeclaredParameter:
    style, media_type, schema = _STYLES[location][0], None, as_dict(node.get("schema"))
    if swagger:
        style, explode = swagger_style(node, style)
    else:
        if node.get("style") in _STYLES[location]:
            style = node["style"]
        explode = is_true(node.get("explode", style in ("form", "deepObject")))
    if content := as_dict(node.get("content")):
        media_type, medium = next(iter(content.items()))
        schema = as_dict(as_dict(medium).get("schema"))
    elif not schema:
        schema = swagger_schema(node)
    notes = {key: node[key] for key in ("description", "deprecated") if node.get(key)}
    wire = Parameter(
        name=name,
        location=location,
        style=style,
        explode=explode,
        allow_reserved=is_true(node.get("allowReserved")),
        media_type=media_type,
    )
    return DeclaredParameter(
        wire, {**schema, **notes}, location == "path" or is_true(node.get("required"))
    )
