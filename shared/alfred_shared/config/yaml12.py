"""YAML read as JSON values, from libyaml's events.

PyYAML's own loaders follow YAML 1.1, in which `NO` is false, `0400` is 256 and `2025-03-01` is a
date. Here a plain scalar is null, a boolean or a number only if it is written as one, and a key
is always a string.
"""

import math
import re
from dataclasses import dataclass, field

import yaml

from alfred_shared.contracts.base_model import Json

MAX_DEPTH = 200
MAX_ALIASED_NODES = 2_000_000
"""The limit on what aliases may add to a document when expanded."""

_WORDS: dict[str, Json] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(r"-?(?=\.?[0-9])(?:0|[1-9][0-9]{0,99})?(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_MERGE = "<<"
_HINTS = {
    b"\n\t": "indent with spaces, not tabs",
    ":\N{NO-BREAK SPACE}".encode(): "a no-break space follows a colon",
}
"""Causes of syntax errors that are invisible in an editor."""
_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class YamlError(ValueError):
    """An error that gives its position and cause, and quotes no value."""


def parse_yaml(data: bytes, *, unique_keys: bool) -> Json:
    parser = _Parser(data)
    try:
        return _Builder(parser, unique_keys).document()
    except yaml.MarkedYAMLError as error:
        where = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        hint = next((f" ({hint})" for sign, hint in _HINTS.items() if sign in data), "")
        raise YamlError(f"{where}{error.problem}{hint}") from error
    except yaml.reader.ReaderError as error:
        raise YamlError(f"byte {error.position}: {error.reason}; save it as UTF-8") from error


def _plain(text: str) -> Json:
    if text in _WORDS:
        return _WORDS[text]
    if not (number := _NUMBER.fullmatch(text)):
        return text
    if number.lastindex is None:
        return int(text)
    return float(text) if math.isfinite(float(text)) else text


def _fault(event: Json, problem: str) -> YamlError:
    return YamlError(f"line {event.start_mark.line + 1}: {problem}")


@dataclass
class _Builder:
    parser: Json
    unique_keys: bool
    anchors: dict[str, tuple[Json, int]] = field(default_factory=dict)
    nodes: int = 0
    aliased: int = 0

    def document(self) -> Json:
        documents = []
        while event := self.parser.get_event():
            if type(event) is not yaml.DocumentStartEvent:
                continue
            if (value := self.node(self.parser.get_event(), 0)) is not None:
                documents.append(value)
            if len(documents) > 1:
                raise _fault(event, "a second document begins")
        return documents[0] if documents else None

    def node(self, event: Json, depth: int) -> Json:
        kind, before = type(event), self.nodes
        self.nodes += 1
        value: Json
        if kind is yaml.ScalarEvent:
            is_text = event.style or event.tag in ("!", "tag:yaml.org,2002:str")
            value = event.value if is_text else _plain(event.value)
        elif kind is yaml.AliasEvent:
            return self.alias(event)
        elif depth >= MAX_DEPTH:
            raise _fault(event, f"nested more than {MAX_DEPTH} levels deep")
        elif kind is yaml.MappingStartEvent:
            value = self.mapping(depth + 1)
        else:
            value = []
            while type(item := self.parser.get_event()) is not yaml.SequenceEndEvent:
                value.append(self.node(item, depth + 1))
        if event.anchor:
            self.anchors[event.anchor] = (value, self.nodes - before)
        return value

    def alias(self, event: Json) -> Json:
        if event.anchor not in self.anchors:
            raise _fault(event, f"*{event.anchor} names no finished anchor")
        value, size = self.anchors[event.anchor]
        self.nodes += size
        self.aliased += size
        if self.aliased > MAX_ALIASED_NODES:
            raise _fault(event, f"aliases expand to more than {MAX_ALIASED_NODES:,} values")
        return value

    def mapping(self, depth: int) -> dict[str, Json]:
        members: dict[str, Json] = {}
        merged: list[Json] = []
        while type(key := self.parser.get_event()) is not yaml.MappingEndEvent:
            if type(key) is not yaml.ScalarEvent:
                raise _fault(key, "a key must be text; quote a value that begins with { or [")
            if key.anchor:
                self.anchors[key.anchor] = (key.value, 1)
            value = self.node(self.parser.get_event(), depth)
            if key.value == _MERGE and not key.style:
                merged += value if isinstance(value, list) else [value]
                if not all(isinstance(other, dict) for other in merged):
                    raise _fault(key, "<< can merge only mappings")
            elif self.unique_keys and key.value in members:
                raise _fault(key, f"the key {key.value!r} appears twice")
            else:
                members[key.value] = value
        for other in merged:
            members = {**other, **members}
        return members
