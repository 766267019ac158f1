"""What Alfred has learned, forgetting it, and the record of what was forgotten."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from sqlalchemy import select

from alfred_gateway.api.bodies import JsonBody
from alfred_gateway.api.callers import Caller, Known
from alfred_gateway.lessons import Lesson, lessons_of, spellings_of
from alfred_shared.config.access import ADMIN, sees_all_runs
from alfred_shared.contracts.base_model import Model
from alfred_shared.errors import Refused
from alfred_shared.storage import learned
from alfred_shared.storage.run_list import COUNTED
from alfred_shared.storage.tables.operator import runs

GUARDS = ("account", "company")
"""The kinds that checks compare documents with. Without them a check lets more pass."""
MAX_LESSONS = 2000

router = APIRouter(prefix="/api/learned")

_SUPPLIERS = select(runs.c.supplier).where(COUNTED, runs.c.supplier.is_not(None)).distinct()


class Lessons(Model):
    lessons: list[Lesson]
    total: int
    locked_kinds: tuple[str, ...]
    """Those that the caller may not forget."""


class Forgetting(JsonBody):
    kind: str = Field(max_length=200)
    api: str = Field("", max_length=200)
    keys: list[str] = Field(min_length=1, max_length=MAX_LESSONS)


@router.get("")
async def list_lessons(
    caller: Known,
    kind: str | None = None,
    search: Annotated[str, Query(max_length=200)] = "",
    forgotten: bool = False,
    limit: Annotated[int, Query(ge=1, le=MAX_LESSONS)] = 50,
) -> Lessons:
    locked, database = _locked_kinds(caller), caller.gateway.database
    if forgotten:
        entries = await learned.list_forgotten(database)
    else:
        layouts = await learned.list_layouts(database) if kind in (None, learned.LAYOUT) else []
        entries = await learned.list_memories(database, kind=kind)
        entries += (layout.as_learned() for layout in layouts)
    suppliers = [row.supplier for row in await database.fetch(_SUPPLIERS)]
    wanted = (each for each in entries if kind in (None, each.kind))
    lessons, total = await asyncio.to_thread(
        lambda: lessons_of(wanted, spellings_of(suppliers), search, limit)
    )
    return Lessons(lessons=lessons, total=total, locked_kinds=locked)


@router.post("/forget", status_code=204)
async def forget(caller: Known, body: Forgetting) -> None:
    if body.kind in _locked_kinds(caller):
        raise Refused("forbidden", "Only an admin may forget bank accounts and company names.")
    database, name = caller.gateway.database, caller.actor.name
    await caller.gateway.limits.decision(name)
    if body.kind != learned.LAYOUT:
        await learned.forget_memories(database, name, body.api, body.kind, body.keys)
    elif len(body.keys) == 1:
        await learned.forget_layouts(database, name, body.keys[0])
    else:
        raise Refused("invalid_request", "Forget one layout at a time.")


def _locked_kinds(caller: Caller) -> tuple[str, ...]:
    """Refuse those who see only their own runs, since lessons come from everyone's."""
    if not sees_all_runs(caller.actor):
        raise Refused("forbidden", "Only an approver or an admin may see what Alfred has learned.")
    return () if caller.actor.has(ADMIN) else GUARDS
