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

from alfred_mapper.matching import LEAST, NO_FIT, Fit, Name, kinds_agree, meanings, role_penalty
from alfred_mapper.slots import QUALIFIERS, Slot
from alfred_shared.concepts import PARTY_TERMS, Terms, is_party_fact, terms_of

RELATED = "related name"

_GENERIC = frozenset(
    {"id", "number", "code", "date", "amount", "total", "value", "name", "price", "rate"}
)
"""Too common to tie two names together, unless nothing else is in the way."""
_FILLERS = frozenset({"default", "detail", "minor", "vat", "document", "1", "company", "internal"})
_SUFFIXES = frozenset({"name", "value", "text", "code", "number", "amount", "date", "period"}) | {
    "title"
}
_SIGNS = {
    "date": frozenset({"date", "period", "start", "end", "due", "expiry", "from", "to"}),
    "email": frozenset({"email", "recipient", "from", "to"}),
    "url": frozenset({"url", "website"}),
}
"""A value that looks so goes only to a place that shows one of these terms."""
_HIGHEST_COST = 20


@cache
def _listed() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "relations.toml").read_text("utf-8"))


@cache
def _terms(key: str) -> Terms:
    return frozenset(_listed()[key].split())


@cache
def _kindred() -> dict[str, set[str]]:
    kin: dict[str, set[str]] = {}
    for first, *others in map(str.split, _listed()["kindred"]):
        kin.setdefault(first, set()).update(others)
        for other in others:
            kin.setdefault(other, set()).add(first)
    return kin


def _with_kin(terms: Terms) -> Terms:
    return terms.union(*(_kindred().get(term, ()) for term in terms))


def topic_of(names: Iterable[Name], slots: list[Slot]) -> Terms:
    """What the record is about: what its schema says, else what most of the names do."""
    if said := _terms("topics") & frozenset().union(*(slot.context for slot in slots)):
        return said
    about = [n.meaning.terms for n in names if not n.key.sources and n.key.kind != "table"]
    about += [frozenset(slot.words) for slot in slots if len(slot.path) == 1 and slot.required]
    counts = Counter(t for terms in about if "id" not in terms for t in terms & _terms("topics"))
    if "invoice" in counts and "credit" not in counts:
        return frozenset({"invoice"})
    most = max(counts.values(), default=0)
    leading = frozenset(topic for topic, count in counts.items() if count == most)
    return leading if most > 1 or leading.isdisjoint(QUALIFIERS) else frozenset()


def related(name: Name, slot: Slot, party: str | None, topic: Terms) -> Fit:
    """`party` is the role of the other side of the deal, and `topic` is from `topic_of`."""
    if not (name.key.look and name.words and slot.words and _may_meet(name, slot, party)):
        return NO_FIT
    ours = frozenset(name.words) - PARTY_TERMS
    ours |= {"name"} if name.meaning.concept == "name" or not ours else set()
    own = frozenset(slot.words) - PARTY_TERMS
    named = slot.meaning.terms | (own or {"name"})
    around, said = slot.within - PARTY_TERMS, terms_of(slot.description)
    given = _given(slot, topic)
    near, wide = _with_kin(ours | name.meaning.terms), _with_kin(named)
    if (ours - wide - said - given) & _SUFFIXES and (own - near - given) & _SUFFIXES:
        return NO_FIT  # An amount is not a code, whatever both are of.
    extra = _unexplained(ours, wide | _with_kin(slot.subject) | said | given)
    lacking = _unexplained(own, near | given)
    outside = around - near - given - {"address"}
    anchors = ours & wide - _FILLERS
    if (extra | lacking | outside) & _qualifiers(name, slot, anchors):
        return NO_FIT
    is_described = _is_described(name, ours - given, slot) and not extra
    if not is_described:
        # The allowed values show whether a `flag` is a `flag_colour`.
        is_headless = name.words[-1] in extra or (
            slot.words[-1] in lacking and not slot.shape.choices
        )
        is_headless |= bool(own) and own.isdisjoint(
            near | ({"company"} if name.meaning.role else set())
        )
        if not anchors or is_headless or len(extra) + len(lacking) > 1:
            return NO_FIT
        if anchors <= _GENERIC and not _generic_holds(name, slot, ours - own - given, lacking):
            return NO_FIT
        if anchors <= _GENERIC and outside and not (slot.inevitable and ours & {"amount", "total"}):
            return NO_FIT
    cost = len(ours - own - around - given) + len(own - ours - given) + len(outside)
    cost += 2 * len(extra) + (0 if is_described else 2 * len(lacking) + 1)
    cost += name.meaning.role != slot.meaning.role
    cost += name.key.look == "words" and not (own - ours).isdisjoint(("code", "number"))
    return Fit(LEAST + (_HIGHEST_COST - cost) / 1000, RELATED, tentative=bool(outside))


