"""Nothing is written twice."""

import asyncio
import time

import pytest

from alfred_operator.store.purge import purge
from alfred_shared.bus.dead_letters import DeadLetters
from alfred_shared.contracts.decisions import Settle
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.commands import ExecuteCall
from alfred_shared.contracts.messages.replies import CallFinished
from alfred_shared.errors import Refused
from examples.invoices import cii_xml, make_invoice, text_pdf, ubl_xml

INVOICE = make_invoice(1)
XML = cii_xml(INVOICE)


async def test_the_same_invoice_is_a_duplicate_in_any_file_unless_forced(office, books):
    async with office() as o:
        first = await o.start(XML, yes=True)
        for again in (XML, ubl_xml(INVOICE), text_pdf(INVOICE)):
            for yes in (True, False):
                result = await o.start(again, yes=yes)
                assert (result.status, result.duplicate_of) == ("duplicate", first.request_id)
        assert len(books.bills) == 1
        assert (await o.start(XML, yes=True, force=True)).status == "succeeded"
        assert (await o.start(XML, yes=True)).status == "duplicate"
    assert len(books.bills) == 2


async def test_of_racing_runs_one_writes_each_invoice(office, books, database_settings):
    files = [form(make_invoice(seed)) for seed in range(5) for form in (cii_xml, ubl_xml)] * 3
    async with office(database_url=database_settings.database_url) as o:
        waiting = await asyncio.gather(*(o.start(file) for file in files))
        results = await asyncio.gather(*map(o.approve, waiting))
    winners = {result.request_id for result in results if result.status == "succeeded"}
    assert len(winners) == len(books.bills) == len({b["invoiceNumber"] for b in books.bills}) == 5
    assert {r.duplicate_of for r in results if r.request_id not in winners} == winners


async def test_a_run_that_wrote_nothing_blocks_no_other(office, books, api):
    books.trouble["POST", "/bills"] = [api.reply(422, {"error": "period is closed"})]
    async with office() as o:
        refused = await o.start(XML, yes=True)
        assert (refused.status, "period is closed" in refused.feedback) == ("failed", True)
        assert (await o.start(XML, yes=True)).status == "succeeded"


@pytest.mark.parametrize(
    ("written", "settled", "next_run"),
    [(True, "succeeded", "duplicate"), (False, "failed", "needs_input")],
)
async def test_a_write_in_doubt_blocks_until_a_person_settles_it(
    office, books, api, written, settled, next_run
):
    books.trouble["POST", "/bills"] = [api.hang_up()]
    async with office() as o:
        doubtful = await o.start(XML, yes=True)
        assert (doubtful.status, len(books.writes)) == ("outcome_unknown", 1)
        repeat = await o.start(XML, yes=True)
        assert (repeat.status, "waits for a person" in repeat.feedback) == ("duplicate", True)
        assert "already booked" not in repeat.feedback
        assert (await o.decide(doubtful, Settle(written=written))).status == settled
        assert (await o.start(XML, yes=True)).status == next_run


async def test_a_request_id_names_one_run_and_one_content(office, books):
    async with office() as o:
        first = await o.start(XML, yes=True, request_id="a")
        assert await o.start(XML, yes=True, request_id="a") == first
        with pytest.raises(Refused, match="other content"):
            await o.start(cii_xml(make_invoice(2)), yes=True, request_id="a")
    assert len(books.bills) == 1


async def test_a_purge_forgets_documents_but_not_what_prevents_duplicates(office, books):
    async with office() as o:
        done = await o.start(XML, yes=True, request_id="a")
        waiting = await o.start(cii_xml(make_invoice(2)))
    async with office() as o:
        await purge(o.context.database, o.context.blobs, time.time() + 1)
        with pytest.raises(Refused, match="blob store has no"):
            await o.context.blobs.get("documents", done.documents[0].sha256)
        assert await o.context.blobs.get("documents", waiting.documents[0].sha256)
        assert [run.request_id for run in await o.client.runs(o.clerk)] == [waiting.request_id]

        repeated = await o.start(XML, yes=True, request_id="a")
        assert (repeated.status, repeated.fields) == ("succeeded", {})
        assert (await o.start(XML, yes=True)).status == "duplicate"
        assert (await o.approve(waiting)).status == "succeeded"
    assert len(books.bills) == 2


async def test_a_forced_write_blocks_others_once_the_run_before_it_lets_go(
    office, books, api, database_settings
):
    books.trouble["POST", "/bills"] = [api.hang_up()]
    async with office(database_url=database_settings.database_url) as o:
        doubtful = await o.start(XML, yes=True)
        forced = await o.start(XML, yes=True, force=True)
        await o.decide(doubtful, Settle(written=False))
        again = await o.start(ubl_xml(INVOICE), yes=True)
    assert (again.status, again.duplicate_of) == ("duplicate", forced.request_id)


async def test_a_late_success_overrules_a_person_who_found_nothing(office, books, api):
    books.trouble["POST", "/bills"] = [api.hang_up()]
    sent = []
    async with office() as o:
        o.context.bus.watch(Topic.EXECUTE, sent.append)
        doubtful = await o.start(XML, yes=True)
        await o.decide(doubtful, Settle(written=False))
        command = ExecuteCall.model_validate_json(sent[0].value)
        await o.context.bus.publish(CallFinished(**command.ids(), outcome="succeeded"))
        await o.context.bus.idle(30)
        assert (await o.client.result(o.clerk, doubtful.request_id)).status == "succeeded"
        assert (await o.start(XML, yes=True)).status == "duplicate"


async def test_a_booked_document_can_be_attached_to_a_record_once(office, books):
    def attach(bill):
        return o.start(XML, operation="attachFile", args={"path": {"id": bill}}, yes=True)

    async with office({"operations": ["createBill", "attachFile"]}) as o:
        await o.start(XML, yes=True)
        statuses = [(await attach(bill)).status for bill in (1, 1, 2)]
    assert (statuses, books.files) == (["succeeded", "duplicate", "succeeded"], {1: XML, 2: XML})


async def test_a_purge_forgets_old_dead_letters(office):
    async with office() as o:
        letters = DeadLetters(o.context.database, o.context.blobs)
        await o.context.bus.publish_raw(Topic.REQUESTS, None, b"no JSON", {})
        await o.context.bus.idle(30)
        await purge(o.context.database, o.context.blobs, time.time() - 3600)
        assert len(await letters.waiting()) == 1
        await purge(o.context.database, o.context.blobs, time.time() + 1)
        assert await letters.waiting() == {}
