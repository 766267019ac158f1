"""What remains once names have been compared: the value's kind, and one telling word in common.

Few fields and places are left by now, so less evidence will do. A word that changes the meaning
still rules a pair out, and a pair counts only if neither side has another as good.
"""

from alfred_mapper.convert.enums import by_meaning, by_spelling
from alfred_mapper.doctypes.trade.properties import PRICE_BASIS
from alfred_mapper.inputs.input_values import Facts
from alfred_mapper.inputs.target_fields import Path, Slot
from alfred_mapper.matching import by_synonym
from alfred_mapper.matching.by_name import LEAST, NO_FIT, Fit, Name
from alfred_mapper.matching.by_synonym import GENERIC, MONEY, listed_terms, with_kin
from alfred_shared.concepts import PARTY_TERMS, Terms, terms_of
from alfred_shared.doctypes.base import KIND
from alfred_shared.schema.leaves import QUALIFIERS
from alfred_shared.text.normalise import compact

LEFT_OVER = "only fitting place"

_IDENTIFIERS = frozenset({"number", "code", "key", "reference", "id"})
_SAYS_LITTLE = GENERIC | {"type", "status", "text", "period", "quantity", "unit", "line", "address"}
_OF_DEADLINES = frozenset({"due", "end", "expiry", "last"})
_SUMS = frozenset({"amount", "total", "fee"})
_COUNTED = MONEY | {"rate", "quantity"}
_OF_MANY_KINDS = frozenset({"currency", "country"})
_CLASSIFYING = frozenset({None, KIND.name, "payment_method"})
_WORD_LENGTHS = range(4, 40)
"""A shorter text is a code, which may be any list's."""
_STEP = 0.001


def left_over(name: Name, slot: Slot, party: str | None, topic: Terms) -> Fit:
    """`party` is the role of the other side of the deal, and `topic` is from `topic_of`."""
    if not (name.key.look and name.words and slot.words):
        return NO_FIT
    if _is_a_partys_account(name, slot):
        return Fit(LEAST + _STEP, LEFT_OVER, tentative=True)
    if _kind(name) != _kind_taken(slot, name):
        return NO_FIT
    if not (
        by_synonym.is_of_its_kind(name, slot) and by_synonym.is_the_same_partys(name, slot, party)
    ):
        return NO_FIT
    points = _evidence(name, slot, by_synonym.given_at(slot, topic))
    return Fit(LEAST + points * _STEP, LEFT_OVER, tentative=True) if points > 0 else NO_FIT


def choices_met(facts: Facts, slots: list[Slot]) -> tuple[tuple[Path, str], ...]:
    """Each enumeration, with the fields whose value is one of its own: `Express` is a service."""
    keys = [key for key in facts.keys if key.look == "words" and key.kind == "text"]
    texts = {key.pointer: str(facts.record[key.pointer].value) for key in keys if not key.sources}
    return tuple(
        (slot.path, pointer)
        for pointer, text in texts.items()
        if len(text) in _WORD_LENGTHS
        for slot in slots
        if len(slot.shape.choices) > 1 and slot.own_meaning.concept not in _OF_MANY_KINDS
        if by_spelling(text, slot.shape) or by_meaning(text, slot.shape)
    )


def by_its_value(name: Name, slot: Slot) -> Fit:
    """For a pair of `choices_met`. One thing's status need not be another's."""
    terms = name.meaning.terms
    is_other = (terms ^ slot.meaning.terms) & (QUALIFIERS | listed_terms("qualifiers"))
    if slot.meaning.concept == PRICE_BASIS and terms.isdisjoint(MONEY):
        return NO_FIT
    if is_other or name.meaning.concept not in _CLASSIFYING or "status" in terms:
        return NO_FIT
    return Fit(LEAST + _STEP, LEFT_OVER, tentative=True)


def _is_a_partys_account(name: Name, slot: Slot) -> bool:
    """A customer's number is an `account_number` that is described by a party and not by a bank."""
    role, said = name.meaning.role, terms_of(slot.description)
    if slot.words != ("account", "number") or said & {"bank", "iban"}:
        return False
    is_meant = "party" in said or (role == "buyer" and not said.isdisjoint(PARTY_TERMS))
    return bool(role) and is_meant and name.meaning.terms - PARTY_TERMS == {"number"}


