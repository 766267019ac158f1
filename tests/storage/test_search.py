"""What a search of the runs costs on SQLite, where the searched words lie behind a run's state."""

import re
from pathlib import Path

from sqlalchemy import select

from alfred_shared.config.access import Actor
from alfred_shared.config.settings import Settings
from alfred_shared.storage.database import open_database
from alfred_shared.storage.run_list import RunFilter
from alfred_shared.storage.tables.operator import runs

RUNS, STATE_BYTES = 200, 40_000


def bytes_read():
    return int(re.search(r"rchar: (\d+)", Path("/proc/self/io").read_text())[1])


async def test_a_search_does_not_read_the_states_that_it_passes():
    row = dict.fromkeys(("correlation_id", "status", "owner", "title", "words"), "x")
    row |= dict.fromkeys(("revision", "created_at", "updated_at", "published"), 0)
    rows = [row | {"id": str(n), "state": "x" * STATE_BYTES} for n in range(RUNS)]
    async with open_database(Settings()) as database:
        await database.execute(runs.insert(), rows)

    query = select(runs.c.id).where(*RunFilter(search="absent").conditions(Actor(name="x")))
    async with open_database(Settings()) as database:
        before = bytes_read()
        assert not await database.fetch(query)
        assert bytes_read() - before < RUNS * STATE_BYTES / 10
