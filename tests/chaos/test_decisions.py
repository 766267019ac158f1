"""A stored decision takes effect once, however late or often a replica comes to it."""

import asyncio

import pytest

from alfred_operator.handlers import Handlers
from alfred_shared.contracts.decisions import Answer, Approve
from alfred_shared.contracts.messages.public import DecisionStored
from alfred_shared.errors import Refused
from alfred_shared.storage.tables.decisions import decisions
from examples.invoices import cii_xml, make_invoice

XML = cii_xml(make_invoice(1))


@pytest.fixture
def frozen(monkeypatch):
    """After a call, a second handler reads the next decision too, and stands still until thawed."""
    act = Handlers._act
    has_read, thawed = asyncio.Event(), asyncio.Event()
    second = []

    async def stand_still(*arguments):
        monkeypatch.setattr(Handlers, "_act", act)
        has_read.set()
        await thawed.wait()
        return await act(*arguments)

    async def let_another_read(handlers, decision, request, correlation, *rest):
        monkeypatch.setattr(Handlers, "_act", stand_still)
        ids = {"decision_id": decision, "request_id": request, "correlation_id": correlation}
        second.append(asyncio.create_task(handlers.decision(DecisionStored(**ids))))
        await has_read.wait()
        return await act(handlers, decision, request, correlation, *rest)

    async def thaw():
        thawed.set()
        await second[0]

    def freeze():
        monkeypatch.setattr(Handlers, "_act", let_another_read)
        return thaw

    return freeze


async def test_a_replica_that_stood_still_does_not_undo_a_later_correction(
    office, frozen, database_settings
):
    async with office(database_url=database_settings.database_url) as o:
        waiting = await o.start(XML)
        thaw = frozen()
        await o.decide(waiting, Answer(values={"/account": "wrong"}))
        corrected = await o.answer(waiting, {"/account": "right"})
        await thaw()
        assert corrected.calls[0].body["account"] == "right"
        assert await o.client.stopped(o.clerk, waiting.request_id) == corrected


async def test_an_approval_that_was_refused_never_takes_effect_later(office, books, frozen):
    async with office() as o:
        first = await o.answer(await o.start(XML), {"/account": "4711"})
        await o.answer(first, {"/account": "0815"})
        thaw = frozen()
        with pytest.raises(Refused, match="not the one that you saw"):
            await o.decide(first, Approve(plan_hash=first.plan_hash))
        again = await o.answer(first, {"/account": "4711"})
        assert again.plan_hash == first.plan_hash
        await thaw()
        assert (await o.client.stopped(o.clerk, first.request_id)).status == "needs_approval"
    assert books.bills == []


async def test_an_unreadable_decision_does_not_hold_up_the_sweep(office):
    async with office(sweep_seconds=0.05) as o:
        waiting = await o.start(XML)
        ids = {"request_id": waiting.request_id, "correlation_id": waiting.correlation_id}
        approval = Approve(plan_hash=waiting.plan_hash).model_dump_json()
        rows = [
            ids
            | {"id": name, "decision": text, "created_at": at, "actor": o.clerk.model_dump_json()}
            for at, (name, text) in enumerate([("bad", '{"type": "new"}'), ("good", approval)])
        ]
        await o.context.database.execute(decisions.insert(), rows)
        async with asyncio.timeout(30):
            await o.client.handled(DecisionStored(decision_id="good", **ids))
        assert (await o.client.stopped(o.clerk, waiting.request_id)).status == "succeeded"
