"""Protects work from cancellation: a write in flight, a lesson, or a refresh token's exchange."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from alfred_shared.runtime.retry import retry

T = TypeVar("T")

_MAX_PAUSE = 1.0


class Uncancellable:
    def __init__(self) -> None:
        self._tasks: dict[asyncio.Task[Any], float] = {}

    async def run(self, work: Coroutine[Any, Any, T], seconds: float) -> T:
        """Run `work`, also if the caller is cancelled. A shutdown waits up to `seconds` for it."""
        task = asyncio.create_task(work)
        self._tasks[task] = seconds
        task.add_done_callback(self._forget)
        return await asyncio.shield(task)

    async def drain(self) -> None:
        if self._tasks:
            _, stuck = await asyncio.wait(list(self._tasks), timeout=max(self._tasks.values()))
            for task in stuck:
                task.cancel()
            await asyncio.gather(*stuck, return_exceptions=True)

    def _forget(self, task: asyncio.Task[Any]) -> None:
        del self._tasks[task]
        if not task.cancelled():
            task.exception()  # The caller gets it, if there still is one.


async def retry_forever(action: Callable[[], Awaitable[T]]) -> T:
    """Retry through an outage of any length. A redelivery would lose what only memory holds."""
    return await retry(action, "executor", longest_pause=_MAX_PAUSE)
