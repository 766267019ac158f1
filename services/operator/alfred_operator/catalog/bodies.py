"""An operation's request body: which of its media types to send, and where a file goes."""

from dataclasses import dataclass, field
from enum import IntEnum

from alfred_operator.catalog.families import Families, alternatives
from alfred_operator.catalog.keywords import names_in
from alfred_operator.catalog.nodes import Unsupported, as_dict, as_text, is_true
from alfred_operator.catalog.parameters import swagger_schema, swagger_style
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Encoding
from alfred_shared.files.formats import essence
from alfred_shared.schema import pointers

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
BYTES = "application/octet-stream"

_NULL = {"type": "null"}
_SMALL_FORM = 6


class _Kind(IntEnum):
    """The kinds of request body, in order of preference."""

    JSON = 0
    JSON_VARIANT = 1
    FORM = 2
    MULTIPART = 3
    FILE = 4
    TEXT = 5


@dataclass(frozen=True)
class RequestBody:
    media_type: str
    schema: Json
    """As the spec has it, without the file. None if the body is the file."""
    optional: bool
    file: str | None = None
    encodings: dict[str, Encoding] = field(default_factory=dict)


def is_json(media_type: str) -> bool:
    return essence(media_type).endswith(("/json", "+json"))


def swagger_body(parameters: list[dict[str, Json]], consumes: list[str]) -> dict[str, Json]:
    """Convert Swagger's `body` or `formData` parameters to an OpenAPI 3 request body."""
    for parameter in parameters:
        if parameter.get("in") == "body":
            medium = {"schema": parameter.get("schema")}
            content = dict.fromkeys(consumes or [JSON], medium)
            return {"content": content, "required": parameter.get("required")}
    fields = {as_text(p.get("name")): p for p in parameters if p.get("in") == "formData"}
    if not fields:
        return {}
    required = [name for name, node in fields.items() if is_true(node.get("required"))]
    properties = {name: swagger_schema(node) for name, node in fields.items()}
    medium = {
        "schema": {"type": "object", "properties": properties, "required": required},
        "encoding": {
            name: dict(zip(("style", "explode"), swagger_style(node, "form"), strict=True))
            for name, node in fields.items()
            if node.get("type") == "array"
        },
    }
    offered = set(map(essence, consumes))
    has_file = any(node.get("type") == "file" for node in fields.values())
    multipart = has_file or (MULTIPART in offered and FORM not in offered)
    return {"content": {MULTIPART if multipart else FORM: medium}, "required": bool(required)}


def choose_body(request: dict[str, Json], families: Families) -> RequestBody | None:
    content = as_dict(request.get("content"))
    usable = []
    for declared, medium in content.items():
        if found := _classify(declared, as_dict(medium).get("schema"), families):
            usable.append((*found, as_dict(medium)))
    if not usable:
        if content:
            raise Unsupported(f"Alfred cannot write its body as {' or '.join(content)}")
        return None
    kind, media_type, medium = min(usable, key=lambda entry: entry[0])
    if kind < _Kind.MULTIPART and _is_upload(medium.get("schema"), families):
        multipart = (entry for entry in usable if entry[0] is _Kind.MULTIPART)
        kind, media_type, medium = next(multipart, (kind, media_type, medium))
    schema, optional = medium.get("schema") or {}, not is_true(request.get("required"))
    shapes = alternatives(as_dict(schema))
    if optional and len(shapes) == 2 and _NULL in shapes and "properties" not in schema:
        # How generators write "this body or none", which `optional` says already.
        schema = shapes[1 - shapes.index(_NULL)]
    if kind is _Kind.FILE:
        # The file is the point of such a call, though specs seldom mark it required.
        taken = ", ".join(dict.fromkeys(entry[1] for entry in usable if entry[0] is kind))
        whole = {"": Encoding(base64=True)} if _is_base64(schema, families) else {}
        return RequestBody(taken, None, optional=False, file="", encodings=whole)
    if kind is _Kind.TEXT:
        return RequestBody(media_type, schema or {"type": "string"}, optional)
    if optional and _holds_nothing(as_dict(schema)):
        return None
    file = None
    encodings = {name: _encoding(node) for name, node in as_dict(medium.get("encoding")).items()}
    if kind is _Kind.MULTIPART:
        properties = _properties(schema, families)
        schema, file = _without_files(schema, families)
        for name in pointers.split(file or ""):
            if _is_base64(properties[name], families):
                encodings[name] = encodings.get(name, Encoding()).but(base64=True)
    return RequestBody(media_type, schema, optional, file, encodings)


