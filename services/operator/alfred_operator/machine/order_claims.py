"""Keeps runs that cite one order from exceeding it together.

A claim is stored under its order's key too. A run is released only if the order's claims are as
they were before it last read the books, and the store checks that as it saves the run's own claim.
"""

from alfred_operator.machine.book_listings import order_key
from alfred_operator.machine.books import same_books
from alfred_operator.machine.claiming import has_begun, hold
from alfred_operator.machine.claims import Claim, Identity
from alfred_operator.machine.duplicate_questions import ask_to_wait
from alfred_operator.machine.identity import identity_of
from alfred_operator.machine.targets import documents_of
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.contracts.mapping import Finding
from alfred_shared.doctypes.trade.fingerprint import short_hash
from alfred_shared.doctypes.trade.recorded import ORDER


def follow_order(move: Move) -> Ending | None:
    """Wait for another write against the order, or drop a review that may not have seen one."""
    step = move.step
    cites_order = not has_begun(step) and documents_of(move) and order_key(move)
    if not (cites_order and (own := identity_of(move))):
        return None
    others = _other_claims(move, own)
    if sending := next((claim for claim in others if claim.state == "sending"), None):
        move.behind, step.behind, step.listings = sending, True, {}
        message = (
            f"Run {sending.run} is still sending an invoice for the same order. "
            "This run is checked against the order again when that one has ended."
        )
        return ask_to_wait(move, own, sending, message)
    seen = short_hash([[claim.id, claim.state] for claim in others])
    if seen != step.order_claims:
        step.order_claims, step.findings, step.listings = seen, None, {}
        if step.released == step.plan_hash:
            step.released = None
    elif unsettled := next((claim for claim in others if claim.state != "written"), None):
        message = (
            f"Whether the invoice fits its order is not known. Run {unsettled.run} has sent "
            "another for that order, which may not be in the books yet."
        )
        hold(step, Finding(check="order", message=message, fields=(ORDER,)))
    return None


def _other_claims(move: Move, own: Identity) -> list[Claim]:
    move.searched.add(own.order)
    return [
        claim
        for claim in sorted(move.world.claims, key=lambda claim: claim.id)
        if claim.identity
        and claim.identity.order == own.order
        and claim.state != "dismissed"
        and same_books(own.books, claim.identity.books, move.world.profiles) != "new"
    ]
