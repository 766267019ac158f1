"""Sorts a request's files into documents. Each file joins one, does not matter, or is reported."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from alfred_extractor.doctypes.trade.boundaries import (
    Gist,
    belongs_to,
    exact_gist,
    gist_of,
    page_runs,
)
from alfred_extractor.files.bundle import Bundle, PagedDocument
from alfred_extractor.files.tables import TableRecord
from alfred_shared.errors import Refused
from alfred_shared.files.formats import FilePart

if TYPE_CHECKING:
    from alfred_extractor.doctypes.einvoice import EInvoice

_NO_TEXT = Refused("document_unreadable", "No text could be read in the document.")


@dataclass(slots=True)
class Group:
    """One document: its XML, its printed copies and what cites it; or a table's row."""

    gist: Gist = field(default_factory=Gist)
    papers: list[PagedDocument] = field(default_factory=list)
    einvoices: list[tuple["EInvoice", FilePart]] = field(default_factory=list)
    record: TableRecord | None = None

    @property
    def printed_copy(self) -> PagedDocument | None:
        """The pages that show the e-invoice itself, and not something that cites it."""
        for paper in self.papers:
            gist = paper.gist
            if not paper.is_mail_text and (gist is None or gist.is_bill or gist.kind is None):
                return paper
        return None


@dataclass(slots=True)
class Grouping:
    groups: list[Group] = field(default_factory=list)
    rest: list[PagedDocument] = field(default_factory=list)
    """What needs no booking: small print, a mail's text, pages without a price."""
    unread: list[FilePart] = field(default_factory=list)


def group_files(bundle: Bundle, ocr: bool, alive: Callable[[], None]) -> Grouping:
    """Return the documents. Raises the first file's problem if nothing can be read."""
    found = Grouping([Group(record=record) for record in bundle.records], [], bundle.unread)
    for invoice, xml, carrier in bundle.einvoices:
        own = Group(exact_gist(invoice.values), [], [(invoice, xml)])
        group = _join(found, own)
        if carrier and not carrier.einvoice_number:
            carrier.einvoice_number = group.gist.number or "?"
            group.papers.append(carrier)
    loose = []
    for paper in bundle.papers:
        if paper.parts[0].is_enclosure:
            continue
        cut = _cut(paper, found, ocr, alive)
        if paper.einvoice_number:
            first = cut.pop(0)
            for group in found.groups:
                group.papers = [first if each is paper else each for each in group.papers]
        loose += cut
    if not (loose or found.groups):
        raise next((part.problem for part in found.unread if part.problem), _NO_TEXT)
    if len(loose) == 1 and not (found.groups or loose[0].is_mail_text):
        found.groups.append(Group(papers=loose))
    else:
        _place(found, loose, alive)
    _add_enclosed_copies(found, bundle)
    return found


def _join(found: Grouping, own: Group) -> Group:
    """Add it to the document that it belongs to, or as a new one."""
    for group in found.groups:
        if not group.record and belongs_to(own.gist, group.gist):
            group.papers += own.papers
            group.einvoices += own.einvoices
            return group
    found.groups.append(own)
    return own


def _cut(
    paper: PagedDocument, found: Grouping, ocr: bool, alive: Callable[[], None]
) -> list[PagedDocument]:
    """Return the paper's documents, and note each of its files that has no text."""
    if paper.einvoice_number and len(paper.sheets) == 1:
        return [paper]
    paper.read_scans(ocr, alive)
    pairs = list(zip(paper.parts, paper.pages, strict=True))
    legible = {id(part) for part, page in pairs if page.words or page.widgets}
    blank = {id(part): part for part in paper.parts if id(part) not in legible}
    if not (paper.is_mail_text or paper.einvoice_number):
        found.unread += (replace(part, problem=_NO_TEXT) for part in blank.values())
    if not (legible or paper.einvoice_number):
        return []
    runs = page_runs(paper.pages, paper.einvoice_number, alive, loose=len(legible) > 1)
    return [paper] if len(runs) == 1 else [paper.only(run) for run in runs]


def _place(found: Grouping, papers: list[PagedDocument], alive: Callable[[], None]) -> None:
    """Place bills first, so that the other papers can join them, and a mail's text last."""

    def gists() -> Iterator[tuple[Gist, PagedDocument]]:
        for paper in papers:
            paper.gist = gist_of(paper.pages)
            alive()
            yield paper.gist, paper

    def order(pair: tuple[Gist, PagedDocument]) -> tuple[bool, ...]:
        gist, paper = pair
        return paper.is_mail_text, not gist.is_bill, gist.number is None

    for gist, paper in sorted(gists(), key=order):
        if paper.is_mail_text:
            counts = gist.stands_beside([group.gist for group in found.groups])
        else:
            counts = gist.is_document
        if counts:
            _join(found, Group(gist, [paper]))
        else:
            found.rest.append(paper)


def _add_enclosed_copies(found: Grouping, bundle: Bundle) -> None:
    """Take an enclosure as its e-invoice's printed copy if it is one. Others are only evidence."""
    for paper in bundle.papers:
        if paper.parts[0].is_enclosure and (gist := gist_of(paper.pages)).number:
            for group in found.groups:
                if gist.number == group.gist.number and gist.is_priced and group.einvoices:
                    group.papers.append(paper)
