"""Periodic background jobs."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from structlog import get_logger

from alfred_shared.errors import Unavailable


@asynccontextmanager
async def every(
    seconds: float, job: Callable[[], Awaitable[object]], *, first: float | None = None
) -> AsyncIterator[None]:
    """Run `job` every `seconds` while inside. A failure is logged and does not stop it."""

    async def repeat() -> None:
        await asyncio.sleep(seconds if first is None else first)
        while True:
            try:
                await job()
            except Unavailable as outage:
                get_logger().warning("chore_postponed", chore=job.__name__, error=outage.code)
            except Exception:
                get_logger().exception("chore_failed", chore=job.__name__)
            await asyncio.sleep(seconds)

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
