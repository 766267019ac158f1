"""Documents that people send. Knowing a blob's hash gives no right to attach it."""

import time
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field
from sqlalchemy import select

from alfred_shared.blobs import Blobs
from alfred_shared.database import Database
from alfred_shared.errors import Refused
from alfred_shared.fields import Document
from alfred_shared.model import Model
from alfred_shared.tables.gateway import uploads

ATTACHABLE_SECONDS = 24 * 3600

FileName = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f\x7f]+$")]


class Attached(Model):
    """The reply to an upload can be passed as it is."""

    name: FileName
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")


class Uploads:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs

    async def keep(self, owner: str, name: str, data: bytes) -> Document:
        if not data:
            raise Refused("empty_document", f"{name} is empty.")
        document = await self._blobs.put_document(name, data)
        now = time.time()
        row = {"owner": owner, "sha256": document.sha256, "size": len(data), "created_at": now}
        insert = self._database.insert(uploads).on_conflict_do_update(
            index_elements=["owner", "sha256"], set_={"created_at": now}
        )
        await self._database.execute(insert, row)
        return document

    async def documents(self, owner: str, attached: Sequence[Attached]) -> tuple[Document, ...]:
        if not attached:
            return ()
        query = select(uploads.c.sha256, uploads.c.size).where(
            uploads.c.owner == owner, uploads.c.sha256.in_([each.sha256 for each in attached])
        )
        sizes = {row.sha256: row.size for row in await self._database.fetch(query)}
        for each in attached:
            if each.sha256 not in sizes:
                raise Refused("unknown_upload", f"Upload {each.name} before you attach it.")
        return tuple(Document(name=a.name, sha256=a.sha256, size=sizes[a.sha256]) for a in attached)

    async def forget_expired(self) -> None:
        old = uploads.c.created_at < time.time() - ATTACHABLE_SECONDS
        await self._database.execute(uploads.delete().where(old))
