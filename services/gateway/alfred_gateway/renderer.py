"""Renders previews in a worker process: files are untrusted, and PyMuPDF allows no threads."""

import asyncio
from functools import partial

from alfred_gateway import previews
from alfred_shared.errors import Refused
from alfred_shared.workers.pool import WorkerPool

RENDER_SECONDS = 20
_OVER_LIMIT = ("document_timeout", "document_too_large", "worker_crashed")


class Renderer:
    def __init__(self) -> None:
        self.pool = WorkerPool(previews.__name__, 1, RENDER_SECONDS)
        self.lock = asyncio.Lock()
        """Held around `render` and the loading of its data, so one file is in memory at a time."""

    async def render(self, preview: previews.Preview, data: bytes, page: int) -> bytes:
        try:
            return await self.pool.run(partial(preview, data, page))
        except Refused as error:
            if error.code not in _OVER_LIMIT:
                raise
            message = "The document takes too much time or memory to show. Download it instead."
            raise Refused("preview_failed", message) from error
