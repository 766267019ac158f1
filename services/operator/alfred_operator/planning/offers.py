"""Each API as its profile offers it, loaded once and off the event loop."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from alfred_operator.catalog import Catalog, OperationSummary, load_catalog
from alfred_operator.catalog.entries import unknown_operation
from alfred_operator.planning.checks import profile_faults
from alfred_operator.planning.once import Once
from alfred_operator.planning.routes import draft_route
from alfred_shared.access import Actor, may_use
from alfred_shared.apis import UNNAMED
from alfred_shared.config import MAX_FAULTS_SHOWN
from alfred_shared.config_checks import Faults
from alfred_shared.context import Context
from alfred_shared.errors import Refused, UsageError
from alfred_shared.profiles import Profile
from alfred_shared.routes import Route

if TYPE_CHECKING:
    from alfred_operator import routing

MAX_UNNAMED = 8


class Offer:
    def __init__(self, api: str, profile: Profile, catalog: Catalog, context: Context) -> None:
        self.api = api
        self.profile = profile
        self.catalog = catalog
        self._blobs = context.blobs
        self._routes: Once[tuple[str, bool], Route] = Once()
        self._index: Once[None, routing.Index] = Once()

    def has(self, name: str) -> bool:
        return name in self.profile.recipes or name in self.catalog

    def allows(self, actor: Actor, name: str) -> bool:
        return self.has(name) and may_use(actor, self.profile, name)

    def usable(self, actor: Actor) -> list[str]:
        """The recipes and operations that `actor` may use."""
        listed = self.profile.operations
        operations = (s.id for s in self.catalog.summaries) if listed is None else listed
        return [n for n in (*self.profile.recipes, *operations) if may_use(actor, self.profile, n)]

    def refusal(self, actor: Actor, name: str) -> Refused:
        """Why `allows` said no. It suggests only names that the actor may use."""
        if not self.has(name):
            return unknown_operation(name, self.usable(actor))
        if name in (*self.profile.recipes, *(self.profile.operations or ())):
            return Refused("not_permitted", f"Your roles do not permit {name}.")
        message = (
            f"{name} is not offered: the profile {self.api} does not list it under operations."
        )
        return Refused("not_permitted", message)

    def routable(self, actor: Actor) -> Callable[[str], bool]:
        """What an intent may lead to. A recipe takes the place of the operation it begins with."""
        profile = self.profile
        replaced = {call.id for name, call in self._leads.items() if may_use(actor, profile, name)}
        return lambda name: name not in replaced and may_use(actor, profile, name)

    async def route(self, name: str, has_documents: bool) -> Route:
        async def build() -> Route:
            drafted = await asyncio.to_thread(
                draft_route, self.api, self.profile, self.catalog, name, has_documents
            )
            for data in drafted.blobs.values():
                await self._blobs.put("schemas", data)
            return drafted.route

        return await self._routes.get((name, has_documents), build)

    async def index(self) -> "routing.Index":
        return await self._index.get(None, lambda: asyncio.to_thread(self._build_index))

    @cached_property
    def summaries(self) -> dict[str, OperationSummary]:
        """Of every operation and recipe. A recipe is told by its description and its lead call."""
        recipes = {
            name: replace(
                lead,
                id=name,
                summary=self.profile.recipes[name].description or lead.summary,
                description=f"{lead.summary} {lead.description}".strip(),
            )
            for name, lead in self._leads.items()
        }
        return recipes | {summary.id: summary for summary in self.catalog.summaries}

    @cached_property
    def _leads(self) -> dict[str, OperationSummary]:
        """Each recipe's first write: a read before it must not send a question to the recipe."""
        by_id = {summary.id: summary for summary in self.catalog.summaries}
        leads = {}
        for name, recipe in self.profile.recipes.items():
            calls = [by_id[call.operation] for call in recipe.calls]
            leads[name] = next(filter(self._writes, calls), calls[0])
        return leads

    def _writes(self, summary: OperationSummary) -> bool:
        stated = self.profile.policy(summary.id).write
        return summary.write if stated is None else stated

    def _build_index(self) -> "routing.Index":
        from alfred_operator import routing

        return routing.Index(
            routing.Operation(
                id=summary.id,
                method=summary.method,
                path=summary.path,
                summary=summary.summary,
                description=summary.description,
                tags=summary.tags,
                deprecated=summary.deprecated,
                parameters=summary.parameters,
                body=summary.body_properties,
                response=summary.response_schemas,
                recipe=summary.id in self.profile.recipes,
                write=self._writes(summary),
            )
            for summary in self.summaries.values()
        )


class Offers:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._named: Once[str, Offer] = Once()
        self._unnamed: Once[tuple[str, int], Offer] = Once(limit=MAX_UNNAMED)

    async def of(self, api: str) -> Offer:
        profile = await self._context.apis.profile(api)

        async def load() -> Offer:
            catalog = await asyncio.to_thread(checked_catalog, api, profile)
            return Offer(api, profile, catalog, self._context)

        if api.startswith(UNNAMED):
            # Nobody restarts a service because the file behind `--spec` was edited.
            return await self._unnamed.get((api, _modified(profile.spec)), load)
        return await self._named.get(api, load)

    async def in_play(self, api: str | None) -> list[Offer]:
        """The one that is named, else all that are configured."""
        names = self._context.apis.config.apis if api is None else (api,)
        if not names:
            raise Refused(
                "unknown_api", "No API is configured. Write a profile with `alfred init`."
            )
        return [await self.of(name) for name in names]


def checked_catalog(api: str, profile: Profile) -> Catalog:
    try:
        catalog = load_catalog(profile)
    except UsageError as error:
        if api.startswith(UNNAMED):
            raise
        key = {"bad_overlay": "overlay", "bad_tools": "tools"}.get(error.code, "spec")
        raise UsageError(error.code, f"apis.{api}.{key}: {error.message}") from error
    refuse_faults(api, profile_faults(profile, catalog))
    return catalog


def refuse_faults(api: str, faults: Faults) -> None:
    if found := [f"apis.{api}.{key}: {fault}" for key, fault in faults]:
        raise UsageError("bad_config", "; ".join(found[:MAX_FAULTS_SHOWN]))


def _modified(spec: str | None) -> int:
    try:
        return os.stat(spec or "").st_mtime_ns  # noqa: PTH116 - on every plan, and Path is slow
    except OSError:
        return 0
