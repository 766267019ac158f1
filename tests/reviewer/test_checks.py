import json

import pytest
from sqlalchemy import insert

from alfred_reviewer.doctypes.trade.case import Case
from alfred_reviewer.service import handle, review
from alfred_shared.config.profiles import Profile, ValueRule
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.fields import stated
from alfred_shared.contracts.mapping import Pin
from alfred_shared.contracts.messages.commands import ReviewWrite
from alfred_shared.runtime.context import open_context
from alfred_shared.storage.tables.operator import memories
from tests.mapper.sketch import INVOICE, mapped, read

BILL = {
    "number": "text",
    "totalCents": "integer",
    "currency": "text",
    "lines": [{"quantity": "number", "unitPrice": "number", "taxRate": "number"}],
}
PROOF = {
    "buyer_name": "addressee",
    "total_amount": "total",
}
"""The facts without which a check cannot pass."""


def findings(fields, *, sketch=BILL, purpose="createBill", pins=(), rules=(), **case):
    pinned = {pointer: Pin(value=value, origin="person") for pointer, value in dict(pins).items()}
    decisions = mapped(sketch, fields, pins=pinned, rules=dict(rules)).decisions
    return [finding.check for finding in review(Case(purpose, fields, decisions, **case))]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        *({name: None} for name in sorted(INVOICE.keys() - PROOF.keys())),
        {"net_amount": None, "tax_amount": None},
        {"total_amount": "154.71"},
        {"amount_due": "154.50"},
        {"total_amount": stated("154.70", "person")},
        {"buyer_name": "WEIDE"},
        {"buyer_name": "Weide AG, Einkauf"},
        {"line_items": [{"quantity": "1", "unit_price": "154.70", "line_total": "154.70"}]},
        {"adjustments": [{"line_total": "5.00", "tax_rate": "0"}], "total_amount": "159.70"},
    ],
)
def test_a_correct_invoice_raises_no_alarm_whatever_else_it_lacks(changes):
    case = {"company": ["Weide AG"], "known_accounts": ["DE89 3704 0044 0532 0130 00"]}
    assert findings(read(**changes), **case) == []


@pytest.mark.parametrize(("rate", "found"), [("19", []), ("7", ["line_taxes"])])
def test_tax_in_a_list_inside_each_line_is_checked_too(rate, found):
    line = {"quantity": "number", "unitPrice": "number", "taxes": [{"rate": "number"}]}
    rules = {"/lines/*/taxes/0/rate": ValueRule(field="tax_rate")}
    assert findings(read(tax_rate=rate), sketch=BILL | {"lines": [line]}, rules=rules) == found


@pytest.mark.parametrize(
    ("changes", "check"),
    [
        *(({name: None}, check) for name, check in PROOF.items()),
        ({"amount_due": "0.00"}, "paid"),
        ({"amount_due": "654.70"}, "amount_due"),
        ({"total_amount": "164.70"}, "totals"),
        ({"line_items": INVOICE["line_items"][:1]}, "lines"),
        ({"tax_rate": "7"}, "line_taxes"),
        ({"amount_due": "54.70"}, "prepaid"),
        (dict.fromkeys(("net_amount", "tax_amount", "total_amount")), "total"),
        ({"seller_name": "Weide AG", "buyer_name": None}, "addressee"),
        ({"due_date": "2025-02-01"}, "dates"),
        ({"document_type": "credit_note"}, "document_type"),
        ({"document_type": "quote"}, "document_type"),
        ({"document_type": None, "total_amount": "-154.70"}, "document_type"),
        ({"buyer_name": "Weidenbach AG"}, "addressee"),
        ({"iban": "DE02120300000000202051"}, "iban"),
    ],
)
def test_a_fault_in_the_document_is_a_finding(changes, check):
    assert check in findings(
        read(**changes), company=["Weide AG"], known_accounts=[INVOICE["iban"]]
    )


@pytest.mark.parametrize(
    ("vat_id", "country", "iban", "currency", "home", "is_abroad"),
    [
        ("DE136695976", "Luxembourg", None, "USD", "DE", False),
        ("ATU13585627", None, INVOICE["iban"], "EUR", "DE", True),
        ("EL094259216", None, None, "EUR", "GR", False),
        ("EU826015023", None, None, "EUR", "DE", True),
        ("12/345/67890", "Deutschland", None, "EUR", "DE", False),
        (None, None, INVOICE["iban"], "EUR", "AT", True),
        (None, None, None, "EUR", "DE", False),
        (None, None, None, "USD", "DE", True),
        ("ATU13585627", None, None, "EUR", None, False),
    ],
)
def test_a_supplier_is_abroad_by_its_best_sign(vat_id, country, iban, currency, home, is_abroad):
    fields = read(seller_vat_id=vat_id, seller_country=country, iban=iban, currency=currency)
    assert findings(fields, country=home) == ["abroad"] * is_abroad


@pytest.mark.parametrize(
    ("pins", "check"),
    [
        ({"/totalCents": "154"}, "amounts"),
        ({"/currency": "USD"}, "currency"),
        ({"/lines/0/quantity": "20"}, "lines"),
    ],
)
def test_a_body_that_differs_from_the_document_is_a_finding(pins, check):
    assert check in findings(read(), pins=pins)


def test_a_credit_note_passes_where_it_is_booked_as_one():
    note = read(document_type="credit_note")
    assert findings(note, purpose="createCreditNote") == []
    assert findings(note, sketch=BILL | {"type": ("invoice", "credit")}) == []
    rules = {"/side": ValueRule(field="document_type", table={"credit_note": "D"})}
    assert findings(note, rules=rules) == []


@pytest.mark.parametrize(
    "purpose", ["createBill POST /bills For credit notes, see /credits", "addRecord POST /records"]
)
def test_a_credit_note_is_a_finding_whatever_else_the_operation_is_called(purpose):
    note = read(document_type="credit_note")
    assert findings(note, sketch={"amount": "number"}, purpose=purpose) == ["document_type"]


def test_a_sale_is_issued_by_the_company():
    assert findings(read(), purpose="createSalesInvoice", company=["Kranich GmbH"]) == []
    assert findings(read(), purpose="createSalesInvoice", company=["Weide AG"]) == ["addressee"]


async def test_the_service_knows_a_supplier_by_vat_id_under_another_name():
    async with open_context(Settings()) as context:
        api = await context.apis.store(Profile(spec="books.json"))
        row = {"kind": "account", "api": api, "key": "vat:de136695976", "value": json.dumps("DE02")}
        others = {c.name: c.type.python_type() for c in memories.c if c.name not in row}
        await context.database.execute(insert(memories), others | row)
        ids = {"request_id": "r", "correlation_id": "c", "command_id": "v"}
        command = ReviewWrite(
            **ids, api=api, purpose="", fields=read(seller_name="New"), decisions=()
        )
        (reply,) = await handle(context, command)
    assert [finding.check for finding in reply.findings] == ["iban"]
