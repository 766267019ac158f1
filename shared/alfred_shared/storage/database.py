"""PostgreSQL or SQLite behind one small interface. An outage surfaces as `Unavailable`."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sqlalchemy import URL, Executable, Row, Table, event, make_url
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from alfred_shared.config.settings import Settings
from alfred_shared.errors import Unavailable, UsageError
from alfred_shared.storage.migrations import migrate

if TYPE_CHECKING:
    from alfred_shared.storage.batching import Batcher

E = TypeVar("E", bound=Executable)
Parameters = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None

# SQLSTATEs: connection, rolled back for a conflict, out of resources, shutting down, disk fault,
# idle in a transaction, lock timeout.
_PASSING = ("08", "40", "53", "57", "58", "25P03", "55P03")
_WAL_SWITCH_SECONDS = 5
_MAPPED_BYTES = 2**31
_DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR")
_BATCHED = "alfred_batched"
_URGENT = "alfred_urgent"


def batched(statement: E) -> E:
    """Mark a statement that is built once and run for every run, so that its calls are batched.

    It must be safe to repeat, and its parameters the same single values at each call. Read its
    rows by name: they have one more column.
    """
    return statement.execution_options(**{_BATCHED: True})


def urgent(statement: E) -> E:
    """Mark a statement that must not queue behind a backlog. It gets connections of its own."""
    return statement.execution_options(**{_URGENT: True})


class Database:
    def __init__(self, engine: AsyncEngine, reserve: AsyncEngine | None = None) -> None:
        self.engine = engine
        self.is_postgres = engine.dialect.name == "postgresql"
        self._single = (
            engine.execution_options(isolation_level="AUTOCOMMIT") if self.is_postgres else engine
        )
        self._reserve = reserve
        self._batchers: dict[Executable, Batcher] = {}
        self.on_disk_fault: Callable[[Unavailable], None] = lambda _: None
        """Called when SQLite cannot write, since waiting does not mend a full disk."""

    def insert(self, table: Table) -> sqlite.Insert:
        """Return an INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        if not self.is_postgres:
            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return cast(sqlite.Insert, postgresql.insert(table))

    def begin(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """Begin a transaction. On SQLite it holds the only connection: never nest or linger."""
        return _transaction(self.engine, self.on_disk_fault)

    async def fetch(
        self, statement: Executable, parameters: Parameters = None
    ) -> Sequence[Row[*tuple[Any, ...]]]:
        """Run one statement by itself and return its rows."""
        if (rows := await self._run_batched(statement, parameters)) is not None:
            return rows
        async with _transaction(self._engine_for(statement), self.on_disk_fault) as connection:
            return (await connection.execute(statement, parameters)).all()

    async def execute(self, statement: Executable, parameters: Parameters = None) -> int:
        """Run one statement by itself and return how many rows it changed."""
        if (rows := await self._run_batched(statement, parameters)) is not None:
            return len(rows)
        async with _transaction(self._engine_for(statement), self.on_disk_fault) as connection:
            return (await connection.execute(statement, parameters)).rowcount

    def _engine_for(self, statement: Executable) -> AsyncEngine:
        reserve = self._reserve_for(statement)
        return reserve.execution_options(isolation_level="AUTOCOMMIT") if reserve else self._single

    def _reserve_for(self, statement: Executable) -> AsyncEngine | None:
        return self._reserve if _URGENT in statement.get_execution_options() else None

    async def _run_batched(
        self, statement: Executable, parameters: Parameters
    ) -> Sequence[Any] | None:
        marked = self.is_postgres and _BATCHED in statement.get_execution_options()
        if not (marked and isinstance(parameters, dict)):
            return None
        if statement not in self._batchers:
            from alfred_shared.storage.batching import Batcher

            engine = self._reserve_for(statement) or self.engine
            self._batchers[statement] = Batcher(engine, statement, list(parameters))
        return await self._batchers[statement].fetch(parameters)


@asynccontextmanager
async def _transaction(
    engine: AsyncEngine, on_disk_fault: Callable[[Unavailable], None]
) -> AsyncIterator[AsyncConnection]:
    connected = False
    try:
        async with engine.begin() as connection:
            connected = True
            yield connection
    except Exception as error:
        if _sqlite_error(error).startswith(_DISK_FAULTS):
            fault = Unavailable("disk_full", "The database's disk is full or cannot be written.")
            on_disk_fault(fault)
            raise fault from error
        # No message is at fault if connecting fails, be it only for a password that was changed.
        if connected and not _passes(error):
            raise
        cause = str(getattr(error, "orig", error)) or type(error).__name__
        message = f"The database is not available: {cause}"
        raise Unavailable("database_unavailable", message) from error


def _passes(error: Exception) -> bool:
    cause = getattr(error, "orig", error)
    return (
        isinstance(error, OSError)
        or getattr(error, "connection_invalidated", False)
        or str(getattr(cause, "sqlstate", "")).startswith(_PASSING)
        or _sqlite_error(error).startswith("SQLITE_BUSY")
    )


def _sqlite_error(error: BaseException | None) -> str:
    return getattr(getattr(error, "orig", error), "sqlite_errorname", "")


def _sqlite_engine(url: URL) -> AsyncEngine:
    engine = create_async_engine(
        url.set(drivername="sqlite+aiosqlite"),
        pool_size=1,
        max_overflow=0,
        hide_parameters=True,
        connect_args={"timeout": 30, "isolation_level": "IMMEDIATE"},
    )

    @event.listens_for(engine.sync_engine, "connect")
    def set_up(connection: Any, _: object) -> None:
        connection.cursor().execute("PRAGMA journal_mode=WAL")
        # Otherwise purged data stays readable in the file's free pages.
        connection.cursor().execute("PRAGMA secure_delete=ON")
        # A search of the runs passes over each one's long state. Mapped, that costs no reads.
        connection.cursor().execute(f"PRAGMA mmap_size={_MAPPED_BYTES}")

    return engine


def _engine(settings: Settings) -> AsyncEngine:
    if settings.database_url is None:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return _sqlite_engine(URL.create("sqlite", database=str(settings.home / "alfred.db")))
    text = settings.database_url.get_secret_value()
    if text.startswith(("postgresql", "postgres://")):
        from alfred_shared.storage.postgres import postgres_engine

        return postgres_engine(text)
    if text.startswith("sqlite"):
        return _sqlite_engine(make_url(text))
    raise UsageError("bad_setting", "ALFRED_DATABASE_URL must begin with postgresql:// or sqlite:")


@asynccontextmanager
async def open_database(settings: Settings, *, wait: bool = False) -> AsyncIterator[Database]:
    """Connect, and bring the tables up to date. With `wait`, outlast an outage of PostgreSQL."""
    engine = _engine(settings)
    reserve = _engine(settings) if engine.dialect.name == "postgresql" else None
    database = Database(engine, reserve)

    async def prepare() -> None:
        patient_until = time.monotonic() + _WAL_SWITCH_SECONDS
        while True:
            try:
                async with database.begin() as connection:
                    return await connection.run_sync(migrate)
            except Unavailable as outage:
                # SQLite ignores its busy timeout when two processes switch a new file to WAL.
                is_busy = _sqlite_error(outage.__cause__).startswith("SQLITE_BUSY")
                if not is_busy or time.monotonic() > patient_until:
                    raise
                await asyncio.sleep(0.02)

    try:
        if wait and database.is_postgres:
            from alfred_shared.runtime.retry import retry

            await retry(prepare, "database")
        else:
            await prepare()
        yield database
    finally:
        await engine.dispose()
        if reserve:
            await reserve.dispose()
