"""Makes PDFs: of some pages of another, of pictures, or of text. Equal input gives equal bytes."""

import html
import io
from collections.abc import Iterable, Sequence

import pymupdf

from alfred_shared.files.formats import damage_refused
from alfred_shared.files.pages import PageView, PdfPage

_MARGIN = 45
_PICTURE_SCALE = 2.5
_MAX_PAGES = 500
_STYLE = """body {font-family: sans-serif; font-size: 9pt}
pre {font-size: 7pt; white-space: pre-wrap}
td, th {padding: 2pt 10pt 2pt 0; text-align: left; vertical-align: top}"""


def pdf_of_pages(views: Sequence[PageView]) -> bytes:
    """Return these pages alone, without the files that their PDF embeds."""
    document = pymupdf.open()
    with damage_refused("PDF"):
        for view in views:
            if isinstance(view, PdfPage):
                document.insert_pdf(
                    view.document, from_page=view.index, to_page=view.index, final=False
                )
            else:
                picture = io.BytesIO()
                view.image(_PICTURE_SCALE).save(picture, "JPEG", quality=85)
                page = document.new_page(width=view.size[0], height=view.size[1])
                page.insert_image(page.rect, stream=picture.getvalue())
        return _saved(document)


def pdf_of_text(text: str) -> bytes:
    return pdf_of_html(f"<pre>{html.escape(text.expandtabs())}</pre>")


def html_table(rows: Iterable[Iterable[object]]) -> str:
    cells = ("".join(f"<td>{html.escape(str(cell or ''))}</td>" for cell in row) for row in rows)
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table><br>"


def pdf_of_html(markup: str, embedded: tuple[str, bytes] | None = None) -> bytes:
    """Return Alfred's own markup on A4 pages, with a file inside the PDF if one is given."""
    buffer, paper = io.BytesIO(), pymupdf.paper_rect("a4")
    writer, story = pymupdf.DocumentWriter(buffer), pymupdf.Story(markup, _STYLE)
    for _ in range(_MAX_PAGES):
        device = writer.begin_page(paper)
        more, _filled = story.place(paper + (_MARGIN, _MARGIN, -_MARGIN, -_MARGIN))  # noqa: RUF005
        story.draw(device)
        writer.end_page()
        if not more:
            break
    writer.close()
    document = pymupdf.open(stream=buffer.getvalue())
    if embedded:
        stream = document.embfile_add(*embedded)  # type: ignore[func-returns-value]
        for key in ("CreationDate", "ModDate"):
            document.xref_set_key(stream, f"Params/{key}", "null")
    return _saved(document)


def _saved(document: pymupdf.Document) -> bytes:
    return bytes(document.tobytes(garbage=3, deflate=True, no_new_id=True))
