"""The stages that run in a worker: e-invoice, layout reader, OCR and what was learned."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from alfred_extractor.doctypes.einvoice.crosscheck import contradicted, unseen
from alfred_extractor.doctypes.trade.boundaries import Gist
from alfred_extractor.doctypes.trade.checks import ADDED_BY_RATE
from alfred_extractor.doctypes.trade.payment_codes import checked_by_codes
from alfred_extractor.doctypes.trade.plausibility import PARTY_NAMES
from alfred_extractor.doctypes.trade.stored_values import with_rounded_sums
from alfred_extractor.files.bundle import PagedDocument, open_bundle
from alfred_extractor.files.grouping import Group, Grouping, group_files
from alfred_extractor.files.pieces import attachment_of, piece_of
from alfred_extractor.files.record_fields import record_fields
from alfred_extractor.files.rotation import as_read, as_seen
from alfred_extractor.files.scanned_words import restore_words, scanned_words
from alfred_extractor.hints.reading import FROM_THE_BOOKS, is_received, with_hints
from alfred_extractor.layout.reader import read_fields
from alfred_extractor.llm.page_selection import evidence_for
from alfred_extractor.meanings import doubted, field_concepts
from alfred_extractor.templates.build import derive_template
from alfred_extractor.templates.reading import apply_template
from alfred_extractor.templates.template import Template, best_fit, marks_of
from alfred_extractor.value_search import Printed
from alfred_extractor.workers.protocol import LearnedTemplate, Read, ReadResult, Teach
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.contracts.parties import KnownParty
from alfred_shared.doctypes import default_type, type_of
from alfred_shared.doctypes.base import KIND, DocumentType
from alfred_shared.errors import Refused

_BILL = default_type()
_WORTH_OCR = frozenset(
    {None, "iban", _BILL.number, _BILL.date, _BILL.issuer_name, _BILL.amount, _BILL.lines}
)
"""If the text layer lacks one of these, the page's pictures may have it."""


class WorkerCallbacks(Protocol):
    def recall(self, marks: list[str]) -> Sequence[Template]: ...

    def parties(self, listing: str, keys: list[str]) -> Sequence[KnownParty]: ...

    def alive(self) -> None: ...


@dataclass(slots=True)
class _Read:
    paper: PagedDocument
    fields: dict[str, Field]
    absent: frozenset[str] = frozenset()
    """Fields that this sender is known not to print."""


def read(job: Read, callbacks: WorkerCallbacks) -> ReadResult:
    """Return the document's fields or, where the files hold several, each document's files."""
    found = group_files(open_bundle(job.files), job.ocr, callbacks.alive)
    unused = [(part.name, str(part.problem)) for part in found.unread]
    if len(found.groups) > 1:
        if not job.apart:
            message = f"There are {len(found.groups)} documents here. Send each by itself."
            raise Refused("several_invoices", message)
        pieces = []
        for group in found.groups:
            pieces.append(piece_of(group))
            callbacks.alive()
        return ReadResult({}, pieces=pieces, unused=unused)
    group = found.groups[0] if found.groups else Group()
    if group.record:
        paper, result = None, ReadResult(record_fields(group.record, job.wanted, job.locale))
        bad = ((name, f.note) for name, f in result.fields.items() if f.missing and f.note)
        result.unused = [(f"{group.record.name} {name}", note) for name, note in bad]
        result.content = hashlib.sha256(group.record.csv()).hexdigest()
    elif group.einvoices:
        paper = group.printed_copy
        result = _read_einvoice(group, job, callbacks)
    else:
        paper, result = _read_papers(found, job, callbacks)
    result.unused += unused
    if not group.einvoices:
        concepts = field_concepts(job.wanted, invoice=True)
        result.fields = with_rounded_sums(result.fields, concepts, is_row=bool(group.record))
    doctype = type_of(result.fields) or _BILL
    result.doctype = doctype.name if job.hints and is_received(job.hints, doctype) else None
    result.is_business = bool(found.groups)
    result.words = scanned_words(found) if job.ocr else None
    result.attachment = attachment_of(group, paper) if job.attach else None
    return result


