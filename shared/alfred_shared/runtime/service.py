"""The interfaces between a service's typed async handlers and the bus.

Each service package has `service.serve(context)`, an async context manager that yields its
subscriptions. It is entered before the bus starts and left after the bus has stopped.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, Protocol, TypeVar

from pydantic import TypeAdapter, ValidationError

from alfred_shared.contracts.base_model import Json, explain
from alfred_shared.contracts.messages.base import Message, Topic
from alfred_shared.errors import Refused

M = TypeVar("M", bound=Message)


@dataclass(frozen=True, slots=True)
class Record:
    """A message as the broker holds it."""

    topic: str
    partition: int
    offset: int
    key: str | None
    value: bytes
    headers: Mapping[str, str]
    timestamp: float


@dataclass(frozen=True)
class Subscription(Generic[M]):
    """Records of one key are handled in order; others run side by side, up to `limit`.

    A record counts as done once the broker has what `handle` returned. Until then a crash brings
    it again, so handlers are idempotent. What a raised error leads to:

    - `Unavailable`: tried again until it passes.
    - `Refused`: a command is answered with `CommandFailed`; anything else is dead-lettered.
    - `Unauthorized`, or any error of `decode`: dead-lettered and not answered.
    - Others: a few tries, then dead-lettered, and a command is answered with `CommandFailed`.
    """

    service: str
    topic: Topic
    decode: Callable[[Record], M]
    handle: Callable[[M], Awaitable[Sequence[Message]]]
    limit: int = 512


class Bus(Protocol):
    def subscribe(self, subscription: Subscription[Any]) -> None:
        """Share the topic with the service's other replicas. Call before `start`."""

    def watch(self, topic: Topic, listener: Callable[[Record], None]) -> None:
        """Pass each new record to `listener`, which must not block. Call before `start`."""

    async def publish(self, *messages: Message) -> None:
        """Publish in the current trace, and return once the broker has them all."""

    async def publish_raw(
        self, topic: str, key: str | None, value: bytes, headers: Mapping[str, str]
    ) -> None:
        """Publish bytes: a request, an event or a replayed dead letter."""

    async def start(self) -> None: ...

    async def stop(self) -> None:
        """Stop fetching, give running handlers a while to finish, and commit."""

    def faults(self) -> list[str]:
        """Return the reasons why records are not being consumed, if any."""

    def alive(self) -> bool:
        """Return False once only a restart would help."""


def decoder(shape: Json) -> Callable[[Record], Any]:
    """Decode records as `shape`, a message class or a union of them."""

    @cache
    def adapter() -> TypeAdapter[Any]:
        return TypeAdapter(shape)

    def decode(record: Record) -> Any:
        try:
            # A newer replica may have added keys, also to members that are strict for people.
            return adapter().validate_json(record.value, extra="ignore")
        except ValidationError as error:
            raise Refused("invalid_message", explain(error)) from error

    return decode
