"""A conversation's earlier messages, as the LLM is shown them."""

import json
from collections.abc import Sequence

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.decisions import EarlierCall, Exchange
from alfred_shared.contracts.fields import Document
from alfred_shared.contracts.messages.public import WAITING, CallRecord, Result
from alfred_shared.schema.trimming import trim

HISTORY_EXCHANGES = 8
TEXT_CHARACTERS = 4000
"""For each earlier question and answer."""
REPLY_CHARACTERS = 12_000
ALL_CALLS_CHARACTERS = 30_000
"""Shared among the earlier calls. The latest are served first."""
MIN_CALL_CHARACTERS = 200
ARGUMENT_CHARACTERS = 1000
MAX_CALLS = 12

Said = tuple[str, Sequence[Document], Result]
"""A message's text, its documents and its run."""


def history_of(messages: Sequence[Said]) -> tuple[Exchange, ...]:
    exchanges: list[Exchange] = []
    room = ALL_CALLS_CHARACTERS
    used: set[str] = set()
    for text, documents, run in reversed(messages):
        calls: list[EarlierCall] = []
        for record in reversed(run.calls[-MAX_CALLS:]):
            calls.insert(0, _earlier_call(run, record, max(room, MIN_CALL_CHARACTERS)))
            room -= len(calls[0].model_dump_json())
        if any(call.write and call.status == "succeeded" for call in run.calls):
            used.update(document.sha256 for document in run.documents)
        names = json.dumps([document.name for document in documents], ensure_ascii=False)
        attached = f"\n(Attached: {names})" if documents else ""
        exchange = Exchange(
            asked=(text[:TEXT_CHARACTERS] + attached).strip(),
            answered=_answer(run)[-TEXT_CHARACTERS:],
            calls=tuple(calls),
            documents=tuple(each for each in documents if each.sha256 not in used),
        )
        exchanges.insert(0, exchange)
    return tuple(exchanges)


def _answer(run: Result) -> str:
    parts = dict.fromkeys(part for part in (*run.turns, run.feedback) if part.strip())
    return "\n\n".join(parts) or f"({run.status})"


def _earlier_call(run: Result, call: CallRecord, room: int) -> EarlierCall:
    arguments = {name: value for part in call.parameters.values() for name, value in part.items()}
    if call.body is not None:
        arguments |= call.body if isinstance(call.body, dict) else {"body": call.body}
    shown, _ = trim(arguments, min(room, ARGUMENT_CHARACTERS))
    outcome: dict[str, Json] = {"outcome": _outcome(run, call)}
    if call.error:
        outcome["error"] = call.error.message
    if call.reply:
        outcome["body"], cut = trim(call.reply.body, min(room, REPLY_CHARACTERS))
        if cut or call.reply.blob:
            outcome["note"] = "This reply was trimmed. Make the call again to see more."
    return EarlierCall(
        operation=call.operation_id,
        arguments=shown if isinstance(shown, dict) else {},
        outcome=outcome,
    )


def _outcome(run: Result, call: CallRecord) -> str:
    if call.status == "outcome_unknown":
        return "It may have taken place. Do not repeat it."
    if call.status != "planned":
        return call.status
    if run.status == "running":
        return "It is still being sent. Do not repeat it."
    if run.status in WAITING:
        return "Not sent: it waits for the user on its card."
    return "Not sent."
