"""Parses a reply's body of any type, and finds the API's error message in it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from pydantic_core import from_json, to_json

from alfred_executor.auth.redaction import Redactor
from alfred_executor.transport.exchange import HttpExchange
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import ApiReply
from alfred_shared.errors import AlfredError
from alfred_shared.files.formats import essence
from alfred_shared.schema.trimming import trim
from alfred_shared.storage.blobs import Blobs

MAX_INLINE_CHARACTERS = 64_000

_MAX_COMPLAINT = 300
_MAX_SEARCHED = 20_000
_COMPLAINT_KEY = re.compile(r"message|msg|detail|error|title|reason|description", re.IGNORECASE)
_PLAIN_KEY = re.compile(r"message|msg|error", re.IGNORECASE)
_MARKUP = re.compile(r"<(style|script)\b.*?</\1>|<[^<>]*>", re.IGNORECASE | re.DOTALL)
_CHARSET = re.compile(r'charset="?([\w-]+)', re.IGNORECASE)


@dataclass(frozen=True)
class ResponseBody:
    """A whole reply, with secrets redacted."""

    status: int
    media_type: str | None = None
    value: Json = field(default=None, repr=False)
    """Parsed JSON, else text, else None."""
    is_json: bool = False
    binary: bytes = field(default=b"", repr=False)
    has_next_link: bool = False
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Only those that the profile takes a value from."""


def read_body(status: int, exchange: HttpExchange, redactor: Redactor) -> ResponseBody:
    declared = exchange.headers.get("content-type", "")
    media_type = redactor.text(essence(declared)) or None
    if not exchange.content:
        return ResponseBody(status, media_type)
    charset = _CHARSET.search(declared)
    try:
        text = exchange.content.decode(charset[1] if charset else "utf-8").removeprefix("\ufeff")
        text.encode()
    except (UnicodeError, LookupError):
        if not re.search("^text/|json|xml$", media_type or ""):
            return ResponseBody(status, media_type, binary=redactor.binary(exchange.content))
        text = exchange.content.decode(errors="replace")
    # Servers often mislabel JSON, but a bare `0042` in plain text is text.
    if "json" in declared or text.lstrip().startswith(("{", "[")):
        try:
            value = redactor.value(from_json(text, allow_inf_nan=False))
        except ValueError:
            pass
        else:
            more = bool(re.search(r'rel="?next', exchange.headers.get("link", "")))
            return ResponseBody(status, media_type, value, is_json=True, has_next_link=more)
    if "\0" in text or media_type == "application/pdf":
        return ResponseBody(status, media_type, binary=redactor.binary(exchange.content))
    return ResponseBody(status, media_type, redactor.text(text))


async def to_reply(body: ResponseBody, blobs: Blobs) -> ApiReply:
    """Trim the body to fit a message. If the blob store is down, the full copy is left out."""
    value, trimmed = trim(body.value, MAX_INLINE_CHARACTERS)
    blob = None
    if trimmed or body.binary:
        whole = body.binary or (to_json(body.value) if body.is_json else body.value.encode())
        try:
            blob = await blobs.put("replies", whole)
        except (AlfredError, OSError):
            blob = None
    return ApiReply(
        status=body.status,
        media_type=body.media_type,
        body=value,
        blob=blob,
        headers=dict(body.headers),
    )


def complaint(body: ResponseBody) -> str:
    """Return the API's error message on one short line."""
    value, _ = trim(body.value, _MAX_SEARCHED)
    if isinstance(value, str):
        return brief(_MARKUP.sub(" ", value) if value.lstrip().startswith("<") else value)
    # An API may echo the refused record, whose descriptions must not crowd out the cause.
    found = sorted(_complaints(body.value, inside=False), key=lambda each: not each[0])
    said = "; ".join(dict.fromkeys(text for _, text in found[:_MAX_COMPLAINT]))
    return brief(said or (to_json(value).decode() if value else ""))


def brief(text: str) -> str:
    start = text[:_MAX_SEARCHED]
    line = " ".join("".join(c if c.isprintable() else " " for c in start).split())
    return line if len(line) <= _MAX_COMPLAINT else line[:_MAX_COMPLAINT] + "…"


def _complaints(value: Json, *, inside: bool, plain: bool = False) -> Iterator[tuple[bool, str]]:
    """Yield each text that may be a complaint, and whether it is plainly named as one."""
    if isinstance(value, str) and inside and value:
        yield plain, value
    elif isinstance(value, list):
        for item in value:
            yield from _complaints(item, inside=inside, plain=plain)
    elif isinstance(value, dict) and isinstance(value.get("loc"), list) and "msg" in value:
        yield True, f"{'.'.join(map(str, value['loc']))}: {value['msg']}"
    elif isinstance(value, dict):
        keys = [key for key in value if _COMPLAINT_KEY.search(key)]
        for key, member in value.items():
            if inside and not keys:
                # Errors by field name, as in {"errors": {"amount": ["must be positive"]}}.
                found = _complaints(member, inside=True, plain=plain)
                yield from ((named, f"{key}: {said}") for named, said in found)
            else:
                named = plain or bool(_PLAIN_KEY.search(key))
                yield from _complaints(member, inside=key in keys, plain=named)
