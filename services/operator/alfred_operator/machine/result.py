"""Builds a run's public `Result`."""

from alfred_operator.machine.coding_questions import explained
from alfred_operator.machine.feedback import feedback
from alfred_operator.machine.plan import planned_calls, record_of
from alfred_operator.machine.review_form import form_of
from alfred_operator.machine.skipping import skippable_call
from alfred_operator.machine.state import Run, Step
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.messages.public import CallRecord, Result
from alfred_shared.doctypes import default_type, type_of
from alfred_shared.errors import Refused

TITLE_CHARACTERS = 200


def records_of(move: Move) -> list[CallRecord]:
    """Return the step's calls: those released as they were sent, the others as planned."""
    step, chat = move.step, move.run.chat
    records = {name: attempt.record for name, attempt in step.attempts.items()}
    try:
        for planned in planned_calls(move) if step.mapped is not None else ():
            if planned.name not in records:
                records[planned.name] = record_of(move, planned)
    except (Refused, KeyError):
        pass  # The profile changed under the plan. What was sent is still reported.
    shown = explained(move, list(records.values()))
    if move.run.status in ("rejected", "cancelled"):
        shown = [r.but(error=move.run.error) if r.status == "planned" else r for r in shown]
    return [record.but(turn=len(chat.turns) - 1) for record in shown] if chat else shown


def result_of(move: Move) -> Result:
    run = move.run
    step = run.step or Step()
    route = step.route
    profile = move.world.profiles.get(route.api) if route else None
    earlier = run.chat.records if run.chat else ()
    calls = (*earlier, *(records_of(move) if run.step else ()))
    return Result(
        request_id=run.id,
        correlation_id=run.correlation_id,
        status=run.status,
        revision=run.revision,
        feedback=feedback(run, calls),
        owner=run.actor.name,
        intent=run.start.intent,
        api=route.api if route else run.start.api,
        operation=route.name if route else step.operation,
        target=(profile and profile.base_url) or (route and route.base_url) or None,
        plan_hash=step.plan_hash,
        approvals_needed=step.approvals_needed,
        approved_by=tuple(step.approvers()),
        calls=calls,
        documents=(*run.files.chosen, *run.start.documents),
        other_runs=run.files.others,
        fields=step.fields or {},
        words=run.files.report.words and run.files.report.words.sha256,
        form=form_of(move, calls),
        findings=step.findings or (),
        questions=run.questions,
        error=run.error,
        duplicate_of=run.duplicate_of,
        resumable=run.resumable,
        skippable=run.resumable and _can_skip(move),
        retryable=run.retryable,
        waiting=run.waiting,
        turns=run.chat.turns if run.chat else (),
        audit=run.audit,
        model_calls=run.model_calls,
    )


def _can_skip(move: Move) -> bool:
    try:
        return skippable_call(move) is not None
    except (Refused, KeyError):
        return False  # The profile changed under the plan.


def title_of(run: Run) -> str:
    """Return the run's one-line title for lists."""
    fields = (run.step and run.step.fields) or {}

    def read(*names: str) -> str:
        return " ".join(str(fields[n].value) for n in names if n in fields and fields[n].value)

    doctype = type_of(fields) or default_type()
    parts = [read(doctype.issuer_name), read(doctype.number), read(doctype.amount, "currency")]
    # An amount alone names a document, but not a request in words.
    if not any(parts if run.documents else parts[:2]):
        parts = [run.start.intent or run.start.operation or ""]
    title = " · ".join(filter(None, [*parts, *(d.name for d in run.documents[:1])]))
    return " ".join(title.replace("\0", "").split())[:TITLE_CHARACTERS]
