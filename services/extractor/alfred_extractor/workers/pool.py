"""Worker processes, started as they are needed. One that crashes or hangs fails only its job."""

import asyncio
import pickle
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from alfred_extractor.workers.launch import launch
from alfred_extractor.workers.protocol import (
    LENGTH,
    Alive,
    NeedsOcr,
    Read,
    Recall,
    Teach,
    WorkerBug,
    frame,
)
from alfred_shared.errors import Refused

RecallLayouts = Callable[[list[str]], Awaitable[Sequence[str]]]
_BUFFER_BYTES = 2**20


class _Died(Exception):
    pass


class _Worker:
    def __init__(self) -> None:
        self.process, self._channel = launch()
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def exchange(self, message: object | None, timeout: float) -> Any:
        """Send the message, if any, and wait for the worker's next one."""
        if self._streams is None:
            self._streams = await asyncio.open_connection(sock=self._channel, limit=_BUFFER_BYTES)
        reader, writer = self._streams
        if writer.is_closing():
            raise _Died
        try:
            async with asyncio.timeout(timeout):
                if message is not None:
                    writer.write(frame(message))
                (size,) = LENGTH.unpack(await reader.readexactly(LENGTH.size))
                return pickle.loads(await reader.readexactly(size))
        except (asyncio.IncompleteReadError, ConnectionError) as error:
            raise _Died from error
        except TimeoutError as error:
            message = f"Reading the document made no progress for {timeout:g} seconds."
            raise Refused("document_timeout", message) from error

    def stop(self) -> None:
        self.process.kill()
        if self._streams:
            self._streams[1].transport.abort()
        else:
            self._channel.close()
        self.process.wait()


class Pool:
    def __init__(self, size: int, timeout: float, recall: RecallLayouts) -> None:
        self._slots = asyncio.Semaphore(size)
        self.timeout = timeout
        self._recall = recall
        self._idle: list[_Worker] = []
        self._workers: set[_Worker] = set()

    @property
    def pids(self) -> list[int]:
        return [worker.process.pid for worker in self._workers]

    def warm(self) -> None:
        if not self._workers:
            self._idle.append(self._start())

    async def run(self, job: Read | Teach) -> Any:
        async with self._slots:
            try:
                outcome = await self._attempt(
                    self._idle.pop() if self._idle else self._start(), job
                )
            except _Died:
                # Something other than this file may have killed it.
                outcome = await self._last_attempt(job)
        if isinstance(outcome, Refused | NeedsOcr | WorkerBug):
            raise outcome
        return outcome

    def close(self) -> None:
        self._idle.clear()
        while self._workers:
            self._workers.pop().stop()

    def _start(self) -> _Worker:
        worker = _Worker()
        self._workers.add(worker)
        return worker

    async def _last_attempt(self, job: Read | Teach) -> Any:
        try:
            return await self._attempt(self._start(), job)
        except _Died as error:
            raise Refused("worker_crashed", "The document crashed the reader twice.") from error

    async def _attempt(self, worker: _Worker, job: Read | Teach) -> Any:
        try:
            said = await worker.exchange(job, self.timeout)
            while isinstance(said, Recall | Alive):
                answer = await self._recall(said.marks) if isinstance(said, Recall) else None
                said = await worker.exchange(answer, self.timeout)
        except BaseException:
            self._workers.discard(worker)
            worker.stop()
            raise
        self._idle.append(worker)
        return said
