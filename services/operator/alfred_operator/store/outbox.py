"""Publishes a stored run's command or result, and marks its row as published."""

import time
from typing import Any

from sqlalchemy import bindparam, update

from alfred_operator.machine.state import Run
from alfred_shared.config.access import TOPIC
from alfred_shared.contracts.messages.base import Message
from alfred_shared.contracts.messages.public import Progress, Result
from alfred_shared.runtime.service import Bus
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.operator import runs

REISSUE_SECONDS = 6 * 3600
"""A published command is answered or dead-lettered. This covers one that its topic lost."""

_MARK = (
    update(runs)
    .where(runs.c.id == bindparam("run"), runs.c.revision == bindparam("at_revision"))
    .values(published=True, due_at=bindparam("due"))
)


def is_watched(run: Run) -> bool:
    """Whether a person may be waiting for its next step."""
    return run.asked or run.actor != TOPIC


class Outbox:
    """Writes the marks late and in batches, since most runs have moved on by then and need none."""

    def __init__(self, database: Database, bus: Bus) -> None:
        self._database = database
        self._bus = bus
        self._marks: dict[str, dict[str, Any]] = {}

    async def publish(self, run: Run, result: Result | None) -> None:
        messages: list[Message] = [m for m in (run.lesson, run.pending or result) if m]
        if is_watched(run):
            progress = Progress(
                request_id=run.id,
                correlation_id=run.correlation_id,
                revision=run.revision,
                stage=run.pending.type if run.pending else run.status,
            )
            messages.append(progress)
        await self._bus.publish(*messages)
        due = time.time() + REISSUE_SECONDS if run.pending else run.expires_at
        if run.revision >= self._marks.get(run.id, {}).get("at_revision", 0):
            self._marks[run.id] = {"run": run.id, "at_revision": run.revision, "due": due}

    def has_published(self, run: Run) -> bool:
        return self._marks.get(run.id, {}).get("at_revision") == run.revision

    async def write_marks(self) -> None:
        marks = [self._marks[key] for key in sorted(self._marks)]
        # In small parts, since each holds row locks that transitions may be waiting for.
        for start in range(0, len(marks), 100):
            part = marks[start : start + 100]
            await self._database.execute(_MARK, part)
            for mark in part:
                if self._marks.get(mark["run"]) is mark:
                    del self._marks[mark["run"]]
