"""Accounts for each key of a request's `data`: the questions, their answers, and what is kept."""

from collections.abc import Iterator

from alfred_operator.machine import call_pointers
from alfred_operator.machine.conditions import active_calls, condition_fields
from alfred_operator.machine.document_facts import amount_of
from alfred_operator.machine.field_questions import ask_operation
from alfred_operator.machine.targets import (
    documents_of,
    formula_fields,
    lookups_needed,
    searched_fields,
)
from alfred_operator.machine.transition import Memory, Move
from alfred_operator.machine.unused import still_open
from alfred_shared.concepts import concept_type, is_party_fact, meaning_of, terms_of
from alfred_shared.config.access import may_use
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Part
from alfred_shared.contracts.mapping import MappingDecision, Question
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.contracts.reserved_pointers import IGNORE, part_prefix
from alfred_shared.contracts.routes import RouteCall
from alfred_shared.contracts.unused import unused_pointer, unused_question
from alfred_shared.doctypes.base import KIND
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.storage.memories import pairing_entries

UNUSED_DATA = unused_pointer("data") + "/"
_KEYS = (terms_of("id"), terms_of("sku"))
"""What picks the record to update, where the path does not."""


def unused_data(move: Move) -> tuple[Question, ...]:
    """Return a question for each key that no call takes and that nobody has let go."""
    unplaced = [each for mapped in (move.step.mapped or {}).values() for each in mapped.unplaced]
    needed = _needed_otherwise(move) if unplaced else set()
    questions = (
        unused_question(
            unused_pointer("data", each.name),
            each.name,
            f"Where does {each.name} go in {move.route.name}? It is not sent: {each.why}.",
            each.value,
            each.candidates,
        )
        for each in unplaced
        if each.name not in needed
    )
    return still_open(move, (*questions, *_empty_amounts(move)))


def _empty_amounts(move: Move) -> Iterator[Question]:
    """Yield a question for each empty amount of a write that then has none.

    To many APIs, a refund or a payment without an amount means all of it.
    """
    if documents_of(move) or not any(call.write for call in move.route.calls):
        return
    for name, value in move.run.start.data.items():
        is_empty = value is None or (isinstance(value, str) and not value.strip())
        is_number = is_empty and concept_type(meaning_of(name).concept or "") == "number"
        if is_number and amount_of(move) is None:
            message = f"{name} is empty, so {move.route.name} would be sent without any amount."
            yield unused_question(unused_pointer("data", name), name, message, value)


def _needed_otherwise(move: Move) -> set[str]:
    """Return the fields that find a record, or that say what a document is and whose."""
    names = {*searched_fields(move, lookups_needed(move)), *condition_fields(move)}
    names.update(name for call in active_calls(move) for name in formula_fields(move, call))
    for field in move.route.wanted if documents_of(move) else ():
        meaning = meaning_of(field.name)
        if field.name == KIND.name or (meaning.role and is_party_fact(meaning.concept)):
            names.add(field.name)
    return names


def pair(move: Move, pointer: str, value: Json) -> None:
    """Take an answer that names the property of an unused key."""
    if all(question.pointer != pointer for question in move.run.questions):
        raise Refused("bad_pointer", f"The run does not ask about {pointer}.")
    route = move.route
    if not any(call_pointers.lies_in(route, call, str(value)) for call in route.calls):
        message = f"Answer {pointer} with a property's pointer, such as /amount, or with {IGNORE}."
        raise Refused("bad_value", message)
    move.step.paired = {**move.step.paired, pointers.split(pointer)[-1]: value}


def pairings_for(move: Move) -> Pairings:
    """Return the profile's pairings with this run's. The mapper adds the remembered ones."""
    listed = move.profile.pairings.get(move.route.name, Pairings())
    return listed | Pairings(fields=move.step.paired)


def pairings_learned(move: Move) -> list[Memory]:
    """Return what people said of the request's names and words, or approved of the LLM's."""
    step, people = move.step, move.step.approvers()
    answerer = step.answered_by
    if not people and not (answerer and may_use(answerer, move.profile, move.route.name)):
        return []
    unplaced = {each.name for mapped in (step.mapped or {}).values() for each in mapped.unplaced}
    learned = Pairings(fields={n: at for n, at in step.paired.items() if n not in unplaced})
    for key, mapped in (step.mapped or {}).items():
        found = mapped.suggested | mapped.answered if people else mapped.answered
        fields = {name: key + at for name, at in found.fields.items()}
        learned |= Pairings(fields=fields, words={key + at: w for at, w in found.words.items()})
    by = answerer.name if answerer else people[0]
    entries = pairing_entries(move.route.name, learned)
    return [Memory("pairing", move.route.api, key, value, by) for key, value in entries]


def empty_writes(move: Move) -> Iterator[Question]:
    """Yield a question if the step is one write that lacks the values which are its point."""
    (call, *others), step, intent = move.route.calls, move.step, move.run.start.intent
    if others or (call.file is not None and move.run.start.documents):
        return
    given = [*_given(move, "body"), *(d for d in _given(move, "query") if d.source != "profile")]
    # The id of the record to change is no change.
    if _is_update(call) and all(terms_of(decision.pointer) == {"id"} for decision in given):
        message = (
            f"{move.route.name} would change nothing. "
            "Give the values to set, or choose another operation."
        )
        yield ask_operation(message)
        return
    if _is_update(call) and "path" not in call.schemas:
        given = [d for d in given if not any(key <= terms_of(d.pointer) for key in _KEYS)]
    if not given and intent and step.args is None and step.reading and step.reading.needs_values:
        message = (
            f"{move.route.name} would be sent without any values. "
            "Give them, choose another operation, or go on without."
        )
        pointer = unused_pointer("words", "no-values")
        yield from still_open(move, [unused_question(pointer, intent, message, intent)])


def _given(move: Move, part: Part) -> list[MappingDecision]:
    """Return the values of one part of the call, without the spec's defaults."""
    mapped = (move.step.mapped or {}).get(part_prefix(part))
    return [each for each in mapped.decisions if each.source != "spec"] if mapped else []


def _is_update(call: RouteCall) -> bool:
    endpoint = call.endpoint
    terms = terms_of(endpoint.operation_id) | terms_of(endpoint.summary)
    is_named = endpoint.method == "PATCH" or ("update" in terms and "create" not in terms)
    return call.write and "body" in call.schemas and is_named
