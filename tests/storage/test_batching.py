"""Calls of a batched statement behave as if each had run by itself."""

import asyncio

import pytest
from sqlalchemy import bindparam, false, func, select, text
from sqlalchemy.exc import DBAPIError

from alfred_shared.config.settings import Settings
from alfred_shared.storage.database import batched, open_database
from alfred_shared.storage.tables.operator import legacy_claims as claims

HOLDER = batched(select(claims.c.request_id).where(claims.c.key == bindparam("key")))


def claiming(database):
    return batched(database.insert(claims).values(unseen=false()).on_conflict_do_nothing())


async def test_each_call_gets_its_own_rows_and_one_of_several_rivals_wins(database):
    claim = claiming(database)
    rows = [{"key": f"k{n % 40}", "request_id": f"r{n}" * (n % 7 * 4000 + 1)} for n in range(100)]
    counts = await asyncio.gather(*(database.execute(claim, row) for row in rows))
    winners = {row["key"]: row["request_id"] for row, n in zip(rows, counts, strict=True) if n}
    assert sum(counts) == len(winners) == 40

    keys = [f"k{n}" for n in reversed(range(45))]
    found = await asyncio.gather(*(database.fetch(HOLDER, {"key": key}) for key in keys))
    assert [[row.request_id for row in rows] for rows in found] == [
        [winners[key]] if key in winners else [] for key in keys
    ]


async def test_a_bad_or_cancelled_call_fails_no_other(database):
    claim = claiming(database)
    rows = [{"key": key, "request_id": None if key == "b" else "r"} for key in "abcd"]
    a, b, c, d = (asyncio.create_task(database.execute(claim, row)) for row in rows)
    await asyncio.sleep(0)
    d.cancel()
    assert (await a, await c) == (1, 1)
    with pytest.raises(DBAPIError):
        await b


async def test_calls_that_arrive_together_share_a_transaction(postgres_url):
    async with open_database(Settings(database_url=postgres_url)) as database:
        asked = batched(select(func.txid_current().label("id")))
        answers = await asyncio.gather(*(database.fetch(asked, {}) for _ in range(10)))
        assert len({rows[0].id for rows in answers}) == 1


async def test_a_connection_that_was_cut_is_replaced(postgres_url):
    settings = Settings(database_url=postgres_url)
    async with open_database(settings) as database, open_database(settings) as other:
        await other.fetch(
            text(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
        )
        assert await database.execute(claiming(database), {"key": "a", "request_id": "r"}) == 1
