"""Suppliers are listed before a document is read, and unproven items are booked as a summary."""

import json

import pytest

from alfred_shared.storage.tables.operator import runs
from tests.doctypes.bills import FIRST, TAXED, bill

SUPPLIER = {
    "lookups": {"supplier": {"operation": "listContacts", "field": "seller_name"}},
    "values": {"createBill": {"/contactId": {"lookup": "supplier"}}},
}
RECORD = {"id": "k", "name": "KW Nord", "taxId": "DE136695976", "bank": {"iban": FIRST}}
TWO_RATES = [
    ("Nettobetrag", "300,00"),
    ("19 % USt. auf 100,00", "19,00"),
    ("7 % USt. auf 200,00", "14,00"),
    ("Gesamtbetrag", "333,00"),
]


def with_items(*amounts, sums=TAXED):
    rows = [f"Ware {n}{'1':>26}{a:>20} €{a:>16} €" for n, a in zip("AB", amounts, strict=False)]
    table = "\n".join([f"Beschreibung{'Menge':>20}{'Einzelpreis':>22}{'Betrag':>18}", *rows])
    return bill(sums=sums).replace(".03.2026\n", f".03.2026\n\n{table}\n").encode()


@pytest.fixture
def lined(books):
    spec = json.loads(books.spec.read_text())
    schema = spec["paths"]["/bills"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    cells = {"description": {"type": "string"}, "amount": {"type": "number"}}
    line = {"type": "object", "properties": cells | {"taxRate": {"type": "number"}}}
    schema["properties"]["lines"] = {"type": "array", "items": line | {"required": list(cells)}}
    books.spec.write_text(json.dumps(spec))
    return books


def booked(books):
    return [(line["amount"], line["taxRate"]) for line in books.bills[-1]["lines"]]


async def test_a_supplier_is_found_by_its_ids_in_one_listing_for_many_documents(office, books):
    books.contacts += [RECORD, *({"id": f"c{n}", "name": f"Firm {n}"} for n in range(2000))]
    async with office(SUPPLIER) as o:
        for number in (1001, 1002):
            result = await o.start(bill(number=number).encode(), yes=True)
            assert result.status == "succeeded"
        state = (await o.context.database.fetch(runs.select()))[0].state
    assert [each["contactId"] for each in books.bills] == ["k", "k"]
    assert [request.method for request in books.api.requests].count("GET") == 1
    assert "Firm 1" not in state


async def test_the_vat_id_chooses_between_records_of_one_name(office, books):
    name = "Kranich Werkzeug GmbH"
    books.contacts += [{"id": "twin", "name": name}, RECORD | {"name": name}]
    async with office(SUPPLIER) as o:
        assert (await o.start(bill().encode(), yes=True)).status == "succeeded"
    assert books.bills[0]["contactId"] == "k"


def searching(books, unfiltered=None):
    """Make the API filter its contacts by `name`, and return a profile that uses that."""
    serve = books.serve

    def filtered(request):
        if request.path != "/contacts":
            return serve(request)
        name = request.query.get("name", [None])[0]
        found = [each for each in books.contacts if name in (None, each["name"])]
        return unfiltered if unfiltered and name is None else books.api.reply(200, found)

    books.serve = filtered
    args = {"query": {"kind": "supplier", "name": "{value}"}}
    return SUPPLIER | {"lookups": {"supplier": SUPPLIER["lookups"]["supplier"] | {"args": args}}}


def queries(books):
    sent = (request.query for request in books.api.requests if request.method == "GET")
    return [{name: value for name, (value,) in query.items()} for query in sent]


async def test_a_search_gives_hints_without_its_filter(office, books):
    books.contacts.append(RECORD)
    async with office(searching(books)) as o:
        assert (await o.start(bill().encode(), yes=True)).status == "succeeded"
    assert books.bills[0]["contactId"] == "k"
    assert queries(books) == [{"kind": "supplier"}, {"kind": "supplier", "name": "KW Nord"}]


async def test_a_search_that_needs_its_filter_is_not_listed_for_each_document(office, books):
    books.contacts.append({"id": "k", "name": "Kranich Werkzeug GmbH"})
    async with office(searching(books, books.api.reply(400, {"error": "no name"}))) as o:
        for number in (1001, 1002):
            assert (await o.start(bill(number=number).encode(), yes=True)).status == "succeeded"
    assert queries(books).count({"kind": "supplier"}) == 1


async def test_a_listing_that_fails_is_only_a_lost_hint(office, books):
    books.contacts.append({"id": "k", "name": "Kranich Werkzeug GmbH"})
    books.trouble["GET", "/contacts"] = [books.api.reply(400, {"error": "no"})]
    async with office(SUPPLIER) as o:
        assert (await o.start(bill().encode(), yes=True)).status == "succeeded"


@pytest.mark.parametrize(
    ("document", "lines", "expected"),
    [
        (with_items("60,00", "40,00"), "auto", [(60, 19), (40, 19)]),
        (with_items("60,00", "45,00"), "auto", [(100, 19)]),
        (with_items("60,00", "45,00", sums=TWO_RATES), "auto", [(100, 19), (200, 7)]),
        (with_items("60,00", "40,00"), "summary", [(100, 19)]),
    ],
    ids=["proven", "unproven", "two rates", "always"],
)
async def test_unproven_items_are_booked_as_a_line_for_each_rate(
    office, lined, document, lines, expected
):
    async with office({"lines": lines}) as o:
        result = await o.start(document, yes=True)
    assert (result.status, booked(lined)) == ("succeeded", expected)
    is_said = "one line for each tax rate" in result.model_dump_json()
    assert is_said == (expected[0][0] == 100)


async def test_no_summary_hides_an_item_that_has_an_account_of_its_own(office, lined):
    def sent(*amounts, number):
        document = with_items(*amounts).replace(b"Ware B", b"Fracht")
        return document.replace(b"1001", str(number).encode())

    async with office({"values": {"createBill": {"/lines/*/accountCode": "4000"}}}) as o:
        first = await o.start(sent("60,00", "40,00", number=1001))
        await o.approve(await o.answer(first, {"/lines/1/accountCode": "4730"}))
        unproven = await o.start(sent("60,00", "45,00", number=1777), yes=True)
    assert (unproven.status, len(lined.bills)) == ("needs_input", 1)
    assert [line["accountCode"] for line in unproven.calls[0].body["lines"]] == ["4000", "4730"]


@pytest.mark.parametrize(
    ("document", "lines"),
    [
        (with_items("60,00", "45,00"), "items"),
        (bill().encode(), "items"),
        (with_items("60,00", "45,00", sums=[*TAXED[:2], ("Gesamtbetrag", "129,00")]), "auto"),
    ],
    ids=["unproven", "missing", "sums fail"],
)
async def test_no_summary_is_booked_against_the_profile_or_the_sums(office, lined, document, lines):
    async with office({"lines": lines}) as o:
        result = await o.start(document, yes=True)
    assert (result.status, lined.bills) == ("needs_input", [])
