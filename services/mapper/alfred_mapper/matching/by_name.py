"""How well a field's name fits a place in the schema, from 0 to a little over 1."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from alfred_mapper.doctypes.trade.concepts import OF_INVOICES, SAME_ANYWHERE, by_value, stands_in
from alfred_mapper.inputs.input_values import READ, Key
from alfred_mapper.inputs.target_fields import Slot
from alfred_shared.concepts import (
    CURRENCY_TERMS,
    PARTY_TERMS,
    Meaning,
    Terms,
    concept_type,
    is_party_fact,
    meaning_of,
    terms_in_order,
)
from alfred_shared.schema import pointers
from alfred_shared.schema.leaves import QUALIFIERS
from alfred_shared.text.normalise import compact
from alfred_shared.text.terms import as_bound

STATED = 1.1
"""A caller or a person used the API's own name."""
SAME_NAME = 1.0
SAME_MEANING = 0.9
CLOSE = 0.8
DESCRIBED = 0.7
WEAK = 0.6
LEAST = 0.5

_FILLERS = frozenset({"name", "amount", "value", "text", "default", "company", "minor", "vat"})
_SUFFIXES = _FILLERS | {"code", "number", "date", "rate", "total", "detail"}
_HEADS = frozenset({"id", "number", "code", "date", "amount", "total", "price", "rate", "type"})
_NOT_THE_MAIN = _HEADS | QUALIFIERS | {"cc", "bcc", "assignee", "approver", "manager", "emergency"}
_ADDRESS_PARTS = frozenset({"street", "postal_code", "city", "country", "region"})
_KINDRED = frozenset(
    frozenset(pair.split("/"))
    for pair in (
        *("state/status", "state/region", "title/subject", "title/name", "phone/mobile"),
        *("message/text", "message/note", "reason/note", "purpose/description", "url/website"),
        *("subject/summary", "title/summary", "text/description", "number/code", "sale/unit"),
        *("detail/message", "detail/text", "detail/description"),
    )
)
_HEADINGS = ("bezeichnung", "benennung", "designation")
_OPPOSITES = (
    {"our", "your"},
    {"purchase", "sale"},
    {"start", "end"},
    {"minimum", "maximum"},
    {"debit", "credit"},
)


class Fit(NamedTuple):
    score: float
    rule: str
    tentative: bool = False
    """It ignores the objects around the place, so it is no reason to ask for the rest of them."""


NO_FIT = Fit(0, "")


@dataclass(frozen=True)
class Name:
    """A field or a column, with what its name says."""

    key: Key
    column: bool = False

    @cached_property
    def text(self) -> str:
        return " ".join(pointers.split(self.key.pointer))

    @cached_property
    def _worded(self) -> str:
        return as_bound(self.text) if self.key.look == "date" else self.text

    @cached_property
    def spelling(self) -> str:
        return "/" if self.key.label else compact(self.text)

    @cached_property
    def words(self) -> tuple[str, ...]:
        words = self.key.label or terms_in_order(self._worded)
        is_title = len(words) > 1 and not self.column and self.spelling.endswith(_HEADINGS)
        return (*words[:-1], "name") if is_title and "service" not in words else words

    @cached_property
    def is_heading(self) -> bool:
        """It names a thing, and so yields the description to a field that describes the thing."""
        is_short = self.spelling.endswith(_HEADINGS) or (self.column and "item" in self.words[-1:])
        return is_short and self.meaning.concept == "description"

    @property
    def is_amount(self) -> bool:
        return concept_type(self.meaning.concept or "") == "number"

    @cached_property
    def meaning(self) -> Meaning:
        kind = self.key.kind
        if self.key.label:
            return meaning_of("", within=frozenset(self.key.label), column=self.column)
        meaning = meaning_of(self._worded, column=self.column)
        if shown := by_value(meaning, self.text, kind, self.key.look, column=self.column):
            return shown
        is_number = concept_type(meaning.concept or "") == "number"
        if kind == "object" or (kind == "boolean" and (is_number or meaning.concept == "name")):
            return Meaning(meaning.terms, None, meaning.role)
        return meaning


def fit(name: Name, slot: Slot, party: str | None) -> Fit:
    """`party` is the role of the other side of the deal, where that is known."""
    if not kinds_agree(name, slot):
        return NO_FIT
    if name.spelling in slot.spellings and name.key.rank > READ:
        return Fit(STATED, "same name")
    field, place = meanings(name, slot)
    penalty = role_penalty(field, place, party)
    if penalty is None:
        return NO_FIT
    penalty += 0.001 * len(slot.path)
    found = _by_meaning(field, place, slot)
    if (
        name.is_heading
        and (
            slot.words in (("name",), ("title",))
            or (slot.required and slot.words[1:] == ("name",) and not slot.column)
        )
        and not (place.role or slot.within)
    ):
        found = max(found, Fit(WEAK, "nearest meaning"))
    elif name.is_heading:
        penalty += 0.002
    if name.spelling in slot.spellings and "id" not in slot.meaning.terms - field.terms:
        agrees = field.concept == slot.meaning.concept or slot.meaning.concept is None
        found, penalty = Fit(SAME_NAME if agrees else CLOSE, "same name"), 0
    elif not (field.concept and field.concept == place.concept) and not slot.takes(name.key.look):
        return NO_FIT
    if found.score <= WEAK and slot.within - PARTY_TERMS and _may_sink(field, slot):
        inner = _by_meaning(field, slot.own_meaning, slot)
        found = max(found, Fit(inner.score - 0.25, inner.rule, tentative=not found.score))
    return found._replace(score=found.score - penalty) if found.score - penalty >= LEAST else NO_FIT


