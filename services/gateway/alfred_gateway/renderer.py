"""One worker process for previews: files are untrusted, and PyMuPDF allows no threads."""

import asyncio
import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

from alfred_gateway.previews import Preview
from alfred_shared.errors import Refused

RENDER_SECONDS = 20
RENDER_MEMORY_BYTES = 3 * 2**30


class Renderer:
    """The process starts with the first preview, and again after a file has brought it down."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self.turn = asyncio.Lock()
        """Held around `render` and the loading of its data, so one file is in memory at a time."""

    async def render(self, preview: Preview, data: bytes, page: int) -> bytes:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _confine)
        try:
            job = self._pool.submit(_in_time, preview, data, page, RENDER_SECONDS)
            return await asyncio.wrap_future(job)
        except (BrokenProcessPool, MemoryError) as error:
            await self.close()
            message = "The document takes too much time or memory to show. Download it instead."
            raise Refused("preview_failed", message) from error

    async def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            await asyncio.to_thread(pool.shutdown, cancel_futures=True)


def _confine() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_DATA)[1] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (RENDER_MEMORY_BYTES, RENDER_MEMORY_BYTES))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _in_time(preview: Preview, data: bytes, page: int, seconds: float) -> bytes:
    # This watchdog needs no GIL, so it also ends a loop inside a decoder.
    with Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            return preview(data, page)
        finally:
            faulthandler.cancel_dump_traceback_later()
