"""A cache in which concurrent requests for one key share one computation."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class SingleFlight(Generic[K, V]):
    """Computes each key's value once. A failure reaches all waiters and is not cached."""

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit
        self._tasks: dict[K, asyncio.Future[V]] = {}

    async def get(self, key: K, make: Callable[[], Awaitable[V]]) -> V:
        task = self._tasks.get(key)
        if task is None:
            if len(self._tasks) == self._limit:
                del self._tasks[next(iter(self._tasks))]
            task = self._tasks[key] = asyncio.ensure_future(make())
            task.add_done_callback(lambda done: self._settle(key, done))
        # One caller's cancellation must not cancel the work that others wait for.
        return task.result() if task.done() else await asyncio.shield(task)

    def forget(self, key: K) -> None:
        self._tasks.pop(key, None)

    def _settle(self, key: K, task: asyncio.Future[V]) -> None:
        if (task.cancelled() or task.exception()) and self._tasks.get(key) is task:
            del self._tasks[key]
