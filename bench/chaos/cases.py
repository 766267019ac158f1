"""What is sent, and what ought to come of each request. A seed always gives the same cases."""

import base64
import json
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import StrEnum
from random import Random
from typing import Any

from examples.invoices import Invoice, cii_xml, make_invoice, text_pdf, ubl_xml

KEYED, UNKEYED = "keyed", "unkeyed"
OPERATION = "createBill"
RULE_LIMIT = Decimal(3000)
"""The rule approves e-invoices up to this total."""
CLOSED_YEAR = 2019
"""The API refuses a bill of this year."""

_PRINTED = 0.04
_TWINS = 0.06
_REPEATED = 0.1
_REFUSED = 0.02
_CANCELLED = 0.2
_INVALID = 0.02
_MALFORMED = 0.005
_INVALID_PARTS: tuple[dict[str, Any], ...] = (
    {"operation": "noSuchOperation"},
    {"api": "no-such-api"},
    {"documents": [{"name": "empty.xml", "base64": ""}]},
    {"documents": [{"uri": "blob:" + "0" * 64}]},
    {"approved": True},
)


class Fate(StrEnum):
    RULE = "approved by the rule"
    APPROVED = "approved by a person"
    REJECTED = "rejected by a person"
    IGNORED = "never decided"
    REFUSED = "refused by the API"
    CANCELLED = "cancelled at any moment"
    RETRIED = "cancelled and then retried"
    INTERRUPTED = "in a batch that got Ctrl-C"
    INVALID = "invalid"
    MALFORMED = "malformed"


@dataclass(frozen=True)
class Case:
    id: str
    api: str
    fate: Fate
    bill: dict[str, Any]
    """The body that books its invoice. Cases with one API and one bill are twins."""
    message: bytes = field(default=b"", repr=False)
    repeated: bool = False
    """Whether it is put on the topic twice."""

    @property
    def number(self) -> str:
        return str(self.bill["invoiceNumber"])


def make_cases(seed: int, count: int, apis: tuple[str, ...]) -> list[Case]:
    random = Random(f"cases {seed}")
    cases: list[Case] = []
    while len(cases) < count:
        name, api = f"request-{len(cases)}", random.choice(apis)
        invoice = make_invoice(seed * 10**5 + len(cases), rows=random.randint(1, 3))
        printed = random.random() < _PRINTED
        fate = _fate(random, by_rule=not printed and invoice.total <= RULE_LIMIT)
        if fate is Fate.REFUSED:
            invoice = replace(invoice, issued=invoice.issued.replace(year=CLOSED_YEAR, day=1))
        # Twins are neighbours, so that they race.
        twins = fate is Fate.RULE and random.random() < _TWINS
        for request_id in [name, f"{name}-twin"] if twins else [name]:
            document = (text_pdf if printed else random.choice((cii_xml, ubl_xml)))(invoice)
            message = _message(random, request_id, api, fate, document)
            repeated = random.random() < _REPEATED
            cases.append(Case(request_id, api, fate, _bill(invoice), message, repeated))
    return cases[:count]


def make_batch(seed: int, number: int, count: int, api: str) -> list[Case]:
    """Return the files of a batch: each case's id is the name, and its message the content."""
    first = seed * 10**5 + 90_000 + number * count
    invoices = {f"file-{n}.xml": make_invoice(n, rows=1) for n in range(first, first + count)}
    return [
        Case(name, api, Fate.INTERRUPTED, _bill(invoice), cii_xml(invoice))
        for name, invoice in invoices.items()
    ]


def _fate(random: Random, *, by_rule: bool) -> Fate:
    if random.random() < _INVALID:
        return Fate.INVALID
    if random.random() < _MALFORMED:
        return Fate.MALFORMED
    if by_rule:
        if random.random() < _CANCELLED:
            return random.choice((Fate.CANCELLED, Fate.RETRIED))
        return Fate.REFUSED if random.random() < _REFUSED else Fate.RULE
    return random.choices((Fate.APPROVED, Fate.REJECTED, Fate.IGNORED), (4, 1, 1))[0]


def _bill(invoice: Invoice) -> dict[str, Any]:
    return {
        "supplierName": invoice.seller.name,
        "invoiceNumber": invoice.number,
        "invoiceDate": invoice.issued.isoformat(),
        "total": float(invoice.total),
        "currency": invoice.currency,
    }


def _message(random: Random, request_id: str, api: str, fate: Fate, document: bytes) -> bytes:
    request = {
        "request_id": request_id,
        "api": api,
        "operation": OPERATION,
        "documents": [{"name": "invoice", "base64": base64.b64encode(document).decode()}],
    }
    if fate is Fate.INVALID:
        request |= random.choice(_INVALID_PARTS)
    message = json.dumps(request).encode()
    return message[: len(message) // 2] if fate is Fate.MALFORMED else message
