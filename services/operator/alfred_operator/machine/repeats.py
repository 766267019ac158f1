"""Keeps a chat from sending a write again while its first sending is open.

A person whose reply hangs asks again, and an LLM words the second call a little differently.
Such a write books no document, so its claim is on the request itself.
"""

from collections.abc import Iterator, Sequence

from alfred_operator.machine.books import books_of, same_books
from alfred_operator.machine.claims import Claim, Identity
from alfred_operator.machine.plan import Planned
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.contracts.base_model import Error, Json
from alfred_shared.doctypes.trade.fingerprint import Fingerprint, index_keys, short_hash

EFFECTS = ("request",)


def request_identity(move: Move, plan: Sequence[Planned]) -> Identity:
    """Return an identity with two contents: the exact writes, and any that are like them.

    Writes are alike if they go to one record, or if one user sends them with the same numbers.
    """
    writes = [planned.call for planned in plan if planned.call.write]
    operation = short_hash([[call.endpoint.method, call.endpoint.path] for call in writes])
    exact = [dict(call.args) for call in writes]
    alike = [
        call.args.path or [move.run.actor.name, sorted(_numbers(dict(call.args)))]
        for call in writes
    ]
    contents = (short_hash([operation, "exact", exact]), short_hash([operation, "alike", alike]))
    return Identity(
        document=Fingerprint(contents=contents),
        books=books_of(move.route.api, move.target, move.profile),
        operation=operation,
        effects=EFFECTS,
    )


def refuse_repeat(move: Move, own: Identity) -> Ending | None:
    """Return `duplicate` if another run has such a write open, or made it since this was asked."""
    move.searched |= index_keys(own.document)[1]
    for claim in move.world.claims:
        if claim.run != move.run.id and (message := _objection(move, own, claim)):
            move.run.duplicate_of = claim.run
            return Ending("duplicate", Error(code="duplicate", message=message))
    return None


def _objection(move: Move, own: Identity, claim: Claim) -> str | None:
    other = claim.identity
    if other is None or same_books(own.books, other.books, move.world.profiles) == "new":
        return None
    if claim.state == "sending":
        return (
            "An earlier request is still sending a call like this one, so this one was not sent. "
            "Wait for that one or stop it."
        )
    if claim.state == "waiting":
        return (
            "An earlier request may have made a call like this one, so this one was not sent. "
            "Settle that one first."
        )
    if claim.state == "dismissed" or claim.since <= move.run.created_at:
        return None
    # A retry keeps its approval, which was given before the other write.
    if move.step.retried:
        return (
            "Another request has made a call like this one meanwhile, so this one was not sent. "
            "Ask again if you want both."
        )
    if own.document.contents[0] in other.document.contents:
        return (
            "Another request has made this very call meanwhile, so it was not sent again. "
            "Ask again if you want it twice."
        )
    return None


def _numbers(value: Json) -> Iterator[float]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _numbers(member)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield float(value) if abs(value) < 2**53 else value
