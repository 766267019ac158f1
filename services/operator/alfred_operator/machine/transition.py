"""A transition while it is built: the run's next state, and what to store with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from alfred_operator.machine.claims import Claim, State
from alfred_operator.machine.state import Run, Step
from alfred_shared.config.profiles import Profile
from alfred_shared.contracts.base_model import Error, Json, digest
from alfred_shared.contracts.calls import tenant_key
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.messages.commands import AnyCommand
from alfred_shared.contracts.messages.public import WAITING, AuditEntry, Status
from alfred_shared.contracts.messages.replies import CallFinished
from alfred_shared.contracts.review import Change
from alfred_shared.contracts.routes import Route
from alfred_shared.errors import Refused
from alfred_shared.storage.memories import Kind

ALFRED = "alfred"


@dataclass(frozen=True, slots=True)
class World:
    """The inputs of a transition besides the run and the event."""

    now: float
    profiles: Mapping[str, Profile]
    has_model: bool = False
    patience_seconds: float = 86_400
    """How long a run waits for a document source."""
    max_steps: int = 12
    max_tokens: int = 200_000
    stopped: CallFinished | None = None
    """The outcome of the write that the first try at a cancellation asked to stop."""
    remembered: Mapping[tuple[Kind, str, str], Json] = field(default_factory=dict)
    """The value or None for each of `Move.needed` of an earlier try."""
    claims: tuple[Claim, ...] = ()
    """Those that the transition's search finds. The first try assumes that there are none."""


@dataclass(frozen=True, slots=True)
class Memory:
    kind: Kind
    api: str
    key: str
    value: Json
    confirmed_by: str


@dataclass(frozen=True, slots=True)
class Ending:
    """The status with which a step ends or waits for a person."""

    status: Status
    error: Error | None = None
    questions: tuple[Question, ...] = ()


@dataclass(slots=True)
class Move:
    run: Run
    world: World
    base_url: str | None = None
    """Set when the pending command is to be released to the executor."""
    needed: set[tuple[Kind, str, str]] = field(default_factory=set)
    """The memories that it depends on. Where one exists, the runner tries again with it."""
    searched: set[str] = field(default_factory=set)
    """Keys of claims. Unless `world.claims` is what they find, the transition is tried again."""
    searched_legacy: set[str] = field(default_factory=set)
    taken: list[Claim] = field(default_factory=list)
    restated: dict[str, State | None] = field(default_factory=dict)
    """The new state of claims, by id. None frees one."""
    behind: Claim | None = None
    """The write in flight that the run waits for."""
    memories: list[Memory] = field(default_factory=list)
    starts: dict[str, Start] = field(default_factory=dict)
    """More runs to start, by request id."""

    @property
    def step(self) -> Step:
        assert self.run.step is not None
        return self.run.step

    @property
    def route(self) -> Route:
        assert self.step.route is not None
        return self.step.route

    @property
    def profile(self) -> Profile:
        if profile := self.world.profiles.get(self.route.api):
            return profile
        raise Refused("unknown_api", f"The API {self.route.api!r} is no longer configured.")

    @property
    def target(self) -> str:
        return self.profile.base_url or self.route.base_url

    @property
    def tenant(self) -> str:
        return tenant_key(self.target, self.profile.parameters)

    def recall(self, kind: Kind, key: str) -> Json:
        self.needed.add(memory := (kind, self.route.api, key))
        return self.world.remembered.get(memory)

    def note(
        self, event: str, detail: str = "", by: str = ALFRED, changes: tuple[Change, ...] = ()
    ) -> None:
        entry = AuditEntry(at=self.world.now, event=event, by=by, detail=detail, changes=changes)
        self.run.audit = (*self.run.audit, entry)

    def ids(self) -> dict[str, Any]:
        """Return the ids of the next command.

        The time of creation is part of them because they become idempotency keys, and two
        installations may well both have a request "1".
        """
        run = self.run
        run.issued += 1
        return {
            "request_id": run.id,
            "correlation_id": run.correlation_id,
            "command_id": f"{digest([run.id, run.created_at])[:32]}-{run.issued}",
        }

    def issue(self, command: AnyCommand) -> None:
        self._become("running")
        self.run.pending = command

    def stop(self, ending: Ending) -> None:
        self._become(ending.status)
        run = self.run
        run.error, run.questions = ending.error, ending.questions
        if ending.status in WAITING:
            run.asked = True
        self.note(ending.status, ending.error.code if ending.error else "")

    def _become(self, status: Status) -> None:
        run = self.run
        run.status, run.pending, run.error = status, None, None
        run.questions, run.waiting = (), None
