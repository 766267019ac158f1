"""Wires the operator."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Annotated, Any

from pydantic import Discriminator

from alfred_operator import inbound
from alfred_operator.awaited import while_awaited
from alfred_operator.handlers import Handlers
from alfred_operator.inbound.sources import DocumentFetcher
from alfred_operator.planning import RoutePlanner
from alfred_operator.runner import Runner
from alfred_operator.store.legacy_claims import convert_legacy_claims
from alfred_shared.contracts.messages.base import Message, Topic
from alfred_shared.contracts.messages.catalog import QueryCatalog
from alfred_shared.contracts.messages.commands import FetchDocuments, PlanStep, TakeTurn
from alfred_shared.contracts.messages.public import DecisionStored
from alfred_shared.contracts.messages.replies import AnyReply, DocumentsFetched
from alfred_shared.errors import Unavailable
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.periodic import every
from alfred_shared.runtime.service import Subscription, decoder
from alfred_shared.runtime.waits import report_wait
from alfred_shared.telemetry import metrics

NAME = "operator"
PURGE_SECONDS = 3600

Planning = FetchDocuments | PlanStep | TakeTurn | QueryCatalog


@asynccontextmanager
async def serve(context: Context) -> AsyncIterator[Sequence[Subscription[Any]]]:
    planner = RoutePlanner(context)
    await planner.start()
    await convert_legacy_claims(context.database, context.apis.loaded)
    runner = Runner(context, planner)
    handlers = Handlers(context.database, runner, context.settings.user_runs_per_minute)
    sources = DocumentFetcher(context.apis.config.document_sources, context.settings, context.blobs)

    async def fetch(command: FetchDocuments) -> Sequence[Message]:
        try:
            documents = tuple([await sources.fetch(each) for each in command.attachments])
        except Unavailable as outage:
            if outage.code != "source_unavailable" or not context.serving:
                raise
            # The sweep brings the command again. Waiting here would hold up the topic.
            metrics.RETRIES.labels(NAME, outage.code).inc()
            await report_wait("source_unavailable", outage.message)
            return ()
        return (DocumentsFetched(**command.ids(), documents=documents),)

    async def plan(command: Planning) -> Sequence[Message]:
        """Plan a step or chat turn. A redelivery is answered again; the run takes the first."""
        if isinstance(command, FetchDocuments):
            return await fetch(command)
        if isinstance(command, TakeTurn):
            return await while_awaited(runner.store, command, planner.take_turn(command))
        if isinstance(command, QueryCatalog):
            return (await planner.query(command),)
        return (await planner.plan(command),)

    planning = Annotated[Planning, Discriminator("type")]
    subscriptions: list[Subscription[Any]] = [
        Subscription(NAME, Topic.DECISIONS, decoder(DecisionStored), handlers.decision),
        Subscription(NAME, Topic.REPLIES, decoder(AnyReply), handlers.reply),
        Subscription(NAME, Topic.PLAN, decoder(planning), plan),
    ]
    async with AsyncExitStack() as chores:
        chores.push_async_callback(planner.aclose)
        if context.serving:
            subscriptions += inbound.subscriptions(context, sources, handlers.begin)
            await _start_chores(chores, context, runner, handlers)
        yield subscriptions
    with suppress(Unavailable):  # The sweep then publishes these runs once more.
        await runner.outbox.write_marks()


async def _start_chores(
    chores: AsyncExitStack, context: Context, runner: Runner, handlers: Handlers
) -> None:
    from alfred_operator.store.purge import purge
    from alfred_operator.store.sweep import count_waiting, sweep, take_up_running

    settings, database = context.settings, context.database
    if not settings.kafka:
        await take_up_running(database)

    async def sweep_and_count() -> None:
        await sweep(database, runner, handlers)
        await count_waiting(database)

    async def purge_old() -> None:
        await purge(database, context.blobs, time.time() - settings.keep_days * 86_400)

    await chores.enter_async_context(every(settings.sweep_seconds, sweep_and_count))
    await chores.enter_async_context(every(PURGE_SECONDS, purge_old, first=60))
