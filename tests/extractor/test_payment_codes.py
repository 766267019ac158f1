"""EPC and Swiss QR codes are found, and confirm or contradict the print."""

import io

import numpy as np
import pymupdf
import pytest
import zxingcpp
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from alfred_extractor.doctypes.trade.payment_codes import parse_payment_code
from alfred_extractor.files import qr_codes
from alfred_extractor.llm.verify import ground
from alfred_shared.contracts.parties import KnownParty
from tests.extractor.rig import Reader, edited, pdf, read, unsure

IBAN, OTHER, SWISS = "DE89370400440532013000", "DE02120300000000202051", "CH4431999123000889012"
LINES = ("Quellhorst Druck GmbH", "Rechnung", "Rechnungsnummer: 7731", "Datum: 06.05.2025")
SUMS = ("Netto\t200,00 EUR", "MwSt 19 %\t38,00 EUR", "Gesamtbetrag\t238,00 EUR")
BILL = pdf(*LINES, *SUMS, f"IBAN {IBAN}")
LEFT, TOP, SIDE = 380, 500, 110


def epc(iban=IBAN, amount="238.00"):
    return f"BCD\n002\n1\nSCT\n\nQuellhorst Druck GmbH\n{iban}\nEUR{amount}\n\n\nRechnung 7731"


def swiss(amount):
    parties = ["S", "Quellhorst Druck GmbH", "Weg", "1", "8000", "Zürich", "CH", *[""] * 7]
    ending = [amount, "CHF", *[""] * 7, "QRR", "210000000003139471430009017", "", "EPD"]
    return "\r\n".join(["SPC", "0200", "1", SWISS, *parties, *ending])


def dark_modules(text):
    code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode)
    return np.array(code.to_image(add_quiet_zones=False)) == 0


def as_picture(page, dark):
    Image.fromarray(~dark).save(buffer := io.BytesIO(), "PNG")
    page.insert_image((LEFT, TOP, LEFT + SIDE, TOP + SIDE), stream=buffer.getvalue())


def as_drawing(page, dark, one_path=False):
    shape, step = page.new_shape(), SIDE / len(dark)
    for row, column in np.argwhere(dark):
        x, y = LEFT + column * step, TOP + row * step
        shape.draw_rect((x, y, x + step, y + step))
        if not one_path:
            shape.finish(fill=(0, 0, 0), color=None)
    shape.finish(fill=(0, 0, 0), color=None)
    shape.commit()


def as_one_path(page, dark):
    as_drawing(page, dark, one_path=True)


def coded(text, bill=BILL, draw=as_picture):
    return edited(bill, lambda document: draw(document[0], dark_modules(text)))


@pytest.mark.parametrize("draw", [as_picture, as_drawing, as_one_path])
def test_a_code_for_another_account_puts_the_iban_in_doubt(draw):
    fields = read(coded(epc(OTHER), draw=draw))
    assert fields["iban"].value == IBAN
    assert OTHER in unsure(fields)["iban"]


def test_a_code_for_another_amount_puts_the_total_in_doubt():
    assert "283.00" in unsure(read(coded(epc(amount="283.00"))))["total_amount"]


@pytest.mark.parametrize(
    "line", ["Restbetrag\t138,00 EUR", "Mit Skonto\t138,00 EUR", "Noch\t138,00 EUR"]
)
def test_a_code_may_ask_for_a_printed_rest_or_discounted_amount(line):
    bill = pdf(*LINES, *SUMS, "Anzahlung\t100,00 EUR", line)
    assert read(coded(epc(amount="138.00"), bill))["total_amount"].status == "confident"


def test_a_code_confirms_an_uncertain_total():
    bill = pdf(*LINES, "Gesamtbetrag\t238,00 EUR", "Gegenwert Summe\t226,10 CHF")
    before = read(bill)["total_amount"]
    after = read(coded(epc(amount=before.value), bill))["total_amount"]
    assert (before.status, after.status) == ("uncertain", "confident")


@pytest.mark.parametrize(
    "sums",
    [
        (*SUMS[:2], "Gesamtbetrag\t338,00 EUR"),
        ("Saldovortrag\t100,00 EUR", "Gesamtbetrag\t338,00 EUR"),
    ],
)
def test_a_code_does_not_settle_failed_sums_or_an_old_balance(sums):
    assert "total_amount" in unsure(read(coded(epc(amount="338.00"), pdf(*LINES, *sums))))


def test_the_tax_is_no_deduction_that_explains_a_code_for_less():
    assert "200.00" in unsure(read(coded(epc(amount="200.00"))))["total_amount"]


@pytest.mark.parametrize(
    "answer",
    [{}, {"iban": IBAN, "total_amount": "238.00"}, {"iban": OTHER, "total_amount": "283.00"}],
)
def test_no_answer_of_the_llm_lifts_a_doubt_from_a_code(answer):
    reading = Reader().reading(coded(epc(OTHER, "283.00"), pdf(*LINES, *SUMS, IBAN, "283,00")))
    doubts = unsure(ground(answer, reading, reading.evidence, None))
    assert all("QR code" in doubts[name] for name in ("iban", "total_amount"))


@pytest.mark.parametrize("typed", [{}, {"iban": None}, {"iban": OTHER}])
def test_neither_a_template_nor_the_books_lift_a_doubt_from_a_code(typed):
    reader = Reader(KnownParty(id=1, name=LINES[0], ibans=(IBAN, OTHER)))
    reader.teach(coded(epc(OTHER)), typed)
    doubts = unsure(reader.reading(coded(epc(OTHER, "283.00"))).fields)
    assert "QR code" in doubts["total_amount"]
    assert "iban" in doubts


def test_a_swiss_code_gives_what_the_page_lacks():
    fields = read(coded(swiss("238.00"), pdf(*LINES, "Total\t238.00"), as_drawing))
    assert (fields["iban"].value, fields["currency"].value) == (SWISS, "CHF")
    assert not {"iban", "currency", "total_amount"} & set(unsure(fields))


def test_a_code_on_a_scan_is_read():
    scan = pymupdf.open(stream=coded(epc(OTHER)))[0].get_pixmap(dpi=150).tobytes()
    assert OTHER in unsure(read(scan, ocr=True))["iban"]


def test_another_kind_of_code_changes_nothing():
    assert read(coded("https://quellhorst.example")) == read(BILL)


def test_a_page_without_a_code_is_not_rendered(monkeypatch):
    monkeypatch.delattr(qr_codes, "_decoded")
    assert read(BILL)["iban"].value == IBAN


@given(st.sampled_from([epc(), swiss("1.00")]), st.integers(0, 200), st.text(max_size=9))
def test_a_damaged_code_is_no_code_or_has_its_valid_iban(text, at, junk):
    code = parse_payment_code(text[:at] + junk)
    assert code is None or code.iban in (IBAN, SWISS)
