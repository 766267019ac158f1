"""One subscription on Kafka: many records of a partition at once, committed only when finished.

FastStream runs the subscriber, but never acknowledges: its `ack` commits the fetch position, past
records that are still being handled. Its handler here only starts a task for each record.
"""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import structlog
from aiokafka import ConsumerRebalanceListener, ConsumerRecord, TopicPartition
from faststream import AckPolicy
from faststream.kafka import KafkaBroker
from faststream.message import StreamMessage

from alfred_shared.bus.cluster import Cluster
from alfred_shared.bus.fetching import Fetcher, to_record
from alfred_shared.bus.internals import use_consumer
from alfred_shared.bus.key_ordering import KeyOrderedTasks
from alfred_shared.bus.offsets import Offsets
from alfred_shared.bus.poison import SharedLock, watched
from alfred_shared.bus.record_handling import RecordHandler
from alfred_shared.errors import Unavailable
from alfred_shared.runtime.service import Record
from alfred_shared.storage.database import Database
from alfred_shared.telemetry import metrics

_MAX_BATCH = 256
_COMMIT_EVERY = 0.25
_PROBE_EVERY = 3
_CALL_SECONDS = 5
_BLOCK_SECONDS = 1
_REVOKE_SECONDS = 5
_REBALANCE_MS = 30_000

_log = structlog.get_logger()


