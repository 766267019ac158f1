"""Brings a database to the current tables. `docs/contributing.md` says how to add a revision."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select

from alfred_shared.errors import UsageError
from alfred_shared.storage import tables

if TYPE_CHECKING:
    from alembic.config import Config

HEAD = "0005"
_LOCK = 7415
_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def migrate(connection: Connection) -> None:
    """Safe to run from many processes at once. Alembic is imported only to upgrade."""
    if _revision(connection) == HEAD:
        return
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LOCK})")
    else:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    found = _revision(connection)
    if found is None:
        all_tables().create_all(connection)
        _version.create(connection)
        connection.execute(_version.insert().values(version_num=HEAD))
    elif found > HEAD:
        message = f"The database is at revision {found}, from a later release. Upgrade Alfred."
        raise UsageError("database_too_new", message)
    elif found < HEAD:
        from alembic import command

        command.upgrade(alembic_config(connection), HEAD)


def all_tables() -> MetaData:
    for module in iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    for table in tables.metadata.tables.values():
        for index in table.indexes:
            index.dialect_options["postgresql"]["where"] = index.dialect_options["sqlite"]["where"]
    return tables.metadata


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(_version.name):
        return None
    found: str | None = connection.scalar(select(_version.c.version_num))
    return found