def _read_papers(
    found: Grouping, job: Read, callbacks: WorkerCallbacks
) -> tuple[PagedDocument, ReadResult]:
    """Return the main paper and its fields, with the gaps that other papers fill."""
    main, *others = _ranked(found, job, callbacks)
    fields, unused = _seen(main), []
    concepts = field_concepts(job.wanted)
    for other in others:
        used = clashes = False
        for name, field in _seen(other).items():
            if fields[name].value is None and field.status == "confident":
                aside = other.paper.is_mail_text or concepts[name] is not None
                fields[name] = doubted(field, "Not from the main document.") if aside else field
                used = True
            elif field.status == "confident":
                clashes |= field.value != fields[name].value
        # Beside a bill, a page without prices is its evidence. Beside a form, it may be a second.
        is_trivial = other.paper.is_mail_text or (other.paper.gist or Gist()).is_small_print
        if not (found.groups or is_trivial) and (clashes or not used):
            unused.append((other.paper.parts[0].name, "It may be a document of its own."))
    unsettled = (f for f in job.wanted if fields[f.name].status != "confident" and not f.incidental)
    open_fields = [f for f in unsettled if f.name not in main.absent or fields[f.name].value]
    if open_fields:  # Names are misread most often, and the call is made anyway.
        names = (f for f in job.wanted if concepts[f.name] in PARTY_NAMES and f not in open_fields)
        open_fields += [f for f in names if _is_only_read(fields[f.name])]
    result = _reading(job, main.paper, fields, open_fields)
    return main.paper, replace(result, content=main.paper.content, unused=unused)


def _is_only_read(field: Field) -> bool:
    return field.stage in ("layout", "ocr") and field.note != FROM_THE_BOOKS


def teach(job: Teach, callbacks: WorkerCallbacks) -> LearnedTemplate | None:
    bundle = open_bundle(job.files)
    if bundle.einvoices or bundle.records:
        return None
    if job.words:
        restore_words(bundle, job.words)
    found = group_files(bundle, job.ocr, callbacks.alive)
    paper = _ranked(found, Read(job.files, job.wanted, ocr=job.ocr), callbacks)[0].paper
    printed = Printed(paper.pages)
    confirmed = {name: as_read(field, paper.sheets) for name, field in job.fields.items()}
    doctype = _type_on(paper, confirmed)
    known = _template_for(printed, paper, confirmed, job.wanted, callbacks)
    learned = derive_template(printed, job.wanted, confirmed, known[0] if known else None, doctype)
    return LearnedTemplate(learned.id, learned.mark, learned.model_dump_json()) if learned else None


def _ranked(found: Grouping, job: Read, callbacks: WorkerCallbacks) -> list[_Read]:
    """Read each paper by itself. Return first the document's own, then the one that says most."""
    ranked = []
    for papers in (*(group.papers for group in found.groups), found.rest):
        reads = [_read_paper(paper, job, callbacks) for paper in papers]
        ranked += sorted(reads, key=_rank)
    return ranked


def _rank(read: _Read) -> tuple[bool, bool, float]:
    gist = read.paper.gist or Gist()
    return read.paper.is_mail_text, not gist.is_bill, -_certainty(read.fields)


def _certainty(fields: dict[str, Field]) -> float:
    return sum(field.confidence for field in fields.values())


def _read_paper(paper: PagedDocument, job: Read, callbacks: WorkerCallbacks) -> _Read:
    result = _read_pages(paper, job, callbacks)
    concepts = field_concepts(job.wanted)
    lacking = (n for n, f in result.fields.items() if f.value is None and n not in result.absent)
    if any(concepts[n] in _WORTH_OCR for n in lacking) and paper.read_pictures(
        job.ocr, callbacks.alive
    ):
        for name, field in _read_pages(paper, job, callbacks).fields.items():
            if field.confidence > result.fields[name].confidence:
                result.fields[name] = field.but(stage="ocr") if field.stage == "layout" else field
    result.fields = checked_by_codes(result.fields, concepts, paper.pages, job.locale)
    return result


