"""The last resort for a field that found no place: a name that says much the same.

The words on each side must be accounted for: by the other name, a kindred word, the description or
what the whole record is about. One may be left over, unless it changes the value's meaning.
"""

import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from alfred_mapper.doctypes.trade.concepts import OF_EITHER_PARTY, is_billed, topics_ruled_out
from alfred_mapper.inputs.target_fields import Slot
from alfred_mapper.matching.by_name import (
    LEAST,
    NO_FIT,
    Fit,
    Name,
    kinds_agree,
    meanings,
    role_penalty,
)
from alfred_shared.concepts import PARTY_TERMS, Terms, is_party_fact, terms_of
from alfred_shared.schema.leaves import QUALIFIERS

RELATED = "related name"

GENERIC = frozenset(
    {"id", "number", "code", "date", "amount", "total", "value", "name", "price", "rate", "key"}
)
"""Too common to tie two names together, unless nothing else is in the way."""
_FILLERS = frozenset({"default", "detail", "minor", "vat", "document", "1", "company", "internal"})
_SUFFIXES = frozenset(
    {"name", "value", "text", "code", "number", "amount", "date", "period", "title", "quantity"}
)
_SIGNS = {
    "date": frozenset({"date", "period", "start", "end", "due", "expiry", "from", "to"}),
    "email": frozenset({"email", "recipient", "from", "to"}),
    "url": frozenset({"url", "website"}),
}
"""A value that looks so goes only to a place that shows one of these terms."""
_ROOMY = frozenset({None, "email", "phone", "street", "memo"})
MONEY = frozenset({"amount", "total", "value", "price", "fee"})
_PAYMENTS = frozenset({"payment", "refund", "transfer"})
_NO_AMOUNTS = frozenset({"code", "type", "name", "number", "period", "date"})
_LONGEST_SUBJECT = 3
_HIGHEST_COST = 20
_STEP = 0.001


@cache
def _listed() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "relations.toml").read_text("utf-8"))


@cache
def listed_terms(key: str) -> Terms:
    return frozenset(_listed()[key].split())


@cache
def _kindred() -> dict[str, set[str]]:
    kin: dict[str, set[str]] = {}
    for first, *others in map(str.split, _listed()["kindred"]):
        kin.setdefault(first, set()).update(others)
        for other in others:
            kin.setdefault(other, set()).add(first)
    return kin


def with_kin(terms: Terms) -> Terms:
    return terms.union(*(_kindred().get(term, ()) for term in terms))


def topic_of(names: Iterable[Name], slots: list[Slot]) -> Terms:
    """What the record is about: what its schema says, else what most of the names do."""
    topics = listed_terms("topics") | listed_terms("things")
    if said := topics & frozenset().union(*(slot.context for slot in slots)):
        return said
    concepts = {slot.meaning.concept for slot in slots if not slot.meaning.vague}
    names = list(names)
    paying = sum(not name.meaning.terms.isdisjoint(("payment", "paid")) for name in names)
    meant = [name.meaning for name in names] + [slot.meaning for slot in slots]
    if paying > 2 and not is_billed(concepts, meant):
        return frozenset({"payment"})
    no_payment, no_thing = topics_ruled_out(concepts)
    if no_payment:
        topics -= _PAYMENTS
    if no_thing:
        topics -= listed_terms("things")
    about = [n.meaning.terms for n in names if not n.key.sources and n.key.kind != "table"]
    about += [frozenset(slot.words) for slot in slots if len(slot.path) == 1 and slot.required]
    counts = Counter(topic for terms in about if "id" not in terms for topic in terms & topics)
    if "invoice" in counts and "credit" not in counts:
        return frozenset({"invoice"})
    most = max(counts.values(), default=0)
    leading = frozenset(topic for topic, count in counts.items() if count == most)
    return leading - QUALIFIERS if most > 1 or leading.isdisjoint(QUALIFIERS) else frozenset()


def related(name: Name, slot: Slot, party: str | None, topic: Terms) -> Fit:
    """`party` is the role of the other side of the deal, and `topic` is from `topic_of`."""
    if not (name.key.look and name.words and slot.words):
        return NO_FIT
    if not (is_of_its_kind(name, slot) and is_the_same_partys(name, slot, party)):
        return NO_FIT
    both = _Comparison(name, slot, topic)
    is_described = both.is_described()
    if both.is_another_value() or not (is_described or both.is_named_alike()):
        return NO_FIT
    score = LEAST + (_HIGHEST_COST - both.cost(is_described)) * _STEP
    return Fit(score, RELATED, tentative=bool(both.outside))


