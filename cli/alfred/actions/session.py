"""A command's access to runs, through in-process services or a deployment."""

import asyncio
import getpass
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from alfred.actions.select_api import chosen_profile
from alfred.compose import PIPELINE, started, subscribed
from alfred.terminal.output import say
from alfred_shared.bus import check_broker
from alfred_shared.config.access import LOCAL, Actor
from alfred_shared.config.settings import Settings, load_settings
from alfred_shared.contracts.decisions import Answer, Cancel, Decision, Retry, Start
from alfred_shared.contracts.fields import Document
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.public import DecisionStored, Result, Wait
from alfred_shared.contracts.reserved_pointers import SPLIT
from alfred_shared.errors import Refused, Unavailable
from alfred_shared.files.formats import read_document
from alfred_shared.runtime.context import Context, open_context
from alfred_shared.runtime.run_client import RunClient
from alfred_shared.telemetry.logs import configure_logging
from alfred_shared.telemetry.tracing import configure_tracing

OPERATOR_SECONDS = 60
"""How long an operator may take to pick up a decision."""
_CANCEL_AGAIN_SECONDS = 0.3
_INTERRUPTED = "the command was interrupted"


@dataclass(frozen=True)
class Session:
    context: Context
    run_client: RunClient
    actor: Actor
    _told: set[str] = field(default_factory=set)

    async def api_name(self, spec: str | None, base_url: str | None, api: str | None) -> str | None:
        """Return the API to use, or None to let the operator choose among those configured."""
        apis = self.context.apis
        if not (spec or base_url or api) and (apis.config.apis or self.context.settings.kafka):
            return None
        if api and not (spec or base_url) and self.context.settings.kafka:
            return api  # The deployment's profiles count, and this machine may not have them.
        name, profile = chosen_profile(apis.config, spec, base_url, api)
        return name or await apis.store(profile)

    async def document(self, path: Path) -> Document:
        data = await asyncio.to_thread(read_document, path)
        return await self.context.blobs.put_document(path.name, data)

    async def start(self, start: Start, request_id: str | None = None) -> Result:
        """Start the run. If it exists and Ctrl-C had cancelled it, take it up."""
        result = await self._follow(await self.run_client.start(self.actor, start, request_id))
        stopped = result.status == "cancelled" and result.error
        if (
            stopped
            and stopped.message.endswith(_INTERRUPTED)
            and not self.context.interrupted.is_set()
        ):
            return await self.decide(result.request_id, Retry())
        return result

    async def start_or_retry(self, start: Start, request_id: str) -> Result:
        """Start the run or, if an earlier command did and it is unfinished, see it through."""
        try:
            status = (await self.run_client.result(self.actor, request_id)).status
        except Refused:
            status = None
        if status in ("cancelled", "failed"):
            return await self.decide(request_id, Retry())
        return await self.start(start, request_id)

    async def decide(self, request_id: str, decision: Decision) -> Result:
        result = await self._follow(await self.run_client.decide(self.actor, request_id, decision))
        if isinstance(decision, Answer) and SPLIT in decision.values.values():
            for other in result.other_runs:
                await self.follow_other(other, again=False)
        return result

    async def follow_other(self, request_id: str, *, again: bool) -> Result:
        """Wait for one of a result's `other_runs`. With `again`, an earlier command left it."""
        if again and (start := await self.run_client.split_off(request_id)):
            return await self.start_or_retry(start, request_id)
        ids = dict.fromkeys(("request_id", "correlation_id", "decision_id"), request_id)
        return await self._follow(DecisionStored.model_validate(ids))

    async def _follow(self, stored: DecisionStored) -> Result:
        """Wait until the run is at rest. If the command is interrupted first, cancel the run."""
        await self._handled(stored)
        run = stored.request_id
        rest = asyncio.create_task(self.run_client.stopped(self.actor, run, self._tell))
        interrupted = asyncio.create_task(self.context.interrupted.wait())
        try:
            await asyncio.wait([rest, interrupted], return_when=asyncio.FIRST_COMPLETED)
            while not rest.done():
                # It is refused while a write is in flight, and a recipe may have more calls.
                with suppress(Refused):
                    cancel = Cancel(reason=_INTERRUPTED)
                    await self._handled(await self.run_client.decide(self.actor, run, cancel))
                await asyncio.wait([rest], timeout=_CANCEL_AGAIN_SECONDS)
            return rest.result()
        finally:
            rest.cancel()
            interrupted.cancel()

    def _tell(self, wait: Wait) -> None:
        if wait.reason not in self._told:
            self._told.add(wait.reason)
            say(f"Waiting. {wait.message} Ctrl-C stops safely.")

    async def _handled(self, stored: DecisionStored) -> None:
        try:
            await asyncio.wait_for(self.run_client.handled(stored), OPERATOR_SECONDS)
        except TimeoutError:
            message = (
                f"No operator has taken this up in {OPERATOR_SECONDS} s. It is stored and will be "
                f"acted on when one runs: see `alfred show {stored.request_id}`."
            )
            raise Unavailable("operator_unavailable", message) from None


def local_session(context: Context) -> Session:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        user = "unknown"
    return Session(context, RunClient(context), Actor(name=f"{LOCAL}:{user}", roles=(LOCAL,)))


def quiet_settings() -> Settings:
    settings = load_settings()
    if "log_level" not in settings.model_fields_set:
        settings = settings.model_copy(update={"log_level": "error"})
    configure_logging(settings)
    return settings


@asynccontextmanager
async def reading() -> AsyncIterator[Session]:
    """Open a session for a command that only reads runs."""
    async with open_context(quiet_settings(), serving=False) as context:
        yield local_session(context)


@asynccontextmanager
async def acting(prepare: Callable[[Context], None] | None = None) -> AsyncIterator[Session]:
    """Open a session that starts or decides runs. `prepare` is called before the bus starts."""
    settings = quiet_settings()
    configure_tracing(settings, "cli")
    names = () if settings.kafka else PIPELINE
    async with subscribed(settings, names, serving=False) as context:
        await check_broker(settings)
        session = local_session(context)
        if names:
            context.bus.watch(Topic.PROGRESS, session.run_client.hear)
        if prepare:
            prepare(context)
        async with started(context):
            yield session
