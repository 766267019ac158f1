"""Lists and forgets memories and learned layouts. Forgetting leaves a record of who did it."""

import json
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, select
from sqlalchemy.ext.asyncio import AsyncConnection

from alfred_shared.contracts.base_model import Json
from alfred_shared.errors import Refused
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.extractor import layouts
from alfred_shared.storage.tables.forgotten import forgotten
from alfred_shared.storage.tables.operator import memories
from alfred_shared.values.companies import company_key

LAYOUT = "layout"


class Learned(NamedTuple):
    """A memory, or a layout in the form of one."""

    kind: str
    api: str
    key: str
    value: Json
    confirmed_by: str
    confirmed_at: float


class Layout(NamedTuple):
    id: str
    sender: str
    fields: list[str]
    request_id: str
    learned_at: float

    def as_learned(self) -> Learned:
        return Learned(LAYOUT, "", self.id, self._asdict(), "", self.learned_at)


async def list_memories(
    database: Database, api: str | None = None, kind: str | None = None
) -> list[Learned]:
    query = select(memories).where(*_matching(api, kind)).order_by(*memories.primary_key)
    return [_memory(row) for row in await database.fetch(query)]


async def forget_memories(
    database: Database, by: str, api: str, kind: str | None, keys: Sequence[str] | None
) -> list[Learned]:
    """Remove and return the API's memories of this kind and these keys. None stands for all."""
    wanted = [*_matching(api, kind), *([] if keys is None else [memories.c.key.in_(keys)])]
    async with database.begin() as connection:
        rows = await connection.execute(memories.delete().where(*wanted).returning(*memories.c))
        if not (gone := [_memory(row) for row in rows]):
            raise Refused("unknown_memory", "Nothing like that is remembered.")
        await _record(connection, by, gone)
    return gone


async def list_layouts(database: Database) -> list[Layout]:
    query = select(layouts).order_by(layouts.c.learned_at)
    return [_layout(row) for row in await database.fetch(query)]


async def forget_layouts(database: Database, by: str, name: str) -> list[Layout]:
    """Remove and return the layout with this id, or all of the sender with this name."""
    key, known = company_key(name) or None, await list_layouts(database)
    ids = [each.id for each in known if name == each.id or key == company_key(each.sender)]
    async with database.begin() as connection:
        remove = layouts.delete().where(layouts.c.id.in_(ids)).returning(*layouts.c)
        if not (gone := [_layout(row) for row in await connection.execute(remove)]):
            raise Refused("unknown_layout", f"No layout has the id or sender {name}.")
        await _record(connection, by, [each.as_learned() for each in gone])
    return gone


async def list_forgotten(database: Database) -> list[Learned]:
    """Return what was forgotten, with who forgot it and when in place of its confirmation."""
    return [
        Learned(row.kind, row.api, row.key, json.loads(row.value), row.by, row.at)
        for row in await database.fetch(select(forgotten))
    ]


async def purge_forgotten(database: Database, before: float) -> None:
    await database.execute(forgotten.delete().where(forgotten.c.at < before))


def _matching(api: str | None, kind: str | None) -> list[ColumnElement[bool]]:
    wanted = ((memories.c.api, api), (memories.c.kind, kind))
    return [column == value for column, value in wanted if value is not None]


def _memory(row: Row[*tuple[Any, ...]]) -> Learned:
    kind, api, key, value, by, at = row
    return Learned(kind, api, key, json.loads(value), by, at)


def _layout(row: Row[*tuple[Any, ...]]) -> Layout:
    layout = json.loads(row.layout)
    return Layout(row.id, layout["sender"], sorted(layout["rules"]), row.request_id, row.learned_at)


async def _record(connection: AsyncConnection, by: str, gone: Sequence[Learned]) -> None:
    rows = [
        {"kind": e.kind, "api": e.api, "key": e.key, "value": json.dumps(e.value)} for e in gone
    ]
    await connection.execute(forgotten.insert().values(by=by, at=time.time()), rows)
