"""Which of an enumeration's values a text means."""

import re

from alfred_mapper.convert.units import unit_named
from alfred_shared.concepts import Terms, terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.schema.view import SchemaView
from alfred_shared.text.normalise import compact

_GENERAL = frozenset({"payment", "bank", "sepa", "credit_card", "debit_card", "unit", "type"})
_DOCUMENT = frozenset({"invoice", "document"})
_OPPOSITES = ({"paid", "unpaid"}, {"paid", "open"}, {"active", "inactive"}, {"private", "public"})
_AS_VALUES = {"date": "daily", "month": "monthly", "year": "yearly", "quantity": "piece"}
_SIDES = {"seller": "purchase", "buyer": "sale"}


def by_spelling(text: str, shape: SchemaView) -> Json:
    """The one value that differs only in case and punctuation, else None."""
    spelled = compact(text)
    return _only(
        [c for c in shape.choices if spelled and isinstance(c, str) and compact(c) == spelled]
    )


def by_meaning(text: str, shape: SchemaView) -> Json:
    """The one value that says the same in other words, or that the description explains so."""
    unit = unit_named(text)
    if unit and (alike := [c for c in shape.choices if unit_named(str(c)) == unit]):
        return _only(alike)
    said = _as_value(terms_of(text))
    readings = [(c, _as_value(terms)) for c in shape.choices for terms in _readings(c, shape)]
    same = [choice for choice, terms in readings if terms == said]
    near = [
        choice
        for choice, terms in readings
        if terms & said and (terms < said or said < terms) and terms ^ said <= _GENERAL
    ]
    return _only(same or near)


def as_switch(text: str, name: Terms) -> bool | None:
    """For a switch named `paid`, the text "bezahlt" is yes and "unpaid" is no."""
    said = terms_of(text)
    if said and said == name:
        return True
    return False if said | name in _OPPOSITES else None


def by_document_kind(text: str, shape: SchemaView, party: str | None) -> Json:
    """An invoice is a bill or a sale by who the other party is."""
    said = _kind(terms_of(text))
    sides = said & {"purchase", "sale"} or {_SIDES.get(party or "", "")} - {""}
    kind = said - sides - _DOCUMENT
    readings = [(choice, _kind(t)) for choice in shape.choices for t in _readings(choice, shape)]
    if not said:
        return None
    for wanted in (kind | sides, kind):
        if fitting := [choice for choice, terms in readings if terms - _DOCUMENT == wanted]:
            return _only(fitting)
    return None


def _as_value(terms: Terms) -> Terms:
    return frozenset(_AS_VALUES.get(term, term) for term in terms)


def _kind(terms: Terms) -> Terms:
    return frozenset(_SIDES.get(term, term) for term in terms)


def _readings(choice: Json, shape: SchemaView) -> list[Terms]:
    """Its own words, its title, and what a description such as `50 draft, 100 open` says of it."""
    texts = [str(choice)]
    texts += [str(b.keywords.get("title", "")) for b in shape.branches if b.choices == (choice,)]
    name = re.escape(str(choice))
    gloss = rf"(?<!\w){name}(?!\w)['\"]?\s*[:=\-–(]?\s*([^,;.()\n]+)|(\w+) \({name}\)"
    if match := re.search(gloss, shape.description):
        texts.append(match[1] or match[2])
    return [terms for text in texts if (terms := terms_of(text))]


def _only(choices: list[Json]) -> Json:
    return choices[0] if choices and all(choice == choices[0] for choice in choices) else None