def _kind(name: Name) -> str:
    if name.key.kind == "boolean":
        return "boolean"
    if name.key.look == "number" and name.words[-1] in _IDENTIFIERS:
        return "words"
    return name.key.look


def _kind_taken(slot: Slot, name: Name) -> str:
    shape = slot.shape
    if shape.types == {"boolean"}:
        return "boolean"
    if slot.is_date:
        return "date"
    if slot.words[-1] in _IDENTIFIERS and slot.words[0] != "number":
        return "words"
    if _is_numeric(slot):
        return "number"
    # A text may hold digits, but only a name that says so makes it a place for a sum.
    return "number" if _kind(name) == "number" and MONEY.isdisjoint(name.words) else "words"


def _is_numeric(slot: Slot) -> bool:
    return bool(slot.shape.types & {"number", "integer"}) or slot.words[-1] in _COUNTED | {"year"}


def _evidence(name: Name, slot: Slot, given: Terms) -> int:
    if _is_the_start(name, slot):
        return 1
    kind = _kind(name)
    ours = frozenset(name.words) - PARTY_TERMS
    theirs = frozenset(slot.words) - PARTY_TERMS
    said = terms_of(slot.description)
    near, known = with_kin(ours) | given, with_kin(theirs | slot.within) | said | given
    if "cash_discount" in ours & said:
        near |= {"discount"}
    if kind == "date" and ours & _OF_DEADLINES and ours - _OF_DEADLINES - GENERIC - given:
        near |= _OF_DEADLINES
        known |= _OF_DEADLINES if known & _OF_DEADLINES else set()
    if kind == "number" and ours & MONEY and theirs & MONEY:
        known |= MONEY
    extra, lacking = ours - known, theirs - near
    outside = slot.within - near - PARTY_TERMS - {"address"}
    decisive = QUALIFIERS | listed_terms("qualifiers") | listed_terms("mild")
    telling = ours & known - _SAYS_LITTLE - given
    is_described = bool(telling) and ours - given - GENERIC <= slot.subject | theirs
    is_described &= bool(telling & slot.subject)
    is_described &= kind == "boolean" or not slot.subject & decisive - near
    if extra & decisive or outside & (decisive - {"booking"} | listed_terms("things")):
        return 0
    if (lacking & decisive and not is_described) or not _has_the_same_owner(name, slot, said):
        return 0
    if not telling:
        return int(_is_the_sum(name, slot))
    if telling <= slot.within and not ours & theirs and not is_described:
        return 0
    if extra and lacking:
        return 0  # Each says something that the other does not.
    is_text = kind == "words" or (kind == "number" and not _is_numeric(slot))
    if is_text and not _has_the_same_head(name, slot, extra, lacking, is_described):
        return 0
    if kind == "number" and (extra | lacking) & _COUNTED and not is_described:
        return 0
    if telling.isdisjoint(with_kin(theirs | slot.within)) and not is_described:
        return 0
    return 10 + 3 * len(telling) - len(extra) - len(lacking) + is_described


def _has_the_same_owner(name: Name, slot: Slot, said: Terms) -> bool:
    role = name.meaning.role
    if role and "private" in slot.words:
        return False
    return role is None or role in said or slot.meaning.role is not None


def _has_the_same_head(name: Name, slot: Slot, extra: Terms, lacking: Terms, said: bool) -> bool:
    """A text shows no kind, so the last words must agree: a `project_manager` is no `project`."""
    if slot.meaning.concept and not slot.meaning.vague:
        return False
    return name.words[-1] not in extra and (said or slot.words[-1] not in lacking)


def _is_the_start(name: Name, slot: Slot) -> bool:
    """The bare `date` of something that must have a start is that start."""
    return (
        slot.inevitable and name.words == ("date",) and slot.meaning.terms - {"date"} == {"start"}
    )


def _is_the_sum(name: Name, slot: Slot) -> bool:
    """A `payout_amount` is the amount of a body that must have one, for want of any other."""
    is_needed = slot.required and not slot.column and slot.meaning.is_total
    is_plain = compact(slot.name) in ("amount", "value") and name.meaning.concept is None
    return is_needed and is_plain and name.words[-1] in _SUMS
