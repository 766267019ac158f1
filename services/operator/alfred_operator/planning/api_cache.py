"""Loads each API's profile and catalog once, off the event loop."""

import asyncio
import os
from typing import TYPE_CHECKING

from alfred_operator.catalog import Catalog, load_catalog
from alfred_operator.catalog.entries import unknown_operation
from alfred_operator.planning.allowed_operations import AllowedOperations
from alfred_operator.planning.checks import profile_faults
from alfred_operator.planning.routes import draft_route
from alfred_operator.planning.single_flight import SingleFlight
from alfred_shared.config.access import Actor
from alfred_shared.config.apis import UNNAMED
from alfred_shared.config.checks import Faults
from alfred_shared.config.loader import MAX_FAULTS_SHOWN
from alfred_shared.config.profiles import Profile
from alfred_shared.contracts.routes import Route
from alfred_shared.errors import Refused, UsageError
from alfred_shared.runtime.context import Context

if TYPE_CHECKING:
    from alfred_operator import routing

MAX_UNNAMED = 8


class LoadedApi(AllowedOperations):
    def __init__(self, api: str, profile: Profile, catalog: Catalog, context: Context) -> None:
        super().__init__(profile, catalog, api)
        self._blobs = context.blobs
        self._routes: SingleFlight[tuple[str, bool], Route] = SingleFlight()
        self._index: SingleFlight[None, routing.Index] = SingleFlight()

    def refusal(self, actor: Actor, name: str) -> Refused:
        """Return the error for a name that `allows` rejects. It suggests only permitted names."""
        if not self.has(name):
            return unknown_operation(name, self.usable(actor))
        if name in (*self.profile.recipes, *(self.profile.operations or ())):
            return Refused("not_permitted", f"Your roles do not permit {name}.")
        message = (
            f"{name} is not offered: the profile {self.api} does not list it under operations."
        )
        return Refused("not_permitted", message)

    async def route(self, name: str, has_documents: bool) -> Route:
        async def build() -> Route:
            drafted = await asyncio.to_thread(
                draft_route, self.api, self.profile, self.catalog, name, has_documents
            )
            for data in drafted.blobs.values():
                await self._blobs.put("schemas", data)
            return drafted.route

        return await self._routes.get((name, has_documents), build)

    async def shared_index(self) -> "routing.Index":
        return await self._index.get(None, lambda: asyncio.to_thread(self.index))


class ApiCache:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._named: SingleFlight[str, LoadedApi] = SingleFlight()
        self._unnamed: SingleFlight[tuple[str, int], LoadedApi] = SingleFlight(limit=MAX_UNNAMED)

    async def of(self, api: str) -> LoadedApi:
        profile = await self._context.apis.profile(api)

        async def load() -> LoadedApi:
            catalog = await asyncio.to_thread(checked_catalog, api, profile)
            return LoadedApi(api, profile, catalog, self._context)

        if api.startswith(UNNAMED):
            # Nobody restarts a service because the file behind `--spec` was edited.
            return await self._unnamed.get((api, _modified(profile.spec)), load)
        return await self._named.get(api, load)

    async def named_or_all(self, api: str | None) -> list[LoadedApi]:
        """Return the named API, or all configured APIs if `api` is None."""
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
