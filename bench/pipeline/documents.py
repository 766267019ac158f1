"""Generated invoices as requests. No two are alike, and the tests use none of their senders."""

import base64
import io
import json
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from alfred_shared.bus.serialisation import Outgoing
from alfred_shared.contracts.messages.base import Topic
from examples.invoices import FORMS, make_invoice

OPERATION = "create_supplier_invoice"
SENDERS = range(40, 140)

_KINDS = {
    "e-invoice": ("cii", "ubl"),
    "text": ("text",),
    "zugferd": ("zugferd",),
    "scan": ("scan",),
}
_SEEDS_A_KIND = 100_000
_COURTESIES = (
    "please",
    "kindly",
    "thanks",
    "quickly",
    "simply",
    "just",
    "alfred",
    "hello",
    "hi",
    "hey",
)


@dataclass(frozen=True)
class Bill:
    id: str
    number: str
    total: float
    name: str
    data: bytes

    def request(self, api: str, intent: str | None = None) -> Outgoing:
        """Without an intent, the operation is pinned."""
        document = {"name": self.name, "base64": base64.b64encode(self.data).decode()}
        wish = {"intent": intent} if intent else {"operation": OPERATION}
        body = {"request_id": self.id, "api": api, **wish, "documents": [document]}
        return Outgoing(Topic.REQUESTS, self.id, json.dumps(body).encode(), {})


@cache
def bill(kind: str, serial: int, sender: int | None = None) -> Bill:
    seed = (list(_KINDS).index(kind) + 1) * _SEEDS_A_KIND + serial
    invoice = make_invoice(seed, sender=sender or SENDERS[serial % len(SENDERS)])
    extension, write = FORMS[_KINDS[kind][serial % len(_KINDS[kind])]]
    name = f"{seed}.{extension}"
    return Bill(f"bill-{seed}", invoice.number, float(invoice.total), name, write(invoice))


class Pile:
    """Hands out each bill once. Every pile holds the same ones, in the same order."""

    def __init__(self) -> None:
        self._taken = dict.fromkeys(_KINDS, 0)

    def take(self, kind: str, count: int, sender: int | None = None) -> list[Bill]:
        first = self._taken[kind]
        self._taken[kind] += count
        return [bill(kind, serial, sender) for serial in range(first, first + count)]


def workbook(size: int) -> bytes:
    """Return a workbook with an invoice in each of so many rows."""
    import openpyxl  # type: ignore[import-untyped]

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["Invoice no.", "Date", "Supplier", "Net", "VAT", "Total", "Currency"])
    for row in range(size):
        day, net = date(2026, 1, 1) + timedelta(row % 300), 100 + row
        supplier = f"Supplier {SENDERS[row % len(SENDERS)]} GmbH"
        sheet.append([f"W{size}-{row}", day, supplier, net, net * 0.19, net * 1.19, "EUR"])
    book.save(data := io.BytesIO())
    return data.getvalue()


def own_words(bill: Bill) -> str:
    """Return an intent that no earlier one answers, and that says no more than the others."""
    courtesies = (_COURTESIES[int(digit)] for digit in bill.id[-4:])
    return f"Record this supplier invoice {' '.join(courtesies)}"
