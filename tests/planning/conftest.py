from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from alfred_operator.planning import RoutePlanner
from alfred_shared.config.settings import Settings
from alfred_shared.runtime.context import open_context
from tests.catalog.specs import save
from tests.planning.ledger import LEDGER


class Heard(list):
    """Stands where the bus would, and keeps what is published."""

    async def publish(self, *messages):
        self.extend(messages)


@pytest.fixture
async def open_planner(tmp_path):
    """Starts a planner over profiles given by name, each with the ledger's spec by default."""
    async with AsyncExitStack() as stack:

        async def start(model=None, **profiles):
            usual = {"spec": save(tmp_path, LEDGER, "ledger.json")}
            apis = {name: usual | profile for name, profile in profiles.items()}
            config = save(tmp_path, {"apis": apis}, "alfred.yaml")
            settings = model.settings(config=config) if model else Settings(config=config)
            context = replace(await stack.enter_async_context(open_context(settings)), bus=Heard())
            planner = RoutePlanner(context)
            stack.push_async_callback(planner.aclose)
            await planner.start()
            return planner, context

        yield start
