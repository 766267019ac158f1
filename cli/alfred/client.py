"""For producers: submit a request to a deployment, and await its result."""

import asyncio
import base64
import os
import uuid
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from alfred_shared.bus import serialisation
from alfred_shared.bus.cluster import Cluster
from alfred_shared.bus.producer import Producer
from alfred_shared.bus.tail import Tail
from alfred_shared.config.settings import Settings, load_settings
from alfred_shared.contracts.base_model import Json, explain
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.public import WAITING, Attachment, Request, Result
from alfred_shared.errors import Refused, UsageError
from alfred_shared.files.formats import check_size, read_document
from alfred_shared.runtime.service import Record
from alfred_shared.storage.blobs import Blobs, open_blobs
from alfred_shared.storage.database import open_database
from alfred_shared.telemetry.tracing import trace_headers

File = str | os.PathLike[str] | tuple[str, bytes] | Attachment
"""A path, a name with its bytes, or an attachment with a `uri` that the deployment reads."""

INLINE_BYTES = 512 * 2**10


@dataclass
class _Awaited:
    record: Record | None = None
    result: Result | None = None
    moved: asyncio.Event = field(default_factory=asyncio.Event)


class Client:
    """An async context manager. It needs ALFRED_KAFKA, or `settings`.

    Large documents go through the blob store if ALFRED_BLOBS or ALFRED_DATABASE_URL names it.
    Without `results` the client only submits, and needs no right to read `alfred.results`.
    """

    def __init__(self, settings: Settings | None = None, *, results: bool = True) -> None:
        self._settings = settings or load_settings()
        self._cluster = Cluster(self._settings)
        self._producer = Producer(self._cluster)
        self._tail = Tail(self._cluster, Topic.RESULTS, self._hear) if results else None
        self._awaited: dict[str, _Awaited] = {}
        self._blobs: Blobs | None = None
        self._opening = asyncio.Lock()
        self._opened = AsyncExitStack()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as opened:
            opened.push_async_callback(self._producer.close)
            await self._producer.connect()
            if self._tail:
                await self._tail.start()
                opened.push_async_callback(self._tail.stop)
            self._opened = opened.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._opened.aclose()

    async def submit(
        self,
        intent: str | None = None,
        *files: File,
        api: str | None = None,
        operation: str | None = None,
        data: Mapping[str, Json] | None = None,
        request_id: str | None = None,
        correlation_id: str | None = None,
    ) -> str:
        """Return the `request_id` once Kafka has the request. Repeating an id starts no new run."""
        request_id = request_id or uuid.uuid4().hex
        try:
            request = Request(
                request_id=request_id,
                correlation_id=correlation_id,
                api=api,
                intent=intent,
                operation=operation,
                data=None if data is None else dict(data),
                documents=await self._attach(files),
            )
        except ValidationError as error:
            raise Refused("invalid_request", explain(error)) from error
        value = request.model_dump_json(exclude_none=True).encode()
        serialisation.check_message_size(value)
        headers = {"correlation_id": correlation_id or request_id, **trace_headers(or_new=False)}
        if self._tail:
            self._awaited[request_id] = self._awaited.get(request_id) or _Awaited()
        await self._producer.send(
            [serialisation.Outgoing(Topic.REQUESTS, request_id, value, headers)]
        )
        return request_id

    async def result(
        self, request_id: str, *, final: bool = False, timeout: float | None = None
    ) -> Result:
        """Wait until a run that this client submitted ends or, unless `final`, stops to ask.

        Raises `TimeoutError` after `timeout` seconds; the run goes on. A run that has ended is
        forgotten once it is returned. Submitting its request again brings its result again.
        """
        awaited = self._awaited.get(request_id)
        if awaited is None:
            raise UsageError("unknown_run", f"This client is not following {request_id!r}.")
        async with asyncio.timeout(timeout):
            while awaited.result is None or (final and awaited.result.status in WAITING):
                awaited.moved.clear()
                await awaited.moved.wait()
        result, record = awaited.result, awaited.record
        if result.status not in WAITING:
            self._awaited.pop(request_id, None)
        if (
            record
            and serialisation.BLOB_HEADER in record.headers
            and (blobs := await self._shared_blobs())
        ):
            return Result.model_validate_json((await serialisation.unpack(record, blobs)).value)
        return result

    def _hear(self, record: Record) -> None:
        if (awaited := self._awaited.get(record.key or "")) is None:
            return
        try:
            result = Result.model_validate_json(record.value)
        except ValidationError:
            return
        if awaited.result is None or result.revision > awaited.result.revision:
            awaited.result, awaited.record = result, record
            awaited.moved.set()

    async def _attach(self, files: Sequence[File]) -> tuple[Attachment, ...]:
        attachments = []
        for file in files:
            if isinstance(file, Attachment):
                attachments.append(file)
                continue
            name, data = file if isinstance(file, tuple) else await asyncio.to_thread(_read, file)
            check_size(name, len(data))
            if len(data) > INLINE_BYTES and (blobs := await self._shared_blobs()):
                uri = f"blob:{await blobs.put('documents', data)}"
                attachments.append(Attachment(name=name, uri=uri))
            else:
                attachments.append(Attachment(name=name, base64=base64.b64encode(data).decode()))
        return tuple(attachments)

    async def _shared_blobs(self) -> Blobs | None:
        settings = self._settings
        async with self._opening:
            if self._blobs is None and settings.blobs:
                self._blobs = open_blobs(settings)
            elif self._blobs is None and settings.database_url:
                database = await self._opened.enter_async_context(open_database(settings))
                self._blobs = open_blobs(settings, database)
        return self._blobs


def _read(file: str | os.PathLike[str]) -> tuple[str, bytes]:
    path = Path(file)
    return path.name.encode(errors="replace").decode(), read_document(path)
