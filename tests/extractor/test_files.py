"""Each file of a request is used, known not to matter, or reported."""

import base64
import io
import zipfile
from functools import partial, reduce
from random import Random

import docx
import pymupdf
import pytest

from alfred_extractor import pipeline
from alfred_extractor.workers.protocol import Read
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.errors import Refused
from alfred_shared.files.formats import media_type
from alfred_shared.files.names import clean_name
from alfred_shared.files.pages import open_pages
from examples.invoices import cii_xml, make_invoice, text_pdf, ubl_xml, zugferd_pdf
from tests.extractor.rig import Reader, files, mail
from tests.support.documents import (
    TERMS,
    forwarded,
    joined,
    locked,
    logo,
    mailed,
    outlook,
    receipt_lines,
    sheet,
    signed,
    zipped,
)

A, B, C = (make_invoice(seed) for seed in (12, 13, 14))
PDF_A, PDF_B = text_pdf(A), text_pdf(B)
CAFE = sheet(*receipt_lines("Cafe Sonne", "2025-03-04", "7.40"))
KIOSK = sheet(*receipt_lines("Kiosk Mond", "2025-03-05", "12.90"))
BODY = "Invoice\nInvoice number: A-1042\nInvoice date: 2025-03-04\nTotal due:\t119.00 EUR\n"
WRAPPINGS = [mailed, forwarded, zipped, outlook, signed, partial(signed, detached=True)]


def read(*documents, ocr=False, attach=False):
    job = Read(files(*documents), INVOICE_FIELDS, ocr=ocr, apart=True, attach=attach)
    return pipeline.read(job, Reader())


def totals(result, **options):
    """Return the total of each document, as the run that gets it would read it."""
    each = [read(*(file.data for file in p.files), **options) for p in result.pieces] or [result]
    assert not any(one.pieces for one in each)
    return sorted(one.fields["total_amount"].value for one in each)


def total(invoice):
    return invoice.truth()["total_amount"]


def text_of(data):
    return " ".join(word.text for page in open_pages(data) for word in page.words())


FORMS = {
    total(A): [[PDF_A], [zugferd_pdf(A)], [PDF_A, cii_xml(A)], [joined(PDF_A, TERMS)]],
    total(B): [[PDF_B], [ubl_xml(B)], [cii_xml(B), ubl_xml(B), PDF_B], [PDF_B, joined(PDF_B)]],
    "7.40": [[CAFE], ["\n".join(receipt_lines("Cafe Sonne", "2025-03-04", "7.40")).encode()]],
    "12.90": [[KIOSK]],
}
UNREADABLE = [locked(text_pdf(C)), b"%PDF-1.7 torn", b"\0\1\2 unknown", b"PK\3\4 torn", b"<a/>"]


@pytest.mark.parametrize("seed", range(25))
def test_however_files_are_varied_and_wrapped_each_is_accounted_for(seed):
    rng = Random(seed)

    def some(choices, least=0):
        return rng.sample(choices, rng.randint(least, len(choices)))

    expected, unreadable = some(list(FORMS), 1), some(UNREADABLE)
    given = [file for each in expected for file in rng.choice(FORMS[each])]
    given += [*unreadable, *some([TERMS, logo()])]
    rng.shuffle(given)
    for wrap in rng.choices(WRAPPINGS, k=rng.randint(0, 2)):
        loose = rng.randrange(len(given))
        given = [*given[:loose], wrap(*given[loose:])]
    result = read(*given)
    assert totals(result) == sorted(expected)
    assert len(result.unused) == len(unreadable)


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (joined(zugferd_pdf(A), PDF_B), [total(A), total(B)]),
        (joined(PDF_A, TERMS, PDF_B, TERMS, text_pdf(C)), [total(A), total(B), total(C)]),
        (joined(CAFE, KIOSK), ["7.40", "12.90"]),
        (joined(PDF_A, KIOSK), [total(A), "12.90"]),
        (mail(BODY, PDF_A), [total(A), "119.00"]),
        (mail(BODY, TERMS), ["119.00"]),
        (mail(f"Invoice number: {A.number}\nTotal: 5.00 EUR", PDF_A), [total(A)]),
    ],
    ids=["zugferd", "stack", "receipts", "receipt-behind", "body", "body-and-terms", "letter"],
)
def test_every_document_in_a_file_is_found(document, expected):
    assert totals(read(document)) == sorted(expected)


def test_a_cover_letter_that_repeats_the_total_is_no_second_document():
    letter = sheet("Date: 2025-01-02", "Dear customer,", f"Total: {total(A)} {A.currency}")
    assert read(joined(letter, PDF_A)).pieces == []


def test_a_cut_zugferd_keeps_its_xml():
    first, _ = read(joined(zugferd_pdf(A), PDF_B)).pieces
    assert read(*(file.data for file in first.files)).fields["total_amount"].stage == "einvoice"


