"""Stores the templates in the database, which replicas share."""

import asyncio
import time

from sqlalchemy import bindparam, delete, func, select

from alfred_extractor.workers.protocol import LearnedTemplate
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.extractor import layouts, lessons

FRESH_SECONDS = 1.0
"""How long another replica's lesson, or `layouts forget`, may go unnoticed."""
MAX_CACHED_MARKS = 2000
REDELIVERY_SECONDS = 30 * 86400

# Any change moves the sum, whichever replica's clock is ahead.
_STAMP = select(func.count(), func.sum(layouts.c.learned_at))
_MARKS = select(layouts.c.mark)
_BY_MARK = (
    select(layouts.c.layout)
    .where(layouts.c.mark == bindparam("mark"))
    .order_by(layouts.c.learned_at.desc())
)


class TemplateStore:
    """Keeps every mark in memory, so that a stranger's document costs no query."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._checked = -FRESH_SECONDS
        self._refreshing = asyncio.Lock()
        self._stamp: object = None
        self._marks: frozenset[str] = frozenset()
        self._cached: dict[str, list[str]] = {}

    async def any(self) -> bool:
        async with self._refreshing:
            if time.monotonic() - self._checked >= FRESH_SECONDS:
                await self._refresh()
        return bool(self._marks)

    async def _refresh(self) -> None:
        checked = time.monotonic()
        stamp = tuple((await self._database.fetch(_STAMP))[0])
        if stamp != self._stamp:
            self._marks = frozenset(row.mark for row in await self._database.fetch(_MARKS))
            self._stamp, self._cached = stamp, {}
        self._checked = checked

    async def recall(self, marks: list[str]) -> list[str]:
        """Return the templates with any of the marks, as JSON."""
        await self.any()
        if len(self._cached) > MAX_CACHED_MARKS:
            self._cached = {}
        found, cached = [], self._cached
        for mark in sorted(self._marks.intersection(marks)):
            if mark not in cached:
                rows = await self._database.fetch(_BY_MARK, {"mark": mark})
                cached[mark] = [row.layout for row in rows]
            found += cached[mark]
        return found

    async def keep(self, request_id: str, lesson: LearnedTemplate) -> None:
        """Store the template, unless this run has taught before."""
        now, insert = time.time(), self._database.insert
        row = {"mark": lesson.mark, "layout": lesson.template, "request_id": request_id}
        async with self._database.begin() as connection:
            await connection.execute(
                delete(lessons).where(lessons.c.learned_at < now - REDELIVERY_SECONDS)
            )
            first = insert(lessons).values(request_id=request_id, learned_at=now)
            if (await connection.execute(first.on_conflict_do_nothing())).rowcount:
                put = insert(layouts).values(id=lesson.id, learned_at=now, **row)
                await connection.execute(
                    put.on_conflict_do_update(
                        index_elements=["id"], set_={**row, "learned_at": now}
                    )
                )
        self._checked = -FRESH_SECONDS
