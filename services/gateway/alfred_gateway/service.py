"""The gateway as a service: a web server on the same event loop as the bus."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from typing import Any

import structlog

from alfred_gateway.app import NO_UI, create_app, has_ui
from alfred_gateway.gateway import Gateway
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.runtime.asgi_server import serve_asgi
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.periodic import every
from alfred_shared.runtime.service import Subscription

SHUTDOWN_SECONDS = 3
TIDY_SECONDS = 3600
# Longer than load balancers keep an idle connection, or they would reuse one as it closes.
KEEP_ALIVE_SECONDS = 75

log = structlog.get_logger()


@asynccontextmanager
async def serve(context: Context) -> AsyncIterator[Sequence[Subscription[Any]]]:
    gateway = Gateway(context)
    context.bus.watch(Topic.PROGRESS, gateway.hear)
    host, port = context.settings.host, context.settings.port
    server = serve_asgi(
        create_app(gateway),
        host,
        port,
        "ALFRED_HOST and ALFRED_PORT",
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    with closing(gateway.renderer.pool):
        async with server, every(TIDY_SECONDS, gateway.forget_expired, first=0):
            log.info("gateway_listening", host=host, port=port)
            if not has_ui():
                log.warning("web_app_missing", advice=NO_UI)
            # Closed first, which ends the event streams that the server would wait for.
            with closing(gateway.progress):
                yield ()
