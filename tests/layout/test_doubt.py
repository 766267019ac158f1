"""What is confident must be safe to book, and a weak guess is missing."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alfred_extractor.doctypes.trade.boundaries import page_runs
from alfred_extractor.files.page import Page, Word
from alfred_extractor.layout.reader import read_fields
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS
from tests.layout.sketch import read, read_one, sketch, wanted

IBAN = "DE89 3704 0044 0532 0130 00"


def invoice(number, total="119,00"):
    return f"Rechnung Nr. {number}\n\nNetto  100,00\nMwSt. 19 %  19,00\nGesamtbetrag  {total}\n"


def test_totals_that_contradict_each_other_are_all_uncertain():
    fields = read(invoice(4711, "129,00"), "net_amount", "tax_amount", "total_amount")
    assert [(field.value, field.status) for field in fields.values()] == [
        ("100.00", "uncertain"),
        ("19.00", "uncertain"),
        ("129.00", "uncertain"),
    ]


def test_a_total_that_is_only_a_part_loses_to_the_sum_under_an_unknown_caption():
    field = read_one("Total  100.00\nVAT 24%  24.00\nYhteensä  124.00", "total_amount")
    assert field.value == "124.00"


def test_a_sum_vouches_for_a_poor_scan_and_a_label_does_not():
    fields = read(invoice(4711), "total_amount", "invoice_number", ocr=True, confidence=0.7)
    assert [field.status for field in fields.values()] == ["confident", "uncertain"]


def test_a_value_that_a_poor_scan_shows_twice_is_confident():
    text = "Rechnung Nr. 4711\nRechnungsnummer: 4711"
    assert read_one(text, "invoice_number", ocr=True, confidence=0.7).status == "confident"


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("Numer faktury\n7/03/2025\nData wystawienia: 2025-03-21", "invoice_date", "2025-03-21"),
        ("Amount due  $12,400", "total_amount", "12400"),
        ("Gesamtbetrag  1.250 €", "total_amount", "1250"),
        (
            "^Tern Labs GmbH\nRechnung 12\n~\nTernLabsGmbH\nAm Weg 3\n12345 Berlin",
            "seller_name",
            "Tern Labs GmbH",
        ),
        ("Total  S/. 118.00", "currency", "PEN"),
        ("Att betala  980,00 kr\nBankgiro 123-4567", "currency", "SEK"),
        ("Total  $9.00\nBoise, Idaho 83702", "currency", "USD"),
        ("Invoice 12\nTotal  9.00\n~\n© 2025 Tern Labs Inc.", "seller_name", "Tern Labs Inc."),
        ("^SALES ORDER\n\nOrder facts\nSales Order# SO-7\nTotal  9.00", "invoice_number", "SO-7"),
    ],
)
def test_the_rest_of_the_page_settles_a_value(text, name, value):
    field = read_one(text, name)
    assert (field.value, field.status) == (value, "confident")


def test_two_different_values_under_one_label_are_uncertain():
    field = read_one("Invoice No: 4711\nInvoice No: 4712", "invoice_number")
    assert field.status == "uncertain"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Order date: 14.03.2025    Delivery date: 18.03.2025", "due_date"),
        ("Expiry date: 14.03.2025", "invoice_date"),
        ("Zahlbar bis 14.03.2025 mit 2 % Skonto", "due_date"),
        ("Customer No: 4711    Order No: 4712", "invoice_number"),
        ("Your VAT ID: DE136695976", "seller_vat_id"),
        (f"Wir buchen den Betrag von Ihrem Konto {IBAN} ab.", "iban"),
        ("IBAN: DE89 3704 0044 0532 **** **", "iban"),
        ("Gläubiger-ID: DE98ZZZ09999999999", "iban"),
        ("Share capital 25,000.00", "total_amount"),
    ],
)
def test_a_value_that_is_labelled_as_something_else_is_not_taken(text, name):
    assert read_one(text, name).status == "missing"


@pytest.mark.parametrize(
    ("text", "ocr", "status"),
    [
        (f"IBAN {IBAN} BIC COBADEFFXXX", False, "confident"),
        ("IBAN DE89 3704 0044\n     0532 0130 00", False, "confident"),
        ("IBAN DE89 37O4 0044 O532 0130 00", True, "confident"),
    ],
)
def test_check_digits_find_an_iban_that_runs_on_wraps_or_was_misread(text, ocr, status):
    field = read_one(text, "iban", ocr=ocr)
    assert (field.value, field.status) == (IBAN.replace(" ", ""), status)


def test_an_iban_with_wrong_check_digits_is_uncertain():
    field = read_one("IBAN DE89 3704 0044 0532 0130 01", "iban")
    assert (field.status, field.note) == ("uncertain", "The IBAN's check digits are wrong.")


def test_a_field_points_to_its_words():
    pages = sketch(f"Cover letter\n=\n{invoice('R-4711')}")
    source = read_fields(pages, wanted("invoice_number"))["invoice_number"].source
    box = next(word.box for word in pages[1].words if word.text == "R-4711")
    assert (source.page, source.text, source.bbox) == (2, "R-4711", box)


@pytest.mark.parametrize(
    ("sheets", "count"),
    [
        ([invoice(4711), invoice(4712), invoice(4713)], 3),
        ([invoice(4711), "Terms of sale", invoice(4712)], 2),
        ([invoice(4711), invoice(4711)], 1),
        ([invoice(4711), "Lieferschein\nBeleg-Nr.: 8812"], 1),
    ],
)
def test_invoices_in_one_file_are_counted_by_their_numbers_and_totals(sheets, count):
    assert len(page_runs(sketch("\n=\n".join(sheets)))) == count


def test_a_scanned_page_and_a_typed_one_with_one_number_are_one_invoice():
    sheet = "Invoice number: RE-1001\n\n\n\nGrand total   119.00"
    scanned, typed = sketch(f"{sheet}\n=\n{sheet}")
    assert len(page_runs([replace(scanned, ocr=True), typed])) == 1


SCRAPS = (
    "Invoice No: Total VAT 19% 1,00 -2.50 (3.00) 0,00 1.250 € $ Date: 01/02/2025 IBAN DE89 Bill to "
    "GmbH Qty Price Amount Description Str. 12345 Berlin - ( ) : # ... ____ ß İ ﬁ 12 Rabatt Tel @"
)
WORDS = st.tuples(st.sampled_from(SCRAPS.split()), st.integers(0, 12), st.integers(0, 8))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(words=st.lists(WORDS, max_size=60), ocr=st.booleans(), height=st.sampled_from([0, 10, 30]))
def test_any_heap_of_words_gives_one_field_for_each_wanted_name(words, ocr, height):
    boxed = [Word(t, (30 * x, 12 * y, 30 * x + 26, 12 * y + height)) for t, x, y in words]
    fields = [*INVOICE_FIELDS, ADJUSTMENTS, *wanted("bill", "price:number", "seller_address")]
    read_ = read_fields([Page(1, 595, 842, boxed, ocr), Page(2, 595, 842, [])], fields)
    assert list(read_) == [field.name for field in fields]
    assert all((field.value is None) == (field.status == "missing") for field in read_.values())


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Invoice No: 47O1", "invoice_number"),
        ("Invoice 17\nGrand total  18.40", "total_amount"),
        ("Total  18.42\nRounding  -0.02\nTotal  18.40\nCash  20.00\nChange  1.60", "total_amount"),
        ("Corner Foods Ltd\n12 High Street\nLeeds LS1 2HH\nTel: 0113 555 0101", "seller_address"),
    ],
)
def test_what_nothing_confirms_is_confident_in_a_text_layer_but_not_on_a_scan(text, name):
    typed, scanned = read_one(text, name), read_one(text, name, ocr=True)
    assert (typed.status, scanned.status) == ("confident", "uncertain")
    assert scanned.value == typed.value


def test_a_bare_total_is_not_confident_while_tax_may_remain_to_be_added():
    assert read_one("Total: 100.00 EUR\nVAT: 19.00 EUR", "total_amount").status == "uncertain"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("880 Canyon Rd, Reno, NV 89502", "invoice_number"),
        ("Invoice 17\n\nBuyer's order no.\nPO-5510", "buyer_name"),
        ("Invoice 17\n\nConsignor\nAnadolu Tekstil\n4 Mill Road\nLeeds LS1 2HH", "seller_name"),
    ],
)
def test_a_word_that_only_looks_like_a_label_or_a_name_gives_no_confident_value(text, name):
    assert read(text, name, "invoice_date", "total_amount")[name].status != "confident"


def test_the_advance_payments_of_an_annual_bill_are_no_certain_sums():
    text = """
        ^Ihre Jahresabrechnung Strom 2024

                                       Verbrauch         Netto         USt 19%         Brutto
        Strom                          3.120 kWh    1.000,00 €        190,00 €     1.190,00 €
        abzüglich geleisteter Zahlungen              -907,56 €       -172,44 €    -1.080,00 €
        Nachzahlung                                    92,44 €         17,56 €       110,00 €
        """
    fields = read(text, "net_amount", "tax_amount", "total_amount").values()
    assert not [f.value for f in fields if f.status == "confident" and f.value.startswith("-")]


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("Leider konnten wir noch keinen\nZahlungseingang feststellen.", "uncertain"),
        ("We have not yet received your payment.", "uncertain"),
        ("Sauf erreur, cette facture reste impayée.", "uncertain"),
        ("Overdue amounts bear interest at 8% a year.", "confident"),
    ],
)
def test_an_invoice_that_duns_may_be_a_reminder(sentence, status):
    field = read(f"^{invoice(4711)}\n{sentence}", "document_type")["document_type"]
    assert (field.value, field.status) == ("invoice", status)


def test_the_payment_of_the_last_bill_does_not_settle_this_one():
    text = """
        ^Invoice 17

        Previous Balance                          $120.44
        Payment Received 02/20 - Thank you       -$120.44
        Current Electric Charges                  $142.18
        Total Amount Due                          $142.18
        """
    assert read(text, "total_amount", "payment_status")["payment_status"].value == "open"


@pytest.mark.parametrize("label", ["Seller", "Supplier", "Exporter", "Lieferant", "From"])
def test_a_firm_that_a_broker_names_as_the_source_of_goods_is_not_surely_the_seller(label):
    text = f"""
    ^Harbour Customs Ltd
    Tel. 0113 496 0000
    www.harbourcustoms.example

    ^Invoice 5120

    {label}
    Baltic Timber Ltd
    9 Quarry Lane
    York YO1 7HH

    Clearance      £50.00
    Total          £50.00
    ~
    Harbour Customs Ltd, 2 Dock Road, Hull HU1 2AB
    """
    seller = read(text, "seller_name", "total_amount")["seller_name"]
    assert seller.status != "confident" or seller.value == "Harbour Customs Ltd"