def test_photos_of_two_receipts_are_two_documents():
    photos = [open_pages(each)[0].image(2).crop((0, 0, 700, 400)) for each in (CAFE, KIOSK)]
    buffers = [io.BytesIO(), io.BytesIO()]
    for photo, buffer in zip(photos, buffers, strict=True):
        photo.save(buffer, "PNG")
    pieces = read(mailed(*(buffer.getvalue() for buffer in buffers)), ocr=True).pieces
    assert [[f.data for f in piece.files] for piece in pieces] == [[b.getvalue()] for b in buffers]


def test_a_second_form_is_reported_though_it_has_no_price():
    forms = [sheet("Application", f"Date: 2025-03-0{day}", f"Name: {day}") for day in (1, 2)]
    assert len(read(*forms).unused) == 1


@pytest.mark.parametrize("wrap", WRAPPINGS)
def test_the_attachment_is_the_invoice_and_not_what_it_came_in(wrap):
    result = read(wrap(TERMS, cii_xml(A), logo(), PDF_A), attach=True)
    assert (result.attachment.data, result.unused) == (PDF_A, [])


def test_bare_xml_is_attached_as_a_readable_pdf_that_embeds_it():
    pdf = read(cii_xml(A), attach=True).attachment.data
    assert all(text in text_of(pdf) for text in (A.number, A.seller.name, total(A)))
    assert pymupdf.open(stream=pdf).embfile_get(0) == cii_xml(A)
    assert b"D:20" not in pymupdf.open(stream=pdf).tobytes(expand=255)  # A date would vary.


def test_an_invoice_in_a_mails_text_is_attached_as_a_pdf():
    assert "A-1042" in text_of(read(mail(BODY), attach=True).attachment.data)


def test_of_the_files_in_an_xml_only_its_printed_copy_stands_for_it():
    def enclosing(*enclosed):
        tags = b"".join(
            b'<EmbeddedDocumentBinaryObject filename="a.pdf">%s</EmbeddedDocumentBinaryObject>'
            % base64.b64encode(data)
            for data in enclosed
        )
        head, mark, tail = ubl_xml(A).rpartition(b"</")
        return head + tags + mark + tail

    result = read(enclosing(PDF_B, PDF_A), attach=True)
    assert (result.pieces, result.attachment.data) == ([], PDF_A)


def test_word_is_read_with_its_tables_and_footer():
    document = docx.Document()
    for line in ("Invoice", "Invoice number: W-77", "Invoice date: 2025-03-04"):
        document.add_paragraph(line)
    rows = [("Description", "Quantity", "Price", "Amount"), ("Tea", "2", "5.00", "10.00")]
    table = document.add_table(0, 4)
    for row in [*rows, ("Green coffee", "1", "7.50", "7.50"), ("", "", "Total", "17.50 EUR")]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.sections[0].footer.paragraphs[0].text = f"IBAN: {A.seller.iban}"
    document.save(buffer := io.BytesIO())
    result = read(mailed(buffer.getvalue()), attach=True)
    values = {name: field.value for name, field in result.fields.items()}
    assert (values["invoice_number"], values["total_amount"]) == ("W-77", "17.50")
    assert (values["iban"], len(values["line_items"])) == (A.seller.iban, 2)
    assert result.attachment == ("0.docx", buffer.getvalue())


@pytest.mark.parametrize(
    ("document", "is_business"),
    [(mail("Lunch?"), False), (mail("Only 19.99 EUR today", TERMS), False), (mail(BODY), True)],
    ids=["note", "advert", "invoice"],
)
def test_a_mail_without_a_document_is_no_business(document, is_business):
    assert read(document).is_business is is_business


def bomb():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("zeros", bytes(101 << 20))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("code", "make"),
    [
        ("document_too_large", bomb),
        ("too_many_attachments", lambda: zipped(*[b"a"] * 1001)),
        ("nested_too_deeply", lambda: reduce(lambda data, _: zipped(data), range(9), PDF_A)),
    ],
)
def test_an_archive_past_a_limit_is_refused_whole(code, make):
    with pytest.raises(Refused) as refusal:
        read(PDF_B, make())
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("name", "data", "clean"),
    [
        ("document", PDF_A, "document.pdf"),
        ("RE 2025/17: A+B.xml", PDF_A, "RE 2025_17_ A_B.pdf"),
        ("Scan 04.03.2025", logo(), "Scan 04.03.2025.png"),
        ("Müller.PDF", PDF_A, "Müller.PDF"),
        ("../.pdf", b"<a/>", "document.xml"),
        ("list.csv", b"a,b", "list.csv"),
    ],
    ids=range(6),
)
def test_a_name_is_clean_and_has_its_contents_extension(name, data, clean):
    assert clean_name(name, media_type(data)) == clean
