"""The operations and recipes that one actor may use, as LLM tools."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from alfred_operator.planning.api_cache import LoadedApi
from alfred_operator.planning.arguments import Signature
from alfred_operator.planning.routes import calls_of, prepare
from alfred_operator.planning.single_flight import SingleFlight
from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.messages.catalog import CatalogEntry
from alfred_shared.contracts.messages.replies import ToolCall
from alfred_shared.contracts.routes import Route
from alfred_shared.errors import Refused
from alfred_shared.llm import ProposedCall, ToolDefinition, tool_name

MAX_OFFERED = 32
"""With more tools than this, the LLM is shown a shortlist and can search for others."""
SCHEMA_CHARACTERS = 40_000
"""Shared among the tools of one request."""
MAX_ABOUT = 500
_MARKUP = re.compile(r"</?(?:p|a|br|b|i|em|strong|code|pre|ul|ol|li|div|span)\b[^<>]*>")

SEARCH = ToolDefinition(
    "search_catalog",
    "Find more tools, by an action and a resource in the API's own words. You can call the hits.",
    {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
)


@dataclass(frozen=True)
class Described:
    tool: ToolDefinition
    signature: Signature | None
    """None for a recipe, whose values come from the documents or the user's words."""
    entry: CatalogEntry


class Toolbox:
    def __init__(self, apis: Sequence[LoadedApi], actor: Actor, has_documents: bool) -> None:
        self._apis = apis
        self._actor = actor
        self._has_documents = has_documents
        self._described: SingleFlight[str, Described | Refused] = SingleFlight()
        usable = [(loaded, name) for loaded in apis for name in loaded.usable(actor)]
        uses = Counter([SEARCH.name, *(name for _, name in usable)])
        self._names = {
            (loaded.api, name): tool_name(name if uses[name] == 1 else f"{loaded.api}.{name}")
            for loaded, name in usable
        }
        self._entries = {self._names[loaded.api, name]: (loaded, name) for loaded, name in usable}
        self.names = tuple(self._entries)
        self.is_small = len(self.names) <= MAX_OFFERED

    async def search(self, text: str, top: int) -> list[str]:
        scored: list[tuple[float, str]] = []
        for loaded in self._apis:
            found = (await loaded.shared_index()).route(
                text, top, allowed=loaded.routable(self._actor)
            )
            scored += [(m.score, self._names[loaded.api, m.operation.id]) for m in found.candidates]
        return [name for _, name in sorted(scored, key=lambda hit: -hit[0])[:top]]

    async def tools(self, names: Iterable[str]) -> list[ToolDefinition]:
        """Return the definitions of the first `names` that exist and can be sent."""
        known = [name for name in dict.fromkeys(names) if name in self._entries][:MAX_OFFERED]
        described = [await self._describe(name) for name in known]
        tools = [each.tool for each in described if isinstance(each, Described)]
        return [replace(t, budget=min(t.budget, SCHEMA_CHARACTERS // len(tools))) for t in tools]

    async def resolve(self, proposed: ProposedCall) -> ToolCall:
        try:
            return await self._resolve(proposed)
        except Refused as error:
            return ToolCall(id=proposed.id, name=proposed.name, error=Error.of(error))

    async def describe(self, name: str) -> Described:
        """Return the tool. Raises `Refused` if the actor has none such, or it cannot be sent."""
        if name not in self._entries:
            message = f"There is no operation {name[:80]!r} that this user may use."
            raise Refused("unknown_tool", message)
        described = await self._describe(name)
        if isinstance(described, Refused):
            raise Refused(described.code, described.message)
        return described

    async def route(self, tool: str, *, reads_documents: bool = False) -> Route:
        loaded, name = self._entries[tool]
        return await loaded.route(name, reads_documents)

    async def _resolve(self, proposed: ProposedCall) -> ToolCall:
        described = await self.describe(proposed.name)
        if proposed.arguments is None:
            raise Refused("invalid_arguments", "The arguments must be one JSON object.")
        args = described.signature.args(proposed.arguments) if described.signature else None
        reads_documents = self._has_documents and args is None
        route = await self.route(proposed.name, reads_documents=reads_documents)
        return ToolCall(id=proposed.id, name=proposed.name, route=route, args=args)

    async def _describe(self, name: str) -> Described | Refused:
        return await self._described.get(name, lambda: asyncio.to_thread(self._describe_now, name))

    def _describe_now(self, tool: str) -> Described | Refused:
        loaded, name = self._entries[tool]
        try:
            calls = [
                prepare(loaded.profile, loaded.catalog, c) for c in calls_of(loaded.profile, name)
            ]
        except Refused as error:
            return error
        summary, write = loaded.summaries[name], any(call.write for call in calls)
        notes = [
            f"[{loaded.api}]" if len(self._apis) > 1 else "",
            "Changes data." if write else "",
            "Deprecated." if summary.deprecated else "",
            "Uploads the attached document." if calls[0].operation.file is not None else "",
            _sentences(summary.summary, summary.description)[:MAX_ABOUT]
            or f"{summary.method} {summary.path}",
        ]
        about = " ".join(filter(None, notes))
        entry = CatalogEntry(
            name=tool, api=loaded.api, operation=name, description=about, write=write
        )
        if name in loaded.profile.recipes:
            source = "attached documents" if self._has_documents else "user's message"
            return Described(
                ToolDefinition(tool, f"{about} Takes its values from the {source}."), None, entry
            )
        signature = Signature(
            calls[0].schemas,
            body_optional=calls[0].operation.body_optional,
            has_documents=self._has_documents,
        )
        return Described(ToolDefinition(tool, about, signature.schema), signature, entry)


def _sentences(*texts: str) -> str:
    """Return the different texts as one line, without the HTML that some specs have."""
    lines = (" ".join(_MARKUP.sub(" ", text).split()) for text in texts)
    return ". ".join(dict.fromkeys(line.rstrip(". ") for line in lines if line))
