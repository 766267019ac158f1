"""The stages that run in a worker: e-invoice, layout reader, OCR and what was learned."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from alfred_extractor.doctypes.einvoice.crosscheck import contradicted, unseen
from alfred_extractor.doctypes.trade.answers import invoice_count
from alfred_extractor.doctypes.trade.checks import ADDED_BY_RATE
from alfred_extractor.files.bundle import Bundle, PagedDocument, open_bundle
from alfred_extractor.files.rotation import as_read, as_seen
from alfred_extractor.layout.reader import read_fields
from alfred_extractor.llm.page_selection import evidence_for
from alfred_extractor.meanings import doubted, field_concepts
from alfred_extractor.templates.build import derive_layout
from alfred_extractor.templates.reading import apply_layout
from alfred_extractor.templates.template import Layout, best_fit, marks_of
from alfred_extractor.value_search import Printed
from alfred_extractor.workers.protocol import LearnedLayout, Read, ReadResult, Teach
from alfred_shared.contracts.fields import MISSING, Field, WantedField
from alfred_shared.doctypes import default_type, type_of
from alfred_shared.doctypes.base import KIND, DocumentType
from alfred_shared.errors import Refused
from alfred_shared.text.normalise import compact

_BILL = default_type()
_NUMBER = tuple(field for field in _BILL.fields if field.name == _BILL.number)
_WORTH_OCR = frozenset(
    {None, "iban", _BILL.number, _BILL.date, _BILL.issuer_name, _BILL.amount, _BILL.lines}
)
"""If the text layer lacks one of these, the page's pictures may have it."""


class WorkerCallbacks(Protocol):
    def recall(self, marks: list[str]) -> Sequence[Layout]: ...

    def alive(self) -> None: ...


@dataclass(slots=True)
class _Read:
    paper: PagedDocument
    fields: dict[str, Field]
    absent: frozenset[str] = frozenset()
    """Fields that this sender is known not to print."""


def read(job: Read, callbacks: WorkerCallbacks) -> ReadResult:
    bundle = open_bundle(job.files)
    _refuse_several(invoice.values.get(_BILL.number) for invoice in bundle.einvoices)
    if bundle.einvoices:
        return _read_einvoice(bundle, job, callbacks)
    main, *others = _ranked(bundle, job, callbacks)
    fields = _seen(main)
    concepts = field_concepts(job.wanted)
    for other in others:
        for name, field in _seen(other).items():
            if fields[name].value is None and field.status == "confident":
                aside = other.paper.is_mail_text or concepts[name] is not None
                fields[name] = doubted(field, "Not from the main document.") if aside else field
    unsettled = (f for f in job.wanted if fields[f.name].status != "confident" and not f.incidental)
    open_fields = [f for f in unsettled if f.name not in main.absent or fields[f.name].value]
    content = "+".join(sorted(main.paper.hashes))
    return replace(_reading(job, main.paper, fields, open_fields), content=content)


def teach(job: Teach, callbacks: WorkerCallbacks) -> LearnedLayout | None:
    bundle = open_bundle(job.files)
    if bundle.einvoices:
        return None
    paper = _ranked(bundle, Read(job.files, job.wanted, ocr=job.ocr), callbacks)[0].paper
    printed = Printed(paper.pages)
    confirmed = {name: as_read(field, paper.sheets) for name, field in job.fields.items()}
    doctype = _type_on(paper, confirmed)
    known = best_fit(_issued_alike(callbacks.recall(marks_of(printed)), doctype), printed)
    learned = derive_layout(printed, job.wanted, confirmed, known[0] if known else None, doctype)
    return LearnedLayout(learned.id, learned.mark, learned.model_dump_json()) if learned else None


def _ranked(bundle: Bundle, job: Read, callbacks: WorkerCallbacks) -> list[_Read]:
    """Each paper read by itself; first the one that says most. A mail's text comes last."""
    for paper in bundle.papers:
        paper.read_scans(job.ocr, callbacks.alive)
    papers = [p for p in bundle.papers if any(s.page.words or s.page.widgets for s in p.sheets)]
    if not papers:
        raise Refused("document_unreadable", "No text could be read in the document.")
    if len(papers) > 1:
        _refuse_several(_number_on(paper) for paper in papers)
    reads = [_read_paper(paper, job, callbacks) for paper in papers]
    return sorted(reads, key=lambda r: (r.paper.is_mail_text, -_certainty(r.fields)))


def _certainty(fields: dict[str, Field]) -> float:
    return sum(field.confidence for field in fields.values())


