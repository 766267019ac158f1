"""Finds one property's value: from a pin, a rule, a field, a derivation, or else the schema."""

from dataclasses import dataclass, field, replace
from typing import Final

from alfred_mapper.build.answers import Answered, is_translatable, word_in
from alfred_mapper.build.decision_log import DecisionLog
from alfred_mapper.build.formulas import computed
from alfred_mapper.build.questions import quoted
from alfred_mapper.build.scope import Scope, contradicts, linked_facts, typed_blank
from alfred_mapper.convert.casts import Cast, Caster, CastError, table_entry
from alfred_mapper.doctypes.trade.concepts import ESSENTIAL, LINE_FACTS, ONLY_IN_LINES
from alfred_mapper.doctypes.trade.defaults import would_presume
from alfred_mapper.doctypes.trade.lines import Basis
from alfred_mapper.doctypes.trade.properties import PRICE_BASIS
from alfred_mapper.inputs.input_values import REQUESTED, UNIT_BESIDE, Fact, derived, dotted
from alfred_mapper.inputs.target_types import ValueType, value_type_of
from alfred_mapper.matching.plan import FIRM, PASSIVE, Link, Node
from alfred_shared.concepts import Meaning, is_party_fact, terms_of
from alfred_shared.config.profiles import ValueRule
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.mapping import NO_VALUE, MappingDecision, Pin, Target
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.doctypes import default_type, document_types
from alfred_shared.doctypes.trade.fields import MONEY
from alfred_shared.doctypes.trade.meanings import PLAIN_COLUMNS
from alfred_shared.doctypes.trade.sent import CELL
from alfred_shared.schema import pointers
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.schema.pointers import for_every_row
from alfred_shared.schema.view import SchemaView
from alfred_shared.values import parse_iban

ABSENT: Final = object()
Built = tuple[Json, int]
"""A value or `ABSENT`, and a priority that decides whether its optional parent object is sent."""

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}


