"""Formulas, conditions, look-ups and calls for each line, optional calls and replies' headers."""

import json
from copy import deepcopy
from dataclasses import replace
from decimal import Decimal

import pytest

from alfred_shared.config.loader import load_config
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.decisions import Resume
from alfred_shared.errors import Refused, UsageError
from examples.invoices import Line, cii_xml, make_invoice
from tests.support.books_fixtures import NAMED, SPEC, _operation
from tests.support.invoice_variants import xml_of

ROWS = [("Paper", "2", "10.50", 19), ("O'Brien's book", "3", "4.99", 7), ("Paper", "1", "0.1", 19)]
LINES = tuple(Line(text, *map(Decimal, numbers)) for text, *numbers in ROWS)
INVOICE = replace(make_invoice(1, sender=0), lines=LINES)
XML = cii_xml(INVOICE)

UNPRINTED = [{"name": "project"}]
TEXT, NUMBER = {"type": "string"}, {"type": "number"}
CELLS = {"description": TEXT, "quantity": NUMBER, "unitPrice": NUMBER, "account": TEXT}
LINE = {"type": "object", "properties": CELLS | {"articleId": TEXT, "billId": {"type": "integer"}}}
BILL = {"name": "bill", "operation": "createBill"}
ATTACH = {
    "name": "attach",
    "operation": "attachFile",
    "values": {"/@path/id": {"reply": "bill/id"}},
}
EACH = {
    "name": "line",
    "operation": "createLine",
    "each": "line_items",
    "values": {"/billId": {"reply": "bill/id"}, "/@query/book": {"reply": "bill/id"}},
}
ARTICLE = {
    "operation": "listArticles",
    "field": "line_items/*/description",
    "match": "exact",
    "create": {"operation": "createArticle", "args": {"body": {"name": "{value}"}}, "id": "/id"},
}


