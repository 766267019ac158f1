"""Scores the whole job, from a document to the bill that an API receives, and what is learned."""

from collections import Counter
from decimal import Decimal
from pathlib import Path
from tempfile import mkdtemp

import httpx

from evals import extraction
from evals.books import PROPERTIES, REQUIRED, Books, open_books
from evals.command import Json
from evals.documents import Document
from evals.report import Count, Percentage, Table
from evals.stand_in import stand_in
from evals.values import is_right, letters_and_digits, preferred

BOOKING: dict[str, Percentage | Count] = {
    "Invoices": Count("invoices"),
    "Ready": Percentage("ready", "invoices"),
    "Booked": Percentage("booked", "invoices"),
    "Booked wrong": Count("wrong", is_fault=True),
}
LEARNING = BOOKING | {name: extraction.COLUMNS[name] for name in ("Fields right", "Coverage")}
ROUNDING = Decimal("0.05")
"""How far a bill's lines may be from its sum."""
ROUNDS_OF_ANSWERS = 3


def booking(documents: list[Document], folder: Path) -> Table:
    """Return the figures with nothing learned, without and with a list of suppliers."""
    table, documents = Table("booking", BOOKING), _bookable(documents)
    for row, suppliers in ("New sender", None), ("Supplier listed", _suppliers(documents)):
        with open_books(Path(mkdtemp(dir=folder)), suppliers) as books:
            for document, result in zip(documents, books.run(documents, by_rule=True), strict=True):
                table.add(document.split, row, *judge(document, result, books.bills, suppliers))
    return table


def with_llm(documents: list[Document], folder: Path) -> Table:
    """Return the figures for new senders with a stand-in LLM that is right, and one that errs."""
    table, documents = Table("llm", BOOKING), _bookable(documents)
    for row, error_rate in ("Answers from the labels", 0), ("A tenth of its answers wrong", 0.1):
        with open_books(Path(mkdtemp(dir=folder))) as books, stand_in(documents, error_rate) as llm:
            results = books.run(documents, by_rule=True, llm=llm)
            for document, result in zip(documents, results, strict=True):
                table.add(document.split, row, *judge(document, result, books.bills))
    return table


def learning(documents: list[Document], folder: Path) -> Table:
    """Return the figures of each sender's later invoices, before and after one is corrected."""
    by_sender: dict[str, list[Document]] = {}
    for document in filter(_is_invoice, _bookable(documents)):
        by_sender.setdefault(_key(document, "seller_name"), []).append(document)
    firsts = [first for first, *others in by_sender.values() if others]
    later = [document for _, *others in by_sender.values() for document in others]
    table = Table("learning", LEARNING)
    for row, lessons in ("Nothing learned", []), ("After one correction", firsts):
        with open_books(Path(mkdtemp(dir=folder))) as books:
            _teach(books, lessons)
            for document, result in zip(later, books.run(later, by_rule=True), strict=True):
                counts, misses = judge(document, result, books.bills)
                counts.update(extraction.score(document, result["fields"])[0])
                table.add(document.split, row, counts, misses)
    return table


def judge(
    document: Document, result: Json, bills: list[Json], suppliers: list[Json] | None = None
) -> tuple[Counter[str], list[str]]:
    """Return the counts and misses of one run. A booked bill is judged as the API received it."""
    counts, status = Counter(invoices=int(_is_invoice(document))), result["status"]
    if status not in ("succeeded", "needs_approval"):
        reasons = "; ".join(question["message"] for question in result["questions"])
        return counts, [f"{document.path}: {status}: {reasons}"]
    call = next(call for call in result["calls"] if call["method"] == "POST")
    booked = status == "succeeded"
    bill = bills[call["reply"]["body"]["id"]] if booked else call["body"]
    if suppliers:
        names = {supplier["id"]: supplier["name"] for supplier in suppliers}
        bill = bill | {"supplierName": names.get(bill["supplierId"], "")}
    faults = _faults(document, bill)
    counts.update(ready=not faults, booked=booked and not faults, wrong=booked and bool(faults))
    return counts, [f"{document.path}: {status}, but {fault}" for fault in faults]


def _faults(document: Document, bill: Json) -> list[str]:
    if not _is_invoice(document):
        return [f"it is a {document.document_type}"]
    faults = [
        f"{name} is {bill[name]}, not {label}"
        for field, (name, schema) in PROPERTIES.items()
        if name in bill
        and (label := document.truth.get(field))
        and not is_right(schema["type"], label, bill[name])
    ]
    lines = sum(Decimal(str(line["amount"])) for line in bill["lines"])
    total, tax = (Decimal(str(bill.get(name, 0))) for name in ("totalAmount", "taxAmount"))
    net = Decimal(str(bill.get("netAmount", total - tax)))
    if min(abs(lines - net), abs(lines - total)) > ROUNDING:
        faults.append(f"the lines add up to {lines}")
    return faults


def _teach(books: Books, documents: list[Document]) -> None:
    """Correct and approve each document, as a person with its labels would."""
    if not (results := books.run(documents, by_rule=False)):
        return
    with books.gateway() as client:
        for document, result in zip(documents, results, strict=True):
            for _ in range(ROUNDS_OF_ANSWERS):
                if not (values := _corrections(document, result)):
                    break
                result = _decide(client, result, {"type": "answer", "values": values})
            if result["status"] == "needs_approval":
                _decide(client, result, {"type": "approve", "plan_hash": result["plan_hash"]})


def _decide(client: httpx.Client, result: Json, decision: Json) -> Json:
    reply = client.post(f"/runs/{result['request_id']}/decisions?wait=60", json=decision)
    return dict(reply.raise_for_status().json())


def _corrections(document: Document, result: Json) -> Json:
    """Return an answer for each value that is wrong or uncertain. An empty one clears it."""
    if result["status"] not in ("needs_input", "needs_approval"):
        return {}
    truth, values = document.truth, {}
    misread = extraction.score(document, result["fields"])[1]
    for name, found in result["fields"].items():
        if (name in misread and truth[name]) or found["status"] == "uncertain":
            values[f"/@fields/{name}"] = preferred(truth.get(name, found["value"])) or ""
    return values


def _is_invoice(document: Document) -> bool:
    return document.document_type in ("invoice", "receipt")


def _key(document: Document, field: str) -> str:
    return letters_and_digits(preferred(document.truth.get(field)) or "")


def _bookable(documents: list[Document]) -> list[Document]:
    """Return each invoice that prints what a bill needs, once, and all that are no invoice."""
    kept: dict[object, Document] = {}
    for document in documents:
        if not _is_invoice(document):
            kept[document.path] = document
        elif all(_key(document, field) for field in REQUIRED):
            key = _key(document, "seller_name"), _key(document, "invoice_number")
            kept.setdefault(key, document)
    return list(kept.values())


def _suppliers(documents: list[Document]) -> list[Json]:
    """Return a record for each sender, with its country and the ids that its documents print."""
    records: dict[str, Json] = {}
    for document in filter(_is_invoice, documents):
        record = records.setdefault(_key(document, "seller_name"), {"id": f"s{len(records)}"})
        record["country"] = document.country
        for name, field in ("name", "seller_name"), ("vatId", "seller_vat_id"), ("iban", "iban"):
            if label := preferred(document.truth.get(field)):
                record.setdefault(name, label)
    return list(records.values())
