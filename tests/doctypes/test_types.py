"""Each kind of document is recognised, and is booked only by an operation that records it."""

import re

import pytest

from alfred_shared.contracts.fields import WantedField
from alfred_shared.contracts.messages.commands import MapFields, ReviewWrite
from alfred_shared.doctypes import recorded_by
from examples.invoices import cii_xml, make_invoice
from tests.extractor.rig import Reader
from tests.layout import sketch
from tests.mapper.sketch import read
from tests.reviewer.test_checks import findings

PAGE = """
    Kranich GmbH
    Hafenweg 3
    20457 Hamburg

    {title}
    Beleg-Nr.: X-4711
    Datum: 14.03.2025

    Gesamtbetrag                  119,00 EUR
"""
XML = cii_xml(make_invoice(1))


@pytest.mark.parametrize("size", ["", "^"])
@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Lieferschein", "delivery_note"),
        ("Lieferschein Nr. X-4711", "delivery_note"),
        ("Angebot", "quote"),
        ("Pro forma invoice", "pro_forma"),
        ("Auftragsbestätigung", "order_confirmation"),
        ("Bestellung", "order"),
        ("Statement of Account", "statement"),
        ("Mahnung", "reminder"),
        ("Gutschrift", "credit_note"),
    ],
)
def test_another_kind_is_named_and_not_booked_as_a_bill(title, name, size):
    kind = sketch.read_one(PAGE.format(title=size + title), "document_type")
    assert (kind.value, kind.status) == (name, "confident")
    assert findings(read(document_type=name)) == ["document_type"]


def test_an_invoice_that_cites_its_order_stays_an_invoice():
    page = PAGE.format(title="Rechnung\n    Bestellung Nr. 88123\n    Lieferschein Nr. 5512")
    kind = sketch.read_one(page, "document_type")
    assert (kind.value, kind.status) == ("invoice", "confident")


@pytest.mark.parametrize(
    ("code", "name", "status"),
    [
        ("380", "invoice", "confident"),
        ("325", "pro_forma", "confident"),
        *((code, "credit_note", "confident") for code in ("381", "502", "503")),
        *((code, "invoice", "uncertain") for code in ("384", "386", "389", "999", "")),
    ],
)
def test_only_a_listed_code_is_a_plain_invoice(code, name, status):
    fields = Reader().reading(XML.replace(b"TypeCode>380<", f"TypeCode>{code}<".encode())).fields
    assert (fields["document_type"].value, fields["document_type"].status) == (name, status)
    assert ("document_type" in findings(fields)) == (code != "380")


@pytest.mark.parametrize(
    ("purpose", "names"),
    [
        ("createBill POST /bills Also for credit notes", {"invoice", "receipt"}),
        ("bill POST /orders/{id}/invoices", {"invoice", "receipt"}),
        ("createPurchaseOrder POST /purchase-orders", {"order"}),
        ("createOrderConfirmation", {"order_confirmation"}),
        ("createProformaInvoice", {"pro_forma"}),
        ("createTicket POST /tickets", set()),
    ],
)
def test_an_operation_records_the_types_that_it_names(purpose, names):
    assert {doctype.name for doctype in recorded_by(purpose)} == names


@pytest.mark.parametrize("stated", ["invoice", None])
def test_only_an_order_is_recorded_as_one(stated):
    assert findings(read(document_type=stated), purpose="createSalesOrder") == ["document_type"]


@pytest.mark.parametrize(("currency", "digits"), [("JPY", 0), ("EUR", 2), ("KWD", 3)])
def test_a_lines_tax_has_the_digits_of_its_currency(currency, digits):
    xml = re.sub(rb"(?<=CurrencyCode>)[A-Z]{3}", currency.encode(), XML)
    table = WantedField(name="line_items", type="table", fields=(WantedField(name="line_tax"),))
    rows = Reader().reading(xml, wanted=(table,)).fields["line_items"].value
    assert {len(row["line_tax"].partition(".")[2]) for row in rows} == {digits}


def test_the_checks_follow_the_side_on_the_command():
    case = {"purpose": "createInvoices", "company": ["Kranich GmbH"]}
    assert findings(read(), side="sale", **case) == []
    assert findings(read(), **case) == ["addressee"]


@pytest.mark.parametrize("command", [MapFields, ReviewWrite])
def test_a_stored_command_gives_its_side_at_the_end_of_its_purpose(command):
    stored = dict.fromkeys(("request_id", "correlation_id", "command_id", "api"), "x")
    stored |= {"fields": {}, "targets": {}, "decisions": [], "purpose": "post (here a sale)"}
    assert command.model_validate(stored).model_dump(include={"purpose", "side"}) == {
        "purpose": "post",
        "side": "sale",
    }
