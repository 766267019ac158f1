"""Turns a text into an enumeration's value, with what the schema says of each value."""

import re
from functools import lru_cache

from alfred_shared.concepts import Terms, terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.schema.view import SchemaView
from alfred_shared.text.choices import choice_meant, only
from alfred_shared.text.normalise import compact
from alfred_shared.values.units import unit_named

_DOCUMENT = frozenset({"invoice", "document"})
_OPPOSITES = ({"paid", "unpaid"}, {"paid", "open"}, {"active", "inactive"}, {"private", "public"})
_SIDES = {"seller": "purchase", "buyer": "sale"}


@lru_cache(maxsize=4096)
def allowed_value(text: str, shape: SchemaView) -> Json:
    """Return the one value that the text spells, means or names as a unit, or None."""
    unit, spelled = unit_named(text), compact(text)
    alike = [c for c in shape.choices if spelled and compact(str(c)) == spelled]
    alike = alike or [c for c in shape.choices if unit and unit_named(str(c)) == unit]
    return only(alike) if alike else choice_meant(text, _wordings(shape))


def as_switch(text: str, name: Terms) -> bool | None:
    """Return the value of a switch: for one named `paid`, "bezahlt" is yes and "unpaid" is no."""
    said = terms_of(text)
    if said and said == name:
        return True
    return False if said | name in _OPPOSITES else None


def document_kind(text: str, shape: SchemaView, party: str | None) -> Json:
    """Return the value for a type of document, which is a bill or a sale by the other party."""
    said = _kind(text)
    sides = said & {"purchase", "sale"} or {_SIDES.get(party or "", "")} - {""}
    kind = said - sides - _DOCUMENT
    readings = [(choice, _kind(words)) for choice, words in _wordings(shape) if _kind(words)]
    for wanted in (kind | sides, kind) if said else ():
        if fitting := [choice for choice, terms in readings if terms - _DOCUMENT == wanted]:
            return only(fitting)
    return None


def _kind(text: str) -> Terms:
    return frozenset(_SIDES.get(term, term) for term in terms_of(text))


@lru_cache(maxsize=1024)
def _wordings(shape: SchemaView) -> list[tuple[Json, str]]:
    """Return each value with its spelling, its title, and a gloss such as `50 draft, 100 open`."""
    found = [(choice, str(choice)) for choice in shape.choices]
    found += [(b.choices[0], str(b.keywords.get("title", ""))) for b in shape.branches if b.fixed]
    for choice in shape.choices:
        name = re.escape(str(choice))
        gloss = rf"(?<!\w){name}(?!\w)['\"]?\s*[:=\-–(]?\s*([^,;.()\n]+)|(\w+) \({name}\)"
        if str(choice) in shape.description and (match := re.search(gloss, shape.description)):
            found.append((choice, match[1] or match[2]))
    return found
