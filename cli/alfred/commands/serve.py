"""The command that runs services."""

from typing import Annotated

import typer

from alfred.options import run_async
from alfred_shared.errors import UsageError

app = typer.Typer()


@app.command()
def serve(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="operator, extractor, mapper, reviewer, executor, gateway or intake. "
            "By default all.",
        ),
    ] = None,
) -> None:
    """Run services until SIGTERM or Ctrl-C, then finish the work in hand."""
    run_async(_serve(list(dict.fromkeys(names or ()))))


async def _serve(names: list[str]) -> None:
    import asyncio
    import signal

    from structlog import get_logger

    from alfred.compose import PIPELINE, SERVICES, settle_memory, started, subscribed
    from alfred_shared.config.settings import load_settings
    from alfred_shared.runtime.health import serve_health_of
    from alfred_shared.telemetry import metrics
    from alfred_shared.telemetry.logs import configure_logging
    from alfred_shared.telemetry.tracing import configure_tracing

    settings = load_settings()
    if unknown := [name for name in names if name not in SERVICES]:
        raise UsageError("usage", f"{unknown[0]!r} is not one of {', '.join(SERVICES)}.")
    if names and not settings.kafka and not set(PIPELINE) <= set(names):
        raise UsageError("usage", "Services in separate processes need ALFRED_KAFKA.")
    configure_logging(settings)
    configure_tracing(settings, names[0] if len(names) == 1 else "alfred")

    stopping = asyncio.Event()
    context = None
    async with (
        # First, so that a process which waits for its database is not taken for dead.
        serve_health_of(settings, lambda: context),
        subscribed(settings, names or SERVICES) as context,  # noqa: F811
        started(context),
    ):
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        for name in names or SERVICES:
            metrics.SERVING.labels(name).set(1)
        settle_memory()
        get_logger().info("serving", services=names or SERVICES)
        await stopping.wait()
