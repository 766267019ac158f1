"""Fields and a schema in, a validated body out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from rapidfuzz.fuzz import ratio

from alfred_mapper.build.answers import pairings_from
from alfred_mapper.build.body import Builder
from alfred_mapper.build.decision_log import BODY, Ledger
from alfred_mapper.build.explicit_body import given_body
from alfred_mapper.build.resolve_value import Leaves
from alfred_mapper.build.undeclared import DeclaredKeys
from alfred_mapper.convert.casts import Caster
from alfred_mapper.doctypes.trade.derivations import DERIVATIONS, Header, derivations_of
from alfred_mapper.doctypes.trade.parties import other_party
from alfred_mapper.inputs.input_values import Facts
from alfred_mapper.inputs.target_fields import Slot, slots_of
from alfred_mapper.matching.by_value_type import choices_met
from alfred_mapper.matching.plan import Brief, Plan, Planner
from alfred_mapper.unplaced import as_unplaced, spare_fields
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.mapping import Mapped, Pin, Question, Target
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.doctypes.trade.fields import MONEY
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.schema.validation import SchemaViolation, Validator
from alfred_shared.schema.view import SchemaView

PLANS_KEPT = 128
NO_PAIRINGS = Pairings()
_SIDES = frozenset({"purchase", "sale", "seller", "buyer"})


@dataclass
class Advice:
    """What the model said about one plan."""

    hints: dict[str, str] = field(default_factory=dict)
    """Fields by the pointer of the place that they fill."""
    words: dict[str, dict[str, Json]] = field(default_factory=dict)
    asked: set[tuple[str, str]] = field(default_factory=set)
    tried: set[tuple[str, str]] = field(default_factory=set)


class Mapper:
    """For one schema. It keeps the compiled validator and a plan for each set of fields."""

    def __init__(self, schema: Json) -> None:
        self.validator = Validator(schema)
        self.shape = SchemaView(schema)
        self.plan = lru_cache(PLANS_KEPT)(self._plan)
        self.advice = lru_cache(PLANS_KEPT)(lambda _: Advice())

    @cached_property
    def slots(self) -> list[Slot]:
        return slots_of(self.shape)

    def _plan(self, brief: Brief) -> Plan:
        return Planner(self.shape, self.slots, brief).plan()

    def brief(
        self, facts: Facts, target: Target, purpose: str, advice: Advice | None, pairings: Pairings
    ) -> Brief:
        settings = dict.fromkeys(target.pins) | {k: r.field for k, r in target.rules.items()}
        return Brief(
            facts.keys,
            other_party(facts, target, purpose, self._side),
            tuple(settings.items()),
            target.required_only,
            tuple(advice.hints.items()) if advice else (),
            tuple(key for key, rule in target.rules.items() if rule.omit),
            choices_met(facts, self.slots),
            frozenset(derivations_of(facts.doctype).keys() - DERIVATIONS.keys()),
            tuple(pairings.fields.items()),
        )

    @cached_property
    def _side(self) -> frozenset[str]:
        """What the schema's own names say of whom it deals with."""
        near = [slot for slot in self.slots if slot.within <= {"seller", "buyer", "party"}]
        roles = {str(slot.meaning.role) for slot in near if slot.meaning.concept == "name"}
        return frozenset(roles.union(*(slot.context & _SIDES for slot in near)))

    def map(
        self,
        facts: Facts,
        target: Target,
        purpose: str = "",
        advice: Advice | None = None,
        pairings: Pairings = NO_PAIRINGS,
    ) -> Mapped:
        if target.given is not None:
            return self._given(facts, target, target.given, pairings)
        brief = self.brief(facts, target, purpose, advice, pairings)
        plan = self.plan(brief)
        suggested = Pairings(words=advice.words) if advice else NO_PAIRINGS
        leaves = Leaves(target, brief.party, _is_update(purpose), pairings, suggested)
        header = Header(facts, plan, facts.record)
        try:
            body = Builder(leaves).body(self.shape, plan, header)
        except ArithmeticError as error:
            raise Refused("bad_number", "An amount is too large to compute with.") from error
        if not target.required_only:
            leaves.ledger.warnings += _losses(header, leaves.ledger)
        spare = spare_fields(facts, leaves.ledger.used, blanks=leaves.is_update)
        answered = pairings_from(leaves.answered, spare, Caster(header, brief.party))
        filled = {d.pointer for d in leaves.ledger.decisions if d.source != "spec"}
        unplaced = tuple(
            as_unplaced(name, values[0]).but(candidates=self._candidates(name, filled))
            for name, values in spare.items()
            if name not in answered.fields
        )
        return self._validated(body, leaves.ledger).but(unplaced=unplaced, answered=answered)

    def _candidates(self, name: str, filled: set[str]) -> tuple[Candidate, ...]:
        free = (slot for slot in self.slots if pointers.join(slot.path) not in filled)
        found = (
            Candidate(
                value=pointers.join(s.path), label=s.description, score=ratio(name, s.name) / 100
            )
            for s in free
        )
        return tuple(sorted(found, key=lambda each: -(each.score or 0))[:3])

    def _given(self, facts: Facts, target: Target, given: Pin, pairings: Pairings) -> Mapped:
        ledger, answers = Ledger(), {at: pin.value for at, pin in target.pins.items()}
        keys = DeclaredKeys(pairings, answers)
        is_object = self.shape.is_object or self.shape.types == {"object"}
        value = {} if given.value is None and is_object else keys.of(given.value, self.shape)
        target = target.but(given=given.but(value=value))
        body = given_body(self.shape, self.slots, facts, target, ledger)
        spare = spare_fields(facts, (), blanks=False).items()
        why = "the call's arguments were given outright"
        unplaced = (*keys.unplaced.values(), *(as_unplaced(n, v[0], why) for n, v in spare))
        answered = Pairings(fields=keys.answered)
        return self._validated(body, ledger).but(unplaced=unplaced, answered=answered)

    def _validated(self, body: Json, ledger: Ledger) -> Mapped:
        questions = {question.pointer: question for question in ledger.questions}
        for fault in self.validator.faults(body):
            is_asked = any(pointers.is_within(asked, fault.pointer) for asked in questions)
            if not is_asked and not self._is_excused(fault, ledger):
                questions[fault.pointer] = _question(fault, body, ledger)
        return Mapped.model_construct(
            body=body,
            valid=not questions,
            decisions=tuple(ledger.decisions),
            warnings=tuple(dict.fromkeys(ledger.warnings)),
            missing=tuple(pointer for pointer, q in questions.items() if q.reason == "missing"),
            questions=tuple(questions.values()),
        )

    def _is_excused(self, fault: SchemaViolation, ledger: Ledger) -> bool:
        for pointer, keyword in ledger.excused:
            if (
                pointers.is_within(fault.pointer, pointer)
                if keyword is None
                else (pointer, keyword) == (fault.pointer, fault.keyword)
            ):
                return True
        return fault.keyword == "required" and self.shape.at(fault.pointer).read_only


@lru_cache(maxsize=256)
def _is_update(purpose: str) -> bool:
    terms = terms_of(purpose)
    return "update" in terms and "create" not in terms


def _question(fault: SchemaViolation, body: Json, ledger: Ledger) -> Question:
    fields = (each.field for each in ledger.decisions if each.pointer == fault.pointer)
    return Question(
        pointer=fault.pointer,
        reason="missing" if fault.keyword == "required" else "invalid",
        message=f"{fault.pointer or BODY}: {fault.message}.",
        value=pointers.find(body, fault.pointer),
        field=next(fields, None),
    )


def _losses(header: Header, ledger: Ledger) -> Iterator[str]:
    """What an approver should know that the API will not be told."""
    places = header.plan.places.keys() | (header.plan.lines.places if header.plan.lines else ())
    has_currency = any(decision.concept == "currency" for decision in ledger.decisions)
    if places & MONEY and header.currency and not (has_currency or ledger.questions):
        yield f"The body has no place for the currency, {header.currency}."
