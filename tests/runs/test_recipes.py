"""Look-ups, and several calls under one approval."""

import pytest

from alfred_shared.contracts.decisions import Resume
from alfred_shared.errors import Refused
from examples.invoices import cii_xml, make_invoice

INVOICE, NEXT = make_invoice(1, sender=0), make_invoice(2, sender=0)
XML = cii_xml(INVOICE)
SELLER = INVOICE.seller.name
PROFILE = {
    "operations": {"createBill": {"confirm": "bill"}},
    "lookups": {
        "supplier": {
            "operation": "listContacts",
            "field": "seller_name",
            "create": {
                "operation": "createContact",
                "args": {"body": {"name": "{value}"}},
                "id": "/id",
            },
        },
        "bill": {
            "operation": "listBills",
            "field": "invoice_number",
            "name": "/invoiceNumber",
            "match": "exact",
        },
    },
    "values": {"createBill": {"/contactId": {"lookup": "supplier"}, "/account": "4400"}},
    "recipes": {
        "book": {
            "calls": [
                {"name": "bill", "operation": "createBill"},
                {
                    "name": "attach",
                    "operation": "attachFile",
                    "values": {"/@path/id": {"reply": "bill/id"}},
                },
            ]
        }
    },
}


async def test_one_approval_covers_calls_that_use_earlier_replies(office, books):
    books.contacts += [{"id": "c1", "name": "Other"}, {"id": "c2", "name": SELLER.upper()}]
    async with office(PROFILE) as o:
        waiting = await o.start(XML, operation="book")
        assert waiting.calls[1].parameters == {"path": {"id": "{{bill/id}}"}}
        done = await o.approve(waiting)
    assert (done.status, books.files) == ("succeeded", {1: XML})
    assert books.bills[0].items() >= {"contactId": "c2", "account": "4400"}.items()


async def test_an_unclear_look_up_asks_and_the_answer_is_remembered(office, books):
    books.contacts += [{"id": "c1", "name": SELLER}, {"id": "c2", "name": SELLER}]
    async with office(PROFILE) as o:
        asking = await o.start(XML, yes=True)
        (question,) = asking.questions
        assert [candidate.value for candidate in question.candidates] == ["c1", "c2", "@create"]
        await o.approve(await o.answer(asking, {question.pointer: "c2"}))
        assert (await o.start(cii_xml(NEXT), yes=True)).status == "succeeded"
    assert [bill["contactId"] for bill in books.bills] == ["c2", "c2"]


async def test_a_missing_record_is_created_once_and_only_after_approval(office, books):
    async with office(PROFILE) as o:
        waiting = await o.answer(await o.start(XML, yes=True), {"/@lookup/supplier": "@create"})
        assert (waiting.status, books.writes) == ("needs_approval", [])
        await o.approve(waiting)
        await o.start(cii_xml(NEXT), yes=True)
    assert books.contacts == [{"id": "c1", "name": SELLER}]
    assert [bill["contactId"] for bill in books.bills] == ["c1", "c1"]


async def test_a_partial_failure_says_so_and_resumes_where_it_stopped(office, books, api):
    books.contacts.append({"id": "c1", "name": SELLER})
    books.trouble["PUT", "/bills/1/file"] = [api.reply(403, {"error": "quota"})]
    async with office(PROFILE) as o:
        half = await o.start(XML, operation="book", yes=True)
        assert (half.status, half.error.code) == ("needs_input", "partial_failure")
        assert [call.status for call in half.calls] == ["succeeded", "failed"]
        assert (await o.start(XML, operation="book", yes=True)).status == "duplicate"
    async with office(PROFILE) as o:
        assert (await o.decide(half, Resume())).status == "succeeded"
    assert (len(books.bills), books.files) == (1, {1: XML})


async def test_a_look_up_settles_a_write_in_doubt_only_by_finding_it(office, books, api):
    def commit_and_hang_up(request):
        books.serve(request)
        return api.hang_up()

    books.contacts.append({"id": "c1", "name": SELLER})
    books.trouble["POST", "/bills"] = [commit_and_hang_up, api.hang_up()]
    async with office(PROFILE) as o:
        found = await o.start(XML, operation="book", yes=True)
        not_found = await o.start(cii_xml(NEXT), operation="book", yes=True)
    assert (found.status, not_found.status) == ("succeeded", "outcome_unknown")
    assert (len(books.bills), books.files) == (1, {1: XML})


