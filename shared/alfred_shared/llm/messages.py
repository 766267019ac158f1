"""Chat messages, and an assistant's message put together from a stream."""

import base64
import json
import uuid
from dataclasses import dataclass
from typing import Any

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.messages.base import ModelCall

ChatMessage = dict[str, Any]
"""A message in OpenAI's format."""

RESPONSE_ITEMS = "response_items"
"""The key under which a message keeps its form in the Responses API, reasoning included."""

_STREAMED_TEXT = ("content", "refusal", "reasoning_content", "reasoning")


def text_part(text: str) -> dict[str, Json]:
    return {"type": "text", "text": text}


def image_part(image: bytes, media_type: str = "image/png") -> dict[str, Json]:
    url = f"data:{media_type};base64,{base64.b64encode(image).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


@dataclass(frozen=True)
class ProposedCall:
    id: str
    name: str
    arguments: dict[str, Json] | None
    """None if the LLM wrote something other than a JSON object. Not validated."""


@dataclass(frozen=True)
class Completion:
    message: ChatMessage
    """Store and resend it unchanged: it holds the provider's opaque fields."""
    text: str
    tool_calls: tuple[ProposedCall, ...]
    call: ModelCall
    truncated: bool = False
    """Whether the LLM ran out of tokens."""
    fault: str | None = None
    """Why the turn is no answer: it is blocked, malformed or empty."""


def text_of(message: ChatMessage) -> str:
    content = message.get("content") or message.get("refusal") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text") or f"[{part.get('type')}]" for part in content)


def without_images(message: ChatMessage) -> ChatMessage:
    if not isinstance(parts := message.get("content"), list):
        return message
    return message | {"content": [part for part in parts if part["type"] != "image_url"]}


def parse_json(text: str) -> Json:
    """Parse JSON or raise `ValueError`, also for NaN and Infinity, which no API takes."""

    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not JSON")

    try:
        return json.loads(text, parse_constant=refuse)
    except RecursionError as error:
        raise ValueError("nested too deeply") from error


def proposed_calls(message: ChatMessage) -> tuple[ProposedCall, ...]:
    return tuple(
        ProposedCall(call["id"], call["function"]["name"], _object(call["function"]["arguments"]))
        for call in message.get("tool_calls", ())
    )


def _object(text: str) -> dict[str, Json] | None:
    try:
        value = parse_json(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


class MessageBuilder:
    """Builds an assistant message from streamed chunks, or from a whole completion."""

    def __init__(self) -> None:
        self.usage: dict[str, Json] = {}
        self.finish_reason: str | None = None
        self._message: ChatMessage = {"role": "assistant"}
        self._calls: list[dict[str, Json]] = []
        self._at_index: dict[int, dict[str, Json]] = {}

    def add(self, chunk: dict[str, Json]) -> str:
        """Add a chunk, and return its text."""
        self.usage = chunk.get("usage") or self.usage
        if not chunk.get("choices"):
            return ""
        choice = chunk["choices"][0]
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        delta = choice.get("delta") or choice.get("message") or {}
        for key, value in delta.items():
            if key == "tool_calls":
                for fragment in value or ():
                    self._add_fragment(fragment)
            elif value and key in _STREAMED_TEXT:
                self._message[key] = self._message.get(key, "") + value
            elif value:
                self._message[key] = value
        return delta.get("content") or ""

    def message(self) -> ChatMessage:
        if not self._calls:
            return {"content": "", **self._message}
        seen: set[str] = set()
        for call in self._calls:
            # Some servers leave ids empty or repeat them, and a tool's reply is matched by id.
            if not call.get("id") or call["id"] in seen:
                call["id"] = f"call_{uuid.uuid4().hex[:24]}"
            seen.add(call["id"])
            call["function"]["arguments"] = call["function"]["arguments"].strip() or "{}"
        return {**self._message, "tool_calls": self._calls}

    def _add_fragment(self, fragment: dict[str, Json]) -> None:
        call = self._continued_by(fragment)
        if call is None:
            call = {"type": "function", "function": {"name": "", "arguments": ""}}
            self._calls.append(call)
        if fragment.get("index") is not None:
            self._at_index[fragment["index"]] = call
        call.update({k: v for k, v in fragment.items() if v and k not in ("index", "function")})
        function = fragment.get("function") or {}
        arguments = function.get("arguments") or ""
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        call["function"]["arguments"] += (
            arguments if isinstance(arguments, str) else json.dumps(arguments)
        )

    def _continued_by(self, fragment: dict[str, Json]) -> dict[str, Json] | None:
        """Return the call that a fragment continues, by id and name: Gemini's index is unusable."""
        if fragment.get("id"):
            call = next((c for c in reversed(self._calls) if c.get("id") == fragment["id"]), None)
        elif fragment.get("index") is not None:
            call = self._at_index.get(fragment["index"])
        else:
            call = self._calls[-1] if self._calls else None
        function = fragment.get("function") or {}
        if call is None or not function.get("name"):
            return call
        # Some servers repeat the name in every fragment, and some give two calls one id.
        is_other = function["name"] != call["function"]["name"] or function.get("arguments")
        return None if is_other and _object(call["function"]["arguments"]) is not None else call
