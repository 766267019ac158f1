"""Decodes, handles, retries and dead-letters one record, by the rules of `Subscription`."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, Protocol

import structlog
from opentelemetry.trace import SpanKind
from pydantic import ValidationError

from alfred_shared.bus.dead_letters import DeadLetters
from alfred_shared.bus.serialisation import INPUTS, unpack
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.messages.base import Command, Message, Topic
from alfred_shared.contracts.messages.replies import CommandFailed
from alfred_shared.errors import Refused, Unauthorized, Unavailable
from alfred_shared.runtime.retry import retry
from alfred_shared.runtime.service import Record, Subscription
from alfred_shared.runtime.waits import handling
from alfred_shared.storage.blobs import Blobs
from alfred_shared.storage.database import Database
from alfred_shared.telemetry import metrics
from alfred_shared.telemetry.tracing import Attributes, SpanDetails, span

TRIES = 3
_PAUSE_AFTER_BUG = 0.1
_NEVER_COMMANDS = INPUTS | {Topic.DECISIONS, Topic.REPLIES}

Guard = Callable[[], AbstractAsyncContextManager[None]]
"""A context manager that is entered around each try."""

_log = structlog.get_logger()


class Poisoned(Refused):
    """Raised by a guard for a record that keeps killing its consumer."""


class Publisher(Protocol):
    def publish(self, *messages: Message) -> Awaitable[None]: ...


@dataclass(slots=True)
class _Delivery:
    record: Record
    span: SpanDetails
    guard: Guard
    message: Message | None = None


class RecordHandler:
    def __init__(
        self,
        subscription: Subscription[Any],
        bus: Publisher,
        database: Database,
        blobs: Blobs,
        give_up_after: float | None,
    ) -> None:
        self.subscription = subscription
        self._service = subscription.service
        self._bus = bus
        self._blobs = blobs
        self._dead_letters = DeadLetters(database, blobs)
        self._give_up_after = give_up_after
        labels = subscription.service, subscription.topic
        self._seconds = metrics.STAGE_SECONDS.labels(*labels)
        self._set_aside = metrics.DEAD_LETTERS.labels(*labels)
        self._bugs = metrics.RETRIES.labels(subscription.service, "internal_error")
        self._finished = {
            outcome: metrics.MESSAGES.labels(*labels, outcome)
            for outcome in ("handled", "refused", "dead_letter")
        }
        self._span_name = f"process {subscription.topic}"
        self._attributes: Attributes = {"messaging.destination.name": str(subscription.topic)}

    async def process(self, record: Record, guard: Guard = nullcontext) -> None:
        """Handle the record, and return once the broker has its outputs or its dead letter."""
        started = time.perf_counter()
        # A decision either starts its run's trace or, in the operator, joins the stored one.
        parent = {} if record.topic == Topic.DECISIONS else record.headers
        with span(self._span_name, self._attributes, kind=SpanKind.CONSUMER, headers=parent) as it:
            delivery = _Delivery(record, it, guard)
            try:
                await self._handle(delivery)
                outcome = "handled"
            except Exception as error:
                outcome = await self._give_up(delivery, error)
        self._finished[outcome].inc()
        self._seconds.observe(time.perf_counter() - started)

    async def _handle(self, delivery: _Delivery) -> None:
        for tried in range(1, TRIES + 1):
            try:
                outputs = await retry(
                    lambda: self._try(delivery), self._service, self._give_up_after
                )
                await self._publish(outputs)
                return
            except Exception as error:
                if isinstance(error, Refused) or delivery.message is None or tried == TRIES:
                    raise
            self._bugs.inc()
            await asyncio.sleep(_PAUSE_AFTER_BUG * tried)

    async def _try(self, delivery: _Delivery) -> Sequence[Message]:
        async with delivery.guard():
            if delivery.message is None:
                message = self.subscription.decode(await unpack(delivery.record, self._blobs))
                delivery.span.identify(message.request_id, message.correlation_id)
                delivery.message = message
            with handling(delivery.message, self._bus.publish):
                return await self.subscription.handle(delivery.message)

    async def _publish(self, messages: Sequence[Message]) -> None:
        if messages:
            await retry(lambda: self._bus.publish(*messages), self._service, self._give_up_after)

    async def _give_up(self, delivery: _Delivery, cause: Exception) -> str:
        error = _describe(cause)
        delivery.span.fail(error.code)
        command = _command_to_answer(delivery, cause)
        answers = [CommandFailed(**command.ids(), error=error)] if command else []
        if command and isinstance(cause, Refused) and not isinstance(cause, Poisoned):
            await self._publish(answers)
            return "refused"
        known = delivery.message or command
        ids = (known.request_id, known.correlation_id) if known else None
        record, service = delivery.record, self._service
        _log.error("dead letter", topic=record.topic, offset=record.offset, exc_info=cause)
        letter = await retry(lambda: self._dead_letters.keep(record, service, error, ids), service)
        await self._publish([letter, *answers])
        self._set_aside.inc()
        return "dead_letter"


def _describe(cause: Exception) -> Error:
    if isinstance(cause, Refused | Unavailable):
        return Error.of(cause)
    message = f"Alfred failed on this input ({type(cause).__name__}). Its log says where."
    return Error(code="internal_error", message=message)


def _command_to_answer(delivery: _Delivery, cause: Exception) -> Command | None:
    if isinstance(cause, Poisoned) and delivery.record.topic not in _NEVER_COMMANDS:
        # Decoding may be what kills, so read no more than the ids.
        with suppress(ValidationError):
            return Command.model_validate_json(delivery.record.value)
    if isinstance(delivery.message, Command) and not isinstance(cause, Unauthorized):
        return delivery.message
    return None
