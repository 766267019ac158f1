"""The executor on the bus."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from typing import Annotated, Any

from pydantic import Discriminator

from alfred_executor.executor import Executor
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.commands import ExecuteCall, LookUp
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.periodic import every
from alfred_shared.runtime.service import Subscription, decoder

_PARKED_SECONDS = 1.0
_PURGE_SECONDS = 6 * 3600.0
_DECODE = decoder(Annotated[ExecuteCall | LookUp, Discriminator("type")])


@asynccontextmanager
async def serve(context: Context) -> AsyncIterator[Sequence[Subscription[Any]]]:
    executor, settings = Executor(context), context.settings
    # Calls beyond an API's backlog wait in the database, so this limit is never reached.
    limit = (settings.api_concurrency + settings.api_backlog) * (len(context.apis.config.apis) + 2)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(executor.close)
        if context.serving:
            # Now, so that the import stalls no call.
            import_module("alfred_executor.transport.connection_pool")
            await stack.enter_async_context(every(_PARKED_SECONDS, executor.return_parked))
            await stack.enter_async_context(every(_PURGE_SECONDS, executor.purge))
        yield [Subscription("executor", Topic.EXECUTE, _DECODE, executor.handle, limit)]
