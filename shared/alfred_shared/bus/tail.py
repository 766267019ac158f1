"""Reads a topic's new records, without a consumer group."""

import asyncio
from collections.abc import Callable

from aiokafka import TopicPartition

from alfred_shared.bus.cluster import Cluster
from alfred_shared.bus.fetching import Fetcher, to_record
from alfred_shared.runtime.service import Record


class Tail:
    def __init__(self, cluster: Cluster, topic: str, listener: Callable[[Record], None]) -> None:
        self._cluster = cluster
        self._topic = str(topic)
        self._listener = listener
        self._running: tuple[Fetcher, asyncio.Task[None]] | None = None

    async def start(self) -> None:
        """Start reading. The listener gets every record published after this returns."""
        name = self._cluster.name(self._topic)
        fetcher = Fetcher(**self._cluster.options, auto_offset_reset="latest")
        try:
            async with self._cluster.outages():
                await fetcher.start()
                # Assigned by hand: a subscription starts afresh whenever the metadata changes.
                while not (numbers := await fetcher.current_partitions(name)):  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
                partitions = [TopicPartition(name, number) for number in numbers]
                fetcher.assign(partitions)
                fetcher.handed_out = {at: await fetcher.position(at) for at in partitions}
        except BaseException:
            await fetcher.close()
            raise
        self._running = fetcher, asyncio.create_task(self._listen(fetcher))

    async def stop(self) -> None:
        if self._running:
            (fetcher, task), self._running = self._running, None
            task.cancel()
            await fetcher.close()

    async def _listen(self, fetcher: Fetcher) -> None:
        while True:
            for records in (await fetcher.getmany()).values():
                for raw in records:
                    self._listener(to_record(self._topic, raw))
