"""The limit: a bare aiokafka relay around the handlers.

It takes a batch, runs the handlers side by side and queues their outputs. It waits for no
receipt, commits only by aiokafka's timer, retries nothing and has no telemetry.
"""

import asyncio
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord

from alfred_shared.bus.cluster import Cluster
from alfred_shared.bus.fetching import to_record
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.messages.base import Message
from alfred_shared.runtime.service import Subscription

_BATCH = 256
_BATCH_BYTES = 128 * 2**10


class RelayBus:
    def __init__(self, settings: Settings) -> None:
        self._cluster = Cluster(settings)
        self._producer = AIOKafkaProducer(
            **self._cluster.options, compression_type="lz4", max_batch_size=_BATCH_BYTES
        )
        self._consumers: list[tuple[Subscription[Any], AIOKafkaConsumer]] = []
        self._tasks: list[asyncio.Task[None]] = []

    def subscribe(self, subscription: Subscription[Any]) -> None:
        consumer = AIOKafkaConsumer(
            self._cluster.name(subscription.topic),
            group_id=self._cluster.group(subscription.service, subscription.topic),
            auto_offset_reset="earliest",
            **self._cluster.options,
        )
        self._consumers.append((subscription, consumer))

    async def publish(self, *messages: Message) -> None:
        for message in messages:
            value = message.__pydantic_serializer__.to_json(message)
            topic = self._cluster.name(message.topic)
            await self._producer.send(topic, value, message.request_id.encode())

    async def start(self) -> None:
        await self._producer.start()
        await asyncio.gather(*(consumer.start() for _, consumer in self._consumers))
        self._tasks = [asyncio.create_task(self._relay(*each)) for each in self._consumers]

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(self._producer.stop(), *(c.stop() for _, c in self._consumers))

    def faults(self) -> list[str]:
        return [] if self._tasks else ["not started"]

    async def _relay(self, subscription: Subscription[Any], consumer: AIOKafkaConsumer) -> None:
        async def handle(raw: ConsumerRecord) -> None:
            message = subscription.decode(to_record(subscription.topic, raw))
            await self.publish(*await subscription.handle(message))

        while True:
            batch = await consumer.getmany(timeout_ms=1000, max_records=_BATCH)
            await asyncio.gather(*(handle(raw) for records in batch.values() for raw in records))
