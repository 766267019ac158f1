"""`/metrics`, `/healthz` and `/readyz`, on a port of their own.

It runs on the services' event loop, so a loop that hangs fails liveness.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from typing import Any

from prometheus_client import make_asgi_app
from sqlalchemy import text

from alfred_shared.config.settings import Settings
from alfred_shared.errors import Unavailable
from alfred_shared.runtime.context import Context
from alfred_shared.telemetry import metrics

_DATABASE_SECONDS = 2
_METRICS_APP = make_asgi_app()

_Channel = Callable[..., Awaitable[Any]]


def serve_health(context: Context) -> AbstractAsyncContextManager[None]:
    """Listen on ALFRED_METRICS_PORT while inside. Without that setting, do nothing."""
    return serve_health_of(context.settings, lambda: context)


def serve_health_of(
    settings: Settings, current: Callable[[], Context | None]
) -> AbstractAsyncContextManager[None]:
    """Do the same for a process that is alive but not ready while `current` returns None."""
    host, port = settings.metrics_host, settings.metrics_port
    if port is None:
        return nullcontext()
    from alfred_shared.runtime.asgi_server import serve_asgi

    app = partial(_app, current)
    return serve_asgi(app, host, port, "ALFRED_METRICS_PORT", timeout_graceful_shutdown=1)


async def _app(
    current: Callable[[], Context | None], scope: dict[str, Any], receive: _Channel, send: _Channel
) -> None:
    status, context = 503, current()
    if scope["path"] == "/metrics":
        metrics.READY.set(not await _faults(context))
        await _METRICS_APP(scope, receive, send)
        return
    if scope["path"] == "/healthz":
        faults = [] if context is None or context.bus.alive() else ["a consumer has died"]
    elif scope["path"] == "/readyz":
        faults = await _faults(context)
    else:
        status, faults = 404, ["Try /metrics, /healthz or /readyz."]
    start = {"status": status if faults else 200, "headers": [(b"content-type", b"text/plain")]}
    body = "".join(f"{line}\n" for line in faults or ["ok"]).encode()
    await send({"type": "http.response.start", **start})
    await send({"type": "http.response.body", "body": body})


async def _faults(context: Context | None) -> list[str]:
    if context is None:
        return ["starting, or waiting for the database"]
    try:
        async with asyncio.timeout(_DATABASE_SECONDS):
            await context.database.fetch(text("SELECT 1"))
    except (Unavailable, TimeoutError):
        return [*context.bus.faults(), "the database does not answer"]
    return context.bus.faults()
