"""Applies a service's reply to the run."""

from alfred_operator.machine.book_listings import is_for_a_check, keep_listing
from alfred_operator.machine.chat import give_up, hear_turn
from alfred_operator.machine.coding import take_listing
from alfred_operator.machine.conditions import unexpected
from alfred_operator.machine.files import take_report
from alfred_operator.machine.hints import with_issuer
from alfred_operator.machine.reply_check import check_reply
from alfred_operator.machine.state import Attempt, Found, Run
from alfred_operator.machine.step import failure, given_fields
from alfred_operator.machine.summary_lines import with_summary_noted
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.calls import REFUSAL_UNCONFIRMED
from alfred_shared.contracts.messages.base import Reply
from alfred_shared.contracts.messages.commands import (
    ExecuteCall,
    ExtractFields,
    FetchDocuments,
    LookUp,
    MapFields,
    PlanStep,
    ReviewWrite,
    TakeTurn,
)
from alfred_shared.contracts.messages.public import Wait
from alfred_shared.contracts.messages.replies import (
    CallFinished,
    CommandDelayed,
    CommandFailed,
    DocumentsFetched,
    FieldsExtracted,
    FieldsMapped,
    LookedUp,
    StepPlanned,
    TurnTaken,
    WriteReviewed,
)
from alfred_shared.doctypes.trade.sent import most_stated

CANCELLED = "cancelled"
"""The error of a cancelled run, and of the write that was stopped for it."""

_ANSWERS: dict[type, type[Reply]] = {
    FetchDocuments: DocumentsFetched,
    PlanStep: StepPlanned,
    TakeTurn: TurnTaken,
    ExtractFields: FieldsExtracted,
    MapFields: FieldsMapped,
    ReviewWrite: WriteReviewed,
    ExecuteCall: CallFinished,
    LookUp: LookedUp,
}


def is_awaited(run: Run, reply: Reply) -> bool:
    """Return whether the reply answers the pending command, or settles an unknown outcome."""
    if run.pending is not None and run.pending.command_id == reply.command_id:
        return isinstance(reply, (_ANSWERS[type(run.pending)], CommandFailed, CommandDelayed))
    doubtful = run.step.troubled() if run.step else None
    if not (doubtful and doubtful.command_id == reply.command_id):
        return False
    if not isinstance(reply, CallFinished) or reply.outcome == "outcome_unknown":
        return False
    if doubtful.dismissed:
        return reply.outcome == "succeeded"
    return doubtful.record.status == "outcome_unknown"


def absorb(move: Move, reply: Reply) -> Ending | None:
    """Apply the reply to the step. Return an ending if the step cannot continue."""
    run = move.run
    run.model_calls = (*run.model_calls, *reply.model_calls)
    match reply:
        case DocumentsFetched():
            run.start, run.attachments = run.start.but(documents=reply.documents), ()
        case StepPlanned(route=None):
            move.step.choices = reply.candidates
        case StepPlanned(route=route) if route:
            move.step.route, move.step.reading = route, reply.reading
            move.note("routed", f"{route.name} ({reply.chosen_by})")
        case TurnTaken():
            return hear_turn(move, reply)
        case FieldsExtracted():
            move.step.fields = reply.fields | given_fields(move)
            move.step.content, move.step.issuer = reply.content, reply.issuer
            move.step.original_amount = max(move.step.original_amount, most_stated(reply.fields))
            read = sum(field.value is not None for field in reply.fields.values())
            move.note("extracted", f"{read} of {len(reply.fields)} fields")
            take_report(move, reply.files)
        case FieldsMapped():
            move.step.mapped = with_summary_noted(move, reply.targets)
            move.note("mapped", f"values: {sum(len(m.decisions) for m in reply.targets.values())}")
        case WriteReviewed():
            move.step.findings, move.step.teachings = reply.findings, reply.teachings
            move.step.approvals = tuple(
                a for a in move.step.approvals if set(reply.findings) <= set(a.findings)
            )
            move.note("reviewed", ", ".join(f.check for f in reply.findings) or "no findings")
        case LookedUp() | CommandFailed() if is_for_a_check(run.pending):
            keep_listing(move, reply)
        case LookedUp() if move.step.coding.stage == "plain" and move.step.mapped is not None:
            take_listing(move, reply)
        case LookedUp():
            _looked_up(move, reply)
        case CallFinished():
            return _finished(move, reply)
        case CommandFailed():
            return _failed(move, reply)
    return None


