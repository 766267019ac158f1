"""One run: start everything, send the requests in bursts with a fault after each, and wait."""

import asyncio
import json
import logging
import time
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from alfred.compose import PIPELINE
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.messages.public import Result
from alfred_shared.runtime.context import open_context
from bench.chaos import scenarios
from bench.chaos.api import Books, Call, spec
from bench.chaos.batches import Batches
from bench.chaos.cases import KEYED, OPERATION, RULE_LIMIT, Case, make_batch, make_cases
from bench.chaos.fleet import FAILOVER_SECONDS, TOKEN, Fleet, Servers
from bench.chaos.judge import Evidence, Strike
from bench.chaos.scenarios import API, BROKER, DATABASE, EXECUTOR, POOLER, Blow, Fault, Scenario
from bench.chaos.traffic import Traffic
from tools.infra import PgBouncer, Postgres, infra
from tools.kafka_cluster import KafkaCluster
from tools.stack import Replica, Stack

_POLL_SECONDS = 0.05
_KEY_LIFETIME_SECONDS = 3600
# From a burst to its fault, so that the fault finds work in hand.
_LEAD_SECONDS = (0.05, 0.8)
# From a write's commit to the fault on its sender, so that other writes are under way too.
_TRAP_SECONDS = (0, 0.15)
# A slow machine gets its faults more slowly, or it would do little but start processes.
_MAX_OPEN_BURSTS = 6
# Longer than a replica takes to measure its lag again.
_CALM_SECONDS = 4

Tell = Callable[[str], None]


def run(
    scenario: Scenario,
    seed: int,
    folder: Path,
    *,
    commands: Mapping[str, Sequence[str]] | None = None,
    tell: Tell = lambda _: None,
) -> Evidence:
    """Logs go to `folder`. `commands` replace `alfred serve NAME`, by service."""
    # It reports every retry while the broker is down.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    cases = make_cases(seed, scenario.requests, scenario.apis)
    books = Books(seed, scenario.trouble_rate, scenarios.TIMEOUT_SECONDS + 1)
    with _servers(scenario) as (servers, addresses):
        env = addresses | _configure(scenario, books, folder)
        settings = {name.removeprefix("ALFRED_").lower(): value for name, value in env.items()}
        with Stack(env, folder, services=()) as stack:
            fleet = Fleet(stack, servers, seed, commands or {})
            return asyncio.run(
                _weather(
                    scenario,
                    seed,
                    cases,
                    Settings.model_validate(settings),
                    books,
                    fleet,
                    partial(Batches, folder, env, books),
                    tell,
                )
            )


@contextmanager
def _servers(scenario: Scenario) -> Iterator[tuple[Servers, dict[str, str]]]:
    """Yield the servers by the name that a fault gives them, and the variables that reach them."""
    if not scenario.cluster:
        with infra() as single:
            yield {BROKER: single.kafka, DATABASE: single.postgres}, single.env
        return
    with (
        Postgres() as postgres,
        # Its default is to refuse logins for 15 s after the database was away.
        PgBouncer(postgres.url, "transaction", server_login_retry=1, max_client_conn=500) as pooler,
        KafkaCluster() as kafka,
    ):
        servers: Servers = {BROKER: kafka, DATABASE: postgres, POOLER: pooler}
        yield servers, kafka.env | {"ALFRED_DATABASE_URL": pooler.url}


def _configure(scenario: Scenario, books: Books, folder: Path) -> dict[str, str]:
    folder.mkdir(parents=True, exist_ok=True)
    rule = {"name": "small", "operations": [OPERATION], "sources": ["einvoice"]}
    profiles = {}
    for api in scenario.apis:
        (folder / f"{api}.json").write_text(json.dumps(spec(api)))
        policy = {"idempotency": {"lifetime": _KEY_LIFETIME_SECONDS}} if api == KEYED else {}
        profiles[api] = {
            "spec": f"{api}.json",
            "base_url": books.url(api),
            "auth": {"type": "bearer", "secret": {"env": TOKEN}},
            "operations": {OPERATION: policy},
            "auto_approve": [rule | {"max_amount": str(RULE_LIMIT), "currency": "EUR"}],
            "timeout": scenarios.TIMEOUT_SECONDS,
        }
    (folder / "alfred.yaml").write_text(json.dumps({"apis": profiles}))
    return {
        "ALFRED_CONFIG": str(folder / "alfred.yaml"),
        "ALFRED_HOME": str(folder / "home"),
        "ALFRED_KAFKA_PARTITIONS": "4",
        "ALFRED_KAFKA_SESSION_SECONDS": str(scenarios.SESSION_SECONDS),
        "ALFRED_LEASE_SECONDS": str(scenarios.LEASE_MARGIN_SECONDS),
        "ALFRED_SWEEP_SECONDS": "1",
        "ALFRED_EXTRACT_WORKERS": "1",
    }


