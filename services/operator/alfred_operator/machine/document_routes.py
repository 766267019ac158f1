"""Sends a document to the recipe for its type, and gives a credit note that recipe's sign."""

from alfred_operator.machine.coding_state import Coding
from alfred_operator.machine.document_facts import purpose_of
from alfred_operator.machine.field_questions import ask_type
from alfred_operator.machine.targets import documents_of, rules_of
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.contracts.base_model import Error
from alfred_shared.doctypes import document_types, recorded_by, type_of
from alfred_shared.doctypes.base import KIND, DocumentType
from alfred_shared.doctypes.trade.signs import CREDIT, as_credit, with_sign


def sort_document(move: Move) -> Ending | None:
    """Return the ending for a type that is not booked.

    Afterwards the step lacks its route if another is due, and its fields if they must be reread.
    """
    step = move.step
    if step.attempts or step.fields is None or not documents_of(move):
        return None
    rerouted, step.rerouted = step.rerouted, False
    if rerouted and any(field.name not in step.fields for field in move.route.wanted):
        # The type is kept, so that the second reading cannot send the document back.
        _read_again(move, KIND.name)
        return None
    recipes = move.profile.document_types if is_sorted(move) else {}
    sign = _credit_sign(move)
    fields = step.fields = as_credit(step.fields) if recipes or sign else step.fields
    if (kind := type_of(fields)) is None:
        return None
    if step.resigned and kind.name != CREDIT:
        _read_again(move)
    elif recipes and kind.name not in recipes:
        step.mapped = None
        return _not_booked(move, kind)
    elif recipes and recipes[kind.name] != move.route.name:
        _reroute(move, recipes[kind.name])
    elif kind.name == CREDIT and sign and (signed := with_sign(fields, sign)) != fields:
        step.fields, step.resigned, step.mapped = signed, True, None
    return None


def is_sorted(move: Move) -> bool:
    """Return whether the route is one of those under the profile's `document_types`."""
    return move.route.name in move.profile.document_types.values()


def books_its_type(move: Move) -> bool:
    """Return whether the profile says that the route books this type as what it is."""
    kind, recipes = type_of(move.step.fields or {}), move.profile.document_types
    if kind is None:
        return False
    if kind.name == CREDIT and _credit_sign(move) < 0:
        return True
    # A recipe for bills books anything else as a bill too, unless its body states the type.
    for_bills = {recipe for name, recipe in recipes.items() if document_types()[name].bills}
    is_own = recipes.get(kind.name) == move.route.name
    return is_own and (kind.bills or move.route.name not in for_bills)


def _credit_sign(move: Move) -> int:
    """Return the sign of a credit note's sums in this route, or 0 if it books none."""
    profile, route = move.profile, move.route
    if route.name in profile.recipes and profile.recipes[route.name].negative_credits:
        return -1
    rules = (rule for call in route.calls for rule in rules_of(profile, route, call).values())
    return int(
        profile.document_types.get(CREDIT) == route.name
        or any(each.name == CREDIT for each in recorded_by(purpose_of(move), by_summary=False))
        or any(rule.field == KIND.name for rule in rules)
    )


def _reroute(move: Move, name: str) -> None:
    step = move.step
    step.operation = f"{move.route.api}:{name}"
    step.route = step.profile = step.mapped = step.findings = step.plan_hash = None
    step.answers, step.coding = {}, Coding(tax_answers=step.coding.tax_answers)
    step.rerouted = step.pinned = True


def _read_again(move: Move, *kept: str) -> None:
    step = move.step
    fields = (step.fields or {}).items()
    step.kept_fields = step.kept_fields | {
        name: field for name, field in fields if name in kept or field.by_person
    }
    step.fields, step.mapped, step.resigned = None, None, False


def _not_booked(move: Move, kind: DocumentType) -> Ending:
    if (move.step.fields or {})[KIND.name].status == "confident":
        message = (
            f"The document is {kind.label}, which is not booked. "
            "If it is something else, correct its document type."
        )
        return Ending("rejected", Error(code="not_booked", message=message))
    types = (*(document_types()[name] for name in move.profile.document_types), kind)
    message = f"The document seems to be {kind.label}, which is not booked. What is it?"
    question = ask_type(message, kind, types)
    return Ending("needs_input", questions=(question,))
