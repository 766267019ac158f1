"""A server on loopback that speaks OpenAI's chat protocol and says what it is told to.

    with ScriptedModel("gemini") as model:
        model.say(calls("get_order", id=7), "Order 7 is paid.", {"a": "structured answer"})
        model.respond = lambda request: "for whatever the queue does not cover"
        ...  # point Alfred at it with model.env or model.settings()
        assert model.requests[0]["messages"]

It runs in a thread of its own, so it serves blocking tests and subprocesses too. For a benchmark:
`python -m tests.support.scripted_model --delay 1` prints its variables as JSON, and serves.
"""

import argparse
import asyncio
import itertools
import json
import re
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from tests.support import scripted_responses
from tests.support.provider_rules import complaints

KEY = "scripted-key-0123456789"


class Gate:
    """Holds a reply at its place in `Say.text` until `open()`. `reached` is a threading.Event."""

    def __init__(self) -> None:
        self.reached = threading.Event()
        self._opened = threading.Event()

    def open(self) -> None:
        self._opened.set()

    async def passed(self) -> None:
        self.reached.set()
        while not self._opened.is_set():
            await asyncio.sleep(0.005)


class HangUp:
    """Drops the connection at its place in `Say.text`."""


@dataclass(frozen=True)
class Say:
    text: str | Sequence[str | float | Gate | HangUp] = ""
    """Streamed word by word. In a sequence, a number is a pause in seconds."""
    calls: Sequence[tuple[str, Any]] = ()
    """Names and arguments. A string of arguments is sent as it is."""
    finish_reason: str | None = None


@dataclass(frozen=True)
class Fail:
    """The client tries a 429 or a 5xx three times. With 200, the error is the body or an event."""

    status: int
    message: str = "scripted failure"
    code: str | None = None
    type: str | None = None


Reply = Say | Fail | str | dict[str, Any] | list[Any]
"""A string is text, and a dict or a list is a structured answer."""


def calls(name: str, /, **arguments: Any) -> Say:
    return Say(calls=[(name, arguments)])


