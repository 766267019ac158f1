"""What a run teaches later runs. Only confirmed values are learned."""

from alfred_operator.machine.coding import coding_learned
from alfred_operator.machine.document_facts import facts_of
from alfred_operator.machine.document_kind import unclear_kind
from alfred_operator.machine.lookups import creation_name, found_id, split_key
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.targets import documents_of
from alfred_operator.machine.transition import ALFRED, Memory, Move
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.fields import stated
from alfred_shared.contracts.messages.commands import LearnLayout
from alfred_shared.doctypes.base import KIND
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.schema import pointers
from alfred_shared.storage.memories import Kind, lookup_key, wording_key


def layout_lesson(move: Move) -> LearnLayout | None:
    """Return the values to learn a layout from: those that an approver saw, and certain ones."""
    documents = documents_of(move)
    if not documents or not move.step.approvers() or move.step.resigned:
        return None
    seen = {pointers.split(d.field)[0] for d in decisions_of(move.step) if d.field}
    fields = {
        name: field
        for name, field in facts_of(move.step).items()
        if field.stage != "request" and (name in seen or field.status != "uncertain")
    }
    for question in unclear_kind(move):  # Approving the plan answers it.
        fields[KIND.name] = stated(question.value, "person")
    # These facts follow from wording, and have no fixed place on a sender's page.
    wanted = tuple(f for f in move.route.wanted if f.name in fields and f != FACTS.get(f.name))
    return LearnLayout(
        request_id=move.run.id,
        correlation_id=move.run.correlation_id,
        documents=documents,
        wanted=wanted,
        fields={field.name: fields[field.name] for field in wanted},
        words=move.run.files.report.words,
    )


def memories_of(move: Move) -> list[Memory]:
    """Return the memories to store for a step that succeeded."""
    step, people = move.step, move.step.approvers()
    by = people[0] if people else move.run.actor.name if step.corrected else ALFRED
    found: list[tuple[Kind, str, Json]] = []

    intent = move.run.start.intent
    if intent and not step.pinned and (people or step.operation):
        found.append(("route", wording_key(intent), move.route.name))

    for key, state in step.lookups.items():
        name, record = split_key(move, key)[0], state.hit if state.by_person else None
        if name in move.profile.lookups and creation_name(key) in step.attempts:
            made_id = found_id(move, key)
            record = None if made_id is None else Candidate(value=made_id, label=state.value)
        if record and state.value:
            remembered = lookup_key(move.tenant, name, state.value, state.others)
            found.append(("lookup", remembered, record.model_dump()))

    if documents_of(move) and step.wrote():
        found += [(t.kind, t.key, t.value) for t in step.teachings if people or not t.needs_person]
    coded = coding_learned(move, by) if people and step.wrote() else ()
    return [*(Memory(kind, move.route.api, key, value, by) for kind, key, value in found), *coded]
