"""One service on a baseline's bus: `python -m bench.pipeline.baseline stock|limit NAME`."""

import asyncio
import signal
import sys
from contextlib import AsyncExitStack
from dataclasses import replace
from importlib import import_module
from typing import cast

import uvloop

from alfred.compose import settle_memory, started
from alfred_shared.config.settings import load_settings
from alfred_shared.runtime.context import open_context
from alfred_shared.runtime.health import serve_health
from alfred_shared.runtime.service import Bus
from alfred_shared.storage.blobs import Blobs
from alfred_shared.telemetry.logs import configure_logging


async def serve(wiring: str, name: str) -> None:
    settings = load_settings()
    configure_logging(settings)
    async with AsyncExitStack() as stack:
        context = await stack.enter_async_context(open_context(settings))
        if wiring == "stock":
            from bench.pipeline.stock import StockBus

            context = replace(context, bus=cast(Bus, StockBus(settings)))
        else:
            from bench.pipeline.relay import RelayBus
            from bench.pipeline.standins import MemoryBlobs, no_database

            base_url = next(iter(context.apis.config.apis.values())).base_url
            stack.enter_context(no_database(base_url or ""))
            blobs = Blobs(MemoryBlobs(settings.home))
            context = replace(context, bus=cast(Bus, RelayBus(settings)), blobs=blobs)
        service = import_module(f"alfred_{name}.service").serve(context)
        for subscription in await stack.enter_async_context(service):
            context.bus.subscribe(subscription)
        await stack.enter_async_context(started(context))
        await stack.enter_async_context(serve_health(context))
        stopping = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
        settle_memory()
        await stopping.wait()


if __name__ == "__main__":
    uvloop.run(serve(*sys.argv[1:]))
