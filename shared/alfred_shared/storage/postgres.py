"""Connects to PostgreSQL by a libpq URL, directly or through a pooler such as PgBouncer."""

import os
import re
import ssl
from typing import Any
from urllib.parse import urlencode

from sqlalchemy import URL, Connection, Dialect, event, make_url
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine
from sqlalchemy.pool import ConnectionPoolEntry

from alfred_shared.errors import UsageError

_READ_ONLY = "25006"
_POOLED = "alfred_pooled"
_CONNECT_SECONDS = 10
_SEVERAL_HOSTS = re.compile(r"(?<=[/@])[^/@?]+,[^/@?]+(?=(/[^/@?]*)?(\?|$))")
# Keys for libpq, or for other clients, that asyncpg would send to the server as settings.
_FOR_OTHER_CLIENTS = re.compile(
    r"channel_binding|gssencmode|keepalives\w*|tcp_user_timeout|sslcompression|sslsni|"
    r"fallback_application_name|load_balance_hosts|pgbouncer|prepared_statement_cache_size"
)
# A frozen replica must not keep its row locks.
_IDLE_LIMIT = "idle_in_transaction_session_timeout = '10s'"
# Run states are compressed at every transition, and the default method is several times slower.
_USE_LZ4 = """SELECT set_config(name, 'lz4', false) FROM pg_settings
WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"""
# A pooler may give each transaction another session, so no prepared statement can be kept.
_NO_PREPARED_STATEMENTS = {
    "statement_cache_size": 0,
    "prepared_statement_cache_size": 0,
    "prepared_statement_name_func": lambda: "",
}


def postgres_engine(text: str) -> AsyncEngine:
    try:
        url, options = _parse(text)
    except (ArgumentError, ValueError):
        message = "ALFRED_DATABASE_URL must be such as postgresql://user:password@host:5432/name."
        raise UsageError("bad_setting", message) from None
    engine = create_async_engine(
        url, pool_size=6, max_overflow=0, hide_parameters=True, connect_args=options
    )
    event.listen(engine.sync_engine, "do_connect", _connect)
    event.listen(engine.sync_engine, "begin", _limit_idling)
    event.listen(engine.sync_engine, "handle_error", _leave_a_standby)
    return engine


def _parse(text: str) -> tuple[URL, dict[str, Any]]:
    """Return the URL without its query, and asyncpg's arguments. It reads a query only in `dsn`."""
    hosts = _SEVERAL_HOSTS.search(text)
    url = make_url(text.replace(hosts[0], "", 1) if hosts else text)
    query = {
        "sslmode" if key == "ssl" else key: values[-1]
        for key, values in url.normalized_query.items()
        if not _FOR_OTHER_CLIENTS.fullmatch(key)
    }
    seconds = float(query.pop("connect_timeout", 0)) or _CONNECT_SECONDS
    options: dict[str, Any] = {"timeout": seconds, "command_timeout": 60}
    if _trusts_the_system(query):
        options["ssl"] = context = ssl.create_default_context()
        if "sslcert" in query:
            context.load_cert_chain(query["sslcert"], query.get("sslkey"), query.get("sslpassword"))
    options["dsn"] = f"postgresql://{hosts[0] if hosts else ''}?{urlencode(query)}"
    return url.set(drivername="postgresql+asyncpg", query={}), options


def _trusts_the_system(query: dict[str, str]) -> bool:
    """Return whether the server's certificate is to be checked against the system's authorities."""
    if root := query.get("sslrootcert") or os.environ.get("PGSSLROOTCERT"):
        return root == "system"
    has_own = os.path.lexists(os.path.expanduser("~/.postgresql/root.crt"))  # noqa: PTH111 - it never raises
    return query.get("sslmode") == "verify-full" and not has_own


def _connect(
    dialect: Dialect, entry: ConnectionPoolEntry, arguments: list[Any], options: dict[str, Any]
) -> Any:
    connection: Any = dialect.connect(*arguments, **options)
    try:
        entry.info[_POOLED] = not connection.run_async(_set_up_own_session)
    except BaseException:
        connection.terminate()
        raise
    if not entry.info[_POOLED]:
        return connection
    connection.close()
    return dialect.connect(*arguments, **options, **_NO_PREPARED_STATEMENTS)


async def _set_up_own_session(driver: Any) -> bool:
    """Set up the session, unless it is a pooler's. A pooler announces a process id of its own."""
    same_process = f"SELECT WHERE pg_backend_pid() = {driver.get_server_pid():d}"
    if await driver.execute(same_process) != "SELECT 1":
        return False
    await driver.execute(f"SET {_IDLE_LIMIT}; {_USE_LZ4}")
    return True


def _limit_idling(connection: Connection) -> None:
    """Set the limit for one transaction, since a pooler's sessions serve other clients too."""
    autocommit = connection.get_execution_options().get("isolation_level") == "AUTOCOMMIT"
    if connection.info.get(_POOLED) and not autocommit:
        connection.exec_driver_sql(f"SET LOCAL {_IDLE_LIMIT}")


def _leave_a_standby(context: ExceptionContext) -> None:
    """Reconnect after a read-only error, since a failover leaves us on the old primary."""
    if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY:
        context.is_disconnect = True
