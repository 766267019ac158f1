"""Chooses an intent's operation: from a confirmed choice, else by the LLM, else by search."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import bindparam, delete, select

from alfred_operator.planning.api_cache import LoadedApi
from alfred_operator.planning.single_flight import SingleFlight
from alfred_operator.routing import Match, SearchableApi, choose_with_llm
from alfred_shared.contracts.base_model import digest
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.messages.base import ModelCall
from alfred_shared.contracts.messages.commands import PlanStep
from alfred_shared.errors import AlfredError, Refused, UsageError
from alfred_shared.llm import LlmDown, ModelClient
from alfred_shared.storage.database import Database, batched
from alfred_shared.storage.memories import intent_key, recall, wording_key
from alfred_shared.storage.tables.planning import model_choices

MAX_CANDIDATES = 5
CHOICE_SECONDS = 7 * 86_400
"""How long the LLM's choice for an intent is reused. It expires because nobody confirmed it."""
RIVAL_SHARE = 0.75
"""Another API's best match puts a choice in doubt if it scores this share of it."""

_RECALL = batched(
    select(model_choices.c.api, model_choices.c.operation).where(
        model_choices.c.key == bindparam("key"), model_choices.c.chosen_at >= bindparam("since")
    )
)
_LAPSE = batched(delete(model_choices).where(model_choices.c.chosen_at < bindparam("since")))


@dataclass(frozen=True)
class Chosen:
    by: Literal["remembered", "search", "model"]
    pick: tuple[LoadedApi, str] | None = None
    candidates: tuple[Candidate, ...] = ()
    model_calls: tuple[ModelCall, ...] = ()


class Chooser:
    """Chooses from the intent and whether there is a document. It never sees document text."""

    def __init__(self, database: Database, model: ModelClient | None) -> None:
        self._database = database
        self._model = model
        self._keep = batched(database.insert(model_choices).on_conflict_do_nothing())
        self._asking: SingleFlight[str, Chosen] = SingleFlight()

    async def choose(self, step: PlanStep, apis: Sequence[LoadedApi]) -> Chosen:
        if pick := await self._remembered(step, apis):
            return Chosen("remembered", pick)
        if self._model is None:
            return await _search(step, apis)
        try:
            return await self._by_model(self._model, step, apis)
        except UsageError:
            raise
        except AlfredError as error:
            # What the search finds still holds. Only a short outage is worth waiting for.
            found = await _search(step, apis)
            is_lasting = isinstance(error, Refused) and found.candidates
            if found.pick or is_lasting or isinstance(error, LlmDown):
                return found
            raise

    async def _remembered(
        self, step: PlanStep, apis: Sequence[LoadedApi]
    ) -> tuple[LoadedApi, str] | None:
        keys = [*filter(None, dict.fromkeys((wording_key(step.intent), intent_key(step.intent))))]
        picks = []
        for loaded in apis:
            known = await recall(self._database, "route", loaded.api, keys)
            name = next((known[key] for key in keys if key in known), None)
            if isinstance(name, str) and loaded.allows(step.actor, name):
                picks.append((loaded, name))
        return picks[0] if len(picks) == 1 else None

    async def _by_model(
        self, model: ModelClient, step: PlanStep, apis: Sequence[LoadedApi]
    ) -> Chosen:
        usable = {loaded.api: loaded.usable(step.actor) for loaded in apis}
        key = digest([model.model, intent_key(step.intent), step.has_documents, usable])
        asked = False

        async def ask() -> Chosen:
            nonlocal asked
            asked = True
            try:
                return await self._recalled(key, apis) or await self._ask(model, key, step, apis)
            finally:
                self._asking.forget(key)

        # The runs of a batch share one call, which only the first one's log counts.
        chosen = await self._asking.get(key, ask)
        return chosen if asked else replace(chosen, model_calls=())

    async def _recalled(self, key: str, apis: Sequence[LoadedApi]) -> Chosen | None:
        since = time.time() - CHOICE_SECONDS
        for row in await self._database.fetch(_RECALL, {"key": key, "since": since}):
            return Chosen("model", _pick(apis, row.api, row.operation))
        return None

    async def _ask(
        self, model: ModelClient, key: str, step: PlanStep, apis: Sequence[LoadedApi]
    ) -> Chosen:
        sources = {
            o.api: SearchableApi(await o.shared_index(), o.routable(step.actor), o.catalog.title)
            for o in apis
        }
        choice = await choose_with_llm(
            model, step.intent, sources, has_documents=step.has_documents
        )
        if choice.selected is None and not choice.nothing_fits:
            candidates = (await _search(step, apis)).candidates
            return Chosen("model", None, candidates, choice.model_calls)
        name, now = choice.selected.id if choice.selected else None, time.time()
        await self._database.execute(_LAPSE, {"since": now - CHOICE_SECONDS})
        row = {"key": key, "api": choice.api, "operation": name, "chosen_at": now}
        await self._database.execute(self._keep, row)
        return Chosen("model", _pick(apis, choice.api, name), (), choice.model_calls)


def _pick(
    apis: Sequence[LoadedApi], api: str | None, name: str | None
) -> tuple[LoadedApi, str] | None:
    return next(((loaded, name) for loaded in apis if name and loaded.api == api), None)


async def _search(step: PlanStep, apis: Sequence[LoadedApi]) -> Chosen:
    matches: list[tuple[LoadedApi, Match]] = []
    clear: list[tuple[LoadedApi, Match]] = []
    for loaded in apis:
        routing = (await loaded.shared_index()).route(
            step.intent,
            MAX_CANDIDATES,
            allowed=loaded.routable(step.actor),
            has_documents=step.has_documents,
        )
        matches += [(loaded, match) for match in routing.candidates]
        clear += [(loaded, m) for m in routing.candidates if m.operation == routing.selected]
    for loaded, match in clear:
        rivals = (other.score for theirs, other in matches if theirs is not loaded)
        if all(score < match.score * RIVAL_SHARE for score in rivals):
            return Chosen("search", (loaded, match.operation.id))
    best = sorted(matches, key=lambda found: -found[1].score)[:MAX_CANDIDATES]
    return Chosen("search", None, tuple(_candidate(*found, len(apis) > 1) for found in best))


def _candidate(loaded: LoadedApi, match: Match, qualified: bool) -> Candidate:
    operation = match.operation
    kind = "Recipe" if operation.recipe else f"{operation.method} {operation.path}"
    return Candidate(
        value=f"{loaded.api}:{operation.id}" if qualified else operation.id,
        label=f"{kind}: {operation.summary}" if operation.summary else kind,
        score=round(match.score, 3),
    )
