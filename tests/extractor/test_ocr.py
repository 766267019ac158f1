import io

import pymupdf
import pytest
from PIL import Image

from alfred_extractor.files.bundle import open_bundle
from alfred_extractor.files.page import page_text
from alfred_extractor.workers.protocol import NeedsOcr
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.errors import Refused
from alfred_shared.files.pages import open_pages
from examples.invoices import make_invoice, scan, text_pdf
from tests.extractor.rig import Reader, edited, files, pdf, read, wrong

LINES = ("Invoice number: A-1042", "Größe\t1\t1.250,00", "Total due\t\t1.487,50 EUR")
TEXT = "\n".join(line.replace("\t\t", "\t").replace("\t", "  ") for line in LINES)
PAGE = open_pages(pdf(*LINES))[0].image(2.5, gray=True)


def saved(picture, kind="PNG", **options):
    picture.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def sheets_of(data):
    [paper] = open_bundle(files(data)).papers
    paper.read_scans(True, lambda: None)
    return paper.sheets


def test_a_skewed_blurred_scan_is_read_right():
    invoice = make_invoice(0, rows=3)
    fields = read(scan(invoice), ocr=True)
    assert not wrong(fields, invoice.truth())
    assert fields["total_amount"].stage == "ocr"


@pytest.mark.parametrize("degrees", [-4, 90, 180, 272])
def test_a_page_is_read_whichever_way_it_lies_and_boxes_are_where_the_ink_is(degrees):
    data = saved(PAGE.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255))
    [sheet] = sheets_of(data)
    assert page_text(sheet.page) == TEXT
    seen = open_pages(data)[0].image(1, gray=True)
    for word in sheet.page.words:
        left, top, right, bottom = sheet.as_seen(word.box)
        seen.paste(255, (int(left) - 2, int(top) - 2, int(right) + 3, int(bottom) + 3))
    assert seen.getextrema()[0] > 128


def test_every_page_of_a_tiff_is_read():
    second = open_pages(pdf("Second page"))[0].image(2.5, gray=True).convert("1", dither=0)
    data = saved(PAGE, "TIFF", save_all=True, append_images=[second])
    assert [page_text(sheet.page) for sheet in sheets_of(data)] == [TEXT, "Second page"]


def test_only_the_page_with_a_broken_text_layer_is_read_from_its_picture():
    document = pymupdf.open(stream=pdf("A page that is fine"))
    page = document.new_page()
    writer = pymupdf.TextWriter(page.rect)
    writer.append((60, 80), "Invoice number: A-1042", font=pymupdf.Font("tiro"))
    writer.write_text(page)
    # With a map to nowhere, the glyphs still draw but mean nothing.
    [(font, *_)] = page.get_fonts()
    table = int(document.xref_get_key(font, "ToUnicode")[1].split()[0])
    broken = b"1 begincodespacerange <0000> <FFFF> endcodespacerange"
    document.update_stream(table, broken + b" 1 beginbfrange <0000> <00FF> <E000> endbfrange")
    first, second = sheets_of(document.tobytes())
    assert (first.page.ocr, second.page.ocr) == (False, True)
    assert page_text(second.page) == "Invoice number: A-1042"


def test_an_encrypted_scan_with_an_empty_password_is_read():
    def paste(document):
        document[0].insert_image(document[0].rect, stream=saved(PAGE))

    data = edited(pdf(), paste, encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="x", user_pw="")
    assert page_text(sheets_of(data)[0].page) == TEXT


def test_a_footer_that_is_a_picture_is_read_when_the_text_lacks_a_field():
    iban = make_invoice(0).seller.iban
    footer = open_pages(pdf(f"IBAN: {iban}"))[0].image(3).crop((0, 180, 1785, 280))
    place = pymupdf.Rect(0, 780, 595, 813)
    data = edited(pdf(*LINES), lambda d: d[0].insert_image(place, stream=saved(footer)))
    with pytest.raises(NeedsOcr):
        read(data)
    fields = read(data, ocr=True)
    assert (fields["iban"].value, fields["iban"].stage) == (iban, "ocr")
    assert fields["invoice_number"].stage == "layout"


def test_text_that_is_typed_over_a_scan_is_read_as_typed():
    scanned = saved(open_pages(pdf("Rechnungsnummer:\t7738", "Datum:\t06.05.2025"))[0].image(2))
    document = pymupdf.open()
    page = document.new_page()
    page.insert_image(page.rect, stream=scanned)
    page.insert_text((190, 80), "7733", fontsize=10)
    assert read(document.tobytes(), ocr=True)["invoice_number"].value == "7733"


@pytest.mark.parametrize("size", [(1, 1), (1, 60_000), (3000, 2), (800, 1100)], ids=str)
def test_a_picture_without_text_is_unreadable(size):
    with pytest.raises(Refused) as refusal:
        read(saved(Image.new("L", size, 255)), ocr=True)
    assert refusal.value.code == "document_unreadable"


def test_a_lesson_from_a_text_pdf_serves_for_the_senders_scans_and_a_model_sees_their_picture():
    reader, first, second = Reader(), make_invoice(1, sender=1), make_invoice(2, sender=1, rows=2)
    reader.teach(text_pdf(first), first.truth())
    wanted = [*INVOICE_FIELDS, WantedField(name="driver")]
    reading = reader.reading(scan(second), wanted=wanted, ocr=True)
    assert not wrong(reading.fields, second.truth())
    assert reading.fields["invoice_number"].stage == "learned"
    assert [Image.open(io.BytesIO(p)).format for p in reading.evidence.pictures] == ["JPEG"]


def clean_page(extra):
    """A page with enough plain print for the short cuts, and whatever `extra` draws on it."""
    lines = [f"Delivery of paper and toner, order 10{row}" for row in range(8)]
    return open_pages(edited(pdf(*lines), lambda d: extra(d[0])))[0].image(200 / 72, gray=True)


def test_clean_print_needs_no_detector_and_keeps_its_signs(monkeypatch):
    monkeypatch.delattr("alfred_extractor.ocr.detection.run")
    page = clean_page(lambda page: page.insert_text((60, 500), "Credit -1.000,50 and 20,00-"))
    assert page_text(sheets_of(saved(page))[0].page).endswith("Credit -1.000,50 and 20,00-")


def test_faint_white_and_chinese_print_on_a_clean_page_is_read():
    def extra(page):
        page.insert_text((60, 500), "Faint 4711", color=(0.8, 0.8, 0.8))
        page.draw_rect((50, 535, 140, 556), fill=(0, 0, 0))
        page.insert_text((60, 550), "White 815", color=(1, 1, 1))
        page.insert_text((60, 600), "鑫源公司", fontname="china-s")

    text = page_text(sheets_of(saved(clean_page(extra)))[0].page)
    assert text.splitlines()[-3:] == ["Faint 4711", "White 815", "鑫源公司"]
