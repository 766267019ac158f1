"""A document is compared with the books before it is written, and with the reply after."""

import asyncio
import threading
import time
from dataclasses import replace
from decimal import Decimal

import pytest

from alfred_shared.config.loader import load_config
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.decisions import Resume
from alfred_shared.contracts.fields import stated
from alfred_shared.doctypes import default_type
from alfred_shared.doctypes.trade.recorded import reply_findings
from alfred_shared.errors import UsageError
from examples.invoices import cii_xml, make_invoice

INVOICE = make_invoice(1, sender=0)
NEXT = make_invoice(2, sender=0)
OTHER_IBAN = "DE65 1001 1001 2620 1234 56"
MOVED = replace(NEXT, seller=replace(NEXT.seller, iban=OTHER_IBAN.replace(" ", "")))
BILLS = {"operation": "listBills", "field": "invoice_number", "name": "/invoiceNumber"}
FACTS = {"date": "/invoiceDate", "total": "/total", "currency": "/currency"}
BOOKED = {"booked": {"lookup": "bill", "supplier": "/contactId", **FACTS}}
IBAN = {"iban": {"lookup": "supplier", "iban": "/bank"}}
ORDER = {"lookup": "order", "total": "/ordered", "currency": "/currency", "numbers": "PO*"}


def profile(checks, **values):
    create = {"operation": "createContact", "args": {"body": {"name": "{value}"}}, "id": "/id"}
    return {
        "lookups": {
            "supplier": {"operation": "listContacts", "field": "seller_name", "create": create},
            "bill": BILLS,
            # This API keeps its orders among the bills.
            "order": BILLS | {"field": "order_number", "name": "/orderNumber"},
        },
        "values": {"createBill": {"/contactId": {"lookup": "supplier"}, **values}},
        "checks": {"createBill": checks},
    }


@pytest.fixture(autouse=True)
def supplier(books):
    books.contacts.append({"id": "c1", "name": INVOICE.seller.name})
    return books.contacts[0]


def type_in(books, **changes):
    bill = {"invoiceNumber": INVOICE.number, "invoiceDate": f"{INVOICE.issued}T00:00:00"}
    books.bills.append(
        {"id": 90, "contactId": "c1", "total": float(INVOICE.total)} | bill | changes
    )


def checks(result):
    return [finding.check for finding in result.findings]


def citing(invoice, order):
    return cii_xml(replace(invoice, order_number=order))


async def test_a_bill_that_was_typed_in_is_a_duplicate_unless_forced(office, books):
    type_in(books, invoiceNumber=INVOICE.number.lower().replace("-", " "))
    async with office(profile(BOOKED)) as o:
        result = await o.start(cii_xml(INVOICE), yes=True)
        assert (result.status, books.writes) == ("duplicate", [])
        assert "record 90" in result.feedback
        assert (await o.start(cii_xml(NEXT), yes=True)).status == "succeeded"
        assert (await o.start(cii_xml(INVOICE), yes=True, force=True)).status == "succeeded"


@pytest.mark.parametrize(
    "typo", [{"invoiceDate": "2020-01-01"}, {"total": 1}, {"invoiceNumber": ""}]
)
@pytest.mark.parametrize("answer", ["same", "another"])
async def test_a_bill_that_was_typed_in_otherwise_is_a_question(office, books, typo, answer):
    type_in(books, **typo)
    async with office(profile(BOOKED)) as o:
        asking = await o.start(cii_xml(INVOICE), yes=True)
        (question,) = asking.questions
        assert (question.pointer, question.compared[1].state) == ("/@duplicate", "in_books")
        result = await o.answer(asking, {"/@duplicate": answer})
        if answer == "another":
            result = await o.approve(result)
    expected = ("duplicate", 1) if answer == "same" else ("succeeded", 2)
    assert (result.status, len(books.bills)) == expected


async def test_another_suppliers_number_is_no_duplicate(office, books):
    type_in(books, contactId="c2", total=1)
    async with office(profile(BOOKED)) as o:
        assert (await o.start(cii_xml(INVOICE), yes=True)).status == "succeeded"


async def test_a_bill_that_is_typed_in_while_the_run_waits_is_found(office, books):
    async with office(profile(BOOKED)) as o:
        waiting = await o.start(cii_xml(INVOICE))
        type_in(books)
        assert ((await o.approve(waiting)).status, books.writes) == ("duplicate", [])


