"""AgentDesk's loop: each call that the LLM proposes becomes a step, and it gets the outcome."""

import json

from alfred_operator.machine.result import records_of
from alfred_operator.machine.state import Chat, Step
from alfred_operator.machine.transition import Ending, Move
from alfred_shared.contracts.base_model import Error, Json
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.messages.commands import TakeTurn
from alfred_shared.contracts.messages.replies import ToolCall, TurnTaken
from alfred_shared.schema.trimming import trim

MAX_REPLY_CHARACTERS = 12_000


def open_chat(start: Start) -> Chat:
    said = [
        {"role": role, "content": text}
        for exchange in start.history
        for role, text in (("user", exchange.asked), ("assistant", exchange.answered))
    ]
    asked = start.intent or "Deal with the attached document."
    return Chat(unsent=(*said, {"role": "user", "content": asked}))


def hear_turn(move: Move, turn: TurnTaken) -> None:
    chat = _chat(move)
    move.run.chat = chat.but(
        transcript=turn.transcript,
        unsent=(),
        turns=(*chat.turns, turn.text),
        proposed=turn.tool_calls,
    )


def next_in_chat(move: Move) -> TakeTurn | Ending | None:
    """Open the next step and return None, or return the LLM's next turn or the ending."""
    run, world = move.run, move.world
    while (chat := _chat(move)).proposed:
        if max(len(chat.turns) - 1, len(chat.records)) >= world.max_steps:
            return give_up(move, _limit("step_limit", f"{world.max_steps} steps"))
        proposed = chat.proposed[0]
        run.chat = chat.but(proposed=chat.proposed[1:])
        if proposed.route and not proposed.error:
            call = proposed.but(route=None, args=None)
            run.step = Step(route=proposed.route, args=proposed.args, tool_call=call, pinned=True)
            return None
        move.note("tool_refused", proposed.error.code if proposed.error else "")
        _tell(move, proposed, {"error": proposed.error and proposed.error.message})
    if not chat.unsent:
        return Ending("succeeded")
    if sum(c.input_tokens + c.output_tokens for c in run.model_calls) >= world.max_tokens:
        return give_up(move, _limit("token_limit", f"{world.max_tokens} tokens"))
    return TakeTurn(
        **move.ids(),
        actor=run.actor,
        api=run.start.api,
        transcript=chat.transcript,
        new=chat.unsent,
        documents=run.start.documents,
        turn=len(chat.turns),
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


def _limit(code: str, limit: str) -> Error:
    message = f"I stopped at the limit of {limit} for one request. Ask for the rest separately."
    return Error(code=code, message=message)


def _tell(move: Move, call: ToolCall, report: Json) -> None:
    chat = _chat(move)
    content = json.dumps(report, ensure_ascii=False)
    message = {"role": "tool", "tool_call_id": call.id, "content": content}
    move.run.chat = chat.but(unsent=(*chat.unsent, message))


def _chat(move: Move) -> Chat:
    assert move.run.chat is not None
    return move.run.chat
