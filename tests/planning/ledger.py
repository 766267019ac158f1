"""A small accounting API, and a profile that uses every part of it."""

from alfred_shared.config.access import LOCAL, Actor
from tests.catalog.specs import TEXT, body, obj, ref, spec

ME = Actor(name="me", roles=(LOCAL,))
CLERK = Actor(name="clerk", roles=("clerk",))
IDS = {"request_id": "r", "correlation_id": "c", "command_id": "1"}


def _op(name, summary, *parameters, **more):
    declared = [{"name": n, "in": where, "schema": TEXT} for where, n in parameters]
    return {"operationId": name, "summary": summary, "parameters": declared, **more}


_HEADERS = [("header", name) for name in ("X-Tenant", "Idempotency-Key", "X-Key", "X-Note")]
_FILE = {"type": "string", "format": "binary"}
_NUMBER = {"type": "number"}

LEDGER = spec(
    {
        "/bills": {
            "get": _op("listBills", "List bills", ("query", "status"), ("query", "page[size]")),
            "post": _op("createBill", "Create a bill", *_HEADERS, **body(ref("Bill"))),
        },
        "/bills/{id}": {
            "put": _op("updateBill", "Update a bill", **body(obj(id=TEXT, memo=TEXT))),
            "delete": _op("deleteBill", "Delete a bill"),
        },
        "/bills/{id}/files": {
            "post": _op("attach", "Attach a file", **body(obj("f", f=_FILE), "multipart/form-data"))
        },
        "/contacts": {
            "get": _op("listContacts", "List contacts", ("query", "name")),
            "post": _op("createContact", "Create a contact", **body(obj(name=TEXT))),
        },
        "/imports": {"post": _op("importXml", "Import", **body(obj(a=TEXT), "application/xml"))},
    },
    {
        "Bill": obj(
            "invoiceNumber",
            "totalAmount",
            invoiceNumber=TEXT,
            totalAmount=_NUMBER,
            contactId=TEXT,
            memo=TEXT,
            scan=ref("Scan"),
            lines={"type": "array", "items": obj(description=TEXT, quantity=_NUMBER)},
        ),
        "Scan": obj("content", content=TEXT, name=TEXT),
    },
    servers=[{"url": "https://ledger.test"}],
)

BOOKING = {
    "lookups": {
        "supplier": {
            "operation": "listContacts",
            "field": "seller_name",
            "create": {"operation": "createContact", "args": {}, "id": "/id"},
        },
        "booked": {"operation": "listBills", "field": "reference_code"},
    },
    "operations": {"createBill": {"confirm": "booked"}, "deleteBill": {"roles": ["boss"]}},
    "values": {"createBill": {"/contactId": {"lookup": "supplier"}}},
    "recipes": {
        "book": {
            "description": "Create a bill with its document",
            "calls": [
                {"name": "bill", "operation": "createBill", "values": {"/memo": {"field": "site"}}},
                {
                    "name": "pdf",
                    "operation": "attach",
                    "values": {"/@path/id": {"reply": "bill/id"}},
                },
            ],
        }
    },
}