async def test_a_bill_that_alfred_wrote_is_asked_about_once(office):
    async with office(profile(BOOKED)) as o:
        first = await o.start(cii_xml(INVOICE), yes=True)
        assert (await o.start(cii_xml(INVOICE), yes=True)).duplicate_of == first.request_id
        asking = await o.start(cii_xml(replace(NEXT, number=INVOICE.number)), yes=True)
        waiting = await o.answer(asking, {"/@duplicate": "another"})
        assert (await o.approve(waiting)).status == "succeeded"


async def test_a_recipe_whose_condition_left_out_a_write_has_booked_its_document(office):
    never = {"name": "more", "operation": "createBill", "when": "doc.total_amount < 0"}
    calls = [{"name": "bill", "operation": "createBill"}, never]
    async with office({"recipes": {"book": {"calls": calls}}}) as o:
        first, again = [await o.start(cii_xml(INVOICE), yes=True, operation="book") for _ in "12"]
    assert (again.status, again.duplicate_of) == ("duplicate", first.request_id)


@pytest.mark.parametrize("status", [403, 200])
async def test_books_that_cannot_be_read_whole_hold_the_run(office, books, api, status):
    partial = api.reply(status, {"items": [], "has_more": True})
    books.trouble["GET", "/bills"] = [partial, partial]
    settings = profile(BOOKED)
    settings["lookups"]["bill"] = BILLS | {"items": "/items"}
    async with office(settings) as o:
        held = await o.start(cii_xml(INVOICE), yes=True)
        assert (held.status, checks(held)) == ("needs_approval", ["booked"])
        assert (await o.approve(held)).status == "succeeded"


async def test_an_approval_does_not_cover_a_check_that_fails_after_it(office, books, api):
    async with office(profile(BOOKED)) as o:
        waiting = await o.start(cii_xml(INVOICE))
        books.trouble["GET", "/bills"] = [api.reply(403, {})]
        held = await o.approve(waiting)
    assert (held.status, checks(held), books.writes) == ("needs_approval", ["booked"], [])


async def test_a_first_invoice_is_held_unless_its_iban_is_on_record(office, books, supplier):
    books.contacts.append({"id": "c2", "name": "Another", "bank": INVOICE.seller.iban})
    supplier["bank"] = [{"iban": OTHER_IBAN}]
    settings = profile(IBAN)
    settings["lookups"]["supplier"]["cache_seconds"] = 0
    async with office(settings) as o:
        held = await o.start(cii_xml(INVOICE), yes=True)
        assert (checks(held), books.writes) == (["iban_on_record"], [])
        assert OTHER_IBAN in held.findings[0].message
        books.contacts.pop()
        supplier["bank"].append({"iban": f"IBAN {INVOICE.seller.iban.lower()}"})
        assert (await o.start(cii_xml(NEXT), yes=True)).status == "succeeded"


async def test_an_iban_that_the_books_lack_is_accepted_once(office, supplier):
    async with office(profile(IBAN)) as o:
        held = await o.start(cii_xml(INVOICE), yes=True)
        assert checks(held) == ["iban_on_record"]
        await o.approve(held)
        assert (await o.start(cii_xml(NEXT), yes=True)).status == "succeeded"
        supplier["bank"] = OTHER_IBAN
        later = await o.start(cii_xml(make_invoice(3, sender=0)), yes=True)
        assert checks(later) == ["iban_on_record"]


async def test_a_new_iban_that_the_books_already_hold_needs_nobody(office, supplier):
    supplier["bank"] = INVOICE.seller.iban
    async with office(profile(IBAN)) as o:
        assert (await o.start(cii_xml(INVOICE), yes=True)).status == "succeeded"
        supplier["bank"] = OTHER_IBAN
        assert (await o.start(cii_xml(MOVED), yes=True)).status == "succeeded"


async def test_a_supplier_that_is_yet_to_be_created_has_no_bills_and_no_iban(office, books):
    books.contacts.clear()
    async with office(profile(BOOKED | IBAN)) as o:
        held = await o.answer(await o.start(cii_xml(INVOICE)), {"/@lookup/supplier": "@create"})
        assert checks(held) == ["iban_on_record"]
        assert (await o.approve(held)).status == "succeeded"


