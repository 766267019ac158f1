import io

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from alfred_extractor.files.bundle import open_bundle
from alfred_extractor.files.legibility import is_legible
from alfred_extractor.files.page import page_text
from alfred_extractor.files.rotation import Transform
from alfred_extractor.workers.protocol import NeedsOcr
from alfred_shared.contracts.fields import WantedField
from alfred_shared.errors import Refused
from alfred_shared.files.pages import MAX_PAGES, open_pages
from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.extractor.rig import edited, files, mail, pdf, read, unsure, wrong

INVOICE = make_invoice(1)
PRINTED = text_pdf(INVOICE)


def sheet_of(data):
    return open_bundle(files(data)).papers[0].sheets[0]


def picture(size, kind="PNG", mode="L", **options):
    buffer = io.BytesIO()
    Image.new(mode, size, 1 if mode == "1" else 255).save(buffer, kind, **options)
    return buffer.getvalue()


def locked(password):
    method = pymupdf.PDF_ENCRYPT_AES_256
    return edited(PRINTED, id, encryption=method, owner_pw="owner", user_pw=password)


def drawn_sideways(rotation):
    """Upright as a person sees it, because /Rotate undoes how it was drawn."""
    document = pymupdf.open()
    page = document.new_page(width=842, height=595)
    page.show_pdf_page(page.rect, pymupdf.open(stream=PRINTED), rotate=rotation)
    page.set_rotation(rotation)
    return document.tobytes()


@pytest.mark.parametrize(
    "data",
    [
        *(edited(PRINTED, lambda d, r=r: d[0].set_rotation(r)) for r in (0, 90, 180, 270)),
        *map(drawn_sideways, (90, 270)),
    ],
    ids=["0", "90", "180", "270", "drawn-90", "drawn-270"],
)
def test_a_rotated_page_is_read_in_order_with_boxes_as_a_person_sees_them(data):
    assert page_text(sheet_of(data).page) == page_text(sheet_of(PRINTED).page)
    source = read(data)["invoice_number"].source
    [word] = [w for w in open_pages(data)[0].words() if w.text == INVOICE.number]
    assert source.page == 1
    assert source.bbox == pytest.approx(word.bbox, abs=3)
    assert open_pages(data)[0].image(1, gray=True).crop(source.bbox).getextrema()[0] < 128


@given(st.floats(-360, 360), st.floats(0, 600), st.floats(0, 800))
def test_a_turn_can_be_undone(degrees, x, y):
    turn = Transform.within(degrees, 600, 800)
    assert turn.back().point(*turn.point(x, y)) == pytest.approx((x, y), abs=1e-6)


def test_a_pdf_with_an_empty_password_is_read():
    assert not wrong(read(locked("")), INVOICE.truth())


def test_values_of_a_form_that_was_never_flattened_are_read_with_their_page():
    def fill(document):
        page = document.new_page()
        page.insert_text((60, 95), "Policy holder:")
        widget = pymupdf.Widget()
        widget.field_type, widget.field_name = pymupdf.PDF_WIDGET_TYPE_TEXT, "f1"
        widget.rect, widget.field_value = pymupdf.Rect(140, 82, 300, 100), "Erika Beispiel"
        page.add_widget(widget)

    data = edited(pdf("Claim form"), fill)
    field = read(data, wanted=[WantedField(name="policy_holder")])["policy_holder"]
    assert (field.value, field.source.page) == ("Erika Beispiel", 2)
    assert "Erika" in [word.text for word in open_pages(data)[1].words()]


SENTENCE = "Wir berechnen Ihnen die folgenden Leistungen und bitten um Zahlung bis Monatsende"


@pytest.mark.parametrize(
    ("text", "legible"),
    [
        (SENTENCE, True),
        ("Sprzedawca wystawia fakturę za usługi wykonane zgodnie z umową ramową", True),
        ("Счёт на оплату услуг по договору от первого марта текущего года номер 17", True),
        ("\uf0b7 \uf0b7 Total ................................................ 12,00", True),
        ("".join(chr(ord(c) + 3) if c.isalpha() else c for c in SENTENCE), False),
        ("".join(chr(ord(c) - 64) if c.isalpha() else c for c in SENTENCE), False),
        ("".join(chr(ord(c) + 170) if c.isalpha() else c for c in SENTENCE), False),
        ("Gesamtbetrag \ufffd\ufffd\ufffd\ufffd\ufffd EUR", False),
    ],
)
def test_a_text_layer_of_glyph_numbers_or_nonsense_is_illegible(text, legible):
    assert is_legible(text.split(" ")) is legible


