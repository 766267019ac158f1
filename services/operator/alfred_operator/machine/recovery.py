"""Cancels a run, retries one, or skips a call. The caller has checked the person's role."""

from alfred_operator.machine.replies import CANCELLED, absorb, keep
from alfred_operator.machine.skipping import skippable_call
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.decisions import Cancel
from alfred_shared.contracts.messages.commands import ExecuteCall
from alfred_shared.contracts.messages.public import WAITING
from alfred_shared.contracts.messages.replies import CallFinished
from alfred_shared.errors import Refused

_WITHDRAWN = "withdrawn"


class WriteUnderWay(Exception):
    """A write is released. Stop it in the write log, and try again with `World.stopped`."""

    def __init__(self, command: ExecuteCall, error: Error) -> None:
        self.command = command
        self.error = error


def cancel(move: Move, actor: Actor, decision: Cancel) -> Ending | None:
    """End the run as `cancelled`, or let it end as `outcome_unknown` if a write is in doubt."""
    run, pending = move.run, move.run.pending
    if run.status not in ("running", "cancelled", *WAITING):
        raise Refused("too_late", f"It is too late to cancel: the run's status is {run.status}.")
    message = f"Cancelled by {actor.name}" + (f": {decision.reason}" if decision.reason else ".")
    error = Error(code=CANCELLED, message=message)
    move.note(_WITHDRAWN, decision.reason, actor.name)
    if isinstance(pending, ExecuteCall):
        finished = move.world.stopped
        if not pending.call.write:
            finished = CallFinished(**pending.ids(), outcome="failed", error=error)
        elif finished is None:
            raise WriteUnderWay(pending, error)
        elif finished.outcome == "succeeded":
            raise Refused("too_late", "It is too late to cancel: the API has accepted the write.")
        absorb(move, finished)
    doubtful = run.step.troubled() if run.step else None
    if doubtful and doubtful.record.status == "outcome_unknown":
        keep(move, doubtful.but(checked=True))
        return None
    return Ending("cancelled", error)


def reopen(move: Move, actor: Actor) -> None:
    """Make the step of an ended run ready to be checked and released again."""
    run, step = move.run, move.step
    run.duplicate_of = None
    forget_failure(move)
    if run.status == "rejected":
        # Neither an earlier approval, nor --yes, nor a rule outweighs a person's no.
        step.approvals, step.released, step.corrected = (), None, True
    withdrawn = {entry.by for entry in run.audit if entry.event == _WITHDRAWN} - {actor.name}
    step.approvals = tuple(a for a in step.approvals if a.by not in withdrawn)
    if not step.wrote():
        step.retried = step.released or step.retried
        step.released = None


def retry(move: Move, actor: Actor) -> None:
    """Reopen the run. If nothing is written, plan again: the profile or books may be mended."""
    move.note("retried", by=actor.name)
    if step := move.run.step:
        reopen(move, actor)
        if not step.attempts:
            step.lookups = {name: found for name, found in step.lookups.items() if found.by_person}
            step.mapped = step.plan_hash = None


def skip(move: Move, actor: Actor) -> None:
    """Mark the call at which a half-written recipe stopped as skipped."""
    if (attempt := skippable_call(move)) is None:
        message = f"{move.route.name} cannot do without this call. Correct it, retry it or cancel."
        raise Refused("not_skippable", message)
    keep(move, attempt.but(record=attempt.record.but(status="skipped")))
    move.note("skipped", attempt.record.name, actor.name)


def forget_failure(move: Move) -> None:
    """Drop the call that failed. The run has none in doubt, so it was certainly not written."""
    attempts = move.step.attempts.items()
    move.step.attempts = {n: a for n, a in attempts if a.record.status in ("succeeded", "skipped")}
