"""Sends a write at most once, or again only under an idempotency key that still lives."""

import asyncio
import itertools
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import structlog

from alfred_executor.jobs.base import GivenUp, Job
from alfred_executor.transport.circuit_breaker import Patience, backoff
from alfred_executor.transport.classify_response import FINAL, IN_DOUBT, UNSENT, Kind, Verdict
from alfred_executor.transport.response_body import to_reply
from alfred_executor.writes.uncancellable import Shield, insist
from alfred_executor.writes.write_log import Claim, Ledger, Standing
from alfred_shared.contracts.calls import Outcome
from alfred_shared.contracts.messages.commands import ExecuteCall
from alfred_shared.contracts.messages.replies import CallFinished
from alfred_shared.errors import Refused
from alfred_shared.runtime.context import Context

Announce = Callable[[ExecuteCall, CallFinished], Awaitable[None]]

_MAX_POLL_SECONDS = 1.0
_ABANDONED = Verdict.of(
    Kind.UNCLEAR, "executor_stopped", "An executor stopped while it was sending this write."
)
_KEY_EXPIRED = Verdict.of(
    Kind.UNCLEAR, "key_expired", "The write is in doubt, and its idempotency key has expired."
)

log = structlog.get_logger()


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
        self, context: Context, ledger: Ledger, shield: Shield, announce: Announce
    ) -> None:
        self._context = context
        self._ledger = ledger
        self._shield = shield
        self._announce = announce
        self._margin = context.settings.lease_seconds

    async def execute(self, command: ExecuteCall, seal: str, job: Job) -> CallFinished:
        """Returns the recorded outcome. Raises `Unauthorized`, `Postponed` or `Refused`."""
        delivery = _Delivery(command, seal, job)
        patience = Patience(serving=self._context.serving, timeout=job.timeout)
        # The claim checks the release and the record too, so the usual write does not look first.
        look = not job.immediate
        while True:
            if look and (finished := await self._look(delivery)):
                return finished
            async with delivery.job.turn(patience, doubt=delivery.doubt):
                step = await self._shield.run(self._attempt(delivery), self._lease(delivery))
            if isinstance(step, CallFinished):
                return step
            if step:
                await patience.pause(step, doubt=delivery.doubt)
            look = True

    def _lease(self, delivery: _Delivery) -> float:
        return delivery.job.timeout + self._margin

    async def _look(self, delivery: _Delivery) -> CallFinished | None:
        """Wait out anybody else's claim. Returns the outcome, or None if the write is free."""
        for polls in itertools.count():
            standing = await self._ledger.standing(delivery.command.command_id, delivery.seal)
            if standing.finished:
                return standing.finished
            if standing.lease_left is not None and standing.lease_left >= 0:
                await asyncio.sleep(min(backoff(polls, _MAX_POLL_SECONDS), standing.lease_left))
            elif standing.lease_left is None or standing.age < delivery.job.resend_seconds:
                self._note_doubt(delivery, standing)
                break
            else:
                finished = await self._finished(delivery, _ABANDONED, "outcome_unknown")
                if await self._ledger.abandon(finished, standing.owner or ""):
                    log.warning("write_abandoned", api=delivery.command.call.api)
                    return finished
        return None

    def _note_doubt(self, delivery: _Delivery, standing: Standing | Claim) -> None:
        delivery.doubt = standing.doubt
        job = delivery.job
        if standing.doubt and standing.age >= job.resend_seconds and not isinstance(job, GivenUp):
            delivery.job = GivenUp(delivery.last or _KEY_EXPIRED)

    async def _attempt(self, delivery: _Delivery) -> CallFinished | Verdict | None:
        """Claim, send and record. A verdict means try again; None, that others have a say."""
        # Unique to the attempt, so that nothing an earlier one did can be mistaken for this one's.
        claimant = secrets.token_hex(12)
        claim, asked_at = await self._claim(delivery, claimant)
        if claim is None:
            return None
        self._note_doubt(delivery, claim)
        job = delivery.job
        # After standing still for half the lease, do not begin: others may be about to end it.
        not_after = asked_at + self._lease(delivery) / 2
        resend_until = asked_at - claim.age + job.resend_seconds
        try:
            deadline = min(not_after, resend_until) if claim.doubt else not_after
            verdict = await job.attempt(claim.base_url, deadline, doubt=claim.doubt)
        except Refused as refusal:
            verdict = Verdict.of(Kind.REFUSED, refusal.code, refusal.message)
        given_up = isinstance(job, GivenUp)
        delivery.doubt = claim.doubt or (verdict.kind in IN_DOUBT and not given_up)
        delivery.last = verdict
        may_resend = job.resend_seconds > 0 and time.time() + verdict.retry_after < resend_until
        again = not given_up and verdict.kind not in FINAL and (may_resend or not delivery.doubt)
        if again and await self._give_back(delivery, claimant, claim, verdict):
            return verdict
        return await self._record(delivery, claimant, verdict)

    async def _claim(self, delivery: _Delivery, claimant: str) -> tuple[Claim | None, float]:
        async def claim() -> tuple[Claim | None, float]:
            asked_at = time.time()
            claimed = await self._ledger.claim(
                delivery.command.command_id,
                delivery.seal,
                claimant,
                self._lease(delivery),
                take_over=delivery.job.resend_seconds > 0,
            )
            return claimed, asked_at

        # A claim whose answer was lost is still ours, but only under this same claimant.
        return await (insist(claim) if self._context.serving else claim())

    async def _give_back(
        self, delivery: _Delivery, claimant: str, claim: Claim, verdict: Verdict
    ) -> bool:
        never_sent = verdict.kind in UNSENT and not claim.sent_before
        return await insist(
            lambda: self._ledger.give_back(
                delivery.command.command_id,
                claimant,
                in_doubt=delivery.doubt,
                never_sent=never_sent,
            )
        )

    async def _record(
        self, delivery: _Delivery, claimant: str, verdict: Verdict
    ) -> CallFinished | None:
        unsuccessful: Outcome = "outcome_unknown" if delivery.doubt else "failed"
        outcome: Outcome = "succeeded" if verdict.kind is Kind.SUCCEEDED else unsuccessful
        finished = await self._finished(delivery, verdict, outcome)
        late = await insist(lambda: self._ledger.record(finished, claimant))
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
