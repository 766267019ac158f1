"""Sends a write at most once, or again only under an idempotency key that still lives."""

import asyncio
import itertools
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import structlog

from alfred_executor.jobs.base import GivenUp, Job
from alfred_executor.transport.circuit_breaker import RetryBudget
from alfred_executor.transport.classify_response import (
    FINAL,
    IN_DOUBT,
    STALLED,
    UNSENT,
    Kind,
    Verdict,
)
from alfred_executor.transport.response_body import to_reply
from alfred_executor.writes.write_log import Lease, WriteLog, WriteState
from alfred_shared.contracts.calls import Outcome
from alfred_shared.contracts.messages.commands import ExecuteCall
from alfred_shared.contracts.messages.replies import CallFinished
from alfred_shared.errors import Refused
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.retry import backoff
from alfred_shared.runtime.uncancellable import Uncancellable, retry_forever

Announce = Callable[[ExecuteCall, CallFinished], Awaitable[None]]

_MAX_POLL_SECONDS = 1.0
_ABANDONED = Verdict.of(
    Kind.UNCLEAR, "executor_stopped", "An executor stopped while it was sending this write."
)
_KEY_EXPIRED = Verdict.of(
    Kind.UNCLEAR, "key_expired", "The write is in doubt, and its idempotency key has expired."
)

log = structlog.get_logger()


class Interrupted(Exception):
    """The process was told to stop, so the write was left as it is."""


@dataclass
class _Delivery:
    command: ExecuteCall
    seal: str
    job: Job
    doubt: bool = False
    last: Verdict | None = None
    started: float = field(default_factory=time.monotonic)


class Writes:
    def __init__(
        self,
        context: Context,
        write_log: WriteLog,
        uncancellable: Uncancellable,
        announce: Announce,
    ) -> None:
        self._context = context
        self._write_log = write_log
        self._uncancellable = uncancellable
        self._announce = announce
        self._margin = context.settings.lease_seconds

    async def execute(self, command: ExecuteCall, seal: str, job: Job) -> CallFinished:
        """Send the write and return its outcome.

        Raises `Unauthorized`, `Postponed`, `Refused` or `Interrupted`.
        """
        delivery = _Delivery(command, seal, job)
        budget = RetryBudget(serving=self._context.serving, timeout=job.timeout)
        # The lease checks the release and the record too, so the usual write does not look first.
        look = not job.immediate
        while True:
            if look and (finished := await self._await_others(delivery)):
                return finished
            async with delivery.job.turn(budget, doubt=delivery.doubt):
                if self._context.interrupted.is_set():
                    raise Interrupted
                step = await self._uncancellable.run(
                    self._attempt(delivery), self._lease_seconds(delivery)
                )
            if isinstance(step, CallFinished):
                return step
            if step:
                await budget.pause(step, doubt=delivery.doubt)
            look = True

    def _lease_seconds(self, delivery: _Delivery) -> float:
        return delivery.job.timeout + self._margin

    async def _await_others(self, delivery: _Delivery) -> CallFinished | None:
        """Wait for another holder's lease to end. Return the outcome, if there is one."""
        for polls in itertools.count():
            state = await self._write_log.state(delivery.command.command_id, delivery.seal)
            if state.finished:
                return state.finished
            if state.lease_left is not None and state.lease_left >= 0:
                await asyncio.sleep(min(backoff(polls, _MAX_POLL_SECONDS), state.lease_left))
            elif state.lease_left is None or state.age < delivery.job.resend_seconds:
                self._note_doubt(delivery, state)
                break
            else:
                finished = await self._finished(delivery, _ABANDONED, "outcome_unknown")
                if await self._write_log.abandon(finished, state.owner or ""):
                    log.warning("write_abandoned", api=delivery.command.call.api)
                    return finished
        return None

    def _note_doubt(self, delivery: _Delivery, state: WriteState | Lease) -> None:
        delivery.doubt = state.doubt
        job = delivery.job
        if state.doubt and state.age >= job.resend_seconds and not isinstance(job, GivenUp):
            delivery.job = GivenUp(delivery.last or _KEY_EXPIRED)

    async def _attempt(self, delivery: _Delivery) -> CallFinished | Verdict | None:
        """Lease, send and record. Return a verdict to retry, or None if another took over."""
        # Unique to the attempt, so that nothing an earlier one did can be mistaken for this one's.
        holder = secrets.token_hex(12)
        lease, asked_at = await self._acquire(delivery, holder)
        if lease is None:
            return None
        self._note_doubt(delivery, lease)
        job = delivery.job
        # Do not begin once half the lease has passed: others may be about to end it.
        not_after = asked_at + self._lease_seconds(delivery) / 2
        resend_until = asked_at - lease.age + job.resend_seconds
        try:
            deadline = min(not_after, resend_until) if lease.doubt else not_after
            if self._context.interrupted.is_set() and not isinstance(job, GivenUp):
                verdict = STALLED
            else:
                verdict = await job.attempt(lease.base_url, deadline, doubt=lease.doubt)
        except Refused as refusal:
            verdict = Verdict.of(Kind.REFUSED, refusal.code, refusal.message)
        given_up = isinstance(job, GivenUp)
        delivery.doubt = lease.doubt or (verdict.kind in IN_DOUBT and not given_up)
        delivery.last = verdict
        may_resend = job.resend_seconds > 0 and time.time() + verdict.retry_after < resend_until
        again = not given_up and verdict.kind not in FINAL and (may_resend or not delivery.doubt)
        if again and await self._give_back(delivery, holder, lease, verdict):
            return verdict
        return await self._record(delivery, holder, verdict)

    async def _acquire(self, delivery: _Delivery, holder: str) -> tuple[Lease | None, float]:
        async def acquire() -> tuple[Lease | None, float]:
            asked_at = time.time()
            leased = await self._write_log.acquire(
                delivery.command.command_id,
                delivery.seal,
                holder,
                self._lease_seconds(delivery),
                take_over=delivery.job.resend_seconds > 0,
            )
            return leased, asked_at

        # A lease whose answer was lost is still ours, but only under this same holder.
        return await (retry_forever(acquire) if self._context.serving else acquire())

    async def _give_back(
        self, delivery: _Delivery, holder: str, lease: Lease, verdict: Verdict
    ) -> bool:
        never_sent = verdict.kind in UNSENT and not lease.sent_before
        return await retry_forever(
            lambda: self._write_log.give_back(
                delivery.command.command_id,
                holder,
                in_doubt=delivery.doubt,
                never_sent=never_sent,
            )
        )

    async def _record(
        self, delivery: _Delivery, holder: str, verdict: Verdict
    ) -> CallFinished | None:
        unsuccessful: Outcome = "outcome_unknown" if delivery.doubt else "failed"
        outcome: Outcome = "succeeded" if verdict.kind is Kind.SUCCEEDED else unsuccessful
        finished = await self._finished(delivery, verdict, outcome)
        late = await retry_forever(lambda: self._write_log.record(finished, holder))
        if late is None:
            return None
        if late and outcome != "outcome_unknown":
            await self._announce(delivery.command, finished)
        return finished

    async def _finished(
        self, delivery: _Delivery, verdict: Verdict, outcome: Outcome
    ) -> CallFinished:
        error = verdict.error
        if error and outcome == "outcome_unknown" and verdict.kind not in IN_DOUBT:
            error = error.but(message=f"An earlier attempt may have been written. {error.message}")
        return CallFinished(
            **delivery.command.ids(),
            outcome=outcome,
            reply=await to_reply(verdict.body, self._context.blobs) if verdict.body else None,
            error=error,
            seconds=time.monotonic() - delivery.started,
        )
