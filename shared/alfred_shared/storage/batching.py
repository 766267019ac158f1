"""Batches concurrent calls of one statement into one PostgreSQL round trip.

Each call still runs by itself, one after the other, but all in one commit, and straight on the
driver: SQLAlchemy's work for each statement costs several times the database's own.
`docs/benchmarks.md` has what this saves.
"""

import asyncio
import contextvars
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from asyncpg import Record
from sqlalchemy import Delete, Executable, Insert, Integer, Select, Update, bindparam
from sqlalchemy.ext.asyncio import AsyncEngine

Values = Mapping[str, Any]

# A batch leaves in one write to the socket, so a replica that freezes holds no locks meanwhile.
_BATCH_BYTES = 64 * 2**10
_BATCH_CALLS = 32
_TICKET = "ticket"


class _Row(Record):  # type: ignore[misc]
    def __getattr__(self, name: str) -> Any:
        return self[name]


@dataclass(slots=True)
class _Call:
    values: Values
    size: int
    rows: asyncio.Future[Sequence[Any] | None]


class Batcher:
    def __init__(self, engine: AsyncEngine, statement: Executable, names: Sequence[str]) -> None:
        """`names` are the statement's parameters, beginning with the row's key."""
        self._engine = engine
        self._compiled = _with_ticket(statement).compile(
            dialect=engine.dialect, column_keys=list(names)
        )
        self._queue: list[_Call] = []
        self._sender: asyncio.Task[None] | None = None

    async def fetch(self, values: Values) -> Sequence[Any] | None:
        """Return the rows, or None after any error. The caller then runs the call by itself."""
        size = sum(len(value) for value in values.values() if isinstance(value, str | bytes))
        call = _Call(values, size, asyncio.Future())
        if size > _BATCH_BYTES:
            await self._send([call])
        else:
            self._queue.append(call)
            if self._sender is None or self._sender.done():
                fresh = contextvars.Context()
                self._sender = asyncio.create_task(self._send_queue(), context=fresh)
        return await call.rows

    async def _send_queue(self) -> None:
        while self._queue:
            batch, room = [], _BATCH_BYTES
            for call in self._queue[:_BATCH_CALLS]:
                if (room := room - call.size) < 0:
                    break
                batch.append(call)
            del self._queue[: len(batch)]
            if wanted := [call for call in batch if not call.rows.cancelled()]:
                await self._send(wanted)

    async def _send(self, batch: list[_Call]) -> None:
        answers: Sequence[Sequence[Any] | None]
        try:
            # So that replicas take row locks in the same order.
            batch.sort(key=lambda call: list(call.values.values()))
            answers = await self._run([call.values for call in batch])
        except Exception:
            answers = [None] * len(batch)
        for call, rows in zip(batch, answers, strict=True):
            if not call.rows.cancelled():
                call.rows.set_result(rows)

    async def _run(self, batch: Sequence[Values]) -> list[list[_Row]]:
        compiled = self._compiled
        named = (compiled.construct_params({**each, _TICKET: n}) for n, each in enumerate(batch))
        arguments = [[values[name] for name in compiled.positiontup or ()] for values in named]
        async with self._engine.connect() as connection:
            driver: Any = (await connection.get_raw_connection()).driver_connection
            try:
                rows = await driver.fetchmany(compiled.string, arguments, record_class=_Row)
            except BaseException:
                await connection.invalidate()
                raise
        answers: list[list[_Row]] = [[] for _ in batch]
        for row in rows:
            answers[row[_TICKET]].append(row)
        return answers


def _with_ticket(statement: Executable) -> Select[Any] | Insert | Update | Delete:
    """Add a column that tells which call of the batch a row answers."""
    ticket = bindparam(_TICKET, type_=Integer()).label(_TICKET)
    if isinstance(statement, Select):
        return statement.add_columns(ticket)
    assert isinstance(statement, Insert | Update | Delete)
    return statement.returning(ticket)
