"""What both buses do alike: all but carrying bytes."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import structlog

from alfred_shared.bus.record_handling import Handling
from alfred_shared.bus.serialisation import Outgoing, check_size, pack
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.messages.base import Message, Topic
from alfred_shared.runtime.service import Record, Subscription
from alfred_shared.storage.blobs import Blobs
from alfred_shared.storage.database import Database
from alfred_shared.telemetry.tracing import current_traceparent

_log = structlog.get_logger()


class BaseBus(ABC):
    def __init__(
        self, settings: Settings, database: Database, blobs: Blobs, patience: float | None
    ) -> None:
        self._settings = settings
        self._database = database
        self._blobs = blobs
        self._patience = patience
        self._handlings: list[Handling] = []
        self._listeners: defaultdict[str, list[Callable[[Record], None]]] = defaultdict(list)

    def subscribe(self, subscription: Subscription[Any]) -> None:
        handling = Handling(subscription, self, self._database, self._blobs, self._patience)
        self._handlings.append(handling)

    def watch(self, topic: Topic, listener: Callable[[Record], None]) -> None:
        self._listeners[topic].append(listener)

    async def publish(self, *messages: Message, traceparent: str | None = None) -> None:
        traceparent = traceparent or current_traceparent()
        await self._send([await pack(message, traceparent, self._blobs) for message in messages])

    async def publish_raw(
        self, topic: str, key: str | None, value: bytes, headers: Mapping[str, str]
    ) -> None:
        check_size(value)
        await self._send([Outgoing(topic, key, value, headers)])

    @abstractmethod
    async def _send(self, records: Sequence[Outgoing]) -> None: ...

    def _tell_listeners(self, record: Record) -> None:
        for listener in self._listeners.get(record.topic, ()):
            try:
                listener(record)
            except Exception:
                _log.exception("listener failed", topic=record.topic)