def wait_on(move: Move, wait: Wait) -> Ending | None:
    """Note what holds up the pending command. Return an ending once a source is given up."""
    run, world = move.run, move.world
    if run.waiting is None or run.waiting.reason != wait.reason:
        if run.waiting is None:
            move.note("held_up", wait.reason)
        run.waiting = wait.but(since=(run.waiting or wait).since)
    waited = world.now - run.waiting.since
    if isinstance(run.pending, FetchDocuments) and waited >= world.patience_seconds:
        message = f"Gave up after {waited / 3600:.3g} h. {wait.message}"
        return Ending("failed", Error(code=wait.reason, message=message))
    return None


def keep(move: Move, attempt: Attempt) -> None:
    move.step.attempts = {**move.step.attempts, attempt.record.name: attempt}


def _looked_up(move: Move, reply: LookedUp) -> None:
    asked, step = move.run.pending, move.step
    assert isinstance(asked, LookUp)
    if asked.lists_parties:
        step.parties_blob = reply.parties_blob or ""
        return
    move.note("looked_up", f"{asked.key}: {reply.hit.value if reply.hit else 'no clear match'}")
    if (doubtful := step.troubled()) is None:
        found = Found(
            value=asked.value,
            others=asked.others,
            hit=reply.hit,
            candidates=reply.candidates,
        )
        if asked.fresh:
            step.looked = found
        else:
            step.lookups = {**step.lookups, asked.key: with_issuer(move, asked.key, found)}
    elif reply.hit:
        record = doubtful.record.but(status="succeeded", error=None, reply=None)
        keep(move, doubtful.but(record=record, checked=True, proof=reply.hit.value))
        move.note("settled", f"{record.name} was written", f"lookup:{asked.name}")
    elif (error := doubtful.record.error) and error.code == REFUSAL_UNCONFIRMED and _absent(reply):
        record = doubtful.record.but(status="failed", error=error.but(code="api_refused"))
        keep(move, doubtful.but(record=record, checked=True))
    else:
        # Finding nothing proves nothing: the API may still be working on the write.
        keep(move, doubtful.but(checked=True))


def _absent(reply: LookedUp) -> bool:
    """Return whether no record has the name sought. Two that have it are no hit either."""
    return all(candidate.score != 1 for candidate in reply.candidates)


def _finished(move: Move, reply: CallFinished) -> Ending | None:
    attempt = next(a for a in move.step.attempts.values() if a.command_id == reply.command_id)
    record = attempt.record.but(
        status=reply.outcome, reply=reply.reply, error=reply.error, seconds=reply.seconds
    )
    keep(move, attempt.but(record=record))
    status = f" ({reply.reply.status})" if reply.reply else ""
    move.note("called", f"{record.method} {record.path}: {reply.outcome}{status}")
    if reply.outcome == "failed" and reply.error and reply.error.code == CANCELLED:
        return Ending("cancelled", reply.error)
    if attempt.dismissed:
        return _written_after_all(move, record.name)
    differs = check_reply(move, record)
    if (error := unexpected(move, record)) is None:
        return differs
    if not record.write:
        # As a failed call, it is read and checked again by a retry.
        keep(move, attempt.but(record=record.but(status="failed", error=error)))
    return failure(move, error)


def _written_after_all(move: Move, name: str) -> Ending | None:
    """Stop a recipe after a late success, since another run may have done the rest."""
    if name == move.route.calls[-1].name:
        return None
    if move.run.status in ("rejected", "cancelled"):
        return Ending(move.run.status, move.run.error)
    message = f"{name} was written after all. Check that no other run has done the rest since."
    return failure(move, Error(code="late_outcome", message=message))


def _failed(move: Move, reply: CommandFailed) -> Ending | None:
    pending = move.run.pending
    if isinstance(pending, TakeTurn):
        return give_up(move, reply.error)
    if isinstance(pending, ExecuteCall):
        # The executor broke down at some point, which may lie after the send.
        outcome = "outcome_unknown" if pending.call.write else "failed"
        _finished(move, CallFinished(**pending.ids(), outcome=outcome, error=reply.error))
    elif doubtful := move.step.troubled():
        keep(move, doubtful.but(checked=True))
    elif isinstance(pending, LookUp) and pending.lists_parties:
        move.step.parties_blob = ""  # The look-up itself will report the cause.
    elif isinstance(pending, LookUp) and pending.name.startswith("/"):
        # No profile vouches for the look-up of a name in the intent, so a person gives the id.
        _looked_up(move, LookedUp(**pending.ids()))
    else:
        return failure(move, reply.error)
    return None