@dataclass
class ValueResolver:
    target: Target
    party: str | None
    is_update: bool
    """An update gets no defaults or nulls, which would overwrite what the record holds."""
    confirmed: Pairings
    suggested: Pairings
    log: DecisionLog = field(default_factory=DecisionLog)
    answered: list[Answered] = field(default_factory=list)
    unknown_words: dict[tuple[str, str], SchemaView] = field(default_factory=dict)
    """By property and text: the enumeration that has no value for that text."""
    suggested_words: dict[str, dict[str, Json]] = field(default_factory=dict)
    """Those of the LLM's choices that were used."""

    def setting(self, node: Node, pointer: str) -> tuple[Pin | None, ValueRule | None]:
        """Return the property's pin and rule. One for its row beats one for every row."""
        pin = rule = None
        for key in sorted(node.settings, key=lambda key: -key.count(EVERY_ROW)):
            if key == pointer or _covers(key, pointer):
                pin, rule = self.target.pins.get(key, pin), self.target.rules.get(key, rule)
        return pin, rule

    def pinned(self, shape: SchemaView, node: Node, pointer: str, scope: Scope, pin: Pin) -> Built:
        if pin.later or pin.value is None:
            if pin.later:
                self.log.excused.append((pointer, None))
            return self.log.settle(pointer, pin.value, pin.origin, "set"), FIRM
        value = pin.value.strip() if isinstance(pin.value, str) else pin.value
        fact = Fact(value, pin.origin, exact=pin.origin != "person" and not pin.spoken)
        expected = _value_type(shape, node, self.setting(node, pointer)[1])
        try:
            cast = Caster(scope.header, self.party).cast(fact, expected, literal=not pin.spoken)
        except CastError as error:
            self.log.ask_invalid(pointer, expected, fact, error)
            return ABSENT, FIRM
        self._note(pointer, fact, cast, expected, "set", scope)
        linked = list(linked_facts(node, scope))
        if pin.origin == "person":
            overruled = linked[0][0] if linked else None
            self.answered.append(Answered(for_every_row(pointer), cast.value, expected, overruled))
        # Of two fields that fit alike, the answer says which one is meant.
        is_tie = any(contradicts(linked[0], *other) for other in linked[1:])
        for stated, _ in () if is_tie else linked:
            if pin.origin == "person" or str(stated.value) in (str(value), str(cast.value)):
                self.log.used += stated.carries
        return cast.value, FIRM

    def fill(
        self,
        shape: SchemaView,
        node: Node,
        pointer: str,
        scope: Scope,
        rule: ValueRule | None,
        required: bool,
    ) -> Built:
        expected = _value_type(shape, node, rule)
        try:
            if rule and rule.formula:
                fact, link = self._computed(shape, scope, rule.formula), None
            elif rule and rule.field:
                fact, link = self._ruled(node, scope, rule.field)
            else:
                fact, link = self._find(node, scope, expected)
        except _Undecided as undecided:
            self.log.ask_invalid(pointer, expected, undecided.fact, undecided.error, used=False)
            return ABSENT, FIRM
        if fact is None:
            if self.is_update and (blank := typed_blank(node, scope)):
                self.log.used += blank.carries
                return self.log.settle(pointer, blank.blank, "request", "same name"), FIRM
            if not self.is_update and would_presume(shape, node, scope):
                self.log.ask_missing(pointer, expected, _field_for(node))
                return ABSENT, PASSIVE if _is_companion(node) else FIRM
            return self._without_fact(expected, node, pointer, required)
        if _is_invalid_iban(fact) and not (required or rule):
            self.log.warnings.append(f"{pointer} is left out: the IBAN's check digits are wrong.")
            return ABSENT, PASSIVE
        priority = link.priority if link else PASSIVE if _is_companion(node) else FIRM
        try:
            cast = self._cast(fact, link, expected, scope, pointer)
        except CastError as error:
            return self._after_cast_error(fact, error, expected, node, pointer, required, priority)
        if cast.note == "chosen by the model":
            fact = replace(fact, uncertain=True)
        how = fact.derivation or (
            link.match.rule if link else "profile" if rule else "same meaning"
        )
        self._note(pointer, fact, cast, expected, how, scope)
        return cast.value, priority

    def _find(
        self, node: Node, scope: Scope, expected: ValueType
    ) -> tuple[Fact | None, Link | None]:
        found: tuple[Fact, Link] | None = None
        for fact, link in linked_facts(node, scope):
            if found is None:
                found = fact, link
            elif fact.value == found[0].value:
                self.log.used += fact.carries
            elif contradicts(found, fact, link):
                both = found[0].value, fact.value
                other, first = (dotted(each.field or "") for each in (fact, found[0]))
                why = f"{other} fits there as well as {first}"
                raise _Undecided(found[0], CastError("ambiguous", why, both))
        concept = node.concept
        if found and not concept:
            # Wherever a line's quantity goes, it must be the one that its price was restated for.
            concept = expected.meaning.concept or found[1].name.meaning.concept
        if scope.line and concept in scope.line.facts:
            restated = scope.line.facts[concept]
            return found if found and found[0] is restated else (restated, None)
        if found or not node.concept:
            return found or (None, None)
        if node.concept == PRICE_BASIS:
            return _basis_switch(scope.basis, expected), None
        if scope.line and node.concept != "currency":
            return None, None
        return scope.header.get(node.concept), None

    def _computed(self, shape: SchemaView, scope: Scope, formula: str) -> Fact | None:
        def in_document(name: str) -> Fact | None:
            return scope.header.facts.record.get(pointers.join([name]))

        def in_line(name: str) -> Fact | None:
            restated = scope.line.facts.get(name) if scope.line else None
            return restated or scope.record.get(pointers.join([name]))

        try:
            return computed(
                formula, self.target.wanted, in_document, in_line, untyped=not shape.keywords
            )
        except ValueError as error:
            raise _Undecided(Fact(None, "derived"), CastError("invalid", str(error))) from None

    def _ruled(self, node: Node, scope: Scope, name: str) -> tuple[Fact | None, None]:
        if scope.line and name in scope.line.facts:
            concept = node.prop.meaning.concept if node.prop else None
            is_variant = concept and name in PLAIN_COLUMNS.values() and concept.startswith(name[:5])
            return scope.line.facts.get(concept if concept and is_variant else name), None
        key = name if name.startswith("/") else pointers.join([name])
        for each in (scope, scope.outer):
            if each and (fact := each.record.get(key)) and fact.value is not None:
                return fact, None
        return None if name in ONLY_IN_LINES else scope.header.get(name), None

    def _cast(
        self, fact: Fact, link: Link | None, expected: ValueType, scope: Scope, pointer: str
    ) -> Cast:
        if expected.is_free_text and fact.exact and isinstance(fact.value, str) and not fact.doubt:
            return Cast(fact.value)
        caster = Caster(scope.header, self.party)
        if expected.rule and expected.rule.table is not None and not fact.doubt:
            listed = Fact(
                table_entry(expected.rule.table, fact, scope.header), "profile", exact=True
            )
            value = (
                None if listed.value is None else caster.cast(listed, expected, literal=True).value
            )
            return Cast(value, "through the profile's table", translated=True)
        literal = False
        if link and expected.kind == "number":
            in_cents = "minor" in link.name.meaning.terms
            is_stated = link.match.is_certain and link.name.key.rank == REQUESTED
            literal = in_cents or (is_stated and not isinstance(fact.value, str))
            if in_cents and not expected.minor and (cents := scope.header.facts.number(fact)):
                amount = cents * scope.header.cent
                cast = caster.cast(derived(amount, "", fact), expected)
                return Cast(cast.value, "from minor units", translated=True)
        try:
            return caster.cast(fact, expected, literal=literal)
        except CastError:
            every = for_every_row(pointer)
            if (known := word_in(self.confirmed, every, fact)) is not None:
                return Cast(known, "as answered before", translated=True)
            if (chosen := word_in(self.suggested, every, fact)) is None:
                raise
            self.suggested_words.setdefault(every, {})[fact.value] = chosen
            return Cast(chosen, "chosen by the model", translated=True)

    def _after_cast_error(
        self,
        fact: Fact,
        error: CastError,
        expected: ValueType,
        node: Node,
        pointer: str,
        required: bool,
        priority: int,
    ) -> Built:
        """Ask, unless the property is optional and the booking is right without it."""
        shape, concept = expected.shape, expected.meaning.concept
        if expected.meaning.is_kind and fact.exact and _names_a_bill(fact):
            # The property is about some other kind of type.
            return self._without_fact(expected, Node(), pointer, required)
        if not fact.doubt and is_translatable(expected, fact.value) and shape.choices:
            self.unknown_words[for_every_row(pointer), fact.value] = shape
        is_stated = fact.origin in ("request", "person") or expected.rule is not None
        matters = (
            concept in ESSENTIAL
            or error.reason == "ambiguous"
            or not expected.meaning.terms.isdisjoint(("amount", "quantity", "price"))
            or fact.derivation == UNIT_BESIDE
        )
        if fact.doubt and not fact.derivation and concept not in MONEY:
            matters = concept == "currency"
        if required or is_stated or matters or shape.keywords.get("default") is not None:
            self.log.ask_invalid(pointer, expected, fact, error)
            return ABSENT, priority
        self.log.warnings.append(f"{pointer} is left out: {quoted(fact.value)}: {error.why}.")
        return ABSENT, PASSIVE

    def _without_fact(self, expected: ValueType, node: Node, pointer: str, required: bool) -> Built:
        log, shape, keywords = self.log, expected.shape, expected.shape.keywords
        may_add = required or not (self.is_update or self.target.required_only)
        if shape.fixed and (required or (may_add and "const" in keywords)):
            return log.settle(pointer, shape.choices[0], "spec", "constant"), PASSIVE
        default = keywords.get("default")
        has_default = default is not None and _suits(default, shape) and (required or default != [])
        if has_default and may_add and not node.contested:
            return log.settle(pointer, default, "spec", "default"), PASSIVE
        is_column = node.prop is not None and node.prop.column
        is_essential = node.prop is not None and node.prop.meaning.concept in ESSENTIAL
        if (required and (is_essential or not shape.nullable)) or (has_default and may_add):
            log.ask_missing(pointer, expected, _field_for(node))
            return ABSENT, PASSIVE
        if not (required or node.links):
            return ABSENT, PASSIVE
        shown = for_every_row(pointer) if is_column else pointer
        log.warnings.append(NO_VALUE.format(shown))
        if shape.nullable and may_add:
            return log.settle(pointer, None, "spec", "null for a missing value"), PASSIVE
        return ABSENT, PASSIVE

    def _note(
        self, pointer: str, fact: Fact, cast: Cast, expected: ValueType, how: str, scope: Scope
    ) -> None:
        if expected.pattern:
            self.log.excused.append((pointer, "format"))
        self.log.used += fact.carries
        is_table = expected.rule is not None and expected.rule.table is not None
        self.log.decisions.append(
            MappingDecision(
                pointer=pointer,
                value=cast.value,
                source=fact.origin,
                rule=f"{how}, {cast.note}" if cast.note else how,
                confidence=fact.confidence,
                field=fact.field,
                concept=None if is_table else self._concept(expected, scope),
                verbatim=fact.field is not None and not (fact.derivation or cast.translated),
                scale=cast.scale,
                uncertain=fact.uncertain,
            )
        )

    def _concept(self, expected: ValueType, scope: Scope) -> str | None:
        concept, role = expected.meaning.concept, expected.meaning.role
        if concept is None or concept == "currency":
            return concept
        if concept not in LINE_FACTS and is_party_fact(concept):
            role_name = role if role in ("seller", "buyer") else self.party
            return f"{role_name}_{concept}" if role_name else None
        if scope.plan.properties and scope.plan.properties[0].column:
            is_sole = PLAIN_COLUMNS.get(concept) not in scope.plan.filled
            return CELL + (PLAIN_COLUMNS.get(concept, concept) if is_sole else concept)
        return concept