def _given(slot: Slot, topic: Terms) -> Terms:
    """The terms that go without saying at this place."""
    terms = topic | slot.context | _FILLERS
    implied = {"paid": "payment" in terms, "sale": "price" in slot.words, "id": slot.shape.choices}
    return terms.union(term for term, holds in implied.items() if holds)


def _unexplained(terms: Terms, known: Terms) -> Terms:
    """A suffix, as in `city_name`, needs no explanation once something more telling has one."""
    left = terms - known
    return left - _SUFFIXES if (terms & known) - _GENERIC - _FILLERS else left


def _may_meet(name: Name, slot: Slot, party: str | None) -> bool:
    field, place = meanings(name, slot)
    if slot.shape.is_table or not kinds_agree(name, slot) or not slot.takes(name.key.look):
        return False
    if (sign := _SIGNS.get(name.key.look)) and not sign & _signs_of(slot):
        return False
    if ("id" in field.terms) != slot.is_id and not (slot.is_id and "reference" in place.terms):
        return False
    if name.is_amount and slot.words[-1] in ("code", "type", "name", "number"):
        return False
    if slot.shape.types == {"boolean"} and name.key.kind != "boolean":
        return False
    is_settled = field.concept and place.concept and not (field.vague or place.vague)
    if is_settled and field.concept != place.concept:
        return False
    if {field.role, place.role} == {"seller", "buyer"} or role_penalty(field, place, party) is None:
        return False
    return not (
        place.role and not field.role and field.concept and not is_party_fact(field.concept)
    )


def _signs_of(slot: Slot) -> Terms:
    return slot.meaning.terms | terms_of(slot.description) | terms_of(slot.shape.format)


def _qualifiers(name: Name, slot: Slot, anchors: Terms) -> Terms:
    """The terms that would make the field another value than the place takes."""
    terms = QUALIFIERS | _terms("qualifiers")
    if anchors <= _GENERIC | {"payment", "paid", "due"}:
        terms |= _terms("mild")
    is_personal = is_party_fact(slot.own_meaning.concept) or "name" in slot.words
    is_personal |= "address" in slot.within
    if is_personal and name.meaning.role != "seller":
        terms -= {"billing"}  # An address that is not said to be another is the main one.
    return terms - {"bank", "account"} if anchors & {"bank", "holder"} else terms


def _is_described(name: Name, telling: Terms, slot: Slot) -> bool:
    """Whether the description has all of the field's words, and is about such a value."""
    said = terms_of(slot.description)
    if not telling or not telling <= said | slot.within or not telling & said:
        return False
    if telling <= _GENERIC and not name.meaning.terms <= said:
        return False
    if slot.subject & QUALIFIERS - name.meaning.terms:
        return False
    if name.meaning.role and name.meaning.role not in said | slot.meaning.terms:
        return False
    is_cited = (
        len(name.meaning.terms) > 1
        and len(name.meaning.terms & said) > 1
        and (slot.meaning.vague or not slot.meaning.concept)
    )
    return is_cited or (telling <= slot.subject and len(slot.subject - _FILLERS) <= 3)


def _generic_holds(name: Name, slot: Slot, further: Terms, lacking: Terms) -> bool:
    """`refund_amount` is the amount of a refund, but `deposit_amount` need not be the amount."""
    field, place = name.meaning, slot.meaning
    if further - _with_kin(slot.within.union(slot.words, slot.subject)):
        return False
    if field.role and field.role not in _with_kin(place.terms):
        return "recipient" in field.terms and "delivery" in slot.within
    if lacking:
        return slot.inevitable and not field.terms & {"id", "number", "code", "name"}
    return field.concept != "name" or field.vague or ("name" in slot.words and not slot.column)
