"""Maps fields to a validated body for one schema."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from alfred_mapper.build.answers import pairings_from
from alfred_mapper.build.body import BodyBuilder
from alfred_mapper.build.decision_log import DecisionLog
from alfred_mapper.build.explicit_body import given_body
from alfred_mapper.build.questions import violated
from alfred_mapper.build.resolve_value import ValueResolver
from alfred_mapper.build.undeclared import DeclaredKeys
from alfred_mapper.convert.casts import Caster
from alfred_mapper.convert.enums import allowed_value
from alfred_mapper.doctypes.trade.derivations import DERIVATIONS, Header, derivations_of
from alfred_mapper.doctypes.trade.discounts import line_codings
from alfred_mapper.doctypes.trade.parties import other_party
from alfred_mapper.inputs.input_values import REQUESTED, Facts, FieldKey
from alfred_mapper.inputs.target_fields import Property, properties_of
from alfred_mapper.inputs.target_types import value_type_of
from alfred_mapper.matching.candidates import MatchContext, topic_of
from alfred_mapper.matching.plan import Plan, generic_path
from alfred_mapper.matching.plan_builder import PlanBuilder, PlanInput
from alfred_mapper.unplaced import as_unplaced, ranked, spare_fields
from alfred_shared.concepts import meaning_of, terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.mapping import Mapped, Pin, Question, Target
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.doctypes.trade.fields import MONEY
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.schema.validation import SchemaViolation, Validator
from alfred_shared.schema.view import SchemaView

PLANS_KEPT = 128
NO_PAIRINGS = Pairings()
_SIDES = frozenset({"purchase", "sale", "seller", "buyer"})
_WORD_LENGTHS = range(3, 40)
"""A shorter text is a code, which may be in any enumeration."""


class MappingTask(NamedTuple):
    """One target to fill."""

    facts: Facts
    target: Target
    purpose: str = ""
    pairings: Pairings = NO_PAIRINGS
    explain: bool = False
    """List the unplaced fields that the extractor read, too."""


class MappingAttempt(NamedTuple):
    """A result, with what the LLM needs to improve on it."""

    mapped: Mapped
    plan: Plan
    resolver: ValueResolver


@dataclass
class Advice:
    """What the LLM was asked about one set of fields, and what it chose."""

    pairings: Pairings = NO_PAIRINGS
    asked: set[tuple[str, str]] = field(default_factory=set)
    """Each property, with a field or a text that was offered for it."""


class Mapper:
    """Keeps a schema's compiled validator, and a plan for each set of fields."""

    def __init__(self, schema: Json) -> None:
        self.validator = Validator(schema)
        self.shape = SchemaView(schema)
        self.advice = lru_cache(PLANS_KEPT)(lambda _: Advice())
        self._plan = lru_cache(PLANS_KEPT)(
            lambda given: PlanBuilder(self.shape, given).plan(self.properties)
        )
        self._topic = lru_cache(PLANS_KEPT)(lambda text: topic_of(terms_of(text), self.properties))

    @cached_property
    def properties(self) -> list[Property]:
        return properties_of(self.shape)

    @cached_property
    def _side(self) -> frozenset[str]:
        """What the schema's own names say of whom it deals with."""
        near = [prop for prop in self.properties if prop.within <= {"seller", "buyer", "party"}]
        roles = {str(prop.meaning.role) for prop in near if prop.meaning.concept == "name"}
        return frozenset(roles.union(*(prop.context & _SIDES for prop in near)))

    def context(self, task: MappingTask) -> MatchContext:
        facts, target = task.facts, task.target
        keys = (key for key in facts.keys if key.look in ("words", "code") and not key.sources)
        texts = {key.pointer: str(facts.record[key.pointer].value) for key in keys}
        met = frozenset(
            (prop.path, pointer)
            for pointer, text in texts.items()
            for prop in (self.properties if len(text) in _WORD_LENGTHS else ())
            if allowed_value(text, prop.shape.items if prop.shape.is_array else prop.shape)
        )
        party = other_party(facts, target, task.purpose, self._side)
        return MatchContext(party, self._topic(task.purpose), target.required_only, met)

    def map(self, task: MappingTask) -> Mapped:
        if task.target.given is not None:
            return self._given(task.facts, task.target, task.target.given, task.pairings)
        return self.attempt(task).mapped

    def attempt(self, task: MappingTask, suggested: Pairings = NO_PAIRINGS) -> MappingAttempt:
        """Map the fields, with the LLM's `suggested` pairings beside the confirmed ones."""
        facts, target, context = task.facts, task.target, self.context(task)
        settings = dict.fromkeys(target.pins) | {at: r.field for at, r in target.rules.items()}
        paired = {"model": suggested.fields, "paired": task.pairings.fields}
        given = PlanInput(
            _keys_to_match(facts, target),
            context,
            tuple(settings.items()),
            tuple(pointer for pointer, rule in target.rules.items() if rule.omit),
            frozenset(derivations_of(facts.doctype).keys() - DERIVATIONS.keys()),
            tuple((*pair, rule) for rule, fields in paired.items() for pair in fields.items()),
        )
        plan, is_update = self._plan(given), _is_update(task.purpose)
        header = Header(facts, plan, facts.record)

        def build(codings: Mapping[int, Hashable]) -> tuple[Json, ValueResolver]:
            resolver = ValueResolver(target, context.party, is_update, task.pairings, suggested)
            try:
                return BodyBuilder(resolver, codings).body(self.shape, plan, header), resolver
            except ArithmeticError as error:
                raise Refused("bad_number", "An amount is too large to compute with.") from error

        body, resolver = build({})
        # Only a finished body shows how each line is booked.
        if target.shares_discounts and (codings := line_codings(resolver.log.decisions)):
            body, resolver = build(codings)
        log = resolver.log
        if not target.required_only:
            log.warnings += _losses(header, log)
        spare = spare_fields(facts, log.used, blanks=is_update, read=task.explain)
        answered = pairings_from(resolver.answered, spare, Caster(header, context.party))
        spare = {name: values for name, values in spare.items() if name not in answered.fields}
        unplaced = tuple(ranked(spare, plan, facts, log.decisions))
        mapped = self._validated(body, log).but(unplaced=unplaced, answered=answered)
        return MappingAttempt(mapped, plan, resolver)

    def _given(self, facts: Facts, target: Target, given: Pin, pairings: Pairings) -> Mapped:
        log, answers = DecisionLog(), {at: pin.value for at, pin in target.pins.items()}
        keys = DeclaredKeys(pairings, answers)
        is_object = self.shape.is_object or self.shape.types == {"object"}
        value = {} if given.value is None and is_object else keys.of(given.value, self.shape)
        target = target.but(given=given.but(value=value))
        body = given_body(self.shape, self.properties, facts, target, log)
        spare = spare_fields(facts, ()).items()
        why = "the call's arguments were given outright"
        unplaced = (*keys.unplaced.values(), *(as_unplaced(n, v[0], why) for n, v in spare))
        answered = Pairings(fields=keys.answered)
        return self._validated(body, log).but(unplaced=unplaced, answered=answered)

    def _validated(self, body: Json, log: DecisionLog) -> Mapped:
        questions = {question.pointer: question for question in log.questions}
        for fault in self.validator.faults(body):
            is_asked = any(pointers.is_within(asked, fault.pointer) for asked in questions)
            if not is_asked and not self._is_excused(fault, log):
                questions[fault.pointer] = self._question(fault, body, log)
        return Mapped.model_construct(
            body=body,
            valid=not questions,
            decisions=tuple(log.decisions),
            warnings=tuple(dict.fromkeys(log.warnings)),
            missing=tuple(pointer for pointer, q in questions.items() if q.reason == "missing"),
            questions=tuple(questions.values()),
        )

    def _question(self, fault: SchemaViolation, body: Json, log: DecisionLog) -> Question:
        path = generic_path(self.shape, fault.pointer)
        meanings = (prop.meaning for prop in self.properties if prop.path == path)
        meaning = next(meanings, None) or meaning_of(path[-1] if path else "", column="*" in path)
        expected = value_type_of(self.shape.at(fault.pointer), meaning)
        fields = (each.field for each in log.decisions if each.pointer == fault.pointer)
        return violated(fault, expected, pointers.find(body, fault.pointer), next(fields, None))

    def _is_excused(self, fault: SchemaViolation, log: DecisionLog) -> bool:
        for pointer, keyword in log.excused:
            if (
                pointers.is_within(fault.pointer, pointer)
                if keyword is None
                else (pointer, keyword) == (fault.pointer, fault.keyword)
            ):
                return True
        return fault.keyword == "required" and self.shape.at(fault.pointer).read_only


def _keys_to_match(facts: Facts, target: Target) -> tuple[FieldKey, ...]:
    """Return the fields' keys, without the tax and payment facts that only formulas read."""
    named = {rule.field for rule in target.rules.values()}
    aside = {
        pointers.join([each.name])
        for each in target.wanted
        if each.incidental and each.name in FACTS and each.name not in named and not each.fields
    }
    if not aside:
        return facts.keys
    return tuple(key for key in facts.keys if key.rank == REQUESTED or key.pointer not in aside)


@lru_cache(maxsize=256)
def _is_update(purpose: str) -> bool:
    terms = terms_of(purpose)
    return "update" in terms and "create" not in terms


def _losses(header: Header, log: DecisionLog) -> Iterator[str]:
    """Yield a warning if amounts are sent without their currency."""
    filled = header.plan.filled.keys() | (header.plan.lines.filled if header.plan.lines else ())
    has_currency = any(
        decision.concept == "currency"
        or (decision.source == "lookup" and "currency" in terms_of(decision.pointer))
        for decision in log.decisions
    )
    if filled & MONEY and header.currency and not (has_currency or log.questions):
        yield f"The body has no place for the currency, {header.currency}."
