"""Waiting out an outage."""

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
_LONGEST_PAUSE = 5.0
_REPORT_EVERY = 10.0

_log = structlog.get_logger()


class Outages:
    def __init__(self, service: str) -> None:
        self._service = service
        self._reported: dict[str, float] = {}

    async def wait_out(self, work: Callable[[], Awaitable[T]], patience: float | None = None) -> T:
        """Repeat `work` while it is `Unavailable`; after `patience` seconds that is a refusal."""
        pause = _FIRST_PAUSE
        since = None
        while True:
            try:
                return await work()
            except Unavailable as error:
                now = time.monotonic()
                since = since or now
                if patience is not None and now - since >= patience:
                    raise Refused(error.code, error.message) from error
                metrics.RETRIES.labels(self._service, error.code).inc()
                if patience is None:
                    self._report(error, now)
                else:
                    pause = min(pause, since + patience - now)
            await asyncio.sleep(pause * random.uniform(0.75, 1))
            pause = min(max(pause * 2, _FIRST_PAUSE), _LONGEST_PAUSE)

    def _report(self, error: Unavailable, now: float) -> None:
        """Hundreds of records may wait for the same thing; one line now and then says it."""
        if now >= self._reported.get(error.code, 0):
            self._reported[error.code] = now + _REPORT_EVERY
            _log.warning("waiting", service=self._service, code=error.code, cause=error.message)
