"""Throughput and idle latency of the same handlers, wired three ways."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from bench.pipeline.deployment import Setup, Wiring, deployed
from bench.pipeline.documents import Pile
from bench.pipeline.loads import Effort, backlog, one_by_one
from bench.pipeline.report import Row, table
from tools.infra import Infra

BACKLOGS = {"e-invoice": 2000, "text": 500}
TIMES_STOCK = {"e-invoice": 4, "text": 2.5}
STOCK_SHARE = 0.3
"""It takes one message at a time, so a longer backlog would only prolong the run."""
WARM_UP = {"e-invoice": 300, "text": 100}
IDLE_SAMPLES = {"e-invoice": 50, "text": 30}
BROKER_WARM_UP = 2000


@dataclass(frozen=True)
class Measured:
    efforts: dict[str, Effort]
    latencies: dict[str, float]


async def warm_broker(servers: Infra) -> None:
    """Warm up the broker's JIT compiler before anything is measured."""
    async with deployed(servers, Setup()) as deployment:
        await one_by_one(deployment, deployment.pile.take("e-invoice", 100))
        await backlog(deployment, deployment.pile.take("e-invoice", BROKER_WARM_UP))


async def _measure(servers: Infra, wiring: Wiring) -> Measured:
    pile, sizes = Pile(), (WARM_UP, BACKLOGS, IDLE_SAMPLES)
    every = [bill for size in sizes for kind in size for bill in pile.take(kind, size[kind])]
    measured, share = Measured({}, {}), STOCK_SHARE if wiring == "stock" else 1
    async with deployed(servers, Setup(wiring, preloaded=every)) as deployment:
        take = deployment.pile.take
        for kind, size in BACKLOGS.items():
            await backlog(deployment, take(kind, int(WARM_UP[kind] * share)))
            measured.efforts[kind] = await backlog(deployment, take(kind, int(size * share)))
            if wiring != "stock":
                bills = take(kind, IDLE_SAMPLES[kind])
                measured.latencies[kind] = await one_by_one(deployment, bills)
    return measured


async def wirings(servers: Infra) -> AsyncIterator[Row | str]:
    stock = await _measure(servers, "stock")
    limit = await _measure(servers, "limit")
    alfred = await _measure(servers, "alfred")
    for kind, size in BACKLOGS.items():
        ours = alfred.efforts[kind]
        baselines = (("the stock way", stock, TIMES_STOCK[kind]), ("the limit", limit, None))
        for name, baseline, goal in baselines:
            rate = baseline.efforts[kind].rate
            detail = f"{ours.rate:.0f} against {rate:.0f} a second; {ours.booked} of {size} booked"
            yield Row(f"Throughput, {kind}, to {name}", ours.rate / rate, detail, at_least=goal)
    for kind, latency in alfred.latencies.items():
        bare = limit.latencies[kind]
        detail = f"{latency:.1f} against {bare:.1f} ms"
        yield Row(f"Idle latency, {kind}, to the limit", latency / bare, detail)
    by_name = {"Alfred": alfred, "stock": stock, "limit": limit}
    for kind in BACKLOGS:
        costs = {name: measured.efforts[kind].cpu for name, measured in by_name.items()}
        yield table(f"CPU ms a run, {kind}", costs)
