"""Applies events to stored runs: load, advance, save, publish."""

import asyncio
import time
from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace

from alfred_operator.machine.advance import Event, Requested, advance
from alfred_operator.machine.outcome import outcome_of
from alfred_operator.machine.recovery import WriteUnderWay
from alfred_operator.machine.result import result_of
from alfred_operator.machine.state import Run
from alfred_operator.machine.transition import Move, World
from alfred_operator.planning import RoutePlanner
from alfred_operator.store.outbox import Outbox, is_watched
from alfred_operator.store.runs import OtherClaims, Outdated, RunStore, StoredRun
from alfred_operator.store.write_stopper import stop_write
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.document_outcomes import first_stop
from alfred_shared.contracts.messages.base import Reply
from alfred_shared.contracts.messages.commands import PlanStep
from alfred_shared.contracts.messages.public import DecisionStored, Result
from alfred_shared.contracts.messages.replies import CommandDelayed, CommandFailed
from alfred_shared.errors import AlfredError, Refused
from alfred_shared.runtime.context import Context
from alfred_shared.storage.memories import recall
from alfred_shared.telemetry import metrics
from alfred_shared.telemetry.tracing import continue_trace

CACHED_RUNS = 2000
GRACE_SWEEPS = 6
PATIENCE_SECONDS = 10
"""For so long after a write's release, a repeat of it waits for the outcome without stopping."""


class Runner:
    def __init__(self, context: Context, planner: RoutePlanner) -> None:
        self._context = context
        self._planner = planner
        self.grace_seconds = GRACE_SWEEPS * context.settings.sweep_seconds
        self.store = RunStore(context.database, self.grace_seconds)
        self.outbox = Outbox(context.database, context.bus)
        self._recent: OrderedDict[str, Run] = OrderedDict()

    async def apply(
        self, request_id: str, event: Event, decision_id: str | None = None
    ) -> Move | StoredRun | None:
        """Apply the event and return the saved transition; without one, the run if it exists.

        The first try is optimistic: it assumes that a request is new, or that a reply's run is as
        this replica cached it. Saving checks the revision; on a mismatch the run is loaded.
        """
        run = self._recent.pop(request_id, None)
        if isinstance(event, Requested) or (run and isinstance(event, Reply)):
            with suppress(Outdated):
                presumed = None if isinstance(event, Requested) else run
                if move := await self._try(presumed, event, decision_id):
                    return move
        while True:
            stored = await self.store.load(request_id)
            run = stored.run if stored else None
            with suppress(Outdated):
                return await self._try(run, event, decision_id) or stored

    async def publish_again(self, stored: StoredRun) -> None:
        result = Result.model_validate_json(stored.result) if stored.result else None
        with continue_trace(stored.run.traceparent):
            await self.outbox.publish(stored.run, result)

    async def publish_if_owed(self, stored: StoredRun) -> None:
        """Publish the outbox unless it is marked: a crash may have followed the save."""
        if not (stored.published or self.outbox.has_published(stored.run)):
            await self.publish_again(stored)

    async def _try(self, run: Run | None, event: Event, decision_id: str | None) -> Move | None:
        world = await self._world(event.start.api if isinstance(event, Requested) else None, run)
        while (move := await self._advance(run, event, world)) is not None:
            if needed := move.needed - world.remembered.keys():
                database = self._context.database
                values = {
                    (kind, api, key): (await recall(database, kind, api, [key])).get(key)
                    for kind, api, key in needed
                }
                world = replace(world, remembered={**world.remembered, **values})
                if any(value is not None for value in values.values()):
                    continue
            if move.behind and abs(world.now - move.behind.since) < PATIENCE_SECONDS:
                await asyncio.sleep(max(0.05, abs(world.now - move.behind.since) / 4))
                world = replace(world, claims=(), now=time.time())
                continue
            shown = move.run.pending is None or is_watched(move.run)
            result = result_of(move) if shown else None
            try:
                await self.store.save(move, result, decision_id)
            except OtherClaims as other:
                world = replace(world, claims=other.claims)
                continue
            self._note(run, move)
            with continue_trace(move.run.traceparent):
                await self.outbox.publish(
                    move.run, result, command=not isinstance(event, CommandDelayed)
                )
                await self._announce(move)
            break
        return move

    async def _announce(self, move: Move) -> None:
        """Point at the runs that the transition stored. After a crash, the sweep finds them."""
        shared = move.run.correlation_id
        if move.starts:
            await self._context.bus.publish(
                *(
                    DecisionStored(request_id=i, correlation_id=shared, decision_id=i)
                    for i in move.starts
                )
            )

    async def _advance(self, run: Run | None, event: Event, world: World) -> Move | None:
        try:
            move = advance(run, event, world)
        except WriteUnderWay as write:
            stopped = await stop_write(self._context.database, write.command, write.error)
            move = advance(run, event, replace(world, stopped=stopped))
        command = move and move.run.pending
        if move is None or not (isinstance(command, PlanStep) and command.operation):
            return move
        # A pinned operation's route is cached, so it is not worth a trip through the broker.
        reply: Reply
        try:
            reply = await self._planner.plan(command)
        except Refused as refusal:
            reply = CommandFailed(**command.ids(), error=Error.of(refusal))
        except AlfredError:
            return move
        return advance(move.run.but(revision=move.run.revision - 1), reply, world)

    async def _world(self, api: str | None, run: Run | None) -> World:
        settings, apis = self._context.settings, self._context.apis
        if api := run.start.api if run else api:
            with suppress(Refused):  # The run reports it, at the step that needs the profile.
                await apis.profile(api)
        return World(
            now=time.time(),
            profiles=apis.loaded,
            has_model=self._planner.has_model,
            patience_seconds=settings.api_patience_hours * 3600,
            max_steps=settings.chat_max_steps,
            max_tokens=settings.chat_max_tokens,
        )

    def _note(self, before: Run | None, move: Move) -> None:
        run = move.run
        if run.pending is not None:
            self._recent[run.id] = run
            if len(self._recent) > CACHED_RUNS:
                self._recent.popitem(last=False)
            return
        metrics.RUNS.labels(run.status, "false" if run.asked else "true").inc()
        if (before is None or first_stop(before.audit) is None) and (outcome := outcome_of(run)):
            metrics.DOCUMENTS.labels(outcome).inc()
        if before is None or (before.pending and not before.asked):
            metrics.RUN_SECONDS.observe(move.world.now - run.created_at)
