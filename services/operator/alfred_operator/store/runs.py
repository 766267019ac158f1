"""Stores transitions. Those that arrive during one commit are batched into the next."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import bindparam, func, literal_column, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from alfred_operator.machine.claims import Claim
from alfred_operator.machine.document_facts import facts_of
from alfred_operator.machine.outcome import outcome_of
from alfred_operator.machine.result import title_of
from alfred_operator.machine.state import Run
from alfred_operator.machine.transition import Move
from alfred_operator.store.claims import outdated_searches, write_claims
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.messages.commands import Released
from alfred_shared.contracts.messages.public import Result
from alfred_shared.errors import Unavailable
from alfred_shared.storage.database import Database, batched
from alfred_shared.storage.run_list import list_columns
from alfred_shared.storage.tables.decisions import decisions
from alfred_shared.storage.tables.operator import memories, releases, runs

# Each size of batch is a statement of its own, and the driver keeps a hundred prepared.
BATCH = 32

_LOAD = batched(
    select(runs.c.state, runs.c.result, runs.c.published).where(runs.c.id == bindparam("id"))
)
_STAMP = (
    update(decisions)
    .where(decisions.c.id.in_(bindparam("ids", expanding=True)), decisions.c.handled_at.is_(None))
    .values(handled_at=bindparam("now"), refusal=bindparam("why"))
    .returning(decisions.c.id)
)


class Outdated(Exception):
    """Another replica changed the run first."""


class OtherClaims(Exception):
    """The transition's search finds these claims, and not those that it assumed."""

    def __init__(self, claims: tuple[Claim, ...]) -> None:
        self.claims = claims


class AlreadyHandled(Exception):
    """Another replica has acted on the decision, or refused it, since this one read it."""


class _Retry(Exception):
    """Rolls the transaction back, so that the batch is saved again without its refused runs."""


@dataclass(frozen=True, slots=True)
class StoredRun:
    run: Run
    result: str | None
    published: bool


@dataclass(slots=True)
class _Saving:
    move: Move
    row: dict[str, Any]
    decision_id: str | None
    done: asyncio.Future[None] = field(default_factory=asyncio.Future)

    def finish(self, error: Exception | None = None) -> None:
        if self.done.done():
            return
        if error:
            self.done.set_exception(error)
        else:
            self.done.set_result(None)

    def has_effects(self) -> bool:
        move = self.move
        released = move.base_url is not None
        claiming = move.searched or move.taken or move.restated
        return bool(self.decision_id or released or claiming or move.memories or move.starts)


