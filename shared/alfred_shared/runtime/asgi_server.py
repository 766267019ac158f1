"""Runs an ASGI app under uvicorn, on the services' event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext
from typing import Any

import uvicorn

from alfred_shared.errors import UsageError


class _Server(uvicorn.Server):
    def capture_signals(self) -> Any:
        """Leave signals to the process, which stops its services in order."""
        return nullcontext()


@asynccontextmanager
async def serve_asgi(
    app: Callable[..., Awaitable[None]], host: str, port: int, setting: str, **options: Any
) -> AsyncIterator[None]:
    """Serve `app` while inside. A `UsageError` names `setting` if the port cannot be opened."""
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        **options,
    )
    # Bound here, because uvicorn would end the whole process over a port in use.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        message = f"{setting}: cannot listen on {host}:{port} ({error.strerror})."
        raise UsageError("bad_setting", message) from error
    # Connections inherit this. Without it a streamed token can wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = _Server(config)
    with listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield
        finally:
            server.should_exit = True
            await serving
