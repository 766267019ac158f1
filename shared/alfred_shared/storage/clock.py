"""The database's clock, so that replicas whose own clocks differ agree on leases and rates."""

from sqlalchemy import ColumnElement, Double, literal_column

from alfred_shared.storage.database import Database

_POSTGRES = "CAST(EXTRACT(EPOCH FROM statement_timestamp()) AS DOUBLE PRECISION)"
_SQLITE = "((julianday('now') - 2440587.5) * 86400.0)"


def database_now(database: Database) -> ColumnElement[float]:
    """Return SQL for the seconds since the epoch, constant within one statement."""
    return literal_column(_POSTGRES if database.is_postgres else _SQLITE, Double[float]())
