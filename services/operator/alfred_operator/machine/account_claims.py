"""Compares the accounts of a new supplier's documents that were reviewed before any was booked.

The first claim is stored under the supplier's keys too, so that the others find it.
"""

from alfred_operator.machine.claiming import has_begun, hold
from alfred_operator.machine.identity import identity_of
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.mapping import Finding


def follow_accounts(move: Move) -> None:
    """Hold the step if another run has sent its new supplier's document with other accounts."""
    step = move.step
    is_first = any(teaching.is_first for teaching in step.teachings)
    if not is_first or has_begun(step) or not (own := identity_of(move)):
        return
    move.searched.update(own.new_supplier)
    others = [
        (claim.run, claim.identity.accounts)
        for claim in sorted(move.world.claims, key=lambda claim: claim.id)
        if claim.identity
        and claim.state != "dismissed"
        and not set(own.new_supplier).isdisjoint(claim.identity.new_supplier)
    ]
    if run := next((run for run, known in others if not set(own.accounts) <= set(known)), None):
        message = (
            f"Run {run} has sent a document of this supplier with another IBAN. "
            "Confirm the account with the supplier by another channel."
        )
        hold(step, Finding(check="iban", message=message))
        if not step.approvals:
            step.released = None
    elif others:  # A batch would otherwise pile its claims on these keys.
        step.teachings = tuple(teaching.but(is_first=False) for teaching in step.teachings)
