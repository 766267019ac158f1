import asyncio

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from alfred_shared.errors import UsageError
from alfred_shared.storage.database import open_database
from alfred_shared.storage.migrations import HEAD, alembic_config, all_tables


async def test_the_revisions_lead_to_the_tables_that_a_new_database_gets(database):
    def rebuild(connection):
        all_tables().drop_all(connection)
        connection.execute(text("DROP TABLE alembic_version"))
        config = alembic_config(connection)
        assert ScriptDirectory.from_config(config).get_current_head() == HEAD
        command.upgrade(config, "head")
        return compare_metadata(MigrationContext.configure(connection), all_tables())

    async with database.begin() as connection:
        assert await connection.run_sync(rebuild) == []


async def test_replicas_can_open_a_new_database_at_once(database_settings):
    async def revision():
        async with open_database(database_settings) as database:
            return await database.fetch(text("SELECT version_num FROM alembic_version"))

    assert await asyncio.gather(*(revision() for _ in range(5))) == [[(HEAD,)]] * 5


async def test_a_database_of_a_later_release_is_refused(database, database_settings):
    await database.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UsageError, match="later release"):
        async with open_database(database_settings):
            pass


async def test_a_new_database_gets_its_partial_indexes(database):
    query = "SELECT sql FROM sqlite_master WHERE name = 'ix_decisions_open'"
    if database.is_postgres:
        query = "SELECT indexdef FROM pg_indexes WHERE indexname = 'ix_decisions_open'"
    assert "handled_at IS NULL" in (await database.fetch(text(query)))[0][0]
