"""Dead letters, kept in a table for `alfred dead-letters` and on a topic for other systems."""

import base64
import time

from sqlalchemy import select

from alfred_shared.contracts.base_model import Error, digest
from alfred_shared.contracts.messages.public import DeadLetter
from alfred_shared.errors import Refused
from alfred_shared.runtime.service import Bus, Record
from alfred_shared.storage.blobs import Blobs
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.platform import dead_letters

_INLINE_BYTES = 64 * 2**10
_MAX_HEADERS = 50
_MAX_TEXT = 2000
_MAX_ID = 200


class DeadLetters:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs

    async def keep(
        self, record: Record, service: str, error: Error, ids: tuple[str, str] | None
    ) -> DeadLetter:
        """Store a dead letter once for each record. `ids` are the request and correlation id."""
        place = [service, record.topic, record.partition, record.offset, record.timestamp]
        name = digest(place)[:16]
        key = record.key and record.key[:_MAX_ID]
        request_id, correlation_id = ids or (key or name, record.headers.get("correlation_id"))
        inline = len(record.value) <= _INLINE_BYTES
        headers = list(record.headers.items())[:_MAX_HEADERS]
        letter = DeadLetter(
            request_id=request_id[:_MAX_ID],
            correlation_id=(correlation_id or request_id)[:_MAX_ID],
            source_topic=record.topic,
            partition=record.partition,
            offset=record.offset,
            service=service,
            at=time.time(),
            error=error.but(message=error.message[:_MAX_TEXT].encode(errors="replace").decode()),
            key=key,
            headers={header[:_MAX_ID]: value[:_MAX_TEXT] for header, value in headers},
            value_base64=base64.b64encode(record.value).decode() if inline else None,
            value_blob=None if inline else await self._blobs.put("dead-letters", record.value),
        )
        row = {"id": name, "created_at": letter.at, "letter": letter.model_dump_json()}
        insert = self._database.insert(dead_letters).on_conflict_do_nothing()
        await self._database.execute(insert, row)
        return letter

    async def waiting(self, limit: int | None = None) -> dict[str, DeadLetter]:
        """Return the dead letters not yet replayed, by id, newest first."""
        query = (
            select(dead_letters.c.id, dead_letters.c.letter)
            .where(dead_letters.c.replayed_at.is_(None))
            .order_by(dead_letters.c.created_at.desc())
            .limit(limit)
        )
        rows = await self._database.fetch(query)
        return {row.id: DeadLetter.model_validate_json(row.letter) for row in rows}

    async def replay(self, name: str, bus: Bus) -> DeadLetter:
        """Put the record back on its topic. If it fails again it becomes a new dead letter."""
        this = (dead_letters.c.id == name) & dead_letters.c.replayed_at.is_(None)
        rows = await self._database.fetch(select(dead_letters.c.letter).where(this))
        if not rows:
            raise Refused("unknown_dead_letter", f"No dead letter {name!r} is waiting.")
        letter = DeadLetter.model_validate_json(rows[0].letter)
        if letter.value_blob:
            value = await self._blobs.get("dead-letters", letter.value_blob)
        else:
            value = base64.b64decode(letter.value_base64 or "")
        await bus.publish_raw(letter.source_topic, letter.key, value, letter.headers)
        await self._database.execute(
            dead_letters.update().where(this).values(replayed_at=time.time())
        )
        return letter

    async def purge(self, before: float) -> None:
        """Delete old dead letters, replayed or not, since they may hold documents."""
        await self._database.execute(
            dead_letters.delete().where(dead_letters.c.created_at < before)
        )
        old = await self._blobs.older_than("dead-letters", before)
        await self._blobs.delete("dead-letters", *old)