@pytest.mark.parametrize(
    ("cited", "order", "tolerance", "fault"),
    [
        ("PO 7", {}, 0, None),
        ("PO-7", {"ordered": INVOICE.total - Decimal("0.01")}, 0, "exceeds"),
        ("PO-7", {"ordered": INVOICE.total - 5}, 5, None),
        ("PO-7", {"ordered": INVOICE.total * Decimal("0.99")}, "2%", None),
        ("PO-7", {"ordered": INVOICE.total * Decimal("0.97")}, "2%", "exceeds"),
        ("PO-7", {"currency": "CHF"}, 0, "is in CHF"),
        ("PO-7", {"ordered": ""}, 0, "lacks its total"),
        ("PO-8", {}, 0, "no open orders"),
        ("302-5551", {}, 0, None),
    ],
)
async def test_an_invoice_must_fit_its_order(office, books, cited, order, tolerance, fault):
    order = {"orderNumber": "PO-7", "ordered": INVOICE.total, "currency": INVOICE.currency} | order
    books.bills.append({"id": 70} | {key: str(value) for key, value in order.items()})
    async with office(profile({"order": ORDER | {"tolerance": tolerance}})) as o:
        result = await o.start(citing(INVOICE, cited), yes=True)
    assert checks(result) == ["order"] * bool(fault)
    assert fault in result.feedback if fault else result.status == "succeeded"


def with_order(books, ordered):
    books.bills.append({"id": 70, "orderNumber": "PO-7", "ordered": str(ordered)})
    declared = {"order": ORDER, "booked": BOOKED["booked"] | {"order": "/account"}}
    return profile(declared, **{"/account": {"field": "order_number"}})


@pytest.mark.parametrize("short", [0, 1])
async def test_invoices_that_arrive_together_at_two_replicas_share_their_order(
    office, books, database_settings, short
):
    def slowly(request):
        time.sleep(1)  # Meanwhile the other run reads books that lack this bill.
        return books.serve(request)

    books.trouble["POST", "/bills"] = [slowly]
    settings = with_order(books, INVOICE.total + NEXT.total - short)
    url = database_settings.database_url
    async with office(settings, database_url=url) as one, office(settings, database_url=url) as two:
        results = await asyncio.gather(
            one.start(citing(INVOICE, "PO-7"), yes=True), two.start(citing(NEXT, "PO-7"), yes=True)
        )
    assert sorted(map(checks, results)) == [[], ["order"] * short]
    assert len(books.writes) == 2 - short


@pytest.mark.parametrize("moved", [0, 1])
async def test_a_new_suppliers_invoices_that_arrive_together_are_compared(office, books, moved):
    arrived, reviewed = threading.Event(), threading.Event()

    def held(request):
        arrived.set()
        reviewed.wait(60)
        return books.serve(request)

    books.trouble["POST", "/bills"] = [held]
    async with office(profile({})) as o:
        first = asyncio.create_task(o.start(cii_xml(INVOICE), yes=True))
        await asyncio.to_thread(arrived.wait, 60)
        second = await o.start(cii_xml(MOVED if moved else NEXT), yes=True)
        reviewed.set()
        assert (checks(await first), checks(second)) == ([], ["iban"] * moved)
    assert len(books.writes) == 2 - moved


async def test_an_approval_does_not_cover_an_iban_that_was_booked_meanwhile(office, books):
    async with office(profile({})) as o:
        waiting = [await o.start(cii_xml(each)) for each in (INVOICE, MOVED)]
        _, second = [await o.approve(each) for each in waiting]
        assert (checks(second), len(books.writes)) == (["iban"], 1)
        assert (await o.approve(second)).status == "succeeded"


@pytest.mark.parametrize("short", [0, 1])
async def test_an_approval_holds_only_while_the_invoice_fits_its_order(office, books, short):
    async with office(with_order(books, INVOICE.total + NEXT.total - short)) as o:
        waiting = [await o.start(citing(each, "PO-7")) for each in (INVOICE, NEXT)]
        _, second = [await o.approve(each) for each in waiting]
        assert (checks(second), len(books.writes)) == (["order"] * short, 2 - short)
        assert (await o.approve(second) if short else second).status == "succeeded"


