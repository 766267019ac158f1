"""Which business concept a field's or a property's name denotes. The vocabulary is data."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from alfred_shared.contracts.fields import FieldType, WantedField
from alfred_shared.doctypes import document_types
from alfred_shared.doctypes.base import KIND
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.doctypes.trade.meanings import BY_BASIS, PLAIN_COLUMNS, TELLING, is_misnamed
from alfred_shared.text.terms import Terms, terms_in_order, terms_of

__all__ = [
    "CURRENCY_TERMS",
    "PARTY_TERMS",
    "ROLES",
    "Meaning",
    "Terms",
    "clauses",
    "concept_of",
    "concept_type",
    "concepts_of",
    "is_party_fact",
    "meaning_of",
    "terms_in_order",
    "terms_of",
]

Role = Literal["seller", "buyer", "party"]
ROLES: tuple[Role, ...] = ("seller", "buyer", "party")
PARTY_TERMS = frozenset({*ROLES, "recipient"})
"""They say whose a value is. A recipient is the buyer, except in a payment."""

CURRENCY_TERMS = frozenset({"eur", "usd", "gbp", "chf"})
"""In a name such as `totalEur` they give the unit, and leave the meaning as it is."""

_RATES = frozenset(map(str, range(5, 28)))
"""The 19 of `vat_19`. A lower number may count the taxes instead."""
_CLAUSES_READ = 3
_EXAMPLES = re.compile(r"\b(?:such as|for example|e\.g\.|z\. ?B\.)", re.IGNORECASE)
_BASES = frozenset({"net", "gross"})
_DOCUMENT_WORDS = frozenset({"invoice", "document", "receipt", "issue"})
_SELLER_BY_DEFAULT = frozenset({"vat_id", "tax_number"})


@dataclass(frozen=True, slots=True)
class Meaning:
    terms: Terms
    concept: str | None = None
    """For a fact about a party, without its role: `name`, `vat_id`."""
    role: Role | None = None
    """`party` is the other side of the deal, whichever that is."""
    vague: bool = False
    """The name alone, such as `date` or `amount`, means this only in an invoice."""

    @property
    def is_kind(self) -> bool:
        return self.concept == KIND.name

    @property
    def is_number(self) -> bool:
        """Whether it is the number of a document of some type."""
        return self.concept in _in_role("number")

    @property
    def is_total(self) -> bool:
        return self.concept in _in_role("amount")

    @property
    def is_lines(self) -> bool:
        return self.concept in _in_role("lines")


@cache
def _in_role(role: str) -> frozenset[str]:
    """Return the fields that the document types name for a role, such as `number`."""
    return frozenset(getattr(doctype, role) for doctype in document_types().values())


@dataclass(frozen=True, slots=True)
class _Pattern:
    concept: str
    needs: tuple[Terms, ...]
    allows: Terms
    vague: bool


@cache
def _vocabulary() -> dict[str, dict[str, dict[str, str]]]:
    return tomllib.loads((files(__package__) / "concepts.toml").read_text("utf-8"))


@cache
def _patterns(section: str) -> tuple[_Pattern, ...]:
    patterns = []
    for kind in ("is", "vague"):
        for concept, entry in _vocabulary()[section].items():
            for text in entry.get(kind, ()):
                needs = tuple(frozenset(group.split("|")) for group in text.split())
                allows = frozenset(entry.get("may", "").split()).union(*needs)
                if kind == "vague":
                    allows = allows.difference(ROLES)
                patterns.append(_Pattern(concept, needs, allows, kind == "vague"))
    return tuple(patterns)


def _fit(terms: Terms, section: str) -> _Pattern | None:
    fitting = (p for p in _patterns(section) if terms <= p.allows)
    return next((p for p in fitting if all(terms & group for group in p.needs)), None)


@lru_cache(maxsize=16384)
def _named(terms: Terms, column: bool) -> Meaning:
    if (bare := terms - CURRENCY_TERMS) and bare != terms:
        return replace(_named(bare, column), terms=terms)
    if "tax" in terms and (bare := terms - _RATES) != terms:
        return replace(_named(bare, column), terms=terms)
    role = next((role for role in ROLES if role in terms), None)
    if {"seller", "buyer"} <= terms:
        role = "party"
    if pattern := _fit(terms, "column" if column else "header"):
        return Meaning(terms, pattern.concept, role, pattern.vague)
    rest = terms - PARTY_TERMS
    if (role or rest & {"company", "store"}) and "issue" in rest:
        role, rest = role or "seller", rest - _DOCUMENT_WORDS
    elif role:
        rest -= {"invoice", "billing"}
    if role and not rest:
        return Meaning(terms, "name", role)
    if pattern := _fit(rest, "party"):
        return Meaning(terms, pattern.concept, role, pattern.vague and not role)
    return Meaning(terms, None, role)


def clauses(description: str) -> list[Terms]:
    """The terms of a description's first clauses, each of which may name the field anew."""
    parts = re.split(r"[.;:,(\n]\s|[()\n]| [-–] ", _EXAMPLES.split(description, maxsplit=1)[0])
    return [terms for part in parts if (terms := terms_of(part))][:_CLAUSES_READ]


