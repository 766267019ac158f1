"""A profile's recipes and its catalog's operations, and which of them an actor may use."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from alfred_operator.catalog import Catalog, OperationSummary
from alfred_shared.config.access import Actor, may_use
from alfred_shared.config.profiles import Profile

if TYPE_CHECKING:
    from alfred_operator.planning.intent_reader import IntentReader
    from alfred_operator.routing import Index


class AllowedOperations:
    def __init__(self, profile: Profile, catalog: Catalog, api: str = "") -> None:
        self.api = api
        self.profile = profile
        self.catalog = catalog

    def has(self, name: str) -> bool:
        return name in self.profile.recipes or name in self.catalog

    def allows(self, actor: Actor, name: str) -> bool:
        return self.has(name) and may_use(actor, self.profile, name)

    def usable(self, actor: Actor) -> list[str]:
        """Return the recipes and operations that `actor` may use."""
        listed = self.profile.operations
        operations = (s.id for s in self.catalog.summaries) if listed is None else listed
        return [n for n in (*self.profile.recipes, *operations) if may_use(actor, self.profile, n)]

    def withheld(self, actor: Actor) -> list[str]:
        """Return what the profile lists, and `actor` has no role to do in any way."""
        profile = self.profile
        leads = {name: call.id for name, call in self._leads.items()}
        usable = {leads.get(name, name) for name in self.usable(actor)}
        listed = (*profile.recipes, *(profile.operations or ()))
        return [name for name in listed if leads.get(name, name) not in usable]

    def routable(self, actor: Actor) -> Callable[[str], bool]:
        """Return a filter of what an intent may select. A recipe replaces its lead operation."""
        profile = self.profile
        replaced = {call.id for name, call in self._leads.items() if may_use(actor, profile, name)}
        return lambda name: name not in replaced and may_use(actor, profile, name)

    @cached_property
    def summaries(self) -> dict[str, OperationSummary]:
        """The summaries of all operations and recipes. A recipe's is based on its lead call."""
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
        """Each recipe's lead call: its first write, so that a query is not routed to it."""
        by_id = {summary.id: summary for summary in self.catalog.summaries}
        leads = {}
        for name, recipe in self.profile.recipes.items():
            calls = [by_id[call.operation] for call in recipe.calls]
            leads[name] = next(filter(self._writes, calls), calls[0])
        return leads

    def _writes(self, summary: OperationSummary) -> bool:
        stated = self.profile.policy(summary.id).write
        return summary.write if stated is None else stated

    @cached_property
    def reader(self) -> "IntentReader":
        from alfred_operator.planning.intent_reader import IntentReader

        recipes = self.profile.recipes
        operations = {
            name: replace(summary, recipe=name in recipes, write=self._writes(summary))
            for name, summary in self.summaries.items()
        }
        return IntentReader(self.profile, self.catalog, operations, self.api)

    def index(self) -> "Index":
        from alfred_operator import routing

        return routing.Index(self.reader.operations.values(), self.reader.bind)
