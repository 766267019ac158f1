"""The one retry loop for outages, and its exponential backoff."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import structlog

from alfred_shared.errors import Refused, Unavailable
from alfred_shared.telemetry import metrics

T = TypeVar("T")

_FIRST_PAUSE = 0.1
_LOG_EVERY = 10.0

_log = structlog.get_logger()
# Hundreds of records may wait for one outage, so each service and code is logged only now and then.
_next_log: dict[tuple[str, str], float] = {}


def backoff(tries: int, longest: float) -> float:
    """Return the seconds to pause after `tries` earlier pauses: doubling, capped, with jitter."""
    return min(_FIRST_PAUSE * 2.0 ** min(tries, 20), longest) * random.uniform(0.7, 1.0)


async def retry(
    work: Callable[[], Awaitable[T]],
    service: str,
    give_up_after: float | None = None,
    *,
    longest_pause: float = 5.0,
) -> T:
    """Repeat `work` while it raises `Unavailable`; raise `Refused` after `give_up_after` s."""
    tries, since = 0, None
    while True:
        try:
            return await work()
        except Unavailable as error:
            now, pause = time.monotonic(), backoff(tries, longest_pause)
            tries, since = tries + 1, since or now
            if give_up_after is not None:
                if now - since >= give_up_after:
                    raise Refused(error.code, error.message) from error
                pause = min(pause, since + give_up_after - now)
            elif now >= _next_log.get((service, error.code), 0):
                _next_log[service, error.code] = now + _LOG_EVERY
                _log.warning("waiting", service=service, code=error.code, cause=error.message)
            metrics.RETRIES.labels(service, error.code).inc()
        await asyncio.sleep(pause)
