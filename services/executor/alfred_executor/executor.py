"""Executes a released call or look-up and returns its reply."""

import asyncio
import contextlib
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import structlog

from alfred_executor.jobs.base import Api, GivenUp, Job
from alfred_executor.jobs.delayed_calls import DelayedCalls
from alfred_executor.jobs.http import Http, HttpJob, idempotency_key
from alfred_executor.jobs.python_tool import ToolJob
from alfred_executor.jobs.reads import read
from alfred_executor.lookups.resolver import Lookups
from alfred_executor.transport.circuit_breaker import CircuitBreaker, Postponed
from alfred_executor.transport.classify_response import Kind, Verdict
from alfred_executor.transport.response_body import ResponseBody, to_reply
from alfred_executor.writes.delivery import Interrupted, Writes
from alfred_executor.writes.write_log import WriteLog
from alfred_shared.contracts.calls import TOOL_METHOD, ApiCall
from alfred_shared.contracts.messages.base import Reply
from alfred_shared.contracts.messages.commands import ExecuteCall, LookUp
from alfred_shared.contracts.messages.replies import CallFinished
from alfred_shared.errors import Refused, Unauthorized
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.uncancellable import Uncancellable, retry_forever
from alfred_shared.storage.rate_limits import RateLimiter

_ANNOUNCE_SECONDS = 5.0

log = structlog.get_logger()


class Executor:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._uncancellable = Uncancellable()
        self._write_log = WriteLog(context.database)
        self._rates = RateLimiter(context.database)
        self._lookups = Lookups(context.database, context.blobs)
        self._delayed = DelayedCalls(context)
        self._http = Http(context, self._uncancellable)
        self._writes = Writes(context, self._write_log, self._uncancellable, self._announce)
        self._apis: dict[str, Api] = {}

    async def handle(self, command: ExecuteCall | LookUp) -> Sequence[Reply]:
        """Execute the command. A redelivered write returns its recorded outcome, once there is one.

        A command that is parked gets no reply now. It comes again when it is due.
        """
        seal = command.seal()
        try:
            return [await self._carry_out(command, seal)]
        except Interrupted:
            return []
        except Unauthorized:
            raise
        except Refused as refusal:
            cause = Verdict.of(Kind.REFUSED, refusal.code, refusal.message)
        except Postponed as postponed:
            if (final := await self._postpone(command, seal, postponed)) is None:
                return []
            cause = final
        if isinstance(command, LookUp):
            raise _refusal(cause)
        with contextlib.suppress(Interrupted):
            return [await self._execute(command, seal, GivenUp(cause))]
        return []

    async def fetch(self, base_url: str, call: ApiCall) -> ResponseBody:
        """Send a GET outside any run, and return its reply. Raises `Refused`."""
        _require_get(call)
        try:
            return await self._page(base_url, call)
        except Postponed as postponed:
            raise _refusal(postponed.verdict or Verdict(Kind.UNREACHABLE)) from None

    async def return_parked(self) -> None:
        await self._delayed.return_due(
            lambda: [name for name, api in self._apis.items() if api.breaker.crowded]
        )

    async def purge(self) -> None:
        await self._delayed.purge()

    async def close(self) -> None:
        await self._uncancellable.drain()
        await self._http.close()

    async def _carry_out(self, command: ExecuteCall | LookUp, seal: str) -> Reply:
        if isinstance(command, ExecuteCall):
            key = idempotency_key(command.command_id, seal) if command.call.write else None
            if command.call.endpoint.method == TOOL_METHOD:
                # Checking a tool's arguments runs its code already.
                await self._write_log.state(command.command_id, seal)
            return await self._execute(command, seal, await self._job(command.call, key))
        base_url = (await self._write_log.state(command.command_id, seal)).base_url
        if command.call.write:
            raise Refused("bad_profile", f"The look-up {command.name} must use a read.")
        return await self._lookups.look_up(command, base_url, partial(self._page, base_url))

    async def _execute(self, command: ExecuteCall, seal: str, job: Job) -> CallFinished:
        if command.call.write:
            return await self._writes.execute(command, seal, job)
        started = time.monotonic()
        base_url = (await self._write_log.state(command.command_id, seal)).base_url
        if isinstance(job, GivenUp):
            verdict = job.verdict
        else:
            verdict = await read(job, base_url, serving=self._context.serving)
        return CallFinished(
            **command.ids(),
            outcome="succeeded" if verdict.kind is Kind.SUCCEEDED else "failed",
            reply=await to_reply(verdict.body, self._context.blobs) if verdict.body else None,
            error=verdict.error,
            seconds=time.monotonic() - started,
        )

    async def _page(self, base_url: str, call: ApiCall) -> ResponseBody:
        verdict = await read(await self._job(call), base_url, serving=self._context.serving)
        if verdict.kind is not Kind.SUCCEEDED or verdict.body is None:
            raise _refusal(verdict)
        return verdict.body

    async def _job(self, call: ApiCall, key: str | None = None) -> Job:
        if self._context.read_only:
            _require_get(call)
        if call.api not in self._apis:
            profile, settings = await self._context.apis.profile(call.api), self._context.settings
            breaker = CircuitBreaker(
                width=min(
                    profile.concurrency or settings.api_concurrency, settings.api_concurrency
                ),
                backlog=settings.api_backlog,
                serving=self._context.serving,
                on_recovery=partial(self._delayed.wake, call.api),
            )
            # A command reserves one slot at a time, so that Ctrl-C leaves none to delay the next.
            reserving = contextlib.nullcontext() if self._context.serving else asyncio.Lock()
            self._apis.setdefault(call.api, Api(call.api, profile, breaker, self._rates, reserving))
        if call.endpoint.method == TOOL_METHOD:
            return ToolJob(self._apis[call.api], call)
        return HttpJob(self._http, self._apis[call.api], call, key)

    async def _postpone(
        self, command: ExecuteCall | LookUp, seal: str, postponed: Postponed
    ) -> Verdict | None:
        """Delay the command, or return the cause with which it is given up."""
        cause = postponed.verdict and replace(postponed.verdict, kind=Kind.REFUSED)
        if not self._context.serving:
            return cause
        await self._write_log.state(command.command_id, seal)
        waited = await self._delayed.park(command, postponed.seconds)
        if cause is None or cause.error is None:
            return None
        if waited < self._delayed.give_up_after:
            if not waited:
                log.warning("call_parked", api=command.call.api, cause=cause.error.code)
            return None
        await self._delayed.forget(command)
        message = f"Gave up after {waited / 3600:.3g} h. {cause.error.message}"
        return replace(cause, error=cause.error.but(message=message))

    async def _announce(self, command: ExecuteCall, finished: CallFinished) -> None:
        """Tell the operator of a late outcome, since no handler may be left to do so."""
        log.warning("late_outcome", api=command.call.api, outcome=finished.outcome)
        # Parked first: should the bus be down or stopped, the command comes again and is replayed.
        await retry_forever(lambda: self._delayed.park(command))
        with contextlib.suppress(Exception):
            async with asyncio.timeout(_ANNOUNCE_SECONDS):
                await self._context.bus.publish(finished)


def _require_get(call: ApiCall) -> None:
    if call.write or call.endpoint.method != "GET":
        raise Refused("read_only", f"{call.endpoint.operation_id} is not sent: this only reads.")


def _refusal(verdict: Verdict) -> Refused:
    if verdict.error is None:
        return Refused("lookup_failed", "The API sent no records.")
    return Refused(verdict.error.code, verdict.error.message)
