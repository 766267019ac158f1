"""Chooses an intent's operation: from a confirmed choice, else by the LLM, else by search."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import bindparam, delete, select

from alfred_operator.planning.api_cache import Offer
from alfred_operator.planning.single_flight import Once
from alfred_operator.routing import Match, Source, choose_with_model
from alfred_shared.contracts.base_model import digest
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.messages.base import ModelCall
from alfred_shared.contracts.messages.commands import PlanStep
from alfred_shared.llm import ModelClient
from alfred_shared.storage.database import Database, shared
from alfred_shared.storage.memories import intent_key, recall
from alfred_shared.storage.tables.planning import model_choices

MAX_CANDIDATES = 5
CHOICE_SECONDS = 7 * 86_400
"""How long the LLM's choice for an intent is reused. It expires because nobody confirmed it."""
RIVAL_SHARE = 0.75
"""Another API's best match puts a choice in doubt if it scores this share of it."""

_RECALL = shared(
    select(model_choices.c.api, model_choices.c.operation).where(
        model_choices.c.key == bindparam("key"), model_choices.c.chosen_at >= bindparam("since")
    )
)
_LAPSE = shared(delete(model_choices).where(model_choices.c.chosen_at < bindparam("since")))


@dataclass(frozen=True)
class Chosen:
    by: Literal["remembered", "search", "model"]
    pick: tuple[Offer, str] | None = None
    candidates: tuple[Candidate, ...] = ()
    model_calls: tuple[ModelCall, ...] = ()


class Chooser:
    """Chooses from the intent and whether there is a document. It never sees document text."""

    def __init__(self, database: Database, model: ModelClient | None) -> None:
        self._database = database
        self._model = model
        self._keep = shared(database.insert(model_choices).on_conflict_do_nothing())
        self._asking: Once[str, Chosen] = Once()

    async def choose(self, step: PlanStep, offers: Sequence[Offer]) -> Chosen:
        if pick := await self._remembered(step, offers):
            return Chosen("remembered", pick)
        if self._model is None:
            return await _search(step, offers)
        return await self._by_model(self._model, step, offers)

    async def _remembered(
        self, step: PlanStep, offers: Sequence[Offer]
    ) -> tuple[Offer, str] | None:
        if not (key := intent_key(step.intent)):
            return None
        picks = []
        for offer in offers:
            name = (await recall(self._database, "route", offer.api, [key])).get(key)
            if isinstance(name, str) and offer.allows(step.actor, name):
                picks.append((offer, name))
        return picks[0] if len(picks) == 1 else None

    async def _by_model(
        self, model: ModelClient, step: PlanStep, offers: Sequence[Offer]
    ) -> Chosen:
        usable = {offer.api: offer.usable(step.actor) for offer in offers}
        key = digest([model.model, intent_key(step.intent), step.has_documents, usable])
        asked = False

        async def ask() -> Chosen:
            nonlocal asked
            asked = True
            try:
                return await self._recalled(key, offers) or await self._ask(
                    model, key, step, offers
                )
            finally:
                self._asking.forget(key)

        # The runs of a batch share one call, which only the first one's log counts.
        chosen = await self._asking.get(key, ask)
        return chosen if asked else replace(chosen, model_calls=())

    async def _recalled(self, key: str, offers: Sequence[Offer]) -> Chosen | None:
        since = time.time() - CHOICE_SECONDS
        for row in await self._database.fetch(_RECALL, {"key": key, "since": since}):
            return Chosen("model", _pick(offers, row.api, row.operation))
        return None

    async def _ask(
        self, model: ModelClient, key: str, step: PlanStep, offers: Sequence[Offer]
    ) -> Chosen:
        sources = {o.api: Source(await o.shared_index(), o.routable(step.actor)) for o in offers}
        choice = await choose_with_model(
            model, step.intent, sources, has_documents=step.has_documents
        )
        if choice.selected is None and not choice.nothing_fits:
            candidates = (await _search(step, offers)).candidates
            return Chosen("model", None, candidates, choice.model_calls)
        name, now = choice.selected.id if choice.selected else None, time.time()
        await self._database.execute(_LAPSE, {"since": now - CHOICE_SECONDS})
        row = {"key": key, "api": choice.api, "operation": name, "chosen_at": now}
        await self._database.execute(self._keep, row)
        return Chosen("model", _pick(offers, choice.api, name), (), choice.model_calls)


def _pick(offers: Sequence[Offer], api: str | None, name: str | None) -> tuple[Offer, str] | None:
    return next(((offer, name) for offer in offers if name and offer.api == api), None)


async def _search(step: PlanStep, offers: Sequence[Offer]) -> Chosen:
    matches: list[tuple[Offer, Match]] = []
    clear: list[tuple[Offer, Match]] = []
    for offer in offers:
        routing = (await offer.shared_index()).route(
            step.intent,
            MAX_CANDIDATES,
            allowed=offer.routable(step.actor),
            has_documents=step.has_documents,
        )
        matches += [(offer, match) for match in routing.candidates]
        clear += [(offer, m) for m in routing.candidates if m.operation == routing.selected]
    for offer, match in clear:
        rivals = (other.score for theirs, other in matches if theirs is not offer)
        if all(score < match.score * RIVAL_SHARE for score in rivals):
            return Chosen("search", (offer, match.operation.id))
    best = sorted(matches, key=lambda found: -found[1].score)[:MAX_CANDIDATES]
    return Chosen("search", None, tuple(_candidate(*found, len(offers) > 1) for found in best))


def _candidate(offer: Offer, match: Match, qualified: bool) -> Candidate:
    operation = match.operation
    kind = "Recipe" if operation.recipe else f"{operation.method} {operation.path}"
    return Candidate(
        value=f"{offer.api}:{operation.id}" if qualified else operation.id,
        label=f"{kind}: {operation.summary}" if operation.summary else kind,
        score=round(match.score, 3),
    )
