"""Stores what this version writes, for later versions to open.

python -m tests.storage.record_release tests/storage/releases/VERSION
"""

import asyncio
import base64
import json
import sys
import tempfile
from pathlib import Path

from alfred.compose import running
from alfred_gateway.accounts import Accounts
from alfred_shared.config.access import Actor
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.decisions import Resume
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.runtime.run_client import RunClient
from alfred_shared.storage.migrations import HEAD, all_tables
from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.runs.test_recipes import PROFILE
from tests.support.api_fixtures import Api
from tests.support.books_fixtures import SPEC, Books, Office
from tests.support.scripted_model import ScriptedModel, calls

PASSWORD = "a stored password"


async def act(office, books, model):
    """One run in each status that can be stored."""
    invoices = [make_invoice(seed, sender=0, rows=1) for seed in range(6)]
    xml = [cii_xml(invoice) for invoice in invoices]
    books.contacts.append({"id": "c1", "name": invoices[0].seller.name})
    model.respond = lambda request: calls("getBill", id=1) if request.get("stream") else {}

    await office.approve(await office.start(text_pdf(invoices[0]), request_id="booked"))
    await office.start(xml[0], request_id="duplicate")
    await office.start(xml[1], request_id="waiting")
    await office.start(data={"supplier": "A"}, request_id="asking")
    books.trouble["POST", "/bills"] = [books.api.hang_up(), books.api.reply(422)]
    await office.start(xml[2], yes=True, request_id="unknown")
    await office.start(xml[3], yes=True, request_id="failed")
    books.trouble["PUT", "/bills/2/file"] = [books.api.reply(403)] * 2
    half = await office.start(xml[4], operation="book", yes=True, request_id="half")
    await office.decide(half, Resume())
    model.say(calls("getBill", id=1), "One bill.")
    await office.start(conversation="c", operation=None, intent="Show bill 1", request_id="chat")
    await office.context.bus.publish_raw(Topic.REQUESTS, None, b"not JSON", {})
    await Accounts(office.context.database).add("clerk", PASSWORD, ("approver",))


async def record(folder, scratch):
    api = Api()
    books = Books(api, scratch)
    books.configure(**PROFILE | {"operations": PROFILE["operations"] | {"getBill": None}})
    heard = []
    with ScriptedModel() as model:
        url = f"sqlite:///{scratch / 'alfred.db'}"
        settings = Settings.model_validate(model.settings(config=books.config, database_url=url))
        async with running(settings) as context:
            for topic in set(Topic) - {Topic.REQUESTS}:
                context.bus.watch(topic, heard.append)
            await act(Office(context, RunClient(context), Actor(name="clerk")), books, model)
            await context.bus.stop()
            tables = {
                name: [row._asdict() for row in await context.database.fetch(table.select())]
                for name, table in all_tables().tables.items()
            }
    api.stop()

    profile = json.loads(books.config.read_text())["apis"]["books"] | {"spec": "spec.json"}
    firsts = {(r.topic, json.loads(r.value).get("type")): r.value.decode() for r in reversed(heard)}
    files = {
        "spec.json": SPEC,
        "alfred.json": {"apis": {"books": profile}},
        "database.json": {"revision": HEAD, "tables": tables},
        "messages.json": [{"topic": topic, "value": value} for (topic, _), value in firsts.items()],
    }
    folder.mkdir(parents=True)
    for name, content in files.items():
        text = json.dumps(
            content, indent=1, default=lambda b: {"base64": base64.b64encode(b).decode()}
        )
        (folder / name).write_text(text + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        asyncio.run(record(Path(sys.argv[1]), Path(name)))
