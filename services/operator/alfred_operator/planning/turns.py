"""Runs one turn of a chat with the LLM, which ends in an answer or in calls to make."""

import json
from collections.abc import Callable, Iterator, Sequence

import msgspec

from alfred_operator.planning.api_cache import LoadedApi
from alfred_operator.planning.chat_prompt import system_prompt
from alfred_operator.planning.streaming import streaming
from alfred_operator.planning.toolbox import SEARCH, Toolbox
from alfred_shared.contracts.messages.commands import TakeTurn
from alfred_shared.contracts.messages.replies import TurnTaken
from alfred_shared.llm import (
    BadAnswer,
    ChatMessage,
    Completion,
    ModelClient,
    ProposedCall,
    ToolDefinition,
)
from alfred_shared.llm.messages import proposed_calls, text_of
from alfred_shared.runtime.context import Context

MAX_SEARCH_ROUNDS = 3
MAX_TOOLBOXES = 64
SHORTLIST = 12
HITS_PER_SEARCH = 8
MAX_QUERY = 500
MAX_RECENT_CALLS = 8

_BETWEEN_ROUNDS = "\n\n"


class Turns:
    def __init__(self, context: Context, model: ModelClient) -> None:
        self._context = context
        self._model = model
        self._toolboxes: dict[object, Toolbox] = {}

    async def take(self, command: TakeTurn, apis: Sequence[LoadedApi]) -> TurnTaken:
        blobs = self._context.blobs
        stored = await blobs.get("transcripts", command.transcript) if command.transcript else b"[]"
        messages: list[ChatMessage] = [*msgspec.json.decode(stored), *command.new]
        toolbox = self._toolbox(command, apis)
        system = {"role": "system", "content": system_prompt(command, apis)}
        async with streaming(self._context.bus, command) as hear:
            rounds, proposed = await self._converse(system, messages, toolbox, hear)
        return TurnTaken(
            **command.ids(),
            transcript=await blobs.put("transcripts", json.dumps(messages).encode()),
            text=_BETWEEN_ROUNDS.join(turn.text for turn in rounds if turn.text),
            tool_calls=tuple([await toolbox.resolve(call) for call in proposed]),
            cut_off=rounds[-1].truncated,
            model_calls=tuple(turn.call for turn in rounds),
        )

    async def _converse(
        self,
        system: ChatMessage,
        messages: list[ChatMessage],
        toolbox: Toolbox,
        hear: Callable[[str], None],
    ) -> tuple[list[Completion], list[ProposedCall]]:
        """Extend `messages` until the LLM does anything other than search the catalog."""
        rounds: list[Completion] = []
        while True:
            may_search = not toolbox.is_small and len(rounds) < MAX_SEARCH_ROUNDS
            tools = await _offered(toolbox, messages) + ([SEARCH] if may_search else [])
            turn = await self._model.chat(
                [system, *messages], purpose="chat", tools=tools, on_text=hear
            )
            if turn.fault:
                raise BadAnswer(turn.fault, turn.call)
            rounds.append(turn)
            messages.append(turn.message)
            searches = [call for call in turn.tool_calls if may_search and call.name == SEARCH.name]
            messages += [await _answer(toolbox, search) for search in searches]
            others = [call for call in turn.tool_calls if call not in searches]
            if others or not searches:
                return rounds, others
            if turn.text:
                hear(_BETWEEN_ROUNDS)

    def _toolbox(self, command: TakeTurn, apis: Sequence[LoadedApi]) -> Toolbox:
        has_documents = bool(command.documents)
        key = (tuple(apis), frozenset(command.actor.roles), has_documents)
        if key not in self._toolboxes:
            if len(self._toolboxes) == MAX_TOOLBOXES:
                self._toolboxes.clear()
            self._toolboxes[key] = Toolbox(apis, command.actor, has_documents)
        return self._toolboxes[key]


async def _offered(toolbox: Toolbox, messages: Sequence[ChatMessage]) -> list[ToolDefinition]:
    """Return all tools if they are few, else the recent ones and those matching the request."""
    if toolbox.is_small:
        return await toolbox.tools(toolbox.names)
    recent: list[str] = []
    for call in list(_latest_calls(messages))[:MAX_RECENT_CALLS]:
        recent += await _hits(toolbox, call) if call.name == SEARCH.name else [call.name]
    asked = next((text_of(m) for m in reversed(messages) if m.get("role") == "user"), "")
    return await toolbox.tools(recent + await toolbox.search(asked[:MAX_QUERY], SHORTLIST))


def _latest_calls(messages: Sequence[ChatMessage]) -> Iterator[ProposedCall]:
    for message in reversed(messages):
        yield from proposed_calls(message)


async def _hits(toolbox: Toolbox, search: ProposedCall) -> list[str]:
    query = (search.arguments or {}).get("query")
    return (
        await toolbox.search(query[:MAX_QUERY], HITS_PER_SEARCH) if isinstance(query, str) else []
    )


async def _answer(toolbox: Toolbox, search: ProposedCall) -> ChatMessage:
    found = [tool.name for tool in await toolbox.tools(await _hits(toolbox, search))]
    return {"role": "tool", "tool_call_id": search.id, "content": json.dumps({"tools": found})}
