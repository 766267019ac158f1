"""The replicas and servers, and the faults that strike them. It restarts as a supervisor would."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from random import Random
from signal import SIGCONT, SIGSTOP

from prometheus_client.parser import text_string_to_metric_families

from bench.chaos.judge import Strike
from bench.chaos.scenarios import DATABASE, LEASE_SECONDS, POOLER, SESSION_SECONDS, Blow
from tools.infra import Server
from tools.kafka_cluster import KafkaCluster
from tools.stack import Replica, Stack

TOKEN = "CHAOS_TOKEN"
"""Each replica has its name for a token, so that the API's log tells who sent a call."""

FAILOVER_SECONDS = 25
"""A cluster's leader stays down at least this long, so that the others must do its work."""

_LAG = "alfred_consumer_lag"
_POLL_SECONDS = 0.2
_STOP_SECONDS = 60
_DOWN_SECONDS = (0.5, LEASE_SECONDS + 1)
_FROZEN_SECONDS = (SESSION_SECONDS + LEASE_SECONDS + 1, SESSION_SECONDS + LEASE_SECONDS + 6)

Servers = Mapping[str, Server | KafkaCluster]


def name_of(replica: Replica) -> str:
    return replica.log.stem


class Fleet:
    """`commands` replace `alfred serve NAME`, by service."""

    def __init__(
        self,
        stack: Stack,
        servers: Servers,
        seed: int,
        commands: Mapping[str, Sequence[str]],
    ) -> None:
        self.strikes: list[Strike] = []
        self.mishaps: list[str] = []
        self._stack = stack
        self._commands = commands
        self._servers = servers
        self._restarting = {name: asyncio.Lock() for name in {*map(_target, servers)}}
        self._random = Random(f"fleet {seed}")
        self._members: list[Replica] = []
        # Those that serve, and that no fault is busy with.
        self._free: list[Replica] = []

    async def add(self, service: str) -> None:
        self._stack.env[TOKEN] = f"{service}-{len(self._stack.of(service)) + 1}"
        replica = self._stack.add(service, self._commands.get(service, ()))
        self._members.append(replica)
        await self._bring_up(replica)

    async def take_any(self, service: str) -> Replica:
        while not (free := [replica for replica in self._free if replica.name == service]):
            await asyncio.sleep(_POLL_SECONDS)
        self._free.remove(victim := self._random.choice(free))
        return victim

    def take(self, name: str) -> Replica | None:
        victim = next((replica for replica in self._free if name_of(replica) == name), None)
        if victim:
            self._free.remove(victim)
        return victim

    async def hit(self, blow: Blow, victim: Replica) -> None:
        """Strike a replica that was taken. Returns when it, or its successor, serves again."""
        if not victim.running:
            self.mishaps.append(f"{name_of(victim)} ended by itself")
        start = time.time()
        if blow is Blow.JOIN:
            await self.add(victim.name)
            self._note(blow, victim, start)
            self._members.remove(victim)
            await self._stop(victim)
            return
        if blow is Blow.FREEZE:
            victim.send(SIGSTOP)
            await asyncio.sleep(self._random.uniform(*_FROZEN_SECONDS))
            victim.send(SIGCONT)
            self._note(blow, victim, start, lingers=1)
        elif blow is Blow.KILL:
            victim.kill()
            self._note(blow, victim, start, lingers=1)
            victim.start()
        else:
            await self._stop(victim)
            victim.start()
        await self._bring_up(victim)

    async def restart(self, blow: Blow, name: str) -> None:
        server = self._servers[name]
        async with self._restarting[_target(name)]:
            start = time.time()
            await asyncio.to_thread(server.kill if blow is Blow.KILL else server.stop)
            if isinstance(server, KafkaCluster):
                await asyncio.sleep(FAILOVER_SECONDS)
            await asyncio.sleep(self._random.uniform(*_DOWN_SECONDS))
            await asyncio.to_thread(server.start)
            self.strikes.append(Strike(blow, _target(name), name, start, time.time()))

    async def behind(self) -> list[str]:
        """What keeps each replica from being ready, with nothing left to consume."""
        found = [(name_of(r), await asyncio.to_thread(_unfinished, r)) for r in self._members]
        return [f"{name}: {cause}" for name, cause in found if cause]

    async def _stop(self, victim: Replica) -> None:
        start = time.time()
        await asyncio.to_thread(victim.stop, _STOP_SECONDS)
        if time.time() - start >= _STOP_SECONDS:
            self.mishaps.append(f"{name_of(victim)} did not end on SIGTERM")
        self._note(Blow.STOP, victim, start)

    async def _bring_up(self, replica: Replica) -> None:
        started = time.time()
        while not await asyncio.to_thread(replica.ready):
            if not replica.running:
                # A service does not start without its database. Nothing else may end it.
                if not self._database_was_down(started):
                    self.mishaps.append(f"{name_of(replica)} ended by itself")
                async with self._restarting[DATABASE]:
                    started = time.time()
                    replica.start()
            await asyncio.sleep(_POLL_SECONDS)
        self._free.append(replica)

    def _database_was_down(self, since: float) -> bool:
        ends = (strike.end for strike in self.strikes if strike.target == DATABASE)
        return self._restarting[DATABASE].locked() or any(end >= since for end in ends)

    def _note(self, blow: Blow, victim: Replica, start: float, lingers: float = 0) -> None:
        """`lingers` allows for a call that is on its way, which the API logs a moment later."""
        self.strikes.append(
            Strike(blow, victim.name, name_of(victim), start, time.time() + lingers)
        )


def _target(server: str) -> str:
    """Return what the services miss while this server is down."""
    return DATABASE if server == POOLER else server


def _unfinished(replica: Replica) -> str | None:
    try:
        status, faults = replica.get("/readyz")
        metrics = replica.get("/metrics")[1]
    except OSError:
        return "it does not answer" if replica.running else "it ended by itself"
    if status != 200:
        return faults.strip()
    lines = "\n".join(line for line in metrics.splitlines() if line.startswith(_LAG))
    lag = sum(s.value for family in text_string_to_metric_families(lines) for s in family.samples)
    return f"{lag:.0f} records behind" if lag else None
