"""Which properties could take a field at all, and the vetoes on placing it there unasked."""

import tomllib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain

from alfred_mapper.doctypes.trade.concepts import (
    holds_inside,
    is_another_partys,
    is_payers_account,
    stands_in,
)
from alfred_mapper.doctypes.trade.properties import in_a_payment
from alfred_mapper.inputs.field_names import FieldName
from alfred_mapper.inputs.target_fields import Path, Property
from alfred_shared.concepts import CURRENCY_TERMS, PARTY_TERMS, Terms, concept_type, is_party_fact
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS
from alfred_shared.schema.leaves import QUALIFIERS

OTHER_PARTY = "it is about another party"
UNRELATED = "the names have no word in common"
GENERIC = frozenset(
    {"id", "number", "code", "date", "amount", "total", "value", "name", "price", "rate", "type"}
)
"""These say what kind of value it is, but not of what."""
_FILLERS = frozenset({"default", "detail", "minor", "vat", "document", "1", "company", "internal"})
_IMPLIED = {"number": {"amount", "value"}, "words": {"name", "text"}, "code": {"code"}}
"""By a value's look, the terms that a property's name may add: `tip` is `tip.amount`."""
_ADDRESS_PARTS = frozenset({"street", "postal_code", "city", "country", "region", "state", "house"})
_TABLE = tomllib.loads((files(__package__) / "synonyms.toml").read_text("utf-8"))
_QUALIFIERS = QUALIFIERS.union(_TABLE["qualifiers"].split())
_OPPOSITES = [frozenset(pair.split()) for pair in _TABLE["opposites"]]


@dataclass(frozen=True)
class MatchContext:
    """What a comparison depends on besides the two names."""

    party: str | None = None
    """The role of the other side of the deal, where that is known."""
    topic: Terms = frozenset()
    """What the whole request is about, so that a refund's `refund_reason` is its `reason`."""
    required_only: bool = False
    choices_met: frozenset[tuple[Path, str]] = frozenset()
    """Each enumeration, with the fields whose value is one of its own."""


class NamePair:
    """A field and a property, with what their names share and what each has left over."""

    def __init__(self, name: FieldName, prop: Property, context: MatchContext) -> None:
        self.name, self.prop, self.context = name, prop, context
        field, wanted = self.field, self.wanted = in_a_payment(prop, name.meaning, prop.meaning)
        self.ours = ours = _content(name.words, field.concept, name.text)
        self.theirs = theirs = _content(prop.words, wanted.concept, prop.name)
        is_postal = ours & _ADDRESS_PARTS or is_party_fact(field.concept)
        around = prop.holder.within - PARTY_TERMS - ({"address"} if is_postal else set())
        topic = prop.context if name.is_read else prop.context | context.topic
        self.given = given = topic | _FILLERS | ({"paid"} if "payment" in topic else set())
        """The terms that go without saying."""
        self.extra = ours - with_synonyms(theirs | around) - given
        self.lacking = theirs - with_synonyms(ours) - given
        self.same_spelling = name.spelling in prop.spellings
        self.same_concept = field.concept is not None and field.concept == wanted.concept
        shared, differing = ours & (theirs | around), ours ^ (theirs | around)
        implied = _IMPLIED.get(name.key.look, set()) - ours if shared - GENERIC else set()
        if shared & {"currency", "country", "language"}:
            implied |= {"code"}
        self.same_terms = (
            bool(shared) and differing <= given | implied and len(differing & implied) < 2
        )
        self.outside = (
            around - with_synonyms(ours | field.terms) - prop.context - _FILLERS - implied
        )
        is_telling = bool(ours - GENERIC - given) and not self.outside
        self.same_described = is_telling and any(
            c - given == field.terms - given for c in prop.clauses[:1]
        )
        self.same_inside = bool(around) and not self.same_concept and holds_inside(field, prop)
        may_stand_in = name.is_read or not name.is_amount
        self.stands_in = may_stand_in and stands_in(field.concept, wanted.concept, prop.context)

    @property
    def is_same(self) -> bool:
        by_name = self.same_spelling or self.same_terms or self.same_described
        return by_name or self.same_concept or self.same_inside

    @property
    def fills_id(self) -> bool:
        """Whether the property takes an API's own id, and the field's name does not offer one."""
        terms = self.wanted.terms
        is_id = (self.prop.is_id or "id" in terms) and not self.prop.shape.choices
        is_printed = self.same_concept or (
            "reference" in terms & self.ours and not self.name.is_read
        )
        return is_id and "id" not in self.field.terms and not is_printed

    def veto(self) -> str:
        """Return why only a person or the LLM may pair the two, or nothing."""
        name, prop, field, wanted = self.name, self.prop, self.field, self.wanted
        if is_another_partys(field, prop, wanted, self.context.party):
            return OTHER_PARTY
        if name.is_read and is_payers_account(field, wanted, self.context.party):
            return OTHER_PARTY
        if self.fills_id and not (self.same_spelling and name.key.look in ("code", "number")):
            return "it takes the API's own id"
        if self.same_spelling:
            return ""
        if name.text == ADJUSTMENTS.name or (self.context.required_only and not prop.required):
            return "it is filled only under its own name"
        if _are_opposed(self) or len((field.terms | wanted.terms) & CURRENCY_TERMS) > 1:
            return "it means the opposite"
        if field.is_lines and prop.shape.is_table and not wanted.is_lines:
            return "its rows are not a document's lines"
        if field.is_kind and wanted.vague and not (field.vague or prop.shape.choices):
            return "it may be the type of anything"
        if self.same_concept or self.same_inside or self.stands_in:
            return ""
        is_clear = name.is_read or not (field.vague or wanted.vague)
        if field.concept and wanted.concept and is_clear and not (wanted.vague and self.same_terms):
            return "it means something else"
        is_theirs = field.role in (self.context.party or field.role, *prop.described)
        if (
            self.ours & self.theirs <= GENERIC
            and field.role not in (None, wanted.role)
            and not is_theirs
        ):
            return OTHER_PARTY
        if self.same_described:
            return ""
        differing = (self.extra - prop.described | self.lacking) & _QUALIFIERS | self.outside
        if "price" in self.ours:
            differing -= {"unit"}
        if differing:
            return f"only one of the names says {min(differing)!r}"
        if name.is_amount and prop.look == "id":
            return "an amount is not a code"
        is_apart = self.lacking - {"name"} or self.ours - self.extra - self.given <= GENERIC
        if (
            self.extra - prop.described
            and is_apart
            and not (prop.shape.choices or prop.shape.is_table)
        ):
            return f"it says nothing of {min(self.extra - prop.described)!r}"
        is_met = (prop.path, name.key.pointer) in self.context.choices_met
        said = with_synonyms(self.theirs | prop.within) | prop.described
        is_tied = is_met or prop.shape.is_table or not said.isdisjoint(self.ours)
        return "" if is_tied else UNRELATED