class _Undecided(Exception):
    def __init__(self, fact: Fact, error: CastError) -> None:
        self.fact = fact
        self.error = error


def _value_type(shape: SchemaView, node: Node, rule: ValueRule | None) -> ValueType:
    expected = node.value_types.get(shape)
    if expected is None or expected.rule != rule:
        meaning = node.prop.meaning if node.prop else Meaning(frozenset())
        if node.prop and meaning.concept is None and node.concept:
            meaning = node.prop.own_meaning
        if meaning.concept is None and rule and rule.field in MONEY | {default_type().number}:
            meaning = replace(meaning, concept=rule.field)
        elif (
            meaning.concept is None
            and node.links
            and node.links[0].match.rule in ("model", "paired")
        ):
            meaning = replace(meaning, concept=node.links[0].name.meaning.concept)
        elif meaning.concept is None and node.links and node.links[0].name.is_amount:
            meaning = replace(meaning, terms=meaning.terms | {"amount"})
        expected = node.value_types[shape] = value_type_of(
            shape, meaning, rule, node.prop.name if node.prop else ""
        )
    return expected


def _field_for(node: Node) -> str | None:
    """Return the pointer of the field that lacks the property's value. A column has none."""
    if node.concept == "currency":
        return "/currency"
    if node.prop and node.prop.column:
        return None
    return node.links[0].name.key.pointer if node.links else node.contested


