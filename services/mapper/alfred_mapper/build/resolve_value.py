"""The value of one place: from a pin, a rule, a field, a derivation, or else the schema."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Final

from alfred_mapper.build.answers import Answered, for_every_row, word_in
from alfred_mapper.build.decision_log import Ledger, quoted
from alfred_mapper.build.formulas import computed
from alfred_mapper.convert.casts import Cast, Caster, Unfit
from alfred_mapper.doctypes.trade.concepts import ESSENTIAL, LINE_FACTS, ONLY_IN_LINES
from alfred_mapper.doctypes.trade.derivations import Header
from alfred_mapper.doctypes.trade.lines import Basis, Line
from alfred_mapper.doctypes.trade.properties import PRICE_BASIS
from alfred_mapper.inputs.input_values import REQUESTED, UNIT_BESIDE, Fact, Record, derived
from alfred_mapper.inputs.target_types import Form, form_of
from alfred_mapper.matching.assignment import FIRM, PASSIVE, Link
from alfred_mapper.matching.by_name import STATED
from alfred_mapper.matching.plan import Node, Plan
from alfred_shared import values
from alfred_shared.concepts import Meaning, is_party_fact, terms_of
from alfred_shared.config.profiles import ValueRule
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.mapping import MappingDecision, Pin, Target
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.doctypes import default_type, document_types
from alfred_shared.doctypes.trade.fields import MONEY
from alfred_shared.doctypes.trade.meanings import PLAIN_COLUMNS
from alfred_shared.doctypes.trade.sent import CELL
from alfred_shared.schema import pointers
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.schema.view import SchemaView
from alfred_shared.text.normalise import compact

ABSENT: Final = object()
Built = tuple[Json, int]
"""A value or `ABSENT`, and how much it is a reason to send the object around it."""

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array"}


@dataclass(slots=True)
class Scope:
    """The facts at hand: the document's, or one row's."""

    plan: Plan
    record: Record
    header: Header
    line: Line | None = None
    outer: "Scope | None" = None
    basis: Basis | None = None


@dataclass
class Leaves:
    target: Target
    party: str | None
    is_update: bool
    """A default or a null in an update would overwrite what the record holds."""
    confirmed: Pairings
    suggested: Pairings
    ledger: Ledger = field(default_factory=Ledger)
    answered: list[Answered] = field(default_factory=list)

    def setting(self, node: Node, pointer: str) -> tuple[Pin | None, ValueRule | None]:
        """The pin and the rule for this very place. One for its row beats one for every row."""
        pin = rule = None
        for key in sorted(node.settings, key=lambda key: -key.count(EVERY_ROW)):
            if key == pointer or _covers(key, pointer):
                pin, rule = self.target.pins.get(key, pin), self.target.rules.get(key, rule)
        return pin, rule

    def pinned(self, shape: SchemaView, node: Node, pointer: str, scope: Scope, pin: Pin) -> Built:
        if pin.later or pin.value is None:
            if pin.later:
                self.ledger.excused.append((pointer, None))
            return self.ledger.settle(pointer, pin.value, pin.origin, "set"), FIRM
        value = pin.value.strip() if isinstance(pin.value, str) else pin.value
        fact = Fact(value, pin.origin, exact=pin.origin != "person" and not pin.spoken)
        form = _form(shape, node, self.setting(node, pointer)[1])
        try:
            cast = Caster(scope.header, self.party).cast(fact, form, literal=not pin.spoken)
        except Unfit as unfit:
            self.ledger.ask_unfit(pointer, fact, unfit)
            return ABSENT, FIRM
        self._note(pointer, fact, cast, form, "set", scope)
        linked = list(_linked(node, scope))
        if pin.origin == "person":
            overruled = linked[0][0] if linked else None
            self.answered.append(Answered(for_every_row(pointer), cast.value, form, overruled))
        for stated, _ in linked:
            if pin.origin == "person" or str(stated.value) in (str(value), str(cast.value)):
                self.ledger.used += stated.carries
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
        form = _form(shape, node, rule)
        try:
            if rule and rule.formula:
                fact, link = self._computed(shape, scope, rule.formula), None
            elif rule and rule.field:
                fact, link = self._ruled(node, scope, rule.field)
            else:
                fact, link = self._find(node, scope, form)
        except _Undecided as undecided:
            self.ledger.ask_unfit(pointer, undecided.fact, undecided.unfit)
            return ABSENT, FIRM
        if fact is None:
            if self.is_update and (blank := _typed_blank(node, scope)):
                self.ledger.used += blank.carries
                return self.ledger.settle(pointer, blank.blank, "request", "same name"), FIRM
            is_presumed = shape.fixed or shape.keywords.get("default") is not None
            if is_presumed and _lacks_currency(node, scope) and not self.is_update:
                self.ledger.ask_missing(pointer, shape.choices, "/currency")
                return ABSENT, PASSIVE if _is_companion(node) else FIRM
            return self._without_fact(shape, node, pointer, required)
        weight = link.weight if link else PASSIVE if _is_companion(node) else FIRM
        try:
            cast = self._cast(fact, link, form, scope, pointer)
        except Unfit as unfit:
            return self._unfit(fact, unfit, form, node, pointer, required, weight)
        if cast.note == "chosen by the model":
            fact = replace(fact, uncertain=True)
        how = fact.derivation or (link.fit.rule if link else "profile" if rule else "same meaning")
        self._note(pointer, fact, cast, form, how, scope)
        return cast.value, weight

    def _find(self, node: Node, scope: Scope, form: Form) -> tuple[Fact | None, Link | None]:
        found: tuple[Fact, Link] | None = None
        for fact, link in _linked(node, scope):
            if found is None:
                found = fact, link
            elif fact.value == found[0].value:
                self.ledger.used += fact.carries
            elif _contradicts(found, fact, link):
                both = found[0].value, fact.value
                why = f"{fact.field} fits there as well as {found[0].field}"
                raise _Undecided(found[0], Unfit("ambiguous", why, both))
        concept = node.concept or (form.meaning.concept if found else None)
        if scope.line and concept in scope.line.facts:
            restated = scope.line.facts[concept]
            return found if found and found[0] is restated else (restated, None)
        if found or not node.concept:
            return found or (None, None)
        if node.concept == PRICE_BASIS:
            return _basis_switch(scope.basis, form), None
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
            raise _Undecided(Fact(None, "derived"), Unfit("invalid", str(error))) from None

    def _ruled(self, node: Node, scope: Scope, name: str) -> tuple[Fact | None, None]:
        if scope.line and name in scope.line.facts:
            place = node.slot.meaning.concept if node.slot else None
            is_variant = place and name in PLAIN_COLUMNS.values() and place.startswith(name[:5])
            return scope.line.facts.get(place if place and is_variant else name), None
        key = name if name.startswith("/") else pointers.join([name])
        for each in (scope, scope.outer):
            if each and (fact := each.record.get(key)) and fact.value is not None:
                return fact, None
        return None if name in ONLY_IN_LINES else scope.header.get(name), None

    def _cast(self, fact: Fact, link: Link | None, form: Form, scope: Scope, pointer: str) -> Cast:
        if form.is_free_text and fact.exact and isinstance(fact.value, str) and not fact.doubt:
            return Cast(fact.value)
        caster = Caster(scope.header, self.party)
        if form.rule and form.rule.table is not None and not fact.doubt:
            listed = Fact(_look_up(form.rule.table, fact, scope.header), "profile", exact=True)
            value = None if listed.value is None else caster.cast(listed, form, literal=True).value
            return Cast(value, "through the profile's table", translated=True)
        literal = False
        if link and form.kind == "number":
            in_cents = "minor" in link.name.meaning.terms
            is_stated = link.fit.score == STATED and link.name.key.rank == REQUESTED
            literal = in_cents or (is_stated and not isinstance(fact.value, str))
            if in_cents and not form.minor and (cents := scope.header.facts.number(fact)):
                amount = cents * scope.header.cent
                cast = caster.cast(derived(amount, "", fact), form)
                return Cast(cast.value, "from minor units", translated=True)
        try:
            return caster.cast(fact, form, literal=literal)
        except Unfit:
            known = {"as answered before": self.confirmed, "chosen by the model": self.suggested}
            for note, pairings in known.items():
                chosen = word_in(pairings, for_every_row(pointer), fact)
                if chosen is not None:
                    return Cast(chosen, note, translated=True)
            raise

    def _unfit(
        self,
        fact: Fact,
        unfit: Unfit,
        form: Form,
        node: Node,
        pointer: str,
        required: bool,
        weight: int,
    ) -> Built:
        """Ask, unless the place is optional and the booking is right without it."""
        shape, concept = form.shape, form.meaning.concept
        if form.meaning.is_kind and fact.exact and _names_a_bill(fact):
            # The place is about some other kind of type.
            return self._without_fact(shape, Node(), pointer, required)
        is_stated = fact.origin in ("request", "person") or form.rule is not None
        matters = (
            concept in ESSENTIAL
            or unfit.reason == "ambiguous"
            or not form.meaning.terms.isdisjoint(("amount", "quantity", "price"))
            or fact.derivation == UNIT_BESIDE
        )
        if fact.doubt and not fact.derivation and concept not in MONEY:
            matters = concept == "currency"
        if required or is_stated or matters or shape.keywords.get("default") is not None:
            self.ledger.ask_unfit(pointer, fact, unfit)
            return ABSENT, weight
        self.ledger.warnings.append(f"{pointer} is left out: {quoted(fact.value)}: {unfit.why}.")
        return ABSENT, PASSIVE

    def _without_fact(self, shape: SchemaView, node: Node, pointer: str, required: bool) -> Built:
        ledger, keywords = self.ledger, shape.keywords
        may_add = required or not (self.is_update or self.target.required_only)
        source = node.links[0].name.key.pointer if node.links else node.contested
        if shape.fixed and (required or (may_add and "const" in keywords)):
            return ledger.settle(pointer, shape.choices[0], "spec", "constant"), PASSIVE
        default = keywords.get("default")
        has_default = default is not None and _suits(default, shape) and (required or default != [])
        if has_default and may_add and not node.contested:
            return ledger.settle(pointer, default, "spec", "default"), PASSIVE
        is_column = node.slot is not None and node.slot.column
        is_essential = node.slot is not None and node.slot.meaning.concept in ESSENTIAL
        if (required and (is_essential or not shape.nullable)) or (has_default and may_add):
            ledger.ask_missing(pointer, shape.choices, None if is_column else source)
            return ABSENT, PASSIVE
        if not (required or node.links):
            return ABSENT, PASSIVE
        place = _any_row(pointer) if is_column else pointer
        ledger.warnings.append(f"{place} is optional, and no value was found for it.")
        if shape.nullable and may_add:
            return ledger.settle(pointer, None, "spec", "null for a missing value"), PASSIVE
        return ABSENT, PASSIVE

    def _note(
        self, pointer: str, fact: Fact, cast: Cast, form: Form, how: str, scope: Scope
    ) -> None:
        if form.pattern:
            self.ledger.excused.append((pointer, "format"))
        self.ledger.used += fact.carries
        is_table = form.rule is not None and form.rule.table is not None
        self.ledger.decisions.append(
            MappingDecision(
                pointer=pointer,
                value=cast.value,
                source=fact.origin,
                rule=f"{how}, {cast.note}" if cast.note else how,
                confidence=fact.confidence,
                field=fact.field,
                concept=None if is_table else self._concept(form, scope),
                verbatim=fact.field is not None and not (fact.derivation or cast.translated),
                scale=cast.scale,
                uncertain=fact.uncertain,
            )
        )

    def _concept(self, form: Form, scope: Scope) -> str | None:
        concept, role = form.meaning.concept, form.meaning.role
        if concept is None or concept == "currency":
            return concept
        if concept not in LINE_FACTS and is_party_fact(concept):
            role_name = role if role in ("seller", "buyer") else self.party
            return f"{role_name}_{concept}" if role_name else None
        if scope.plan.slots and scope.plan.slots[0].column:
            is_sole = PLAIN_COLUMNS.get(concept) not in scope.plan.places
            return CELL + (PLAIN_COLUMNS.get(concept, concept) if is_sole else concept)
        return concept


class _Undecided(Exception):
    def __init__(self, fact: Fact, unfit: Unfit) -> None:
        self.fact = fact
        self.unfit = unfit


def _linked(node: Node, scope: Scope) -> Iterator[tuple[Fact, Link]]:
    """Yield the fields that are matched with the property and have a value."""
    for link in node.links:
        record = scope.outer.record if link.outer and scope.outer else scope.record
        if (fact := record.get(link.name.key.pointer)) and fact.value is not None:
            yield fact, link


def _typed_blank(node: Node, scope: Scope) -> Fact | None:
    """Return the null or empty value that a caller gave under the property's own name."""
    named = (link.name.key.pointer for link in node.links if link.fit.score >= STATED)
    return next((f for f in map(scope.record.get, named) if f and not f.exact), None)


