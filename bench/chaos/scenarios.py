"""How much is sent, and which faults strike. A seed always gives the same order of faults."""

from dataclasses import dataclass
from enum import StrEnum
from random import Random

from alfred.compose import PIPELINE
from bench.chaos.cases import KEYED, UNKEYED

OPERATOR, EXECUTOR = "operator", "executor"
BROKER, DATABASE, POOLER, API = "broker", "database", "pooler", "api"
COMMAND = "command"

TIMEOUT_SECONDS = 3
LEASE_MARGIN_SECONDS = 1
LEASE_SECONDS = TIMEOUT_SECONDS + LEASE_MARGIN_SECONDS
SESSION_SECONDS = 3


class Blow(StrEnum):
    KILL = "kill"
    """SIGKILL, or PostgreSQL's immediate shutdown. Then it is started again."""
    STOP = "stop"
    """An orderly shutdown. Then it is started again."""
    FREEZE = "freeze"
    """SIGSTOP until its lease and its Kafka session have run out."""
    JOIN = "join"
    """A new replica joins, and then an old one leaves for good."""
    INTERRUPT = "interrupt"
    """Ctrl-C in `alfred run --batch`. Then the same command is run again."""


Fault = tuple[Blow, str]
"""What strikes, and which service or server."""


@dataclass(frozen=True)
class Scenario:
    requests: int
    faults: tuple[Fault, ...]
    gap_seconds: float = 2.5
    """The least time from one fault to the next. They overlap, since most last longer."""
    limit_seconds: float = 900
    trouble_rate: float = 0.06
    """The share of calls at which the API misbehaves."""
    replicas: int = 2
    batch_files: int = 24
    apis: tuple[str, ...] = (KEYED, UNKEYED)
    cluster: bool = False
    """Three brokers with SCRAM, of which a fault strikes the leader, and PgBouncer."""

    def schedule(self, seed: int) -> list[Fault]:
        return Random(f"faults {seed}").sample(self.faults, len(self.faults))


def _each(blow: Blow, *targets: str, times: int = 1) -> tuple[Fault, ...]:
    return tuple((blow, target) for target in targets) * times


FULL = Scenario(
    requests=5000,
    faults=(
        *_each(Blow.KILL, *PIPELINE, times=6),
        *_each(Blow.KILL, OPERATOR, EXECUTOR, times=10),
        *_each(Blow.FREEZE, *PIPELINE),
        *_each(Blow.FREEZE, OPERATOR, EXECUTOR, times=2),
        *_each(Blow.JOIN, *PIPELINE),
        *_each(Blow.STOP, OPERATOR, EXECUTOR, BROKER, DATABASE),
        *_each(Blow.KILL, BROKER, DATABASE, DATABASE),
        *_each(Blow.INTERRUPT, COMMAND, times=4),
    ),
)

CLUSTER = Scenario(
    requests=1500,
    faults=(
        *_each(Blow.KILL, BROKER, times=3),
        *_each(Blow.STOP, BROKER),
        *_each(Blow.KILL, POOLER, DATABASE),
        *_each(Blow.KILL, OPERATOR, EXECUTOR, times=3),
        *_each(Blow.FREEZE, OPERATOR, EXECUTOR),
    ),
    gap_seconds=6,
    cluster=True,
)

SHORT = Scenario(
    requests=300,
    faults=(
        *_each(Blow.KILL, *PIPELINE, EXECUTOR, BROKER, DATABASE),
        *_each(Blow.FREEZE, OPERATOR, EXECUTOR),
        *_each(Blow.JOIN, EXECUTOR),
        *_each(Blow.INTERRUPT, COMMAND),
    ),
    gap_seconds=1,
    limit_seconds=400,
    trouble_rate=0.15,
)
