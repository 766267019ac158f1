"""Brings a database to the current tables."""

from importlib import import_module
from pkgutil import iter_modules

from sqlalchemy import Connection

from alfred_shared import tables


def migrate(connection: Connection) -> None:
    for module in iter_modules(tables.__path__):
        import_module(f"{tables.__name__}.{module.name}")
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(7415)")
    else:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    tables.metadata.create_all(connection)