def _read_pages(paper: PagedDocument, job: Read, callbacks: WorkerCallbacks) -> _Read:
    fields = read_fields(paper.pages, job.wanted, job.locale)
    if not (job.learned or job.hints):
        return _Read(paper, fields)
    printed = Printed(paper.pages, job.locale)
    if job.hints and is_received(job.hints, doctype := _type_on(paper, fields)):
        find = partial(callbacks.parties, job.hints.parties or "")
        fields = with_hints(fields, job.wanted, printed, doctype, job.hints, find)
    if job.learned and (known := _template_for(printed, paper, fields, job.wanted, callbacks)):
        return _Read(paper, *apply_template(*known, printed, job.wanted, fields))
    return _Read(paper, fields)


def _type_on(paper: PagedDocument, fields: dict[str, Field]) -> DocumentType:
    return type_of(fields if KIND.name in fields else read_fields(paper.pages, (KIND,))) or _BILL


def _template_for(
    printed: Printed,
    paper: PagedDocument,
    fields: dict[str, Field],
    wanted: tuple[WantedField, ...],
    callbacks: WorkerCallbacks,
) -> tuple[Template, float] | None:
    """Return the template of the document's issuer, and how well it fits."""
    concepts, name = field_concepts(wanted), (type_of(fields) or _BILL).issuer_name
    named = (f for key, f in fields.items() if concepts.get(key) == name and f.value)
    issuer = next((str(field.value) for field in named if field.status == "confident"), None)
    if not (recalled := callbacks.recall(marks_of(printed, issuer))):
        return None
    doctype = _type_on(paper, fields)
    alike = [each for each in recalled if each.issuer == doctype.issuer]
    return best_fit(alike, printed, issuer if doctype.issuer_name == name else None)


def _read_einvoice(group: Group, job: Read, callbacks: WorkerCallbacks) -> ReadResult:
    from alfred_extractor.doctypes.einvoice import einvoice_field

    invoice, *twins = (invoice for invoice, _ in group.einvoices)
    concepts = field_concepts(job.wanted, invoice=True)
    stated = {f.name: einvoice_field(invoice, f, concepts[f.name]) for f in job.wanted}
    fields = {
        name: field or Field(missing=True, note=invoice.doubts.get(concepts[name] or ""))
        for name, field in stated.items()
    }
    for twin in twins:
        for f in job.wanted:
            other = einvoice_field(twin, f, concepts[f.name])
            if other and fields[f.name].value and f.type != "table":
                fields[f.name] = contradicted(f, fields[f.name], other, concepts[f.name])
    lacking = [field for field in job.wanted if stated[field.name] is None]
    # What the standard has a place for and the XML lacks, the invoice lacks: no OCR, no model.
    unusual = [field for field in lacking if concepts[field.name] is None]
    paper = group.printed_copy
    if paper:
        if unusual:
            paper.read_scans(job.ocr, callbacks.alive)
        doubtful = unseen(Printed(paper.pages, job.locale), job.wanted, fields, concepts)
        if len(invoice.tax_rates) > 1:
            doubtful = [field for field in doubtful if concepts[field.name] != ADDED_BY_RATE]
        read = read_fields(paper.pages, job.wanted, job.locale) if lacking or doubtful else {}
        for f in doubtful:
            fields[f.name] = contradicted(f, fields[f.name], read[f.name], concepts[f.name])
        for f in lacking:
            if read[f.name].status == "confident" or f in unusual:
                fields[f.name] = as_seen(read[f.name], paper.sheets)
        fields = checked_by_codes(fields, concepts, paper.pages, job.locale)
    open_fields = [field for field in unusual if fields[field.name].status != "confident"]
    return _reading(job, paper, fields, open_fields)


def _seen(result: _Read) -> dict[str, Field]:
    return {name: as_seen(field, result.paper.sheets) for name, field in result.fields.items()}


def _reading(
    job: Read, paper: PagedDocument | None, fields: dict[str, Field], open_fields: list[WantedField]
) -> ReadResult:
    if not (job.for_model and paper and open_fields):
        return ReadResult(fields)
    return ReadResult(fields, list(job.wanted), open_fields, evidence_for(paper, open_fields))
