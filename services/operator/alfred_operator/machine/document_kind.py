"""Asks about a document whose type is unclear, or one that the route does not record."""

from collections.abc import Iterator

from alfred_operator.machine.document_facts import doctype_of, purpose_of
from alfred_operator.machine.document_routes import books_its_type
from alfred_operator.machine.field_questions import ask_field, ask_type
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.targets import documents_of, rules_of
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.mapping import Question
from alfred_shared.doctypes import default_type, document_types, recorded_by, type_of
from alfred_shared.doctypes.base import KIND
from alfred_shared.doctypes.trade.sent import books_an_amount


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
    return ask_type(message, kind, (*recorded, kind))


def unclear_kind(move: Move) -> Iterator[Question]:
    """Yield a question if an amount is booked and the document's type was not read for certain."""
    read = (move.step.fields or {}).get(KIND.name)
    is_held = any(finding.check == KIND.name for finding in move.step.findings or ())
    if read is None or read.status == "confident" or is_held:
        return
    if documents_of(move) and books_an_amount(decisions_of(move.step)):
        message = "The document does not clearly say what it is. Which type is it?"
        types = sorted(document_types().values(), key=lambda each: not each.bills)
        question = ask_field(
            move, f"/{KIND.name}", message, "uncertain", doctype_of(move.step).name
        )
        yield question.but(candidates=tuple(Candidate(value=t.name, label=t.label) for t in types))


def _body_states_kind(move: Move) -> bool:
    """Return the reviewer's view or, before the review, whether the profile maps the type."""
    if (findings := move.step.findings) is not None:
        return not any(KIND.name in finding.fields for finding in findings)
    rules = (rules_of(move.profile, move.route, call).values() for call in move.route.calls)
    return any(rule.field == KIND.name for each in rules for rule in each)
