"""Whether a run costs more, in CPU or memory, behind a long backlog or beside many stored runs."""

import asyncio
from collections.abc import AsyncIterator

import asyncpg
from sqlalchemy import Table

from alfred_shared.storage.tables.executor import writes
from alfred_shared.storage.tables.operator import claim_keys, claims, releases, runs
from alfred_shared.storage.tables.platform import blobs
from bench.pipeline.deployment import Deployment, Setup, deployed
from bench.pipeline.loads import backlog
from bench.pipeline.report import Row, table
from tools.infra import Infra

USUAL = 1000
REPEATS = 2
STORED = 100_000
GOAL = 1.1

_KEYS = {"id", "request_id", "command_id", "claim_id", "key", "name"}


async def scale(servers: Infra) -> AsyncIterator[Row | str]:
    async with deployed(servers, Setup()) as deployment:
        await _cost(deployment, USUAL, 1)
        cost, memory = await _cost(deployment, USUAL, REPEATS), deployment.megabytes()
        long = await _cost(deployment, 10 * USUAL, 1), deployment.megabytes()
        await _copy_runs(deployment)
        deployment.forget_peaks()
        stored = await _cost(deployment, USUAL, REPEATS), deployment.megabytes()
    cases = {"ten times the backlog": long, f"{STORED:,} stored runs": stored}
    for case, (its_cost, its_memory) in cases.items():
        detail = f"{its_cost:.1f} against {cost:.1f} ms"
        yield Row(f"CPU a run, {case}", its_cost / cost, detail, at_most=GOAL)
        peak, usual = sum(its_memory.values()), sum(memory.values())
        detail = f"{peak:.0f} against {usual:.0f} MB"
        yield Row(f"Memory, {case}", peak / usual, detail, at_most=GOAL)
    yield table("Peak MB", {"usual": memory} | {case: its for case, (_, its) in cases.items()})


async def _cost(deployment: Deployment, size: int, repeats: int) -> float:
    take = deployment.pile.take
    efforts = [await backlog(deployment, take("e-invoice", size)) for _ in range(repeats)]
    return sum(effort.cost for effort in efforts) / repeats


async def _copy_runs(deployment: Deployment) -> None:
    """Copy real runs under new keys, with their documents, claims, releases and writes."""
    connection = await asyncpg.connect(deployment.stack.env["ALFRED_DATABASE_URL"])
    try:
        # A copy of a run that is not yet marked as published would be published by the sweep.
        while await connection.fetchval("SELECT count(*) FROM runs WHERE NOT published"):
            await asyncio.sleep(0.2)
        copies = STORED // await connection.fetchval("SELECT count(*) FROM runs")
        for each in (runs, releases, claims, claim_keys, writes, blobs):
            await connection.execute(_copying(each), copies)
        # Now, as it would long since have happened to rows that came over months.
        await connection.execute("VACUUM ANALYZE")
        await connection.execute("CHECKPOINT")
    finally:
        await connection.close()


def _copying(rows: Table) -> str:
    names = [column.name for column in rows.c]
    values = [f"md5({name} || copy)" if name in _KEYS else name for name in names]
    return (
        f"INSERT INTO {rows.name} ({', '.join(names)}) SELECT {', '.join(values)} "
        f"FROM {rows.name}, generate_series(1, $1) AS copy"
    )
