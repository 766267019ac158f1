"""Lets the code that handles a command tell the operator what it is waiting for."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass

from alfred_shared.contracts.messages.base import Command, Message
from alfred_shared.contracts.messages.public import Wait, WaitReason
from alfred_shared.contracts.messages.replies import CommandDelayed
from alfred_shared.errors import Unavailable

NOTICEABLE_SECONDS = 1.0
"""A shorter wait is not worth a message and a revision of the run."""

Publish = Callable[[Message], Awaitable[None]]


@dataclass(slots=True)
class _Handling:
    command: Command
    publish: Publish
    reported: WaitReason | None = None


_handling: ContextVar[_Handling | None] = ContextVar("handling", default=None)


@contextmanager
def handling(message: Message, publish: Publish) -> Iterator[None]:
    """Attribute the waits that are reported inside to `message`, if it is a command."""
    token = _handling.set(_Handling(message, publish) if isinstance(message, Command) else None)
    try:
        yield
    finally:
        _handling.reset(token)


def in_run() -> bool:
    """Return whether the caller works on a run's command."""
    return _handling.get() is not None


async def report_wait(reason: WaitReason, message: str, waited: float = 0) -> None:
    """Publish the reason once. Outside a run, or without a broker, do nothing."""
    if (current := _handling.get()) and current.reported != reason:
        current.reported = reason
        wait = Wait(reason=reason, message=message, since=time.time() - waited)
        with suppress(Unavailable):
            await current.publish(CommandDelayed(**current.command.ids(), wait=wait))


@asynccontextmanager
async def reported_if_slow(reason: WaitReason, message: str) -> AsyncIterator[None]:
    """Report the wait if the block takes long enough to be noticed."""

    async def report() -> None:
        await asyncio.sleep(NOTICEABLE_SECONDS)
        await report_wait(reason, message, NOTICEABLE_SECONDS)

    timer = asyncio.create_task(report())
    try:
        yield
    finally:
        timer.cancel()
