"""The client with which the command and the gateway start, read and decide a user's runs."""

import asyncio
import time
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from sqlalchemy import and_, bindparam, or_, select

from alfred_shared.config.access import Actor, may_see, sees_all_runs
from alfred_shared.contracts.base_model import Error, Model
from alfred_shared.contracts.decisions import Decision, Start
from alfred_shared.contracts.messages.public import DecisionStored, Result, Status, Wait
from alfred_shared.contracts.storable import UNSTORABLE, storable
from alfred_shared.errors import Refused, Unavailable, UsageError
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.service import Record
from alfred_shared.storage.run_list import RunFilter
from alfred_shared.storage.tables.decisions import decisions
from alfred_shared.storage.tables.operator import runs

T = TypeVar("T")

_PAGE = 500
_RUN = select(
    runs.c.owner, runs.c.correlation_id, runs.c.status, runs.c.revision, runs.c.result
).where(runs.c.id == bindparam("id"))
_VERDICT = select(decisions.c.refusal).where(
    decisions.c.id == bindparam("id"), decisions.c.handled_at.is_not(None)
)
# Few results hold an error, and looking for it in the text spares parsing the others.
_NOTABLE = select(runs.c.id, runs.c.result).where(
    runs.c.id.in_(bindparam("ids", expanding=True)),
    runs.c.result.is_not(None),
    (runs.c.status == "running") | runs.c.result.contains('"error":{'),
)


class RunSummary(Model):
    request_id: str
    status: Status
    owner: str
    api: str | None
    operation: str | None
    title: str
    created_at: float
    updated_at: float
    waiting: Wait | None = None
    broke_off: bool = False
    """A chat's write succeeded, and then its reply ended in an error."""
    kind: str | None = None
    """The type of its document. The members below are that document's, too."""
    supplier: str | None = None
    number: str | None = None
    date: str | None = None
    due: str | None = None
    net: str | None = None
    tax: str | None = None
    total: str | None = None
    """A decimal, like `net` and `tax`. Negative for a credit note."""
    currency: str | None = None


