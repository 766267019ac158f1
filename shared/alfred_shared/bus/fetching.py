"""A Kafka consumer that never returns an empty poll and gets past malformed records."""

import asyncio
import time
from typing import Any

from aiokafka import ConsumerRecord, TopicPartition, errors

from alfred_shared.bus.internals import PatchedConsumer
from alfred_shared.bus.serialisation import UNREADABLE_HEADER
from alfred_shared.runtime.service import Record

Batch = dict[TopicPartition, list[ConsumerRecord]]

_POLL_MS = 1000
_PAUSE_AFTER_ERROR = 0.5
_WARY_SECONDS = 2


class Fetcher(PatchedConsumer):
    def __init__(self, *topics: str, **options: Any) -> None:
        super().__init__(*topics, **options)
        self.trouble: Exception | None = None
        self.handed_out: dict[TopicPartition, int] = {}
        self._wary_until = 0.0

    async def getmany(self, timeout_ms: int = 0, max_records: int | None = None) -> Batch:
        """Return a batch that is not empty, since FastStream sleeps after an empty poll."""
        while True:
            batch: Batch = {}
            try:
                if time.monotonic() < self._wary_until:
                    batch = await self._one_of_each()
                else:
                    batch = await super().getmany(timeout_ms=_POLL_MS, max_records=max_records)
                self.trouble = None
            except errors.ConsumerStoppedError:
                raise
            except errors.KafkaError as error:
                self.trouble = error
                await asyncio.sleep(_PAUSE_AFTER_ERROR)
            except UnicodeDecodeError:
                await self._rewind()
                self._wary_until = time.monotonic() + _WARY_SECONDS
            if batch:
                self.handed_out.update({at: got[-1].offset + 1 for at, got in batch.items()})
                return batch

    async def _rewind(self) -> None:
        """Seek back to the last records returned, since a failed poll drops what it had read."""
        for at in self.assignment():
            offset = self.handed_out.get(at)
            if offset is None and self.in_group:
                offset = await self.committed(at)
            if offset is None:
                await self.seek_to_beginning(at)
            else:
                self.seek(at, offset)

    async def _one_of_each(self) -> Batch:
        """Read one record a partition, replacing any whose header name is not UTF-8 by a marker."""
        batch: Batch = {}
        for at in self.assignment():
            try:
                batch |= await super().getmany(at, max_records=1)
            except UnicodeDecodeError:
                offset = await self.position(at)
                self.seek(at, offset + 1)
                headers = [(UNREADABLE_HEADER, b"")]
                batch[at] = [ConsumerRecord(*at, offset, 0, 0, None, None, None, 0, 0, headers)]
        if not batch:
            await asyncio.sleep(0.01)
        return batch


def to_record(topic: str, raw: ConsumerRecord) -> Record:
    """Convert a Kafka record, whose value, key or headers may be null or not UTF-8."""
    return Record(
        topic,
        raw.partition,
        raw.offset,
        None if raw.key is None else raw.key.decode(errors="replace"),
        raw.value or b"",
        {name: (value or b"").decode(errors="replace") for name, value in raw.headers},
        raw.timestamp / 1000,
    )
