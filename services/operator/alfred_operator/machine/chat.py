"""AgentDesk's loop: each call that the LLM proposes becomes a step, and it gets the outcome."""

import json
from collections.abc import Iterator, Sequence

from alfred_operator.machine.result import records_of
from alfred_operator.machine.state import STEP_LIMIT, TOKEN_LIMIT, Chat, Step
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.contracts.base_model import Error, Json
from alfred_shared.contracts.decisions import Exchange, Start
from alfred_shared.contracts.messages.commands import TakeTurn
from alfred_shared.contracts.messages.replies import ToolCall, TurnTaken
from alfred_shared.llm.tools import tool_name
from alfred_shared.schema.trimming import trim

MAX_REPLY_CHARACTERS = 12_000

_CUT_OFF = Error(code="answer_cut_off", message="The model's answer was cut off before its end.")
_GO_ON = {"role": "user", "content": "Your answer was cut off. Go on from where it stopped."}


def open_chat(start: Start) -> Chat:
    asked = {"role": "user", "content": start.intent or "Deal with the attached document."}
    unused = next((each.documents for each in reversed(start.history) if each.documents), ())
    return Chat(unsent=(*_earlier_messages(start.history), asked), earlier_documents=unused)


def hear_turn(move: Move, turn: TurnTaken) -> Ending | None:
    """Keep the turn. An answer that was cut off ends the chat, and a retry asks for its rest."""
    chat = _chat(move)
    unfinished = turn.cut_off and not turn.tool_calls
    move.run.chat = chat.but(
        transcript=turn.transcript,
        unsent=(_GO_ON,) if unfinished else (),
        turns=(*chat.turns, turn.text),
        proposed=turn.tool_calls,
    )
    return give_up(move, _CUT_OFF) if unfinished else None


def next_in_chat(move: Move) -> TakeTurn | Ending | None:
    """Open the next step and return None, or return the LLM's next turn or the ending."""
    run, world = move.run, move.world
    while (chat := _chat(move)).proposed:
        if max(len(chat.turns) - 1, len(chat.records)) >= world.max_steps:
            return give_up(move, _limit(STEP_LIMIT, f"{world.max_steps} steps"))
        proposed = chat.proposed[0]
        run.chat = chat.but(proposed=chat.proposed[1:])
        if proposed.route and not proposed.error:
            call = proposed.but(route=None, args=None)
            uses_files = proposed.args is None or any(
                each.file is not None for each in proposed.route.calls
            )
            if uses_files and not run.start.documents:
                run.start = run.start.but(documents=chat.earlier_documents)
            run.step = Step(route=proposed.route, args=proposed.args, tool_call=call, pinned=True)
            return None
        move.note("tool_refused", proposed.error.code if proposed.error else "")
        _tell(move, proposed, {"error": proposed.error and proposed.error.message})
    if not chat.unsent:
        return Ending("succeeded")
    if sum(c.input_tokens + c.output_tokens for c in run.model_calls) >= world.max_tokens:
        return give_up(move, _limit(TOKEN_LIMIT, f"{world.max_tokens} tokens"))
    return TakeTurn(
        **move.ids(),
        actor=run.actor,
        api=run.start.api,
        transcript=chat.transcript,
        new=chat.unsent,
        documents=run.start.documents or chat.earlier_documents,
        turn=len(chat.turns),
        user_locale=run.start.user_locale,
    )


def hand_back(move: Move, ending: Ending) -> bool:
    """Pass the step's outcome to the LLM, unless a person must deal with it."""
    step = move.step
    error = ending.error
    models_own = step.args is not None and not (step.attempts or step.corrected)
    if ending.status == "needs_input" and models_own and not step.topics:
        faults = "; ".join(f"{q.pointer}: {q.message}" for q in ending.questions)
        error = Error(code="invalid_arguments", message=f"Invalid arguments. {faults}")
    elif ending.status not in ("succeeded", "failed", "duplicate"):
        return False
    records = [
        record.but(status="failed", error=error) if record.status == "planned" else record
        for record in records_of(move)
    ]
    report: dict[str, Json] = {"error": error.message} if error else {}
    if replies := [record.reply for record in records if record.reply]:
        body, cut = trim(replies[-1].body, MAX_REPLY_CHARACTERS)
        report |= {"status": replies[-1].status, "body": body}
        if cut or replies[-1].blob:
            report["note"] = "This reply was trimmed. Narrow the request to see the rest."
    if others := len(move.run.files.others):
        report["other_documents"] = (
            f"{others} more have a run each, which the user sees below and confirms there."
        )
    assert step.tool_call is not None
    _tell(move, step.tool_call, report or {"status": "done"})
    chat = _chat(move)
    move.run.chat = chat.but(records=(*chat.records, *records))
    move.run.step = move.run.duplicate_of = None
    return True


def give_up(move: Move, error: Error) -> Ending:
    """End the chat with the error. One that wrote is not `failed`, which means nothing written."""
    wrote = any(r.write and r.status == "succeeded" for r in _chat(move).records)
    return Ending("succeeded" if wrote else "failed", error)


def _earlier_messages(history: Sequence[Exchange]) -> Iterator[dict[str, Json]]:
    """Yield the history as messages. What an API replied stays a tool's message, and so data."""
    for index, exchange in enumerate(history):
        yield {"role": "user", "content": exchange.asked}
        for number, call in enumerate(exchange.calls):
            call_id = f"h{index:04}{number:04}"
            arguments = json.dumps(call.arguments, ensure_ascii=False)
            function = {"name": tool_name(call.operation), "arguments": arguments}
            proposal = {"id": call_id, "type": "function", "function": function}
            yield {"role": "assistant", "tool_calls": [proposal]}
            yield _tool_message(call_id, call.outcome)
        yield {"role": "assistant", "content": exchange.answered}


def _limit(code: str, limit: str) -> Error:
    message = f"I stopped at the limit of {limit} for one request. Ask for the rest separately."
    return Error(code=code, message=message)


def _tell(move: Move, call: ToolCall, report: Json) -> None:
    chat = _chat(move)
    move.run.chat = chat.but(unsent=(*chat.unsent, _tool_message(call.id, report)))


def _tool_message(call_id: str, report: Json) -> dict[str, Json]:
    content = json.dumps(report, ensure_ascii=False)
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def _chat(move: Move) -> Chat:
    assert move.run.chat is not None
    return move.run.chat
