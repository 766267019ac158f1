"""Values that one side writes whole and the other in parts: addresses, names, periods."""

import re
from collections.abc import Iterator, Mapping

from alfred_shared import values
from alfred_shared.concepts import PARTY_TERMS, Terms, terms_of
from alfred_shared.values.addresses import parse_town
from alfred_shared.values.companies import parse_company

Label = tuple[str, ...]
"""A part's name, as terms. The last says what it is."""

MAX_CHARACTERS = 300
GIVEN, FAMILY = ("name", "given"), ("name", "family")
STREET, HOUSE = ("street",), ("number", "house")
POSTAL_CODE, CITY, REGION, COUNTRY = ("postal_code",), ("city",), ("region",), ("country",)

_PEOPLE = frozenset({"contact_person", "holder", "employee", "buyer", "party", "recipient"})
_HOUSE = r"\d{1,5}(?: ?[a-zA-Z])?(?: ?[-/] ?\d{1,4}[a-zA-Z]?)?"
_STREETS = (
    re.compile(rf"(?P<street>\D*[^\d\s,]),? (?P<house>{_HOUSE})"),
    re.compile(rf"(?P<house>{_HOUSE}),? (?P<street>\D{{3,}})"),
)
_TITLES = re.compile(r"^(?:(?:mrs?|ms|miss|herrn?|frau|dr|prof|mme)\.? )+", re.IGNORECASE)
_NAME_WORD = r"[^\W\d_][^\W\d_'’-]*(?:['’-][^\W\d_]+)*"
_FAMILY = rf"(?:(?:von|van|de|der|den|zu|da|di|la|le|ten|ter) )*{_NAME_WORD}"
_NAMES = (
    re.compile(rf"(?P<given>{_NAME_WORD}) (?P<family>{_FAMILY})"),
    re.compile(rf"(?P<family>{_FAMILY}), (?P<given>{_NAME_WORD}(?: {_NAME_WORD})?)"),
)
_UNTIL = re.compile(r" (?:[-–]|bis|to|until|au) |–")
_JOINED = (
    (("name",), (GIVEN, FAMILY), "{} {}"),
    (STREET, (STREET, HOUSE), "{} {}"),
    (("address",), (STREET, HOUSE, POSTAL_CODE, CITY, COUNTRY), "{} {}, {} {}, {}"),
    (("address",), (STREET, HOUSE, POSTAL_CODE, CITY), "{} {}, {} {}"),
    (("address",), (STREET, POSTAL_CODE, CITY, COUNTRY), "{}, {} {}, {}"),
    (("address",), (STREET, POSTAL_CODE, CITY), "{}, {} {}"),
)
"""The whole, its parts, and how they are written together. The first that is complete counts."""


def split(terms: Terms, text: str) -> dict[Label, str]:
    """The parts of a field with these terms. None unless all of the text is accounted for."""
    parts: dict[Label, str] = {}
    if len(text) > MAX_CHARACTERS:
        return parts
    if {"postal_code", "city"} <= terms:
        parts, terms = _town(text), terms - {"postal_code", "city"}
    elif "street" in terms:
        parts, terms = _street(text), terms - {"street", "house", "number"}
    elif "address" in terms:
        parts = _address(text)
    elif terms == {"name"} or (terms & _PEOPLE and terms <= _PEOPLE | {"name", "billing"}):
        parts, terms = _person(text), terms & (PARTY_TERMS | {"billing", "contact_person"})
    elif terms & {"period", "date"}:
        parts = _period(text)
    return {(*sorted(terms), *label): part for label, part in parts.items()}


def joined(texts: Mapping[Terms, str]) -> Iterator[tuple[Label, list[Terms], str]]:
    """Each whole that the fields make up, with the fields that it is made of."""
    made: set[Label] = set()
    for whole, parts, layout in _JOINED:
        for whose in (terms - set(parts[0]) for terms in texts if terms.issuperset(parts[0])):
            sources, label = [whose.union(part) for part in parts], (*sorted(whose), *whole)
            if label not in made and all(source in texts for source in sources):
                made.add(label)
                yield label, sources, layout.format(*map(texts.get, sources))


def is_family_name(terms: Terms, others: Mapping[Terms, str]) -> bool:
    """Beside `Vorname`, `Name` is the family name."""
    is_bare = terms - PARTY_TERMS == {"name"}
    return is_bare and terms | {"given"} in others and terms | {"family"} not in others


def _address(text: str) -> dict[Label, str]:
    lines = [line for part in re.split(r"[,\n·]", text) if (line := " ".join(part.split()))]
    country = {}
    if len(lines) > 2 and not re.search(r"\d", lines[-1]) and values.parse_country(lines[-1]):
        country = {COUNTRY: lines.pop()}
    name = {("name",): lines.pop(0)} if len(lines) > 2 and not re.search(r"\d", lines[0]) else {}
    town = _town(", ".join(lines[1:]))
    return name | {STREET: lines[0]} | town | country if town else {}


def _town(text: str) -> dict[Label, str]:
    town = parse_town(text)
    if town is None or "house" in terms_of(town.city):
        return {}
    region: dict[Label, str] = {REGION: town.region} if town.region else {}
    return {POSTAL_CODE: town.postal_code, CITY: town.city, **region}


def _street(text: str) -> dict[Label, str]:
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _STREETS)), None)
    return {STREET: match["street"], HOUSE: match["house"]} if match else {}


def _person(text: str) -> dict[Label, str]:
    """Of three plain words, the middle one could belong to either name, so they stay whole."""
    text = _TITLES.sub("", " ".join(text.split()))
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _NAMES)), None)
    if match is None or parse_company(text).form:
        return {}
    return {GIVEN: match["given"], FAMILY: match["family"]}


def _period(text: str) -> dict[Label, str]:
    ends = [end.strip() for end in _UNTIL.split(text)]
    if len(ends) != 2 or not all(map(values.parse_date, ends)):
        return {}
    return {("date", "start"): ends[0], ("date", "end"): ends[1]}
