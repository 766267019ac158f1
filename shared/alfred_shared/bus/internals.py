"""Every use of aiokafka's and FastStream's private attributes.

Each is checked when its client starts, so that a version which renames one stops the process
instead of silently turning off a patch or the liveness check.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from typing import Any

from aiokafka import AIOKafkaClient, AIOKafkaConsumer, AIOKafkaProducer, errors
from aiokafka.conn import AIOKafkaConnection, CloseReason
from aiokafka.errors import KafkaConnectionError
from aiokafka.protocol.commit import OffsetFetchRequest

from alfred_shared.errors import UsageError

_PAUSE_WHILE_DOWN = 0.5
_FLUSH_SECONDS = 2
_CLOSE_SECONDS = 3


class PatchedConsumer(AIOKafkaConsumer):  # type: ignore[misc]
    def __init__(self, *topics: str, **options: Any) -> None:
        super().__init__(*topics, **options)
        self._kafka, group = _require(self, "_client", "_group_id")
        self.in_group = group is not None
        _slow_down_metadata_requests(self._kafka)
        _raise_offset_errors(self._kafka)
        self._background: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        await super().start()
        self._background = _require(self, "_fetcher._fetch_task")
        if self.in_group:
            self._background += _require(self, "_coordinator._coordination_task")

    @property
    def broken(self) -> bool:
        """Whether a background task has ended. aiokafka does not restart them."""
        return any(task.done() for task in self._background)

    async def current_partitions(self, topic: str) -> set[int]:
        """Return the topic's partitions from fresh metadata."""
        return (await self._kafka.fetch_all_metadata()).partitions_for_topic(topic) or set()

    async def stop(self) -> None:
        """Stop, also in the pause after a failed fetch, whose cancellation aiokafka passes on."""
        try:
            await super().stop()
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            await self._kafka.close()

    async def close(self) -> None:
        """Stop within a few seconds, even if the broker is gone."""
        with suppress(errors.KafkaError, OSError):
            await asyncio.wait_for(self.stop(), _CLOSE_SECONDS)
        await self._kafka.close()


class PatchedProducer(AIOKafkaProducer):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        _slow_down_metadata_requests(self.client)
        _, *self._steps = _require(
            self, "_closed", "_message_accumulator.close", "_sender.close", "client.close"
        )

    async def close(self) -> None:
        """Run the steps of `stop` with time limits. `stop` hangs, or leaks tasks if cancelled."""
        self._closed = True
        for step in self._steps:
            with suppress(errors.KafkaError, OSError):
                await asyncio.wait_for(step(), _FLUSH_SECONDS)


def use_consumer(broker: Any, build: Callable[..., PatchedConsumer]) -> None:
    """Make a connected FastStream broker create its consumer with `build`."""
    _require(broker, "config.broker_config.builder")
    broker.config.broker_config.builder = build


def _require(owner: object, *paths: str) -> list[Any]:
    """Return the attributes at these dotted paths, or raise `UsageError` if one is missing."""
    try:
        return [attrgetter(path)(owner) for path in paths]
    except AttributeError as error:
        message = f"This version of aiokafka or FastStream is not supported: {error}."
        raise UsageError("unsupported_library", message) from error


def _slow_down_metadata_requests(client: AIOKafkaClient) -> None:
    """Pause after a failed request. aiokafka would otherwise send hundreds a second."""
    (update,) = _require(client, "_metadata_update")

    async def update_or_pause(*arguments: object) -> bool:
        if await update(*arguments):
            return True
        await asyncio.sleep(_PAUSE_WHILE_DOWN)
        return False

    client._metadata_update = update_or_pause


def _raise_offset_errors(client: AIOKafkaClient) -> None:
    """Raise if fetching a group's offsets fails. aiokafka would start again from offset 0."""
    (send,) = _require(client, "send")

    async def send_and_check(node: int, request: object, **options: object) -> object:
        answer = await send(node, request, **options)
        # The response has had a top-level error code since version 2.
        if isinstance(request, OffsetFetchRequest) and answer.API_VERSION > 1 and answer.error_code:
            raise errors.for_code(answer.error_code)()
        return answer

    client.send = send_and_check


def _report_closed_sockets() -> None:
    """Turn uvloop's error for a closed socket into the one that aiokafka's tasks survive."""
    send = AIOKafkaConnection.send

    def send_or_report(
        connection: AIOKafkaConnection, *arguments: object, **options: object
    ) -> object:
        try:
            return send(connection, *arguments, **options)
        except RuntimeError as error:
            if "the handler is closed" not in str(error):
                raise
            connection.close(reason=CloseReason.CONNECTION_BROKEN)
            raise KafkaConnectionError("The connection is closed.") from error

    AIOKafkaConnection.send = send_or_report


_report_closed_sockets()
