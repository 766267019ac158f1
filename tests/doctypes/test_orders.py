"""A customer's purchase order becomes a sales order."""

import json
from dataclasses import replace

import pymupdf
import pytest

from alfred_shared.contracts.fields import WantedField, stated
from alfred_shared.doctypes import document_types, fields_of
from tests.extractor.rig import Reader
from tests.layout import sketch
from tests.mapper.sketch import mapped

LETTER = """
    ^Hotel Seeblick GmbH

    Hotel Seeblick GmbH · Uferweg 4 · 78462 Konstanz
    Muster Handel GmbH
    Lagerstraße 12
    04109 Leipzig
                                                         Konstanz, 14.03.2025

    Bestellung Nr. B-20417

    Pos.   Bezeichnung                 Menge     Einzelpreis       Gesamt
    1      Handtuch weiß                  40            6,50       260,00
    2      Bademantel                     10           24,00       240,00
                                           Summe netto             500,00
                                           MwSt. 19 %               95,00
                                           Gesamtbetrag        595,00 EUR
    ~
    Hotel Seeblick GmbH      USt-IdNr. DE136695976      IBAN DE89 3704 0044 0532 0130 00
"""
FORM = """
    ^Northwind Studio Ltd                               ^PURCHASE ORDER
    8 Mill Lane                                         PO Number: PO-7731
    Leeds LS1 4AB                                       Date: 2 April 2025

    Vendor:                             Ship to:
    Muster Handel GmbH                  Northwind Studio Ltd
    Lagerstraße 12                      2 Dock Road
    04109 Leipzig                       Leeds LS9 8PB

    Description                     Qty        Unit price          Amount
    Desk lamp                        40              6.50          260.00
    Office chair                     10             24.00          240.00
                                               Total           GBP 500.00
"""
LABELLED = """
    ^Bestellung

    Lieferant:                          Besteller:
    Muster Handel GmbH                  Café Morgenrot KG
    Lagerstraße 12                      Markt 1
    04109 Leipzig                       04103 Leipzig

    Bestellnummer: 4500012876           Bestelldatum: 21.05.2025
    Ihr Angebot: A-118                  Liefertermin: 30.05.2025

    Artikel                         Menge         Preis            Betrag
    Tassen                             40          6,50            260,00
    Kannen                             10         24,00            240,00
                                               Summe netto     500,00 EUR
"""
FROM_TO = """
    ^Purchase Order No. 5520-B

    From:                               To:
    Harbour Books Inc.                  Muster Handel GmbH
    12 Pier Street                      Lagerstraße 12
    Boston, MA 02110                    04109 Leipzig

    Order date: June 3, 2025

    Item                         Quantity            Rate           Total
    Bookends                           40            6.50          260.00
    Shelves                            10           24.00          240.00
                                               Total           USD 500.00
"""
ORDERS = [
    (LETTER, "Hotel Seeblick GmbH", "B-20417", "2025-03-14", "EUR", "Handtuch weiß", "Bademantel"),
    (FORM, "Northwind Studio Ltd", "PO-7731", "2025-04-02", "GBP", "Desk lamp", "Office chair"),
    (LABELLED, "Café Morgenrot KG", "4500012876", "2025-05-21", "EUR", "Tassen", "Kannen"),
    (FROM_TO, "Harbour Books Inc.", "5520-B", "2025-06-03", "USD", "Bookends", "Shelves"),
]


def printed(text):
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        for word in sketch.sketch(text)[0].words:
            at = (word.box[0], word.box[3] - 3)
            morph = pymupdf.Point(at), pymupdf.Matrix(1, word.size / 9)
            page.insert_text(at, word.text, fontsize=8.33, fontname="cour", morph=morph)
        return pdf.tobytes()


def test_each_order_is_entered_once(run_alfred, shop, tmp_path):
    paths = [tmp_path / f"{index}.pdf" for index in range(len(ORDERS))]
    for path, (text, *_) in zip(paths, ORDERS, strict=True):
        path.write_bytes(printed(text))
        done = run_alfred("run", "Enter this as a sales order", path, "--yes", "--json")
        assert done.one["status"] == "succeeded", json.dumps(done.one, indent=1)
    assert shop.rows("sales_orders") == [
        {
            "id": index,
            "customerName": customer,
            "orderNumber": number,
            "orderDate": day,
            "currency": currency,
            "lines": [
                {"description": first, "quantity": 40, "unitPrice": 6.5, "amount": 260},
                {"description": second, "quantity": 10, "unitPrice": 24, "amount": 240},
            ],
        }
        for index, (_, customer, number, day, currency, first, second) in enumerate(ORDERS, 1)
    ]
    paths[0].write_bytes(printed(LETTER + "    Kopie"))
    paths[1].write_bytes(printed(LETTER.replace("20417", "20533")))
    other = run_alfred("run", "Enter this order for customer Smith", paths[1], "--yes", "--json")
    assert [question["value"] for question in other.one["questions"]] == ["Smith"]
    again = run_alfred("run", "Enter this customer order", paths[0], "--yes", "--json")
    assert (again.one["status"], len(shop.rows("sales_orders"))) == ("duplicate", len(ORDERS))


@pytest.mark.parametrize(("text", "customer"), [order[:2] for order in ORDERS])
def test_the_issuer_of_an_order_buys(text, customer):
    fields = sketch.read(text, "seller_name", "buyer_name", "total_amount")
    names = fields["seller_name"].value, fields["buyer_name"].value
    assert names == ("Muster Handel GmbH", customer)


def test_the_footer_of_an_order_is_the_buyers():
    fields = sketch.read(LETTER, "seller_vat_id", "buyer_vat_id", "iban", "buyer_city")
    assert [field.value for field in fields.values()] == [None, "DE136695976", None, "Konstanz"]


def test_a_firms_invoice_template_is_not_applied_to_its_orders():
    reader, invoice = Reader(), printed(LETTER.replace("Bestellung", "Rechnung"))
    reader.teach(invoice, {n: f.value for n, f in reader.reading(invoice).fields.items()})
    assert reader.reading(invoice).fields["seller_name"].stage == "learned"
    assert reader.reading(printed(LETTER)).fields["seller_name"].value == "Muster Handel GmbH"


def test_a_template_is_learned_for_the_buyer():
    reader, wanted = Reader(), fields_of(document_types()["order"])
    fields = reader.reading(printed(LETTER), wanted=wanted).fields
    reader.teach(printed(LETTER), {name: field.value for name, field in fields.items()}, wanted)
    later = reader.reading(printed(LETTER.replace("20417", "20533")), wanted=wanted).fields
    found = [(later[name].value, later[name].stage) for name in ("buyer_name", "order_number")]
    assert found == [("Hotel Seeblick GmbH", "learned"), ("B-20533", "learned")]


def test_a_bare_date_and_reference_are_the_orders_own():
    read = {"document_type": "order", "order_number": "B-1", "order_date": "2025-03-14"}
    fields = {name: stated(value, "layout") for name, value in read.items()}
    body = mapped({"date*": "text", "reference*": "text"}, fields).body
    assert body == {"date": "2025-03-14", "reference": "B-1"}


def test_a_types_number_and_date_are_read_under_names_that_no_reader_knows(monkeypatch):
    wanted = WantedField(name="voucher_code"), WantedField(name="voucher_day", type="date")
    renamed = replace(document_types()["order"], number="voucher_code", date="voucher_day")
    monkeypatch.setitem(document_types(), "order", renamed)
    fields = Reader().reading(printed(LETTER), wanted=wanted).fields
    assert [field.value for field in fields.values()] == ["B-20417", "2025-03-14"]