class RunClient:
    """Polls the database to wait. Pass `hear` to `bus.watch(Topic.PROGRESS, ...)` to wake early."""

    def __init__(self, context: Context) -> None:
        self._database = context.database
        self._bus = context.bus
        self._waiting: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self._first_pause = 0.02

    def hear(self, record: Record) -> None:
        # With hints arriving, polling only has to catch a refusal or a hint that was lost.
        self._first_pause = 0.3
        for moved in self._waiting.get(record.key or "", ()):
            moved.set()

    async def start(
        self, actor: Actor, start: Start, request_id: str | None = None
    ) -> DecisionStored:
        """Store the request and return at once. The run exists once `handled` returns."""
        request_id = request_id or uuid.uuid4().hex
        return await self._store(actor, request_id, request_id, start)

    async def decide(self, actor: Actor, request_id: str, decision: Decision) -> DecisionStored:
        """Store the decision and return at once. `handled` says whether it was accepted."""
        run = await self.result(actor, request_id)
        return await self._store(actor, request_id, run.correlation_id, decision)

    async def handled(self, stored: DecisionStored) -> None:
        """Wait until the operator has acted. Raises `Refused` with its reason if it would not."""

        async def verdict() -> bool | None:
            rows = await self._database.fetch(_VERDICT, {"id": stored.decision_id})
            if rows and rows[0].refusal:
                error = Error.model_validate_json(rows[0].refusal)
                raise Refused(error.code, error.message)
            return True if rows else None

        await self._until(stored.request_id, verdict)

    async def result(self, actor: Actor, request_id: str) -> Result:
        """Return the run's result. One that `actor` may not see is refused as unknown."""
        possible = not UNSTORABLE.search(request_id)
        rows = await self._database.fetch(_RUN, {"id": request_id}) if possible else ()
        if not rows or not may_see(actor, rows[0].owner):
            raise Refused("unknown_run", _unknown(actor, request_id))
        row = rows[0]
        if row.result:
            return Result.model_validate_json(row.result)
        return Result(
            request_id=request_id,
            correlation_id=row.correlation_id,
            status=row.status,
            revision=row.revision,
            owner=row.owner,
        )

    async def stopped(
        self, actor: Actor, request_id: str, on_wait: Callable[[Wait], None] | None = None
    ) -> Result:
        """Wait until the run ends or stops to ask. `on_wait` hears what holds it up."""

        async def at_rest() -> Result | None:
            result = await self.result(actor, request_id)
            if result.waiting and on_wait:
                on_wait(result.waiting)
            return None if result.status == "running" else result

        return await self._until(request_id, at_rest)

    async def runs(
        self,
        actor: Actor,
        wanted: RunFilter | None = None,
        *,
        after: tuple[float, str] | None = None,
        limit: int = 50,
    ) -> list[RunSummary]:
        """List runs, newest first. `after` is the `created_at` and id that ended the last page."""
        shown = [runs.c[name] for name in RunSummary.model_fields if name in runs.c]
        query = select(runs.c.id.label("request_id"), *shown)
        query = query.where(*(wanted or RunFilter()).conditions(actor))
        if after:
            created_at, last = after
            tie = and_(runs.c.created_at == created_at, runs.c.id < last)
            query = query.where(or_(runs.c.created_at < created_at, tie))
        query = query.order_by(runs.c.created_at.desc(), runs.c.id.desc()).limit(limit)
        rows = await self._database.fetch(query)
        ids = [row.request_id for row in rows if row.status in ("running", "succeeded")]
        notes = {}
        for row in await self._database.fetch(_NOTABLE, {"ids": ids}) if ids else ():
            result = Result.model_validate_json(row.result)
            broke_off = result.status == "succeeded" and result.error is not None
            notes[row.id] = {"waiting": result.waiting, "broke_off": broke_off}
        return [RunSummary(**row._asdict(), **notes.get(row.request_id, {})) for row in rows]

    async def all_runs(self, actor: Actor, wanted: RunFilter) -> AsyncIterator[RunSummary]:
        """Yield every run that fits, newest first."""
        after = None
        while page := await self.runs(actor, wanted, after=after, limit=_PAGE):
            for summary in page:
                yield summary
            after = page[-1].created_at, page[-1].request_id

    async def split_off(self, request_id: str) -> Start | None:
        """Return what one of a result's `other_runs` was asked, unless that is purged."""
        query = select(decisions.c.decision).where(decisions.c.id == request_id)
        rows = await self._database.fetch(query)
        return Start.model_validate_json(rows[0].decision) if rows else None

    async def unfinished(self, actor: Actor) -> list[str]:
        """Return the ids of the actor's runs that are running, cancelled or only requested."""
        begun = select(runs.c.id).where(
            runs.c.owner == actor.name,
            runs.c.status.in_(("running", "cancelled")),
            runs.c.purged_at.is_(None),
        )
        requested = select(decisions.c.request_id).where(
            decisions.c.handled_at.is_(None),
            decisions.c.actor == actor.model_dump_json(),
            ~select(runs).where(runs.c.id == decisions.c.request_id).exists(),
        )
        return [row[0] for row in await self._database.fetch(begun.union(requested))]

    async def _store(
        self, actor: Actor, request_id: str, correlation_id: str, decision: Decision
    ) -> DecisionStored:
        try:
            # The history is Alfred's own text, and a fault in it is none of the caller's.
            storable(decision.model_dump(exclude={"history"}))
        except ValueError as error:
            raise UsageError("invalid_request", f"This cannot be stored: {error}.") from error
        stored = DecisionStored(
            request_id=request_id, correlation_id=correlation_id, decision_id=uuid.uuid4().hex
        )
        row = {
            "id": stored.decision_id,
            "request_id": request_id,
            "correlation_id": correlation_id,
            "actor": actor.model_dump_json(),
            "decision": decision.model_dump_json(),
            "created_at": time.time(),
        }
        await self._database.execute(decisions.insert(), row)
        # Once stored it counts, broker or not: the operator's sweep finds it.
        with suppress(Unavailable):
            await self._bus.publish(stored)
        return stored

    async def _until(self, request_id: str, probe: Callable[[], Awaitable[T | None]]) -> T:
        moved = asyncio.Event()
        self._waiting[request_id].add(moved)
        pause = self._first_pause
        try:
            while (found := await probe()) is None:
                with suppress(TimeoutError):
                    await asyncio.wait_for(moved.wait(), pause)
                moved.clear()
                pause = min(pause * 1.5, 1)
            return found
        finally:
            self._waiting[request_id].discard(moved)
            if not self._waiting[request_id]:
                del self._waiting[request_id]


def _unknown(actor: Actor, request_id: str) -> str:
    """Return the same words whether the run is missing or hidden."""
    if sees_all_runs(actor):
        return f"There is no run {request_id!r}."
    return (
        f"You have no run {request_id!r}. If it is a colleague's, ask them, "
        "or someone with the role approver."
    )
