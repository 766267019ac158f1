"""Answers the operator's planning commands."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import structlog

from alfred_operator.catalog.entries import unknown_operation
from alfred_operator.planning.api_cache import ApiCache, LoadedApi, refuse_faults
from alfred_operator.planning.checks import base_url_faults
from alfred_shared.config.access import ADMIN, Actor
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.messages.catalog import CatalogQueried, QueryCatalog
from alfred_shared.contracts.messages.commands import PlanStep, TakeTurn
from alfred_shared.contracts.messages.replies import StepPlanned, TurnTaken
from alfred_shared.errors import Refused
from alfred_shared.llm import open_model
from alfred_shared.runtime.context import Context

if TYPE_CHECKING:
    from alfred_operator.planning.choosing import Chooser
    from alfred_operator.planning.turns import Turns

log = structlog.get_logger()


class RoutePlanner:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._apis = ApiCache(context)
        self._model = open_model(context.settings)
        self.has_model = self._model is not None

    async def start(self) -> None:
        """When serving, read every spec now, so that a mistake shows at start with its key."""
        for api in self._context.apis.config.apis if self._context.serving else ():
            loaded = await self._apis.of(api)
            refuse_faults(api, base_url_faults(loaded.profile, loaded.catalog))
            for problem in loaded.catalog.problems:
                log.warning("spec_path_broken", api=api, path=problem.path, cause=problem.message)
            await loaded.shared_index()

    async def aclose(self) -> None:
        if self._model:
            await self._model.aclose()

    async def plan(self, step: PlanStep) -> StepPlanned:
        """Plan a step. Raises `Refused` for an unknown, forbidden or unusable API or operation."""
        if step.operation is not None:
            loaded, name = await self._pinned(step.actor, step.api, step.operation)
            return await _planned(step, loaded, name)
        apis = await self._apis.named_or_all(step.api)
        if not (open_to_actor := [loaded for loaded in apis if loaded.usable(step.actor)]):
            raise Refused("not_permitted", "No profile lists an operation that you may use.")
        chosen = await self._chooser.choose(step, open_to_actor)
        pick = chosen.pick or _by_type(step, open_to_actor, chosen.candidates)
        if pick is None or chosen.by == "search":
            await _refuse_withheld(step, pick[:1] if pick else apis)
        planned = await _planned(step, *pick) if pick else StepPlanned(**step.ids())
        return planned.but(
            chosen_by=chosen.by, candidates=chosen.candidates, model_calls=chosen.model_calls
        )

    async def take_turn(self, turn: TakeTurn) -> TurnTaken:
        """Run a chat turn. It writes only blobs, so a redelivery just asks the LLM again."""
        return await self._turns.take(turn, await self._apis.named_or_all(turn.api))

    async def query(self, query: QueryCatalog) -> CatalogQueried:
        from alfred_operator.planning.catalog_queries import answer_query

        return await answer_query(query, self._apis)

    async def _pinned(self, actor: Actor, api: str | None, name: str) -> tuple[LoadedApi, str]:
        for known in self._context.apis.config.apis if api is None else (api,):
            if name.startswith(f"{known}:"):
                # An operation's own id may have a colon too.
                loaded = await self._apis.of(known)
                api, name = known, name if loaded.has(name) else name[len(known) + 1 :]
                break
        return _only_api(await self._apis.named_or_all(api), actor, name), name

    @cached_property
    def _chooser(self) -> "Chooser":
        from alfred_operator.planning.choosing import Chooser

        return Chooser(self._context.database, self._model)

    @cached_property
    def _turns(self) -> "Turns":
        from alfred_operator.planning.turns import Turns

        if self._model is None:
            raise Refused("no_model", "A chat of several steps needs a model. Set ALFRED_LLM.")
        return Turns(self._context, self._model)


async def _planned(step: PlanStep, loaded: LoadedApi, name: str) -> StepPlanned:
    planned = StepPlanned(**step.ids(), route=await loaded.route(name, step.has_documents))
    if not step.intent.strip() or step.intent.strip() == name:
        return planned
    may_call = partial(loaded.allows, step.actor)
    return planned.but(reading=loaded.reader.read(step.intent, name, step.has_documents, may_call))


async def _refuse_withheld(step: PlanStep, apis: Sequence[LoadedApi]) -> None:
    """Raise `Refused` if the intent clearly asks for something that the actor has no role for."""
    for loaded in apis:
        if not (withheld := loaded.withheld(step.actor)):
            continue
        as_admin = loaded.routable(step.actor.but(roles=(ADMIN,)))
        index = await loaded.shared_index()
        meant = index.route(step.intent, 1, allowed=as_admin, has_documents=step.has_documents)
        if meant.selected and meant.selected.id in withheld:
            raise loaded.refusal(step.actor, meant.selected.id)


def _by_type(
    step: PlanStep, apis: Sequence[LoadedApi], candidates: Sequence[Candidate]
) -> tuple[LoadedApi, str] | None:
    """Return a recipe if the doubt is only between those that the document's type picks from."""
    best = {str(candidate.value) for candidate in candidates[:2]}
    for loaded in apis if step.has_documents and best else ():
        prefix = f"{loaded.api}:" * (len(apis) > 1)
        names = [n for n in loaded.profile.document_types.values() if prefix + n in best]
        if len(set(names)) == len(best):
            return loaded, names[0]
    return None


def _only_api(apis: Sequence[LoadedApi], actor: Actor, name: str) -> LoadedApi:
    allowing = [loaded for loaded in apis if loaded.allows(actor, name)]
    if len(allowing) == 1:
        return allowing[0]
    if allowing:
        forms = " or ".join(f"{loaded.api}:{name}" for loaded in allowing)
        raise Refused("ambiguous_operation", f"Several APIs offer {name}. Name one: {forms}.")
    for loaded in apis:
        if loaded.has(name):
            raise loaded.refusal(actor, name)
    raise unknown_operation(name, (usable for loaded in apis for usable in loaded.usable(actor)))
