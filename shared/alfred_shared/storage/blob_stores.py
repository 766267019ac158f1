"""The blob stores: a folder, a table or an S3 bucket. An outage raises `Unavailable`."""

import asyncio
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol, TypeVar

from sqlalchemy import and_, bindparam, select

from alfred_shared.config.settings import Settings
from alfred_shared.errors import Unavailable
from alfred_shared.storage.database import Database, batched
from alfred_shared.storage.tables.platform import blobs

T = TypeVar("T")


class BlobStore(Protocol):
    async def write(self, kind: str, name: str, data: bytes) -> None: ...

    async def read(self, kind: str, name: str) -> bytes | None: ...

    async def older_than(self, kind: str, moment: float) -> list[str]: ...

    async def remove(self, kind: str, name: str) -> None: ...


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def write(self, kind: str, name: str, data: bytes) -> None:
        await _on_disk(lambda: self._write(self._folder / kind / name, data))

    async def read(self, kind: str, name: str) -> bytes | None:
        def read() -> bytes | None:
            with suppress(FileNotFoundError):
                return (self._folder / kind / name).read_bytes()
            return None

        return await _on_disk(read)

    async def older_than(self, kind: str, moment: float) -> list[str]:
        def scan() -> list[str]:
            names = []
            for path in (self._folder / kind).glob("[0-9a-f]*"):
                with suppress(FileNotFoundError):
                    if path.stat().st_mtime < moment:
                        names.append(path.name)
            return names

        return await _on_disk(scan)

    async def remove(self, kind: str, name: str) -> None:
        await _on_disk(lambda: (self._folder / kind / name).unlink(missing_ok=True))

    def _write(self, path: Path, data: bytes) -> None:
        with suppress(FileNotFoundError, PermissionError):
            if path.stat().st_size == len(data):
                os.utime(path)
                return
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        draft = path.with_name(f".{uuid.uuid4().hex}")
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        if os.name == "posix":
            # The new name survives a power cut only once its folder is synced too.
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


async def _on_disk(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except OSError as error:
        message = f"The blob folder is not available: {error.strerror}."
        raise Unavailable("blobs_unavailable", message) from error


class TableStore:
    _ONE = and_(blobs.c.kind == bindparam("kind"), blobs.c.name == bindparam("name"))
    _READ = batched(select(blobs.c.data).where(_ONE))

    def __init__(self, database: Database) -> None:
        self._database = database
        insert = database.insert(blobs)
        renewed = {"stored_at": insert.excluded.stored_at}
        self._write = batched(
            insert.on_conflict_do_update(index_elements=["kind", "name"], set_=renewed)
        )

    async def write(self, kind: str, name: str, data: bytes) -> None:
        row = {"kind": kind, "name": name, "stored_at": time.time(), "data": data}
        await self._database.execute(self._write, row)

    async def read(self, kind: str, name: str) -> bytes | None:
        rows = await self._database.fetch(self._READ, {"kind": kind, "name": name})
        return rows[0].data if rows else None

    async def older_than(self, kind: str, moment: float) -> list[str]:
        query = select(blobs.c.name).where(blobs.c.kind == kind, blobs.c.stored_at < moment)
        return [row.name for row in await self._database.fetch(query)]

    async def remove(self, kind: str, name: str) -> None:
        await self._database.execute(blobs.delete().where(self._ONE), {"kind": kind, "name": name})


class S3Store:
    def __init__(self, url: str, settings: Settings) -> None:
        from alfred_shared.storage.s3 import open_bucket

        bucket, _, prefix = url.removeprefix("s3://").partition("/")
        self._bucket = open_bucket(settings, bucket, prefix.strip("/") or None)

    async def write(self, kind: str, name: str, data: bytes) -> None:
        with _s3_outages():
            await self._bucket.put_async(f"{kind}/{name}", data)

    async def read(self, kind: str, name: str) -> bytes | None:
        with _s3_outages(), suppress(FileNotFoundError):
            found = await self._bucket.get_async(f"{kind}/{name}")
            return bytes(await found.bytes_async())
        return None

    async def older_than(self, kind: str, moment: float) -> list[str]:
        with _s3_outages():
            return [
                entry["path"].rpartition("/")[2]
                async for page in self._bucket.list(kind, chunk_size=1000)
                for entry in page
                if entry["last_modified"].timestamp() < moment
            ]

    async def remove(self, kind: str, name: str) -> None:
        with _s3_outages(), suppress(FileNotFoundError):
            await self._bucket.delete_async(f"{kind}/{name}")


@contextmanager
def _s3_outages() -> Iterator[None]:
    from obstore.exceptions import BaseError

    try:
        yield
    except (BaseError, OSError) as error:
        message = f"The S3 blob store is not available ({type(error).__name__})."
        raise Unavailable("blobs_unavailable", message) from error
