"""Sends a read, with retries. Reads are not logged, since repeating one does no harm."""

import math

from alfred_executor.jobs.base import Job
from alfred_executor.transport.circuit_breaker import Postponed, RetryBudget
from alfred_executor.transport.classify_response import FINAL, Kind, Verdict


async def read(job: Job, base_url: str, *, serving: bool) -> Verdict:
    """Send the read. Raises `Postponed` in an outage, and `Refused` if it cannot be sent."""
    budget = RetryBudget(serving=serving, timeout=job.timeout)
    verdict = None
    try:
        while True:
            async with job.turn(budget, doubt=False):
                verdict = await job.attempt(base_url, math.inf, doubt=False)
            if verdict.kind in FINAL:
                return verdict
            await budget.pause(verdict)
    except Postponed:
        # An API that is up and keeps failing on this one request will not mend by being waited for.
        if verdict and verdict.kind is Kind.BROKE:
            return verdict
        raise
