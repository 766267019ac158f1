"""Whatever takes the database away is waited out, and is never blamed on a message."""

import asyncio
import time
from collections import Counter

import pytest
from sqlalchemy import exc, text

from alfred_shared.config.settings import Settings
from alfred_shared.errors import Unavailable
from alfred_shared.storage.database import open_database
from tools.infra import Postgres

WRITE = text("INSERT INTO notes VALUES (1)")


@pytest.fixture(scope="module")
def server():
    with Postgres(durable=False) as postgres:
        yield postgres


@pytest.fixture
async def notes(server):
    async with open_database(Settings(database_url=server.url)) as database:
        await database.execute(text("CREATE TABLE IF NOT EXISTS notes (number int)"))
        yield database


async def test_a_restart_under_load_raises_nothing_but_unavailable(server, notes):
    outcomes = Counter()

    async def in_a_transaction():
        async with notes.begin() as connection:
            await connection.execute(WRITE)
            await asyncio.sleep(0.005)

    async def keep(work):
        while True:
            try:
                await work()
                outcomes["written"] += 1
            except Unavailable:
                outcomes["unavailable"] += 1
                await asyncio.sleep(0.02)

    async with asyncio.TaskGroup() as group:
        works = [in_a_transaction, lambda: notes.execute(WRITE)] * 4
        writers = [group.create_task(keep(work)) for work in works]
        for end in (server.kill, server.stop):
            await asyncio.to_thread(end)
            await asyncio.to_thread(server.start)
            recovered = outcomes["written"] + 20
            while outcomes["written"] < recovered:
                await asyncio.sleep(0.02)
        for writer in writers:
            writer.cancel()
    assert outcomes["unavailable"] > 0


async def test_a_transaction_that_ended_while_its_process_stood_still_is_an_outage(notes):
    with pytest.raises(Unavailable):
        async with notes.begin() as connection:
            await connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 20"))
            time.sleep(0.5)
            await connection.execute(WRITE)
    assert await notes.execute(WRITE) == 1


async def test_a_connection_that_has_become_read_only_is_given_up(notes):
    await notes.execute(text("SET default_transaction_read_only = on"))
    with pytest.raises(Unavailable, match="read-only"):
        await notes.execute(WRITE)
    assert await notes.execute(WRITE) == 1


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [("alfred:", "alfred:x", "password"), ("/postgres", "/absent", "does not exist")],
)
async def test_a_refused_connection_is_an_outage_that_names_its_cause(server, right, wrong, cause):
    with pytest.raises(Unavailable, match=cause):
        async with open_database(Settings(database_url=server.url.replace(right, wrong))):
            pass


async def test_a_faulty_statement_is_no_outage(notes):
    with pytest.raises(exc.ProgrammingError):
        await notes.fetch(text("SELECT absent FROM notes"))
