"""No dead ends: a run can be cancelled, retried, corrected, or finished without a call."""

import asyncio
import json
import time

import pytest
from sqlalchemy import select, update

from alfred_operator.store.purge import purge
from alfred_shared.config.access import Actor
from alfred_shared.contracts.decisions import Cancel, Reject, Retry, Settle, Skip, Start
from alfred_shared.errors import Refused
from alfred_shared.storage.tables.operator import runs
from examples.invoices import cii_xml, make_invoice
from tests.runs.test_recipes import PROFILE, SELLER, XML

BOSS = Actor(name="boss", roles=("approver",))


async def refusal(work):
    with pytest.raises(Refused) as refused:
        await work
    return refused.value.code


async def begin(o, data=XML, **members):
    document = await o.context.blobs.put_document("invoice", data)
    start = {"api": "books", "operation": "createBill", "documents": [document], "yes": True}
    stored = await o.client.start(o.clerk, Start(**start | members))
    await o.client.handled(stored)
    return stored


async def held_up(o, run):
    async with asyncio.timeout(30):
        while not (result := await o.client.result(o.clerk, run.request_id)).waiting:
            await asyncio.sleep(0.05)
    return result


async def test_a_write_to_a_dead_api_says_why_it_waits_and_once_cancelled_is_never_sent(
    office, books, api, database_settings
):
    api.stop()
    async with office(database_url=database_settings.database_url) as o:
        run = await held_up(o, await begin(o))
        assert (run.status, run.waiting.reason) == ("running", "api_unavailable")
        assert "connection refused" in run.feedback
        assert [each.waiting for each in await o.client.runs(o.clerk)] == [run.waiting]
        cancelled = await o.decide(run, Cancel(reason="wrong firm"))
        assert (cancelled.status, cancelled.waiting) == ("cancelled", None)
        api.start()
        await o.context.bus.idle(10)
        assert books.writes == []
        assert (await o.decide(run, Retry())).status == "succeeded"
        assert (await o.start(XML, yes=True)).status == "duplicate"
    assert len(books.bills) == 1


async def test_cancelling_at_any_moment_agrees_with_the_apis_log(office, books, database_settings):
    async def race(o, number):
        run = await begin(o, cii_xml(make_invoice(number)))
        await asyncio.sleep(number * 0.06)
        try:
            return await o.decide(run, Cancel())
        except Refused as refused:
            assert refused.code == "too_late"
            return await o.client.stopped(o.clerk, run.request_id)

    limit = {"rate_limit": {"calls": 9, "seconds": 1}}
    async with office(limit, database_url=database_settings.database_url) as o:
        await o.start(cii_xml(make_invoice(99)), dry_run=True)
        ends = await asyncio.gather(*(race(o, number) for number in range(16)))
    assert {end.status for end in ends} <= {"succeeded", "cancelled"}
    booked = [make_invoice(n).number for n, end in enumerate(ends) if end.status == "succeeded"]
    assert sorted(bill["invoiceNumber"] for bill in books.bills) == sorted(booked)


async def test_a_write_in_flight_is_too_late_to_cancel(office, books, api):
    books.trouble["POST", "/bills"] = [api.reply(201, {"id": 1}, after=0.5)]
    async with office() as o:
        run = await begin(o)
        while not books.writes:
            await asyncio.sleep(0.01)
        assert await refusal(o.decide(run, Cancel())) == "too_late"
        assert (await o.client.stopped(o.clerk, run.request_id)).status == "succeeded"


async def test_cancelling_a_write_in_doubt_ends_its_resends_and_says_so(office, books, api):
    books.trouble["POST", "/bills"] = [api.reply(503, headers={"Retry-After": "60"})]
    keyed = {"idempotency": {"lifetime": 3600, "header": "Key"}}
    async with office({"operations": {"createBill": keyed}}) as o:
        run = await o.decide(await held_up(o, await begin(o)), Cancel())
        assert (run.status, len(books.writes)) == ("outcome_unknown", 1)
        assert await refusal(o.decide(run, Retry())) == "not_retryable"
        await o.decide(run, Settle(written=False))
    async with office() as o:
        (question,) = (await o.decide(run, Retry())).questions
        assert (question.pointer, len(books.writes)) == ("/@duplicate", 1)
        assert (
            await o.approve(await o.answer(run, {"/@duplicate": "another"}))
        ).status == "succeeded"


