"""The bus on Kafka."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from alfred_shared.bus.base import BaseBus
from alfred_shared.bus.cluster import Cluster
from alfred_shared.bus.poison import SharedLock
from alfred_shared.bus.producer import Producer
from alfred_shared.bus.serialisation import Outgoing
from alfred_shared.bus.tail import Tail
from alfred_shared.config.settings import Settings
from alfred_shared.runtime.retry import retry
from alfred_shared.storage.blobs import Blobs
from alfred_shared.storage.database import Database

if TYPE_CHECKING:
    from alfred_shared.bus.consumer import GroupConsumer


class KafkaBus(BaseBus):
    def __init__(
        self, settings: Settings, database: Database, blobs: Blobs, give_up_after: float | None
    ) -> None:
        super().__init__(settings, database, blobs, give_up_after)
        self._cluster = Cluster(settings)
        self._producer = Producer(self._cluster)
        self._consumers: list[GroupConsumer] = []
        self._tails: list[Tail] = []
        self._started = self._stopped = False

    async def start(self) -> None:
        """Wait for the broker and start consuming. With nothing to consume, do not connect yet."""
        if self._handlers:
            from alfred_shared.bus.consumer import GroupConsumer

            lock = SharedLock()
            self._consumers = [
                GroupConsumer(handler, self._cluster, self._database, lock)
                for handler in self._handlers
            ]
        self._tails = [Tail(self._cluster, each, self._tell_listeners) for each in self._listeners]
        try:
            if self._consumers or self._tails:
                await retry(self._cluster.create_topics, "bus", self._give_up_after)
            # Tails first, so that they hear what this process's own consumers publish.
            for parts in (self._tails, self._consumers):
                async with asyncio.TaskGroup() as group:
                    for part in parts:
                        group.create_task(retry(part.start, "bus", self._give_up_after))
        except BaseException as error:
            await self.stop()
            if isinstance(error, ExceptionGroup):
                raise error.exceptions[0] from None
            raise
        self._started = True

    async def stop(self) -> None:
        self._started = False
        await asyncio.gather(*(consumer.stop() for consumer in self._consumers))
        self._stopped = True
        await asyncio.gather(self._producer.close(), *(tail.stop() for tail in self._tails))

    def faults(self) -> list[str]:
        if not self._started:
            return ["the bus has not started"]
        return [fault for consumer in self._consumers if (fault := consumer.fault())]

    def alive(self) -> bool:
        return all(consumer.alive() for consumer in self._consumers)

    async def _send(self, records: Sequence[Outgoing]) -> None:
        if records and not self._stopped:
            await self._producer.send(records)
        elif records:
            # The outcome of a write that outlasted the bus. Nobody would close its connection.
            late = Producer(self._cluster)
            try:
                await late.send(records)
            finally:
                await late.close()
