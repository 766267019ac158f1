"""Takes a person's decision into the run, or raises `Refused` with the reason."""

from alfred_operator.machine.answers import apply_answers
from alfred_operator.machine.document_facts import keep_original_amount
from alfred_operator.machine.recovery import cancel, forget_failure, reopen, retry, skip
from alfred_operator.machine.replies import keep
from alfred_operator.machine.state import NOT_WRITTEN, Approval
from alfred_operator.machine.transition import Ending, Move
from alfred_operator.machine.unused import is_lasting, remember_ignored
from alfred_operator.machine.unused_words import holds_once
from alfred_shared.config.access import ADMIN, LOCAL, Actor, may_see, may_use
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.calls import ApiReply
from alfred_shared.contracts.decisions import (
    Answer,
    Approve,
    Cancel,
    Reject,
    Resume,
    Retry,
    Settle,
    Skip,
    Verdict,
)
from alfred_shared.contracts.messages.public import WAITING
from alfred_shared.errors import Refused


def decide(move: Move, actor: Actor, decision: Verdict) -> Ending | None:
    run = move.run
    if not may_see(actor, run.actor.name):
        raise Refused("forbidden", f"{actor.name} may not decide this run.")
    if isinstance(decision, Settle):
        _settle(move, actor, decision)
        return None
    if isinstance(decision, Cancel):
        # Whoever has lost a role, or a profile, can still withdraw their own request.
        if not (actor.name == run.actor.name or actor.has(LOCAL, ADMIN)):
            _check_role(move, actor)
        return cancel(move, actor, decision)
    if run.retryable and isinstance(decision, Retry):
        _check_role(move, actor)
        retry(move, actor)
        return None
    if run.retryable and run.step and isinstance(decision, Answer):
        reopen(move, actor)
    elif isinstance(decision, Retry) and not run.resumable:
        raise Refused("not_retryable", f"This run cannot be retried: its status is {run.status}.")
    elif run.status not in WAITING:
        raise Refused("not_waiting", f"The run is not waiting: its status is {run.status}.")
    match decision:
        case Approve():
            _approve(move, actor, decision)
        case Reject():
            return _reject(move, actor, decision)
        case Answer():
            forget_failure(move)
            keep_original_amount(move)
            ignored = move.step.ignored
            changes = apply_answers(move, decision)
            for pointer in filter(is_lasting, set(move.step.ignored) - set(ignored)):
                _check_role(move, actor)  # The answer lets a rule send this plan and later ones.
                if not holds_once(move, pointer):
                    remember_ignored(move, pointer, actor.name)
            move.step.answered_by = actor
            move.note("answered", ", ".join(decision.values), actor.name, changes)
        case Resume() | Retry() | Skip():
            if not run.resumable:
                raise Refused("not_resumable", "No call of this run has failed.")
            _check_role(move, actor)
            if isinstance(decision, Skip):
                skip(move, actor)
            else:
                forget_failure(move)
                move.note("resumed", by=actor.name)
    return None


def _approve(move: Move, actor: Actor, decision: Approve) -> None:
    step = move.step
    if step.plan_hash is None or move.run.resumable:
        raise Refused("not_waiting", "The run has open questions, and no plan to approve yet.")
    if decision.plan_hash != step.plan_hash:
        raise Refused("plan_changed", "The plan is not the one that you saw. Look at it again.")
    _check_role(move, actor)
    if actor.name in step.approvers():
        raise Refused("second_approver_needed", "You have approved. Another person must too.")
    approval = Approval(by=actor.name, plan_hash=step.plan_hash, findings=step.findings or ())
    step.approvals = (*step.approvals, approval)
    move.note("approved", f"plan {step.plan_hash}", actor.name)


def _reject(move: Move, actor: Actor, decision: Reject) -> Ending:
    if decision.plan_hash not in (None, move.step.plan_hash):
        raise Refused("plan_changed", "The plan is not the one that you saw. Look at it again.")
    move.note("declined", decision.reason, actor.name)
    message = f"Rejected by {actor.name}" + (f": {decision.reason}" if decision.reason else ".")
    return Ending("rejected", Error(code="rejected", message=message))


def _settle(move: Move, actor: Actor, decision: Settle) -> None:
    doubtful = move.step.troubled() if move.run.status == "outcome_unknown" else None
    if doubtful is None:
        raise Refused("not_in_doubt", f"Nothing is in doubt: the status is {move.run.status}.")
    _check_role(move, actor)
    if decision.written:
        reply = None if decision.reply is None else ApiReply(status=200, body=decision.reply)
        record = doubtful.record.but(status="succeeded", error=None, reply=reply)
    else:
        message = f"{actor.name} found no such write. The API may still commit it late."
        error = Error(code=NOT_WRITTEN, message=message)
        record = doubtful.record.but(status="failed", error=error)
    keep(move, doubtful.but(record=record))
    move.note("settled", f"{record.name} was {'not ' * (not decision.written)}written", actor.name)


def _check_role(move: Move, actor: Actor) -> None:
    """Before an operation is chosen there is no role to check: the release does that."""
    step = move.run.step
    if step and step.route and not may_use(actor, move.profile, move.route.name):
        raise Refused("forbidden", f"{actor.name} has no role that may use {move.route.name}.")
