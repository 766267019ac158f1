"""Scans: whether replicas share them, and whether they hold up e-invoices."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator

from alfred.compose import PIPELINE
from bench.pipeline.deployment import Deployment, Setup, deployed
from bench.pipeline.loads import Effort, backlog, one_by_one
from bench.pipeline.report import Row, table
from tools.infra import Infra

SCANS_A_REPLICA = 30
BUSY_SHARE = 0.6
"""The rate is that of these first results. Later, one replica's partitions may be empty."""
E_INVOICES = 25
_REBALANCE_SECONDS = 3


async def scans(servers: Infra) -> AsyncIterator[Row | str]:
    others = [name for name in PIPELINE if name != "extractor"]
    setup = Setup(services=others, env={"ALFRED_SCAN_WORKERS": "1"})
    async with deployed(servers, setup) as deployment:
        one, two = [await _with_one_more(deployment, core) for core in _two_cores()]
        detail = f"{_rate(two):.2f} against {_rate(one):.2f} a second"
        yield Row("Scans, two replicas to one", _rate(two) / _rate(one), detail, at_least=1.7)

        take = deployment.pile.take
        await backlog(deployment, take("e-invoice", E_INVOICES))
        idle = await one_by_one(deployment, take("e-invoice", E_INVOICES))
        scanning = asyncio.create_task(backlog(deployment, take("scan", SCANS_A_REPLICA)))
        await asyncio.sleep(1 / _rate(one))
        busy = await one_by_one(deployment, take("e-invoice", E_INVOICES))
        over = scanning.done()
        await scanning
        # Behind even one scan, an e-invoice would wait for about as long as that takes.
        share = float("inf") if over else busy / 1000 * _rate(one)
        detail = f"{busy:.0f} ms while scans fill both cores, {idle:.0f} ms when idle"
        yield Row("E-invoice latency behind scans, to one scan", share, detail, at_most=0.25)
        yield table("CPU ms a run, scan", {"Alfred": two.cpu})


def _two_cores() -> list[int]:
    cores = sorted(os.sched_getaffinity(0))
    return [cores[0], cores[-1]]


async def _with_one_more(deployment: Deployment, core: int) -> Effort:
    serve = [sys.executable, "-m", "alfred", "serve", "extractor"]
    replica = deployment.stack.add("extractor", ["taskset", "-c", str(core), *serve])
    replica.wait_until(replica.ready)
    await asyncio.sleep(_REBALANCE_SECONDS)
    replicas = len(deployment.stack.of("extractor"))
    await backlog(deployment, deployment.pile.take("scan", 3 * replicas))
    return await backlog(deployment, deployment.pile.take("scan", SCANS_A_REPLICA * replicas))


def _rate(effort: Effort) -> float:
    count = int(len(effort.seconds) * BUSY_SHARE)
    return count / effort.seconds[count - 1]
