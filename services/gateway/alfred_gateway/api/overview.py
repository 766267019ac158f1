"""The overview of the runs that the caller may see."""

from datetime import datetime
from zoneinfo import ZoneInfo

from fastapi import APIRouter

from alfred_gateway.api.callers import Known
from alfred_gateway.overview import Overview, Step, overview_of

router = APIRouter(prefix="/api/overview")

_UTC = ZoneInfo("UTC")


@router.get("")
async def overview(caller: Known, step: Step = "day", zone: ZoneInfo = _UTC) -> Overview:
    return await overview_of(caller.gateway.database, caller.actor, step, datetime.now(zone))
