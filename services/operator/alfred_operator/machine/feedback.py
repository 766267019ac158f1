"""Says in a sentence or two where a run stands."""

from collections.abc import Sequence

from alfred_operator.machine.reply_check import REPLY_DIFFERS
from alfred_operator.machine.state import Run, Step
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.messages.public import CallRecord

SHOWN_MEMBERS = 6
SHOWN_CHARACTERS = 60


def feedback(run: Run, calls: Sequence[CallRecord]) -> str:
    if run.status == "running":
        return f"Waiting. {run.waiting.message}" if run.waiting else ""
    text = _sentence(run, calls)
    if others := len(run.files.others):
        text += f" Runs started for the request's other documents: {others}."
    return text


def _sentence(run: Run, calls: Sequence[CallRecord]) -> str:
    written = ", ".join(c.name for c in calls if c.write and c.status == "succeeded")
    planned = ", then ".join(f"{c.method} {c.path}" for c in calls if c.status == "planned")
    cause = run.error.message if run.error else ""
    cause += "" if cause.endswith((".", "?", "!")) else "."
    if run.status == "outcome_unknown":
        return (
            f"{cause} The write may have taken place, and will not be sent again. "
            "Check in the API, then settle the run."
        )
    if run.resumable and run.error and run.error.code == REPLY_DIFFERS:
        return f"{cause} Correct it in the API if need be. Then resume the run, or cancel the rest."
    if run.resumable:
        return f"{cause} Retry the run, correct it, skip that call, or cancel the rest."
    if run.error:
        state = f"Already written: {written}." if written else "This run wrote nothing."
        return f"{cause} {state}"
    match run.status:
        case "planned":
            return f"Would send {planned}. Nothing was written."
        case "needs_approval":
            findings = (run.step and run.step.findings) or ()
            waiting = _awaited(run.step or Step(), planned)
            return " ".join([waiting, *(finding.message for finding in findings)])
        case "needs_input":
            return " ".join(question.message for question in run.questions[:3])
    if run.chat:
        return run.chat.turns[-1]
    return " ".join(map(_outcome, calls))


def _awaited(step: Step, planned: str) -> str:
    if approvers := step.approvers():
        return f"{approvers[0]} has approved. Waiting for a second approval to send {planned}."
    if step.approvals_needed > 1:
        return f"Waiting for approval by two people to send {planned}."
    return f"Waiting for approval to send {planned}."


def _outcome(call: CallRecord) -> str:
    if call.status == "skipped":
        return f"{call.name} was skipped."
    if call.status != "succeeded":
        cause = f"failed: {call.error.message.rstrip('.')}" if call.error else "was left out"
        return f"The optional call {call.name} {cause}."
    if call.reply is None:
        return f"{call.name} succeeded."
    gist = _gist(call.reply.body)
    return f"{call.name} succeeded ({call.reply.status})" + (f": {gist}." if gist else ".")


def _gist(body: Json) -> str:
    """Return a reply's ids and first few plain values, or the number of records that it lists."""
    if isinstance(body, list):
        return _gist(body[0]) if len(body) == 1 else f"{len(body)} records"
    if not isinstance(body, dict):
        return "" if body is None else " ".join(str(body).split())[: 3 * SHOWN_CHARACTERS]
    plain = {k: v for k, v in body.items() if isinstance(v, str | int | float) and v != ""}
    nested = [value for value in body.values() if isinstance(value, list | dict)]
    keys = sorted(plain, key=lambda key: key.lower() != "id")[:SHOWN_MEMBERS]
    if len(nested) == 1 and "id" not in body and len(plain) < SHOWN_MEMBERS:
        return _gist(nested[0])
    return ", ".join(f"{key} {str(plain[key])[:SHOWN_CHARACTERS]}" for key in keys)