class ScriptedModel:
    def __init__(self, dialect: str = "openai", *, delay: float = 0, record: bool = True) -> None:
        self.dialect = dialect
        self.delay = delay
        """Seconds before each reply starts."""
        self.respond: Callable[[dict[str, Any]], Reply] | None = None
        self.requests: list[dict[str, Any]] = []
        self.refusals: list[str] = []
        """Why requests were refused as the real provider would, or found no reply."""
        self.count = 0
        self.context_tokens = 10**9
        """The most of a prompt that it reads. It drops the rest without a word."""
        self.url = ""
        self._record = record
        self._queue: deque[Reply] = deque()
        self._signatures: dict[str, str] = {}
        self._numbers = itertools.count(1)

    def say(self, *replies: Reply) -> None:
        self._queue.extend(replies)

    @property
    def env(self) -> dict[str, str]:
        return {
            "ALFRED_LLM": self.dialect,
            "ALFRED_LLM_BASE_URL": self.url,
            "ALFRED_LLM_API_KEY": KEY,
        }

    def settings(self, **more: Any) -> Any:
        from alfred_shared.config.settings import Settings

        ours = {"llm": self.dialect, "llm_base_url": self.url, "llm_api_key": KEY}
        return Settings(**(ours | more))

    def __enter__(self) -> Self:
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(ready)), daemon=True)
        self._thread.start()
        if not ready.wait(60):
            raise RuntimeError("the scripted model did not start")
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, ready: threading.Event) -> None:
        from aiohttp import web

        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        app = web.Application(client_max_size=2**27)
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/v1/responses", self._complete)
        runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=0.05, handler_cancellation=True
        )
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
        ready.set()
        await self._stop.wait()
        await runner.cleanup()

    async def _complete(self, http: Any) -> Any:
        request = await http.json()
        self.count += 1
        if self._record:
            self.requests.append(request)
        reply = self._reply(request, http.headers.get("Authorization", "").removeprefix("Bearer "))
        await asyncio.sleep(self.delay)
        if isinstance(reply, Fail):
            return self._error(reply, stream=request.get("stream"))
        if "input" in request:
            return scripted_responses.answer(request, reply, next(self._numbers))
        return await (self._stream if request.get("stream") else self._whole)(http, request, reply)

    def _reply(self, request: dict[str, Any], key: str) -> Say | Fail:
        if key != KEY:
            status = 400 if self.dialect == "gemini" else 401
            return Fail(status, f"Incorrect API key provided: {key}")
        if "input" in request:
            faults = list(scripted_responses.complaints(request))
        else:
            faults = list(complaints(request, self.dialect, self._signatures))
        if not faults and not self._queue and not self.respond:
            faults = ["the script has no reply left"]
        if faults:
            self.refusals += faults
            return Fail(400, faults[0])
        reply = self.respond(request) if self.respond and not self._queue else self._queue.popleft()
        if isinstance(reply, Say | Fail):
            return reply
        return Say(reply if isinstance(reply, str) else json.dumps(reply))

    def _error(self, fail: Fail, stream: bool) -> Any:
        from aiohttp import web

        error = {"error": {"message": fail.message, "code": fail.code, "type": fail.type}}
        if fail.status == 200:
            events = web.Response(body=_event(error), content_type="text/event-stream")
            return events if stream else web.json_response(error)
        body = [error] if self.dialect == "gemini" else error
        return web.json_response(body, status=fail.status, headers={"retry-after-ms": "1"})

    async def _whole(self, http: Any, request: dict[str, Any], say: Say) -> Any:
        from aiohttp import web

        text = "".join([word async for word in _words(http, say)])
        message: dict[str, Any] = {"role": "assistant", "content": text or None}
        if say.calls:
            message["tool_calls"] = self._tool_calls(say)
        choice = {"index": 0, "message": message, "finish_reason": self._finish_reason(say)}
        usage = _usage(request, say, self.context_tokens)
        return web.json_response({"choices": [choice], "usage": usage})

    async def _stream(self, http: Any, request: dict[str, Any], say: Say) -> Any:
        from aiohttp import web

        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(http)

        async def send(delta: dict[str, Any], finish_reason: str | None = None) -> None:
            choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
            await response.write(_event({"choices": [choice]}))

        await send({"role": "assistant"})
        async for word in _words(http, say):
            await send({"content": word})
        for index, call in enumerate(self._tool_calls(say)):
            place = {} if self.dialect == "gemini" else {"index": index}
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            first = {**place, **call, "function": {"name": name, "arguments": arguments[:3]}}
            await send({"tool_calls": [first]})
            await send({"tool_calls": [{**place, "function": {"arguments": arguments[3:]}}]})
        await send({}, self._finish_reason(say))
        if request.get("stream_options", {}).get("include_usage"):
            await response.write(_event({"choices": [], "usage": _usage(request, say)}))
        await response.write_eof(b"data: [DONE]\n\n")
        return response

    def _tool_calls(self, say: Say) -> list[dict[str, Any]]:
        made: list[dict[str, Any]] = []
        for name, arguments in say.calls:
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            function = {"name": name, "arguments": text}
            made.append(
                {"id": f"call_{next(self._numbers)}", "type": "function", "function": function}
            )
        if made and self.dialect == "gemini":
            signature = self._signatures[made[0]["id"]] = f"signature-of-{made[0]['id']}"
            made[0]["extra_content"] = {"google": {"thought_signature": signature}}
        return made

    def _finish_reason(self, say: Say) -> str:
        usual = "tool_calls" if say.calls and self.dialect != "gemini" else "stop"
        return say.finish_reason or usual


async def _words(http: Any, say: Say) -> Any:
    for piece in [say.text] if isinstance(say.text, str) else say.text:
        if isinstance(piece, str):
            for word in re.findall(r"\S+\s*|\s+", piece):
                yield word
        elif isinstance(piece, Gate):
            await piece.passed()
        elif isinstance(piece, HangUp):
            http.transport.close()
            raise asyncio.CancelledError
        else:
            await asyncio.sleep(piece)


def _event(chunk: dict[str, Any]) -> bytes:
    return f"data: {json.dumps(chunk)}\n\n".encode()


def _usage(request: dict[str, Any], say: Say, most: int = 10**9) -> dict[str, int]:
    """Four characters to a token."""
    read = min(len(json.dumps(request)) // 4, most)
    text = "".join(piece for piece in say.text if isinstance(piece, str))
    written = len(text + json.dumps(say.calls)) // 4 + 1
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve one reply to every request.")
    parser.add_argument("--dialect", choices=("openai", "gemini"), default="openai")
    parser.add_argument("--delay", type=float, default=0, help="seconds before each reply")
    parser.add_argument("--pause", type=float, default=0, help="seconds after each word")
    parser.add_argument("--text", default="This is the scripted model's answer.")
    options = parser.parse_args()
    words = re.findall(r"\S+\s*", options.text)
    reply = Say([piece for word in words for piece in (word, options.pause)])
    with ScriptedModel(options.dialect, delay=options.delay, record=False) as model:
        model.respond = lambda request: reply
        print(json.dumps(model.env), flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
