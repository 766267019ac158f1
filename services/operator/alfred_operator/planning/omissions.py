"""Finds what a spec says it means to leave out an optional property."""

import re
from collections.abc import Mapping

from alfred_shared.contracts.calls import Part
from alfred_shared.schema.composition import Schema, parts

MAX_NOTE = 300

_PARTS: tuple[Part, ...] = ("query", "body")
_ON_OMISSION = re.compile(
    r"\bdefault|\bomit|\bunless\b|\botherwise\b|\bstandardmäßig|\bohne Angabe"
    r"|\b(if|when|leave|left|wenn|falls)\b[^.]{0,30}"
    r"\b(not?|absent|missing|empty|blank|null|out|unset|unspecified|nicht|leer|fehlt)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-ZÄÖÜ])")


def omission_notes(schemas: Mapping[Part, Schema]) -> dict[Part, dict[str, str]]:
    """Return the sentences on omission in each optional property's description."""
    found = {part: _notes(schemas[part]) for part in _PARTS if part in schemas}
    return {part: notes for part, notes in found.items() if notes}


def _notes(schema: Schema) -> dict[str, str]:
    included = parts(schema, schema)
    required = {name for each in included for name in each.get("required", ())}
    notes = {}
    for name, member in (item for each in included for item in each.get("properties", {}).items()):
        described = parts(member, schema)
        if name in required or any(each.get("readOnly") for each in described):
            continue
        text = next((d["description"] for d in reversed(described) if d.get("description")), "")
        sentences = _SENTENCE_END.split(" ".join(str(text).split()))
        if note := " ".join(filter(_ON_OMISSION.search, sentences)):
            notes[name] = note[:MAX_NOTE]
    return notes