def meaning_of(
    name: str, description: str = "", *, within: Terms = frozenset(), column: bool = False
) -> Meaning:
    """`within` has the terms of the objects around a property: `supplier` for its `name`."""
    meaning = _named(terms_of(name) | within, column)
    if not description:
        return meaning
    said = clauses(description)
    # An aside such as "(tax inclusive)" qualifies an amount, but does not make it one.
    for terms in (*said[:1], *(each for each in said[1:] if not each <= _BASES)):
        described = _named(terms | within, column)
        if _overrules(described, meaning):
            meaning = replace(described, terms=meaning.terms, role=meaning.role or described.role)
            break
    about = frozenset().union(*said[:2])
    if meaning.role is None and is_party_fact(meaning.concept):
        roles = about.intersection(ROLES) or frozenset(["seller"] if "issue" in about else [])
        if roles or (meaning.vague and about & {"company", "store"}):
            meaning = replace(meaning, role=_named(roles, column).role, vague=False)
    basis = about & _BASES
    if len(basis) == 1 and not meaning.terms & _BASES:
        refined = BY_BASIS.get(meaning.concept or "", {}).get(min(basis))
        meaning = replace(meaning, concept=refined, vague=False) if refined else meaning
    return meaning


def _overrules(described: Meaning, named: Meaning) -> bool:
    if is_misnamed(named.concept, named.terms, described.concept):
        return named.vague if described.concept == "vat_id" else not described.vague
    if described.concept is None or described.vague:
        return False
    if named.concept == "name" and named.terms <= PARTY_TERMS:
        return described.concept in ("email", "phone", "iban")
    if named.concept is not None:
        # "The customer" says whose the value is, not that it is a name.
        return named.vague and (described.concept != "name" or named.concept == "name")
    return not named.terms & {"id", "number", "code"} or described.concept != "name"


def is_party_fact(concept: str | None) -> bool:
    return concept in _vocabulary()["party"]


def concept_type(concept: str) -> FieldType:
    """The type of a concept's values."""
    for section in _vocabulary().values():
        if concept in section:
            kind: FieldType = section[concept]["type"]  # type: ignore[assignment]
            return kind
    return "text"


def concept_of(
    name: str, description: str = "", *, column: bool = False, invoice: bool = False
) -> str | None:
    """The concept that a name denotes, such as `seller_vat_id`; None rather than a near miss.

    `column` says that the name is a table's column. `invoice` says that the document is an
    invoice or a receipt, where a bare `date`, `number`, `amount` or `company` is clear.
    """
    meaning = meaning_of(name, description, column=column)
    concept = meaning.concept
    if concept is None or (meaning.vague and not (invoice or column)):
        return None
    if not is_party_fact(concept):
        return PLAIN_COLUMNS.get(concept, concept)
    if meaning.role in ("seller", "buyer"):
        return f"{meaning.role}_{concept}"
    of_business = bool(terms_of(description) & {"company", "store"})
    is_sellers = concept in _SELLER_BY_DEFAULT or (not meaning.vague if invoice else of_business)
    return f"seller_{concept}" if is_sellers else None


def concepts_of(wanted: Sequence[WantedField]) -> dict[str, str | None]:
    """The concept of each field, by name. The whole list shows whether it is an invoice's."""
    clear = {f.name: concept_of(f.name, f.description, invoice=f.type == "table") for f in wanted}
    clear |= {field.name: field.name for field in wanted if field.name in FACTS}
    if TELLING.isdisjoint(clear.values()):
        return clear
    taken = set(clear.values())
    for field in wanted:
        concept = concept_of(field.name, field.description, invoice=True)
        if concept not in taken and field.name not in FACTS:
            clear[field.name] = concept
    return clear
