"""A doubt about a reading is a question that is asked once. A fact of the document is a finding."""

import asyncio

from alfred_extractor.templates.store import TemplateStore
from tests.doctypes.bills import FIRST, bill
from tests.extractor.test_payment_codes import coded, epc

RULE = {"auto_approve": [{"name": "any", "operations": ["createBill"]}]}


async def test_an_untitled_bill_is_a_question_until_one_is_approved(office, books):
    async with office(RULE) as o:
        asked = await o.start(bill(title="").encode())
        assert (asked.status, asked.findings) == ("needs_input", ())
        (question,) = asked.questions
        assert (question.pointer, question.value) == ("/@fields/document_type", "invoice")
        await o.approve(asked)
        async with asyncio.timeout(30):
            while not await TemplateStore(o.context.database).any():
                await asyncio.sleep(0.05)
        again = await o.start(bill(title="", number=2).encode(), force=True)
        assert again.status == "succeeded"
        quote = await o.start(bill(title="Angebot", number=3).encode(), force=True)
        assert "a quot" in quote.feedback
    assert len(books.bills) == 2


async def test_a_printed_iban_with_wrong_check_digits_is_left_out(office, books):
    async with office(RULE) as o:
        result = await o.start(bill().replace(FIRST, FIRST[:-1] + "9").encode())
    assert result.status == "succeeded"
    assert books.bills[0].get("iban") is None


async def test_a_code_that_asks_for_another_amount_than_a_proven_total_is_a_finding(office):
    async with office(RULE) as o:
        held = await o.start(coded(epc(amount="283.00")))
    assert "the QR code asks for 283.00" in held.feedback
    assert "/total_amount" not in [question.field for question in held.questions]
