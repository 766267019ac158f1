"""The gateway as a service: a web server on the same event loop as the bus."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import structlog
import uvicorn

from alfred_gateway.app import NO_UI, create_app, has_ui
from alfred_gateway.gateway import Gateway
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.errors import UsageError
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.periodic import every
from alfred_shared.runtime.service import Subscription

SHUTDOWN_SECONDS = 3
TIDY_SECONDS = 3600
# Longer than load balancers keep an idle connection, or they would reuse one as it closes.
KEEP_ALIVE_SECONDS = 75

log = structlog.get_logger()


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signal handling to the process that composes the services."""
        yield


@asynccontextmanager
async def serve(context: Context) -> AsyncIterator[Sequence[Subscription[Any]]]:
    gateway = Gateway(context)
    context.bus.watch(Topic.PROGRESS, gateway.hear)
    config = uvicorn.Config(
        create_app(gateway),
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    server = _Server(config)
    host, port = context.settings.host, context.settings.port
    with _listen(host, port) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        log.info("gateway_listening", host=host, port=port)
        if not has_ui():
            log.warning("web_app_missing", advice=NO_UI)
        try:
            async with every(TIDY_SECONDS, gateway.forget_expired, first=0):
                yield ()
        finally:
            server.should_exit = True
            gateway.progress.close()
            await serving
            gateway.renderer.pool.close()


def _listen(host: str, port: int) -> socket.socket:
    """Bind the socket here, because uvicorn would end the process if the port is in use."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        message = f"ALFRED_HOST and ALFRED_PORT: cannot listen on {host}:{port}: {error.strerror}."
        raise UsageError("bad_setting", message) from error
    # Connections inherit this. Without it a streamed token can wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
