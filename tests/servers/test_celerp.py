"""`examples/celerp` against Celerp itself, judged by the ledger in its database."""

import asyncio
from collections import Counter
from dataclasses import replace
from decimal import Decimal

from prometheus_client import REGISTRY

from examples.invoices import Line, cii_xml, make_invoice, text_pdf, ubl_xml, zugferd_pdf

EXPENSES, INPUT_TAX, PAYABLE = "6950", "1150", "2110"
TOKEN_SECONDS = 60
TWO_RATES = [("2", "10.50", 19), ("3", "4.99", 7)]
# Line by line, the tax on these comes to 0.06. The invoice says 0.07.
ROUNDING = [("1", "0.13", 19)] * 3


def invoice(seed, rows=TWO_RATES):
    lines = tuple(Line(f"Ware {chr(65 + i)}", *map(Decimal, row)) for i, row in enumerate(rows))
    return replace(make_invoice(seed, sender=0), lines=lines)


def add_supplier(celerp):
    with celerp.signed_in() as client:
        seller = invoice(0).seller
        supplier = {"name": seller.name, "contact_type": "vendor"}
        supplier["attributes"] = {"iban": seller.iban}
        return client.post("/crm/contacts", json=supplier).raise_for_status().json()["id"]


def ledger(celerp):
    """Debits less credits, by day and account."""
    balances = Counter()
    for entry in celerp.records("journal_entry").values():
        assert entry["status"] == "posted"
        for line in entry["entries"]:
            amount = Decimal(str(line["debit"])) - Decimal(str(line["credit"]))
            balances[entry["ts"][:10], line["account"]] += amount
    return dict(balances)


def owed_for(*invoices):
    balances = Counter()
    for sent in invoices:
        for account, amount in {
            EXPENSES: sent.net,
            INPUT_TAX: sent.tax,
            PAYABLE: -sent.total,
        }.items():
            balances[sent.issued.isoformat(), account] += amount
    return dict(balances)


def bills(celerp):
    return {bill["reference"]: bill for bill in celerp.records("doc").values()}


def refusals():
    labels = {"api": "celerp", "status": "401"}
    return REGISTRY.get_sample_value("alfred_api_replies_total", labels) or 0


async def test_each_form_of_invoice_is_posted_untouched_and_to_the_cent(firm, celerp):
    supplier = add_supplier(celerp)
    sent = {
        text_pdf: invoice(1),
        zugferd_pdf: invoice(2, ROUNDING),
        cii_xml: invoice(3),
        ubl_xml: invoice(4),
    }
    async with firm() as f:
        for form, each in sent.items():
            is_pdf = form in (text_pdf, zugferd_pdf)
            result = await f.book(data := form(each), "invoice.pdf" if is_pdf else "invoice.xml")
            assert result.status == "succeeded", result.feedback
            bill = bills(celerp)[each.number]
            assert (bill["contact_id"], bill["due_date"]) == (supplier, each.due.isoformat())
            lines = [(row["description"], row["taxes"][0]["code"]) for row in bill["line_items"]]
            assert lines == [(row.description, f"MwSt {row.tax_rate}%") for row in each.lines]
            (file,) = bill["files"]
            assert (file["size"] == len(data)) == is_pdf  # XML is attached as a PDF of it.
        assert (await f.book(cii_xml(sent[text_pdf]), "again.xml")).status != "succeeded"
    assert ledger(celerp) == owed_for(*sent.values())


async def test_a_new_supplier_is_created_once_and_a_token_may_expire_meanwhile(
    firm, celerp, celerp_config
):
    # Told that tokens last a day, Alfred learns of the expiry only from Celerp's 401 to a write.
    text = celerp_config.read_text()
    celerp_config.write_text(text.replace("  refresh:\n", "  lifetime: 86400\n        refresh:\n"))
    first, second, before = invoice(5), invoice(6), refusals()
    async with firm() as f:
        asking = await f.book(text_pdf(first))
        waiting = await f.answer(asking, {"/@lookup/supplier": "@create"})
        await asyncio.sleep(TOKEN_SECONDS + 1)
        for result in (await f.approve(waiting), await f.book(text_pdf(second))):
            assert result.status == "succeeded", result.feedback
    assert refusals() == before + 1
    contacts = celerp.records("contact").items()
    (supplier,) = [id_ for id_, contact in contacts if contact["name"] == first.seller.name]
    assert [bill["contact_id"] for bill in celerp.records("doc").values()] == [supplier] * 2
    assert ledger(celerp) == owed_for(first, second)


async def test_a_session_that_a_person_ended_is_logged_into_again(firm, celerp):
    sent = invoice(7), invoice(8)
    add_supplier(celerp)
    async with firm() as f:
        for each in sent:
            assert (await f.book(zugferd_pdf(each))).status == "succeeded"
            with celerp.signed_in():
                pass
    assert ledger(celerp) == owed_for(*sent)


async def test_a_foreign_currency_asks_for_its_rate_before_anything_is_written(firm, celerp):
    add_supplier(celerp)
    sent = replace(invoice(9, [("1", "100", 19)]), currency="USD")
    async with firm() as f:
        asking = await f.book(zugferd_pdf(sent))
        assert ([q.pointer for q in asking.questions], bills(celerp)) == (["/conversion_rate"], {})
        done = await f.approve(await f.answer(asking, {"/conversion_rate": "0.9"}))
    assert done.status == "succeeded", done.feedback
    assert ledger(celerp)[sent.issued.isoformat(), PAYABLE] == Decimal("-107.1")


async def test_bills_typed_in_ibans_and_orders_are_checked(firm, celerp):
    supplier = add_supplier(celerp)
    typed, fitting = invoice(31), replace(invoice(32), order_number="PO-1")
    with celerp.signed_in() as client:
        for doc in (
            {"doc_type": "bill", "reference": typed.number, "issue_date": str(typed.issued)},
            {"doc_type": "purchase_order", "ref_id": "PO-1"},
        ):
            line = {"description": "Ware", "quantity": 1, "unit_price": float(typed.total)}
            doc |= {"contact_id": supplier, "total": float(typed.total), "line_items": [line]}
            client.post("/docs", json=doc | {"currency": "EUR"}).raise_for_status()
    moved = replace(invoice(33), seller=replace(typed.seller, iban="DE65100110012620123456"))
    one_too_many = replace(invoice(34), order_number="PO-1")
    async with firm() as f:
        results = [await f.book(cii_xml(each)) for each in (typed, moved, fitting, one_too_many)]
    assert [(result.status, [each.check for each in result.findings]) for result in results] == [
        ("duplicate", []),
        ("needs_approval", ["iban_on_record"]),
        ("succeeded", []),
        ("needs_approval", ["order"]),
    ]
    assert ledger(celerp) == owed_for(fitting)
