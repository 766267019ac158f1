"""Nothing is written twice."""

import asyncio
import time

import pytest

from alfred_operator.purge import purge
from alfred_shared.decisions import Settle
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
    [(True, "succeeded", "duplicate"), (False, "failed", "succeeded")],
)
async def test_a_write_in_doubt_blocks_until_a_person_settles_it(
    office, books, api, written, settled, next_run
):
    books.trouble["POST", "/bills"] = [api.hang_up()]
    async with office() as o:
        doubtful = await o.start(XML, yes=True)
        assert (doubtful.status, len(books.writes)) == ("outcome_unknown", 1)
        assert (await o.start(XML, yes=True)).status == "duplicate"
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
        assert [run.request_id for run in await o.desk.runs(o.clerk)] == [waiting.request_id]

        repeated = await o.start(XML, yes=True, request_id="a")
        assert (repeated.status, repeated.fields) == ("succeeded", {})
        assert (await o.start(XML, yes=True)).status == "duplicate"
        assert (await o.approve(waiting)).status == "succeeded"
    assert len(books.bills) == 2
