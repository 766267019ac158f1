"""Tells the reviewer which facts a plan accounts for, beyond the source of each value."""

from collections.abc import Iterator

from alfred_operator.machine import call_pointers
from alfred_operator.machine.coding import is_answered
from alfred_operator.machine.coding_slots import covers
from alfred_operator.machine.conditions import active_calls
from alfred_operator.machine.document_routes import books_its_type
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.targets import rules_of
from alfred_operator.machine.transition import Move
from alfred_shared.config.profiles import ValueRule
from alfred_shared.contracts.mapping import MappingDecision
from alfred_shared.doctypes.base import KIND
from alfred_shared.doctypes.trade.tax import CATEGORY_FIELDS, COUNTRY_FIELD
from alfred_shared.expressions import parse

_PAYEE = "payee_name"
"""Naming the payee in a note does not redirect the payment, so only `lifts` vouches for it."""


def carried_facts(move: Move) -> tuple[str, ...]:
    """Return the fields behind a formula's value, a further write, a tax code or the route."""
    main, names = call_pointers.main_call(move.route), set[str]()
    for _, rule in _computed(move):
        read = {*parse(rule.formula or "").fields} - {_PAYEE}
        names.update(read if rule.lifts is None else rule.lifts)
    for call in active_calls(move):
        if call.when and call.write and not call.optional and call.name != main.name:
            names.update({*parse(call.when).fields} - {_PAYEE})
    # Only the tax codes vouch for the country, and only the route for the type.
    names -= {COUNTRY_FIELD, KIND.name}
    taxed = [slot for slot in move.step.coding.slots if slot.taxes]
    if taxed and all(slot.value is not None and not is_answered(move, slot) for slot in taxed):
        names.update(CATEGORY_FIELDS, [COUNTRY_FIELD])
    if books_its_type(move):
        names.add(KIND.name)
    return tuple(sorted(names))


def decisions_to_review(move: Move) -> tuple[MappingDecision, ...]:
    """Return the decisions. A formula's names no source that would lift more than it may."""
    limited = {
        decision.pointer
        for decision, rule in _computed(move)
        if rule.lifts is not None or decision.field == f"/{_PAYEE}"
    }
    return tuple(d.but(field=None) if d.pointer in limited else d for d in decisions_of(move.step))


def _computed(move: Move) -> Iterator[tuple[MappingDecision, ValueRule]]:
    """Yield each value that a formula gave, with its rule."""
    derived = [d for d in decisions_of(move.step) if d.source == "derived" and d.value != ""]
    for call in active_calls(move):
        key = call_pointers.prefix(move.route, call, "body")
        for pattern, rule in rules_of(move.profile, move.route, call).items():
            if rule.formula:
                yield from ((d, rule) for d in derived if covers(key + pattern, d.pointer))
