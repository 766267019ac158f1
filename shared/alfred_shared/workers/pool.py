"""A pool of worker processes, started on demand. One that crashes or hangs fails only its job."""

import asyncio
import json
import pickle
from collections.abc import Awaitable, Callable

from alfred_shared.errors import Refused
from alfred_shared.workers.frames import HEADER, FrameType, WorkerBug, frame
from alfred_shared.workers.launch import launch

MAX_REPLY_BYTES = 128 * 2**20
_BUFFER_BYTES = 2**20

QueryHandler = Callable[[bytes], Awaitable[object]]


class _Crashed(Exception):
    """The worker ended, or broke the protocol."""


class _Worker:
    def __init__(self, module: str) -> None:
        self.process, self._channel = launch(module)
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def exchange(self, message: object | None, timeout: float) -> tuple[int, bytes]:
        """Send the message, if any, and return the type and payload of the worker's next frame."""
        if self._streams is None:
            self._streams = await asyncio.open_connection(sock=self._channel, limit=_BUFFER_BYTES)
        reader, writer = self._streams
        if writer.is_closing():
            raise _Crashed
        try:
            async with asyncio.timeout(timeout):
                if message is not None:
                    pickled = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
                    writer.write(frame(FrameType.PICKLE, pickled))
                kind, size = HEADER.unpack(await reader.readexactly(HEADER.size))
                if size > MAX_REPLY_BYTES:
                    text = f"What was read from the document is over {MAX_REPLY_BYTES >> 20} MiB."
                    raise Refused("document_too_large", text)
                return kind, await reader.readexactly(size)
        except (asyncio.IncompleteReadError, ConnectionError) as error:
            raise _Crashed from error
        except TimeoutError as error:
            text = f"Reading the document made no progress for {timeout:g} seconds."
            raise Refused("document_timeout", text) from error

    def stop(self) -> None:
        self.process.kill()
        if self._streams:
            self._streams[1].transport.abort()
        else:
            self._channel.close()
        self.process.wait()


class WorkerPool:
    """Runs up to `size` processes of `module`, which calls `serve_jobs`."""

    def __init__(
        self, module: str, size: int, timeout: float, on_query: QueryHandler | None = None
    ) -> None:
        self._module = module
        self._slots = asyncio.Semaphore(size)
        self.timeout = timeout
        self._on_query = on_query
        self._idle: list[_Worker] = []
        self._workers: set[_Worker] = set()

    @property
    def pids(self) -> list[int]:
        return [worker.process.pid for worker in self._workers]

    def warm(self) -> None:
        if not self._workers:
            self._idle.append(self._start())

    async def run(self, job: object) -> bytes:
        """Return the job's result, which is untrusted. Raises `Refused` or `WorkerBug`."""
        async with self._slots:
            try:
                return await self._attempt(self._idle.pop() if self._idle else self._start(), job)
            except _Crashed:
                # Something other than this file may have killed it.
                return await self._last_attempt(job)

    def close(self) -> None:
        self._idle.clear()
        while self._workers:
            self._workers.pop().stop()

    def _start(self) -> _Worker:
        worker = _Worker(self._module)
        self._workers.add(worker)
        return worker

    async def _last_attempt(self, job: object) -> bytes:
        try:
            return await self._attempt(self._start(), job)
        except _Crashed as error:
            raise Refused("worker_crashed", "The document crashed the reader twice.") from error

    async def _attempt(self, worker: _Worker, job: object) -> bytes:
        try:
            kind, payload = await worker.exchange(job, self.timeout)
            while kind in (FrameType.QUERY, FrameType.HEARTBEAT):
                on_query = self._on_query if kind == FrameType.QUERY else None
                answer = await on_query(payload) if on_query else None
                kind, payload = await worker.exchange(answer, self.timeout)
            failure = None if kind == FrameType.RESULT else _failure(kind, payload)
        except BaseException:
            self._workers.discard(worker)
            worker.stop()
            raise
        self._idle.append(worker)
        if failure:
            raise failure
        return payload


def _failure(kind: int, payload: bytes) -> Exception:
    if kind == FrameType.BUG:
        return WorkerBug(payload.decode(errors="replace"))
    try:
        code, message = map(str, json.loads(payload))
    except (ValueError, TypeError, RecursionError) as error:
        raise _Crashed from error
    return Refused(code, message)
