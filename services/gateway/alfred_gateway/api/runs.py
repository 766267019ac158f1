"""Submitting, listing, following and deciding runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import date
from typing import Annotated, Self

from fastapi import APIRouter, Body, Depends, Query
from fastapi.responses import StreamingResponse
from pydantic import BeforeValidator, Field, model_validator

from alfred_gateway.api.bodies import JsonBody
from alfred_gateway.api.callers import Caller, Known
from alfred_gateway.api.run_ids import RunId, run_id_for
from alfred_gateway.copies import Copy, copies_of
from alfred_gateway.language import localised
from alfred_gateway.uploads import Attached
from alfred_shared.config.access import ADMIN, APPROVER
from alfred_shared.contracts.base_model import Json, Model
from alfred_shared.contracts.calls import Args
from alfred_shared.contracts.decisions import Start, Verdict
from alfred_shared.contracts.messages.public import (
    MAX_DOCUMENTS,
    MAX_INTENT_CHARACTERS,
    DecisionStored,
    Id,
    Result,
    Status,
)
from alfred_shared.contracts.storable import storable
from alfred_shared.errors import Refused, Unavailable
from alfred_shared.runtime.run_client import RunSummary
from alfred_shared.runtime.run_export import csv_header, csv_row
from alfred_shared.storage.run_list import RunFilter

OPERATOR_SECONDS = 15.0
MAX_WAIT_SECONDS = 60

router = APIRouter(prefix="/api/runs")

_CHUNK_BYTES = 2**16

Wait = Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS)]


class Submission(JsonBody):
    """A `Start` without what only the command line and the gateway itself may set."""

    request_id: Id | None = None
    api: Id | None = None
    intent: str = Field("", max_length=MAX_INTENT_CHARACTERS)
    operation: Id | None = None
    data: dict[str, Json] = {}
    args: Args | None = None
    documents: tuple[Attached, ...] = Field((), max_length=MAX_DOCUMENTS)
    dry_run: bool = False
    force: bool = False
    split: bool = False
    """Start a run for each document that the files hold. The result lists `other_runs`."""

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.intent.strip() or self.operation):
            raise ValueError("give an intent or an operation")
        if self.request_id in (".", ".."):
            raise ValueError("no address can hold this request_id")
        return self


class RunPage(Model):
    runs: list[RunSummary]
    next: str | None
    """The `cursor` of the next page."""


def check_api(caller: Caller, api: str | None) -> None:
    """Refuse an API that is not configured. Unnamed APIs are for the command line only."""
    if api is not None and api not in caller.gateway.config.apis:
        raise Refused("unknown_api", f"There is no API named {api!r}.")


@router.post("")
async def submit(caller: Known, body: Submission, wait: Wait = 0) -> Result:
    gateway, actor = caller.gateway, caller.actor
    check_api(caller, body.api)
    if body.force and not actor.has(ADMIN, APPROVER):
        raise Refused("forbidden", "Only an approver or an admin may force a duplicate.")
    await gateway.limits.run(actor.name)
    start = Start(
        **body.model_dump(exclude={"request_id", "documents"}),
        documents=await gateway.uploads.documents(actor.name, body.documents),
    )
    request_id = body.request_id and await run_id_for(caller, body.request_id)
    return await outcome(caller, await gateway.run_client.start(actor, start, request_id), wait)


def _filter(
    status: Annotated[tuple[Status, ...], Query()] = (),
    api: str | None = None,
    operation: str | None = None,
    search: Annotated[str | None, Query(max_length=200)] = None,
    supplier: Annotated[str | None, Query(max_length=200)] = None,
    supplier_name: Annotated[str | None, Query(max_length=200)] = None,
    outcome: Annotated[str | None, Query(max_length=200)] = None,
    since: Annotated[float | None, Query(allow_inf_nan=False)] = None,
    first_day: Annotated[date | None, Query(alias="from")] = None,
    last_day: Annotated[date | None, Query(alias="to")] = None,
) -> RunFilter:
    return RunFilter(
        statuses=status,
        api=api,
        operation=operation,
        search=search,
        supplier=supplier,
        supplier_name=supplier_name,
        outcome=outcome,
        since=since,
        first_day=first_day,
        last_day=last_day,
    )


Wanted = Annotated[RunFilter, Depends(_filter)]


@router.get(".csv")
async def export_runs(caller: Known, wanted: Wanted) -> StreamingResponse:
    async def lines() -> AsyncIterator[bytes]:
        chunk = bytearray(csv_header())
        async for summary in caller.gateway.run_client.all_runs(caller.actor, wanted):
            chunk += csv_row(summary)
            if len(chunk) > _CHUNK_BYTES:  # A write for each row would cost more than the row.
                yield bytes(chunk)
                chunk.clear()
        yield bytes(chunk)

    headers = {"Content-Disposition": 'attachment; filename="runs.csv"'}
    return StreamingResponse(lines(), media_type="text/csv; charset=utf-8", headers=headers)


@router.get("")
async def list_runs(
    caller: Known,
    wanted: Wanted,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9]{1,12}(\.[0-9]+)?:")] = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> RunPage:
    created_at, _, last = (cursor or "").partition(":")
    found = await caller.gateway.run_client.runs(
        caller.actor,
        wanted,
        after=(float(created_at), last) if cursor else None,
        limit=limit + 1,
    )
    runs = found[:limit]
    following = f"{runs[-1].created_at!r}:{runs[-1].request_id}" if found[limit:] else None
    return localised(RunPage(runs=runs, next=following))


@router.get("/{request_id}")
async def show(caller: Known, request_id: RunId, wait: Wait = 0) -> Result:
    run_client = caller.gateway.run_client
    if wait:
        with suppress(TimeoutError):
            stopped = run_client.stopped(caller.actor, request_id)
            return localised(await asyncio.wait_for(stopped, wait))
    return localised(await run_client.result(caller.actor, request_id))


@router.get("/{request_id}/copies")
async def list_copies(caller: Known, request_id: RunId) -> list[Copy]:
    run = await caller.gateway.run_client.result(caller.actor, request_id)
    return await copies_of(caller.gateway.database, caller.actor, run)


@router.post("/{request_id}/decisions")
async def decide(
    caller: Known,
    request_id: RunId,
    decision: Annotated[Verdict, Body(discriminator="type"), BeforeValidator(storable)],
    wait: Wait = 0,
) -> Result:
    await caller.gateway.limits.decision(caller.actor.name)
    stored = await caller.gateway.run_client.decide(caller.actor, request_id, decision)
    return await outcome(caller, stored, wait)


async def outcome(caller: Caller, stored: DecisionStored, wait: float) -> Result:
    """Return the run once the operator has acted, waiting up to `wait` seconds for it to stop."""
    try:
        await asyncio.wait_for(caller.gateway.run_client.handled(stored), OPERATOR_SECONDS)
    except TimeoutError as error:
        message = (
            "This is stored, but the operator has not acted on it yet. Do not send it again: "
            f"look at run {stored.request_id} later."
        )
        raise Unavailable("operator_behind", message) from error
    return await show(caller, stored.request_id, wait)
