from contextlib import asynccontextmanager
from pathlib import Path

import httpx
import pytest

from alfred.compose import running
from alfred_shared.config.access import Actor
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.runtime.run_client import RunClient
from tests.support.books_fixtures import Office

PROFILE = Path(__file__).parents[2] / "examples/celerp/alfred.yaml"


class Firm(Office):
    async def book(self, data, name="invoice.pdf"):
        document = await self.context.blobs.put_document(name, data)
        start = Start(operation="book_bill", documents=[document])
        return await self._follow(self.clerk, await self.client.start(self.clerk, start, None))


@pytest.fixture(scope="session")
def celerp_spec(celerp_server):
    return httpx.get(f"{celerp_server['ALFRED_TEST_CELERP']}/openapi.json", timeout=120).content


@pytest.fixture
def celerp_config(celerp, celerp_spec, tmp_path, monkeypatch):
    """The example profile as shipped, with its YOURS lines filled in and its rule switched on."""
    monkeypatch.setenv("CELERP_PASSWORD", celerp.company.password)
    (tmp_path / "openapi.json").write_bytes(celerp_spec)
    text = PROFILE.read_text().replace("http://127.0.0.1:8000", celerp.url)
    text = text.replace("alfred@example.com", celerp.company.email)
    head, mark, tail = text.partition("    # auto_approve:")
    (config := tmp_path / "alfred.yaml").write_text(head + (mark + tail).replace("# ", ""))
    return config


@pytest.fixture
def firm(celerp_config):
    """`async with firm() as f` runs the services in this process, before Celerp."""

    @asynccontextmanager
    async def open_firm():
        async with running(Settings(config=celerp_config)) as context:
            client = RunClient(context)
            context.bus.watch(Topic.PROGRESS, client.hear)
            yield Firm(context, client, Actor(name="clerk"))

    return open_firm
