"""A run as an assistant reads it: short, and saying what happens next."""

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.messages.public import CallRecord, Result, Status
from alfred_shared.schema.trimming import trim

MAX_BODY_CHARACTERS = 20_000

_NEXT: dict[Status, str] = {
    "running": (
        "It goes on by itself. Follow it with get_run. If this server was restarted, repeat a "
        "write with the same request_id, never with a new one."
    ),
    "needs_approval": "It waits for a person to approve it in AgentDesk. Do not send it again.",
    "needs_input": "It waits for a person to answer in AgentDesk. Do not send it again.",
    "outcome_unknown": "It may have been written. A person must check; do not send it again.",
}


def report(result: Result) -> dict[str, Json]:
    """Return the result without its prompts, audit trail and the hash that an approval needs."""
    told = {
        "run": result.request_id,
        "status": result.status,
        "summary": result.waiting.message if result.waiting else result.feedback,
        "next": _NEXT.get(result.status),
        "calls": [_call(record) for record in result.calls],
        "questions": [question.message for question in result.questions],
        "findings": [finding.message for finding in result.findings],
        "error": result.error and result.error.model_dump(),
        "duplicate_of": result.duplicate_of,
    }
    return {key: value for key, value in told.items() if value}


def _call(record: CallRecord) -> dict[str, Json]:
    told: dict[str, Json] = {"operation": record.operation_id, "status": record.status}
    if record.write:
        sent = record.parameters | {"body": record.body}
        told["arguments"] = trim(sent, MAX_BODY_CHARACTERS)[0]
    if record.reply:
        body, cut = trim(record.reply.body, MAX_BODY_CHARACTERS)
        told |= {"http_status": record.reply.status, "reply": body}
        if cut or record.reply.blob:
            told["note"] = "This reply was trimmed. Narrow the request to see the rest."
    return told
