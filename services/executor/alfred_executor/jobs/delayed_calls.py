"""Keeps delayed commands in the database, and publishes them again when they are due.

Waiting in memory would hold back the topic's offsets, and in the end every other API's calls.
"""

import asyncio
from collections.abc import Callable, Collection
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Row, case, delete, select, update

from alfred_shared.contracts.messages.commands import ExecuteCall, LookUp, Released
from alfred_shared.runtime.context import Context
from alfred_shared.storage.clock import database_now
from alfred_shared.storage.tables.executor import parked_calls
from alfred_shared.telemetry.tracing import continue_trace, save_trace

_BATCH = 100
_BATCH_PAUSE_SECONDS = 0.2
# A command comes back after a tenth of the time it has waited so far, within these bounds.
_SHARE, _MIN_DELAY, _MAX_DELAY = 0.1, 1.0, 300.0
# If the replica that took a batch dies before publishing it, the batch is due again after this.
_HANDOVER_SECONDS = 30.0
_KEPT_SECONDS = 3600.0


@cache
def _stored() -> TypeAdapter[ExecuteCall | LookUp]:
    return TypeAdapter(ExecuteCall | LookUp)


class DelayedCalls:
    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._bus = context.bus
        self._now = database_now(context.database)
        self._recovered: set[str] = set()
        self.give_up_after = context.settings.api_patience_hours * 3600

    async def park(self, command: Released, at_least: float = 0) -> float:
        """Store the command for later, and return the seconds since it was first delayed."""
        row, now = parked_calls.c, self._now
        least = max(min(at_least, self.give_up_after), _MIN_DELAY)
        most, share = max(least, _MAX_DELAY), (now - row.since) * _SHARE
        delay = case((share < least, least), (share > most, most), else_=share)
        stored = {"command": command.model_dump_json(), "traceparent": save_trace()}
        statement = (
            self._database.insert(parked_calls)
            .values(command_id=command.command_id, api=command.call.api, **stored)
            .values(since=now, due_at=now + least)
            .on_conflict_do_update(
                index_elements=[row.command_id], set_={**stored, "due_at": now + delay}
            )
            .returning((now - row.since).label("waited"))
        )
        return float((await self._database.fetch(statement))[0].waited)

    async def forget(self, command: Released) -> None:
        mine = parked_calls.c.command_id == command.command_id
        await self._database.execute(delete(parked_calls).where(mine))

    def wake(self, api: str) -> None:
        """Make all delayed calls to `api` due, because it answers again."""
        self._recovered.add(api)

    async def return_due(self, crowded: Callable[[], Collection[str]]) -> None:
        """Publish the due commands, except for the busy APIs that `crowded` names."""
        while True:
            if await self._return_batch(crowded()) < _BATCH:
                return
            await asyncio.sleep(_BATCH_PAUSE_SECONDS)

    async def purge(self) -> None:
        """Delete old rows. They outlive republishing because they record how long a call waited."""
        row = parked_calls.c
        over = row.since < self._now - self.give_up_after - _KEPT_SECONDS
        await self._database.execute(delete(parked_calls).where(row.due_at.is_(None), over))

    async def _return_batch(self, crowded: Collection[str]) -> int:
        row, now, change = parked_calls.c, self._now, update(parked_calls)
        if recovered := list(self._recovered):
            self._recovered.clear()
            waiting = change.where(row.api.in_(recovered), row.due_at > now)
            await self._database.execute(waiting.values(due_at=now))
        due = select(row.command_id).where(row.due_at <= now, row.api.not_in(crowded))
        batch = due.order_by(row.due_at).limit(_BATCH).with_for_update(skip_locked=True)
        taken = await self._database.fetch(
            change.where(row.command_id.in_(batch))
            .values(due_at=now + _HANDOVER_SECONDS)
            .returning(row.command_id, row.command, row.traceparent, row.due_at)
        )
        if not taken:
            return 0
        await asyncio.gather(*(self._publish(parked) for parked in taken))
        # A command that has been parked again in the meantime has another time, and stays.
        ids = [parked.command_id for parked in taken]
        returned = change.where(row.command_id.in_(ids), row.due_at == taken[0].due_at)
        await self._database.execute(returned.values(due_at=None, command=None))
        return len(taken)

    async def _publish(self, parked: Row[*tuple[Any, ...]]) -> None:
        command = _stored().validate_json(parked.command)
        with continue_trace(parked.traceparent):
            await self._bus.publish(command)
