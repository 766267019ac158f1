"""Defines whether a document was booked untouched and, if not, why its run first stopped.

The overview and the metrics both count by this. `docs/agentdesk.md` lists the reasons.
"""

from collections.abc import Sequence

from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.messages.public import WAITING, AuditEntry
from alfred_shared.contracts.reserved_pointers import DUPLICATE, LOOKUP, OPERATION, TAX, UNUSED

UNTOUCHED = "untouched"
_STOPS = (*WAITING, "failed", "outcome_unknown")
_BY_POINTER = {
    OPERATION: "operation",
    DUPLICATE: "duplicate",
    f"{LOOKUP}/": "lookup",
    TAX: "tax_code",
    f"{UNUSED}/files": "files",
    f"{UNUSED}/": "unused",
}


def first_stop(audit: Sequence[AuditEntry]) -> int | None:
    """Return the index of the entry at which the run first waited for a person or failed."""
    return next((index for index, entry in enumerate(audit) if entry.event in _STOPS), None)


def document_outcome(
    audit: Sequence[AuditEntry], questions: Sequence[Question], checks: Sequence[str]
) -> str | None:
    """Return `UNTOUCHED` or the reason for the first stop, which had these questions and findings.

    Returns None while that is open, and for a run that needed nobody and wrote nothing, such as
    a duplicate.
    """
    if (stop := first_stop(audit)) is not None:
        return _reason(audit[: stop + 1], questions, checks)
    events = {entry.event for entry in audit}
    if not {"released", "succeeded"} <= events:
        return None
    return UNTOUCHED if events.isdisjoint(("retried", "answered")) else "reopened"


def _reason(
    audit: Sequence[AuditEntry], questions: Sequence[Question], checks: Sequence[str]
) -> str:
    stop = audit[-1]
    if stop.event not in WAITING:
        return stop.event
    if stop.detail:  # The code of an error, after which a part of the plan is written.
        return "failed"
    if checks and (stop.event == "needs_approval" or not questions):
        return f"check:{checks[0]}"
    if questions:
        pointer = questions[0].pointer
        special = (name for start, name in _BY_POINTER.items() if pointer.startswith(start))
        return next(special, questions[0].reason)
    if stop.event == "needs_input":
        return "question"
    return "second_approver" if any(e.event == "approvals_needed" for e in audit) else "approval"
