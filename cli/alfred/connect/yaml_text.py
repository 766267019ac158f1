"""Writes YAML with comments. Text from a spec or an API stays one scalar or one comment."""

import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from alfred_shared.contracts.base_model import Json

WIDTH = 100
_MAX_COMMENT = 600
_PLAIN = re.compile(r"[A-Za-z_/][\w./*@~-]*", re.ASCII)
_FLOW_FROM = 3
"""The depth from which a short mapping is written on one line."""


@dataclass(frozen=True)
class Noted:
    """A value with a comment above its key."""

    value: Json
    comment: str


@dataclass(frozen=True)
class Disabled:
    """A value that is written with its key as a comment, for the user to switch on."""

    value: Json


def yaml_text(document: dict[str, Json]) -> str:
    return "".join(f"{line}\n" for line in _block(document, 0))


def _block(mapping: dict[str, Json], depth: int) -> Iterator[str]:
    is_apart = False
    for number, (key, value) in enumerate(mapping.items()):
        was_apart, is_apart = is_apart, isinstance(value, Noted) or _is_long(value, depth)
        if depth == 2 and number and (is_apart or was_apart):
            yield ""
        if isinstance(value, Noted):
            yield from ("  " * depth + f"# {line}" for line in _comment(value.comment, depth))
            value = value.value
        if isinstance(value, Disabled):
            lines = _entry(key, value.value, depth)
            yield from ("  " * depth + f"# {line[2 * depth :]}" for line in lines)
        else:
            yield from _entry(key, value, depth)


def _entry(key: str, value: Json, depth: int) -> Iterator[str]:
    start = "  " * depth + f"{_flow(key)}:"
    if not _is_long(value, depth, len(start)):
        yield f"{start} {_flow(value)}"
        return
    yield start
    if isinstance(value, dict):
        yield from _block(value, depth + 1)
        return
    for item in value:
        is_long = isinstance(item, dict) and _is_long(item, _FLOW_FROM, 2 * depth + 4)
        lines = list(_block(item, depth + 2)) if is_long else [_flow(item)]
        first = next(i for i, line in enumerate(lines) if not line.lstrip().startswith("#"))
        yield from (line[2:] for line in lines[:first])
        yield "  " * (depth + 1) + f"- {lines[first].lstrip()}"
        yield from lines[first + 1 :]


def _is_long(value: Json, depth: int, indent: int = 0) -> bool:
    if not (value and isinstance(value, dict | list)):
        return False
    inner = value.values() if isinstance(value, dict) else value
    is_nested = any(isinstance(each, dict | list) for each in inner)
    if _has_comment(value) or depth < 2 or (is_nested and depth < _FLOW_FROM):
        return True
    return indent + len(_flow(value)) >= WIDTH


def _has_comment(value: Json) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, Noted | Disabled) or any(map(_has_comment, inner))


def _flow(value: Json) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(v)}" for key, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    is_word = isinstance(value, str) and _PLAIN.fullmatch(value)
    if is_word and value.lower() not in ("true", "false", "null"):
        return str(value)
    if isinstance(value, str) and '"' in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    escaped = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped)


def _comment(text: str, depth: int) -> list[str]:
    clean = "".join(c if c.isprintable() else " " for c in text[:_MAX_COMMENT])
    return textwrap.wrap(clean, WIDTH - 2 * depth - 2, break_on_hyphens=False)