def _classify(declared: str, schema: Json, families: Families) -> tuple[_Kind, str] | None:
    """Return how a body of this media type is encoded, and its Content-Type."""
    name = essence(declared)
    if name.endswith("form-data"):
        return _Kind.MULTIPART, MULTIPART
    if name == FORM:
        return _Kind.FORM, declared
    if _is_file(schema, families) and not name.startswith("multipart/"):
        return _Kind.FILE, _as_file(declared)
    if is_json(name) or (name in ("*/*", "application/*") and schema):
        return _Kind.JSON if name == JSON else _Kind.JSON_VARIANT, JSON if "*" in name else declared
    if name.startswith("multipart/") or _is_structured(schema, families):
        return None
    if name == "text/plain":
        return _Kind.TEXT, declared
    return _Kind.FILE, _as_file(declared)


def _as_file(declared: str) -> str:
    return BYTES if essence(declared) == "*/*" else declared


def _properties(schema: Json, families: Families) -> dict[str, Json]:
    parts = reversed(families.parts(schema))
    return {name: node for part in parts for name, node in as_dict(part.get("properties")).items()}


def _is_upload(schema: Json, families: Families) -> bool:
    """Return whether the body requires a file, or has little else. Only multipart carries one."""
    properties = _properties(schema, families)
    files = {name for name, member in properties.items() if _takes_files(member, families)}
    required = {name for part in families.parts(schema) for name in names_in(part.get("required"))}
    is_small = len(properties) <= _SMALL_FORM and not any(
        _is_structured(member, families) for name, member in properties.items() if name not in files
    )
    return len(files & required) == 1 or (bool(files) and is_small and not files & required)


def _is_base64(schema: Json, families: Families) -> bool:
    return any(
        part.get("format") in ("base64", "byte") or part.get("contentEncoding") == "base64"
        for part in families.parts(schema)
    )


def _is_structured(schema: Json, families: Families) -> bool:
    return any(
        part.keys() & {"properties", "items", "oneOf", "anyOf"} for part in families.parts(schema)
    )


def _is_file(schema: Json, families: Families) -> bool:
    return any(
        part.get("type") == "file"
        or part.get("format") == "binary"
        or ("contentMediaType" in part and "contentEncoding" not in part)
        for part in families.parts(schema)
    )


def _holds_nothing(schema: dict[str, Json]) -> bool:
    return schema.get("additionalProperties") is False and not any(
        schema.get(key) for key in ("properties", "patternProperties", "allOf", "oneOf", "anyOf")
    )


def _takes_files(member: Json, families: Families) -> bool:
    """Return whether the schema is a file, a list of files, or has either as an alternative."""
    return any(
        _is_file(shape, families) or _is_file(as_dict(shape).get("items"), families)
        for part in families.parts(member)
        for shape in (part, *alternatives(part))
    )


def _without_files(schema: Json, families: Families) -> tuple[Json, str | None]:
    """Return a multipart schema without its files, and the pointer to the document's part."""
    parts = families.parts(schema)
    properties = _properties(schema, families)
    required = [name for part in parts for name in names_in(part.get("required"))]
    files = [name for name, member in properties.items() if _takes_files(member, families)]
    if not files and as_dict(properties.get("file")).get("type") == "string":
        files = ["file"]  # Specs often leave `format: binary` off the part that they call so.
    if not files:
        return schema, None
    needed = [name for name in files if name in required]
    if len(needed) > 1:
        raise Unsupported(f"its body needs several files at once: {', '.join(needed)}")
    rest = {
        **{k: v for part in reversed(parts) for k, v in part.items() if k not in ("$ref", "allOf")},
        "properties": {name: member for name, member in properties.items() if name not in files},
        "required": [name for name in required if name not in files],
    }
    return rest, pointers.join((needed or files)[:1])


def _encoding(node: Json) -> Encoding:
    stated = as_dict(node)
    return Encoding(
        style=as_text(stated.get("style")) or None,
        explode=is_true(stated["explode"]) if "explode" in stated else None,
        media_type=as_text(stated.get("contentType")) or None,
    )
