"""Bytes by content hash. All processes of a deployment share one store."""

import asyncio
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from alfred_shared.config.settings import Settings
from alfred_shared.contracts.fields import Document
from alfred_shared.errors import Refused, UsageError
from alfred_shared.files.formats import check_size, media_type
from alfred_shared.storage.blob_stores import BlobStore, FolderStore, S3Store, TableStore
from alfred_shared.storage.database import Database

Kind = Literal["documents", "schemas", "replies", "transcripts", "dead-letters", "messages"]

_HASH = re.compile(r"[0-9a-f]{64}")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_MAX_NAME = 255
_AT_ONCE = 32


class Blobs:
    def __init__(self, store: BlobStore) -> None:
        self._store = store

    async def put(self, kind: Kind, data: bytes) -> str:
        """Store durably and return the SHA-256. Storing the same bytes again renews their age."""
        name = hashlib.sha256(data).hexdigest()
        await self._store.write(kind, name, data)
        return name

    async def get(self, kind: Kind, name: str) -> bytes:
        data = await self._store.read(kind, _checked(name))
        if data is None:
            raise Refused("blob_missing", f"The blob store has no {kind}/{name}.")
        if hashlib.sha256(data).hexdigest() != name:
            raise Refused("blob_damaged", f"The stored {kind}/{name} does not match its hash.")
        return data

    async def put_document(self, name: str, data: bytes) -> Document:
        name = _CONTROL.sub("\ufffd", name)[:_MAX_NAME]
        check_size(name, len(data))
        sha256 = await self.put("documents", data)
        return Document(name=name, sha256=sha256, size=len(data), media_type=media_type(data))

    async def put_documents(self, files: Sequence[tuple[str, bytes]]) -> list[Document]:
        """Store several at a time, so that they share commits and round trips."""
        stored: list[Document] = []
        for start in range(0, len(files), _AT_ONCE):
            part = files[start : start + _AT_ONCE]
            stored += await asyncio.gather(*(self.put_document(*file) for file in part))
        return stored

    async def older_than(self, kind: Kind, moment: float) -> list[str]:
        """Return the blobs last stored before `moment`, in seconds since the epoch."""
        return list(filter(_HASH.fullmatch, await self._store.older_than(kind, moment)))

    async def delete(self, kind: Kind, *names: str) -> None:
        for name in names:
            await self._store.remove(kind, _checked(name))


def _checked(name: str) -> str:
    if not _HASH.fullmatch(name):
        raise Refused("blob_missing", "A blob's name is a SHA-256 in lower-case hex.")
    return name


def open_blobs(settings: Settings, database: Database | None = None) -> Blobs:
    """Open ALFRED_BLOBS if set, else the configured database, else a folder in ALFRED_HOME."""
    place = settings.blobs
    if place is None and settings.database_url and database:
        return Blobs(TableStore(database))
    if place is None:
        return Blobs(FolderStore(settings.home / "blobs"))
    if place.startswith("s3://"):
        return Blobs(S3Store(place, settings))
    if "://" in place:
        raise UsageError("bad_setting", "ALFRED_BLOBS must be a folder or s3://bucket/prefix.")
    return Blobs(FolderStore(Path(place).expanduser()))
