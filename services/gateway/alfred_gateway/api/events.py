"""Following runs as they move."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from alfred_gateway.api.callers import Caller, Known
from alfred_gateway.api.run_ids import RunId
from alfred_gateway.streams import RunStream
from alfred_shared.contracts.messages.public import DecisionStored, Id

MAX_RUNS = 100
EVENT_STREAM = "text/event-stream"

router = APIRouter(prefix="/api")


@router.get("/runs/{request_id}/events")
async def follow_run(caller: Known, request_id: RunId) -> Response:
    # A chat's stream may open before the operator creates the run, so that no text is delayed.
    start = await caller.gateway.conversations.start_of(caller.actor, request_id)
    if start is None:
        await caller.gateway.run_client.result(caller.actor, request_id)
    return await _response(caller, {request_id: start})


@router.get("/events")
async def follow_runs(
    caller: Known, run: Annotated[list[Id], Query(max_length=MAX_RUNS)], once: bool = False
) -> Response:
    """Follow several runs on one connection, or with `once` only tell where they stand."""
    conversations = caller.gateway.conversations
    starts = {each: await conversations.start_of(caller.actor, each) for each in run}
    return await _response(caller, starts, once=once)


async def _response(
    caller: Caller, starts: dict[str, DecisionStored | None], *, once: bool = False
) -> Response:
    hub = caller.gateway.progress
    stream = RunStream(caller.gateway.run_client, caller.actor, caller.afresh, starts)
    if once:
        events = await stream.snapshot(hub)
        return Response(f"{events}event: done\ndata: {{}}\n\n", media_type=EVENT_STREAM)
    headers = {"X-Accel-Buffering": "no"}
    return StreamingResponse(stream.events(hub), media_type=EVENT_STREAM, headers=headers)
