"""The forms in which an invoice arrives."""

import io
from collections.abc import Callable
from random import Random

import pymupdf
from PIL import Image, ImageFilter

from alfred_shared.files.pages import open_pages
from examples.invoices.facts import Invoice
from examples.invoices.printing import text_pdf
from examples.invoices.syntaxes import cii_xml, ubl_xml

_SCAN_DPI = 200
_MAX_SKEW_DEGREES = 1.5


def zugferd_pdf(invoice: Invoice, *, xml: bytes | None = None) -> bytes:
    """The printed invoice with its CII attached as Factur-X does it, though not as PDF/A-3."""
    document = pymupdf.open(stream=text_pdf(invoice))
    document.embfile_add("factur-x.xml", xml or cii_xml(invoice))
    for xref in range(1, document.xref_length()):
        if "Params" in document.xref_get_keys(xref):
            document.xref_set_key(xref, "Params", "null")  # It holds the time of day.
    return bytes(document.tobytes(deflate=True, no_new_id=True))


def _scanned_pages(invoice: Invoice) -> list[Image.Image]:
    random = Random(invoice.number)
    return [
        page.image(_SCAN_DPI / 72, gray=True)
        .rotate(random.uniform(-1, 1) * _MAX_SKEW_DEGREES, Image.Resampling.BILINEAR, fillcolor=255)
        .filter(ImageFilter.GaussianBlur(0.6))
        for page in open_pages(text_pdf(invoice))
    ]


def _jpeg(page: Image.Image) -> bytes:
    buffer = io.BytesIO()
    page.save(buffer, "JPEG", quality=60, dpi=(_SCAN_DPI, _SCAN_DPI))
    return buffer.getvalue()


def scan(invoice: Invoice) -> bytes:
    """Skewed and blurred: a JPEG or, for several pages, a TIFF."""
    first, *rest = _scanned_pages(invoice)
    if not rest:
        return _jpeg(first)
    buffer = io.BytesIO()
    first.save(buffer, "TIFF", save_all=True, append_images=rest, compression="tiff_lzw")
    return buffer.getvalue()


def scanned_pdf(invoice: Invoice) -> bytes:
    document = pymupdf.open()
    for picture in _scanned_pages(invoice):
        page = document.new_page()
        page.insert_image(page.rect, stream=_jpeg(picture))
    return bytes(document.tobytes(no_new_id=True))


FORMS: dict[str, tuple[str, Callable[[Invoice], bytes]]] = {
    "text": ("pdf", text_pdf),
    "zugferd": ("pdf", zugferd_pdf),
    "cii": ("xml", cii_xml),
    "ubl": ("xml", ubl_xml),
    "scan": ("pdf", scanned_pdf),
}
"""File extension and writer, by name."""
