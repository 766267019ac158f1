"""One client for chat, tools and structured answers."""

import asyncio
import os
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING

from alfred_shared.config.settings import Settings
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.messages.base import ModelCall
from alfred_shared.errors import AlfredError, Refused, Unavailable, UsageError
from alfred_shared.llm.accounting import account, count, count_failure, together
from alfred_shared.llm.dialects import DIALECTS, Dialect, choose_api
from alfred_shared.llm.failures import FeatureRefused
from alfred_shared.llm.messages import (
    ChatMessage,
    Completion,
    MessageBuilder,
    parse_json,
    proposed_calls,
    text_of,
    without_images,
)
from alfred_shared.llm.outage import Outage
from alfred_shared.llm.tools import ToolDefinition
from alfred_shared.runtime.waits import in_run
from alfred_shared.schema.validation import Validator

if TYPE_CHECKING:
    from alfred_shared.llm.transport import Transport

OnText = Callable[[str], Awaitable[None] | None]
"""A callback that gets each new piece of the LLM's text."""

_BASE_URL = re.compile(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/\S*)?", re.IGNORECASE)
_SPOILED = re.compile(r"filter|safety|malformed|prohibited|recitation|block", re.IGNORECASE)
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


@dataclass(frozen=True)
class StructuredAnswer:
    value: Json
    call: ModelCall


class BadAnswer(Refused):
    """The answer does not fit the schema. The call was made, and belongs in the run log."""

    def __init__(self, message: str, call: ModelCall) -> None:
        super().__init__("model_bad_answer", message)
        self.call = call


