"""Uploaded documents. A user may attach only their own uploads, even if they know a hash."""

import time
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field
from sqlalchemy import select

from alfred_shared.contracts.base_model import Model
from alfred_shared.contracts.fields import Document
from alfred_shared.errors import Refused
from alfred_shared.files.formats import media_type
from alfred_shared.storage.blobs import Blobs
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.gateway import uploads

ATTACHABLE_SECONDS = 24 * 3600

FileName = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f\x7f]+$")]


class Attached(Model):
    """A reference to an upload. The upload's response can be passed as it is."""

    name: FileName
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")


class Uploads:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs

    async def keep(self, owner: str, name: str, data: bytes) -> Document:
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
        query = select(uploads.c.sha256).where(
            uploads.c.owner == owner, uploads.c.sha256.in_([each.sha256 for each in attached])
        )
        own = {row.sha256 for row in await self._database.fetch(query)}
        for each in attached:
            if each.sha256 not in own:
                raise Refused("unknown_upload", f"Upload {each.name} before you attach it.")
        return tuple([await self._document(each) for each in attached])

    async def _document(self, attached: Attached) -> Document:
        """Describe an upload. Its media type decides which of several files a recipe attaches."""
        data = await self._blobs.get("documents", attached.sha256)
        return Document(**attached.model_dump(), size=len(data), media_type=media_type(data))

    async def forget_expired(self) -> None:
        old = uploads.c.created_at < time.time() - ATTACHABLE_SECONDS
        await self._database.execute(uploads.delete().where(old))
