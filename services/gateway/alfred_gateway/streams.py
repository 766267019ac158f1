"""A run as Server-Sent Events. Each event holds a whole state, so a reconnect misses nothing.

run      the run, on connecting and whenever it moves
text     all that the model has said so far in one turn
end      the run is over, and so is the stream
refused  the session ended, or the run cannot be shown; the stream is over
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Any

from alfred_gateway.progress import Follower, ProgressHub
from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.messages.public import WAITING, DecisionStored, Result
from alfred_shared.errors import Refused, Unavailable
from alfred_shared.runtime.run_client import RunClient

POLL_SECONDS = 5.0
"""How often a stream checks its login, and its run in case a hint was lost."""
HEARTBEAT_SECONDS = 15.0
WITHOUT_PROMPTS: Any = {"model_calls": {"__all__": {"prompt", "answer"}}}

_OPEN = ("running", *WAITING)
_syncing: set[asyncio.Task[None]] = set()


class RunStream:
    """Streams a run's events. It reads the database concurrently, so text is never delayed."""

    def __init__(
        self,
        run_client: RunClient,
        actor: Actor,
        authenticate: Callable[[], Awaitable[Actor]],
        request_id: str,
        start: DecisionStored | None,
    ) -> None:
        """The caller has checked that `actor` may see the run, or that `start` is theirs."""
        self._run_client = run_client
        self._actor = actor
        self._authenticate = authenticate
        self._request_id = request_id
        self._start = start
        self._run: Result | None = None
        self._refusal: Refused | None = None

    async def events(self, hub: ProgressHub) -> AsyncIterator[str]:
        with hub.follow(self._request_id) as follower:
            # It stops by itself when the follower closes: cancelling would break a connection.
            task = asyncio.create_task(self._sync(follower))
            _syncing.add(task)
            task.add_done_callback(_syncing.discard)
            yield "retry: 1000\n\n"
            sent = None
            while not follower.closed:
                follower.ready.clear()
                run, text, follower.text = self._run, follower.text, None
                if self._refusal:
                    yield _event("refused", Error.of(self._refusal).model_dump_json())
                    return
                if run and run is not sent:
                    sent = run
                    yield _event("run", run.model_dump_json(exclude=WITHOUT_PROMPTS))
                if run and run.status not in _OPEN:
                    yield _event("end", "{}")
                    return
                if text and (text.turn or 0) >= len(run.turns if run else ()):
                    yield _event("text", json.dumps({"turn": text.turn or 0, "text": text.text}))
                if not await _within(HEARTBEAT_SECONDS, follower.ready):
                    yield ": heartbeat\n\n"

    async def _sync(self, follower: Follower) -> None:
        checked = time.monotonic()
        try:
            while not follower.closed:
                follower.moved.clear()
                if overdue := time.monotonic() - checked >= POLL_SECONDS:
                    self._actor, checked = await self._authenticate(), time.monotonic()
                run = await self._read(overdue)
                if run and (not self._run or run.revision > self._run.revision):
                    self._run = run
                    follower.ready.set()
                await _within(checked + POLL_SECONDS - time.monotonic(), follower.moved)
        except Refused as refusal:
            self._refusal = refusal
            follower.ready.set()
        except Unavailable:
            follower.close()
        except Exception:
            follower.close()
            raise

    async def _read(self, overdue: bool) -> Result | None:
        try:
            return await self._run_client.result(self._actor, self._request_id)
        except Refused:
            if self._start is None or self._run:
                raise
        if overdue:
            # No run yet: the operator is behind, or it refused to start one.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._run_client.handled(self._start), 1)
                self._start = None
                return await self._read(overdue)
        return None


def _event(name: str, data: str) -> str:
    return f"event: {name}\ndata: {data}\n\n"


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
