"""Corrections of a table's rows and cells, and the choice of one line for each tax rate."""

from decimal import Decimal

import pytest

from alfred_shared.contracts.fields import stated
from alfred_shared.doctypes import default_type
from alfred_shared.doctypes.trade.summary import summarised
from alfred_shared.errors import Refused
from examples.invoices import text_pdf
from tests.mapper.sketch import mapped, read
from tests.support.invoice_variants import billed, xml_of
from tests.support.lined_books import with_lines

LINES = "/@fields/line_items"
INVOICE = billed(("Papier", "20", 19), ("Toner", "80", 19), ("Fachbuch", "50", 7))


@pytest.fixture
def profile(books):
    books.contacts.append({"id": "c1", "name": INVOICE.seller.name})
    return with_lines(books)


def planned(run, *columns):
    return [tuple(line.get(c) for c in columns) for line in run.calls[-1].body["lines"]]


def origins(run, column):
    decisions = (d for d in run.calls[-1].decisions if d.pointer.endswith(f"/{column}"))
    return [decision.source for decision in decisions]


async def test_a_row_takes_its_account_and_origin_along_when_others_come_and_go(office, profile):
    async with office(profile) as o:
        run = await o.start(text_pdf(INVOICE))
        stage = run.fields["line_items"].stage
        accounts = {"/lines/0/account": "4001", "/lines/2/account": "4002"}
        run = await o.answer(run, accounts | {f"{LINES}/2/description": "Buch"})
        assert origins(run, "description") == ["document", "document", "person"]

        added = {"description": "Porto", "line_total": "20,00", "tax_rate": 19}
        run = await o.answer(run, {LINES: [{"@row": 1}, {"@row": 2}, added]})
    assert planned(run, "description", "netAmount", "account") == [
        ("Toner", 80, "4000"),
        ("Buch", 50, "4002"),
        ("Porto", 20, "4000"),
    ]
    assert origins(run, "description") == ["document", "person", "person"]
    assert run.fields["line_items"].stage == stage
    removed, new = next(e for e in reversed(run.audit) if e.event == "answered").changes
    assert (removed.old["description"], removed.new) == ("Papier", None)
    assert (new.pointer, new.old, new.new["line_total"]) == (f"{LINES}/2", None, "20.00")


async def test_lines_by_tax_rate_can_be_chosen_undone_and_edited(office, profile):
    async with office(profile) as o:
        run = await o.answer(await o.start(xml_of(INVOICE)), {"/lines/0/account": "4001"})
        run = await o.answer(run, {"/@lines": "summary"})
        by_rate = sorted(planned(run, "taxRate", "netAmount", "account"))
        assert by_rate == [(7, 50, "4000"), (19, 100, "4000")]
        assert len(planned(await o.answer(run, {"/@lines": "items"}))) == 3

        await o.answer(run, {"/@lines": "summary"})
        rows = [{"@row": 0}, {"@row": 1, "description": "Bücher"}]
        run = await o.answer(run, {"/lines/1/account": "4002", LINES: rows})
    assert planned(run, "description", "account")[1] == ("Bücher", "4002")
    assert sorted(planned(run, "taxRate", "netAmount")) == [(7, 50), (19, 100)]


async def test_accounts_follow_their_tax_rate_into_the_summary_and_come_back(office, profile):
    async def switch(run, lines, **accounts):
        given = {f"/lines/{at[1:]}/account": code for at, code in accounts.items()}
        run = await o.answer(run, given | {"/@lines": lines})
        return run, planned(run, "taxRate", "account")

    async with office(profile) as o:
        run = await o.start(text_pdf(INVOICE))
        run, lines = await switch(run, "summary", _0="4001", _1="4002", _2="4002")
        assert sorted(lines) == [(7, "4002"), (19, "4000")]  # The items at 19 % differ.
        standard = lines.index((19, "4000"))
        run, lines = await switch(run, "items")
        assert lines == [(19, "4001"), (19, "4002"), (7, "4002")]

        run, _ = await switch(run, "summary")
        run, lines = await switch(run, "items", **{f"_{standard}": "4001"})
        assert lines == [(19, "4001"), (19, "4001"), (7, "4002")]
        run, lines = await switch(run, "summary")
        assert sorted(lines) == [(7, "4002"), (19, "4001")]


async def test_a_code_for_a_tax_rates_line_passes_only_to_the_items_at_that_rate(office, profile):
    async with office(profile) as o:
        run = await o.answer(await o.start(xml_of(INVOICE)), {"/@lines": "summary"})
        reduced = planned(run, "taxRate").index((7,))
        run = await o.answer(run, {f"/lines/{reduced}/account": "4002"})
        run = await o.answer(run, {f"{LINES}/2/description": "Buch"})
    assert planned(run, "description", "account") == [
        ("Papier", "4000"),
        ("Toner", "4000"),
        ("Buch", "4002"),
    ]


async def test_a_bad_table_is_refused_and_edited_rows_outlast_a_change_of_profile(office, profile):
    async with office(profile) as o:
        run = await o.start(xml_of(INVOICE))
        bad = ([{"@row": 3}], [{"@row": 0}, {"@row": 0}], [{"@row": "0"}], [{"@row": -1}], [1])
        for values in (*({LINES: rows} for rows in bad), {"/@lines": "both"}):
            with pytest.raises(Refused) as refusal:
                await o.answer(run, values)
            assert refusal.value.code == "bad_value"
        run = await o.answer(run, {LINES: [{"@row": 0}, {"@row": 2}]})
    async with office(profile | {"locale": "de-DE"}) as o:
        run = await o.answer(run, {"/@fields/invoice_number": "R-2"})
    assert planned(run, "description") == [("Papier",), ("Fachbuch",)]


def test_an_edited_cell_leaves_the_doubt_about_the_others():
    rows = [{"description": name, "line_total": "5"} for name in ("Papier", "Toner")]
    table = stated(rows, "ocr").but(status="uncertain", edited={"/1/description": None})
    line = {"description": "string", "amount": "number"}
    result = mapped({"total": "number", "lines": [line]}, read(line_items=table))
    texts = [d for d in result.decisions if d.pointer.endswith("/description")]
    assert [(d.source, d.uncertain) for d in texts] == [("document", True), ("person", False)]


@pytest.mark.parametrize(
    ("amounts", "tax", "expected"),
    [
        (("60", "40", "50"), "22.50", [(19, 100), (7, 50)]),
        (("71.40", "47.60", "53.50"), "22.50", [(19, 119), (7, Decimal("53.5"))]),
        (("60", "40", "40"), "22.50", [(None, 150)]),
    ],
)
def test_without_a_tax_table_only_rows_that_add_up_give_the_rates(amounts, tax, expected):
    pairs = zip(amounts, ("19", "19", "7"), strict=True)
    rows = [{"line_total": amount, "tax_rate": rate} for amount, rate in pairs]
    values = {"total_amount": "172.50", "tax_amount": tax, "line_items": rows}
    fields = {name: stated(value, "layout") for name, value in values.items()}
    lines = summarised(fields, default_type())["line_items"].value
    found = [(r.get("tax_rate") and int(r["tax_rate"]), Decimal(r["line_total"])) for r in lines]
    assert found == expected