async def _weather(
    scenario: Scenario,
    seed: int,
    cases: Sequence[Case],
    settings: Settings,
    books: Books,
    fleet: Fleet,
    open_batches: Callable[[Callable[[Result], None]], Batches],
    tell: Tell,
) -> Evidence:
    async with open_context(settings) as context, books.serving():
        traffic = Traffic(context, seed)
        batches = open_batches(traffic.hear)
        async with traffic.listening():
            try:
                async with asyncio.timeout(scenario.limit_seconds):
                    await _Storm(scenario, seed, books, fleet, traffic, batches, tell).blow_over(
                        cases
                    )
            except TimeoutError:
                late = f"no rest after {scenario.limit_seconds:g} s"
                fleet.mishaps += [late, *await fleet.behind()]
    if scenario.cluster and not _written_without_a_leader(books.log, fleet.strikes):
        fleet.mishaps.append("nothing was booked while a killed broker was down")
    run_for = {case.number for case in traffic.sent.values()}
    return Evidence(
        cases=[
            *traffic.sent.values(),
            *(c for c in traffic.files.values() if c.number not in run_for),
        ],
        calls=books.log,
        results=traffic.results,
        approvals=traffic.approvals,
        dead_letters=traffic.dead_letters,
        strikes=fleet.strikes
        + batches.strikes
        + [Strike(Blow.FREEZE, API, API, *at) for at in books.standstills],
        mishaps=fleet.mishaps,
    )


def _written_without_a_leader(calls: Sequence[Call], strikes: Sequence[Strike]) -> bool:
    """Return whether a call came late in a broker's absence, when none in hand can be left."""
    kills = [s.start for s in strikes if (s.blow, s.target) == (Blow.KILL, BROKER)]
    return any(
        FAILOVER_SECONDS / 2 < c.at - kill < FAILOVER_SECONDS for c in calls for kill in kills
    )


class _Storm:
    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        books: Books,
        fleet: Fleet,
        traffic: Traffic,
        batches: Batches,
        tell: Tell,
    ) -> None:
        self._scenario = scenario
        self._faults = scenario.schedule(seed)
        self._random = Random(f"storm {seed}")
        self._books = books
        self._fleet = fleet
        self._traffic = traffic
        self._batches = batches
        self._seed = seed
        self._tell = tell
        self._lasting = asyncio.TaskGroup()

    async def blow_over(self, cases: Sequence[Case]) -> None:
        await asyncio.gather(*map(self._fleet.add, PIPELINE * self._scenario.replicas))
        count = len(self._faults)
        async with self._lasting:
            for index, fault in enumerate(self._faults):
                began = time.monotonic()
                burst = cases[index * len(cases) // count : (index + 1) * len(cases) // count]
                self._traffic.send(burst)
                await self._strike(fault)
                sent, open_ = len(self._traffic.sent), len(self._traffic.open)
                self._tell(f"{index + 1}/{count} {' '.join(fault)}: {sent} sent, {open_} open")
                await asyncio.sleep(began + self._scenario.gap_seconds - time.monotonic())
                while len(self._traffic.open) > _MAX_OPEN_BURSTS * len(burst):
                    await asyncio.sleep(_POLL_SECONDS)
        await self._calm()

    async def _strike(self, fault: Fault) -> None:
        """Returns once the fault has begun."""
        blow, target = fault
        if blow is Blow.INTERRUPT:
            size, files = self._scenario.batch_files, self._traffic.files
            api = self._random.choice(self._scenario.apis)
            batch = make_batch(self._seed, len(files) // size, size, api)
            files.update({case.id: case for case in batch})
            await self._begin(self._batches.interrupt_and_finish(batch))
            return
        if target == EXECUTOR and blow is not Blow.JOIN and await self._strike_a_sender(blow):
            return
        await asyncio.sleep(self._random.uniform(*_LEAD_SECONDS))
        if target in (BROKER, DATABASE, POOLER):
            await self._begin(self._fleet.restart(blow, target))
        else:
            await self._begin(self._fleet.hit(blow, await self._fleet.take_any(target)))

    async def _strike_a_sender(self, blow: Blow) -> bool:
        """At the worst moment: the API has committed its write, and has not yet answered."""
        victim: Replica | None = None
        struck = asyncio.Event()

        async def trap(call: Call) -> None:
            nonlocal victim
            if victim := self._fleet.take(call.sender):
                self._books.trap = None
                await struck.wait()

        self._books.trap = trap
        try:
            while not victim and self._traffic.open:
                await asyncio.sleep(_POLL_SECONDS)
            if victim:
                await asyncio.sleep(self._random.uniform(*_TRAP_SECONDS))
                await self._begin(self._fleet.hit(blow, victim))
        finally:
            self._books.trap = None
            struck.set()
        return victim is not None

    async def _begin(self, fault: Coroutine[Any, Any, None]) -> None:
        self._lasting.create_task(fault)
        await asyncio.sleep(0)

    async def _calm(self) -> None:
        """Wait until nothing is left to deliver, since a late redelivery could still do harm."""
        since = time.monotonic()
        while time.monotonic() - since < _CALM_SECONDS:
            await asyncio.sleep(_CALM_SECONDS / 8)
            if not self._traffic.at_rest or self._books.in_hand or await self._fleet.behind():
                since = time.monotonic()