def _lacks_currency(node: Node, scope: Scope) -> bool:
    """Return whether the property takes the currency of a document that shows none."""
    return node.concept == "currency" and scope.header.facts.from_document


def _form(shape: SchemaView, node: Node, rule: ValueRule | None) -> Form:
    form = node.forms.get(shape)
    if form is None or form.rule != rule:
        meaning = node.slot.meaning if node.slot else Meaning(frozenset())
        if node.slot and meaning.concept is None and node.concept:
            meaning = node.slot.own_meaning
        if meaning.concept is None and rule and rule.field in MONEY | {default_type().number}:
            meaning = replace(meaning, concept=rule.field)
        elif (
            meaning.concept is None and node.links and node.links[0].fit.rule in ("model", "paired")
        ):
            meaning = replace(meaning, concept=node.links[0].name.meaning.concept)
        elif meaning.concept is None and node.links and node.links[0].name.is_amount:
            meaning = replace(meaning, terms=meaning.terms | {"amount"})
        form = node.forms[shape] = form_of(
            shape, meaning, rule, node.slot.name if node.slot else ""
        )
    return form


def _names_a_bill(fact: Fact) -> bool:
    return any(each.bills and each.name == fact.value for each in document_types().values())


def _is_companion(node: Node) -> bool:
    """A currency beside an amount is sent only with that amount."""
    return node.concept == "currency" and not (node.slot and node.slot.meaning.concept)


