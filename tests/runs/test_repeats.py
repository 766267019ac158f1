"""A document that comes again after a correction, a forced write or a split."""

import pytest

from alfred_shared.contracts.decisions import Retry, Settle
from alfred_shared.errors import Refused
from examples.invoices import cii_xml, make_invoice
from tests.doctypes.bills import bill
from tests.runs.test_suspects import ASKS, SAME, XML, outcome
from tests.support.documents import zipped

DATE, NUMBER = {"/invoiceDate": "2026-03-01"}, {"/invoiceNumber": "RE-5"}


@pytest.mark.parametrize(
    ("text", "answers", "expected"),
    [
        (bill(), DATE, SAME),
        (bill(), NUMBER, SAME),
        (bill().replace("Datum: 22.03.2026", ""), DATE, SAME),
        (bill(), DATE | NUMBER, ASKS),
    ],
    ids=["date", "number", "missing date", "perhaps another document in the file"],
)
async def test_a_file_that_was_booked_with_a_correction_is_a_duplicate(
    office, books, text, answers, expected
):
    async with office() as o:
        await o.approve(await o.answer(await o.start(text.encode()), answers))
        again = await o.start(text.encode(), yes=True)
        assert outcome(again) == expected
        assert outcome(await o.answer(again, {"/invoiceDate": "2027-03-01"})) == ASKS
    assert len(books.bills) == 1


async def test_force_does_not_repeat_the_runs_own_late_write(office, books):
    async with office() as o:
        await o.start(XML, yes=True)
        books.trouble["POST", "/bills"] = [books.api.hang_up()]
        run = await o.decide(await o.start(XML, yes=True, force=True), Settle(written=False))
        asking = await o.decide(run, Retry())
        assert ("cannot know" in asking.feedback, len(books.writes)) == (True, 2)
        sent = await o.approve(await o.answer(asking, {"/@duplicate": "another"}))
    assert (sent.status, len(books.bills)) == ("succeeded", 2)


async def test_one_documents_number_is_not_given_to_all_of_a_split_file(office, books):
    post = zipped(XML, cii_xml(make_invoice(2)))
    async with office() as o:
        asking = await o.start(post, split=True, yes=True, data={"invoiceNumber": "A-77"})
        with pytest.raises(Refused, match="fits one document only"):
            await o.answer(asking, {"/@unused/files": "@split"})
        assert books.writes == []
        assert (await o.start(post, split=True, data={"account": "4900"})).other_runs
