"""The transitions of a run."""

from dataclasses import dataclass, replace

from alfred_operator.machine.chat import hand_back, next_in_chat, open_chat
from alfred_operator.machine.claiming import follow_step
from alfred_operator.machine.decisions import decide
from alfred_operator.machine.replies import absorb, is_awaited, wait_on
from alfred_operator.machine.state import Run, Step
from alfred_operator.machine.step import proceed
from alfred_operator.machine.transition import Ending, Move, World
from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Error, digest
from alfred_shared.contracts.decisions import Start, Verdict
from alfred_shared.contracts.messages.base import Reply
from alfred_shared.contracts.messages.commands import AnyCommand, FetchDocuments
from alfred_shared.contracts.messages.public import Attachment
from alfred_shared.contracts.messages.replies import CommandDelayed


@dataclass(frozen=True, slots=True)
class Requested:
    request_id: str
    correlation_id: str
    actor: Actor
    start: Start
    error: Error | None = None
    """Why the request could not be taken in."""
    traceparent: str | None = None
    attachments: tuple[Attachment, ...] = ()
    """The documents, where some are still at their sources."""

    def content(self) -> str:
        asked = self.start.model_dump(mode="json", exclude_defaults=True)
        return digest([self.actor.name, asked, *(a.model_dump() for a in self.attachments)])

    def repeats(self, run: Run) -> bool:
        """Return whether this is the request that began `run`."""
        if self.content() == run.content:
            return True
        # Release 0.1.0 took the digest after it had fetched the documents.
        fetched = replace(self, start=self.start.but(documents=run.start.documents), attachments=())
        return bool(self.attachments) and fetched.content() == run.content


@dataclass(frozen=True, slots=True)
class Decided:
    actor: Actor
    decision: Verdict


@dataclass(frozen=True, slots=True)
class ClaimSettled:
    """The write that the run waits behind is no longer in flight."""


Event = Requested | Decided | ClaimSettled | Reply


def advance(run: Run | None, event: Event, world: World) -> Move | None:
    """Return the run's transition, or None if the event changes nothing. `run` is not mutated.

    Raises `Refused` for a decision that cannot be accepted, and `WriteUnderWay` for a
    cancellation that needs `world.stopped`.
    """
    if isinstance(event, Requested):
        return _begin(event, world) if run is None else None
    if run is None or (isinstance(event, Reply) and not is_awaited(run, event)):
        return None
    step = run.step.model_copy() if run.step else None
    move = Move(run.but(step=step, revision=run.revision + 1, lesson=None), world)
    if isinstance(event, CommandDelayed):
        if (ending := wait_on(move, event.wait)) is None:
            return None if move.run.waiting == run.waiting else move
    elif isinstance(event, ClaimSettled):
        if not (step and step.behind and run.status == "needs_input"):
            return None
        ending = None
    elif isinstance(event, Decided):
        ending = decide(move, event.actor, event.decision)
    else:
        ending = absorb(move, event)
    _go_on(move, ending)
    return move


def _begin(event: Requested, world: World) -> Move:
    start = event.start
    run = Run(
        id=event.request_id,
        correlation_id=event.correlation_id,
        traceparent=event.traceparent,
        created_at=world.now,
        actor=event.actor,
        start=start.but(history=()),
        content=event.content(),
        attachments=event.attachments,
        revision=1,
    )
    move = Move(run, world)
    move.note("requested", "through MCP" if start.by_assistant else "", event.actor.name)
    # A run that was split off from a chat has its operation, and needs no LLM.
    if start.conversation and world.has_model and not (start.operation or event.error):
        run.chat = open_chat(start)
    else:
        run.step = Step(operation=start.operation, args=start.args, pinned=bool(start.operation))
    _go_on(move, Ending("failed", event.error) if event.error else None)
    return move


def _go_on(move: Move, ending: Ending | None) -> None:
    """Advance the run until it issues a command, ends or waits for a person."""
    run = move.run
    while True:
        following = ending or _next(move)
        ending = None
        if following is None:
            continue
        if run.step:
            follow_step(move, following.status if isinstance(following, Ending) else "running")
        if not isinstance(following, Ending):
            move.issue(following)
            return
        if not (run.chat and run.step and hand_back(move, following)):
            move.stop(following)
            return


def _next(move: Move) -> AnyCommand | Ending | None:
    if move.run.attachments:
        return FetchDocuments(**move.ids(), attachments=move.run.attachments)
    return proceed(move) if move.run.step else next_in_chat(move)
