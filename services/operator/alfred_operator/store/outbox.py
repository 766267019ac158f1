"""Publishes a stored run's command or result, and marks its row as published."""

import time
from typing import Any

from sqlalchemy import bindparam, update

from alfred_operator.machine.state import Run
from alfred_shared.config.access import TOPIC
from alfred_shared.contracts.messages.base import Message
from alfred_shared.contracts.messages.commands import FetchDocuments
from alfred_shared.contracts.messages.public import Progress, Result
from alfred_shared.runtime.service import Bus
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.operator import runs

REISSUE_SECONDS = 6 * 3600
"""A published command is answered or dead-lettered. This covers one that its topic lost."""
# A source is tried again after a tenth of the time that it has been down, within these bounds.
_SHARE, _MIN_DELAY, _MAX_DELAY = 0.1, 1.0, 300.0

_MARK = (
    update(runs)
    .where(runs.c.id == bindparam("run"), runs.c.revision == bindparam("at_revision"))
    .values(published=True, due_at=bindparam("again_at"))
)


def is_watched(run: Run) -> bool:
    """Whether a person may be waiting for its next step."""
    return run.asked or run.actor != TOPIC or run.waiting is not None


def _due(run: Run) -> float | None:
    """Return when the sweep is to publish the run's command again."""
    now = time.time()
    if run.waiting and isinstance(run.pending, FetchDocuments):
        return now + min(max((now - run.waiting.since) * _SHARE, _MIN_DELAY), _MAX_DELAY)
    return now + REISSUE_SECONDS if run.pending else None


class Outbox:
    """Writes the marks late and in batches, since most runs have moved on by then and need none."""

    def __init__(self, database: Database, bus: Bus) -> None:
        self._database = database
        self._bus = bus
        self._marks: dict[str, dict[str, Any]] = {}

    async def publish(self, run: Run, result: Result | None, *, command: bool = True) -> None:
        """Publish the run's command or result. Pass `command=False` if a service has it already."""
        owed = (run.lesson, run.pending or result) if command or not run.pending else ()
        messages: list[Message] = [message for message in owed if message]
        if is_watched(run):
            progress = Progress(
                request_id=run.id,
                correlation_id=run.correlation_id,
                revision=run.revision,
                stage=run.pending.type if run.pending else run.status,
                waiting=run.waiting,
            )
            messages.append(progress)
        await self._bus.publish(*messages)
        if run.revision >= self._marks.get(run.id, {}).get("at_revision", 0):
            self._marks[run.id] = {
                "run": run.id,
                "at_revision": run.revision,
                "again_at": _due(run),
            }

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
