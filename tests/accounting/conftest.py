import json
import re
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from alfred.compose import running
from alfred_shared.config.access import Actor
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.runtime.run_client import RunClient
from tests.accounting.specs import SEVDESK, XERO
from tests.accounting.vendors import SECRET, TENANT, Sevdesk, Xero
from tests.support.books_fixtures import Office

EXAMPLES = Path(__file__).parents[2] / "examples"
VENDORS = {
    "xero": (Xero, XERO, "xero_accounting.yaml"),
    "sevdesk": (Sevdesk, SEVDESK, "openapi.yaml"),
}


class Firm(Office):
    async def book(self, data, name="invoice.pdf", **members):
        document = await self.context.blobs.put_document(name, data)
        start = Start(**{"operation": "book_bill", "documents": [document]} | members)
        return await self._follow(self.clerk, await self.client.start(self.clerk, start, None))


@pytest.fixture(params=list(VENDORS))
def vendor(request, api):
    api.default = VENDORS[request.param][0]()
    return api.default


@pytest.fixture
def firm(vendor, api, tmp_path, monkeypatch):
    """The example profile as shipped, but aimed at the stand-in and without its rate limit."""
    name = type(vendor).__name__.lower()
    _, spec, spec_file = VENDORS[name]
    (tmp_path / spec_file).write_text(json.dumps(spec))
    shutil.copy(EXAMPLES / name / "overlay.yaml", tmp_path)
    for variable in ("XERO_CLIENT_SECRET", "SEVDESK_TOKEN"):
        monkeypatch.setenv(variable, SECRET)

    @asynccontextmanager
    async def open_firm(*, rule=True, resend=True):
        text = re.sub(r"https://[\w.]+", api.url, (EXAMPLES / name / "alfred.yaml").read_text())
        text = re.sub(r"rate_limit: .*", "", text).replace("YOUR_TENANT_ID", TENANT)
        if not resend:
            text = text.replace("idempotency: {lifetime: 360}, ", "")
        head, mark, tail = text.partition("    # auto_approve:")
        (tmp_path / "alfred.yaml").write_text(
            head + (mark + tail).replace("# ", "") if rule else text
        )
        async with running(Settings(config=tmp_path / "alfred.yaml")) as context:
            client = RunClient(context)
            context.bus.watch(Topic.PROGRESS, client.hear)
            yield Firm(context, client, Actor(name="clerk"))

    return open_firm
