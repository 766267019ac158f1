"""The write log: each write's lease and outcome. Every step is one SQL statement."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Boolean,
    Double,
    Text,
    bindparam,
    case,
    false,
    func,
    or_,
    select,
    update,
)

from alfred_shared.contracts.messages.replies import CallFinished
from alfred_shared.errors import Unauthorized
from alfred_shared.storage.clock import database_now
from alfred_shared.storage.database import Database, batched, urgent
from alfred_shared.storage.tables.executor import writes
from alfred_shared.storage.tables.operator import releases

UNKNOWN = "outcome_unknown"


@dataclass(frozen=True)
class WriteState:
    """A released command and, for a write that was leased before, its lease and outcome."""

    base_url: str
    finished: CallFinished | None
    owner: str | None
    lease_left: float | None
    """None while nobody holds a lease, and negative once the lease has run out."""
    doubt: bool
    age: float
    """Seconds since the first send."""


@dataclass(frozen=True)
class Lease:
    base_url: str
    doubt: bool
    age: float

    @property
    def sent_before(self) -> bool:
        """Whether an earlier attempt was sent. The first lease has an age of exactly zero."""
        return self.doubt or self.age != 0


class WriteLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        now, row = database_now(database), writes.c
        age = func.coalesce(now - row.first_sent_at, 0.0).label("age")
        command, holder = bindparam("command", type_=Text()), bindparam("holder", type_=Text())
        released = (releases.c.command_id == command) & (releases.c.seal == bindparam("seal"))
        this, undecided, ours = (
            row.command_id == command,
            row.outcome.is_(None),
            row.owner == holder,
        )

        self._state = batched(
            select(releases.c.base_url, row.finished, row.owner, row.doubt, age)
            .add_columns((row.lease_until - now).label("lease_left"))
            .select_from(releases.outerjoin(writes, row.command_id == releases.c.command_id))
            .where(released)
        )

        lease_until = now + bindparam("lease", type_=Double[float]())
        first: dict[str, Any] = {
            "command_id": releases.c.command_id,
            "request_id": releases.c.request_id,
            "base_url": releases.c.base_url,
            "owner": holder,
            "lease_until": lease_until,
            "first_sent_at": now,
            "doubt": false(),
            "late": false(),
        }
        abandoned = bindparam("take_over", type_=Boolean()) & (row.lease_until < now)
        self._acquire = batched(
            database.insert(writes)
            .from_select(list(first), select(*first.values()).where(released))
            .on_conflict_do_update(
                index_elements=[row.command_id],
                set_={
                    "owner": holder,
                    "lease_until": lease_until,
                    "first_sent_at": func.coalesce(row.first_sent_at, now),
                    "doubt": or_(row.doubt, row.lease_until.is_not(None) & ~ours),
                },
                # Our own lease is there already if the database took it but its answer was lost.
                where=undecided & or_(row.lease_until.is_(None), ours, abandoned),
            )
            .returning(row.base_url, row.doubt, age)
        )

        never_sent = bindparam("never_sent", type_=Boolean())
        # Until a lease is ended, a crash or the end of its lease leaves the write in doubt.
        self._give_back = urgent(
            update(writes)
            .where(this, ours, undecided)
            .values(
                lease_until=None,
                doubt=or_(row.doubt, bindparam("in_doubt", type_=Boolean())),
                first_sent_at=case((never_sent, None), else_=row.first_sent_at),
            )
        )

        decided: dict[str, Any] = {
            "outcome": bindparam("verdict"),
            "finished": bindparam("message"),
        }
        # Any holder may record a success. Only the latest may record another outcome.
        entitled = or_(ours, bindparam("succeeded", type_=Boolean()))
        # A try whose answer was lost gets the same answer again.
        repeat = row.finished == decided["finished"]
        record = (
            update(writes)
            .where(this, entitled, or_(undecided, row.outcome == UNKNOWN, repeat))
            .values(**decided, lease_until=None, late=case((repeat, row.late), else_=~undecided))
            .returning(row.late)
        )
        self._record = batched(urgent(record))
        self._abandon = update(writes).where(this, ours, undecided, row.lease_until < now)
        self._abandon = self._abandon.values(**decided, lease_until=None)

    async def state(self, command_id: str, seal: str) -> WriteState:
        """Return the state. Raises `Unauthorized` unless exactly this command was released."""
        rows = await self._database.fetch(self._state, {"command": command_id, "seal": seal})
        if not rows:
            raise Unauthorized("not_released", "The database holds no release for this command.")
        row = rows[0]
        finished = CallFinished.model_validate_json(row.finished) if row.finished else None
        return WriteState(
            row.base_url, finished, row.owner, row.lease_left, bool(row.doubt), row.age
        )

    async def acquire(
        self, command_id: str, seal: str, holder: str, seconds: float, *, take_over: bool
    ) -> Lease | None:
        """Take the lease. Return None if the write is unreleased, decided or leased by another."""
        values = {"command": command_id, "seal": seal, "holder": holder, "lease": seconds}
        rows = await self._database.fetch(self._acquire, values | {"take_over": take_over})
        return Lease(rows[0].base_url, bool(rows[0].doubt), rows[0].age) if rows else None

    async def give_back(
        self, command_id: str, holder: str, *, in_doubt: bool, never_sent: bool
    ) -> bool:
        """End the lease without an outcome. Return False if another holder has taken over."""
        values = {"in_doubt": in_doubt, "never_sent": never_sent}
        ids = {"command": command_id, "holder": holder}
        return await self._database.execute(self._give_back, ids | values) > 0

    async def record(self, finished: CallFinished, holder: str) -> bool | None:
        """Store the outcome. Return whether it replaced `outcome_unknown`, or None if refused."""
        values = _decision(finished, holder) | {"succeeded": finished.outcome == "succeeded"}
        rows = await self._database.fetch(self._record, values)
        return bool(rows[0].late) if rows else None

    async def abandon(self, finished: CallFinished, owner: str) -> bool:
        """Record an outcome for an expired lease. Its holder may still report the real one."""
        return await self._database.execute(self._abandon, _decision(finished, owner)) > 0


def _decision(finished: CallFinished, holder: str) -> dict[str, Any]:
    return {
        "command": finished.command_id,
        "holder": holder,
        "verdict": finished.outcome,
        "message": finished.model_dump_json(),
    }
