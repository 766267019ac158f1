"""Makes files of a document: those for a run of its own, and the one to attach in the books."""

import html
from typing import TYPE_CHECKING

from alfred_extractor.files.bundle import PagedDocument
from alfred_extractor.files.grouping import Group
from alfred_extractor.files.printing import html_table, pdf_of_html, pdf_of_pages, pdf_of_text
from alfred_extractor.workers.protocol import InputFile, PieceFiles
from alfred_shared.contracts.messages.public import MAX_DOCUMENTS
from alfred_shared.files.formats import FilePart
from alfred_shared.files.names import stem_of

if TYPE_CHECKING:
    from alfred_extractor.doctypes.einvoice import EInvoice

_AS_MAIL = b"Content-Type: text/plain; charset=utf-8\n\n"


def piece_of(group: Group) -> PieceFiles:
    if record := group.record:
        return PieceFiles(record.name, [InputFile(record.name, record.csv())])
    papers = [paper for paper in group.papers if not paper.parts[0].is_enclosure]
    files = [file for paper in papers for file in _files_of(paper)]
    files += (InputFile(xml.name, xml.data) for _, xml in group.einvoices)
    label = ": ".join(filter(None, (files[0].name, group.gist.label())))
    return PieceFiles(label, files[:MAX_DOCUMENTS])


def _files_of(paper: PagedDocument) -> list[InputFile]:
    part = paper.parts[0]
    if paper.is_mail_text:
        return [InputFile(f"{stem_of(part.name)}.eml", _AS_MAIL + part.data)]
    if part.format in ("text", "table"):
        is_word = part.format == "text" and part.original
        name = part.name if is_word else f"{stem_of(part.name)}.txt"
        return [InputFile(name, (is_word and part.original) or part.data)]
    if len(set(map(id, paper.parts))) == 1 and paper.is_whole:
        return [InputFile(part.name, part.data)]
    first = paper.sheets[0].page.number
    name = stem_of(part.name) + ("" if part.format == "image" else f" page {first}")
    return [InputFile(f"{name}.pdf", pdf_of_pages([view for view in paper.views if view]))]


def attachment_of(group: Group, main: PagedDocument | None) -> InputFile:
    """Return the document as a person wants to find it: its own file, or else a PDF of it."""
    if record := group.record:
        rows = html_table(zip(record.header, *record.rows, strict=True))
        return InputFile(f"{stem_of(record.name)}.pdf", pdf_of_html(rows))
    if main is None:
        return _printed(*group.einvoices[0])
    part = main.parts[0]
    if main.is_mail_text:
        return InputFile(f"{stem_of(part.name)}.pdf", pdf_of_text(part.data.decode()))
    if part.format == "table" and part.original:
        return InputFile(part.name, part.original)
    return _files_of(main)[0]


def _printed(invoice: "EInvoice", xml: FilePart) -> InputFile:
    """Return a PDF that lists the e-invoice's values and embeds its XML unchanged."""
    stem = stem_of(xml.name)
    values = ((_words(name), value) for name, value in invoice.values.items())
    markup = [f"<h2>{html.escape(stem)}</h2>", html_table(values)]
    for name, rows in invoice.tables.items():
        columns = list(dict.fromkeys(key for row in rows for key, cell in row.items() if cell))
        cells = [[row.get(column) for column in columns] for row in rows]
        markup += f"<h3>{_words(name)}</h3>", html_table([map(_words, columns), *cells])
    markup.append("<p>Printed from the e-invoice. The original is the XML inside this PDF.</p>")
    return InputFile(f"{stem}.pdf", pdf_of_html("".join(markup), ("invoice.xml", xml.data)))


def _words(name: str) -> str:
    return name.replace("_", " ").capitalize()