@pytest.fixture(autouse=True)
def more_operations(books):
    spec = deepcopy(SPEC)
    bill = spec["paths"]["/bills"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    bill["properties"]["lines"] = {"type": "array", "items": LINE}
    query = [("book", "query", "string")]
    spec["paths"]["/lines"] = {"post": _operation("createLine", "", body=LINE, parameters=query)}
    spec["paths"]["/articles"] = {
        "get": _operation("listArticles", "List articles"),
        "post": _operation("createArticle", "Create an article", body=NAMED),
    }
    books.spec.write_text(json.dumps(spec))
    books.lines, books.articles = [], []


def recipe(*calls, **profile):
    return {"recipes": {"book": {"calls": list(calls)}}, "fields": UNPRINTED} | profile


def bill_with(values, **profile):
    return {"values": {"createBill": values}, "fields": UNPRINTED} | profile


def limit(amount):
    return [{"name": "r", "operations": ["book"], "max_amount": str(amount), "currency": "EUR"}]


async def test_formulas_fill_the_head_and_each_line(office, books):
    values = {
        "/account": {"formula": 'doc.total_amount > 10 ? "R-" + doc.invoice_number : null'},
        "/contactId": {"formula": "has(doc.project) ? doc.project : null"},
        "/lines/*/account": {"formula": 'line.tax_rate == 7 ? "books" : "office"'},
        "/postedOn": {"field": "invoice_date"},
        "/share": {"formula": "round(doc.net_amount / 3, 2)"},
    }
    async with office(bill_with(values)) as o:
        assert (await o.start(XML, yes=True)).status == "succeeded"
    (bill,) = books.bills
    assert [line["account"] for line in bill["lines"]] == ["office", "books", "office"]
    assert (bill["account"], bill.get("contactId")) == (f"R-{INVOICE.number}", None)
    assert (bill["postedOn"], bill["share"]) == (INVOICE.issued.isoformat(), 12.02)


async def test_a_formula_reads_the_tax_facts_and_its_decision_names_them(office):
    formula = 'doc.currency + ":" + string(sum(doc.tax_breakdown.map(t, t.net_amount)))'
    async with office(bill_with({"/account": {"formula": formula}})) as o:
        (call,) = (await o.start(XML)).calls
    (decision,) = [d for d in call.decisions if d.pointer == "/account"]
    assert (decision.value, decision.field) == (f"EUR:{INVOICE.net}", "/tax_breakdown")


@pytest.mark.parametrize(("lifts", "found"), [({}, ["payee"]), ({"lifts": ["payee_name"]}, [])])
async def test_a_payee_goes_only_where_a_formula_puts_it(office, books, lifts, found):
    spec = json.loads(books.spec.read_text())
    bill = spec["paths"]["/bills"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    bill["properties"] |= {"contact_name": TEXT, "notes": TEXT}
    books.spec.write_text(json.dumps(spec))
    rule = {"formula": '"Pay to " + doc.payee_name'} | lifts
    async with office(bill_with({"/notes": rule})) as o:
        held = await o.start(xml_of(INVOICE, payee="Faktor AG"))
        assert [finding.check for finding in held.findings] == found
        await o.approve(held)
    assert [name for name, value in books.bills[0].items() if "Faktor" in str(value)] == ["notes"]


async def test_a_formula_that_lacks_a_field_asks(office, books):
    values = {"/account": {"formula": 'doc.project == "1" ? "a" : "b"'}}
    async with office(bill_with(values)) as o:
        (question,) = (await o.start(XML, yes=True)).questions
    assert (question.pointer, books.writes) == ("/account", [])
    assert "needs project" in question.message


async def test_a_limit_sees_what_a_formula_makes_of_the_total(office, books):
    call = BILL | {"values": {"/total": {"formula": "doc.total_amount * 100"}}}
    async with office(recipe(call, auto_approve=limit(1000))) as o:
        assert (await o.start(XML, operation="book")).status == "needs_approval"


async def test_a_condition_asks_for_its_field_and_is_part_of_the_plan(office, books):
    async with office(recipe(BILL, ATTACH | {"when": 'doc.project == "7"'})) as o:
        asking = await o.start(XML, operation="book")
        assert [q.pointer for q in asking.questions] == ["/@fields/project"]
        both = await o.answer(asking, {"/@fields/project": "7"})
        one = await o.answer(both, {"/@fields/project": "8"})
        assert (len(both.calls), len(one.calls)) == (2, 1)
        with pytest.raises(Refused, match="not the one"):
            await o.approve(both)
        assert (await o.approve(one)).status == "succeeded"
    assert books.writes == [("POST", "/bills")]


async def test_a_recipe_of_which_nothing_applies_does_not_succeed(office):
    async with office(recipe(BILL | {"when": "doc.total_amount < 0"})) as o:
        assert (await o.start(XML, operation="book")).error.code == "no_call_applies"


async def test_each_lines_record_is_asked_for_and_created_once(office, books):
    books.articles.append({"id": "a1", "name": "O'Brien's book"})
    article = ARTICLE | {"args": {"query": {"$filter": "name eq '{value}'"}}}
    profile = bill_with({"/lines/*/articleId": {"lookup": "article"}}, lookups={"article": article})
    async with office(profile) as o:
        asking = await o.start(XML, yes=True)
        assert [q.pointer for q in asking.questions] == ["/@lookup/article/0"]
        await o.approve(await o.answer(asking, {"/@lookup/article/0": "@create"}))
    assert [line["articleId"] for line in books.bills[0]["lines"]] == ["c2", "a1", "c2"]
    assert books.api.requests[1].query == {"$filter": ["name eq 'O''Brien''s book'"]}


async def test_a_second_field_tells_namesakes_apart(office, books):
    name, vat_id = INVOICE.seller.name, INVOICE.seller.vat_id
    books.contacts += [
        {"id": "c1", "name": name, "vat": "DE1"},
        {"id": "c2", "name": name, "vat": " ".join(vat_id.lower())},
        {"id": "c3", "name": name},
    ]
    supplier = {"operation": "listContacts", "field": "seller_name"}
    lookups = {"supplier": supplier | {"also": {"/vat": "seller_vat_id"}}}
    async with office(bill_with({"/contactId": {"lookup": "supplier"}}, lookups=lookups)) as o:
        await o.start(XML, yes=True)
    assert books.bills[0]["contactId"] == "c2"


async def test_a_call_for_each_line_goes_on_from_the_line_that_failed(office, books):
    books.articles += [{"id": "a1", "name": "Paper"}, {"id": "a2", "name": "O'Brien's book"}]
    books.trouble["POST", "/lines"] = [books.serve, books.api.reply(422)]
    values = {"/articleId": {"lookup": "article"}, "/@query/book": {"formula": "line.tax_rate"}}
    each = EACH | {"values": EACH["values"] | values}
    bill = BILL | {"values": {"/lines": {"omit": True}}}
    async with office(recipe(bill, each, lookups={"article": ARTICLE})) as o:
        waiting = await o.start(XML, operation="book")
        assert [call.name for call in waiting.calls] == ["bill", "line/0", "line/1", "line/2"]
        half = await o.approve(waiting)
        with pytest.raises(Refused, match="has been written"):
            await o.answer(half, {"/@calls/line/line_items/0/account": "x"})
        done = await o.approve(await o.answer(half, {"/@calls/line/line_items/1/account": "x"}))
    assert (done.status, len(books.bills)) == ("succeeded", 1)
    sent = [(r["billId"], r["articleId"], r["unitPrice"], r.get("account")) for r in books.lines]
    assert sent == [(1, "a1", 10.5, None), (1, "a2", 4.99, "x"), (1, "a1", 0.1, None)]
    assert books.api.requests[-1].query == {"book": ["19"]}


@pytest.mark.parametrize(("amount", "status"), [(1000, "succeeded"), (30, "needs_approval")])
async def test_a_limit_covers_all_calls_for_lines(office, amount, status):
    bill = BILL | {"values": {"/lines": {"omit": True}}}
    async with office(recipe(bill, EACH, auto_approve=limit(amount))) as o:
        assert (await o.start(XML, operation="book")).status == status


async def test_an_optional_call_may_fail_with_those_that_need_it(office, books):
    books.trouble["PUT", "/bills/1/file"] = [books.api.reply(415, {"error": "No XML"})]
    after = {
        "name": "after",
        "operation": "getBill",
        "values": {"/@path/id": {"reply": "attach/id"}},
    }
    calls = BILL, ATTACH | {"optional": True}, after | {"optional": True}
    async with office(recipe(*calls)) as o:
        done = await o.start(XML, operation="book", yes=True)
        assert (await o.start(XML, operation="book", yes=True)).status == "duplicate"
    assert [call.status for call in done.calls] == ["succeeded", "failed", "planned"]
    assert done.status == "succeeded" and "No XML" in done.feedback


async def test_an_optional_write_in_doubt_is_still_in_doubt(office, books):
    books.trouble["PUT", "/bills/1/file"] = [books.api.reply(500)]
    async with office(recipe(BILL, ATTACH | {"optional": True})) as o:
        assert (await o.start(XML, operation="book", yes=True)).status == "outcome_unknown"


async def test_an_id_comes_from_a_header_and_no_other_header_is_kept(office, books):
    headers = {"Location": f"{books.url}/bills/7/?v=1", "Set-Cookie": "session=1"}
    books.trouble["POST", "/bills"] = [books.api.reply(201, headers=headers)]
    attach = ATTACH | {"values": {"/@path/id": {"reply": "bill/@header/Location/id"}}}
    async with office(recipe(BILL, attach)) as o:
        done = await o.start(XML, operation="book", yes=True)
    assert (books.files, list(done.calls[0].reply.headers)) == ({7: XML}, ["location"])


async def test_a_reply_with_another_total_stops_the_recipe_for_a_person(office, books):
    books.trouble["POST", "/bills"] = [books.api.reply(201, {"id": 1, "total": 1.5})]
    async with office(recipe(BILL | {"expect": "reply.total == doc.total_amount"}, ATTACH)) as o:
        stopped = await o.start(XML, operation="book", yes=True)
        assert (stopped.status, books.files) == ("needs_input", {})
        assert "total 1.5" in stopped.error.message
        assert (await o.decide(stopped, Resume())).status == "succeeded"
        other = cii_xml(make_invoice(2, sender=0))
        assert (await o.start(other, operation="book", yes=True)).status == "succeeded"


async def test_a_read_that_was_not_as_expected_is_checked_again_by_a_retry(office, books):
    books.trouble["GET", "/bills/1"] = [books.api.reply(200, {"total": 1})] * 2
    check = ATTACH | {"name": "check", "operation": "getBill", "expect": "reply.total > 1"}
    async with office(recipe(BILL, check, ATTACH)) as o:
        again = await o.decide(await o.start(XML, operation="book", yes=True), Resume())
        assert (again.status, books.files) == ("needs_input", {})
        assert (await o.decide(again, Resume())).status == "succeeded"


@pytest.mark.parametrize(
    ("profile", "fault"),
    [
        (bill_with({"/a": {"formula": "doc.totl"}}), "doc.totl is not a known field"),
        (bill_with({"/a": {"formula": "line.quantity"}}), "line is not known here"),
        (bill_with({"/a": {"lookup": "a"}}, lookups={"a": ARTICLE}), r"needs \* in the pointer"),
        (recipe(BILL | {"when": "doc.total_amount >"}), "calls.0.when: is not valid CEL"),
        (recipe(BILL | {"when": "true"}, ATTACH), "needs the same when"),
        (recipe(BILL | {"optional": True}, ATTACH), "must be optional too"),
        (recipe(BILL | {"each": "lines"}), "not a known table"),
    ],
)
def test_mistakes_are_reported_when_the_profile_loads(books, profile, fault):
    books.configure(**profile)
    with pytest.raises(UsageError, match=fault):
        load_config(Settings(config=books.config))