def _covers(key: str, pointer: str) -> bool:
    pairs = zip(key.split("/"), pointer.split("/"), strict=False)
    return all(wanted in (EVERY_ROW, token) for wanted, token in pairs)


def _any_row(pointer: str) -> str:
    """One warning for a column, however many rows lack it."""
    head, row, tail = pointer.rpartition("/")[0].rpartition("/")
    return f"{head}/*/{pointer.rpartition('/')[2]}" if row and tail.isdecimal() else pointer


def _contradicts(first: tuple[Fact, Link], fact: Fact, link: Link) -> bool:
    ranks = first[1].name.key.rank, link.name.key.rank
    is_equal = ranks[0] == ranks[1] and first[1].fit.score - link.fit.score < 0.001
    return is_equal and first[0].value != fact.value


def _suits(default: Json, shape: SchemaView) -> bool:
    """Specs hold defaults such as "false" for a boolean."""
    kind = _JSON_TYPES.get(type(default), "object")
    types = shape.types | ({"integer"} if "number" in shape.types else set())
    return (not types or kind in types) and (not shape.choices or default in shape.choices)


def _look_up(table: Mapping[str, Json], fact: Fact, header: Header) -> Json:
    text = str(fact.value).lower() if isinstance(fact.value, bool) else str(fact.value)
    number = header.facts.number(fact)
    if text in table:
        return table[text]
    for key, value in table.items():
        if (
            values.to_decimal(key) == number
            if number is not None
            else compact(key) == compact(text) != ""
        ):
            return value
    raise Unfit("invalid", "the profile's table has no entry for it", tuple(table.values()))


def _basis_switch(basis: Basis | None, form: Form) -> Fact | None:
    if basis is None:
        return None
    how = f"the line amounts are {basis}"
    if form.kind == "boolean":
        return derived(basis in form.meaning.terms, how)
    return derived(next(c for c in form.shape.choices if terms_of(str(c)) == {basis}), how)
