"""A circuit breaker for each API, so that a slow or dead one holds up no other."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from alfred_executor.transport.classify_response import FINAL, Kind, Verdict
from alfred_shared.runtime.retry import backoff
from alfred_shared.runtime.waits import NOTICEABLE_SECONDS, report_wait
from alfred_shared.telemetry import metrics

_MAX_PAUSE = 30.0
_MAX_COMMAND_PAUSE = 0.5
_POLL_SECONDS = 0.05
# So many faults in a row mean an outage. Each further write would only become one more in doubt.
_FAULTS_OF_AN_OUTAGE = 5
_SERVING_SECONDS = 5.0
_COMMAND_SECONDS = 2.0


class Postponed(Exception):
    """The retry budget is spent or, if `verdict` is None, the API's queue is full."""

    def __init__(self, verdict: Verdict | None, seconds: float = 0) -> None:
        self.verdict = verdict
        self.seconds = seconds


class RetryBudget:
    """How long one delivery may wait in memory, counted from its first failure."""

    def __init__(self, *, serving: bool, timeout: float) -> None:
        self._serving = serving
        self._timeout = timeout
        self._since: float | None = None
        self._tries = 0

    async def allow(self, seconds: float, cause: Verdict, *, doubt: bool = False) -> None:
        """Report a wait of `seconds` more, and raise `Postponed` if it is beyond the budget."""
        now = time.monotonic()
        self._since = self._since or now
        if cause.error and now + seconds >= self._since + NOTICEABLE_SECONDS:
            await report_wait(
                "rate_limit" if cause.kind is Kind.THROTTLED else "api_unavailable",
                cause.error.message,
                now - self._since,
            )
        if self._serving:
            budget = _SERVING_SECONDS
        elif doubt or cause.kind is Kind.THROTTLED or cause.retry_after:
            # Worth keeping a person waiting: the API is alive, or a write is in doubt.
            budget = max(self._timeout, _COMMAND_SECONDS)
        else:
            budget = _COMMAND_SECONDS
        if now + seconds > self._since + budget:
            raise Postponed(cause, seconds)

    async def pause(self, verdict: Verdict, *, doubt: bool = False) -> None:
        """Wait before the next attempt, or raise `Postponed`."""
        if verdict.kind is not Kind.EXPIRED_TOKEN:
            self._tries += 1
            longest = _MAX_PAUSE if self._serving or doubt else _MAX_COMMAND_PAUSE
            seconds = verdict.retry_after or backoff(self._tries - 1, longest)
            await self.allow(seconds, verdict, doubt=doubt)
            if verdict.error:
                metrics.RETRIES.labels("executor", verdict.error.code).inc()
            await asyncio.sleep(seconds)


class CircuitBreaker:
    """Limits concurrent calls. In an outage, lets one probe through at growing intervals."""

    def __init__(
        self, *, width: int, backlog: int, serving: bool, on_recovery: Callable[[], None]
    ) -> None:
        self._slots = asyncio.Semaphore(width)
        self._capacity = width + backlog
        self._serving = serving
        self._on_recovery = on_recovery
        self._present = 0
        self._faults = 0
        self._probes = 0
        self._probing = False
        self._blocked_until = 0.0
        self._cause: Verdict | None = None

    @property
    def crowded(self) -> bool:
        return self._present * 2 > self._capacity

    @property
    def clear(self) -> bool:
        return not self._probes and self._blocked_until <= time.monotonic()

    @asynccontextmanager
    async def turn(self, budget: RetryBudget, *, doubt: bool = False) -> AsyncIterator[None]:
        if self._serving and self._present >= self._capacity:
            await report_wait("api_busy", "Many other calls to the API are ahead of this one.")
            raise Postponed(None)
        self._present += 1
        try:
            async with self._slots:
                probe = await self._wait_until_allowed(budget, doubt)
                try:
                    yield
                finally:
                    self._probing = self._probing and not probe
        finally:
            self._present -= 1

    async def _wait_until_allowed(self, budget: RetryBudget, doubt: bool) -> bool:
        """Wait until a call may be sent, and return whether it is the probe."""
        while self._cause and not self.clear:
            blocked_for = self._blocked_until - time.monotonic()
            if blocked_for <= 0 and not self._probing:
                self._probing = True
                return True
            await budget.allow(max(blocked_for, 0), self._cause, doubt=doubt)
            await asyncio.sleep(_POLL_SECONDS)
        return False

    def note(self, verdict: Verdict) -> None:
        now = time.monotonic()
        if verdict.kind in FINAL:
            if self._probes:
                self._blocked_until = 0
                self._on_recovery()
            self._faults = self._probes = 0
        elif verdict.retry_after:
            self._cause = _for_others(verdict)
            self._blocked_until = max(self._blocked_until, now + verdict.retry_after)
        elif verdict.kind not in (Kind.STALE, Kind.EXPIRED_TOKEN):
            self._faults += 1
            outage = verdict.kind is Kind.UNREACHABLE or self._faults >= _FAULTS_OF_AN_OUTAGE
            # Calls that were in flight together count as one probe.
            if outage and self._blocked_until <= now:
                longest = _MAX_PAUSE if self._serving else _MAX_COMMAND_PAUSE
                self._cause = _for_others(verdict)
                self._blocked_until = now + backoff(self._probes, longest)
                self._probes += 1


def _for_others(verdict: Verdict) -> Verdict:
    """Return the cause to show to other calls, without this call's reply, which is private."""
    if verdict.kind is Kind.UNREACHABLE:
        return verdict
    answer = f"answered {verdict.body.status}" if verdict.body else "did not answer"
    wait = f" and asked for a pause of {verdict.retry_after:.0f} s" if verdict.retry_after else ""
    message = f"The API is not taking calls: it last {answer}{wait}."
    return Verdict.of(verdict.kind, "api_unavailable", message, None, verdict.retry_after)
