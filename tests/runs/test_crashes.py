"""Nothing is lost, whatever fails between the database and the broker."""

import asyncio
import json

import pytest

from alfred.compose import running
from alfred_shared.config.access import Actor
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.decisions import Resume, Start
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.public import Result
from alfred_shared.errors import Refused
from alfred_shared.runtime.run_client import RunClient
from examples.invoices import cii_xml, make_invoice

XML = cii_xml(make_invoice(1))
CLERK = Actor(name="clerk")


async def begun_without(books, services, **settings):
    """Start a run where some services are absent. The in-process bus forgets what they miss."""
    books.configure()
    async with running(Settings(config=books.config, **settings), services) as context:
        document = await context.blobs.put_document("invoice.xml", XML)
        start = Start(api="books", operation="createBill", documents=(document,), yes=True)
        client = RunClient(context)
        stored = await client.start(CLERK, start)
        if services:
            await client.handled(stored)
    return stored


async def test_a_decision_whose_pointer_was_lost_is_found(office, books, database_settings):
    url = database_settings.database_url
    stored = await begun_without(books, (), database_url=url)
    async with office(sweep_seconds=0.05, database_url=url) as o:
        await o.client.handled(stored)
        assert (await o.client.stopped(CLERK, stored.request_id)).status == "succeeded"
    assert len(books.bills) == 1


async def test_an_interrupted_run_can_be_resumed(office, books):
    stored = await begun_without(books, ["operator"])
    async with office() as o:
        assert (await o.decide(stored, Resume())).status == "succeeded"


@pytest.mark.parametrize("lost", [Topic.EXTRACT, Topic.EXECUTE, Topic.RESULTS])
async def test_what_was_saved_but_never_published_is_published_by_the_sweep(
    office, books, monkeypatch, lost
):
    """The publish never returns, as if the process had died just before it."""
    stalled = asyncio.Event()
    async with office(sweep_seconds=0.05, drain_seconds=0) as o:
        publish = o.context.bus.publish

        async def stall(*messages, **options):
            if any(message.topic == lost for message in messages):
                stalled.set()
                await asyncio.Future()
            await publish(*messages, **options)

        monkeypatch.setattr(o.context.bus, "publish", stall)
        starting = asyncio.create_task(o.start(XML, yes=True))
        await stalled.wait()
        starting.cancel()
    results = asyncio.Queue()
    async with office(sweep_seconds=0.05) as o:
        o.context.bus.watch(Topic.RESULTS, results.put_nowait)
        result = Result.model_validate_json((await results.get()).value)
    assert (result.status, len(books.bills)) == ("succeeded", 1)


async def test_without_a_broker_a_restart_takes_up_what_was_published(office, books):
    stored = await begun_without(books, ["operator"])
    async with office(sweep_seconds=0.05) as o, asyncio.timeout(20):
        assert (await o.client.stopped(CLERK, stored.request_id)).status == "succeeded"


async def test_repeating_the_id_of_an_interrupted_run_sees_it_through(office, books):
    stored = await begun_without(books, ["operator"])
    async with running(Settings(config=books.config), serving=False) as context:
        document = await context.blobs.put_document("invoice.xml", XML)
        start = Start(api="books", operation="createBill", documents=(document,), yes=True)
        client = RunClient(context)
        await client.start(CLERK, start, stored.request_id)
        result = await asyncio.wait_for(client.stopped(CLERK, stored.request_id), 20)
    assert (result.status, len(books.bills)) == ("succeeded", 1)


@pytest.mark.parametrize(
    ("value", "cause"),
    [(json.loads("[" * 196 + "]" * 196), "levels deep"), ("M\udcfcller", "lone surrogate")],
    ids=["deep", "latin-1"],
)
async def test_what_could_not_be_read_back_is_not_stored(office, value, cause):
    async with office() as o, asyncio.timeout(20):
        with pytest.raises(Refused, match=cause):
            await o.start(data={"supplier": value})
        with pytest.raises(Refused, match="no run"):
            await o.client.result(CLERK, "M\udcfcller")
