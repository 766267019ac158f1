"""Abandons the work on a command once its run no longer waits for it."""

import asyncio
from collections.abc import Awaitable

from alfred_operator.store.runs import RunStore
from alfred_shared.contracts.messages.base import Command, Message

CHECK_SECONDS = 1.0


async def while_awaited(
    store: RunStore, command: Command, work: Awaitable[Message]
) -> tuple[Message, ...]:
    """Return the work's reply, or nothing if the run was cancelled meanwhile.

    A run's commands are handled in order, so a retry would wait behind an LLM that hangs.
    """
    task = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([task], timeout=CHECK_SECONDS))[0]:
            stored = await store.load(command.request_id)
            pending = stored.run.pending if stored else None
            if pending is None or pending.command_id != command.command_id:
                return ()
        return (task.result(),)
    finally:
        task.cancel()
        await asyncio.wait([task])
