"""Publishes the LLM's text as progress messages, without blocking its stream."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from alfred_shared.contracts.messages.commands import TakeTurn
from alfred_shared.contracts.messages.public import Progress
from alfred_shared.errors import AlfredError
from alfred_shared.runtime.service import Bus

PAUSE_SECONDS = 0.05


@asynccontextmanager
async def streaming(bus: Bus, turn: TakeTurn) -> AsyncIterator[Callable[[str], None]]:
    """Yield a callback for text. The first piece is published at once, later ones in batches.

    What is unsent at the end is dropped: the turn's reply follows, and holds the whole text.
    """
    pieces: list[str] = []
    news = asyncio.Event()

    def hear(piece: str) -> None:
        pieces.append(piece)
        news.set()

    async def relay() -> None:
        while await news.wait():
            news.clear()
            progress = Progress(
                request_id=turn.request_id,
                correlation_id=turn.correlation_id,
                stage="text",
                turn=turn.turn,
                text="".join(pieces),
            )
            with suppress(AlfredError):
                # Cancelling a send could disturb the batch that it shares with other messages.
                await asyncio.shield(bus.publish(progress))
            await asyncio.sleep(PAUSE_SECONDS)

    task = asyncio.create_task(relay())
    try:
        yield hear
    finally:
        task.cancel()
        await asyncio.wait([task])
