"""Asks about the words of an intent that no value in the planned calls accounts for."""

import re
from collections.abc import Iterator, Mapping

from alfred_operator.machine.intent_values import intent_values
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.targets import documents_of
from alfred_operator.machine.transition import Move
from alfred_operator.machine.unused import still_open
from alfred_operator.routing.arguments.sentence import listed_words
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.intents import Span
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.unused import unused_pointer, unused_question
from alfred_shared.schema import pointers
from alfred_shared.text.normalise import plain
from alfred_shared.values import parse_date, parse_number, to_decimal

MAX_QUESTIONS = 10
"""The last question takes all further words."""
_WORDS = unused_pointer("words")
_JOINING = re.compile(r"[\s'’]*(?:\w{1,4}\s+){0,2}")
_LONGEST_NAME = 200


def word_questions(move: Move) -> tuple[Question, ...]:
    """Return a question for each unused phrase."""
    questions = [
        unused_question(
            unused_pointer("words", plain(phrase)[:_LONGEST_NAME].replace(" ", "-") or "-"),
            phrase,
            f"Nothing in {move.route.name} uses {phrase!r}. Give the value that is meant, "
            "choose another operation, or ignore these words.",
            phrase,
        )
        for phrase in _phrases(move.run.start.intent, _unused(move))
    ]
    return still_open(move, questions)


def settle_words(move: Move, values: Mapping[str, Json]) -> None:
    """Count new values as the answer to the unused phrases, if there is one value for each."""
    asked = {question.pointer for question in move.run.questions}
    phrases = [each for each in asked if each.startswith(_WORDS) and each not in values]
    if 0 < len(phrases) <= sum(pointer not in asked for pointer in values):
        move.step.ignored = (*move.step.ignored, *sorted(phrases))


def holds_once(move: Move, pointer: str) -> bool:
    """Return whether the words count, limit or negate a write that no document describes.

    That one refund of "10%" was meant in full says nothing of the next.
    """
    writes = any(call.write for call in move.route.calls)
    if not (pointer.startswith(_WORDS) and writes and move.step.reading) or documents_of(move):
        return False
    intent = move.run.start.intent
    firm = {plain(intent[s.start : s.end]) for s in move.step.reading.unused if s.firm}
    firm.update(map(plain, listed_words("shares")))
    words = pointers.split(pointer)[-1].replace("-", " ")
    return any(map(str.isdigit, words)) or any(f" {each} " in f" {words} " for each in firm)


def _unused(move: Move) -> list[Span]:
    step, intent = move.step, move.run.start.intent
    if step.reading is None:
        return []
    reached = [decision.pointer for decision in decisions_of(step)] + list(step.answers)
    reached += [
        key + q.pointer for key, each in (step.mapped or {}).items() for q in each.questions
    ]
    used = {
        span: pointer
        for pointer, value in intent_values(move)
        if value.part is None or any(_covers(pointer, each) for each in reached)
        for span in value.words
    }
    said = (span for value in step.reading.values for span in value.words)
    spans = {*step.reading.unused, *(span for span in said if span not in used)}
    if not spans:
        return []
    sent, read = list(_other_values(move)), list(_document_values(move))
    return [
        span
        for span in sorted(spans, key=lambda span: span.start)
        if not any(
            _says(value, intent[span.start : span.end], firm=span.firm)
            for value in (sent if span.firm else sent + read)
        )
    ]


def _covers(pointer: str, other: str) -> bool:
    """Return whether `other` is that property or lies in it. `*` stands for every row."""
    ours, theirs = pointers.split(pointer), pointers.split(other)
    return len(ours) <= len(theirs) and all(
        a in (b, "*") for a, b in zip(ours, theirs, strict=False)
    )


def _other_values(move: Move) -> Iterator[Json]:
    """Yield what the data, a person, the profile or an LLM has put in a call."""
    own, fields = [pointer for pointer, _ in intent_values(move)], move.step.fields or {}
    for decision in decisions_of(move.step):
        is_own = decision.source == "request" and any(
            _covers(each, decision.pointer) for each in own
        )
        if decision.source == "spec" or is_own:
            continue
        if decision.source in ("document", "derived") and documents_of(move):
            continue
        yield decision.value
        field = fields.get(pointers.split(decision.field)[0]) if decision.field else None
        yield from (field.value, field.source and field.source.text) if field else ()
    yield from (found.value for name, found in move.step.lookups.items() if name[:1] != "/")


def _document_values(move: Move) -> Iterator[Json]:
    """Yield what the documents print: an intent may name their number, sender, date or total."""
    fields = move.step.fields or {}
    if documents := documents_of(move):
        yield from (field.value for field in fields.values() if field.stage != "request")
        yield from (document.name for document in documents)


def _says(value: Json, text: str, *, firm: bool) -> bool:
    """Return whether the value is the text, or has its words."""
    if not isinstance(value, str | int | float) or isinstance(value, bool):
        return False
    words, among = plain(text), plain(str(value))
    if firm:
        return " " in among and f" {words} " in f" {among} " and to_decimal(value) is None
    day, number = parse_date(text), parse_number(text.lstrip("#"))
    if day and str(value)[:10] in (str(day.value), str(day.other)):
        return True
    if number and (exact := to_decimal(value)) is not None:
        return exact in (number.value, number.other)
    return bool(words) and f" {words} " in f" {among} "


def _phrases(intent: str, spans: list[Span]) -> Iterator[str]:
    """Yield the spans' texts, joined where only short words lie between."""
    runs: list[list[int]] = []
    for span in spans:
        if runs and (
            len(runs) == MAX_QUESTIONS or _JOINING.fullmatch(intent, runs[-1][1], span.start)
        ):
            runs[-1][1] = span.end
        else:
            runs.append([span.start, span.end])
    for start, end in runs:
        yield intent[start : end + 2 * (intent[end : end + 2] in ("'t", "’t"))]
