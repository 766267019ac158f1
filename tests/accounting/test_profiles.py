"""The example profiles, judged by what the stand-ins hold afterwards."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import count

import pytest

from examples.invoices import BUYER, Line, cii_xml, make_invoice, text_pdf, ubl_xml, zugferd_pdf
from tests.support.documents import unwrapped

SEEDS = count(100)
WRITES = ("createInvoices", "voucherFactorySaveVoucher")


def invoice(*lines, **changes):
    """Each line is quantity, price and rate. Every invoice has a number of its own."""
    lines = lines or [("2", "10.50", 19), ("3", "4.99", 7)]
    rows = tuple(Line(f"Ware {chr(65 + i)}", *map(Decimal, line)) for i, line in enumerate(lines))
    return replace(make_invoice(next(SEEDS), sender=0), lines=rows, **changes)


SELLER = invoice().seller


@pytest.fixture
def supplier(vendor):
    vendor.add_contact(BUYER.name)
    return vendor.add_contact(SELLER.name)


async def test_a_rule_books_each_form_of_invoice_with_its_lines_and_file(firm, vendor, supplier):
    async with firm() as f:
        for form in (cii_xml, ubl_xml, zugferd_pdf, text_pdf):
            sent = invoice()
            result = await f.book(data := form(sent))
            assert result.status == "succeeded", result.feedback
            bill = vendor.bills[-1]
            assert (bill.contact, bill.number, bill.currency) == (supplier, sent.number, "EUR")
            assert (bill.issued, bill.due) == (sent.issued, sent.due)
            assert list(map(unwrapped, bill.files)) == [data]
            assert bill.sums == (sent.net, sent.tax, sent.total)
            rows = [(row.text, row.rate, row.net) for row in bill.rows]
            assert rows == [(line.description, line.tax_rate, line.total) for line in sent.lines]
    assert "rule:small-bills" in [entry.by for entry in result.audit]


async def test_as_shipped_nothing_is_sent_without_a_person(firm, vendor, supplier, api):
    async with firm(rule=False) as f:
        waiting = await f.book(cii_xml(invoice(currency="USD")))
        assert waiting.status == "needs_approval"
        assert all(r.method == "GET" or r.path.endswith("/token") for r in api.requests)
        assert (await f.approve(waiting)).status == "succeeded"
    assert vendor.bills[0].currency == "USD"
    read = {decision.field for call in waiting.calls for decision in call.decisions}
    assert "/seller_country" not in read


async def test_a_clerk_reaches_the_writes_only_through_the_recipe(firm, vendor, supplier):
    (write,) = set(WRITES) & set(vendor.ROUTES.values())
    async with firm() as f:
        result = await f.book(cii_xml(invoice()), operation=write, yes=True)
    assert (result.status, vendor.bills) == ("failed", [])


async def test_an_unknown_supplier_is_created_only_when_a_person_says_so(firm, vendor):
    for number in range(1001):
        vendor.add_contact(f"Kunde {number}")
    async with firm() as f:
        asking = await f.book(cii_xml(invoice()))
        await f.approve(await f.answer(asking, {asking.questions[0].pointer: "@create"}))
    assert (vendor.contacts[vendor.bills[0].contact], len(vendor.contacts)) == (SELLER.name, 1002)


async def test_a_supplier_on_a_later_page_is_found(firm, vendor):
    for number in range(1001):
        vendor.add_contact(f"Kunde {number}")
    supplier = vendor.add_contact(SELLER.name)
    async with firm() as f:
        await f.book(cii_xml(invoice()))
    assert vendor.bills[0].contact == supplier


async def test_only_the_suppliers_own_bill_settles_a_write_in_doubt(firm, vendor, supplier):
    first, newcomer = invoice(), make_invoice(1, sender=1).seller
    async with firm(resend=False) as f:
        vendor.hang_up = dict.fromkeys(WRITES, "after")
        assert (await f.book(cii_xml(first))).status == "succeeded"

        vendor.hang_up = dict.fromkeys(WRITES, "before")
        asking = await f.book(cii_xml(invoice(seller=newcomer, number=first.number)))
        lost = await f.approve(await f.answer(asking, {"/@lookup/supplier": "@create"}))
        assert lost.status == "outcome_unknown"

        vendor.hang_up = dict.fromkeys(WRITES, "after")
        asking = await f.book(cii_xml(invoice(seller=make_invoice(1, sender=2).seller)))
        found = await f.approve(await f.answer(asking, {"/@lookup/supplier": "@create"}))
        assert found.status == "succeeded"
    assert [len(bill.files) for bill in vendor.bills] == [1, 1]


def edited(sent, **sums):
    """Its XML with other sums, by element name."""
    xml = cii_xml(sent)
    for name, amount in sums.items():
        xml, found = re.subn(
            rf"(<ram:{name}\b[^>]*>)[^<]*".encode(), rf"\g<1>{amount}".encode(), xml
        )
        assert found == 1
    return xml


HARD_SUMS = {
    "tax that rounds up on every line": [("1", "10.03", 19)] * 6,
    "tax that rounds down on every line": [("1", "10.02", 19), ("1", "20.02", 19)] * 3,
    "rounding in one rate of two": [("1", "500.00", 19), ("1", "2.50", 7), ("1", "3.50", 7)],
    "a price with five decimals": [("16000", "0.00101", 19)],
    "a quantity with five decimals": [("0.33333", "900.00", 19)],
    "a line that takes money back": [("2", "50.00", 19), ("-1", "12.35", 19)],
    "a free line and an untaxed one": [("1", "0.00", 19), ("1", "8.40", 0), ("3", "3.33", 7)],
}


async def test_the_vendors_own_sums_are_the_invoices_for_each_rate(firm, vendor, supplier):
    async with firm() as f:
        for case, lines in HARD_SUMS.items():
            result = await f.book(cii_xml(sent := invoice(*lines)))
            assert result.status == "succeeded", (case, result.feedback)
            for rate, sums in sent.taxes.items():
                rows = [row for row in vendor.bills[-1].rows if row.rate == rate]
                assert (sum(r.net for r in rows), sum(r.tax for r in rows)) == sums, case


async def test_what_would_be_booked_wrongly_waits_for_a_person(firm, vendor, supplier):
    abroad = replace(SELLER, vat_id="CY10259033P", country="CY")
    unnamed = replace(SELLER, vat_id="", iban="", country="")
    cases = [
        ("addressee", cii_xml(invoice(seller=BUYER, buyer=SELLER))),
        ("choice", cii_xml(invoice(("1", "100.00", 19), seller=abroad))),
        ("choice", cii_xml(invoice(("1", "100.00", 0), seller=abroad))),
        ("choice", cii_xml(invoice(("1", "100.00", 0), seller=unnamed, currency="USD"))),
        ("prepaid", edited(invoice(), DuePayableAmount="20.00")),
        (
            "total",
            edited(invoice(("1", "100.00", 19)), TaxTotalAmount="9.50", GrandTotalAmount="109.50"),
        ),
        ("choice", cii_xml(invoice(("1", "100.00", 16)))),
        ("missing", cii_xml(invoice(currency=""))),
        ("missing", cii_xml(invoice(number=""))),
    ]
    async with firm() as f:
        for cause, data in cases:
            result = await f.book(data)
            causes = [x.check for x in result.findings] + [x.reason for x in result.questions]
            assert (cause in causes, vendor.bills) == (True, []), (cause, result.feedback)


@pytest.mark.parametrize("vendor", ["sevdesk"], indirect=True)
async def test_sevdesks_status_is_not_taken_at_its_word(firm, vendor, supplier, api):
    def answering(status, *, written):
        def answer(request):
            if not request.path.endswith("/saveVoucher"):
                return vendor(request)
            if written:
                vendor(request)
            return api.reply(status, {"objects": None, "error": {"message": "Oh no"}})

        return answer

    async with firm() as f:
        for status, written in [(200, False), (400, False), (200, True), (400, True)]:
            api.default, data = answering(status, written=written), cii_xml(sent := invoice())
            first = await f.book(data)
            api.default = vendor
            statuses = (first.status, (await f.book(data)).status)
            assert statuses == (("succeeded", "duplicate") if written else ("failed", "succeeded"))
            assert [bill.number for bill in vendor.bills].count(sent.number) == 1

        api.default = answering(400, written=True)
        assert (await f.book(cii_xml(invoice()), force=True)).status == "outcome_unknown"
