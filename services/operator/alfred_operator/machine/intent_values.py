"""The values that the intent gives the calls, and the look-ups that turn its names into ids."""

from collections.abc import Iterator

from alfred_operator.machine import call_pointers
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.contracts.calls import ApiCall
from alfred_shared.contracts.fields import Field, Source, WantedField, stated
from alfred_shared.contracts.intents import IntentValue
from alfred_shared.contracts.mapping import Pin, Question
from alfred_shared.contracts.messages.commands import LookUp
from alfred_shared.contracts.reserved_pointers import FIELDS
from alfred_shared.schema import pointers
from alfred_shared.text.labels import label_of
from alfred_shared.text.normalise import compact


def intent_values(move: Move) -> Iterator[tuple[str, IntentValue]]:
    """Yield each value that the request's own data does not overrule, with its pointer."""
    reading, calls = move.step.reading, {call.name: call for call in move.route.calls}
    given = set(map(compact, move.run.start.data))
    for value in reading.values if reading and move.step.args is None else ():
        name = pointers.split(value.pointer)[-1]
        if compact(name) in given or compact(value.pointer) in given:
            continue
        if value.part is None:
            yield FIELDS + value.pointer, value
        else:
            yield (
                call_pointers.prefix(move.route, calls[value.call], value.part) + value.pointer,
                value,
            )


def intent_fields(move: Move) -> dict[str, Field]:
    """Return the values that reach the calls through the profile's rules or the mapper."""
    return {
        pointers.split(value.pointer)[0]: stated(
            value.value, "intent", Source(text=str(value.value))
        )
        for _, value in intent_values(move)
        if value.part is None
    }


def intent_pins(move: Move) -> dict[str, Pin]:
    """Return the values for the calls' own properties, by pointer."""
    pins = {}
    for pointer, value in intent_values(move):
        if value.part is None or pointer in move.step.answers:
            continue
        if value.lookup is None:
            pins[pointer] = Pin(value=value.value, origin="request", spoken=value.spoken)
            continue
        found = (move.step.lookups.get(_lookup_name(pointer, n)) for n in value.lookup.names)
        if ids := [each.hit.value for each in found if each and each.hit]:
            pins[pointer] = Pin(value=ids if value.lookup.several else ids[0], origin="lookup")
    return pins


def left_for_llm(move: Move) -> tuple[WantedField, ...]:
    """Return the fields that an LLM may read from the intent: none if every word is used."""
    reading = move.step.reading
    if not (move.world.has_model and reading and reading.unused):
        return ()
    taken = {compact(value.pointer) for _, value in intent_values(move)}
    taken.update(map(compact, move.run.start.data))
    return tuple(field for field in move.route.wanted if compact(field.name) not in taken)


def look_up_names(move: Move) -> LookUp | Ending | None:
    """Return the next look-up of a name, or the questions for names without one clear record."""
    questions = []
    for pointer, value in intent_values(move):
        if value.lookup is None or pointer in move.step.answers:
            continue
        lookup = value.lookup.lookup
        for name in value.lookup.names:
            key = _lookup_name(pointer, name)
            if (found := move.step.lookups.get(key)) is None:
                move.base_url = move.target
                call = ApiCall(
                    api=move.route.api,
                    endpoint=value.lookup.endpoint,
                    args=lookup.args,
                    write=False,
                    tenant=move.tenant,
                )
                return LookUp(**move.ids(), call=call, name=key, lookup=lookup, value=name)
            if found.hit is None:
                message = f"Which record is {name!r}? {lookup.operation} has no clear match."
                question = Question(pointer=pointer, reason="choice", message=message, value=name)
                questions.append(question.but(label=label_of(pointer), candidates=found.candidates))
    return Ending("needs_input", questions=(*questions,)) if questions else None


def _lookup_name(pointer: str, name: str) -> str:
    return f"{pointer}={name}"