def meanings(name: Name, slot: Slot) -> tuple[Meaning, Meaning]:
    """The field's and the place's, as they are meant in this schema."""
    if slot.in_a_payment:
        return _in_a_payment(name.meaning), _in_a_payment(slot.meaning)
    return name.meaning, slot.meaning


def _in_a_payment(meaning: Meaning) -> Meaning:
    """The recipient of a payment is the seller, though an invoice's is the buyer."""
    if "recipient" not in meaning.terms:
        return meaning
    return meaning_of("", within=meaning.terms - PARTY_TERMS | {"seller"})


def kinds_agree(name: Name, slot: Slot) -> bool:
    shape, kind, concept = slot.shape, name.key.kind, name.meaning.concept
    if kind == "table" or shape.is_table:
        return kind == "table" and (shape.is_array or not shape.types)
    if kind == "object":
        return shape.types <= {"object"} and not shape.choices
    if name.spelling in slot.spellings and (name.key.rank > READ or concept is None):
        return True
    if kind == "boolean" and slot.meaning.concept == "name":
        return False
    if name.words == ("bank",) and "code" in slot.words:
        return False
    if name.meaning.is_lines:
        return shape.is_array
    if shape.types == {"object"} or shape.format == "binary":
        return False
    if shape.is_array and concept_type(concept or "") == "number":
        return False
    if len((name.meaning.terms | slot.meaning.terms) & CURRENCY_TERMS) > 1:
        return False
    ours, theirs = _sided(name.meaning.terms, name.text), _sided(slot.meaning.terms, slot.name)
    if any(
        len(pair & ours) == len(pair & theirs) == 1 and pair <= ours | theirs for pair in _OPPOSITES
    ):
        return False
    if concept and shape.types == {"boolean"}:
        return False
    if name.meaning.is_kind and slot.meaning.vague and not name.meaning.vague:
        return bool(shape.choices)
    is_date = shape.format in ("date", "date-time")
    return not (is_date and concept and concept_type(concept) != "date")


def _sided(terms: Terms, name: str) -> Terms:
    """A `cost` is a price that we pay."""
    return terms | {"purchase"} if "price" in terms and "cost" in name.lower() else terms


def role_penalty(field: Meaning, place: Meaning, party: str | None) -> float | None:
    """None if the field is about another party than the place."""
    if field.role == place.role:
        return -0.01 if field.role else 0
    if field.role in (None, "party"):
        return 0.04 if place.role in (party, "party", None) else 0.06
    if place.role not in (None, "party"):
        return None
    is_other_party = party in (None, field.role)
    return 0.03 if is_other_party or not is_party_fact(field.concept) else None


def _may_sink(field: Meaning, slot: Slot) -> bool:
    """Whether the field may fill a place inside an object that it says nothing about."""
    if field.concept is None:
        return not field.terms <= _HEADS
    if slot.within & QUALIFIERS - {"unit"}:
        return field.concept in _ADDRESS_PARTS and field.role is None
    if is_party_fact(field.concept):
        return field.role is None or slot.within <= {*PARTY_TERMS, "address", "billing"}
    if field.is_total and slot.inevitable and "amount" in slot.within:
        return True
    return field.concept in SAME_ANYWHERE or not (field.vague or slot.own_meaning.vague)


def _by_meaning(field: Meaning, place: Meaning, slot: Slot) -> Fit:
    ours, theirs = _content(field), _content(place)
    if field.concept and field.concept == place.concept:
        if field.concept == "name" and place.vague and field.role and "address" not in slot.within:
            return Fit(WEAK, "same meaning") if _names_the_party(slot) else NO_FIT
        vagueness = 0.03 * (field.vague + place.vague)
        return Fit(SAME_MEANING + 0.05 * (ours == theirs) - vagueness, "same meaning")
    if not ours or not theirs:
        return NO_FIT
    if ours - {"name"} == {"contact_person"} and theirs == {"name"} and "name" in slot.beside:
        # Beside a company, the bare `name` is a person's.
        return Fit(WEAK, "nearest meaning") if place.vague else NO_FIT
    if ours == theirs == {"number"} and field.role and not place.role:
        # In a record about a party, the bare `number` is the party's.
        return (
            NO_FIT
            if slot.beside & OF_INVOICES or not slot.beside & _ADDRESS_PARTS
            else Fit(WEAK, "same meaning")
        )
    context = slot.context | {"paid"} if "payment" in slot.context else slot.context
    if theirs < ours <= theirs | context and (place.vague or not place.concept):
        return Fit(SAME_MEANING - 0.05, "same meaning")
    if field.concept and place.concept:
        is_near = stands_in(field.concept, place.concept, slot.context)
        is_label = (
            (field.concept, place.concept) == ("description", "name")
            and place.vague
            and slot.required
        )
        return Fit(WEAK, "nearest meaning") if is_near or is_label else NO_FIT
    if ours == theirs:
        is_clear = field.role == place.role or not ours <= _HEADS
        return Fit(SAME_MEANING, "same meaning") if is_clear else NO_FIT
    return max(
        _by_terms(field, place, slot),
        _by_kindred_terms(field, place, slot),
        _by_description(field, place, slot),
    )


