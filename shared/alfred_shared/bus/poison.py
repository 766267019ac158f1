"""Detects a poison message, one that crashes its consumer, without blaming its neighbours.

Once a partition's owners have died twice on the same backlog, each of its records gets a row in
`suspects` while it is handled. A row that is still there at the next delivery means that the
record was being handled at a crash, so from then on it runs alone in the process. Only a
record that was also alone at two more crashes becomes a dead letter.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sqlalchemy import and_, select

from alfred_shared.bus.record_handling import Poisoned
from alfred_shared.errors import Unavailable
from alfred_shared.runtime.service import Record
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.platform import suspects

MAX_TRIES = 3
_QUIET_SECONDS = 30


class SharedLock:
    """A shared/exclusive lock. A suspected poison message takes it exclusively."""

    def __init__(self) -> None:
        self._sharing = 0
        self._exclusive_waiters = 0
        self._turn = asyncio.Lock()
        self._open = asyncio.Event()
        self._empty = asyncio.Event()

    async def __aenter__(self) -> None:
        while self._exclusive_waiters:
            await self._open.wait()
        self._sharing += 1

    async def __aexit__(self, *_: object) -> None:
        self._sharing -= 1
        if self._exclusive_waiters and not self._sharing:
            self._empty.set()

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        self._exclusive_waiters += 1
        self._open.clear()
        try:
            async with self._turn:
                if self._sharing:
                    self._empty.clear()
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._empty.wait(), _QUIET_SECONDS)
                yield
        finally:
            self._exclusive_waiters -= 1
            if not self._exclusive_waiters:
                self._open.set()


@asynccontextmanager
async def watched(
    database: Database, lock: SharedLock, group: str, record: Record
) -> AsyncIterator[None]:
    """Count one try of a suspected poison message. Any end but a crash resets the count."""
    key = {"consumer_group": group, "partition": record.partition, "offset": record.offset}
    this = and_(*(suspects.c[column] == value for column, value in key.items()))
    rows = await database.fetch(select(suspects.c.tries).where(this))
    tries = rows[0].tries if rows else 0
    if tries >= MAX_TRIES:
        raise Poisoned("poison_message", "The service died again and again on this message.")
    mark = database.insert(suspects).values(**key, tries=tries + 1)
    mark = mark.on_conflict_do_update(index_elements=list(key), set_={"tries": tries + 1})
    async with lock.exclusive() if tries else lock:
        await database.execute(mark)
        try:
            yield
        finally:
            with suppress(Unavailable):
                await database.execute(suspects.delete().where(this))
