"""Reads the records that the checks against the books need, through the profile's look-ups.

A listing is used once. So a check that is made again, as after an approval, reads the books again.
"""

from fnmatch import fnmatchcase

from alfred_operator.machine.document_facts import doctype_of, facts_of
from alfred_operator.machine.lookups import can_search, ids_found, look_up
from alfred_operator.machine.targets import lookups_needed
from alfred_operator.machine.transition import Move
from alfred_shared.config.book_checks import BookChecks
from alfred_shared.config.profiles import PLACEHOLDER
from alfred_shared.contracts.book_records import BookRecord, Listing
from alfred_shared.contracts.fields import MISSING
from alfred_shared.contracts.messages.commands import LookUp
from alfred_shared.contracts.messages.replies import CommandFailed, LookedUp
from alfred_shared.doctypes.trade.fingerprint import short_hash
from alfred_shared.doctypes.trade.recorded import ACCOUNTS, ORDER, record_of
from alfred_shared.text.normalise import compact

_PREFIX = "check "


def checks_of(move: Move) -> BookChecks:
    route = move.route
    return move.profile.checks_for(route.name, (c.endpoint.operation_id for c in route.calls))


def names_for_review(move: Move) -> list[str]:
    """Return the checks whose listings the reviewer needs for this document."""
    checks, facts = checks_of(move), facts_of(move.step)
    names = ["iban"] if checks.iban and any(facts.get(n, MISSING).value for n in ACCOUNTS) else []
    cited = _cited_order(move).lower()
    is_bill = doctype_of(move.step).bills
    if checks.order and is_bill and cited and fnmatchcase(cited, checks.order.numbers.lower()):
        names += ["order", "booked"] if checks.booked and checks.booked.order else ["order"]
    return names


def order_key(move: Move) -> str:
    """Return the key of the cited order, or "" unless its other bills count against it."""
    counts = checks_of(move).order and "booked" in names_for_review(move)
    return short_hash(["order", compact(_cited_order(move))]) if counts else ""


def take_listings(move: Move, names: list[str]) -> dict[str, Listing] | LookUp:
    """Return these checks' listings, or the look-up for the first one that is lacking."""
    step = move.step
    for name in names:
        if name not in step.listings:
            listing = _list(move, name)
            if isinstance(listing, LookUp):
                return listing
            step.listings = {**step.listings, name: listing}
    taken, step.listings = {name: step.listings[name] for name in names}, {}
    return taken


def is_for_a_check(command: object) -> bool:
    return isinstance(command, LookUp) and command.name.startswith(_PREFIX)


def keep_listing(move: Move, reply: LookedUp | CommandFailed) -> None:
    asked = move.run.pending
    assert isinstance(asked, LookUp)
    name = asked.name.removeprefix(_PREFIX)
    profile = move.world.profiles.get(move.route.api)
    if not (profile and (check := checks_of(move).declared.get(name))):
        return
    if isinstance(reply, CommandFailed):
        listing = Listing(problem=reply.error.message.rstrip("."))
    else:
        records = [
            record_of(
                {"id": record.value, "name": record.label}
                | {fact: held.get(pointer) for fact, pointer in check.pointers.items()}
            )
            for record, held in zip(reply.candidates, reply.details, strict=True)
        ]
        listing = _narrowed(move, name, check.lookup, records)
        # The supplier is known by its id, so the records that are lacking cannot matter.
        if not (reply.complete or (name == "iban" and listing.records)):
            listing = Listing(problem=f"The look-up {check.lookup} gave only part of its records")
    move.step.listings = {**move.step.listings, name: listing}
    move.note("looked_up", f"{asked.name}: {listing.problem or len(listing.records)}")


def _list(move: Move, name: str) -> Listing | LookUp:
    """Return the look-up for a check, or its listing where the API need not or cannot be asked."""
    check = checks_of(move).declared[name]
    key, needed = check.lookup, lookups_needed(move)
    lookup = move.profile.lookups[key]
    ids = ids_found(move, needed)
    owners = lookup.depends_on or ({key} if name == "iban" else set())
    if lacking := sorted(owners - ids.keys()):
        if all(each in needed and move.step.lookups[each].create for each in lacking):
            return Listing()  # The books hold nothing of a supplier that is yet to be created.
        return Listing(problem=f"The look-up {lacking[0]} has found no record")
    kinds = {kind for kind, _ in PLACEHOLDER.findall(lookup.args.model_dump_json())}
    if kinds - {"lookup"} and not can_search(move, key):
        return Listing(problem=f"The look-up {key} needs {' and '.join(lookup.fields)}")
    move.base_url = move.target
    kept = (lookup.id, *check.pointers.values())
    return look_up(move, key, fresh=True, ids=ids).but(name=_PREFIX + name, listing=kept)


def _narrowed(move: Move, name: str, key: str, records: list[BookRecord]) -> Listing:
    if name == "order":
        records = [r for r in records if compact(r.name) == compact(_cited_order(move))]
    elif name == "iban" and not move.profile.lookups[key].depends_on:
        records = [r for r in records if r.id == ids_found(move, [key]).get(key)]
    return Listing(records=tuple(records))


def _cited_order(move: Move) -> str:
    return str(facts_of(move.step).get(ORDER, MISSING).value or "").strip()
