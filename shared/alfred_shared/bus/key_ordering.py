"""Handles records concurrently, but those of one key in order."""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable
from typing import Any

from alfred_shared.runtime.service import Subscription
from alfred_shared.telemetry import metrics


class KeyOrderedTasks:
    def __init__(self, subscription: Subscription[Any]) -> None:
        self.tasks: set[asyncio.Task[None]] = set()
        self._last: dict[str, asyncio.Task[None]] = {}
        self._slots = asyncio.Semaphore(subscription.limit)
        in_flight = metrics.IN_FLIGHT.labels(subscription.service, subscription.topic)
        in_flight.set_function(self.tasks.__len__)

    def start(self, key: str | None, work: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
        """Start `work` after the earlier tasks with this key. A key of None waits for nothing."""
        before = None if key is None else self._last.get(key)
        # An empty context, so that the publisher's span does not leak into the handler.
        task = asyncio.create_task(self._run(before, work), context=contextvars.Context())
        self.tasks.add(task)
        if key is not None:
            self._last[key] = task
        task.add_done_callback(lambda _: self._forget(key, task))
        return task

    async def drain(self, seconds: float) -> None:
        """Wait up to `seconds` for the running tasks, then cancel the rest."""
        if self.tasks:
            await asyncio.wait(self.tasks, timeout=seconds)
        for task in self.tasks:
            task.cancel()

    async def _run(
        self, before: asyncio.Task[None] | None, work: Callable[[], Awaitable[None]]
    ) -> None:
        if before:
            await asyncio.wait([before])
        async with self._slots:
            await work()

    def _forget(self, key: str | None, task: asyncio.Task[None]) -> None:
        self.tasks.discard(task)
        if key is not None and self._last.get(key) is task:
            del self._last[key]