async def test_a_write_of_unknown_outcome_holds_the_next_invoice_of_its_order(office, books, api):
    books.trouble["POST", "/bills"] = [api.reply(500, {})]
    async with office(with_order(books, INVOICE.total + NEXT.total)) as o:
        first = await o.start(citing(INVOICE, "PO-7"), yes=True)
        held = await o.start(citing(NEXT, "PO-7"), yes=True)
        assert (first.status, checks(held)) == ("outcome_unknown", ["order"])
        assert first.request_id in held.findings[0].message
        assert (await o.approve(held)).status == "succeeded"


async def test_earlier_bills_use_up_an_order(office, books):
    async with office(with_order(books, INVOICE.total + NEXT.total)) as o:
        sent = (INVOICE, NEXT, make_invoice(3, sender=0))
        results = [await o.start(citing(each, "PO-7"), yes=True) for each in sent]
    assert [bill.get("account") for bill in books.bills] == [None, "PO-7", "PO-7"]
    assert [checks(result) for result in results] == [[], [], ["order"]]


@pytest.mark.parametrize(
    "shown", [{"total": 0.5}, {"invoiceDate": "2031-01-02T00:00:00"}, {"currency": "JPY"}]
)
async def test_a_reply_that_differs_comes_before_a_person(office, books, api, shown):
    def alter(request):
        books.serve(request)
        return api.reply(201, {"data": books.bills[-1] | shown})

    books.trouble["POST", "/bills"] = [alter]
    async with office() as o:
        held = await o.start(cii_xml(INVOICE), yes=True)
        assert (held.status, held.error.code) == ("needs_input", "reply_differs")
        assert checks(held) == ["reply"]
        assert (await o.start(cii_xml(INVOICE), yes=True)).status == "duplicate"
        done = await o.decide(held, Resume())
    assert (done.status, checks(done), len(books.bills)) == ("succeeded", ["reply"], 1)


async def test_a_recipe_that_reads_its_record_back_stops_before_its_next_call(office, books, api):
    link = {"values": {"/@path/id": {"reply": "bill/id"}}}
    calls = [{"name": "bill", "operation": "createBill"}]
    calls += [{"name": name, "operation": name, **link} for name in ("getBill", "attachFile")]
    books.trouble["GET", "/bills/1"] = [api.reply(200, {"id": 1, "issue_date": "2031-01-02"})]
    async with office({"recipes": {"book_bill": {"calls": calls}}}) as o:
        held = await o.start(cii_xml(INVOICE), yes=True, operation="book_bill")
        assert (checks(held), books.files) == (["reply"], {})
        assert (await o.decide(held, Resume())).status == "succeeded"
    assert list(books.files) == [1]


@pytest.mark.parametrize(
    ("reply", "differing"),
    [
        ({"id": 1}, []),
        ({"Invoices": [{"Total": 119.01, "CurrencyCode": "EUR"}]}, ["total_amount"]),
        ({"total": 11900, "currency": "eur", "date": "2030-01-01"}, []),
        ({"objects": {"voucher": {"sumGross": "-119.00"}, "pos": [{"sumGross": 1}, {}]}}, []),
        ({"invoiceNumber": "1", "lines": [{"total": 100}], "contact": {"currency": "USD"}}, []),
        ({"issue_date": "/Date(1772323200000+0000)/"}, []),
        ({"issue_date": "2026-02-28T23:00:00Z"}, []),
        ({"issue_date": "2026-02-28T17:21:09Z"}, ["invoice_date"]),
        ({"issue_date": "01.03.2026", "currency": {"id": 1}}, []),
        ({"issue_date": "2026-03-02", "created_at": "2026-03-01"}, ["invoice_date"]),
    ],
)
def test_replies_are_read_as_apis_write_them(reply, differing):
    meant = {"total_amount": "119.00", "invoice_date": "2026-03-01", "currency": "EUR"}
    fields = {name: stated(value, "request") for name, value in meant.items()}
    assert [f.fields[0] for f in reply_findings(reply, fields, default_type(), ())] == differing


@pytest.mark.parametrize(
    ("declared", "fault"),
    [
        ({"booked": "bills"}, "no look-up named 'bills'"),
        ({"iban": {"lookup": "supplier", "iban": "bank"}}, "begins with /"),
        ({"order": {"lookup": "order"}}, "either total or net"),
        ({"order": ORDER | {"tolerance": "2,5 %"}}, "such as 5.50"),
    ],
)
def test_a_mistake_in_a_check_is_named(books, declared, fault):
    books.configure(**profile(declared))
    with pytest.raises(UsageError, match=fault):
        load_config(Settings(config=books.config))
