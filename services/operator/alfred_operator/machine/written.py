"""Protects the values that a half-written recipe has sent from being changed by an answer."""

import re

from alfred_operator.machine import call_pointers
from alfred_operator.machine.conditions import condition_fields
from alfred_operator.machine.lookups import creation_name
from alfred_operator.machine.targets import formula_fields, lookup_keys, searched_fields
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.messages.public import CallRecord
from alfred_shared.contracts.reserved_pointers import FIELDS, LOOKUP
from alfred_shared.schema import pointers


def written_with(move: Move, pointer: str) -> CallRecord | None:
    """Return the written call that an answer at `pointer` would change."""
    return next((record for record in move.step.wrote() if _uses(move, record, pointer)), None)


def _uses(move: Move, record: CallRecord, pointer: str) -> bool:
    call = call_pointers.call_named(move.route, record.name)
    row = record.name.rpartition("/")[2]
    keys = [key for key in move.step.lookups if creation_name(key) == record.name]
    keys += lookup_keys(move, call).values() if call else ()
    head, *rest = pointers.split(pointer)
    if f"/{head}" == LOOKUP:
        return "/".join(rest) in keys
    if f"/{head}" == FIELDS:
        used = {pointers.split(d.field)[0] for d in record.decisions if d.field}
        used.update(searched_fields(move, keys), condition_fields(move))
        used.update(formula_fields(move, call) if call else ())
        return not used.isdisjoint(rest[:1])
    if slots := [slot for slot in move.step.coding.slots if pointer in slot.asked_at]:
        return any(d.pointer == slot.pointer for d in record.decisions for slot in slots)
    if call is None or not call_pointers.lies_in(move.route, call, pointer):
        return False
    # Of a call for each row, the rows that are not yet written can still be corrected.
    named = call.each and re.search(rf"/{re.escape(call.each)}/(\d+)/", pointer)
    return not named or named[1].lstrip("0") == row.lstrip("0")
