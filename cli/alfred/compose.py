"""Puts services together in one process."""

import gc
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module

from alfred_shared.config.settings import Settings
from alfred_shared.errors import UsageError
from alfred_shared.runtime.context import Context, open_context

PIPELINE = ("extractor", "operator", "mapper", "reviewer", "executor")
SERVICES = (*PIPELINE, "gateway", "intake")
_ALLOCATIONS_A_COLLECTION = 50_000


def settle_memory() -> None:
    """Exempt what start-up made from garbage collection, and collect the rest more often."""
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)


@asynccontextmanager
async def subscribed(
    settings: Settings, names: Iterable[str], *, serving: bool = True, read_only: bool = False
) -> AsyncIterator[Context]:
    """Subscribe the services to the bus, and yield their context. The bus is not started."""
    if settings.kafka and not settings.database_url:
        raise UsageError("bad_setting", "ALFRED_KAFKA also needs ALFRED_DATABASE_URL.")
    opened = open_context(settings, serving=serving, read_only=read_only)
    async with opened as context, AsyncExitStack() as services:
        for name in names:
            serve = import_module(f"alfred_{name}.service").serve
            for subscription in await services.enter_async_context(serve(context)):
                context.bus.subscribe(subscription)
        yield context


@asynccontextmanager
async def started(context: Context) -> AsyncIterator[None]:
    await context.bus.start()
    try:
        yield
    finally:
        await context.bus.stop()


@asynccontextmanager
async def running(
    settings: Settings, names: Iterable[str] = PIPELINE, *, serving: bool = True
) -> AsyncIterator[Context]:
    async with subscribed(settings, names, serving=serving) as context, started(context):
        yield context
