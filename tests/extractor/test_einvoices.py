import re
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import iban
from stdnum.de import vat

from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS
from examples.invoices import (
    FORMS,
    cii_xml,
    make_invoice,
    make_sender,
    text_pdf,
    ubl_xml,
    zugferd_pdf,
)
from tests.extractor.rig import Reader, edited, read, unsure, wrong

INVOICE = make_invoice(1, rows=2)
CII, UBL = cii_xml(INVOICE).decode(), ubl_xml(INVOICE).decode()


def changed(xml, old, new):
    assert old in xml
    return xml.replace(old, new, 1).encode()


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.sampled_from([cii_xml, ubl_xml, zugferd_pdf]), st.booleans())
def test_every_field_of_an_einvoice_is_exact_and_needs_no_model(seed, write, credit_note):
    invoice = make_invoice(seed, credit_note=credit_note)
    reading = Reader().reading(write(invoice), wanted=(*INVOICE_FIELDS, ADJUSTMENTS))
    assert not wrong(reading.fields, invoice.truth())
    assert not unsure(reading.fields)
    assert not reading.open
    assert vat.is_valid(invoice.seller.vat_id)
    assert iban.is_valid(invoice.seller.iban)


@pytest.mark.parametrize("form", FORMS)
def test_a_seed_always_gives_the_same_file(form):
    _, write = FORMS[form]
    assert write(make_invoice(3)) == write(make_invoice(3)) != write(make_invoice(4))


def test_zugferd_1_is_read():
    names = {
        "CrossIndustryInvoice": "CrossIndustryDocument",
        "ExchangedDocument>": "HeaderExchangedDocument>",
        "SupplyChainTradeTransaction": "SpecifiedSupplyChainTradeTransaction",
        "ApplicableHeaderTrade": "ApplicableSupplyChainTrade",
        "SpecifiedLineTrade": "SpecifiedSupplyChainTrade",
        "HeaderMonetary": "Monetary",
        "LineMonetary": "Monetary",
        "RateApplicablePercent": "ApplicablePercent",
    }
    old = re.sub("|".join(names), lambda match: names[match[0]], CII)
    assert not wrong(read(old.encode()), INVOICE.truth())


@pytest.mark.parametrize(
    "data",
    [
        UBL.encode("utf-8-sig"),
        ("\n " + UBL.replace("\n", "\r\n")).encode(),
        UBL.replace("UTF-8", "UTF-16").encode("utf-16"),
        UBL.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        re.sub(r"(<cbc:[^>]*>)", r"\1\n  <!-- note -->", UBL).encode(),
        b"<StandardBusinessDocument><Header/>%s</StandardBusinessDocument>"
        % UBL.partition("\n")[2].encode(),
    ],
    ids=["bom", "crlf", "utf-16", "latin-1", "indented", "envelope"],
)
def test_xml_reads_the_same_however_it_was_saved(data):
    assert not wrong(read(data), INVOICE.truth())


@pytest.mark.parametrize("xml", [CII, UBL], ids=["cii", "ubl"])
def test_fields_are_found_under_any_of_their_names(xml):
    columns = (WantedField(name="Menge", type="number"), WantedField(name="unit"))
    wanted = [
        WantedField(name="Rechnungsnummer"),
        WantedField(name="date", type="date"),
        WantedField(name="purchaseOrderNumber"),
        WantedField(name="supplier_address"),
        WantedField(name="Positionen", type="table", fields=columns),
    ]
    seller = INVOICE.seller
    assert [field.value for field in read(xml.encode(), wanted=wanted).values()] == [
        INVOICE.number,
        str(INVOICE.issued),
        INVOICE.order_number,
        f"{seller.street}, {seller.postcode} {seller.town}",
        [{"Menge": str(line.quantity), "unit": "C62"} for line in INVOICE.lines],
    ]


