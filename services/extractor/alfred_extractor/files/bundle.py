"""Opens a request's files into e-invoices and readable documents."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from alfred_extractor.doctypes.trade.boundaries import Gist
from alfred_extractor.files.embedded_xml import embedded_xml
from alfred_extractor.files.page import Page
from alfred_extractor.files.plain_text import text_page
from alfred_extractor.files.rotation import OrientedPage
from alfred_extractor.files.tables import TableRecord, table_records
from alfred_extractor.files.text_layer import pictures_on, read_text_layer
from alfred_extractor.workers.protocol import InputFile, NeedsOcr
from alfred_shared.errors import Refused
from alfred_shared.files.containers import is_logo, parts_of
from alfred_shared.files.formats import FilePart, OverLimit, check_size, damage_refused
from alfred_shared.files.names import stem_of
from alfred_shared.files.pages import MAX_PAGES, PageView, PdfPage, pages_of

if TYPE_CHECKING:
    from alfred_extractor.doctypes.einvoice import EInvoice

MAX_SCANNED_PAGES = 200


@dataclass(slots=True)
class PagedDocument:
    """A PDF, a text, or all loose pictures. Page N of it is `sheets[N - 1]`."""

    sheets: list[OrientedPage] = field(default_factory=list)
    views: list[PageView | None] = field(default_factory=list)
    parts: list[FilePart] = field(default_factory=list)
    """The file that each page is from."""
    is_whole: bool = True
    einvoice_number: str | None = None
    """Set if it embeds an e-invoice."""
    gist: Gist | None = None

    @property
    def is_mail_text(self) -> bool:
        return self.parts[0].is_mail_text

    @property
    def content(self) -> str:
        """The SHA-256 of each file that it is made of."""
        files = {part.data for part in self.parts}
        return "+".join(sorted(hashlib.sha256(data).hexdigest() for data in files))

    def only(self, pages: range) -> "PagedDocument":
        kept = slice(pages.start, pages.stop)
        parts = self.parts[kept]
        is_whole = self.parts.count(parts[0]) == parts.count(parts[0])
        return PagedDocument(self.sheets[kept], self.views[kept], parts, is_whole)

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
                _spell_as_typed(read, sheet)
                sheet.page, sheet.turn, sheet.needs_ocr = read.page, read.turn, False
                alive()

    def read_pictures(self, ocr: bool, alive: Callable[[], None]) -> bool:
        """Add the words in pictures, such as a letterhead, on the first and last page."""
        added = False
        for index in sorted({0, len(self.sheets) - 1}):
            sheet, view = self.sheets[index], self.views[index]
            is_pictured = sheet.has_wide_picture and not sheet.page.ocr
            if isinstance(view, PdfPage) and is_pictured and (regions := pictures_on(view)):
                if not ocr:
                    raise NeedsOcr
                from alfred_extractor.ocr import read_regions

                words = read_regions(view, sheet, regions)
                sheet.page.words += words
                added = added or bool(words)
                alive()
        return added


def _spell_as_typed(read: OrientedPage, typed: OrientedPage) -> None:
    """Give each word that OCR read of the text typed over a scan its exact spelling."""
    for exact in typed.page.words:
        left, top, right, bottom = read.turn.box(typed.as_seen(exact.box))
        for word in read.page.words:
            is_level = top < (word.box[1] + word.box[3]) / 2 < bottom
            if is_level and abs(word.box[0] - left) + abs(word.box[2] - right) < bottom - top:
                word.text, word.confidence = exact.text, exact.confidence


@dataclass(slots=True)
class Bundle:
    papers: list[PagedDocument] = field(default_factory=list)
    einvoices: list[tuple["EInvoice", FilePart, PagedDocument | None]] = field(default_factory=list)
    """Each with its XML, and the PDF that embeds it."""
    records: list[TableRecord] = field(default_factory=list)
    unread: list[FilePart] = field(default_factory=list)


def open_bundle(files: Sequence[InputFile]) -> Bundle:
    """Open every file. One that cannot be opened is listed, and stops no other."""
    bundle, pictures, seen = Bundle(), PagedDocument(), set()
    for document, file in enumerate(files):
        check_size(file.name, len(file.data.strip()))
        pages_before = 0
        for part in parts_of(*file):
            try:
                views = pages_of(part)
                pages_before += len(views)
                if pages_before > MAX_PAGES:
                    raise OverLimit("too_many_pages", f"A document may have {MAX_PAGES} pages.")
                if part.data not in seen and not (len(files) > 1 and is_logo(part)):
                    seen.add(part.data)
                    paper = pictures if part.format == "image" else PagedDocument()
                    _add(bundle, paper, part, views, document, pages_before - len(views))
            except OverLimit:
                raise
            except Refused as problem:
                if not part.is_enclosure:
                    bundle.unread.append(replace(part, problem=problem))
    return bundle


def _add(
    bundle: Bundle,
    paper: PagedDocument,
    part: FilePart,
    views: Sequence[PageView],
    document: int,
    pages_before: int,
) -> None:
    if part.is_enclosure and part.format != "pdf":
        return
    if part.format == "xml":
        bundle.einvoices += ((*each, None) for each in _einvoices(part, document))
        return
    sheets = []
    if part.format in ("text", "table"):
        text = part.data
        if not part.is_mail_text:
            check_size(part.name, len(text.strip()))
            read = text if part.format == "text" and part.original else table_records(part)
            if isinstance(read, list):
                bundle.records += read
                return
            text = read
        sheets.append(OrientedPage(text_page(text, 1), document=document))
    for number, view in enumerate(views, 1):
        place = len(paper.sheets) + number
        if isinstance(view, PdfPage):
            sheet = read_text_layer(view, place)
        else:
            sheet = OrientedPage(Page(place, *view.size, []), needs_ocr=True)
        sheet.document, sheet.number = document, pages_before + number
        sheets.append(sheet)
    if views and isinstance(views[0], PdfPage) and not part.is_enclosure:
        for data in embedded_xml(views[0]):
            with suppress(Refused):  # The printed pages are still there to read.
                xml = FilePart(f"{stem_of(part.name)}.xml", "xml", data)
                bundle.einvoices += ((*each, paper) for each in _einvoices(xml, document))
    if not paper.sheets:
        bundle.papers.append(paper)
    paper.sheets += sheets
    paper.views += views or [None]
    paper.parts += [part] * len(sheets)


def _einvoices(xml: FilePart, document: int) -> list[tuple["EInvoice", FilePart]]:
    from alfred_extractor.doctypes.einvoice import read_einvoices

    with damage_refused("XML"):
        found = list(read_einvoices(xml.data, document))
    if found:
        return [(invoice, replace(xml, data=data)) for invoice, data in found]
    raise Refused("document_unsupported", "The XML is in no e-invoice format that Alfred reads.")
