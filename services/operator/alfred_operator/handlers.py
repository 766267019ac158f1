"""The operator's handlers for requests, replies and decisions."""

import time
from collections.abc import Sequence

from pydantic import TypeAdapter
from sqlalchemy import bindparam, select
from structlog import get_logger

from alfred_operator.machine.advance import Decided, Requested
from alfred_operator.machine.transition import Move
from alfred_operator.runner import Runner
from alfred_operator.store.runs import AlreadyHandled, StoredRun
from alfred_shared.config.access import LOCAL, TOPIC, Actor
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.decisions import Decision, Resume, Retry, Start
from alfred_shared.contracts.messages.base import Message, Reply
from alfred_shared.contracts.messages.public import Attachment, DecisionStored, Result
from alfred_shared.contracts.messages.replies import CommandFailed
from alfred_shared.errors import Refused, Unauthorized, Unavailable
from alfred_shared.storage.database import Database
from alfred_shared.storage.rate_limits import RateLimiter, user_key
from alfred_shared.storage.tables.decisions import decisions
from alfred_shared.telemetry.tracing import save_trace

INTERNAL = Error(code="internal_error", message="The operator failed. Its log has the place.")
REUSED = Error(
    code="request_id_reused",
    message="This request_id belongs to a request with other content. Use a new one.",
)
RESERVED = Error(
    code="invalid_request",
    message="A request_id of the form @USER:ID belongs to a user of the gateway. Use another.",
)

_DECISION = select(decisions).where(decisions.c.id == bindparam("id"))


class Handlers:
    """Each handler publishes through the run's outbox, and returns once the broker has it."""

    def __init__(self, database: Database, runner: Runner, user_runs_per_minute: int) -> None:
        self._rates, self._user_runs = RateLimiter(database), user_runs_per_minute
        self._database = database
        self._runner = runner
        self._decision: TypeAdapter[Decision] = TypeAdapter(Decision)

    async def begin(
        self,
        request_id: str,
        correlation_id: str,
        start: Start,
        error: Error | None = None,
        attachments: tuple[Attachment, ...] = (),
    ) -> Sequence[Message]:
        """Start a run. A redelivery starts nothing, but repeats the result of a stopped run."""
        if request_id.startswith("@") and ":" in request_id:
            return (_refusal(request_id, correlation_id, RESERVED),)
        event = Requested(
            request_id, correlation_id, TOPIC, start, error, save_trace(), attachments
        )
        found = await self._runner.apply(request_id, event)
        if not isinstance(found, StoredRun):
            return ()
        if not event.repeats(found.run):
            return (_refusal(request_id, correlation_id, error or REUSED),)
        if found.run.pending is None:
            await self._runner.publish_again(found)
        else:
            await self._runner.publish_if_owed(found)
        return ()

    async def reply(self, reply: Reply) -> Sequence[Message]:
        """Apply a reply to its run. A redelivery changes nothing."""
        try:
            found = await self._runner.apply(reply.request_id, reply)
        except Unavailable:
            raise
        except Exception:
            # End the run as if the command had failed, so that nobody waits for it for ever.
            get_logger().exception("reply_not_applied")
            ids = reply.model_dump(include={"request_id", "correlation_id", "command_id"})
            found = await self._runner.apply(reply.request_id, CommandFailed(**ids, error=INTERNAL))
        if isinstance(found, StoredRun):
            await self._runner.publish_if_owed(found)
        return ()

    async def decision(self, pointer: DecisionStored) -> Sequence[Message]:
        """Apply a stored decision once. The message only names the row and has no authority."""
        rows = await self._database.fetch(_DECISION, {"id": pointer.decision_id})
        if not rows:
            raise Unauthorized("unknown_decision", "No stored decision has this id.")
        row = rows[0]
        if row.handled_at is not None:
            if stored := await self._runner.store.load(row.request_id):
                await self._runner.publish_if_owed(stored)
            return ()
        refusal: Error | None = None
        try:
            actor = Actor.model_validate_json(row.actor)
            decision = self._decision.validate_json(row.decision)
            if await self._act(row.id, row.request_id, row.correlation_id, actor, decision):
                return ()
        except AlreadyHandled:
            return ()
        except Refused as refused:
            refusal = Error.of(refused)
        except Unavailable:
            raise
        except Exception:
            get_logger().exception("decision_not_applied")
            refusal = INTERNAL
        await self._runner.store.stamp(row.id, time.time(), refusal)
        return ()

    async def _act(
        self, decision_id: str, request_id: str, correlation: str, actor: Actor, decision: Decision
    ) -> bool:
        """Apply the decision. Return whether it changed the run, which also marks it as handled."""
        runner = self._runner
        if isinstance(decision, Start):
            event = Requested(request_id, correlation, actor, decision, None, save_trace())
            found = await runner.apply(request_id, event, decision_id)
            if isinstance(found, StoredRun):
                if not event.repeats(found.run):
                    raise Refused(REUSED.code, REUSED.message)
                # Without a broker, the command was lost with the process that published it.
                await (runner.publish_again if found.run.pending else runner.publish_if_owed)(found)
            is_split_off = decision_id == request_id
            if isinstance(found, Move) and is_split_off and not actor.has(LOCAL, *TOPIC.roles):
                await self._rates.charge(user_key(actor.name), self._user_runs, 60)
            return isinstance(found, Move)
        if isinstance(decision, Resume | Retry):
            stored = await runner.store.load(request_id)
            if stored and stored.run.pending:
                await runner.publish_again(stored)
                return False
        found = await runner.apply(request_id, Decided(actor, decision), decision_id)
        if found is None:
            raise Refused("unknown_run", f"There is no run {request_id!r}.")
        return True


def _refusal(request_id: str, correlation_id: str, error: Error) -> Result:
    """Return a result of revision 0, which never stands for the run that owns the id."""
    return Result(
        request_id=request_id,
        correlation_id=correlation_id,
        status="rejected",
        feedback=error.message,
        error=error,
    )