@pytest.mark.parametrize(
    "data",
    [
        changed(
            UBL,
            "<cac:TaxTotal>",
            "<cac:AllowanceCharge><cbc:ChargeIndicator>false</cbc:ChargeIndicator>"
            "<cbc:AllowanceChargeReason>Treue</cbc:AllowanceChargeReason>"
            "<cbc:Amount>5.00</cbc:Amount><cac:TaxCategory><cbc:Percent>19</cbc:Percent>"
            "</cac:TaxCategory></cac:AllowanceCharge><cac:TaxTotal>",
        ),
        changed(
            CII,
            "<ram:SpecifiedTradePaymentTerms>",
            "<ram:SpecifiedTradeAllowanceCharge><ram:ChargeIndicator><udt:Indicator>false"
            "</udt:Indicator></ram:ChargeIndicator><ram:ActualAmount>5.00</ram:ActualAmount>"
            "<ram:Reason>Treue</ram:Reason><ram:CategoryTradeTax><ram:RateApplicablePercent>19"
            "</ram:RateApplicablePercent></ram:CategoryTradeTax>"
            "</ram:SpecifiedTradeAllowanceCharge><ram:SpecifiedTradePaymentTerms>",
        ),
    ],
    ids=["ubl", "cii"],
)
def test_a_discount_on_the_whole_invoice_is_a_negative_adjustment(data):
    rows = read(data, wanted=[ADJUSTMENTS])["adjustments"].value
    assert rows == [{"description": "Treue", "tax_rate": "19", "line_total": "-5.00"}]


def test_a_price_for_a_hundred_becomes_the_price_of_one():
    data = changed(UBL, "</cac:Price>", "<cbc:BaseQuantity>100</cbc:BaseQuantity></cac:Price>")
    price = read(data)["line_items"].value[0]["unit_price"]
    assert price == str(INVOICE.lines[0].unit_price / 100)


@pytest.mark.parametrize(
    ("xml", "before", "added"),
    [
        (CII, "<ram:TaxTotal", '<ram:TaxTotalAmount currencyID="SEK">9</ram:TaxTotalAmount>'),
        (
            UBL,
            "<cac:TaxTotal>",
            '<cac:TaxTotal><cbc:TaxAmount currencyID="SEK">9</cbc:TaxAmount></cac:TaxTotal>',
        ),
    ],
    ids=["cii", "ubl"],
)
def test_tax_in_a_second_currency_is_not_the_invoices(xml, before, added):
    data = changed(xml, before, added + before)
    assert read(data)["tax_amount"].value == str(INVOICE.tax)


def test_a_malformed_amount_is_missing_with_its_cause():
    field = read(changed(UBL, f">{INVOICE.total}<", ">1.234,50<"))["total_amount"]
    assert (field.status, "standard" in field.note) == ("missing", True)


@pytest.mark.parametrize(
    ("name", "stated"),
    [
        ("total_amount", replace(INVOICE, lines=INVOICE.lines[:1])),
        ("invoice_number", replace(INVOICE, number="RE-1")),
        ("iban", replace(INVOICE, seller=replace(INVOICE.seller, iban=make_sender(9).iban))),
    ],
)
def test_where_the_page_contradicts_the_xml_its_value_is_kept_but_uncertain(name, stated):
    fields = read(zugferd_pdf(INVOICE, xml=cii_xml(stated)))
    assert fields[name].value == stated.truth()[name]
    assert INVOICE.truth()[name] in unsure(fields)[name]


def test_what_the_xml_lacks_is_read_from_the_pdf_sent_with_it():
    fields = read(cii_xml(replace(INVOICE, days_to_pay=None)), text_pdf(INVOICE))
    due = fields["due_date"]
    assert (due.value, due.stage, due.source.document) == (str(INVOICE.due), "layout", 1)
    assert fields["total_amount"].stage == "einvoice"


def test_a_damaged_attachment_leaves_the_pages_to_read():
    fields = read(zugferd_pdf(INVOICE, xml=CII.encode()[:500]))
    assert (fields["total_amount"].value, fields["total_amount"].stage) == (
        str(INVOICE.total),
        "layout",
    )


def test_an_enclosed_earlier_invoice_is_not_the_invoice():
    earlier = cii_xml(make_invoice(2))
    data = edited(zugferd_pdf(INVOICE), lambda d: d.embfile_add("earlier.xml", earlier))
    assert not wrong(read(data), INVOICE.truth())


@pytest.mark.parametrize(
    ("xml", "due", "rounding"),
    [
        (CII, "ram:DuePayableAmount", "ram:RoundingAmount"),
        (UBL, "cbc:PayableAmount", "cbc:PayableRoundingAmount"),
    ],
    ids=["cii", "ubl"],
)
def test_the_payable_rounding_is_part_of_the_total(xml, due, rounding):
    payable = str(Decimal(INVOICE.truth()["total_amount"]) - Decimal("0.40"))
    sums = f"<{rounding}>-0.40</{rounding}><{due}>{payable}</{due}>"
    rounded = re.sub(f"<{due}.*</{due}>", sums, xml).encode()
    fields = read(rounded, wanted=(*INVOICE_FIELDS, ADJUSTMENTS))
    assert fields["total_amount"].value == payable
    assert fields["adjustments"].value[-1]["line_total"] == "-0.40"
