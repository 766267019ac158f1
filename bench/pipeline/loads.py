"""The loads: a backlog sent at once, and requests sent one by one."""

import asyncio
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from bench.pipeline.deployment import BOOKS, Deployment
from bench.pipeline.documents import Bill

_IDLE_SECONDS = 0.02


@dataclass(frozen=True)
class Effort:
    seconds: list[float]
    """Until each result, in rising order."""
    booked: int
    cpu: dict[str, float]
    """Milliseconds a run, by part."""

    @property
    def rate(self) -> float:
        return self.booked / self.seconds[-1]

    @property
    def cost(self) -> float:
        return sum(self.cpu.values())


async def backlog(deployment: Deployment, bills: Sequence[Bill]) -> Effort:
    """Send all bills at once, and measure from the first request to the last result."""
    driver, requests = deployment.driver, [bill.request(BOOKS) for bill in bills]
    before, booked = deployment.cpu(), len(driver.succeeded)
    seconds = await driver.send(bills, requests)
    cpu = {part: (now - before[part]) * 1000 / len(bills) for part, now in deployment.cpu().items()}
    return Effort(seconds, len(driver.succeeded) - booked, cpu)


async def one_by_one(deployment: Deployment, bills: Sequence[Bill]) -> float:
    """Return the median milliseconds from request to result."""
    seconds = []
    for bill in bills:
        await asyncio.sleep(_IDLE_SECONDS)
        seconds += await deployment.driver.book([bill], BOOKS)
    return statistics.median(seconds) * 1000
