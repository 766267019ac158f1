"""The differences between providers' implementations of the chat protocol."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from alfred_shared.contracts.base_model import Json
from alfred_shared.errors import Refused
from alfred_shared.llm.messages import ChatMessage
from alfred_shared.llm.reduction import SchemaSupport, is_strict, reduce_schema
from alfred_shared.llm.tools import MAX_TOOLS, ToolDefinition

_MAX_DESCRIPTION = 1024
_ANSWER_SCHEMA_BUDGET = 30_000
_BOUNDS = frozenset({"minimum", "maximum", "minItems", "maxItems"})
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
"""What Gemini takes in place of a signature on a call that another LLM made."""
_NO_TOOLS_WHILE_REASONING = re.compile(r"gpt-(5\.([4-9]|\d\d)|[6-9])")
_ALWAYS_REASONING = re.compile(r"gpt-[6-9]")
"""Some of these refuse the effort `none`, and so take no tools on chat completions at all."""


@dataclass(frozen=True)
class Dialect:
    provider: str
    """Its name in the price list."""
    key_variable: str
    default_model: str
    base_url: str | None
    support: SchemaSupport
    signs_calls: bool

    def request(
        self, model: str, messages: Sequence[ChatMessage], tools: Sequence[ToolDefinition]
    ) -> dict[str, Json]:
        if len(tools) > MAX_TOOLS:
            raise Refused("too_many_tools", f"A model takes at most {MAX_TOOLS} tools at once.")
        body: dict[str, Json] = {"model": model, "messages": list(map(self._message, messages))}
        if tools:
            body["tools"] = list(map(self._tool, tools))
        return body

    def response_format(self, schema: Json) -> dict[str, Json]:
        reduced = reduce_schema(schema, self.support, _ANSWER_SCHEMA_BUDGET)
        answer = {"name": "answer", "schema": reduced, "strict": is_strict(reduced)}
        return {"type": "json_schema", "json_schema": answer}

    def _tool(self, tool: ToolDefinition) -> dict[str, Json]:
        function: dict[str, Json] = {"name": tool.name}
        if tool.description:
            function["description"] = tool.description[:_MAX_DESCRIPTION]
        parameters = reduce_schema(tool.parameters, self.support, tool.budget)
        # Gemini refuses an object without properties here; both take no `parameters` to mean that.
        if parameters.get("properties"):
            function["parameters"] = {**parameters, "type": "object"}
        return {"type": "function", "function": function}

    def _message(self, message: ChatMessage) -> ChatMessage:
        """Adapt a message to this provider: a stored chat may have begun with another."""
        calls = message.get("tool_calls")
        if not self.signs_calls:
            unsigned = {"tool_calls": list(map(_unsigned, calls))} if calls else {}
            return _unsigned(message) | unsigned
        if not calls or "extra_content" in calls[0]:
            return message
        return {**message, "tool_calls": [{**calls[0], "extra_content": _UNSIGNED}, *calls[1:]]}


def choose_api(model: str, api: str, effort: str | None, *, tools: bool) -> tuple[bool, str | None]:
    """Return whether a call goes to the Responses API, and the reasoning effort to ask for."""
    if api == "responses" or not (tools and _NO_TOOLS_WHILE_REASONING.search(model)):
        return api == "responses", effort
    reasons = effort != "none" if effort else bool(_ALWAYS_REASONING.search(model))
    return (True, effort) if reasons and api == "auto" else (False, "none")


def _unsigned(record: dict[str, Json]) -> dict[str, Json]:
    return {key: value for key, value in record.items() if key != "extra_content"}


DIALECTS = {
    "openai": Dialect(
        provider="openai",
        key_variable="OPENAI_API_KEY",
        default_model="gpt-5.4-mini",
        base_url=None,
        support=SchemaSupport(
            keywords=_BOUNDS | {"additionalProperties"},
            formats=frozenset({"date", "date-time", "time", "email", "uuid"}),
            type_lists=True,
        ),
        signs_calls=False,
    ),
    "gemini": Dialect(
        provider="google",
        key_variable="GEMINI_API_KEY",
        default_model="gemini-3.8-flash",
        base_url="https://generativelanguage.googleapis.com/v1beta/openai/",
        support=SchemaSupport(keywords=_BOUNDS, formats=frozenset({"date-time"}), type_lists=False),
        signs_calls=True,
    ),
}
