"""Labelled documents: generated ones, and those of a folder."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import pymupdf

from evals.cache import cached_folder, digest
from evals.command import Json
from evals.generators import (
    LAYOUTS,
    Layout,
    make_invoice,
    page_text,
    printed_truth,
    render,
    rendering,
    scan,
)
from evals.report import Split
from examples import invoices as own

SENDERS, INVOICES_EACH = 6, 3
SCANS_EACH = {Split.DEVELOPMENT: 1, Split.HELD_OUT: 2}
E_INVOICES = 30
FIELDS: list[Json] = json.loads((Path(__file__).parent / "data" / "fields.json").read_bytes())


@dataclass(frozen=True)
class Document:
    split: Split
    kind: str
    """The row that it counts in."""
    path: Path
    truth: Json
    """By field: a text, a list of right spellings, None if not printed, or a table's rows."""
    fields: list[Json]
    document_type: str = "invoice"
    country: str | None = None
    """The seller's, if it is known."""


def printed(senders: int = SENDERS, each: int = INVOICES_EACH) -> list[Document]:
    """Return the text PDFs of all layouts, each sender's in the order of their dates."""

    def invoices_of(layout: Layout) -> list[own.Invoice]:
        return [make_invoice(layout, at, index) for at in range(senders) for index in range(each)]

    invoices = {layout: invoices_of(layout) for layout in LAYOUTS.values()}
    with ThreadPoolExecutor(2) as pool:
        files = list(pool.map(render, invoices, invoices.values()))
    return [
        Document(
            Split.of(layout.held_out),
            "Text PDFs",
            path,
            printed_truth(layout, invoice, page_text(path)),
            FIELDS,
            country=invoice.seller.country,
        )
        for layout, paths in zip(invoices, files, strict=True)
        for invoice, path in zip(invoices[layout], paths, strict=True)
    ]


def scanned(documents: list[Document]) -> list[Document]:
    """Return scans of a few of each layout's shortest documents, each of another sender."""
    by_layout: dict[Path, dict[str, Document]] = {}
    for document in sorted(documents, key=lambda it: len(pymupdf.open(it.path))):
        senders = by_layout.setdefault(document.path.parent, {})
        senders.setdefault(document.truth["seller_name"], document)
    scans = []
    for senders in by_layout.values():
        chosen = list(senders.values())
        scans += [_scanned(document) for document in chosen[: SCANS_EACH[chosen[0].split]]]
    return scans


def e_invoices(folder: Path) -> list[Document]:
    """Write UBL, CII and ZUGFeRD invoices of this project's generator into the folder."""
    forms = (("xml", own.ubl_xml), ("xml", own.cii_xml), ("pdf", own.zugferd_pdf))
    documents = []
    for seed in range(E_INVOICES):
        invoice, (suffix, write) = own.make_invoice(seed), forms[seed % len(forms)]
        path = folder / f"e-invoice-{seed}.{suffix}"
        path.write_bytes(write(invoice))
        truth = invoice.truth()
        for row in truth["line_items"]:
            del row["tax_rate"]
        documents.append(Document(Split.DEVELOPMENT, "E-invoices", path, truth, FIELDS))
    return documents


def read_folder(folder: Path) -> list[Document]:
    """Return the documents that a folder's `cases.jsonl` lists."""
    lines = (folder / "cases.jsonl").read_text("utf-8-sig").split("\n")
    return [
        Document(
            Split.FOLDER,
            case.get("set", "documents").capitalize(),
            (folder / case["file"]).resolve(strict=True),
            case["truth"],
            case.get("fields", FIELDS),
            case.get("document_type", "invoice"),
        )
        for case in map(json.loads, filter(str.strip, lines))
    ]


def _scanned(document: Document) -> Document:
    def build(folder: Path) -> None:
        (folder / "scan.pdf").write_bytes(scan(document.path, document.truth["invoice_number"]))

    folder = cached_folder("scan", digest(document.path, Path(rendering.__file__)), build)
    return replace(document, kind="Scans", path=folder / "scan.pdf")
