"""Document types, tax codes and learned coding, with the example profiles and their stand-ins."""

from dataclasses import replace
from decimal import Decimal

import pytest

from alfred_shared.storage.tables.operator import memories
from examples.invoices import text_pdf
from tests.support.invoice_variants import billed, xml_of

PAPER, DESK, RENT = ("Kopierpapier A4", "20", 19), ("Schreibtisch", "300", 19), "Miete {} 2026"
SELLER = billed(PAPER).seller
ABROAD = replace(SELLER, vat_id="CY10259033P", country="CY")
ACCOUNT = {
    "Xero": "/Invoices/0/LineItems/{}/AccountCode",
    "Sevdesk": "/voucherPosSave/{}/accountDatev/id",
}


@pytest.fixture(autouse=True)
def supplier(vendor):
    return vendor.add_contact(SELLER.name)


def name_of(vendor):
    return type(vendor).__name__


def accounts(vendor):
    return [row.account for row in vendor.bills[-1].rows]


async def untouched(f, data, **members):
    result = await f.book(data, **members)
    assert result.status == "succeeded", result.feedback
    return result


async def corrected(f, asking, values):
    done = await f.approve(waiting := await f.answer(asking, values))
    assert done.status == "succeeded", (waiting.feedback, done.feedback)


async def test_one_intent_books_a_credit_with_one_sign_however_it_is_written(firm, vendor):
    refund = ("Kopierpapier A4", "-20", 19)
    async with firm() as f:
        for intent, data in [
            ("book this", xml_of(billed(PAPER, credit_note=True), credits="RE-77")),
            ("book this invoice", xml_of(billed(refund), credits="RE-77")),
            ("book this", xml_of(billed(refund)).replace(b"TypeCode>380<", b"TypeCode>384<")),
            ("book this credit note", text_pdf(billed(refund, credit_note=True))),
        ]:
            await untouched(f, data, operation=None, intent=intent)
            assert vendor.bills[-1].sign * vendor.bills[-1].sums[2] == Decimal("-23.80")
    assert ["RE-77" in bill.rows[0].text for bill in vendor.bills] == [True, True, False, False]


async def test_another_type_ends_by_saying_what_it_is(firm, vendor):
    pro_forma = xml_of(billed(PAPER)).replace(b"TypeCode>380<", b"TypeCode>325<")
    async with firm() as f:
        ended = await f.book(pro_forma)
        assert (ended.status, ended.error.code, vendor.bills) == ("rejected", "not_booked", [])
        assert "is a pro forma invoice" in ended.feedback
        await corrected(f, ended, {"/@fields/document_type": "invoice"})


async def test_an_unknown_combination_is_asked_once_and_remembered(firm, vendor):
    code = {"Xero": "NONE", "Sevdesk": "10"}[name_of(vendor)]
    lines = [("Lizenz", "100", 0), ("Wartung", "50", 0)]
    async with firm() as f:
        asking = await f.book(xml_of(billed(*lines, seller=ABROAD), category="O"))
        assert [question.pointer for question in asking.questions] == ["/@tax/O-0-CY"]
        await corrected(f, asking, {"/@tax/O-0-CY": code})
        await untouched(f, xml_of(billed(*lines, seller=ABROAD), category="O"))
        assert [row.tax_code for row in vendor.bills[-1].rows] == [code] * 2
        other = await f.book(xml_of(billed(*lines, seller=ABROAD), category="E"))
        assert [question.pointer for question in other.questions] == ["/@tax/E-0-CY"]

        await untouched(f, xml_of(billed(*lines, seller=ABROAD), category="AE"))
    assert vendor.bills[-1].rows[0].tax_code in ("REVERSECHARGES", "14")


async def test_a_corrected_account_is_learned_line_by_line_and_can_be_forgotten(firm, vendor):
    usual, other, third = vendor.accounts
    pointer = ACCOUNT[name_of(vendor)]
    async with firm(rule=False) as f:
        waiting = await f.book(xml_of(billed(PAPER, (RENT.format("März"), "500", 19))))
        decisions = {d.pointer: d for call in waiting.calls for d in call.decisions}
        offered = decisions[pointer.format(0)].candidates
        assert tuple(str(candidate.value) for candidate in offered) == vendor.accounts
        mistyped = await f.answer(waiting, {pointer.format(1): "9999"})
        assert [(q.pointer, q.candidates) for q in mistyped.questions] == [
            (pointer.format(1), offered)
        ]
        await corrected(f, mistyped, {pointer.format(1): other})
        await f.answer(await f.book(xml_of(billed(PAPER))), {pointer.format(0): third})
    async with firm() as f:
        await untouched(f, xml_of(billed((RENT.format("April"), "500", 19), DESK, PAPER)))
        assert accounts(vendor) == [other, usual, usual]

        held = await f.book(xml_of(billed(("Regal", "900", 19), ("Schrank", "900", 19))))
        await corrected(f, held, {pointer.format("*"): third})
        await untouched(f, xml_of(billed(DESK, (RENT.format("Mai"), "500", 19), PAPER)))
        assert accounts(vendor) == [third, other, usual]

        vendor.bills.clear()
        await f.context.database.execute(memories.delete().where(memories.c.kind == "coding"))
        await untouched(f, xml_of(billed(DESK, PAPER)))
    assert accounts(vendor) == [usual, usual]


@pytest.mark.parametrize("vendor", ["xero"], indirect=True)
async def test_a_suppliers_tax_code_holds_only_for_its_rate(firm, vendor):
    vendor.rates = vendor.rates | {"TAX009": 19}
    async with firm() as f:
        held = await f.book(xml_of(billed(("Regal", "900", 19))))
        await corrected(f, held, {"/Invoices/0/LineItems/0/TaxType": "TAX009"})
        await untouched(f, xml_of(billed(("Buch", "10", 7), PAPER)))
    assert [row.tax_code for row in vendor.bills[-1].rows] == ["TAX002", "TAX009"]


async def test_payment_facts_are_noted_and_a_new_payee_or_a_paid_invoice_waits(firm, vendor):
    terms = "#SKONTO#TAGE=10#PROZENT=2.00#\n"
    async with firm() as f:
        factored = {"payee": "Faktor AG", "terms": terms}
        first = await f.book(xml_of(billed(PAPER, days_to_pay=30), **factored))
        assert [finding.check for finding in first.findings] == ["payee"]
        await f.approve(first)
        await untouched(f, xml_of(billed(PAPER, days_to_pay=30), **factored))
        noted = " ".join([*vendor.bills[-1].notes, vendor.bills[-1].rows[0].text])
        assert ("Faktor AG" in noted, "% " in noted) == (True, True)
        held = await f.book(xml_of(billed(PAPER), paid=True))
    assert [finding.check for finding in held.findings] == ["paid"]


@pytest.mark.parametrize("vendor", ["xero"], indirect=True)
async def test_a_file_over_the_limit_is_refused_before_the_bill_is_written(firm, vendor):
    async with firm() as f:
        result = await f.book(text_pdf(billed(PAPER)) + b"\n%" + b"0" * 10_000_000)
    assert (result.status, result.error.code, vendor.bills) == ("failed", "file_too_large", [])
