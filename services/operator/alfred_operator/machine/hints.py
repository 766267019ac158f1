"""Lists the suppliers before a document is read, so that the extractor can find its sender."""

import json

from alfred_operator.machine.lookups import look_up
from alfred_operator.machine.state import Found
from alfred_operator.machine.targets import documents_of, rules_of
from alfred_operator.machine.transition import Move
from alfred_shared.config.profiles import PLACEHOLDER
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Args, Candidate
from alfred_shared.contracts.mapping import Side
from alfred_shared.contracts.messages.commands import LookUp
from alfred_shared.contracts.parties import Hints
from alfred_shared.doctypes.trade.identity import SIDE_BY_NAME_FIELD
from alfred_shared.values.companies import same_company


def list_parties(move: Move) -> LookUp | None:
    """Return the command that lists the other side's records, unless that is done or impossible."""
    if move.step.parties_blob is not None or not (name := party_lookup(move)):
        return None
    move.base_url = move.target
    command = look_up(move, name)
    if command.lookup.searches:
        every = Args(**_unfiltered(command.lookup.args.model_dump()))
        command = command.but(call=command.call.but(args=every))
    return command.but(lists_parties=True)


def hints_for(move: Move, side: Side | None) -> Hints | None:
    if name := party_lookup(move):
        side = SIDE_BY_NAME_FIELD[move.profile.lookups[name].field]
    company, parties = move.profile.company, move.step.parties_blob or None
    return Hints(company=company, side=side, parties=parties) if company or parties else None


def with_issuer(move: Move, key: str, found: Found) -> Found:
    """Return the result with the record that the document proves, if its name found none."""
    issuer = move.step.issuer
    if found.hit or issuer is None or not lists_all(move, key):
        return found
    field = (move.step.fields or {})[move.profile.lookups[key].field]
    if field.stage in ("person", "request") and not same_company(found.value, issuer.name):
        return found
    return found.but(hit=Candidate(value=issuer.id, label=issuer.name))


def lists_all(move: Move, key: str) -> bool:
    """Return whether the listed parties are the very records that this look-up chooses from.

    Without its filter, a search may list others too, or only the first page. Those help to read a
    name, but the search alone says which record is meant.
    """
    return key == party_lookup(move) and not move.profile.lookups[key].searches


def party_lookup(move: Move) -> str | None:
    """Return the route's look-up of a party by name, if its operation can list them."""
    route, profile = move.route, move.profile
    rules = (rule for call in route.calls for rule in rules_of(profile, route, call).values())
    for name in (rule.lookup for rule in rules if rule.lookup) if documents_of(move) else ():
        lookup = profile.lookups[name]
        if lookup.field in SIDE_BY_NAME_FIELD and not _is_filter(lookup.args.path):
            return name
    return None


def _unfiltered(args: Json) -> Json:
    """Return the arguments without each member or item that has a placeholder.

    An object in a list goes whole, since it is one condition: a property, an operator and a value.
    """
    if isinstance(args, list):
        return [item for item in args if not _is_filter(item)]
    if not isinstance(args, dict):
        return None if _is_filter(args) else args
    parts = {name: _unfiltered(part) for name, part in args.items()}
    return {name: part for name, part in parts.items() if part or not _is_filter(args[name])}


def _is_filter(value: Json) -> bool:
    return PLACEHOLDER.search(json.dumps(value)) is not None
