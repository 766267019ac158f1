"""Asks about a document of a type that the route does not record."""

from alfred_operator.machine import call_pointers
from alfred_operator.machine.document_facts import purpose_of
from alfred_operator.machine.document_routes import books_its_type
from alfred_operator.machine.targets import documents_of, rules_of
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.mapping import Question
from alfred_shared.doctypes import default_type, recorded_by, type_of
from alfred_shared.doctypes.base import KIND


def kind_question(move: Move) -> Question | None:
    """Return the question that takes the place of those about values which this type lacks."""
    step, fields = move.step, move.step.fields or {}
    kind = type_of(fields) if step.route and documents_of(move) else None
    if kind is None or kind.bills or fields[KIND.name].stage in ("person", "request"):
        return None
    recorded = recorded_by(purpose_of(move))
    if kind in recorded or not recorded or books_its_type(move) or _body_states_kind(move):
        return None
    wanted = default_type() if default_type() in recorded else recorded[0]
    message = (
        f"The document is {kind.label}, and {move.route.name} records {wanted.label}. "
        "Say what the document is, choose another operation, or reject the run."
    )
    return Question(
        pointer=f"{call_pointers.FIELDS}/{KIND.name}",
        reason="choice",
        message=message,
        label="Document type",
        type="choice",
        value=kind.name,
        candidates=tuple(Candidate(value=t.name, label=t.label) for t in (*recorded, kind)),
        field=f"/{KIND.name}",
    )


def _body_states_kind(move: Move) -> bool:
    """Return the reviewer's view or, before the review, whether the profile maps the type."""
    if (findings := move.step.findings) is not None:
        return not any(KIND.name in finding.fields for finding in findings)
    rules = (rules_of(move.profile, move.route, call).values() for call in move.route.calls)
    return any(rule.field == KIND.name for each in rules for rule in each)
