"""Who the other party of a write is: the seller of a bill, or the buyer of a sale."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from alfred_mapper.inputs.input_values import Fact, Facts
from alfred_shared.concepts import Terms, meaning_of, terms_of
from alfred_shared.config.profiles import ValueRule
from alfred_shared.contracts.mapping import Pin, Target
from alfred_shared.doctypes.trade.sides import OTHER_PARTY, side_of


def other_party(facts: Facts, target: Target, purpose: str, schema_terms: Terms) -> str | None:
    """By the stated kind of document, else the operation, else the schema's own names.

    A document with no sign either way was received, so the other party is its issuer.
    """
    settings: Mapping[str, ValueRule | Pin | Fact] = {**target.rules, **target.pins}
    for stated in (settings, facts.record):
        kinds = (each.value for pointer, each in stated.items() if _is_kind(pointer))
        if party := _party(terms_of(kind) for kind in kinds if isinstance(kind, str)):
            return party
    issuer = facts.doctype.issuer if facts.from_document else None
    return OTHER_PARTY.get(facts.side or side_of(purpose)) or _party([schema_terms]) or issuer


@lru_cache(maxsize=4096)
def _is_kind(pointer: str) -> bool:
    terms = terms_of(name := pointer.rpartition("/")[2])
    return meaning_of(name).concept == "document_type" or terms == {"direction"}


def _party(said: Iterable[Terms]) -> str | None:
    terms = frozenset().union(*said)
    for buying, selling in (("purchase", "sale"), ("seller", "buyer")):
        if (buying in terms) != (selling in terms):
            return "seller" if buying in terms else "buyer"
    return None