class RunStore:
    def __init__(self, database: Database, grace_seconds: float) -> None:
        """The sweep publishes what is not known to be published `grace_seconds` after a save."""
        self._database = database
        self._grace = grace_seconds
        self._queue: list[_Saving] = []
        self._writer: asyncio.Task[None] | None = None

        insert = database.insert(runs)
        fixed = ("id", "correlation_id", "owner", "created_at", "purged_at")
        save = insert.on_conflict_do_update(
            index_elements=[runs.c.id],
            set_={c.name: insert.excluded[c.name] for c in runs.c if c.name not in fixed}
            | {"outcome": func.coalesce(runs.c.outcome, insert.excluded.outcome)},
            where=runs.c.revision == insert.excluded.revision - literal_column("1"),
        ).returning(runs.c.id)
        self._save = batched(save)
        self._release = releases.insert()
        self._start = database.insert(decisions).on_conflict_do_nothing()
        insert = database.insert(memories)
        self._remember = insert.on_conflict_do_update(
            index_elements=list(memories.primary_key),
            set_={c.name: insert.excluded[c.name] for c in memories.c if not c.primary_key},
            where=memories.c.value != insert.excluded.value,
        )

    async def load(self, request_id: str) -> StoredRun | None:
        rows = await self._database.fetch(_LOAD, {"id": request_id})
        if not rows:
            return None
        return StoredRun(read_run(rows[0].state), rows[0].result, rows[0].published)

    async def save(self, move: Move, result: Result | None, decision_id: str | None) -> None:
        """Store the run with its claims, release and memories, in one transaction.

        Raises `Outdated` if the stored revision has changed, `AlreadyHandled` or `OtherClaims`.
        """
        saving = _Saving(move, self._row(move, result), decision_id)
        self._queue.append(saving)
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_queue())
        await saving.done

    async def stamp(self, decision_id: str, now: float, refusal: Error | None) -> None:
        """Mark as handled a decision that changed no run."""
        why = refusal.model_dump_json() if refusal else None
        await self._database.fetch(_STAMP, {"ids": [decision_id], "now": now, "why": why})

    def _row(self, move: Move, result: Result | None) -> dict[str, Any]:
        run, now = move.run, move.world.now
        route = run.step.route if run.step else None
        title = title_of(run)
        return {
            **list_columns(facts_of(run.step) if run.step else {}, title),
            "id": run.id,
            "revision": run.revision,
            "correlation_id": run.correlation_id,
            "status": run.status,
            "owner": run.actor.name,
            "api": route.api if route else run.start.api,
            "operation": route.name if route else run.start.operation,
            "title": title,
            "outcome": outcome_of(run),
            "cost_usd": sum(call.cost_usd or 0 for call in run.model_calls) or None,
            "created_at": run.created_at,
            "updated_at": now,
            "published": False,
            "due_at": now + self._grace,
            "state": run.model_dump_json(),
            "result": result.model_dump_json() if result else None,
        }

    async def _write_queue(self) -> None:
        while self._queue:
            # One statement cannot change a row twice.
            batch: dict[str, _Saving] = {}
            later = []
            for saving in self._queue[:BATCH]:
                if batch.setdefault(saving.move.run.id, saving) is not saving:
                    later.append(saving)
            self._queue[:BATCH] = later
            # In the order of their ids, so that replicas take row locks in the same order.
            await self._write([batch[key] for key in sorted(batch)])

    async def _write(self, batch: list[_Saving]) -> None:
        try:
            saved = await self._commit(batch)
        except _Retry:
            if rest := [saving for saving in batch if not saving.done.done()]:
                await self._write(rest)
        except Exception as error:
            for saving in batch:
                if len(batch) == 1 or isinstance(error, Unavailable):
                    saving.finish(error)
                else:
                    await self._write([saving])  # One bad run must not fail the others.
        else:
            for saving in batch:
                saving.finish(None if saving.move.run.id in saved else Outdated())

    async def _commit(self, batch: Sequence[_Saving]) -> set[str]:
        rows = [saving.row for saving in batch]
        if not any(saving.has_effects() for saving in batch):
            # A single row can go through `storage.batching`.
            written = await self._database.fetch(self._save, rows[0] if len(rows) == 1 else rows)
            return {row.id for row in written}
        async with self._database.begin() as connection:
            saved = set((await connection.execute(self._save, rows)).scalars())
            won = [saving for saving in batch if saving.move.run.id in saved]
            await self._stamp_decisions(connection, won)
            await self._settle_claims(connection, won)
            await self._write_effects(connection, won)
        return saved

    async def _stamp_decisions(self, connection: AsyncConnection, batch: Sequence[_Saving]) -> None:
        if not (deciding := {s.decision_id: s for s in batch if s.decision_id}):
            return
        values = {"ids": list(deciding), "now": batch[0].move.world.now, "why": None}
        stamped = set((await connection.execute(_STAMP, values)).scalars())
        if stale := deciding.keys() - stamped:
            for decision_id in stale:
                deciding[decision_id].finish(AlreadyHandled())
            raise _Retry

    async def _settle_claims(self, connection: AsyncConnection, batch: Sequence[_Saving]) -> None:
        moves = [saving.move for saving in batch]
        if outdated := await outdated_searches(connection, moves):
            for saving in batch:
                if saving.move.run.id in outdated:
                    saving.finish(OtherClaims(outdated[saving.move.run.id]))
            raise _Retry
        await write_claims(connection, moves)

    async def _write_effects(self, connection: AsyncConnection, batch: Sequence[_Saving]) -> None:
        released = []
        remembered = {}
        for saving in batch:
            move, now = saving.move, saving.move.world.now
            if move.base_url is not None and isinstance(command := move.run.pending, Released):
                released.append(
                    {
                        "command_id": command.command_id,
                        "request_id": command.request_id,
                        "seal": command.seal(),
                        "base_url": move.base_url,
                    }
                )
            for memory in move.memories:
                remembered[memory.kind, memory.api, memory.key] = {
                    "kind": memory.kind,
                    "api": memory.api,
                    "key": memory.key,
                    "value": json.dumps(memory.value),
                    "confirmed_by": memory.confirmed_by,
                    "confirmed_at": now,
                }
        if started := [row for saving in batch for row in _started_by(saving.move)]:
            await connection.execute(self._start, started)
        if released:
            await connection.execute(self._release, released)
        if remembered:
            await connection.execute(self._remember, [remembered[k] for k in sorted(remembered)])


def _started_by(move: Move) -> list[dict[str, Any]]:
    """Return a stored decision for each run that the transition starts, under that run's id."""
    return [
        {
            "id": request_id,
            "request_id": request_id,
            "correlation_id": move.run.correlation_id,
            "actor": move.run.actor.model_dump_json(),
            "decision": start.model_dump_json(),
            "created_at": move.world.now,
        }
        for request_id, start in move.starts.items()
    ]


def read_run(state: str) -> Run:
    """Parse a stored run, ignoring keys that a newer replica may have added."""
    return Run.model_validate_json(state, extra="ignore")