async def test_the_earlier_booking_does_not_confirm_a_forced_write_in_doubt(office, books, api):
    books.contacts.append({"id": "c1", "name": SELLER})
    async with office(PROFILE) as o:
        await o.start(XML, yes=True)
        books.trouble["POST", "/bills"] = [api.hang_up()]
        forced = await o.start(XML, yes=True, force=True)
    assert (forced.status, len(books.bills)) == ("outcome_unknown", 1)


async def test_yes_does_not_take_the_rest_of_a_recipe_to_another_tenant(office, books, api):
    books.contacts.append({"id": "c1", "name": SELLER})
    books.trouble["PUT", "/bills/1/file"] = [api.reply(403, {"error": "quota"})]
    async with office(PROFILE) as o:
        half = await o.start(XML, operation="book", yes=True)
    async with office(PROFILE | {"parameters": {"header": {"Tenant": "b"}}}) as o:
        resumed = await o.decide(half, Resume())
    assert (resumed.status, books.files) == ("needs_approval", {})


async def test_what_is_written_cannot_be_corrected_but_the_rest_can(office, books, api):
    books.contacts.append({"id": "c1", "name": SELLER})
    books.trouble["PUT", "/bills/1/file"] = [api.reply(403, {"error": "quota"})]
    async with office(PROFILE) as o:
        half = await o.start(XML, operation="book", yes=True)
        for pointer in ("/total", "/account", "/@fields/total_amount", "/@lookup/supplier"):
            with pytest.raises(Refused, match="bill has been written"):
                await o.answer(half, {pointer: "7"})
        await o.approve(await o.answer(half, {"/@calls/attach/@path/id": "7"}))
    assert books.files == {7: XML}


async def test_a_record_made_for_one_name_is_not_taken_for_another(office, books, api):
    books.trouble["POST", "/bills"] = [api.reply(422, {"error": "period is closed"})]
    create = {"/@lookup/supplier": "@create"}
    async with office(PROFILE) as o:
        half = await o.approve(await o.answer(await o.start(XML), create))
        with pytest.raises(Refused, match="create supplier has been written"):
            await o.answer(half, {"/@fields/seller_name": "Another Firm"} | create)
        await o.approve(await o.answer(half, {"/invoiceDate": "2026-02-01"}))
    assert [(b["contactId"], b["invoiceDate"]) for b in books.bills] == [("c1", "2026-02-01")]


@pytest.mark.parametrize(("listed", "used"), [("createBill", "book"), ("book", "createBill")])
async def test_two_approvers_are_needed_within_a_recipe_and_outside_it(office, books, listed, used):
    books.contacts.append({"id": "c1", "name": SELLER})
    rule = {"name": "big", "operations": [listed], "second_approver_above": 1, "currency": "EUR"}
    async with office(PROFILE | {"auto_approve": [rule]}) as o:
        once = await o.approve(await o.start(XML, operation=used))
    assert (once.status, books.writes) == ("needs_approval", [])


async def test_a_plan_shows_its_files_and_fixed_parameters(office, books):
    books.contacts.append({"id": "c1", "name": SELLER})
    fixed = {"header": {"Tenant": "b"}}
    async with office(PROFILE | {"parameters": fixed}) as o:
        waiting = await o.start(XML, operation="book")
    assert [call.files for call in waiting.calls] == [(), ("invoice.pdf",)]
    assert [call.fixed_parameters for call in waiting.calls] == [fixed, fixed]


async def test_a_remembered_record_belongs_to_its_tenant_and_can_be_forgotten(
    office, books, run_alfred
):
    async with office(PROFILE) as o:
        await o.approve(await o.answer(await o.start(XML), {"/@lookup/supplier": "c9"}))
        assert (await o.start(cii_xml(NEXT))).status == "needs_approval"
    async with office(PROFILE | {"parameters": {"header": {"Tenant": "b"}}}) as o:
        assert (await o.start(cii_xml(NEXT))).status == "needs_input"
    listed = run_alfred("memories", "list", "--kind", "lookup", "--json").one
    assert (listed["value"]["value"], listed["confirmed_by"]) == ("c9", "clerk")
    assert run_alfred("memories", "forget", "books", listed["key"], "--json").one == listed
    async with office(PROFILE) as o:
        assert (await o.start(cii_xml(NEXT))).status == "needs_input"