class GroupConsumer(ConsumerRebalanceListener):  # type: ignore[misc]
    def __init__(
        self, handler: RecordHandler, cluster: Cluster, database: Database, lock: SharedLock
    ) -> None:
        subscription = handler.subscription
        self._handler = handler
        self._cluster = cluster
        self._database = database
        self._lock = lock
        self._topic = str(subscription.topic)
        self._limit = subscription.limit
        self._group = cluster.group(subscription.service, subscription.topic)
        self._lag = metrics.CONSUMER_LAG.labels(subscription.service, subscription.topic)
        self._ordered = KeyOrderedTasks(subscription)
        self._broker: KafkaBroker | None = None
        self._fetcher: Fetcher | None = None
        self._background: list[asyncio.Task[None]] = []
        # None while no records are to be taken. A partition gets offsets with its first record.
        self._owned: dict[TopicPartition, Offsets | None] | None = None
        self._committed: dict[TopicPartition, tuple[int, str]] = {}
        self._committing = asyncio.Lock()
        self._room = asyncio.Event()
        self._paused = self._stopping = self._failed = False
        self._reachable = True

    async def start(self) -> None:
        """Return once it is a member of its group."""
        broker = self._subscriber()
        try:
            async with self._cluster.outages(seconds=None):
                await broker.connect()
                use_consumer(broker, self._build_fetcher)
                await broker.start()
        except BaseException:
            if self._fetcher:
                await self._fetcher.close()
            raise
        self._broker = broker
        self._background = [asyncio.create_task(self._keep_committing())]
        self._background.append(asyncio.create_task(self._keep_probing()))

    async def stop(self) -> None:
        if not (self._broker and self._fetcher):
            return
        self._stopping = True
        self._fetcher.pause(*self._fetcher.assignment())
        await self._give_back(self._cluster.settings.drain_seconds)
        for job in self._background:
            job.cancel()
        await self._fetcher.close()
        await self._broker.stop()
        self._broker = None
        if self._ordered.tasks:
            await asyncio.wait(self._ordered.tasks, timeout=_CALL_SECONDS)

    def fault(self) -> str | None:
        if self._owned is None or self._fetcher is None:
            return f"{self._topic}: not a member of its group"
        if self._fetcher.trouble:
            return f"{self._topic}: {type(self._fetcher.trouble).__name__}"
        if not self.alive():
            return f"{self._topic}: the consumer has died"
        return None if self._reachable else f"{self._topic}: Kafka does not answer"

    def alive(self) -> bool:
        running = self._broker and self._fetcher and not self._stopping
        return not (self._failed or (running and self._fetcher and self._fetcher.broken))

    async def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        await self._give_back(min(self._cluster.settings.drain_seconds, _REVOKE_SECONDS))

    async def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        assert self._fetcher
        self._fetcher.handed_out.clear()
        self._committed.clear()
        self._paused = False
        self._owned = None if self._stopping else dict.fromkeys(assigned)

    def _subscriber(self) -> KafkaBroker:
        async def parse(batch: tuple[ConsumerRecord, ...]) -> StreamMessage[Any]:
            return StreamMessage(batch, b"")

        async def decode(message: StreamMessage[Any]) -> Any:
            return message.raw_message

        broker = KafkaBroker(consumer_only=True, logger=None, apply_types=False, graceful_timeout=1)
        broker.subscriber(
            self._cluster.name(self._topic),
            group_id=self._group,
            batch=True,
            max_records=min(self._limit, _MAX_BATCH),
            ack_policy=AckPolicy.MANUAL,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            no_reply=True,
            parser=parse,
            decoder=decode,
            listener=self,
        )(self._receive)
        return broker

    def _build_fetcher(self, **options: Any) -> Fetcher:
        session_ms = int(self._cluster.settings.kafka_session_seconds * 1000)
        options |= self._cluster.options | {
            "enable_auto_commit": False,
            "session_timeout_ms": session_ms,
            # Members learn of a rebalance from their next heartbeat.
            "heartbeat_interval_ms": min(session_ms // 3, 1000),
            "rebalance_timeout_ms": _REBALANCE_MS,
        }
        self._fetcher = Fetcher(**options)
        return self._fetcher

    async def _receive(self, batch: tuple[ConsumerRecord, ...]) -> None:
        """Start a task for each record. A dropped one is uncommitted, so it comes again."""
        owned = self._owned
        if owned is None:
            return
        try:
            partitions = [TopicPartition(raw.topic, raw.partition) for raw in batch]
            firsts = zip(reversed(partitions), reversed(batch), strict=True)
            if new := {at: raw.offset for at, raw in firsts if owned[at] is None}:
                await self._take(owned, new)
            if owned is self._owned:
                for at, raw in zip(partitions, batch, strict=True):
                    self._begin(owned[at], to_record(self._topic, raw))
                await self._hold_back()
        except Exception:
            # FastStream would swallow it and go on, past records that nobody has handled.
            self._failed, self._owned = True, None
            _log.exception("consumer failed", topic=self._topic)

    async def _take(
        self, owned: dict[TopicPartition, Offsets | None], firsts: dict[TopicPartition, int]
    ) -> None:
        """Read the last owner's commit metadata and commit ours, before a record can crash us."""
        assert self._fetcher
        notes = {}
        with suppress(Unavailable):
            async with self._cluster.admin() as admin:
                notes = await admin.list_consumer_group_offsets(self._group, None, list(firsts))
        if owned is not self._owned:
            return
        for at, first in firsts.items():
            end = min(self._fetcher.highwater(at) or first, first + self._limit + _MAX_BATCH)
            owned[at] = Offsets(first, notes[at].metadata if at in notes else None, end)
        await self._commit(owned, held=True)

    def _begin(self, offsets: Offsets | None, record: Record) -> None:
        assert offsets

        async def work() -> None:
            if offsets.is_suspect(record.offset):
                guard = partial(watched, self._database, self._lock, self._group, record)
                await self._handler.process(record, guard)
            else:
                await self._handler.process(record, lambda: self._lock)
            offsets.finish(record.offset)

        offsets.begin(record.offset)
        self._ordered.start(record.key, work).add_done_callback(self._ended)

    def _ended(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            # Its offset stays pending, so nothing is lost, but only a restart brings it again.
            self._failed = True
            _log.error("record left unfinished", topic=self._topic, exc_info=error)
        if len(self._ordered.tasks) < self._limit:
            self._room.set()
            if self._paused and self._fetcher and not self._stopping:
                self._paused = False
                self._fetcher.resume(*self._fetcher.assignment())

    async def _hold_back(self) -> None:
        """Apply backpressure: wait briefly, which keeps prefetched records, then pause fetching."""
        if len(self._ordered.tasks) < self._limit:
            return
        self._room.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._room.wait(), _BLOCK_SECONDS)
        if len(self._ordered.tasks) >= self._limit and self._fetcher:
            self._paused = True
            self._fetcher.pause(*self._fetcher.assignment())

    async def _give_back(self, seconds: float) -> None:
        owned, self._owned = self._owned, None
        await self._ordered.drain(seconds)
        if owned:
            await self._commit(owned, held=False)

    async def _commit(self, owned: dict[TopicPartition, Offsets | None], *, held: bool) -> None:
        """Commit changed offsets. A failure is repaired by the next commit, or by a redelivery."""
        assert self._fetcher
        async with self._committing:
            now = {at: offsets.commit(held=held) for at, offsets in owned.items() if offsets}
            changed = {at: state for at, state in now.items() if self._committed.get(at) != state}
            if changed and (owned is self._owned or not held):
                with suppress(Unavailable):
                    async with self._cluster.outages(_CALL_SECONDS):
                        await self._fetcher.commit(changed)
                    self._committed |= changed

    async def _keep_committing(self) -> None:
        while True:
            await asyncio.sleep(_COMMIT_EVERY)
            if self._owned:
                await self._commit(self._owned, held=True)

    async def _keep_probing(self) -> None:
        """Measure the lag, which also shows whether the broker answers."""
        while True:
            owned = self._owned
            if owned is not None:
                try:
                    async with self._cluster.outages(_CALL_SECONDS):
                        self._lag.set(await self._measure_lag(owned))
                    self._reachable = True
                except Unavailable:
                    self._reachable = owned is not self._owned
            await asyncio.sleep(_PROBE_EVERY)

    async def _measure_lag(self, owned: dict[TopicPartition, Offsets | None]) -> int:
        assert self._fetcher
        if not owned:
            await self._fetcher.topics()
            return 0
        ends = await self._fetcher.end_offsets(list(owned))
        unread = [max(end - await self._fetcher.position(at), 0) for at, end in ends.items()]
        return int(sum(unread) + sum(offsets.pending for offsets in owned.values() if offsets))
