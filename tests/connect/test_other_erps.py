"""From `alfred init` to booked documents in ERPs that follow other conventions."""

import asyncio
from dataclasses import replace

import pytest

from alfred.compose import running
from alfred_shared.config.access import LOCAL, Actor
from alfred_shared.config.loader import load_config
from alfred_shared.config.settings import Settings
from alfred_shared.schema import pointers
from examples.invoices import cii_xml, make_invoice
from tests.connect.erps import Kontor, Tally
from tests.connect.test_live import firm_in

INVOICE = make_invoice(1, sender=0)
CREDIT = replace(make_invoice(2, sender=0), credit_note=True)
INPUT_TAX = {19: 9, 7: 8}


@pytest.fixture
def connect(init, api, tmp_path, monkeypatch):
    def run(kind, **answers):
        api.default = api.default if isinstance(api.default, kind) else kind(INVOICE.seller.name)
        monkeypatch.setenv("THE_SECRET", "granted")
        (tmp_path / "sample.xml").write_bytes(cii_xml(INVOICE))
        options = f"--base-url={api.url}", "--secret-env=THE_SECRET", "--sample=sample.xml"
        return init(kind.spec(), *options, "--force", answers=answers)

    return run


def book(*invoices):
    """Return each one's result, after a person has created its supplier and approved."""

    async def book_each():
        async with running(Settings()) as context:
            firm, results = firm_in(context, Actor(name="clerk", roles=(LOCAL,))), []
            for invoice in invoices:
                result = await firm.book(cii_xml(invoice), operation=None, intent="book this")
                if [question.pointer for question in result.questions] == ["/@lookup/supplier"]:
                    result = await firm.answer(result, {"/@lookup/supplier": "@create"})
                if result.status == "needs_approval":
                    result = await firm.approve(result)
                results.append(result)
            return results

    return asyncio.run(book_each())


def test_a_german_erp_takes_one_answer_for_bills_credits_and_currencies(connect, api):
    (question,) = connect(Kontor)["questions"]
    assert (question["key"], question["choices"]["4930"]) == ("account", "Büro")
    plan = connect(Kontor, account="4930")["plan"]
    assert (plan["status"], plan["calls"][0]["warnings"]) == ("planned", [])
    assert {request.method for request in api.requests} == {"GET"}

    dollars = replace(make_invoice(3, sender=0), currency="USD")
    results = book(INVOICE, CREDIT, dollars)
    assert [r.status for r in results] == ["succeeded"] * 3, [r.feedback for r in results]
    held = [(t, r["belegnummer"], r["lieferantId"], r["waehrungId"]) for t, r in api.default.posted]
    assert held == [
        ("eingangsrechnungen", INVOICE.number, 104, 4),
        ("lieferantengutschriften", CREDIT.number, 104, 4),
        ("eingangsrechnungen", dollars.number, 104, 3),
    ]
    for (_, row), sent in zip(api.default.posted, (INVOICE, CREDIT, dollars), strict=True):
        lines = row["positionen"]
        assert {line["sachkontoId"] for line in lines} == {35}
        taxes = {line["steuerschluesselId"] for line in lines}
        assert taxes == {INPUT_TAX[line.tax_rate] for line in sent.lines}
        net = sum(line["menge"] * line["einzelpreis"] for line in lines)
        assert net == pytest.approx(float(sent.net), abs=0.005)


def test_wrapped_replies_kinds_and_a_bill_that_was_typed_in(connect, api):
    assert connect(Tally, account="35")["questions"] == []
    typed, new = make_invoice(4, sender=0), make_invoice(5, sender=1)
    by_hand = {"reference": typed.number, "issued_on": str(typed.issued), "currency": "EUR"}
    api.default.tables["payables"].append({"id": 1, "creditor_id": 104, **by_hand})
    results = book(INVOICE, CREDIT, new, typed)
    assert [r.status for r in results[:3]] == ["succeeded"] * 3, [r.feedback for r in results]
    assert results[3].status == "duplicate"
    held = [
        (row["kind"], row["creditor_id"], sum(line["net_cents"] for line in row["entries"]))
        for _, row in api.default.posted
    ]
    assert held == [
        ("invoice", 104, INVOICE.net * 100),
        ("credit_note", 104, CREDIT.net * 100),
        ("invoice", 505, new.net * 100),
    ]
    assert api.default.posted[0][1]["entries"][0]["memo"] == INVOICE.lines[0].description


def test_paging_that_cannot_be_tried_is_asked_before_anything_is_booked(init):
    outcome = init(Kontor.spec(), answers={"country": "DE"})
    asked = {question["key"]: list(question["choices"]) for question in outcome["questions"]}
    assert asked["page_parameter"] == ["jahr", "blatt"]
    for recipe in load_config(Settings()).apis["books"].recipes.values():
        assert {call.when for call in recipe.calls} == {"false"}


@pytest.mark.parametrize(("answer", "recipe"), [("negative", "book_bill"), ("none", None)])
@pytest.mark.parametrize("erp", [Kontor, Tally])
def test_credit_notes_can_be_negative_bills_or_be_left_out(init, erp, answer, recipe):
    init(erp.spec(), answers={"country": "DE", "credit": answer})
    profile = load_config(Settings()).apis["books"]
    assert (profile.document_types.get("credit_note"), [*profile.recipes]) == (
        recipe,
        ["book_bill"],
    )
    assert profile.recipes["book_bill"].negative_credits == bool(recipe)


@pytest.mark.parametrize(
    ("pointer", "reply", "found"),
    [
        ("/id", {"objects": {"id": 7}}, 7),
        ("/voucher/id", {"objects": {"voucher": {"id": 7}}}, 7),
        ("/data/id", {"result": [{"id": 7}]}, 7),
        ("/id", {"id": 1, "data": {"id": 7}}, 1),
        ("/id", {"contact": {"id": 7}}, None),
        ("/id", {"data": [{"id": 7}, {"id": 8}]}, None),
        ("/data/id", {"id": "a job", "status": "queued"}, None),
    ],
)
def test_an_id_is_found_in_an_envelope_and_never_in_another_record(pointer, reply, found):
    assert pointers.in_reply(reply, {}, pointer) == found
