"""Finds the call that a person may leave out of a half-written recipe."""

from alfred_operator.machine import call_pointers
from alfred_operator.machine.conditions import active_calls
from alfred_operator.machine.plan import next_call, planned_calls, record_of
from alfred_operator.machine.state import Attempt
from alfred_operator.machine.transition import Move


def skippable_call(move: Move) -> Attempt | None:
    """Return the call at which a half-written recipe stopped, if the recipe can do without it."""
    step, route = move.step, move.route
    attempt = step.troubled()
    if attempt is None and step.mapped is not None:
        unsent = next_call(move, planned_calls(move))
        attempt = Attempt(command_id="", record=record_of(move, unsent)) if unsent else None
    # Without its main call the run would succeed, and hold its claims, having booked nothing.
    main = call_pointers.main_call(route.but(calls=active_calls(move) or route.calls))
    optional = {call.name for call in route.calls} - {main.name}
    return attempt if attempt and attempt.record.name in optional else None
