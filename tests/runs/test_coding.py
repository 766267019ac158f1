"""Coding and look-ups with a profile that says little or nothing about them."""

from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from alfred_shared.config.checks import config_faults
from alfred_shared.config.profiles import Config
from alfred_shared.contracts.fields import stated
from alfred_shared.doctypes.trade.coding import CodedLine, learned, names_a_code, value_for
from alfred_shared.doctypes.trade.signs import with_sign
from examples.invoices import make_invoice
from tests.support.invoice_variants import billed, xml_of

PAPER = ("Kopierpapier A4", "20", 19)


async def test_an_account_is_learned_for_its_supplier_alone_without_any_key(office, books):
    async with office({"values": {"createBill": {"/account": "4400"}}}) as o:
        waiting = await o.start(xml_of(billed(PAPER)))
        await o.approve(await o.answer(waiting, {"/account": "4930"}))
        await o.start(xml_of(billed(PAPER)), yes=True)
        await o.start(xml_of(billed(PAPER, seller=make_invoice(1, sender=1).seller)), yes=True)
    assert [bill["account"] for bill in books.bills] == ["4930", "4930", "4400"]


async def test_a_credit_note_is_coded_like_the_bill_that_it_credits(office, books):
    bills = {"operation": "listBills", "name": "/invoiceNumber"}
    own = bills | {"args": {"query": {"number": "{field:seller_name}"}}, "field": "seller_name"}
    credited = bills | {"field": "preceding_invoice", "match": "exact", "optional": True}
    history = {"lookup": "bills", "value": "/account"}
    profile = {
        "lookups": {"bills": own, "credited": credited},
        "values": {"createBill": {"/account": "6800", "/contactId": {"lookup": "credited"}}},
        "coding": {"account": {"at": {"createBill": "/account"}, "history": history}},
    }
    first = billed(PAPER)
    async with office(profile) as o:
        await o.start(xml_of(first), yes=True)
        await o.approve(await o.answer(await o.start(xml_of(billed(PAPER))), {"/account": "6200"}))
        for is_credit, number in ((True, first.number), (True, "X-1"), (False, first.number)):
            sent = billed(PAPER, credit_note=is_credit)
            await o.approve(await o.start(xml_of(sent, credits=number)))
    assert [bill["account"] for bill in books.bills] == ["6800", "6200", "6800", "6200", "6200"]


async def test_a_formula_stands_in_where_an_optional_look_up_finds_nothing(office, books):
    books.contacts.append({"id": "0.92", "name": "USD"})
    rates = {"operation": "listContacts", "field": "currency", "match": "exact", "optional": True}
    rule = {"lookup": "rate", "formula": 'doc.currency == "EUR" ? "1" : null', "required": True}
    profile = {"lookups": {"rate": rates}, "values": {"createBill": {"/rate": rule}}}
    async with office(profile) as o:
        for currency in ("USD", "EUR", "GBP"):
            last = await o.start(xml_of(replace(billed(PAPER), currency=currency)), yes=True)
    assert [bill["rate"] for bill in books.bills] == ["0.92", "1"]
    assert [question.pointer for question in last.questions] == ["/rate"]


@pytest.mark.parametrize(
    ("keys", "wrong"),
    [
        ({"document_types": {"bill": "createBill"}}, "document_types.bill"),
        ({"document_types": {"invoice": "nothing"}}, "document_types.invoice"),
        ({"tax_codes": [{"rate": 19, "code": "V"}]}, "tax_codes"),
        ({"coding": {"account": {"at": {"createBill": "account"}}}}, "coding.account"),
        ({"coding": {"account": {"at": {}, "choices": "nothing"}}}, "coding.account"),
    ],
)
def test_a_mistake_is_reported_with_its_key(keys, wrong):
    config = Config(apis={"a": {"spec": "a.json", "operations": ["createBill"], **keys}})
    assert [key for key, _ in config_faults(config)] == [f"apis.a.{wrong}"]


def test_a_code_is_known_by_its_name():
    codes = ["/account", "/lines/0/AccountCode", "/costCenter/id", "/lines/*/taxes/0/code"]
    others = ["/bankAccount", "/lines/0/taxRate", "/accountHolder", "/total"]
    assert [pointer for pointer in (*codes, *others) if names_a_code(pointer)] == codes


@seed(1)
@settings(max_examples=50, deadline=None)
@given(st.lists(st.dictionaries(st.sampled_from(["Miete", "Strom", "Papier"]), st.integers(1, 3))))
def test_the_last_approved_lines_are_planned_as_they_were(documents):
    habit = {}
    for lines in filter(None, documents):
        habit = learned(habit, [CodedLine(*line) for line in lines.items()])
        assert {text: value_for(habit, text) for text in lines} == lines


@seed(1)
@settings(max_examples=50, deadline=None)
@given(st.lists(st.integers(-99, 99)).filter(lambda prices: sum(prices) > 0), st.data())
def test_a_credit_has_one_form_wherever_its_minus_is_printed(prices, data):
    def printed(total, quantity, price):
        rows = [
            {
                "quantity": str(2 * quantity),
                "unit_price": str(each * price),
                "line_total": str(2 * each * quantity * price),
            }
            for each in prices
        ]
        values = {"total_amount": str(2 * sum(prices) * total), "line_items": rows}
        return {name: stated(value, "layout") for name, value in values.items()}

    signs = data.draw(st.sampled_from([(-1, 1, 1), (-1, -1, 1), (-1, 1, -1), (1, 1, -1)]))
    assert with_sign(printed(*signs), 1) == printed(1, 1, 1)
    assert Decimal(with_sign(printed(*signs), -1)["total_amount"].value) == -2 * sum(prices)