def can_take(prop: Property, name: FieldName) -> bool:
    """Return whether the property's type admits the field's value."""
    shape, key = prop.shape, name.key
    if key.kind == "table" or shape.is_table:
        return key.kind == "table" and (shape.is_array or not shape.types)
    if key.kind == "object":
        return shape.types <= {"object"} and not shape.choices
    if name.spelling in prop.spellings and not (name.is_read and name.meaning.concept):
        return True
    if name.meaning.is_lines:
        return shape.is_array
    if shape.types == {"object"} or shape.format == "binary" or (shape.is_array and name.is_amount):
        return False
    concept = name.meaning.concept
    if concept and concept == prop.meaning.concept:
        return True
    if name.is_read and concept:
        is_date = shape.format in ("date", "date-time")
        return shape.types != {"boolean"} and not (is_date and concept_type(concept) != "date")
    return prop.takes(key.look)


def topic_of(purpose: Terms, properties: Iterable[Property]) -> Terms:
    """Return the operation's terms, and those that a quarter of the descriptions share."""
    described = [prop.described for prop in properties if prop.described]
    counts = Counter(chain.from_iterable(described))
    common = {term for term, count in counts.items() if count >= max(3, len(described) / 4)}
    return (purpose | common - QUALIFIERS) - GENERIC


@lru_cache(maxsize=16384)
def with_synonyms(terms: Terms) -> Terms:
    return terms.union(*(_synonyms().get(term, ()) for term in terms))


@cache
def _synonyms() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for first, *others in map(str.split, _TABLE["synonyms"]):
        found.setdefault(first, set()).update(others)
        for other in others:
            found.setdefault(other, set()).add(first)
    return found


@lru_cache(maxsize=16384)
def _content(words: tuple[str, ...], concept: str | None, name: str) -> Terms:
    """Return a name's terms, without those that only say whose value it is."""
    terms = frozenset(words) - PARTY_TERMS
    if "price" in terms and "cost" in name.lower():
        terms |= {"purchase"}
    if terms & _ADDRESS_PARTS:
        terms -= {"address"}
    return terms | {"name"} if concept == "name" else terms or frozenset(words)


def _are_opposed(pair: NamePair) -> bool:
    ours, theirs = pair.field.terms | pair.ours, pair.wanted.terms | pair.theirs
    return any(len(o & ours) == len(o & theirs) == 1 and o <= ours | theirs for o in _OPPOSITES)
