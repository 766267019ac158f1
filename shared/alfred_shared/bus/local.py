"""The in-process bus. It stores nothing: after a crash, the operator publishes again."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from alfred_shared.bus.base import BaseBus
from alfred_shared.bus.key_ordering import KeyOrderedTasks
from alfred_shared.bus.record_handling import RecordHandler
from alfred_shared.bus.serialisation import Outgoing
from alfred_shared.config.settings import Settings
from alfred_shared.errors import Refused
from alfred_shared.runtime.service import Record
from alfred_shared.storage.blobs import Blobs
from alfred_shared.storage.database import Database

_CANCEL_SECONDS = 5


class LocalBus(BaseBus):
    def __init__(
        self, settings: Settings, database: Database, blobs: Blobs, give_up_after: float | None
    ) -> None:
        super().__init__(settings, database, blobs, give_up_after)
        self._offsets: Counter[str] = Counter()
        self._consumers: list[tuple[RecordHandler, KeyOrderedTasks]] = []
        self._early: list[Record] | None = []

    async def start(self) -> None:
        self._consumers = [(each, KeyOrderedTasks(each.subscription)) for each in self._handlers]
        early, self._early = self._early, None
        for record in early or ():
            self._deliver(record)

    async def stop(self) -> None:
        """Handle pending records and their follow-ups, since no replica can, then stop."""
        await self.idle(self._settings.drain_seconds)
        await self.abort()

    async def abort(self) -> None:
        """Cancel the handlers, and deliver no more records."""
        left = self._running()
        self._consumers = []
        for task in left:
            task.cancel()
        if left:
            await asyncio.wait(left, timeout=_CANCEL_SECONDS)

    async def idle(self, seconds: float) -> None:
        """Wait, for at most `seconds`, until no record is being handled."""
        deadline = time.monotonic() + seconds
        while (tasks := self._running()) and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait(tasks, timeout=left)

    async def publish_raw(
        self, topic: str, key: str | None, value: bytes, headers: Mapping[str, str]
    ) -> None:
        """Publish bytes, or refuse if nothing consumes the topic, since they would be lost."""
        heard = {each.subscription.topic for each in self._handlers} | set(self._listeners)
        if topic not in heard:
            raise Refused("no_consumer", f"Nothing here consumes {topic}. Set ALFRED_KAFKA.")
        await super().publish_raw(topic, key, value, headers)

    def faults(self) -> list[str]:
        return [] if self._early is None else ["the bus has not started"]

    def alive(self) -> bool:
        return True

    async def _send(self, records: Sequence[Outgoing]) -> None:
        for topic, key, value, headers in records:
            record = Record(str(topic), 0, self._offsets[topic], key, value, headers, time.time())
            self._offsets[topic] += 1
            if self._early is None:
                self._tell_listeners(record)
                self._deliver(record)
            else:
                self._early.append(record)

    def _deliver(self, record: Record) -> None:
        for handler, ordered in self._consumers:
            if handler.subscription.topic == record.topic:
                ordered.start(record.key, partial(handler.process, record))

    def _running(self) -> list[asyncio.Task[None]]:
        return [task for _, ordered in self._consumers for task in ordered.tasks]
