"""The base class of both buses: subscriptions, listeners and serialisation."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import structlog

from alfred_shared.bus.record_handling import RecordHandler
from alfred_shared.bus.serialisation import Outgoing, check_message_size, pack
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.messages.base import Message, Topic
from alfred_shared.runtime.service import Record, Subscription
from alfred_shared.storage.blobs import Blobs
from alfred_shared.storage.database import Database
from alfred_shared.telemetry.tracing import trace_headers

_log = structlog.get_logger()


class BaseBus(ABC):
    def __init__(
        self, settings: Settings, database: Database, blobs: Blobs, give_up_after: float | None
    ) -> None:
        self._settings = settings
        self._database = database
        self._blobs = blobs
        self._give_up_after = give_up_after
        self._handlers: list[RecordHandler] = []
        self._listeners: defaultdict[str, list[Callable[[Record], None]]] = defaultdict(list)

    def subscribe(self, subscription: Subscription[Any]) -> None:
        handler = RecordHandler(
            subscription, self, self._database, self._blobs, self._give_up_after
        )
        self._handlers.append(handler)

    def watch(self, topic: Topic, listener: Callable[[Record], None]) -> None:
        self._listeners[topic].append(listener)

    async def publish(self, *messages: Message) -> None:
        trace, most = trace_headers(), self._settings.kafka_max_message_bytes
        await self._send([await pack(message, trace, self._blobs, most) for message in messages])

    async def publish_raw(
        self, topic: str, key: str | None, value: bytes, headers: Mapping[str, str]
    ) -> None:
        check_message_size(value)
        await self._send([Outgoing(topic, key, value, headers)])

    @abstractmethod
    async def _send(self, records: Sequence[Outgoing]) -> None: ...

    def _tell_listeners(self, record: Record) -> None:
        for listener in self._listeners.get(record.topic, ()):
            try:
                listener(record)
            except Exception:
                _log.exception("listener failed", topic=record.topic)
