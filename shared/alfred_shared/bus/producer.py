"""Publishing to Kafka. It needs no FastStream, which a command that only publishes never loads."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from aiokafka import errors

from alfred_shared.bus.cluster import REQUEST_SECONDS, Cluster
from alfred_shared.bus.internals import PatchedProducer
from alfred_shared.bus.serialisation import Outgoing
from alfred_shared.errors import Refused

_BATCH_BYTES = 128 * 2**10


class Producer:
    """An idempotent producer that connects on first use."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._client: PatchedProducer | None = None
        self._connecting = asyncio.Lock()
        self._waits: dict[asyncio.Timeout, PatchedProducer] = {}

    async def send(self, records: Sequence[Outgoing]) -> None:
        """Return once every in-sync replica has them. After `Unavailable` some may have arrived."""
        client = self._client or await self.connect()
        try:
            async with self._waiting_on(client):
                receipts = [
                    await client.send(
                        self._cluster.name(topic),
                        value,
                        None if key is None else key.encode(),
                        headers=[(name, text.encode()) for name, text in headers.items()],
                    )
                    for topic, key, value, headers in records
                ]
                for receipt in receipts:
                    await receipt
        except (errors.KafkaError, OSError) as error:
            # A failed batch leaves a gap in the sequence numbers, which only a new producer mends.
            if self._client is client:
                await self.close()
            if isinstance(error, errors.MessageSizeTooLargeError):
                message = "The message exceeds ALFRED_KAFKA_MAX_MESSAGE_BYTES or its topic's limit."
                raise Refused("message_too_large", message) from error
            raise self._cluster.unavailable(error) from error

    async def connect(self) -> PatchedProducer:
        async with self._cluster.outages(), self._connecting:
            if self._client is None:
                await self._cluster.create_topics()
                settings = self._cluster.settings
                codec = settings.kafka_compression
                client = PatchedProducer(
                    **self._cluster.options,
                    enable_idempotence=True,
                    compression_type=None if codec == "none" else codec,
                    max_batch_size=_BATCH_BYTES,
                    max_request_size=settings.kafka_max_message_bytes,
                )
                try:
                    await client.start()
                except BaseException:
                    await client.close()
                    raise
                self._client = client
            return self._client

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()
            # Their receipts will never come, and the broker may be back long before their limits.
            for limit, awaited in self._waits.items():
                if awaited is client and not limit.expired():
                    limit.reschedule(0)

    @asynccontextmanager
    async def _waiting_on(self, client: PatchedProducer) -> AsyncIterator[None]:
        """Limit the wait for `client`, since an idempotent producer retries without end."""
        async with asyncio.timeout(REQUEST_SECONDS) as limit:
            self._waits[limit] = client
            try:
                yield
            finally:
                del self._waits[limit]
