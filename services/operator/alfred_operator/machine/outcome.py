"""Says whether a run's document was booked untouched, or why it stopped."""

from alfred_operator.machine.state import Run
from alfred_shared.contracts.document_outcomes import document_outcome


def outcome_of(run: Run) -> str | None:
    """Return the outcome of the run's document. Only the first that a run gives counts."""
    if run.pending or run.start.dry_run or not (run.documents or run.attachments):
        return None
    findings = (run.step and run.step.findings) or ()
    return document_outcome(run.audit, run.questions, [finding.check for finding in findings])
