"""`/metrics`, `/healthz` and `/readyz`, on a port of their own.

It runs on the services' event loop, so a loop that hangs fails liveness.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from http import HTTPStatus

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from sqlalchemy import text

from alfred_shared.errors import Unavailable, UsageError
from alfred_shared.runtime.context import Context
from alfred_shared.telemetry import metrics

_REQUEST_SECONDS = 10
_DATABASE_SECONDS = 2


@asynccontextmanager
async def serve_health(context: Context) -> AsyncIterator[None]:
    """Listen on ALFRED_METRICS_PORT while inside. Without that setting, do nothing."""
    host, port = context.settings.metrics_host, context.settings.metrics_port
    if port is None:
        yield
        return
    try:
        server = await asyncio.start_server(partial(_respond, context), host, port)
    except OSError as error:
        message = f"ALFRED_METRICS_PORT: cannot listen on {host}:{port} ({error.strerror})."
        raise UsageError("bad_setting", message) from error
    try:
        yield
    finally:
        server.close()


async def _respond(
    context: Context, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    with suppress(OSError, EOFError, asyncio.LimitOverrunError):
        async with asyncio.timeout(_REQUEST_SECONDS):
            request = await reader.readuntil(b"\r\n\r\n")
            path = request.partition(b" ")[2].partition(b" ")[0].partition(b"?")[0]
            status, body = await _page(context, path)
            head = (
                f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\n"
                f"Content-Type: {CONTENT_TYPE_PLAIN_0_0_4}\r\nContent-Length: {len(body)}\r\n\r\n"
            )
            writer.write(head.encode() + (b"" if request.startswith(b"HEAD") else body))
            await writer.drain()
    writer.close()


async def _page(context: Context, path: bytes) -> tuple[HTTPStatus, bytes]:
    if path == b"/metrics":
        metrics.READY.set(not await _faults(context))
        return HTTPStatus.OK, generate_latest()
    if path == b"/healthz":
        faults = [] if context.bus.alive() else ["a consumer has died"]
    elif path == b"/readyz":
        faults = await _faults(context)
    else:
        return HTTPStatus.NOT_FOUND, b"Try /metrics, /healthz or /readyz.\n"
    status = HTTPStatus.SERVICE_UNAVAILABLE if faults else HTTPStatus.OK
    return status, "".join(f"{line}\n" for line in faults or ["ok"]).encode()


async def _faults(context: Context) -> list[str]:
    try:
        async with asyncio.timeout(_DATABASE_SECONDS):
            await context.database.fetch(text("SELECT 1"))
    except (Unavailable, TimeoutError):
        return [*context.bus.faults(), "the database does not answer"]
    return context.bus.faults()
