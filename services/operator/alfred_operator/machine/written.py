"""What the written calls of a half-done step have used, and no answer can change any more."""

from alfred_operator.machine import call_pointers
from alfred_operator.machine.lookups import creation_name
from alfred_operator.machine.targets import rules_of
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.messages.public import CallRecord
from alfred_shared.schema import pointers


def written_with(move: Move, pointer: str) -> CallRecord | None:
    """The written call that an answer at `pointer` would have changed."""
    return next((record for record in move.step.wrote() if _uses(move, record, pointer)), None)


def _uses(move: Move, record: CallRecord, pointer: str) -> bool:
    call = next((call for call in move.route.calls if call.name == record.name), None)
    looked_up = (
        {r.lookup for r in rules_of(move.profile, move.route, call).values()} if call else ()
    )
    head, name, *_ = (*pointers.split(pointer), "")
    if f"/{head}" == call_pointers.LOOKUP:
        return name in looked_up
    if f"/{head}" == call_pointers.FIELDS:
        mapped = (pointers.split(d.field)[0] for d in record.decisions if d.field)
        sought = (
            lookup.field
            for key, lookup in move.profile.lookups.items()
            if key in looked_up or creation_name(key) == record.name
        )
        return name in {*mapped, *sought}
    return call is not None and call_pointers.lies_in(move.route, call, pointer)
