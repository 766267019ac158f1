"""Asks the API whether it has a write, by the profile's `confirm` look-up."""

from alfred_operator.machine.lookups import can_search, ids_found, look_up
from alfred_operator.machine.targets import lookups_needed
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.messages.commands import LookUp


def confirming_lookup(move: Move, operation_id: str) -> str | None:
    """Return the name of the operation's `confirm` look-up, if the step has all that it needs."""
    # Whatever has become of the profile, a write in doubt must not be reported as failed.
    profile = move.world.profiles.get(move.route.api)
    if not (profile and (name := profile.policy(operation_id).confirm)):
        return None
    lookup, ids = profile.lookups[name], ids_found(move, lookups_needed(move))
    can_ask = lookup.operation in move.route.helpers and lookup.depends_on <= ids.keys()
    return name if can_ask and can_search(move, name) else None


def confirmation(move: Move, name: str) -> LookUp:
    move.base_url = move.target
    return look_up(move, name, fresh=True, ids=ids_found(move, lookups_needed(move)))
