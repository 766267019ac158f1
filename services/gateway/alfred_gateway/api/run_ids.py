"""Keeps the request ids that users choose apart from producers' and from each other's."""

from contextlib import suppress
from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends

from alfred_gateway.api.callers import Caller, Known
from alfred_shared.contracts.base_model import digest
from alfred_shared.errors import Refused

_MAX_ID = 200


async def run_id_for(caller: Caller, chosen: str) -> str:
    """Return the id of the run that a user's `request_id` starts or repeats."""
    # It may be a whole id already, or that of a run from before ids had their owner's prefix.
    return chosen if await _owns(caller, chosen) else _prefixed(caller, chosen)


async def addressed(caller: Caller, named: str) -> str:
    """Return the run that is named: by the id that the caller chose, else by its whole id."""
    own = _prefixed(caller, named)
    return own if await _owns(caller, own) else named


async def _in_path(caller: Known, request_id: str) -> str:
    # Routes match the path before it is decoded, because an id may hold a slash.
    return await addressed(caller, unquote(request_id))


RunId = Annotated[str, Depends(_in_path)]


def _prefixed(caller: Caller, chosen: str) -> str:
    prefix = f"@{caller.actor.name}:"
    whole = prefix + chosen.removeprefix(prefix)
    return whole if len(whole) <= _MAX_ID else prefix + digest(chosen)


async def _owns(caller: Caller, request_id: str) -> bool:
    with suppress(Refused):
        run = await caller.gateway.run_client.result(caller.actor, request_id)
        return run.owner == caller.actor.name
    return False
