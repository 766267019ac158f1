"""Doubt stops the run and asks."""

import pytest

from alfred_shared.errors import Refused
from examples.invoices import cii_xml, make_invoice

DATA = {"supplier": "Hafenlicht GmbH", "invoiceNumber": "7", "invoiceDate": "2026-01-05"}
AMBIGUOUS = b"""Supplier: Harbour Light Trading

Invoice number: 4711
Invoice date: 04/05/2026

Subtotal: 100.00
Tax: 19.00
Total: 119.00
"""


async def test_a_missing_value_is_asked_for_and_the_answer_is_cast(office, books):
    async with office() as o:
        asking = await o.start(data=DATA, yes=True)
        assert [(q.pointer, q.reason) for q in asking.questions] == [("/total", "missing")]
        assert (asking.status, asking.plan_hash) == ("needs_input", None)
        await o.approve(await o.answer(asking, {"/total": "1.234,50"}))
    assert books.bills == [{"id": 1, **DATA, "total": 1234.5, "currency": "EUR"}]


async def test_an_uncertain_value_is_never_sent_unseen(office, books):
    async with office({"values": {"createBill": {"/currency": "EUR"}}}) as o:
        asking = await o.start(AMBIGUOUS, yes=True)
        assert (asking.status, books.writes) == ("needs_input", [])
        assert "/invoiceDate" in [question.pointer for question in asking.questions]
        answers = {"/invoiceDate": "4 May 2026"}
        await o.approve(await o.answer(asking, answers))
    assert books.bills[0]["invoiceDate"] == "2026-05-04"


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ({"/@fields/total_amount": "1.250"}, "bad_value"),
        ({"/@fields/invoice_date": "04/05/2026"}, "bad_value"),
        ({"/@fields/invoice_date": "soon"}, "bad_value"),
        ({"/@fields/line_items/99/quantity": "1"}, "bad_pointer"),
        ({"/@fields/colour": "red"}, "bad_pointer"),
        ({"/@lookup/supplier": "c1"}, "bad_pointer"),
        ({"/@query/x": "1"}, "bad_pointer"),
    ],
)
async def test_an_answer_that_is_itself_in_doubt_is_refused(office, values, code):
    async with office() as o:
        waiting = await o.start(cii_xml(make_invoice(1)))
        with pytest.raises(Refused) as raised:
            await o.answer(waiting, values)
        assert await o.client.result(o.clerk, waiting.request_id) == waiting
    assert raised.value.code == code


async def test_a_corrected_number_counts_for_the_duplicate_check(office):
    first, second = make_invoice(1, sender=0), make_invoice(2, sender=0)
    async with office() as o:
        await o.start(cii_xml(first), yes=True)
        result = await o.answer(await o.start(cii_xml(second)), {"/invoiceNumber": first.number})
    assert [question.pointer for question in result.questions] == ["/@duplicate"]


async def test_an_unclear_intent_asks_and_the_choice_is_remembered(office, books):
    async with office() as o:
        asking = await o.start(operation=None, intent="the usual morning thing")
        assert (asking.status, asking.questions[0].pointer) == ("needs_input", "/@operation")
        assert (await o.answer(asking, {"/@operation": "listBills"})).status == "succeeded"
        again = await o.start(operation=None, intent="The usual morning thing!")
    assert (again.status, again.operation) == ("succeeded", "listBills")


async def test_a_write_that_took_nothing_from_its_document_is_a_question(office, books):
    profile = {"values": {"createContact": {"/name": "Constant"}}}
    async with office(profile) as o:
        result = await o.start(cii_xml(make_invoice(1)), operation="createContact", yes=True)
    assert (result.status, books.writes) == ("needs_input", [])
    assert "Nothing in the document" in result.feedback