def is_of_its_kind(name: Name, slot: Slot) -> bool:
    if slot.shape.is_table or not kinds_agree(name, slot) or not slot.takes(name.key.look):
        return False
    if signs := _SIGNS.get(name.key.look):
        shown = slot.meaning.terms | terms_of(slot.description) | terms_of(slot.shape.format)
        if signs.isdisjoint(shown):
            return False
    takes_either = slot.is_id and "reference" in slot.meaning.terms
    if ("id" in name.meaning.terms) != slot.is_id and not takes_either:
        return False
    if name.is_amount and not _NO_AMOUNTS.isdisjoint(slot.words):
        return False
    if name.key.look == "words" and slot.words[-1] in ("amount", "price"):
        return False
    return slot.shape.types != {"boolean"} or name.key.kind == "boolean"


def is_the_same_partys(name: Name, slot: Slot, party: str | None) -> bool:
    field, place = meanings(name, slot)
    is_settled = field.concept and place.concept and not (field.vague or place.vague)
    if (is_settled and field.concept != place.concept) or role_penalty(field, place, party) is None:
        return False
    is_the_documents = field.concept and not field.role and not is_party_fact(field.concept)
    return not (place.role and is_the_documents) or field.concept in OF_EITHER_PARTY


class _Comparison:
    """What a field's name and a place's have in common, and what each has left over."""

    def __init__(self, name: Name, slot: Slot, topic: Terms) -> None:
        self.name, self.slot = name, slot
        self.ours = ours = frozenset(name.words) - PARTY_TERMS
        # In a record about a product, `product` is its name.
        is_the_thing = (
            len(ours) == 1 and ours <= topic & listed_terms("things") and name.key.look == "words"
        )
        if name.meaning.concept == "name" or not ours or (is_the_thing and slot.words == ("name",)):
            self.ours = ours = ours | {"name"}
        self.theirs = theirs = frozenset(slot.words) - PARTY_TERMS
        self.said = terms_of(slot.description)
        self.given = given = given_at(slot, topic)
        # A record's title is its name.
        alike = {"name", "title"} if theirs == {"title"} and ours - topic == {"name"} else set()
        # A shipping price is a shipping fee, though a price is no fee.
        is_of_the_same = ours & slot.meaning.terms - GENERIC - given
        is_all_there_is = ours == {"price"} and theirs == {"amount"} and slot.inevitable
        if ours & MONEY and theirs & MONEY and (is_of_the_same or is_all_there_is):
            alike |= MONEY
        self.near = with_kin(ours | name.meaning.terms) | alike
        """What the field's name may stand for."""
        self.wide = with_kin(slot.meaning.terms | (theirs or {"name"})) | alike
        """What the place's may."""
        self.anchors = ours & self.wide - _FILLERS
        self._ours_known = self.wide | with_kin(slot.subject) | self.said | given
        self.extra = _unexplained(ours, self._ours_known)
        self.lacking = _unexplained(theirs, self.near | given)
        self.outside = slot.within - PARTY_TERMS - self.near - given - {"address"}
        """Of the objects around the place."""

    def is_another_value(self) -> bool:
        slot, role = self.slot, self.name.meaning.role
        left = self.ours - self._ours_known, self.theirs - self.near - self.given
        if all(terms & _SUFFIXES for terms in left):
            return True  # An amount is not a code, whatever both are of.
        if self.name.meaning.concept == "description" and left[1] & {"code", "number"}:
            return True
        if self.name.meaning.is_number and "company" in self.theirs:
            return True
        kinds = listed_terms("topics") | listed_terms("things")
        if (self.ours - self.wide - self.said) & kinds and (self.theirs - self.near) & kinds:
            return True  # Nor is an item's number an order's.
        decisive = QUALIFIERS | listed_terms("qualifiers")
        if self.anchors <= GENERIC | {"payment", "paid", "due"}:
            decisive |= listed_terms("mild")
        if self.anchors & {"bank", "holder"}:
            decisive -= {"bank", "account"}
        if "price" in self.ours & self.theirs:
            decisive -= {"unit"}
        if role and "private" in self.theirs:
            decisive |= {"private"}  # What is meant for the customer is not private.
        if self.name.key.sources:
            decisive -= {"contact_person"} - slot.meaning.terms
        is_personal = is_party_fact(slot.own_meaning.concept) or "name" in slot.words
        is_main = role != "seller" and "delivery" not in slot.meaning.terms
        if is_main and (is_personal or "address" in slot.within):
            decisive -= {"billing"}  # An address that is not said to be another is the main one.
        return not decisive.isdisjoint(self.extra | self.lacking | self.outside)

    def is_described(self) -> bool:
        """Whether the description has all of the field's words, and is about such a value."""
        field, slot, said = self.name.meaning, self.slot, self.said
        telling, subject = self.ours - self.given, slot.subject - _FILLERS
        if self.extra or not telling & said or not telling <= said | slot.within:
            return False
        if subject & QUALIFIERS - field.terms and "company" not in self.ours & slot.subject:
            return False
        if telling <= GENERIC and not field.terms <= said:
            return False
        if self.ours <= GENERIC and not subject <= GENERIC | PARTY_TERMS:
            return False
        if field.role and field.role not in said | slot.meaning.terms:
            return False
        is_cited = len(field.terms & said) > 1 and (slot.meaning.vague or not slot.meaning.concept)
        return is_cited or (telling <= subject and len(subject) <= _LONGEST_SUBJECT)

    def is_named_alike(self) -> bool:
        """The last word says what a value is: a `project_manager` is no `project`."""
        slot, field, place = self.slot, self.name.meaning, self.slot.meaning
        if not self.anchors or self.name.words[-1] in self.extra:
            return False
        # The allowed values show whether a `flag` is a `flag_colour`.
        if slot.words[-1] in self.lacking and not slot.shape.choices:
            return False
        heads = self.near | {"company"} if field.concept == "name" else self.near
        if self.theirs and self.theirs.isdisjoint(heads):
            return False
        if len(self.extra) + len(self.lacking) > 1 or (self.extra and slot.is_id):
            return False
        # A `work_email` is an email address, but a `tax_rule_number` is not the tax number.
        is_specific = self.theirs and place.concept not in _ROOMY and not place.vague
        if is_specific and (
            self.extra or self.ours.isdisjoint(place.terms | slot.subject | {"name"})
        ):
            return False
        return not self.anchors <= GENERIC or self._generic_holds()

    def _generic_holds(self) -> bool:
        """`refund_amount` is a refund's amount, but `deposit_amount` need not be the amount."""
        slot, field, place = self.slot, self.name.meaning, self.slot.meaning
        if self.ours - self.given - self.wide - with_kin(slot.subject):
            return False
        if self.outside and not (slot.inevitable and self.ours & {"amount", "total"}):
            return False
        if field.role and field.role not in with_kin(place.terms):
            return "recipient" in field.terms and "delivery" in slot.within
        if place.role and not field.role and not self.ours <= GENERIC | _FILLERS:
            return False
        if self.lacking - ({"unit"} if "price" in self.ours else set()):
            return slot.inevitable and self.ours <= GENERIC - {"id", "number", "code", "name"}
        if slot.words == ("id",) and not slot.within:
            return False
        is_a_party = field.concept == "name" and not field.vague
        return not is_a_party or (not slot.column and not self.theirs & {"title"})

    def cost(self, is_described: bool) -> int:
        """How far apart the names are, which only decides between the places of one field."""
        ours, theirs, given = self.ours, self.theirs, self.given
        cost = len(ours - theirs - self.slot.within - given) + len(theirs - ours - given)
        cost += len(self.outside) + 2 * len(self.extra)
        cost += 0 if is_described else 2 * len(self.lacking) + 1
        cost += self.name.meaning.role != self.slot.meaning.role
        return cost + (self.name.key.look == "words" and bool((theirs - ours) & {"code", "number"}))


def given_at(slot: Slot, topic: Terms) -> Terms:
    """The terms that go without saying at this place."""
    terms = topic | slot.context | _FILLERS
    implied = {
        "paid": "payment" in terms,
        "sale": "price" in slot.words and "sale" not in slot.words,
        "variant": "item" in terms,
        "id": slot.shape.choices,
    }
    return terms.union(term for term, holds in implied.items() if holds)


def _unexplained(terms: Terms, known: Terms) -> Terms:
    """A suffix, as in `city_name`, needs no explanation once something more telling has one."""
    left = terms - known
    return left - _SUFFIXES if (terms & known) - GENERIC - _FILLERS else left
