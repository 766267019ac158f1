"""The books' suppliers and the company's names, as evidence for who issued a document."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfred_extractor.hints.index import PartyIndex, id_key
from alfred_extractor.hints.reading import checked_against
from alfred_shared.contracts.parties import KnownParty
from alfred_shared.doctypes import default_type
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from tests.doctypes.bills import FIRST, SECOND, bill
from tests.extractor.rig import Reader, pdf

NAME, BUYER, VAT_ID, OTHER_VAT_ID = (
    "Kranich Werkzeug GmbH",
    "Weide Handel AG",
    "DE136695976",
    "DE811907980",
)
NAMELESS = bill().replace(NAME, "")


def party(name, vat_id=None, iban=None, **more):
    ids = {"vat_ids": (vat_id,) if vat_id else (), "ibans": (iban,) if iban else ()}
    return KnownParty(id=name, name=name, **ids, **more)


def read(document, *parties, company=()):
    reader = Reader(*parties, company=company)
    fields = reader.reading(document.encode() if isinstance(document, str) else document).fields
    return checked_against(fields, INVOICE_FIELDS, default_type(), reader.index.find)


def seller(document, *parties, **options):
    field = read(document, *parties, **options)[0]["seller_name"]
    return field.value if field.status == "confident" else None


@pytest.mark.parametrize("ids", [{"vat_id": VAT_ID}, {"vat_id": VAT_ID[2:]}, {"iban": FIRST}])
def test_an_id_names_the_supplier_whose_name_is_only_in_its_logo(ids):
    assert seller(NAMELESS) is None
    assert seller(NAMELESS, party("Kranich Tools", **ids), party("Erle AG")) == "Kranich Tools"


def test_the_vat_id_finds_a_supplier_that_the_books_call_otherwise():
    fields, issuer = read(bill(), party("KW Nord", VAT_ID), party("Erle AG", OTHER_VAT_ID))
    assert (fields["seller_name"].value, issuer.id) == ("KW Nord", "KW Nord")


def test_the_ids_tell_namesakes_apart():
    twins = party(NAME, OTHER_VAT_ID).but(id=1), party(NAME, VAT_ID).but(id=2)
    assert read(bill(), *twins)[1].id == 2


def test_a_listed_name_that_wraps_is_read_whole():
    page = pdf("Northfield Joinery", "and Sons", "40 Station Street", "", "Invoice no. 17")
    assert seller(page, party("Northfield Joinery & Sons")) == "Northfield Joinery & Sons"


@pytest.mark.parametrize(
    ("parties", "said"),
    [
        ([party("Erle AG", iban=FIRST)], "that of Erle AG"),
        ([party("Erle AG", iban=FIRST), party(NAME, VAT_ID, SECOND)], "that of Erle AG"),
        ([party(NAME, OTHER_VAT_ID)], f"has the VAT id {OTHER_VAT_ID}"),
        ([party(NAME, OTHER_VAT_ID), party("Erle AG", VAT_ID)], f"has the VAT id {OTHER_VAT_ID}"),
    ],
)
def test_anothers_account_or_a_strange_vat_id_is_a_doubt(parties, said):
    fields, issuer = read(bill(), *parties)
    name = fields["seller_name"]
    assert (name.value, name.status, issuer) == (NAME, "uncertain", None)
    assert said in name.note


def test_a_doubt_of_the_books_is_asked_once():
    reader = Reader(party(NAME, OTHER_VAT_ID))
    reader.teach(bill().encode(), {})
    fields = reader.reading(bill(number=1002).encode()).fields
    checked = checked_against(fields, INVOICE_FIELDS, default_type(), reader.index.find)[0]
    assert checked["seller_name"].status == "confident"


def test_a_lesson_does_not_cover_another_suppliers_account():
    reader = Reader(party(NAME, VAT_ID), party("Erle AG", iban=SECOND))
    reader.teach(bill().encode(), {})
    fields = reader.reading(bill(number=1002).replace(FIRST, SECOND).encode()).fields
    checked = checked_against(fields, INVOICE_FIELDS, default_type(), reader.index.find)[0]
    assert "that of Erle AG" in checked["seller_name"].note


@pytest.mark.parametrize("document", [bill, lambda note: bill(note).replace(NAME, "")])
@pytest.mark.parametrize(
    "listed", [party(BUYER, OTHER_VAT_ID), party("Hafen Bank AG"), party("DHL")]
)
def test_a_listed_addressee_bank_or_carrier_is_not_the_issuer(document, listed):
    text = document(f"Versand: DHL\nHafen Bank AG\nIhre USt-IdNr.: {OTHER_VAT_ID}")
    assert seller(text, listed) == seller(text)


def test_our_own_sales_invoice_is_not_turned_into_the_customers_bill():
    text = bill(f"Ihre USt-IdNr.: {OTHER_VAT_ID}")
    assert seller(text, party(BUYER, OTHER_VAT_ID), company=(NAME,)) == NAME


def test_the_companys_name_settles_the_addressee():
    text = bill(f"Vielen Dank | {BUYER}", buyer="")
    assert read(text)[0]["buyer_name"].status != "confident"
    field = read(text, company=(BUYER,))[0]["buyer_name"]
    assert (field.value, field.status) == (BUYER, "confident")


@pytest.mark.parametrize(
    ("country", "currency", "day"), [("US", "USD", "2025-04-05"), ("AU", "AUD", "2025-05-04")]
)
def test_the_suppliers_country_settles_the_dollar_and_the_order_of_dates(country, currency, day):
    lines = ("Invoice no. 17", "Invoice date\t04/05/2025", "Subtotal\t$100.00", "Tax\t$10.00")
    page = pdf("Heron Catering", "", *lines, "Total\t$110.00")
    names = ("currency", "invoice_date")
    assert {read(page)[0][name].status for name in names} == {"uncertain"}
    fields = read(page, party("Heron Catering", country=country))[0]
    assert [(fields[n].value, fields[n].status) for n in names] == [
        (currency, "confident"),
        (day, "confident"),
    ]


@given(st.lists(st.sampled_from(["", " ", ".", "-"]), min_size=11, max_size=11))
def test_an_id_is_found_however_it_is_grouped(gaps):
    printed = "".join(letter + gap for letter, gap in zip(VAT_ID.lower(), gaps, strict=True))
    assert PartyIndex([party(NAME, VAT_ID)]).find([id_key(printed)])


def test_a_listed_marketplace_is_not_the_seller_that_it_names():
    page = pdf(
        *("Marktplatz", "", "Rechnung Nr. 17", "", "Verkauft von", NAME, "Am Hafen 7"),
        *("28217 Bremen", "", "Gesamtbetrag\t119,00 EUR", *[""] * 32),
        f"Marktplatz Services GmbH, Ring 4, 10115 Berlin, USt-IdNr. {OTHER_VAT_ID}",
    )
    assert seller(page, party("Marktplatz Services GmbH", OTHER_VAT_ID), party(NAME)) == NAME


def test_a_vat_id_is_no_surer_than_its_owner_until_the_books_know_it():
    page = pdf(
        f"{BUYER}\t\t{NAME}",
        f"USt-IdNr. {OTHER_VAT_ID}\t\tUSt-IdNr. {VAT_ID}",
        *("Kanalweg 8\t\tAm Hafen 7", "Kiel 24103\t\tBremen 28217", ""),
        *("Rechnung Nr. 17", "Gesamtbetrag\t119,00 EUR", f"IBAN {FIRST}"),
    )
    assert read(page)[0]["seller_vat_id"].status != "confident"
    known = read(page, party(NAME, VAT_ID, FIRST))[0]["seller_vat_id"]
    assert (known.value, known.status) == (VAT_ID, "confident")
