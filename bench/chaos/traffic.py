"""The outside world: a producer of requests, a reader of results, and a person who decides."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from random import Random

from alfred_shared.config.access import APPROVER, Actor
from alfred_shared.contracts.decisions import Approve, Cancel, Reject, Retry
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.public import WAITING, DeadLetter, Result
from alfred_shared.errors import Refused, Unavailable
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.run_client import RunClient
from alfred_shared.runtime.service import Record
from bench.chaos.cases import Case, Fate
from bench.chaos.judge import latest

_PERSON = Actor(name="accountant", roles=(APPROVER,))
_RETRY_SECONDS = 0.5
# Long enough that a write which did not wait for the person would show.
_THINKING_SECONDS = (0.3, 1.5)
# A run releases its write at about this revision, so cancellations come before, during and after.
_CANCEL_REVISIONS = (1, 3, 4, 4, 4)
_POLL_SECONDS = 0.05
_REPEAT_SECONDS = (0, 0, 0.2, 1, 5)


class Traffic:
    def __init__(self, context: Context, seed: int) -> None:
        self.sent: dict[str, Case] = {}
        self.open: set[str] = set()
        """The requests that have yet to come to rest."""
        self.results: dict[str, list[Result]] = {}
        self.dead_letters: list[DeadLetter] = []
        self.approvals: dict[str, float] = {}
        self._bus = context.bus
        self._client = RunClient(context)
        self._seed = seed
        self.files: dict[str, Case] = {}
        """The files of batches, by name. The command chooses their runs' ids."""
        self._deciding: set[str] = set()
        self._errands: set[asyncio.Task[None]] = set()

    @property
    def at_rest(self) -> bool:
        return not (self.open or self._errands)

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        self._bus.watch(Topic.RESULTS, self._hear_result)
        self._bus.watch(Topic.DEAD_LETTERS, self._hear_dead_letter)
        await self._bus.start()
        try:
            yield
        finally:
            for errand in self._errands:
                errand.cancel()
            await self._bus.stop()

    def send(self, cases: Sequence[Case]) -> None:
        for case in cases:
            self.sent[case.id] = case
            self.open.add(case.id)
            publish = partial(self._bus.publish_raw, Topic.REQUESTS, value=case.message, headers={})
            self._later(0, partial(publish, key=case.id))
            if case.fate in (Fate.CANCELLED, Fate.RETRIED):
                self._later(0, partial(self._cancel, case))
            if case.repeated:
                # With no key it may reach another replica, and race the first.
                key = case.id if case.fate is Fate.MALFORMED else None
                self._later(self._random(case).choice(_REPEAT_SECONDS), partial(publish, key=key))

    def _hear_dead_letter(self, record: Record) -> None:
        self.dead_letters.append(letter := DeadLetter.model_validate_json(record.value))
        self.open.discard(letter.key or "")

    def _hear_result(self, record: Record) -> None:
        self.hear(Result.model_validate_json(record.value))

    def hear(self, result: Result) -> None:
        if result.request_id not in self.sent:
            case = self.files[result.documents[0].name]
            self.sent[result.request_id] = replace(case, id=result.request_id)
        # Whole results would add up to collector pauses, and the API shares this process.
        result = result.but(fields={}, calls=(), documents=())
        self.results.setdefault(result.request_id, []).append(result)
        case = self.sent[result.request_id]
        to_decide = case.fate in (Fate.APPROVED, Fate.REJECTED) and result.status in WAITING
        if result is not latest(self.results[case.id]):
            return
        if case.fate is Fate.RETRIED and result.status == "cancelled":
            thinking = self._random(case).uniform(*_THINKING_SECONDS)
            self._later(thinking, partial(self._client.decide, _PERSON, case.id, Retry()))
        elif any(other.state == "sending" for q in result.questions for other in q.compared):
            self.open.add(case.id)  # It goes on by itself when its twin has an outcome.
        elif not (to_decide and result.plan_hash):
            self.open.discard(case.id)
        elif case.id not in self._deciding:
            self._deciding.add(case.id)
            thinking = self._random(case).uniform(*_THINKING_SECONDS)
            for _ in range(1 + case.repeated):
                self._later(thinking, partial(self._decide, case, result.plan_hash))

    async def _decide(self, case: Case, plan_hash: str) -> None:
        if case.fate is Fate.APPROVED:
            self.approvals.setdefault(case.id, time.time())
        decision = Approve(plan_hash=plan_hash) if case.fate is Fate.APPROVED else Reject()
        try:
            await self._client.decide(_PERSON, case.id, decision)
        except Unavailable as outage:
            # With only the broker down, the decision is stored, and Alfred has to find it.
            if outage.code != "broker_unavailable":
                raise

    async def _cancel(self, case: Case) -> None:
        revision = self._random(case).choice(_CANCEL_REVISIONS)
        while True:
            with suppress(Refused):  # It is no run yet.
                run = await self._client.result(_PERSON, case.id)
                if run.revision >= revision or run.status != "running":
                    await self._client.decide(_PERSON, case.id, Cancel())
                    return
            await asyncio.sleep(_POLL_SECONDS)

    def _later(self, seconds: float, errand: Callable[[], Awaitable[object]]) -> None:
        async def insist() -> None:
            await asyncio.sleep(seconds)
            while True:
                with suppress(Unavailable):
                    await errand()
                    return
                await asyncio.sleep(_RETRY_SECONDS)

        task = asyncio.create_task(insist())
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)

    def _random(self, case: Case) -> Random:
        return Random(f"{self._seed} {case.id}")
