from contextlib import AsyncExitStack

import pytest

from alfred_shared.config.settings import Settings
from alfred_shared.storage.database import open_database
from tests.bus.rig import Rig


async def rig_on(settings):
    async with open_database(settings) as database, AsyncExitStack() as stack:
        yield Rig(settings.model_copy(update={"drain_seconds": 0.5}), database, stack)


@pytest.fixture(params=["local", "kafka"])
def bus_settings(request):
    on_kafka = request.param == "kafka"
    return request.getfixturevalue("deployment").settings if on_kafka else Settings()


@pytest.fixture
async def rig(bus_settings):
    async for made in rig_on(bus_settings):
        yield made


@pytest.fixture
async def kafka_rig(deployment):
    async for made in rig_on(deployment.settings):
        yield made