class ModelClient:
    """Calls raise `Unavailable` for an outage or a timeout, and `Refused` where no retry helps.

    In a run they wait for an outage to end, and raise `LlmDown` if it does not in time.
    """

    def __init__(self, dialect: Dialect, settings: Settings) -> None:
        self.model = settings.llm_model or dialect.default_model
        self._dialect = dialect
        self._settings = settings
        self._transport: Transport | None = None
        self._unsupported: set[str] = set()
        self._outage = Outage(settings.llm_patience_seconds)

    async def chat(
        self,
        messages: Sequence[ChatMessage],
        *,
        purpose: str,
        tools: Sequence[ToolDefinition] = (),
        on_text: OnText | None = None,
    ) -> Completion:
        """Return the LLM's reply, streamed if `on_text` is given. `purpose` labels the metrics.

        A turn with a `fault` is asked for once more, unless some of its text was streamed.
        """
        body = self._dialect.request(self.model, messages, tools)
        if on_text:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        first = await self._complete(body, purpose, on_text)
        if not first.fault or (on_text and first.text):
            return first
        second = await self._complete(body, purpose, on_text)
        return replace(second, call=together(first.call, second.call))

    async def structured(
        self, messages: Sequence[ChatMessage], schema: Json, *, purpose: str
    ) -> StructuredAnswer:
        """Return JSON that is valid under `schema`, or raise `BadAnswer`."""
        body = self._dialect.request(self.model, messages, ())
        body["response_format"] = self._dialect.response_format(schema)
        turn = await self._complete(body, purpose, None)
        fenced = _FENCED.fullmatch(turn.text.strip())
        try:
            value = parse_json(fenced[1] if fenced else turn.text)
        except ValueError:
            fault = "was cut short" if turn.truncated else "is not JSON"
            raise BadAnswer(f"The model's answer {fault}.", turn.call) from None
        if faults := Validator(schema).faults(value):
            message = f"The model's answer breaks the schema's rule `{faults[0].keyword}`."
            raise BadAnswer(message, turn.call)
        return StructuredAnswer(value, turn.call)

    async def aclose(self) -> None:
        if self._transport:
            transport, self._transport = self._transport, None
            await transport.aclose()

    async def _complete(
        self, body: dict[str, Json], purpose: str, on_text: OnText | None
    ) -> Completion:
        if not in_run():
            return await self._call(body, purpose, on_text)
        asked_at, tried = time.monotonic(), False
        while True:
            await self._outage.turn(asked_at, tried=tried)
            try:
                completion = await self._call(body, purpose, on_text)
            except Unavailable as outage:
                self._outage.note(outage)
                if on_text:
                    raise  # Some text may be out, so the whole command has to begin again.
                tried = True
            else:
                self._outage.note(None)
                return completion

    async def _call(
        self, body: dict[str, Json], purpose: str, on_text: OnText | None
    ) -> Completion:
        transport = self._transport or await self._connect()
        started = time.monotonic()
        try:
            builder = await self._negotiate(transport, body, on_text)
        except AlfredError as error:
            count_failure(self.model, purpose, error)
            raise
        message = builder.message()
        call = account(
            purpose=purpose,
            provider=self._dialect.provider,
            model=self.model,
            messages=body["messages"],
            answer=message,
            usage=builder.usage,
            seconds=time.monotonic() - started,
        )
        count(call)
        text, calls, reason = text_of(message), proposed_calls(message), builder.finish_reason or ""
        fault = None
        if _SPOILED.search(reason) or not (text.strip() or calls):
            fault = f"The model gave no usable answer (it stopped with {reason[:60]!r})."
        return Completion(message, text, () if fault else calls, call, reason == "length", fault)

    async def _negotiate(
        self, transport: "Transport", body: dict[str, Json], on_text: OnText | None
    ) -> MessageBuilder:
        """Receive the answer, doing without each feature that this LLM has once refused."""
        while True:
            avoided = frozenset(self._unsupported)
            try:
                return await self._receive(transport, body, on_text)
            except FeatureRefused as refusal:
                if refusal.feature in avoided:
                    raise
                self._unsupported.add(refusal.feature)

    async def _receive(
        self, transport: "Transport", body: dict[str, Json], on_text: OnText | None
    ) -> MessageBuilder:
        builder, api = MessageBuilder(), self._settings.llm_api
        if api == "auto" and "chat" in self._unsupported:
            api = "responses"
        as_response, effort = choose_api(
            self.model, api, self._settings.llm_effort, tools="tools" in body
        )
        if effort:
            body = body | {"reasoning_effort": effort}
        if "images" in self._unsupported:
            body = body | {"messages": list(map(without_images, body["messages"]))}
        try:
            async with (
                asyncio.timeout(self._settings.llm_timeout),
                aclosing(transport.chunks(body, as_response=as_response)) as chunks,
            ):
                async for chunk in chunks:
                    if (text := builder.add(chunk)) and on_text and (pending := on_text(text)):
                        await pending
        except TimeoutError:
            raise Unavailable("model_timeout", "The model did not answer in time.") from None
        if on_text and builder.finish_reason is None:
            raise Unavailable("model_unavailable", "The model's answer broke off.")
        return builder

    async def _connect(self) -> "Transport":
        settings, dialect = self._settings, self._dialect
        given = settings.llm_api_key.get_secret_value() if settings.llm_api_key else ""
        key = (given or os.environ.get(dialect.key_variable, "")).strip()
        if not key and not settings.llm_base_url:
            raise UsageError("model_key", f"Set ALFRED_LLM_API_KEY or {dialect.key_variable}.")
        if not (key.isascii() and key.isprintable()):
            raise UsageError("model_key", "The model's API key holds characters that no key has.")
        if settings.llm_base_url and not _BASE_URL.fullmatch(settings.llm_base_url.strip()):
            message = "ALFRED_LLM_BASE_URL must be a URL such as http://localhost:11434/v1."
            raise UsageError("bad_setting", message)
        # The import takes most of a second, and must not block the event loop.
        for module in ("alfred_shared.llm.transport", "genai_prices.data"):
            await asyncio.to_thread(import_module, module)
        from alfred_shared.llm.transport import Transport

        self._transport = self._transport or Transport(
            key=key,
            base_url=(settings.llm_base_url or "").strip() or dialect.base_url,
            timeout=settings.llm_timeout,
        )
        return self._transport


def open_model(settings: Settings) -> ModelClient | None:
    """Return the configured client, or None. It imports and connects on its first call."""
    return None if settings.llm == "none" else ModelClient(DIALECTS[settings.llm], settings)
