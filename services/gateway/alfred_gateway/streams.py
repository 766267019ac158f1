"""Runs as Server-Sent Events. Each event holds a whole state, so a reconnect misses nothing.

run      a run, on connecting and whenever it moves
text     all that the model has said so far in one turn
end      a run is over; the stream ends with its last run
refused  a run cannot be shown or, without a `request_id`, the session and the stream have ended
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from alfred_gateway.language import localised
from alfred_gateway.progress import Follower, ProgressHub
from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Error, Json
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
    """Streams runs' events. It reads the database concurrently, so text is never delayed."""

    def __init__(
        self,
        run_client: RunClient,
        actor: Actor,
        authenticate: Callable[[], Awaitable[Actor]],
        starts: Mapping[str, DecisionStored | None],
    ) -> None:
        """`starts` has each run's id, with the actor's own request if the run may not exist yet."""
        self._run_client = run_client
        self._actor = actor
        self._authenticate = authenticate
        self._open = dict(starts)
        self._runs: dict[str, Result] = {}
        self._unsent: dict[str, Result | Refused] = {}
        self._refusal: Refused | None = None

    async def events(self, hub: ProgressHub) -> AsyncIterator[str]:
        with hub.follow(list(self._open)) as follower:
            # It stops by itself when the follower closes: cancelling would break a connection.
            task = asyncio.create_task(self._sync(follower))
            _syncing.add(task)
            task.add_done_callback(_syncing.discard)
            yield "retry: 1000\n\n"
            while not follower.closed:
                follower.ready.clear()
                if self._refusal:
                    yield _event("refused", localised(Error.of(self._refusal)).model_dump())
                    return
                if news := "".join(self._news(follower)):
                    yield news
                if not (self._open or self._unsent):
                    return
                if not await _within(HEARTBEAT_SECONDS, follower.ready):
                    yield ": heartbeat\n\n"

    async def snapshot(self, hub: ProgressHub) -> str:
        """Return the events with which a stream would begin."""
        with hub.follow(list(self._open)) as follower:
            for request_id in list(self._open):
                await self._refresh(request_id, overdue=False)
            return "".join(self._news(follower))

    def _news(self, follower: Follower) -> Iterator[str]:
        unsent, self._unsent = self._unsent, {}
        texts, follower.texts = follower.texts, {}
        for request_id, state in unsent.items():
            if isinstance(state, Refused):
                error = localised(Error.of(state))
                yield _event("refused", {**error.model_dump(), "request_id": request_id})
                continue
            shown = localised(state).model_dump_json(exclude=WITHOUT_PROMPTS)
            yield f"event: run\ndata: {shown}\n\n"
            if state.status not in _OPEN:
                yield _event("end", {"request_id": request_id})
        for request_id, said in texts.items():
            run, turn = self._runs.get(request_id), said.turn or 0
            # Text goes only to the run's own requester, or to one who was allowed to read the run.
            is_theirs = request_id in self._open and (run or self._open[request_id])
            if is_theirs and turn >= len(run.turns if run else ()):
                yield _event("text", {"request_id": request_id, "turn": turn, "text": said.text})
            elif request_id in self._open and not run:
                follower.texts[request_id] = said

    async def _sync(self, follower: Follower) -> None:
        checked = time.monotonic()
        try:
            while not follower.closed:
                follower.moved.clear()
                stale, follower.stale = follower.stale, set()
                if overdue := time.monotonic() - checked >= POLL_SECONDS:
                    self._actor, checked = await self._authenticate(), time.monotonic()
                for request_id in [each for each in self._open if overdue or each in stale]:
                    await self._refresh(request_id, overdue=overdue)
                    if self._unsent:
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

    async def _refresh(self, request_id: str, *, overdue: bool) -> None:
        try:
            run = await self._read(request_id, overdue)
        except Refused as refusal:
            self._unsent[request_id] = refusal
            del self._open[request_id]
            return
        known = self._runs.get(request_id)
        if run and (not known or run.revision > known.revision):
            self._runs[request_id] = self._unsent[request_id] = run
            if run.status not in _OPEN:
                del self._open[request_id]

    async def _read(self, request_id: str, overdue: bool) -> Result | None:
        start = self._open[request_id]
        try:
            return await self._run_client.result(self._actor, request_id)
        except Refused:
            if start is None or request_id in self._runs:
                raise
        if overdue:
            # No run yet: the operator is behind, or it refused to start one.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._run_client.handled(start), 1)
                return await self._run_client.result(self._actor, request_id)
        return None


def _event(name: str, data: Json) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
