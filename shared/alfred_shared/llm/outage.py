"""A circuit breaker that all calls to one LLM share, and that bounds their wait."""

import asyncio
import time

from alfred_shared.errors import Refused, Unavailable
from alfred_shared.runtime.retry import backoff
from alfred_shared.runtime.waits import report_wait

_MAX_PAUSE = 60.0
# The SDK has already retried quickly, so the pauses begin at about a second.
_SKIPPED_PAUSES = 3
_POLL_SECONDS = 0.2


class LlmDown(Refused):
    """The outage has lasted longer than a run waits. Go on without the LLM where possible."""


class Outage:
    def __init__(self, patience_seconds: float) -> None:
        self._patience = patience_seconds
        self._cause: Unavailable | None = None
        self._since = self._next_probe = 0.0
        self._probes = 0

    def note(self, cause: Unavailable | None) -> None:
        """Record a failed call or, with None, that the LLM answered."""
        if cause and not self._cause:
            self._since, self._probes = time.monotonic(), 0
            self._schedule_probe()
        self._cause = cause

    async def turn(self, asked_at: float, *, tried: bool) -> None:
        """Wait until a call may be made: in an outage, one at a time at growing intervals.

        Raises `LlmDown` once the outage, or this call's own wait, has outlasted the patience.
        """
        while cause := self._cause:
            now = time.monotonic()
            over = now - min(self._since, asked_at) >= self._patience
            if now >= self._next_probe and not (over and tried):
                self._schedule_probe()
                return
            if over:
                raise LlmDown(cause.code, cause.message)
            await report_wait("model_unavailable", cause.message, now - asked_at)
            await asyncio.sleep(_POLL_SECONDS)

    def _schedule_probe(self) -> None:
        self._next_probe = time.monotonic() + backoff(_SKIPPED_PAUSES + self._probes, _MAX_PAUSE)
        self._probes += 1
