"""Stops a released write, by recording its outcome in the write log before an executor does.

Executors lease a write in the same row, and only while it has no outcome. So either the write is
stopped and is never sent again, or it is found to be leased or decided.
"""

import asyncio
import time

from sqlalchemy import case, false, literal, or_, select

from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.messages.commands import ExecuteCall
from alfred_shared.contracts.messages.replies import CallFinished
from alfred_shared.errors import Refused
from alfred_shared.storage.clock import database_now
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.executor import writes

# An executor that probes a dead API holds the lease for a moment, and then gives it back.
_LEASE_WAIT_SECONDS = 2.0
_POLL_SECONDS = 0.1
_IN_DOUBT = "An attempt had been sent before that, and got no clear answer."


async def stop_write(database: Database, command: ExecuteCall, error: Error) -> CallFinished:
    """Return the write's outcome, which is now final. Raises `Refused` while it is being sent."""
    unsent = CallFinished(**command.ids(), outcome="failed", error=error)
    message = f"{error.message.rstrip('.')}. {_IN_DOUBT}"
    unknown = unsent.but(outcome="outcome_unknown", error=error.but(message=message))
    row = writes.c
    doubt = or_(row.doubt, row.lease_until.is_not(None))
    stop = (
        database.insert(writes)
        .values(command_id=command.command_id, request_id=command.request_id, base_url="")
        .values(owner="", doubt=false(), late=false())
        .values(outcome=unsent.outcome, finished=unsent.model_dump_json())
        .on_conflict_do_update(
            index_elements=[row.command_id],
            set_={
                "outcome": case((doubt, literal(unknown.outcome)), else_=unsent.outcome),
                "finished": case(
                    (doubt, unknown.model_dump_json()), else_=unsent.model_dump_json()
                ),
                "lease_until": None,
            },
            where=row.outcome.is_(None)
            & or_(row.lease_until.is_(None), row.lease_until < database_now(database)),
        )
    )
    recorded = select(row.finished).where(row.command_id == command.command_id)
    deadline = time.monotonic() + _LEASE_WAIT_SECONDS
    while time.monotonic() < deadline:
        await database.execute(stop)
        if finished := (await database.fetch(recorded))[0].finished:
            return CallFinished.model_validate_json(finished)
        await asyncio.sleep(_POLL_SECONDS)
    message = "It is too late to cancel: the write is being sent. If it stays waiting, try again."
    raise Refused("too_late", message)
