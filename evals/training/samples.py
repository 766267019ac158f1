"""All samples: made-up pages, the development split of the evaluation, and the tests' gallery."""

from collections.abc import Iterator

from alfred_extractor.files.bundle import open_bundle
from alfred_extractor.files.page import Page
from alfred_extractor.workers.protocol import InputFile
from evals import documents
from evals.report import Split
from evals.training.canvas import Sample
from evals.training.letters import letter
from evals.training.sketches import COLUMNS, gallery, sketch, wanted
from evals.training.slips import form, receipt
from examples import invoices as own

MADE_UP = {letter: 1400, receipt: 250, form: 150}
OWN_SENDERS = 24


def made_up() -> list[Sample]:
    return [make(seed) for make, count in MADE_UP.items() for seed in range(count)]


def printed() -> Iterator[Sample]:
    """Yield one invoice of each sender of the generators that are not held out."""
    for document in documents.printed()[:: documents.INVOICES_EACH]:
        if document.split is Split.DEVELOPMENT:
            family = document.path.parent.name.rpartition("-")[0]
            truth = document.truth | {"document_type": document.document_type}
            fields = [*document.fields, {"name": "document_type", "type": "text"}]
            yield Sample(family, _pages(document.path.read_bytes()), truth, fields)
    for sender in range(OWN_SENDERS):
        invoice = own.make_invoice(sender, sender=sender)
        truth = invoice.truth()
        for row in truth["line_items"]:
            del row["tax_rate"]
        yield Sample("examples", _pages(own.text_pdf(invoice)), truth, documents.FIELDS)


def drawn() -> Iterator[Sample]:
    for path, _, facts, drawing in gallery():
        values = {key: value for key, value in facts.items() if key != "unsure"}
        truth = {key.partition(":")[0]: value or None for key, value in values.items()}
        if rows := truth.get("line_items"):
            cells = (zip(COLUMNS, row.split("|"), strict=True) for row in rows)
            truth["line_items"] = [{name: cell for name, cell in row if cell} for row in cells]
        fields = [field.model_dump(mode="json") for field in wanted(*values)]
        yield Sample(f"gallery {path.stem}", sketch(drawing), truth, fields)


def _pages(pdf: bytes) -> list[Page]:
    return open_bundle([InputFile("sample.pdf", pdf)]).papers[0].pages
