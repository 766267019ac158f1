"""What a person is asked and shown about a plan's coding."""

from collections.abc import Iterator, Sequence

from alfred_operator.machine.coding import by_pattern, is_answered
from alfred_operator.machine.coding_state import CodingRecords, Slot
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.mapping import MappingDecision, Question
from alfred_shared.contracts.messages.public import WAITING, CallRecord
from alfred_shared.contracts.reserved_pointers import TAX
from alfred_shared.errors import Refused
from alfred_shared.text.labels import for_every_line, label_of


def answer_tax(move: Move, pointer: str, value: Json) -> None:
    coding, key = move.step.coding, pointer.removeprefix(TAX)
    if all(key not in slot.taxes for slot in coding.slots):
        raise Refused("bad_pointer", f"The document has no tax {key}.")
    if not isinstance(value, str | int) or value == "":
        raise Refused("bad_value", "Give one tax code.")
    move.step.coding = coding.but(tax_answers={**coding.tax_answers, key: value})


def with_coding(move: Move, questions: Sequence[Question]) -> tuple[Question, ...]:
    """Return the mapper's questions, with one in place of those for many lines.

    A code that the API does not list is a question too.
    """
    slots = move.step.coding.slots
    if not slots:
        return tuple(questions)
    asked = {question.pointer: question for question in questions}
    sent = {decision.pointer: decision.value for decision in decisions_of(move.step)}
    merged: dict[str, Question] = {}
    for own in by_pattern(slots).values():
        listing = _listing(move, own[0])
        allowed = {str(record.value) for record in listing.records}
        found: list[Question] = []
        for slot in own:
            value = sent.get(slot.pointer)
            if question := asked.pop(slot.pointer, None):
                found += _in_place_of(move, slot, question)
            elif listing.complete and value is not None and str(value) not in allowed:
                message = f"The API lists no {slot.name} {value}. Choose one."
                at = _answered_at(move, slot)
                found.append(_which(at, label_of(slot.pointer), message).but(value=value))
        for question in _for_all_lines(move, own, found):
            candidates = candidates_for(move, own[0]) or question.candidates
            merged.setdefault(question.pointer, question.but(candidates=candidates))
    return (*merged.values(), *asked.values())


def explained(move: Move, records: Sequence[CallRecord]) -> list[CallRecord]:
    """Return the calls with each code's reason and, at a property's first line, its choices."""
    slots = {slot.pointer: slot for slot in move.step.coding.slots}
    if not slots or move.route.api not in move.world.profiles:
        return list(records)
    offered = set()

    def explain(decision: MappingDecision) -> MappingDecision:
        if (slot := slots.get(decision.pointer)) is None:
            return decision
        if slot.reason and decision.source == "profile":
            decision = decision.but(rule=slot.reason)
        if move.run.status in WAITING and slot.pattern not in offered:
            offered.add(slot.pattern)
            decision = decision.but(candidates=candidates_for(move, slot))
        return decision

    return [record.but(decisions=tuple(map(explain, record.decisions))) for record in records]


def _in_place_of(move: Move, slot: Slot, question: Question) -> Iterator[Question]:
    if not slot.taxes or is_answered(move, slot):
        yield question
    elif slot.value is not None:
        yield question.but(pointer=_answered_at(move, slot))
    elif slot.unknown:
        for key in slot.unknown:
            message = f"Which tax code is for {slot.taxes[key]}? The answer is remembered."
            yield _which(TAX + key, f"Tax code for {slot.taxes[key]}", message)
    else:
        message = "The document's rates have different tax codes, and the API takes only one."
        yield _which(slot.pointer, label_of(slot.pointer), message)


def _which(pointer: str, label: str, message: str) -> Question:
    return Question(pointer=pointer, reason="choice", message=message, label=label)


def _answered_at(move: Move, slot: Slot) -> str:
    """Return the pointer at which the slot's value is corrected."""
    keys = () if is_answered(move, slot) else move.step.coding.tax_answers
    return next((TAX + key for key in keys if key in slot.taxes), slot.pointer)


def _for_all_lines(move: Move, slots: list[Slot], questions: list[Question]) -> list[Question]:
    """Return one question at the pattern, if every line has the same one."""
    if [q.pointer for q in questions] != [slot.pointer for slot in slots]:
        return questions
    first, pattern = questions[0], slots[0].pattern
    if any(q.value != first.value or q.pointer in move.step.answers for q in questions):
        return questions
    label = for_every_line(first.label)
    message = first.message.replace(first.label, label, 1)
    return [first.but(pointer=pattern, label=label, message=message)]


def _listing(move: Move, slot: Slot) -> CodingRecords:
    coded = move.profile.coding.get(slot.name)
    return move.step.coding.listings.get((coded and coded.choices) or "", CodingRecords())


def candidates_for(move: Move, slot: Slot) -> tuple[Candidate, ...]:
    codes = dict.fromkeys(entry.code for entry in move.profile.tax_codes if slot.taxes)
    return _listing(move, slot).records or tuple(Candidate(value=c, label=str(c)) for c in codes)