def test_hidden_text_and_watermarks_are_not_read():
    def add(document):
        document[0].insert_text((60, 700), "Gesamtbetrag 9.999,00", render_mode=3)
        slant = (pymupdf.Point(200, 600), pymupdf.Matrix(40))
        document[0].insert_text((200, 600), "KOPIE", fontsize=60, morph=slant)

    assert page_text(sheet_of(edited(PRINTED, add)).page) == page_text(sheet_of(PRINTED).page)


def test_text_up_the_margin_is_read_apart_from_the_lines():
    data = edited(PRINTED, lambda d: d[0].insert_text((30, 500), "HRB 4711 Bremen", rotate=90))
    sheet = sheet_of(data)
    assert page_text(sheet.page).splitlines()[-1] == "HRB 4711 Bremen"
    assert sheet.as_seen(sheet.page.words[-1].box)[2] < 40


def test_a_blank_page_needs_no_ocr():
    assert not wrong(read(edited(PRINTED, lambda d: d.new_page())), INVOICE.truth())


def test_a_picture_is_a_page_as_its_exif_turns_it():
    exif = Image.Exif()
    exif[0x0112] = 6
    for kind in ("JPEG", "TIFF"):
        [page] = open_pages(picture((200, 100), kind, exif=exif))
        assert page.size == (595, 1190)
        assert Image.open(io.BytesIO(page.png(1))).size == (595, 1190)


def many_pages():
    document = pymupdf.open()
    for _ in range(MAX_PAGES + 1):
        document.new_page()
    return document.tobytes()


BAD = {
    "document_empty": [b"", b" \n"],
    "document_corrupt": [b"%PDF-1.7 nothing", b"\x89PNG\r\n\x1a\nnothing", cii_xml(INVOICE)[:900]],
    "document_encrypted": [locked("secret")],
    "document_unsupported": [b"\x00\x01\x02", b"Gr\xfc\xdfe"],
    "document_unreadable": [pdf()],
    "document_too_large": [b"word " * 300_000, b"<a>" + b"<b/>" * 2_000_001 + b"</a>"],
    "too_many_pages": [many_pages()],
    "too_many_pixels": [picture((12_000, 11_000), mode="1")],
    "too_many_attachments": [mail("", *[b"<a/>"] * 1001)],
    "xml_doctype": [b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'],
    "xml_too_deep": [
        b"<CrossIndustryInvoice>" + b"<a>" * n + b"</a>" * n + b"</CrossIndustryInvoice>"
        for n in (100, 5000)
    ],
}


@pytest.mark.parametrize(("code", "index"), [(c, i) for c in BAD for i in range(len(BAD[c]))])
def test_bad_input_is_refused_with_a_reason_of_its_own(code, index):
    with pytest.raises(Refused) as refusal:
        read(BAD[code][index])
    assert refusal.value.code == code


@given(st.sampled_from([PRINTED, cii_xml(INVOICE), mail("Hi", PRINTED)]), st.data())
def test_a_damaged_file_is_read_or_refused(whole, data):
    start = data.draw(st.integers(0, len(whole)))
    damaged = whole[:start] + data.draw(st.binary(max_size=8)) + whole[start + 40 :]
    try:
        assert set(read(damaged)) == set(INVOICE.truth())
    except (Refused, NeedsOcr) as error:
        assert isinstance(error, NeedsOcr) or error.message


TEXT = "Invoice\nInvoice number: A-1042\nInvoice date: 2025-03-04\nTotal due:\t119.00 EUR\n"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        mail(TEXT),
        mail("<style>p {}</style><p>" + TEXT.replace("\n", "<br>") + "</p>", subtype="html"),
    ],
    ids=["plain", "windows", "mail", "html-mail"],
)
def test_plain_text_is_read_like_a_page(data):
    fields = read(data)
    assert (fields["invoice_number"].value, fields["total_amount"].value) == ("A-1042", "119.00")
    assert fields["total_amount"].source.page is None


