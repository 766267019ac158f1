"""JSON Pointer (RFC 6901)."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import dropwhile
from urllib.parse import unquote

from alfred_shared.contracts.base_model import Json

HEADER = "/@header/"
_ROW_NUMBER = re.compile(r"/\d+(?=/|$)")
_ENVELOPES = frozenset(
    {"data", "objects", "object", "result", "results", "response", "payload", "record", "d"}
    | {"daten", "ergebnis"}
)


def split(pointer: str) -> list[str]:
    return [token.replace("~1", "/").replace("~0", "~") for token in pointer.split("/")[1:]]


def join(tokens: Iterable[str | int]) -> str:
    return "".join("/" + str(token).replace("~", "~0").replace("/", "~1") for token in tokens)


def is_within(pointer: str, outer: str) -> bool:
    return pointer == outer or pointer.startswith(outer + "/")


def for_every_row(pointer: str) -> str:
    """Return the pointer with `*` in place of each index."""
    return _ROW_NUMBER.sub("/*", pointer)


def find(document: Json, pointer: str) -> Json:
    """Return the value at `pointer`, or None."""
    for token in split(pointer):
        if isinstance(document, dict):
            document = document.get(token)
        elif isinstance(document, list) and token.isdecimal() and int(token) < len(document):
            document = document[int(token)]
        else:
            return None
    return document


def in_reply(body: Json, headers: Mapping[str, str], pointer: str) -> Json:
    """Return the value at `pointer` in a reply's body or, for `/@header/NAME`, that header.

    `/@header/NAME/id` is the last segment of the URL in it, as in a `Location`. A body is also
    searched inside envelopes such as `data`, which specs often omit or misname.
    """
    if not pointer.startswith(HEADER):
        return _through_envelopes(body, pointer)
    name, _, rest = pointer.removeprefix(HEADER).partition("/")
    value = headers.get(name.lower())
    if value is None or not rest:
        return value
    path = value.partition("#")[0].partition("?")[0]
    return unquote(path.rstrip("/").rpartition("/")[2]) or None if rest == "id" else None


def _through_envelopes(body: Json, pointer: str) -> Json:
    inner = list(dropwhile(lambda token: token.lower() in {*_ENVELOPES, "0"}, split(pointer)))
    found = find(body, pointer)
    while found is None and inner and (body := _unwrapped(body)) is not None:
        found = find(body, join(inner))
    return found


def _unwrapped(body: Json) -> Json:
    """Return the one row of a list, or the one envelope of an object."""
    inner = body if isinstance(body, list) else []
    if isinstance(body, dict):
        named = (value for key, value in body.items() if key.lower() in _ENVELOPES)
        inner = [value for value in named if isinstance(value, dict | list)]
    return inner[0] if len(inner) == 1 else None


def with_strings(document: Json, change: Callable[[str], Json]) -> Json:
    """Return a copy of `document` with `change` applied to each string that is not a key."""
    if isinstance(document, dict):
        return {key: with_strings(member, change) for key, member in document.items()}
    if isinstance(document, list):
        return [with_strings(item, change) for item in document]
    return change(document) if isinstance(document, str) else document


def replaced(document: Json, pointer: str, value: Json) -> Json:
    """Return a copy of `document` with `value` at `pointer`, creating missing objects."""

    def put(node: Json, tokens: list[str]) -> Json:
        if not tokens:
            return value
        token, rest = tokens[0], tokens[1:]
        if isinstance(node, list):
            if not (token.isdecimal() and int(token) < len(node)):
                raise KeyError(pointer)
            return [put(item, rest) if i == int(token) else item for i, item in enumerate(node)]
        members = node if isinstance(node, dict) else {}
        return {**members, token: put(members.get(token), rest)}

    return put(document, split(pointer))
