"""Encodes a body and its documents in the media type that the spec declares."""

import base64
import hashlib
import mimetypes
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from alfred_executor.request.parameter_styles import compact_json, escaped, named, text
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Encoding, Endpoint, Parameter
from alfred_shared.errors import Refused
from alfred_shared.files import formats
from alfred_shared.schema import pointers

FORM = "application/x-www-form-urlencoded"
JSON = "application/json"
BINARY = "application/octet-stream"

# As browsers write names in a multipart header.
_NAME_ESCAPES = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A", "\\": "%5C", "\0": "%00"})


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    def media_type(self, declared: str | None) -> str:
        """Return the only declared type, else the file's own, unless only `BINARY` covers that."""
        if declared and not {"*", ","} & set(declared):
            return declared
        own = formats.media_type(self.content)
        if own in (BINARY, "text/plain"):
            own = mimetypes.guess_type(self.name)[0] or own
        taken = [formats.essence(each) for each in (declared or "").split(",")]
        is_taken = any(fnmatchcase(own, pattern) for pattern in taken)
        return BINARY if BINARY in taken and not is_taken else own

    def encoded(self, encoding: Encoding | None) -> bytes:
        return base64.b64encode(self.content) if encoding and encoding.base64 else self.content


def encode_body(
    endpoint: Endpoint, body: Json, files: Mapping[str, File]
) -> tuple[str | None, bytes]:
    """Return the Content-Type and the bytes, which are deterministic, as a resend needs."""
    declared = endpoint.media_type
    if not files and (body is None or (declared is None and body == {})):
        return None, b""
    if declared is None:
        raise Refused("invalid_arguments", f"{endpoint.operation_id} takes no body.")
    if "" in files:
        return files[""].media_type(declared), files[""].encoded(endpoint.encodings.get(""))
    kind = formats.essence(declared)
    multipart = kind.startswith("multipart/")
    for pointer, file in files.items():
        content = file if multipart else base64.b64encode(file.content).decode()
        try:
            body = pointers.replaced(body, pointer, content)
        except KeyError:
            raise Refused("invalid_arguments", f"The body has no place {pointer}.") from None
    if multipart:
        return _multipart(kind, _members(body), endpoint.encodings)
    if kind == FORM:
        return declared, _form(_members(body), endpoint.encodings)
    if kind.endswith(("/json", "+json")) or kind in ("*/*", "application/*"):
        return JSON if "*" in kind else declared, compact_json(body).encode()
    if isinstance(body, dict | list):
        raise Refused("unsupported_body", f"A body of type {kind} must be text or a document.")
    return "text/plain" if "*" in kind else declared, text(body).encode()


def _members(body: Json) -> dict[str, Json]:
    if not isinstance(body, dict):
        raise Refused("invalid_arguments", "A form's body must be an object.")
    return {name: value for name, value in body.items() if value is not None}


def _styled(name: str, encoding: Encoding) -> Parameter | None:
    if encoding.style is None and encoding.explode is None:
        return None
    style = encoding.style or "form"
    explode = style == "form" if encoding.explode is None else encoding.explode
    return Parameter(name=name, location="query", style=style, explode=explode)


def _typed(value: Json, declared: str | None) -> Iterator[tuple[Json, str | None]]:
    """Yield the values of a property that has no style: a list's items, an object as JSON."""
    items = value if isinstance(value, list) else [value]
    if declared and "json" in declared and not any(isinstance(item, File) for item in items):
        yield compact_json(value), declared.partition(",")[0]
        return
    for item in items:
        if isinstance(item, File):
            yield item, item.media_type(declared)
        elif item is not None:
            yield text(item), JSON if isinstance(item, dict | list) else None


def _form(members: dict[str, Json], encodings: Mapping[str, Encoding]) -> bytes:
    pairs = []
    for name, value in members.items():
        encoding = encodings.get(name) or Encoding()
        if parameter := _styled(name, encoding):
            pairs += named(parameter, value, escaped)
        else:
            pairs += [(escaped(name), escaped(v)) for v, _ in _typed(value, encoding.media_type)]
    return "&".join(f"{name}={value}" for name, value in pairs).encode()


def _multipart(
    kind: str, members: dict[str, Json], encodings: Mapping[str, Encoding]
) -> tuple[str, bytes]:
    parts = [
        part
        for name, value in members.items()
        for part in _parts(name, value, encodings.get(name) or Encoding())
    ]
    # No content can hold its own hash.
    boundary = hashlib.sha256(b"".join(parts)).hexdigest()[:40]
    line = f"--{boundary}".encode()
    content = b"".join(line + b"\r\n" + part + b"\r\n" for part in parts) + line + b"--\r\n"
    return f"{kind}; boundary={boundary}", content


def _parts(name: str, value: Json, encoding: Encoding) -> list[bytes]:
    items = value if isinstance(value, list) else [value]
    has_file = any(isinstance(item, File) for item in items)
    if not has_file and (parameter := _styled(name, encoding)):
        return [_part(key, item, None) for key, item in named(parameter, value, str, str)]
    return [_part(name, *typed, encoding) for typed in _typed(value, encoding.media_type)]


def _part(
    name: str, value: str | File, media_type: str | None, encoding: Encoding | None = None
) -> bytes:
    head = f'Content-Disposition: form-data; name="{name.translate(_NAME_ESCAPES)}"'
    if isinstance(value, File):
        head += f'; filename="{value.name.translate(_NAME_ESCAPES)}"'
    if media_type:
        head += f"\r\nContent-Type: {' '.join(media_type.split())}"
    content = value.encoded(encoding) if isinstance(value, File) else value.encode()
    return f"{head}\r\n\r\n".encode() + content
