"""The OpenAI SDK, used for its connections, retries and event parsing.

Bodies and chunks stay plain JSON: the SDK's typed methods cost more than the rest of a call.
"""

import json
from collections.abc import AsyncGenerator

import openai

from alfred_shared.contracts.base_model import Json
from alfred_shared.errors import AlfredError, Refused, Unavailable

_PATH = "/chat/completions"
_CONNECT_SECONDS = 5
_RETRIES = 2
_PASSING_STATUSES = (408, 409, 429)
_MAX_DETAIL = 300


class Transport:
    def __init__(self, *, key: str | None, base_url: str | None, timeout: float) -> None:
        self._key = key
        self._sdk = openai.AsyncOpenAI(
            # A local server wants no key, but the SDK does.
            api_key=key or "none",
            base_url=base_url,
            timeout=openai.Timeout(timeout, connect=_CONNECT_SECONDS),
            max_retries=_RETRIES,
        )

    async def chunks(self, body: dict[str, Json]) -> AsyncGenerator[Json]:
        """Yield a stream's chunks, or the whole completion as one chunk."""
        try:
            if not body.get("stream"):
                yield _completion(await self._sdk.post(_PATH, body=body, cast_to=object))
                return
            stream = await self._sdk.post(
                _PATH, body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            )
            async with stream:
                async for chunk in stream:
                    yield _completion(chunk)
        except openai.APIError as error:
            # The cause is dropped, since providers quote the key in their messages.
            raise self._translated(error) from None
        except json.JSONDecodeError:
            raise _not_a_model() from None

    async def aclose(self) -> None:
        await self._sdk.close()

    def _translated(self, error: openai.APIError) -> AlfredError:
        if isinstance(error, openai.APITimeoutError):
            return Unavailable("model_timeout", "The model did not answer in time.")
        if not isinstance(error, openai.APIStatusError):
            return Unavailable("model_unavailable", "The connection to the model failed.")
        status, detail = error.status_code, self._detail(error.body)
        # Gemini answers a bad key with 400.
        if status == 401 or (status in (400, 403) and "api key" in detail.lower()):
            return Refused("model_key", "The model's provider does not accept the API key.")
        if error.code == "insufficient_quota":
            return Refused("model_quota", "The account at the model's provider has no credit left.")
        if status >= 500 or status in _PASSING_STATUSES:
            return Unavailable("model_unavailable", f"The model is unavailable (HTTP {status}).")
        return Refused("model_refused", f"The model refused the request (HTTP {status}). {detail}")

    def _detail(self, body: Json) -> str:
        """Return the provider's error message. Gemini wraps it in a list."""
        body = body[0] if isinstance(body, list) and body else body
        body = body.get("error", body) if isinstance(body, dict) else body
        text = str(body.get("message", "") if isinstance(body, dict) else body or "")
        return (text.replace(self._key, "***") if self._key else text)[:_MAX_DETAIL]


def _completion(reply: Json) -> Json:
    if not isinstance(reply, dict) or not reply.keys() & {"choices", "usage", "id"}:
        raise _not_a_model()
    return reply


def _not_a_model() -> Refused:
    message = "The model's address does not answer in OpenAI's format. Check ALFRED_LLM_BASE_URL."
    return Refused("model_protocol", message)