async def test_a_retry_keeps_corrections_and_approval_and_a_correction_needs_a_new_one(
    office, books, api
):
    books.trouble["POST", "/bills"] = [api.reply(422, {"error": "closed"})] * 2
    async with office() as o:
        failed = await o.approve(await o.answer(await o.start(XML), {"/account": "0400"}))
        assert (failed.status, failed.retryable) == ("failed", True)
        assert ((await o.decide(failed, Retry())).status, len(books.writes)) == ("failed", 2)
        corrected = await o.answer(failed, {"/invoiceDate": "2026-02-01"})
        assert corrected.status == "needs_approval"
        await o.approve(corrected)
    assert [(b["account"], b["invoiceDate"]) for b in books.bills] == [("0400", "2026-02-01")]


async def test_yes_does_not_cover_a_retry_whose_plan_changed(office, books, api):
    books.trouble["POST", "/bills"] = [api.reply(422, {"error": "no account"})]
    async with office() as o:
        failed = await o.start(XML, yes=True)
    async with office({"values": {"createBill": {"/account": "4400"}}}) as o:
        again = await o.decide(failed, Retry())
    assert (again.status, again.calls[0].body["account"]) == ("needs_approval", "4400")


async def test_a_retry_does_not_book_what_another_run_booked_meanwhile(office, books, api):
    books.trouble["POST", "/bills"] = [api.reply(422, {"error": "closed"})]
    async with office() as o:
        failed, other = await o.start(XML, yes=True), await o.start(XML, yes=True)
        again = await o.decide(failed, Retry())
    assert (again.status, again.duplicate_of, len(books.bills)) == (
        "duplicate",
        other.request_id,
        1,
    )


async def test_a_rejected_run_comes_back_for_approval_whatever_a_rule_now_says(office, books):
    async with office() as o:
        rejected = await o.decide(await o.start(XML), Reject())
    async with office({"auto_approve": [{"name": "all", "operations": ["createBill"]}]}) as o:
        assert (await o.decide(rejected, Retry())).status == "needs_approval"


async def test_cancel_and_retry_check_roles(office):
    finance = Actor(name="finance", roles=("finance",))
    async with office({"operations": {"createBill": {"roles": ["finance"]}}}) as o:
        run = await o.start(XML, by=finance)
        assert await refusal(o.decide(run, Cancel())) == "unknown_run"
        assert await refusal(o.decide(run, Cancel(), BOSS)) == "forbidden"
        assert (await o.decide(run, Cancel(), finance)).status == "cancelled"
        assert await refusal(o.decide(run, Retry(), BOSS)) == "forbidden"
        assert (await o.decide(run, Retry(), finance)).status == "needs_approval"


@pytest.mark.parametrize(("decision", "end"), [(Skip(), "skipped"), (Retry(), "succeeded")])
async def test_a_refused_upload_can_be_skipped_or_retried(office, books, api, decision, end):
    books.contacts.append({"id": "c1", "name": SELLER})
    books.trouble["PUT", "/bills/1/file"] = [api.reply(413, {"error": "too large"})]
    async with office(PROFILE) as o:
        done = await o.decide(await o.start(XML, operation="book", yes=True), decision)
    assert (done.status, [call.status for call in done.calls]) == ("succeeded", ["succeeded", end])
    skips = [(entry.by, entry.detail) for entry in done.audit if entry.event == "skipped"]
    assert skips == [("clerk", "attach")] * (end == "skipped")
    assert ("attach was skipped" in done.feedback) == (books.files == {}) == (end == "skipped")


async def test_the_call_that_books_cannot_be_skipped(office, books, api):
    books.trouble["POST", "/bills"] = [api.reply(422, {"error": "closed"})]
    async with office(PROFILE) as o:
        half = await o.approve(await o.answer(await o.start(XML), {"/@lookup/supplier": "@create"}))
        assert await refusal(o.decide(half, Skip())) == "not_skippable"


async def test_an_invoice_waits_past_its_old_expiry_and_the_purge(office, books):
    async with office(sweep_seconds=0.05) as o:
        waiting, database = await o.start(XML), o.context.database
        state = json.loads((await database.fetch(select(runs.c.state)))[0].state)
        old = json.dumps(state | {"expires_at": 1.0})
        await database.execute(update(runs).values(state=old, created_at=1.0, due_at=1.0))
        await purge(database, o.context.blobs, time.time() + 1)
        await asyncio.sleep(0.2)
        done = await o.approve(waiting)
        await asyncio.sleep(0.2)
        await purge(database, o.context.blobs, time.time() - 60)
        assert await o.client.result(o.clerk, done.request_id) == done
    assert (done.status, len(books.bills)) == ("succeeded", 1)