def test_a_mails_invoice_comes_before_its_text_and_other_attachments():
    terms = pdf("Allgemeine Geschäftsbedingungen", "Es gilt deutsches Recht.")
    data = mail("Total due: 5.00 EUR", terms, PRINTED)
    fields = read(data)
    assert not wrong(fields, INVOICE.truth())
    words = open_pages(data)[fields["invoice_number"].source.page - 1].words()
    assert INVOICE.number in [word.text for word in words]


def test_what_only_a_mails_text_says_is_uncertain():
    fields = read(mail(f"IBAN: {INVOICE.seller.iban}", pdf(*TEXT.splitlines())))
    assert fields["iban"].value == INVOICE.seller.iban
    assert "iban" in unsure(fields)


OTHER = make_invoice(13)


@pytest.mark.parametrize(
    "documents",
    [
        [PRINTED, text_pdf(OTHER)],
        [PRINTED, cii_xml(OTHER)],
        [cii_xml(INVOICE), cii_xml(OTHER)],
        [mail("Two invoices", PRINTED, text_pdf(OTHER))],
        [edited(PRINTED, lambda d: d.insert_pdf(pymupdf.open(stream=text_pdf(OTHER))))],
    ],
    ids=["pdfs", "pdf-and-xml", "xmls", "mail", "one-pdf"],
)
def test_several_invoices_are_never_read_as_one(documents):
    with pytest.raises(Refused) as refusal:
        read(*documents)
    assert refusal.value.code == "several_invoices"


def test_two_copies_of_an_invoice_do_not_double_its_rows():
    assert not wrong(read(PRINTED, edited(PRINTED, id)), INVOICE.truth())


@pytest.mark.parametrize("sender", range(6))
def test_a_table_over_several_pages_has_one_row_for_each_item(sender):
    invoice = make_invoice(5, sender=sender, rows=60)
    assert "line_items" not in wrong(read(text_pdf(invoice)), invoice.truth())


@pytest.mark.parametrize(
    ("printed", "locale", "value"),
    [
        ("1.250,00", None, "1250.00"),
        ("1,250.00", "de_DE", "1250.00"),
        ("1'250.00", None, "1250.00"),
        ("1.250", "de_DE", "1250"),
        ("1.250", None, None),
        ("04/05/2025", "en_US", "2025-04-05"),
        ("04/05/2025", "en_GB", "2025-05-04"),
        ("04/05/2025", None, None),
    ],
)
def test_an_ambiguous_spelling_is_uncertain_unless_the_locale_settles_it(printed, locale, value):
    wanted = WantedField(name="reading", type="date" if "/" in printed else "number")
    field = read(pdf(f"Reading: {printed}"), wanted=[wanted], locale=locale)["reading"]
    assert field.status == ("confident" if value else "uncertain")
    assert value in (field.value, None)


def test_an_accent_that_tex_sets_before_its_letter_joins_it():
    def add_name(document):
        document[0].insert_text((50, 200), "Seller: M¨uller Caf´e", fontname="tiro", fontsize=10)
        (font,) = (each[0] for each in document.get_page_fonts(0) if each[4] == "tiro")
        document.xref_set_key(font, "BaseFont", "/CMR10")

    fields = read(edited(pdf("Invoice 17\nTotal\t238.00"), add_name))
    assert fields["seller_name"].value == "Müller Café"


def test_the_e_of_a_latex_euro_font_is_the_euro_sign():
    def add_sign(document):
        document[0].insert_text((225, 80), "e", fontname="tiro", fontsize=10)
        (font,) = (each[0] for each in document.get_page_fonts(0) if each[4] == "tiro")
        document.xref_set_key(font, "BaseFont", "/TeX-feymr10")

    assert read(edited(pdf("Gesamtbetrag\t238,00"), add_sign))["currency"].value == "EUR"
