"""The intake as a service. It consumes no topic: it looks at each source in turn, for ever."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from structlog import get_logger

from alfred_intake.folder import FolderReader
from alfred_intake.outbox import Arrival, Outbox
from alfred_shared.config.intake import IntakeSource, Mailbox
from alfred_shared.config.settings import Settings
from alfred_shared.errors import AlfredError
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.periodic import every
from alfred_shared.runtime.service import Subscription
from alfred_shared.runtime.uncancellable import Uncancellable
from alfred_shared.storage.database import Database
from alfred_shared.telemetry import metrics

if TYPE_CHECKING:
    from alfred_intake.mailbox import MailboxReader

_BUS_SECONDS = 0.1


class Reader(Protocol):
    def batches(self) -> AsyncIterator[list[Arrival]]: ...


def reader_for(name: str, source: IntakeSource, context: Context, guard: Uncancellable) -> Reader:
    if source.mailbox is None:
        return FolderReader(Path(source.folder or ""), source.settle_seconds)
    return mailbox_reader(name, source.mailbox, context.settings, context.database, guard)


def mailbox_reader(
    name: str, mailbox: Mailbox, settings: Settings, database: Database, guard: Uncancellable
) -> "MailboxReader":
    from alfred_intake.mailbox import MailboxReader
    from alfred_intake.oauth import MailTokens
    from alfred_shared.auth.token_store import TokenStore

    tokens = MailTokens(TokenStore(database, guard, settings.lease_seconds))
    return MailboxReader(name, mailbox, database, tokens)


@asynccontextmanager
async def serve(context: Context) -> AsyncIterator[Sequence[Subscription[Any]]]:
    outbox, guard = Outbox(context), Uncancellable()

    async def bus_started() -> None:
        while context.bus.faults():  # noqa: ASYNC110 - the bus offers no event
            await asyncio.sleep(_BUS_SECONDS)

    async def sweep() -> None:
        await bus_started()
        await outbox.sweep()

    def looking(name: str, source: IntakeSource) -> Callable[[], Awaitable[None]]:
        reader, up = reader_for(name, source, context, guard), metrics.INTAKE_UP.labels(name)
        metrics.INTAKE_ITEMS.labels(name)

        async def look() -> None:
            await bus_started()
            try:
                async for items in reader.batches():
                    await outbox.take(name, source, items)
            except Exception as error:
                up.set(0)
                if not isinstance(error, AlfredError):
                    raise
                get_logger().warning("source_failed", source=name, cause=error.message)
            else:
                up.set(1)

        return look

    async with AsyncExitStack() as chores:
        chores.push_async_callback(guard.drain)
        await outbox.repeat_all()
        await chores.enter_async_context(every(context.settings.sweep_seconds, sweep, first=0))
        for name, source in context.apis.config.intake.items():
            job = every(source.poll_seconds, looking(name, source), first=0)
            await chores.enter_async_context(job)
        yield ()
