"""Recognises the VAT ids, IBANs, country and currency in a supplier's or a customer's record."""

import re
from collections.abc import Iterator
from functools import lru_cache

from alfred_shared.concepts import meaning_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.parties import KnownParty
from alfred_shared.values import compact_id, is_currency, parse_country, parse_iban, parse_vat_id

MAX_DEPTH = 4
MAX_ITEMS = 20
MAX_CHARACTERS = 60

_IBAN = re.compile(r"[A-Z]{2}\d{2}[A-Z\d]{11,30}")
_TAX_ID = re.compile(r"(?=(?:\D*\d){7})[A-Z\d/]{8,20}")
_PREFIXED = re.compile(r"[A-Z]{2,3}\d{7}[A-Z\d]{0,9}")
_FACTS = {"vat_id": "vat_ids", "tax_number": "vat_ids", "iban": "ibans", "country": "country"}
_OF_OTHERS = frozenset({"parent", "owner", "tenant", "user", "author", "client", "our"})

_country = lru_cache(maxsize=1024)(parse_country)


def party_of(record: Json, identifier: Json, name: str) -> KnownParty:
    """Return the record's facts, known by their properties' names or by their check digits."""
    found: dict[str, dict[str, None]] = {}
    for fact, text in _texts(record, None, MAX_DEPTH):
        if recognised := _recognised(fact, text):
            found.setdefault(recognised[0], {})[recognised[1]] = None
    single = {fact: next(iter(values)) for fact, values in found.items() if len(values) == 1}
    return KnownParty(
        id=identifier,
        name=name,
        vat_ids=tuple(found.get("vat_ids", ())),
        ibans=tuple(found.get("ibans", ())),
        country=single.get("country"),
        currency=single.get("currency"),
    )


def _texts(value: Json, fact: str | None, depth: int) -> Iterator[tuple[str | None, str]]:
    """Yield each short text with the fact that its property, or one around it, is named for."""
    if isinstance(value, str) and 0 < len(value) <= MAX_CHARACTERS:
        yield fact, value
    elif isinstance(value, list) and depth:
        for item in value[:MAX_ITEMS]:
            yield from _texts(item, fact, depth - 1)
    elif isinstance(value, dict) and depth:
        for name, member in value.items():
            own, is_foreign = _meaning(name)
            if not (is_foreign and isinstance(member, dict | list)):
                yield from _texts(member, own or fact, depth - 1)


@lru_cache(maxsize=4096)
def _meaning(name: str) -> tuple[str | None, bool]:
    """Return the fact that a property is named for, and whether it may hold another's record."""
    meaning = meaning_of(name)
    fact = _FACTS.get(meaning.concept or "", "currency" if "currency" in meaning.terms else None)
    is_bank = "bank" in meaning.terms and fact == "country"
    return None if is_bank else fact, not meaning.terms.isdisjoint(_OF_OTHERS)


def _recognised(fact: str | None, text: str) -> tuple[str, str] | None:
    if fact == "country":
        return (fact, code) if (code := _country(text)) else None
    number = compact_id(text)
    if fact == "currency":
        return (fact, number) if is_currency(number) else None
    if _IBAN.fullmatch(number) and (fact == "ibans" or parse_iban(number)):
        return "ibans", number
    is_named = fact == "vat_ids" and _TAX_ID.fullmatch(number)
    if is_named or (_PREFIXED.fullmatch(number) and parse_vat_id(number)):
        return "vat_ids", number.replace("/", "")
    return None
