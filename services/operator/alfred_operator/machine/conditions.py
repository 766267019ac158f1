"""A recipe's conditions: `when` a call is made, and what it may `expect` of its reply."""

from collections.abc import Iterator

from alfred_operator.machine import call_pointers
from alfred_operator.machine.field_questions import ask_field
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.base_model import Error, Json
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.messages.public import CallRecord
from alfred_shared.contracts.routes import RouteCall
from alfred_shared.errors import Refused
from alfred_shared.expressions import document_values, parse
from alfred_shared.schema import pointers
from alfred_shared.text.labels import label_of


def active_calls(move: Move) -> list[RouteCall]:
    """Return the calls whose condition holds. A step stops before one that cannot be decided."""
    return [call for call in move.route.calls if _applies(move, call) is True]


def condition_fields(move: Move) -> list[str]:
    """Return the fields that decide which calls are sent, and with which tax codes."""
    names = [name for call in move.route.calls if call.when for name in parse(call.when).fields]
    return [*names, *move.step.coding.fields]


def open_conditions(move: Move) -> tuple[Question, ...]:
    """Return a question for each field that a condition lacks. Raises `Refused` for a dead end."""
    questions = {q.pointer: q for call in move.route.calls for q in _questions(move, call)}
    if not questions and all(call.optional for call in active_calls(move)):
        raise Refused("no_call_applies", f"No condition of {move.route.name} holds for this.")
    return tuple(questions.values())


def unexpected(move: Move, record: CallRecord) -> Error | None:
    """Return what is wrong with a successful call's reply, if its `expect` does not hold."""
    call = call_pointers.call_named(move.route, record.name)
    if not (call and call.expect and record.status == "succeeded" and record.reply):
        return None
    if (holds := _decide(move, call.expect, reply=record.reply.body)) is True:
        return None
    body, members = record.reply.body, sorted(parse(call.expect).members.get("reply", ()))
    shown = ", ".join(f"{name} {str(pointers.find(body, f'/{name}'))[:60]}" for name in members)
    why = f"It has {shown}" if holds is False else f"It cannot be checked: {holds}"
    message = f"The reply to {record.name} does not meet {' '.join(call.expect.split())}. {why}."
    return Error(code="reply_unexpected", message=message)


def _questions(move: Move, call: RouteCall) -> Iterator[Question]:
    if not call.when or isinstance(cause := _applies(move, call), bool):
        return
    expression = parse(call.when)
    lacking = set(expression.fields) - expression.guarded - _document(move, call.when).keys()
    if not lacking:
        raise Refused("bad_expression", f"The condition of {call.name} has no value: {cause}.")
    for name in sorted(lacking):
        field = pointers.join([name])
        message = f"{label_of(field)} is missing. It decides whether {call.name} is sent."
        yield ask_field(move, field, message)


def _applies(move: Move, call: RouteCall) -> bool | str:
    return True if call.when is None else _decide(move, call.when)


def _decide(move: Move, text: str, **variables: Json) -> bool | str:
    """Return the condition's value, or why it has none."""
    try:
        value = parse(text).evaluate(doc=_document(move, text), **variables)
    except ValueError as error:
        return str(error)
    return value if isinstance(value, bool) else "it is neither true nor false"


def _document(move: Move, text: str) -> dict[str, Json]:
    names = parse(text).fields
    wanted = (field for field in move.route.wanted if field.name in names)
    return document_values(move.step.fields or {}, wanted)
