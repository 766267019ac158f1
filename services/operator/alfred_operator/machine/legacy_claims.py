"""Matches the claims of release 0.1.0 whose runs are purged. Their keys must not change."""

from typing import NamedTuple

from alfred_operator.machine.books import LOOPBACK
from alfred_operator.machine.claims import Claim, Identity
from alfred_operator.machine.document_facts import facts_of
from alfred_operator.machine.identity import booked_type, files_of_step, has_number, issuer_records
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.doctypes import default_type
from alfred_shared.doctypes.trade.fingerprint import Likeness
from alfred_shared.doctypes.trade.identity import party_keys
from alfred_shared.text.normalise import compact


class LegacyKeys(NamedTuple):
    """A step's keys for one way of writing its profile."""

    files: frozenset[str]
    numbers: frozenset[str]


def legacy_keys(move: Move) -> list[LegacyKeys]:
    """Return the keys for the profile as it is, then for what it may have been."""
    args, facts = move.step.args, facts_of(move.step)
    record = f":{digest([move.route.name, args.path])}" if args and args.path else ""
    files = [f"document:{document.sha256}{record}" for document in files_of_step(move)]
    numbers = {
        f"{doctype.series}:{issuer}:{compact(str(facts[doctype.number].value))}"
        for doctype in (default_type(), booked_type(move))
        if has_number(move, doctype)
        for issuer in (*party_keys(facts, doctype.issuer), *issuer_records(move, doctype))
    }
    return [
        LegacyKeys(*(frozenset(digest([books, key]) for key in keys) for keys in (files, numbers)))
        for books in _spellings(move)
    ]


def legacy_likeness(move: Move, own: Identity, keys: list[LegacyKeys], claim: Claim) -> Likeness:
    """Return `same` only for the very same files: a number's date and total were not kept."""
    exact, held = keys[0], claim.keys
    named = claim.operation == move.route.name and (own.attaches or exact.numbers & held)
    if exact.files and exact.files <= held and named:
        return "same"
    # A numbered document that shares only some of its files shares an attachment.
    whole = any(k.numbers & held or (k.files and k.files <= held) for k in keys)
    return "suspect" if whole or not exact.numbers else "new"


def _spellings(move: Move) -> list[Json]:
    target, fixed = move.target.rstrip("/") or move.route.api, move.profile.parameters
    host = next((name for name in LOOPBACK if f"//{name}" in target), None)
    targets = [target, *(target.replace(host, name, 1) for name in LOOPBACK if host)]
    parameters: list[Json] = [fixed, {}] if fixed else [{}]
    for location, values in fixed.items():
        for dropped in values:
            fewer = fixed | {location: {k: v for k, v in values.items() if k != dropped}}
            parameters.append({where: left for where, left in fewer.items() if left})
    return [[url, each] for url in dict.fromkeys(targets) for each in parameters]
