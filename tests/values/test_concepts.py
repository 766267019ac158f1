import pytest

from alfred_operator.planning.schema_fields import MAX_FIELDS, wanted_fields
from alfred_shared.concepts import concept_of, concepts_of
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from tests.mapper.sketch import schema

NAMES = {
    "invoice_number": ["Rechnungsnr.", "invoiceNo", "Factuurnummer", "N° de facture", "Invoice #"],
    "due_date": ["Fälligkeitsdatum", "Zahlbar bis", "paymentDeadline", "Date d'échéance"],
    "seller_name": ["Lieferant", "vendorName", "Lieferantenname", "fournisseur"],
    "buyer_vat_id": ["customer_vat_number", "USt-IdNr. des Kunden"],
    "net_amount": ["totalAmountExcludingTax", "Nettobetrag", "subtotal", "Total HT"],
    "total_amount": ["Gesamtbetrag", "amount_incl_vat", "grandTotal", "grossTotalEur"],
    "tax_rate": ["MwSt-Satz", "vatPercent"],
    None: ["date", "amount", "date_of_birth", "total_pages", "policy_number", "vendorNumber", ""],
}


@pytest.mark.parametrize(("concept", "name"), [(c, n) for c, ns in NAMES.items() for n in ns])
def test_a_name_denotes_its_concept_or_none(concept, name):
    assert concept_of(name) == concept


def test_the_facts_of_an_invoice_denote_themselves():
    for field in INVOICE_FIELDS:
        assert concept_of(field.name, field.description) == field.name
        for column in field.fields:
            assert concept_of(column.name, column.description, column=True) == column.name


def test_a_description_settles_a_vague_name():
    assert concept_of("amount", "Total before VAT") == "net_amount"
    assert concept_of("vat_id", "The customer's VAT id") == "buyer_vat_id"


def test_a_bare_date_is_the_invoices_only_in_an_invoices_list():
    day = WantedField(name="date")
    assert concepts_of([day, WantedField(name="total")])["date"] == "invoice_date"
    assert concepts_of([day, WantedField(name="patient")])["date"] is None


def names(sketch, **options):
    return [field.name for field in wanted_fields([schema(sketch)], **options)]


def test_a_huge_invoice_schema_asks_only_for_the_facts_of_an_invoice():
    sketch = {"Invoices": [{"InvoiceNumber": "text", **{f"option{n}": "text" for n in range(90)}}]}
    assert names(sketch, from_document=True) == [*(f.name for f in INVOICE_FIELDS), "adjustments"]


def test_another_document_is_asked_for_what_it_can_print():
    sketch = {
        "plate*": "text",
        "vehicleId": "text",
        "checked": "boolean",
        "driver": {"name": "text"},
    }
    assert names(sketch, from_document=True) == ["plate", "driver_name"]


def test_an_intent_is_asked_for_typed_leaves_with_the_required_first():
    sketch = {
        **{f"x{n}": "text" for n in range(90)},
        "level*": ("low", "high"),
        "feeCents*": "integer",
    }
    level, fee, *rest = wanted_fields([schema(sketch)], from_document=False)
    assert (level.choices, fee.name, fee.type) == (("low", "high"), "fee", "number")
    assert len(rest) == MAX_FIELDS - 2
