"""The XML files that a PDF carries."""

from pymupdf import mupdf

from alfred_shared.files.formats import damage_refused
from alfred_shared.files.pages import PdfPage

MAX_EMBEDDED_FILES = 50
_STANDARD_NAMES = ("factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml")


def embedded_xml(view: PdfPage) -> list[bytes]:
    """Return the embedded XML files. If one has a standard name, the others are ignored."""
    with damage_refused("PDF"):
        files = _files(mupdf.pdf_specifics(view.document.this))
        standard = [stream for name, stream in files if name in _STANDARD_NAMES]
        chosen = standard or [stream for name, stream in files if name.endswith(".xml")]
        return [mupdf.pdf_load_stream(stream).fz_buffer_extract() for stream in chosen]


def _files(pdf: mupdf.PdfDocument) -> list[tuple[str, mupdf.PdfObj]]:
    """Return the embedded files, including the nested and PDF/A-3 ones that PyMuPDF misses."""
    tree = mupdf.pdf_load_name_tree(pdf, mupdf.pdf_new_name("EmbeddedFiles"))
    associated = mupdf.pdf_trailer(pdf).pdf_dict_getp("Root/AF")
    specs = [
        *map(associated.pdf_array_get, range(min(associated.pdf_array_len(), MAX_EMBEDDED_FILES))),
        *map(tree.pdf_dict_get_val, range(min(tree.pdf_dict_len(), MAX_EMBEDDED_FILES))),
    ]
    files = {}
    for spec in specs:
        name = spec.pdf_dict_getsa("UF", "F").pdf_to_text_string().lower()
        stream = spec.pdf_dict_gets("EF").pdf_dict_getsa("F", "UF")
        if stream.pdf_is_stream():
            files[stream.pdf_to_num()] = (name, stream)
    return list(files.values())
