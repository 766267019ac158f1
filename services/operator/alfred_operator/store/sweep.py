"""Periodically publishes outboxes that are due or left by a crash, and handles lost decisions.

Every replica sweeps. Taking a run moves its due time first, so that only one of them acts.
"""

import asyncio
import time

from sqlalchemy import delete, func, select, update

from alfred_operator.handlers import Handlers
from alfred_operator.machine.advance import ClaimSettled
from alfred_operator.runner import Runner
from alfred_shared.contracts.messages.public import WAITING, DecisionStored
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.decisions import decisions
from alfred_shared.storage.tables.operator import claim_waits, claims, runs
from alfred_shared.telemetry import metrics

AT_ONCE = 200


async def sweep(database: Database, runner: Runner, handlers: Handlers) -> None:
    await runner.outbox.write_marks()
    while await _sweep_runs(database, runner) == AT_ONCE:
        await runner.outbox.write_marks()
    await _sweep_decisions(database, runner, handlers)
    await _sweep_waits(database, runner)


async def take_up_running(database: Database) -> None:
    """Make all running runs due. Without a broker, their messages died with the last process."""
    await database.execute(update(runs).where(runs.c.status == "running").values(due_at=0))


async def _sweep_runs(database: Database, runner: Runner) -> int:
    now = time.time()
    due = select(runs.c.id).where(runs.c.due_at <= now).order_by(runs.c.due_at).limit(AT_ONCE)
    take = (
        update(runs)
        .where(runs.c.id.in_(due.with_for_update(skip_locked=True)))
        .values(due_at=now + runner.grace_seconds)
        .returning(runs.c.id)
    )
    taken = await database.fetch(take)
    await asyncio.gather(*(_revisit(runner, row.id) for row in taken))
    return len(taken)


async def _revisit(runner: Runner, request_id: str) -> None:
    if found := await runner.store.load(request_id):
        await runner.publish_again(found)


async def _sweep_decisions(database: Database, runner: Runner, handlers: Handlers) -> None:
    lost = (
        select(
            decisions.c.id.label("decision_id"), decisions.c.request_id, decisions.c.correlation_id
        )
        .where(decisions.c.handled_at.is_(None))
        .where(decisions.c.created_at < time.time() - runner.grace_seconds)
        .order_by(decisions.c.created_at)
        .limit(AT_ONCE)
    )
    for row in await database.fetch(lost):
        await handlers.decision(DecisionStored(**row._asdict()))


async def _sweep_waits(database: Database, runner: Runner) -> None:
    """Go on with the runs whose twin's write is no longer in flight."""
    sending = (claims.c.id == claim_waits.c.claim_id) & (claims.c.state == "sending")
    over = ~select(claims.c.id).where(sending).exists()
    for row in await database.fetch(select(claim_waits).where(over).limit(AT_ONCE)):
        await runner.apply(row.request_id, ClaimSettled())
        this = claim_waits.c.request_id == row.request_id
        await database.execute(delete(claim_waits).where(this, over))


async def count_waiting(database: Database) -> None:
    query = (
        select(runs.c.status, func.count(), func.min(runs.c.updated_at))
        .where(runs.c.status.in_([*WAITING, "outcome_unknown"]))
        .group_by(runs.c.status)
    )
    now = time.time()
    found = {status: (count, now - since) for status, count, since in await database.fetch(query)}
    for status in WAITING:
        count, age = found.get(status, (0, 0))
        metrics.WAITING_RUNS.labels(status).set(count)
        metrics.OLDEST_WAITING_SECONDS.labels(status).set(age)
    metrics.UNKNOWN_OUTCOMES.set(found.get("outcome_unknown", (0, 0))[0])