def _names_a_bill(fact: Fact) -> bool:
    return any(each.bills and each.name == fact.value for each in document_types().values())


def _is_invalid_iban(fact: Fact) -> bool:
    return fact.uncertain and fact.field == "/iban" and not parse_iban(str(fact.value))


def _is_companion(node: Node) -> bool:
    """Return whether it is the currency beside an amount, which is sent only with that amount."""
    return node.concept == "currency" and not (node.prop and node.prop.meaning.concept)


def _covers(key: str, pointer: str) -> bool:
    pairs = zip(key.split("/"), pointer.split("/"), strict=False)
    return all(wanted in (EVERY_ROW, token) for wanted, token in pairs)


def _suits(default: Json, shape: SchemaView) -> bool:
    """Return whether a default has the right type. Specs give "false" for a boolean."""
    kind = _JSON_TYPES.get(type(default), "object")
    types = shape.types | ({"integer"} if "number" in shape.types else set())
    return (not types or kind in types) and (not shape.choices or default in shape.choices)


def _basis_switch(basis: Basis | None, expected: ValueType) -> Fact | None:
    if basis is None:
        return None
    how = f"the line amounts are {basis}"
    if expected.kind == "boolean":
        return derived(basis in expected.meaning.terms, how)
    return derived(next(c for c in expected.shape.choices if terms_of(str(c)) == {basis}), how)
