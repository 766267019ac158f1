"""The scripted person. They know the truth, and see only the runs that come before them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from alfred_shared.contracts.decisions import Answer, Approve, Reject, Retry, Verdict
from alfred_shared.contracts.fields import MISSING
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.messages.public import WAITING, Result
from alfred_shared.values.companies import same_company
from bench.month.quarter import COPY, Post
from bench.month.suppliers import FREIGHT

_DUPLICATE, _FIELDS = "/@duplicate", "/@fields/"
_SENT_AS = {
    "invoice_number": "reference",
    "invoice_date": "issue_date",
    "currency": "currency",
    "net_amount": "subtotal",
    "tax_amount": "tax",
    "total_amount": "total",
}


def decision(result: Result, post: Post, ids: Mapping[str, str]) -> Verdict | None:
    """Return what the person does next, or None if nothing. `ids` has the suppliers' by name."""
    asked = {question.pointer: question for question in result.questions}
    if not post.is_bookable:
        if _DUPLICATE in asked and post.kind == COPY:
            return Answer(values={_DUPLICATE: "same"})
        return Reject(reason="Not to be booked") if result.status in WAITING else None
    if result.status == "rejected":  # It was taken for something that is not booked.
        is_read = bool(result.fields)
        return Answer(values={f"{_FIELDS}document_type": post.kind}) if is_read else Retry()
    if result.status not in WAITING or result.resumable:
        return None
    if result.status == "needs_approval":
        changes = dict(_corrections(result, post))
        return Answer(values=changes) if changes else Approve(plan_hash=result.plan_hash or "")
    answers = (answer for each in asked.values() for answer in _answers(each, result, post, ids))
    return Answer(values=dict(answers))


def reasons(result: Result) -> list[str]:
    """Return why the run has stopped, in a few words for each cause."""
    found = [f"finding {finding.check}" for finding in result.findings]
    for question in result.questions:
        about = question.field or question.pointer
        words = [word for word in about.split("/") if word and not word.isdigit() and word != "*"]
        about = words[0] if words[0] in ("@tax", "@unused") else " ".join(words[-2:])
        found.append(f"{question.reason} {about.replace('@', '').removeprefix('fields ')}")
    if result.error:
        found.append(f"{result.status} {result.error.code}")
    return list(dict.fromkeys(found)) or ["no rule covers it"]


def _answers(
    question: Question, result: Result, post: Post, ids: Mapping[str, str]
) -> Iterator[tuple[str, Any]]:
    pointer, truth, invoice = question.pointer, _truth(post), post.invoice
    field = (question.field or pointer.removeprefix("/@fields")).split("/")[1]
    if pointer == _DUPLICATE:
        yield pointer, "another"
    elif pointer == "/@lookup/supplier":
        yield f"{_FIELDS}seller_name", invoice.seller.name
        yield pointer, ids.get(invoice.seller.name, "@create")
    elif pointer == "/conversion_rate":
        yield from _misread(result, post, "currency")
        yield pointer, str(post.rate)
    elif pointer.startswith("/@tax/"):
        rate = Decimal(pointer.split("-")[1])
        if line := next((line for line in invoice.lines if line.tax_rate == rate), None):
            yield pointer, post.supplier.tax_code_of(line)
        else:
            yield from _all_lines(result, post)
    elif pointer.endswith("/account_code"):
        yield "/line_items/*/account_code", post.supplier.account
    elif question.reason == "unused":
        yield pointer, "@ignore"
    elif "line_items" in (field, pointer.split("/")[1]):
        yield from _all_lines(result, post)
    else:
        name = next((name for name, sent in _SENT_AS.items() if sent == field), field)
        yield _FIELDS + name, truth.get(name)


def _corrections(result: Result, post: Post) -> Iterator[tuple[str, Any]]:
    """Yield what is wrong in the plan: first what was misread, and then how it is coded."""
    body = next(call.body for call in result.calls if call.name == "bill")
    supplier, sent = post.supplier, body["line_items"]
    misread = dict(_misread(result, post, "document_type", "seller_name", *_SENT_AS))
    bases: dict[Decimal, Decimal] = defaultdict(Decimal)
    for row in sent:
        bases[Decimal(str(row["taxes"][0]["rate"]))] += Decimal(str(row["line_total"]))
    if bases != {rate: base for rate, (base, _) in post.invoice.taxes.items()}:
        misread |= dict(_all_lines(result, post))
    if misread:
        yield from misread.items()
        return
    if Decimal(str(body["conversion_rate"])) != post.rate:
        yield "/conversion_rate", str(post.rate)
    for at, row in enumerate(sent):
        rate = Decimal(str(row["taxes"][0]["rate"])).normalize() + 0
        is_freight = supplier.bills_freight and row["line_total"] == FREIGHT.total
        line = FREIGHT if is_freight else replace(FREIGHT, description="", tax_rate=rate)
        if row["account_code"] != supplier.account_of(line):
            yield f"/line_items/{at}/account_code", supplier.account_of(line)
        if row["taxes"][0]["code"] != supplier.tax_code_of(line):
            yield f"/line_items/{at}/taxes/0/code", supplier.tax_code_of(line)


def _misread(result: Result, post: Post, *names: str) -> Iterator[tuple[str, Any]]:
    truth = _truth(post)
    for name in names:
        read = result.fields.get(name, MISSING).value
        if name.endswith("_amount"):
            is_right = read is None or abs(Decimal(read)) == Decimal(truth[name])
        else:
            is_right = read == truth[name]
        if not (is_right or (name == "seller_name" and same_company(read or "", truth[name]))):
            yield _FIELDS + name, truth[name]


def _all_lines(result: Result, post: Post) -> Iterator[tuple[str, Any]]:
    truth = _truth(post)
    names = ("line_items", "net_amount", "tax_amount", "total_amount")
    yield from ((_FIELDS + name, truth[name]) for name in names)
    if result.fields.get("adjustments", MISSING).value:
        yield f"{_FIELDS}adjustments", None


def _truth(post: Post) -> dict[str, Any]:
    invoice = post.invoice
    truth = invoice.truth()
    for row, line in zip(truth["line_items"], invoice.lines, strict=True):
        # As a number, since a typed 2.500 may mean two values. A discount is in the price.
        row |= {"quantity": float(line.quantity), "unit_price": float(line.total / line.quantity)}
    return truth | {
        "tax_category": None if invoice.seller.country == "US" else invoice.tax_category,
        "seller_country": invoice.seller.country,
        "preceding_invoice": invoice.credited or None,
        "exchange_rate": float(post.rate),
    }
