"""Bytes by content hash, in a folder or on S3."""

import hashlib
from typing import Literal

from alfred_shared.errors import Refused
from alfred_shared.fields import Document
from alfred_shared.settings import Settings

Kind = Literal["documents", "schemas", "replies", "transcripts", "dead-letters"]


class Blobs:
    def __init__(self, settings: Settings) -> None:
        self._folder = settings.home / "blobs"

    async def put(self, kind: Kind, data: bytes) -> str:
        """Store durably and return the SHA-256."""
        name = hashlib.sha256(data).hexdigest()
        (self._folder / kind).mkdir(parents=True, exist_ok=True)
        (self._folder / kind / name).write_bytes(data)
        return name

    async def get(self, kind: Kind, name: str) -> bytes:
        try:
            return (self._folder / kind / name).read_bytes()
        except FileNotFoundError as error:
            raise Refused("blob_missing", f"The blob store has no {kind}/{name}.") from error

    async def put_document(self, name: str, data: bytes) -> Document:
        return Document(name=name, sha256=await self.put("documents", data), size=len(data))


def open_blobs(settings: Settings) -> Blobs:
    return Blobs(settings)
