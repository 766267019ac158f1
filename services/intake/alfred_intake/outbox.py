"""Stores what came in, and publishes its event until the operator has a run for it.

An item's id follows from its content. So a crash, a second replica or a mailbox that was numbered
anew can only repeat an event, and a repeated event starts no run.
"""

import asyncio
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, exists, func, select, update

from alfred_shared.config.intake import IntakeSource, event_source
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.public import event_run_id
from alfred_shared.errors import Refused
from alfred_shared.files.formats import check_size
from alfred_shared.runtime.context import Context
from alfred_shared.storage.tables.intake import intake_outbox
from alfred_shared.storage.tables.operator import runs
from alfred_shared.telemetry import metrics

AT_ONCE = 100
REPEAT_SECONDS = 3600
_HEADERS = {"content-type": "application/cloudevents+json"}


@dataclass(frozen=True, slots=True)
class Arrival:
    """A mail or a file. `data` is not read of one that is over the size limit."""

    id: str
    name: str
    size: int
    data: bytes


class Outbox:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._database = context.database

    async def take(self, name: str, source: IntakeSource, items: Sequence[Arrival]) -> None:
        """Store the items that are new, durably, and publish them."""
        by_id = {event_run_id(event_source(name), item.id): item for item in items}
        started = select(runs.c.id).where(runs.c.id.in_(by_id))
        owed = select(intake_outbox.c.request_id).where(intake_outbox.c.request_id.in_(by_id))
        known = {row[0] for row in await self._database.fetch(started.union(owed))}
        new = {request_id: item for request_id, item in by_id.items() if request_id not in known}
        # Side by side, so that the documents share commits and round trips.
        events = await asyncio.gather(*(self._event(name, source, item) for item in new.values()))
        rows = [
            {"request_id": request_id, "event": event, "due_at": 0}
            for request_id, event in zip(new, events, strict=True)
        ]
        if rows:
            async with self._database.begin() as connection:
                insert = self._database.insert(intake_outbox).on_conflict_do_nothing()
                await connection.execute(insert, rows)
            metrics.INTAKE_ITEMS.labels(name).inc(len(rows))
            await self._publish_due()

    async def _event(self, name: str, source: IntakeSource, item: Arrival) -> str:
        event = {
            "specversion": "1.0",
            "id": item.id,
            "source": event_source(name),
            "type": source.event_type,
            "subject": item.name,
            "split": True,
            "setaside": source.mailbox is not None,
        }
        try:
            check_size(item.name, item.size)
        except Refused as refusal:
            # It still gets a run, which fails where people look.
            error = {"code": refusal.code, "message": refusal.message}
            return json.dumps(event | {"data": {"error": error}})
        stored = await self._context.blobs.put_document(item.name, item.data)
        return json.dumps(event | {"data": {"name": stored.name, "uri": f"blob:{stored.sha256}"}})

    async def repeat_all(self) -> None:
        """Make every event due. Without a broker, they died with the last process."""
        await self._database.execute(update(intake_outbox).values(due_at=0))

    async def sweep(self) -> None:
        """Forget the events that have a run, and publish those that are due."""
        has_run = exists().where(runs.c.id == intake_outbox.c.request_id)
        await self._database.execute(delete(intake_outbox).where(has_run))
        await self._publish_due()
        counted = await self._database.fetch(select(func.count()).select_from(intake_outbox))
        metrics.INTAKE_PENDING.set(counted[0][0])

    async def _publish_due(self) -> None:
        row, publish = intake_outbox.c, self._context.bus.publish_raw
        due = select(intake_outbox).where(row.due_at <= time.time()).limit(AT_ONCE)
        while rows := await self._database.fetch(due):
            await asyncio.gather(
                *(publish(Topic.DOCUMENTS, r.request_id, r.event.encode(), _HEADERS) for r in rows)
            )
            sent = update(intake_outbox).where(row.request_id.in_([r.request_id for r in rows]))
            await self._database.execute(sent.values(due_at=time.time() + REPEAT_SECONDS))
