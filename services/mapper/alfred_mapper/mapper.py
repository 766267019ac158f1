"""Fields and a schema in, a validated body out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from alfred_mapper.build.body import Builder
from alfred_mapper.build.decision_log import BODY, Ledger
from alfred_mapper.build.explicit_body import given_body
from alfred_mapper.build.resolve_value import Leaves
from alfred_mapper.doctypes.trade.derivations import DERIVATIONS, Header, derivations_of
from alfred_mapper.doctypes.trade.parties import other_party
from alfred_mapper.inputs.input_values import Facts
from alfred_mapper.inputs.target_fields import Slot, slots_of
from alfred_mapper.matching.by_value_type import choices_met
from alfred_mapper.matching.plan import Brief, Plan, Planner
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.mapping import Mapped, Question, Target
from alfred_shared.doctypes.trade.fields import MONEY
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.schema.validation import SchemaViolation, Validator
from alfred_shared.schema.view import SchemaView

PLANS_KEPT = 128
_SIDES = frozenset({"purchase", "sale", "seller", "buyer"})


@dataclass
class Advice:
    """What the model said about one plan."""

    hints: dict[str, str] = field(default_factory=dict)
    """Fields by the pointer of the place that they fill."""
    translations: dict[tuple[str, str], Json] = field(default_factory=dict)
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

    def brief(self, facts: Facts, target: Target, purpose: str, advice: Advice | None) -> Brief:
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
        )

    @cached_property
    def _side(self) -> frozenset[str]:
        """What the schema's own names say of whom it deals with."""
        near = [slot for slot in self.slots if slot.within <= {"seller", "buyer", "party"}]
        roles = {str(slot.meaning.role) for slot in near if slot.meaning.concept == "name"}
        return frozenset(roles.union(*(slot.context & _SIDES for slot in near)))

    def map(
        self, facts: Facts, target: Target, purpose: str = "", advice: Advice | None = None
    ) -> Mapped:
        if target.given is not None:
            ledger = Ledger()
            body = given_body(self.shape, self.slots, facts, target, ledger)
            if body is None and self.shape.is_object:
                return self._validated({}, ledger).but(body=None)
            return self._validated(body, ledger)
        brief = self.brief(facts, target, purpose, advice)
        plan = self.plan(brief)
        translations = advice.translations if advice else {}
        leaves = Leaves(target, brief.party, _is_update(purpose), translations)
        header = Header(facts, plan, facts.record)
        try:
            body = Builder(leaves).body(self.shape, plan, header)
        except ArithmeticError as error:
            raise Refused("bad_number", "An amount is too large to compute with.") from error
        if not target.required_only:
            leaves.ledger.warnings += _losses(header, leaves.ledger)
        return self._validated(body, leaves.ledger)

    def _validated(self, body: Json, ledger: Ledger) -> Mapped:
        questions = {question.pointer: question for question in ledger.questions}
        for fault in self.validator.faults(body):
            is_asked = any(_is_within(asked, fault.pointer) for asked in questions)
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
                _is_within(fault.pointer, pointer)
                if keyword is None
                else (pointer, keyword) == (fault.pointer, fault.keyword)
            ):
                return True
        return fault.keyword == "required" and self.shape.at(fault.pointer).read_only


@lru_cache(maxsize=256)
def _is_update(purpose: str) -> bool:
    terms = terms_of(purpose)
    return "update" in terms and "create" not in terms


def _is_within(pointer: str, outer: str) -> bool:
    return pointer == outer or pointer.startswith(outer + "/")


def _question(fault: SchemaViolation, body: Json, ledger: Ledger) -> Question:
    fields = (each.field for each in ledger.decisions if each.pointer == fault.pointer)
    return Question(
        pointer=fault.pointer,
        reason="missing" if fault.keyword == "required" else "invalid",
        message=f"{fault.pointer or BODY}: {fault.message}.",
        value=pointers.find(body, fault.pointer),
        field=next(fields, None),
    )


def with_unplaced(facts: Facts, targets: dict[str, Mapped]) -> dict[str, Mapped]:
    """Warn once, on the target that took the most, of each stated field that landed nowhere."""
    warnings = [
        f"The field {key[1:]} has no place in the request." for key in _unplaced(facts, targets)
    ]
    if not warnings or not targets:
        return targets
    main = max(targets, key=lambda name: len(targets[name].decisions))
    return targets | {main: targets[main].but(warnings=(*targets[main].warnings, *warnings))}


def _unplaced(facts: Facts, mapped: Mapping[str, Mapped]) -> Iterator[str]:
    """The fields that were stated outright and that no target took."""
    spare = [
        pointer
        for pointer, fact in facts.record.items()
        if not (fact.exact or fact.derivation or isinstance(fact.value, dict | None))
    ]
    if spare:
        taken = {d.field for m in mapped.values() for d in m.decisions if d.field}
        taken |= {q.field for m in mapped.values() for q in m.questions if q.field}
        sent = [d.value for m in mapped.values() for d in m.decisions if d.source == "derived"]
        joined = (
            key for key in facts.keys if key.sources and facts.record[key.pointer].value in sent
        )
        taken.update(source for key in joined for source in key.sources)
        for pointer in spare:
            field = str(facts.record[pointer].field)
            if not any(_is_within(each, field) or _is_within(field, each) for each in taken):
                yield pointer


def _losses(header: Header, ledger: Ledger) -> Iterator[str]:
    """What an approver should know that the API will not be told."""
    places = header.plan.places.keys() | (header.plan.lines.places if header.plan.lines else ())
    has_currency = any(decision.concept == "currency" for decision in ledger.decisions)
    if places & MONEY and header.currency and not (has_currency or ledger.questions):
        yield f"The body has no place for the currency, {header.currency}."
