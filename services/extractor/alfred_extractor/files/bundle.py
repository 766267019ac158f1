"""Opens a request's files into e-invoices and readable documents."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from alfred_extractor.files.embedded_xml import embedded_xml
from alfred_extractor.files.page import Page
from alfred_extractor.files.plain_text import text_page
from alfred_extractor.files.rotation import OrientedPage
from alfred_extractor.files.text_layer import pictures_on, read_text_layer
from alfred_extractor.workers.protocol import InputFile, NeedsOcr
from alfred_shared.errors import Refused
from alfred_shared.files.formats import FilePart, check_size, parts_of
from alfred_shared.files.pages import MAX_PAGES, PageView, PdfPage, pages_of

if TYPE_CHECKING:
    from alfred_extractor.doctypes.einvoice import EInvoice

MAX_SCANNED_PAGES = 200


@dataclass(slots=True)
class PagedDocument:
    """A PDF, a text, or all loose pictures. Page N of it is `sheets[N - 1]`."""

    sheets: list[OrientedPage] = field(default_factory=list)
    views: list[PageView | None] = field(default_factory=list)
    hashes: list[str] = field(default_factory=list)
    """The SHA-256 of each file or attachment that it is made of."""
    is_mail_text: bool = False
    has_einvoice: bool = False

    @property
    def pages(self) -> list[Page]:
        return [sheet.page for sheet in self.sheets]

    def read_scans(self, ocr: bool, alive: Callable[[], None]) -> None:
        scans = [index for index, sheet in enumerate(self.sheets) if sheet.needs_ocr]
        if not scans:
            return
        if len(scans) > MAX_SCANNED_PAGES:
            message = f"{len(scans)} pages need OCR; the limit is {MAX_SCANNED_PAGES}."
            raise Refused("too_many_pages", message)
        if not ocr:
            raise NeedsOcr
        from alfred_extractor.ocr import read_picture

        for index in scans:
            if view := self.views[index]:
                sheet, read = self.sheets[index], read_picture(view, index + 1)
                read.page.widgets = sheet.page.widgets
                sheet.page, sheet.turn, sheet.needs_ocr = read.page, read.turn, False
                alive()

    def read_pictures(self, ocr: bool, alive: Callable[[], None]) -> bool:
        """Add the words in pictures, such as a letterhead, on the first and last page."""
        added = False
        for index in sorted({0, len(self.sheets) - 1}):
            sheet, view = self.sheets[index], self.views[index]
            if isinstance(view, PdfPage) and not sheet.page.ocr and (regions := pictures_on(view)):
                if not ocr:
                    raise NeedsOcr
                from alfred_extractor.ocr import read_regions

                words = read_regions(view, sheet, regions)
                sheet.page.words += words
                added = added or bool(words)
                alive()
        return added


@dataclass(slots=True)
class Bundle:
    papers: list[PagedDocument] = field(default_factory=list)
    einvoices: list["EInvoice"] = field(default_factory=list)


def open_bundle(files: Sequence[InputFile]) -> Bundle:
    bundle, pictures, seen = Bundle(), PagedDocument(), set()
    for document, file in enumerate(files):
        check_size(file.name, len(file.data.strip()))
        parts, pages_before = parts_of(*file), 0
        for part in parts:
            views = pages_of(part)
            if part.data not in seen:
                seen.add(part.data)
                paper = (
                    pictures
                    if part.format == "image"
                    else PagedDocument(is_mail_text=part.is_mail_text)
                )
                found = _einvoices(part, views, document, alone=len(parts) == len(files) == 1)
                bundle.einvoices += found
                paper.has_einvoice = bool(found)
                if not paper.sheets and part.format != "xml":
                    bundle.papers.append(paper)
                paper.hashes.append(hashlib.sha256(part.data).hexdigest())
                _add_pages(paper, part, views, document, pages_before)
            pages_before += len(views)
            if pages_before > MAX_PAGES:
                raise Refused("too_many_pages", f"A document may have {MAX_PAGES} pages.")
    return bundle


def _add_pages(
    paper: PagedDocument,
    part: FilePart,
    views: Sequence[PageView],
    document: int,
    pages_before: int,
) -> None:
    if part.format == "text":
        paper.sheets.append(OrientedPage(text_page(part.data, 1), document=document))
        paper.views.append(None)
    for number, view in enumerate(views, pages_before + 1):
        place = len(paper.sheets) + 1
        if isinstance(view, PdfPage):
            sheet = read_text_layer(view, place)
        else:
            sheet = OrientedPage(Page(place, *view.size, []), needs_ocr=True)
        sheet.document, sheet.number = document, number
        paper.sheets.append(sheet)
        paper.views.append(view)


def _einvoices(
    part: FilePart, views: Sequence[PageView], document: int, *, alone: bool
) -> list["EInvoice"]:
    embedded = embedded_xml(views[0]) if views and isinstance(views[0], PdfPage) else []
    if part.format != "xml" and not embedded:
        return []
    from alfred_extractor.doctypes.einvoice import read_einvoice

    if part.format == "xml":
        invoice = read_einvoice(part.data, document)
        if invoice is None and alone:
            raise Refused("document_unsupported", "The XML is not a CII, ZUGFeRD or UBL invoice.")
        return [invoice] if invoice else []
    found = []
    for data in embedded:
        try:
            found.append(read_einvoice(data, document))
        except Refused:
            continue  # The printed pages are still there to read.
    return [invoice for invoice in found if invoice]