def _content(meaning: Meaning) -> Terms:
    terms = meaning.terms - PARTY_TERMS
    if terms & _ADDRESS_PARTS or "state" in terms:
        terms -= {"address"}
    terms = terms - {"detail"} or terms
    return terms or (frozenset({"name"}) if meaning.concept == "name" else terms)


def _names_the_party(slot: Slot) -> bool:
    """A bare `name` is the party's in a record about a party, and may be anything in an invoice."""
    return slot.required or not (
        slot.context & {"invoice", "document"} or slot.beside & OF_INVOICES
    )


def _by_terms(field: Meaning, place: Meaning, slot: Slot) -> Fit:
    ours, theirs = _content(field), _content(place)
    more, fewer = theirs - ours - slot.context, ours - theirs - slot.context
    shared = ours & theirs
    if not shared or (field.concept and field.role and not place.role):
        return NO_FIT
    if "name" in more ^ fewer and (more | fewer) & {"code", "number"}:
        return NO_FIT
    if "reference" in shared:
        more -= {"id"}
    if not shared <= _HEADS | _FILLERS:
        spare = _FILLERS if ours & _HEADS and theirs & _HEADS else _SUFFIXES
        if field.concept or place.concept:
            is_text = concept_type(field.concept or place.concept or "") == "text"
            spare = frozenset({"default", "value", "minor", *(("text", "code") if is_text else ())})
        if more | fewer <= spare:
            return Fit(CLOSE - 0.02 * len(more | fewer), "similar name")
    elif more | fewer <= {"value", "minor"} and field.role == place.role:
        return Fit(CLOSE, "similar name")
    if not slot.required or (more | fewer) & (QUALIFIERS | _HEADS) or (more and fewer):
        return NO_FIT
    # `ticket_subject` is the subject, but `deposit_amount` need not be the amount.
    is_open = not (
        slot.own_meaning.concept or "id" in shared or (field.concept and not field.vague)
    )
    is_plain = not shared & _HEADS if fewer else is_open
    return Fit(WEAK, "similar name") if is_plain and not field.role else NO_FIT


def _by_kindred_terms(field: Meaning, place: Meaning, slot: Slot) -> Fit:
    """Names that differ in one word, for another that often means the same."""
    ours, theirs = (_content(each) - slot.context or _content(each) for each in (field, place))
    if field.concept in ("email", "phone") and ours < theirs and not theirs & _NOT_THE_MAIN:
        return Fit(WEAK, "similar name") if not slot.within and not field.role else NO_FIT
    is_kindred = ours ^ theirs in _KINDRED and len(ours) == len(theirs)
    score = CLOSE if ours ^ theirs == {"number", "code"} and "item" in field.terms else WEAK + 0.05
    return Fit(score, "similar name") if is_kindred and not field.role else NO_FIT


def _by_description(field: Meaning, place: Meaning, slot: Slot) -> Fit:
    ours, theirs = _content(field), _content(place)
    if concept_type(field.concept or "") == "number" or (
        ours <= _HEADS | _FILLERS and not field.role
    ):
        return NO_FIT
    is_quoted = not field.concept and len(field.terms) > 1 and field.terms in slot.clauses[:1]
    if (place.concept and not (place.vague or is_quoted)) or (
        field.concept == "name" and theirs & _HEADS
    ):
        return NO_FIT
    if field.terms in slot.clauses[:1] and not slot.within - field.terms - slot.context:
        return Fit(CLOSE + 0.05, "description")
    wanted = field.terms - (_FILLERS if field.role else _FILLERS - {"name"}) or field.terms
    if "id" in theirs - ours or slot.within - field.terms - {*PARTY_TERMS, "address"}:
        return NO_FIT
    for clause, least in (*((clause, 0.6) for clause in slot.clauses[:2]), (slot.subject, 0.5)):
        said = clause - {"default"}
        is_named = wanted <= said | theirs and wanted & said
        is_other = (said | theirs) & QUALIFIERS - field.terms
        if is_named and not is_other and len(said & (field.terms | theirs)) >= least * len(said):
            return Fit(DESCRIBED, "description")
    return NO_FIT
