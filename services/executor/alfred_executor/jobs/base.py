"""A job is one call that can be attempted: over HTTP, in Python, or given up already."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property

from alfred_executor.transport.circuit_breaker import CircuitBreaker, RetryBudget
from alfred_executor.transport.classify_response import Verdict
from alfred_shared.config.profiles import Profile
from alfred_shared.runtime.waits import reported_if_slow
from alfred_shared.storage.rate_limits import RateLimiter


@dataclass(frozen=True)
class Api:
    name: str
    profile: Profile
    breaker: CircuitBreaker
    rates: RateLimiter
    reserving: AbstractAsyncContextManager[None]
    """Held from reserving a slot of the rate limit until that slot begins."""

    @cached_property
    def reply_headers(self) -> set[str]:
        return self.profile.reply_headers()

    @property
    def clear(self) -> bool:
        return self.profile.rate_limit is None and self.breaker.clear

    @asynccontextmanager
    async def turn(self, budget: RetryBudget, *, doubt: bool) -> AsyncIterator[None]:
        async with self.breaker.turn(budget, doubt=doubt):
            if limit := self.profile.rate_limit:
                key = f"api:{self.name}"
                message = f"The profile allows {limit.calls} calls in {limit.seconds:g} s."
                async with reported_if_slow("rate_limit", message), self.reserving:
                    await asyncio.sleep(await self.rates.reserve(key, limit.calls, limit.seconds))
            yield


class Job:
    timeout: float = 0
    resend_seconds: float = 0
    """For how long after the first send a write in doubt may be sent again."""

    @property
    def immediate(self) -> bool:
        """Whether `turn` has no outside effect, so the release need not be checked before it."""
        return True

    @asynccontextmanager
    async def turn(self, budget: RetryBudget, *, doubt: bool) -> AsyncIterator[None]:
        """Do all the waiting that comes before an attempt. Raises `Postponed` or `Refused`."""
        yield

    async def attempt(self, base_url: str, not_after: float, *, doubt: bool) -> Verdict:
        """Try once, beginning by the time `not_after`. `Refused` means that nothing was sent."""
        raise NotImplementedError


class GivenUp(Job):
    """Ends a call without sending it. A write still takes the lease, so nobody sends it later."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict

    async def attempt(self, base_url: str, not_after: float, *, doubt: bool) -> Verdict:
        return self.verdict
