"""The benchmark's client: publishes requests and collects their results."""

import asyncio
import time
from collections.abc import Sequence
from typing import Self

import msgspec

from alfred_shared.bus.cluster import Cluster
from alfred_shared.bus.producer import Producer
from alfred_shared.bus.serialisation import Outgoing
from alfred_shared.bus.tail import Tail
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.public import WAITING
from alfred_shared.runtime.service import Record
from bench.pipeline.documents import Bill

_SENT_AT_ONCE = 100
_PATIENCE_SECONDS = 600


class WrongResult(Exception):
    """A run gave a wrong result, which makes the measurement void."""


class Heard(msgspec.Struct):
    status: str
    feedback: str = ""
    at: float = 0


class Driver:
    def __init__(self, settings: Settings) -> None:
        cluster = Cluster(settings)
        self._producer = Producer(cluster)
        self._results = Tail(cluster, Topic.RESULTS, self._hear)
        self._decoder = msgspec.json.Decoder(Heard)
        self._awaited: dict[str, tuple[Bill, asyncio.Future[Heard]]] = {}
        self.succeeded: list[Bill] = []
        self.waiting: dict[str, Heard] = {}

    async def __aenter__(self) -> Self:
        await self._producer.connect()
        await self._results.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._results.stop()
        await self._producer.close()

    def expect(self, bill: Bill) -> asyncio.Future[Heard]:
        """Return a future for the bill's next result."""
        self._awaited[bill.id] = bill, asyncio.Future()
        return self._awaited[bill.id][1]

    async def send(self, bills: Sequence[Bill], requests: Sequence[Outgoing]) -> list[float]:
        """Send the requests, and return the seconds until each result, in rising order."""
        started = time.perf_counter()
        expected = [self.expect(bill) for bill in bills]
        for first in range(0, len(requests), _SENT_AT_ONCE):
            await self._producer.send(requests[first : first + _SENT_AT_ONCE])
        async with asyncio.timeout(_PATIENCE_SECONDS):
            results = [await result for result in expected]
        if wrong := [result for result in results if result.status not in ("succeeded", *WAITING)]:
            raise WrongResult(f"{len(wrong)} of {len(bills)} runs went wrong. First: {wrong[0]}")
        return sorted(result.at - started for result in results)

    async def book(self, bills: Sequence[Bill], api: str) -> list[float]:
        return await self.send(bills, [bill.request(api) for bill in bills])

    def _hear(self, record: Record) -> None:
        if awaited := self._awaited.pop(record.key or "", None):
            heard = self._decoder.decode(record.value)
            heard.at = time.perf_counter()
            if heard.status == "succeeded":
                self.succeeded.append(awaited[0])
                self.waiting.pop(awaited[0].id, None)
            else:
                self.waiting[awaited[0].id] = heard
            awaited[1].set_result(heard)
