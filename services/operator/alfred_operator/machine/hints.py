"""Lists the suppliers before a document is read, so that the extractor can find its sender."""

from alfred_operator.machine.lookups import look_up
from alfred_operator.machine.state import Found
from alfred_operator.machine.targets import documents_of, rules_of
from alfred_operator.machine.transition import Move
from alfred_shared.config.profiles import PLACEHOLDER
from alfred_shared.contracts.calls import Candidate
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
    return look_up(move, name).but(lists_parties=True)


def hints_for(move: Move, side: Side | None) -> Hints | None:
    if name := party_lookup(move):
        side = SIDE_BY_NAME_FIELD[move.profile.lookups[name].field]
    company, parties = move.profile.company, move.step.parties_blob or None
    return Hints(company=company, side=side, parties=parties) if company or parties else None


def with_issuer(move: Move, key: str, found: Found) -> Found:
    """Return the result with the record that the document proves, if its name found none."""
    issuer = move.step.issuer
    if found.hit or issuer is None or key != party_lookup(move):
        return found
    field = (move.step.fields or {})[move.profile.lookups[key].field]
    if field.stage in ("person", "request") and not same_company(found.value, issuer.name):
        return found
    return found.but(hit=Candidate(value=issuer.id, label=issuer.name))


def party_lookup(move: Move) -> str | None:
    """Return the route's look-up of a party by name, if it lists all records."""
    route, profile = move.route, move.profile
    rules = (rule for call in route.calls for rule in rules_of(profile, route, call).values())
    for name in (rule.lookup for rule in rules if rule.lookup) if documents_of(move) else ():
        lookup = profile.lookups[name]
        searches = lookup.also or PLACEHOLDER.search(lookup.args.model_dump_json())
        if lookup.field in SIDE_BY_NAME_FIELD and not searches:
            return name
    return None