def _read_paper(paper: PagedDocument, job: Read, callbacks: WorkerCallbacks) -> _Read:
    if (count := invoice_count(paper.pages)) > 1:
        raise _several(count)
    result = _read_pages(paper, job, callbacks)
    concepts = field_concepts(job.wanted)
    lacking = (n for n, f in result.fields.items() if f.value is None and n not in result.absent)
    if any(concepts[n] in _WORTH_OCR for n in lacking) and paper.read_pictures(
        job.ocr, callbacks.alive
    ):
        for name, field in _read_pages(paper, job, callbacks).fields.items():
            if field.confidence > result.fields[name].confidence:
                result.fields[name] = field.but(stage="ocr") if field.stage == "layout" else field
    return result


def _read_pages(paper: PagedDocument, job: Read, callbacks: WorkerCallbacks) -> _Read:
    fields = read_fields(paper.pages, job.wanted, job.locale)
    if job.learned:
        printed = Printed(paper.pages, job.locale)
        recalled = callbacks.recall(marks_of(printed))
        if recalled and (
            known := best_fit(_issued_alike(recalled, _type_on(paper, fields)), printed)
        ):
            return _Read(paper, *apply_layout(*known, printed, job.wanted, fields))
    return _Read(paper, fields)


def _type_on(paper: PagedDocument, fields: dict[str, Field]) -> DocumentType:
    return type_of(fields if KIND.name in fields else read_fields(paper.pages, (KIND,))) or _BILL


def _issued_alike(layouts: Sequence[Layout], doctype: DocumentType) -> list[Layout]:
    return [each for each in layouts if each.issuer == doctype.issuer]


def _read_einvoice(bundle: Bundle, job: Read, callbacks: WorkerCallbacks) -> ReadResult:
    from alfred_extractor.doctypes.einvoice import einvoice_field

    invoice = bundle.einvoices[0]
    concepts = field_concepts(job.wanted, invoice=True)
    stated = {f.name: einvoice_field(invoice, f, concepts[f.name]) for f in job.wanted}
    fields = {
        name: field or Field(missing=True, note=invoice.doubts.get(concepts[name] or ""))
        for name, field in stated.items()
    }
    for twin in bundle.einvoices[1:]:
        for f in job.wanted:
            other = einvoice_field(twin, f, concepts[f.name])
            if other and fields[f.name].value and f.type != "table":
                fields[f.name] = contradicted(f, fields[f.name], other, concepts[f.name])
    lacking = [field for field in job.wanted if stated[field.name] is None]
    # What the standard has a place for and the XML lacks, the invoice lacks: no OCR, no model.
    unusual = [field for field in lacking if concepts[field.name] is None]
    paper = _printed_copy(bundle, job, callbacks, scans=bool(unusual))
    if paper:
        doubtful = unseen(Printed(paper.pages, job.locale), job.wanted, fields, concepts)
        if len(invoice.tax_rates) > 1:
            doubtful = [field for field in doubtful if concepts[field.name] != ADDED_BY_RATE]
        read = read_fields(paper.pages, job.wanted, job.locale) if lacking or doubtful else {}
        for f in doubtful:
            fields[f.name] = contradicted(f, fields[f.name], read[f.name], concepts[f.name])
        for f in lacking:
            if read[f.name].status == "confident" or f in unusual:
                fields[f.name] = as_seen(read[f.name], paper.sheets)
    open_fields = [field for field in unusual if fields[field.name].status != "confident"]
    return _reading(job, paper, fields, open_fields)


def _printed_copy(
    bundle: Bundle, job: Read, callbacks: WorkerCallbacks, *, scans: bool
) -> PagedDocument | None:
    """The paper that shows the e-invoice. Any other must not be a second invoice."""
    papers = [paper for paper in bundle.papers if not paper.is_mail_text]
    number = bundle.einvoices[0].values.get(_BILL.number)
    numbered = []
    for paper in papers:
        if scans or not paper.has_einvoice:
            paper.read_scans(job.ocr, callbacks.alive)
        if not paper.has_einvoice and (own := _number_on(paper)):
            _refuse_several([number, own])
            numbered.append(paper)
    return next(iter([p for p in papers if p.has_einvoice] or numbered or papers), None)


def _number_on(paper: PagedDocument) -> str | None:
    if paper.is_mail_text:
        return None
    field = read_fields(paper.pages, _NUMBER).get(_BILL.number, MISSING)
    return str(field.value) if field.status == "confident" else None


def _refuse_several(numbers: Iterable[str | None]) -> None:
    if (count := len({compact(number) for number in numbers if number})) > 1:
        raise _several(count)


def _several(count: int) -> Refused:
    return Refused("several_invoices", f"There are {count} invoices here. Send each by itself.")


def _seen(result: _Read) -> dict[str, Field]:
    return {name: as_seen(field, result.paper.sheets) for name, field in result.fields.items()}


def _reading(
    job: Read, paper: PagedDocument | None, fields: dict[str, Field], open_fields: list[WantedField]
) -> ReadResult:
    if not (job.for_model and paper and open_fields):
        return ReadResult(fields)
    return ReadResult(fields, list(job.wanted), open_fields, evidence_for(paper, open_fields))
