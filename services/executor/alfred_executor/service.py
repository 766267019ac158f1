"""The executor on the bus."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Annotated, Any

from pydantic import Discriminator

from alfred_executor.executor import Executor
from alfred_shared.context import Context
from alfred_shared.messages.base import Topic
from alfred_shared.messages.commands import ExecuteCall, LookUp
from alfred_shared.service import Subscription, decoder

_DECODE = decoder(Annotated[ExecuteCall | LookUp, Discriminator("type")])


@asynccontextmanager
async def serve(context: Context) -> AsyncIterator[Sequence[Subscription[Any]]]:
    executor, settings = Executor(context), context.settings
    # Each API's lane parks what it cannot hold, so all lanes together never reach this limit.
    limit = (settings.api_concurrency + settings.api_backlog) * (len(context.apis.config.apis) + 2)
    background = []
    if context.serving:
        # Now, so that the first write's lease is not spent on it.
        import_module("alfred_executor.pool")
        background.append(asyncio.create_task(executor.return_parked()))
    try:
        yield [Subscription("executor", Topic.EXECUTE, _DECODE, executor.handle, limit)]
    finally:
        for task in background:
            task.cancel()
        await asyncio.gather(*background, return_exceptions=True)
        await executor.close()
