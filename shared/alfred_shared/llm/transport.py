"""The OpenAI SDK, used for its connections, retries and event parsing.

Bodies and chunks stay plain JSON: the SDK's typed methods cost more than the rest of a call.
"""

import json
from collections.abc import AsyncGenerator

import aiohttp
import openai

from alfred_shared.contracts.base_model import Json
from alfred_shared.errors import Refused, Unavailable
from alfred_shared.llm import responses
from alfred_shared.llm.failures import failure
from alfred_shared.llm.messages import RESPONSE_ITEMS

_CONNECT_SECONDS = 5
_RETRIES = 2


class Transport:
    def __init__(self, *, key: str | None, base_url: str | None, timeout: float) -> None:
        self._key = key
        self._sdk = openai.AsyncOpenAI(
            # A local server wants no key, but the SDK does.
            api_key=key or "none",
            base_url=base_url,
            timeout=openai.Timeout(timeout, connect=_CONNECT_SECONDS),
            max_retries=_RETRIES,
            # Half the CPU of the SDK's usual pool, with many calls in flight.
            http_client=openai.DefaultAioHttpClient(),
        )

    async def chunks(self, body: dict[str, Json], *, as_response: bool) -> AsyncGenerator[Json]:
        """Yield a chat completion's chunks, with `as_response` from the Responses API."""
        path = "/responses" if as_response else "/chat/completions"
        body = responses.to_request(body) if as_response else _for_chat(body)
        try:
            if not body.get("stream"):
                whole = _object(await self._sdk.post(path, body=body, cast_to=object))
                yield self._checked(responses.chunk_of_response(whole) if as_response else whole)
                return
            stream = await self._sdk.post(
                path, body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            )
            async with stream:
                async for each in stream:
                    event = _object(each)
                    yield self._checked(responses.chunk_of_event(event) if as_response else event)
        except (openai.APIConnectionError, aiohttp.ClientError) as error:
            if _timed_out(error):
                raise Unavailable("model_timeout", "The model did not answer in time.") from None
            raise Unavailable("model_unavailable", "The connection to the model failed.") from None
        except openai.APIError as error:
            # The cause is dropped, since providers quote the key in their messages.
            raise failure(getattr(error, "status_code", None), error.body, self._key) from None
        except json.JSONDecodeError:
            raise _not_a_model() from None

    async def aclose(self) -> None:
        await self._sdk.close()

    def _checked(self, chunk: dict[str, Json]) -> dict[str, Json]:
        if chunk.get("error"):
            raise failure(None, chunk, self._key)
        if not chunk.keys() & {"choices", "usage", "id"}:
            raise _not_a_model()
        return chunk


def _timed_out(error: BaseException | None) -> bool:
    """Look among the causes, since the SDK calls each of aiohttp's connection errors a timeout."""
    return error is not None and (isinstance(error, TimeoutError) or _timed_out(error.__cause__))


def _for_chat(body: dict[str, Json]) -> dict[str, Json]:
    messages = [{k: v for k, v in each.items() if k != RESPONSE_ITEMS} for each in body["messages"]]
    return body | {"messages": messages}


def _object(reply: Json) -> dict[str, Json]:
    if not isinstance(reply, dict):
        raise _not_a_model()
    return reply


def _not_a_model() -> Refused:
    message = "The model's address does not answer in OpenAI's format. Check ALFRED_LLM_BASE_URL."
    return Refused("model_protocol", message)
