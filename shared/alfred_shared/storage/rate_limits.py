"""Rate limits that hold across replicas: token buckets, each take one atomic statement."""

from sqlalchemy import Double, Executable, bindparam, case, delete

from alfred_shared.storage.clock import database_now
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.rate_limits import rates

# Sums of intervals carry rounding errors, and SQLite's clock counts in milliseconds.
_NO_WAIT = 0.001


def user_key(user: str, things: str = "requests") -> str:
    """Return the key of a gateway user's bucket."""
    return f"user:{things}:{user}"


class RateLimiter:
    """Token buckets in the database. Keep one instance, since it holds the built statements."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._take = _upsert(database, queueing=False)
        self._reserve = _upsert(database, queueing=True)

    async def take(self, key: str, calls: int, seconds: float) -> float:
        """Take one of `calls` tokens, which come back evenly over `seconds`.

        Returns 0 if there was one. Otherwise takes nothing and returns the seconds until there is.
        """
        return await self._run(self._take, key, seconds / calls, burst=calls)

    async def reserve(self, key: str, calls: int, seconds: float) -> float:
        """Reserve the next free slot and return the seconds until it begins.

        No span of `seconds` holds more than `calls` turns, however the other side counts.
        """
        burst = max(1, calls // 10)
        return await self._run(self._reserve, key, seconds / (calls - burst + 1), burst=burst)

    async def charge(self, key: str, calls: int, seconds: float) -> None:
        """Take a token as `take` does, but on credit if there is none."""
        await self._run(self._reserve, key, seconds / calls, burst=calls)

    async def reset(self, key: str) -> None:
        await self._database.execute(delete(rates).where(rates.c.key == key))

    async def purge(self) -> int:
        """Delete the buckets that are full, which changes no limit."""
        full = rates.c.full_at < database_now(self._database)
        return await self._database.execute(delete(rates).where(full))

    async def _run(self, statement: Executable, key: str, interval: float, *, burst: int) -> float:
        values = {"bucket": key, "interval": interval, "credit": interval * (burst - 1)}
        rows = await self._database.fetch(statement, values)
        return float(rows[0].wait)


def _upsert(database: Database, *, queueing: bool) -> Executable:
    now = database_now(database)
    interval = bindparam("interval", type_=Double[float]())
    wait = rates.c.full_at - now - bindparam("credit", type_=Double[float]())
    taken = case((rates.c.full_at > now, rates.c.full_at), else_=now) + interval
    return (
        database.insert(rates)
        .values(key=bindparam("bucket"), full_at=now + interval, wait=0.0)
        .on_conflict_do_update(
            index_elements=[rates.c.key],
            set_={
                "full_at": taken
                if queueing
                else case((wait > _NO_WAIT, rates.c.full_at), else_=taken),
                "wait": case((wait > _NO_WAIT, wait), else_=0.0),
            },
        )
        .returning(rates.c.wait)
    )
