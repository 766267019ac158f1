"""The small accounting API with lines, a chart of accounts and a supplier look-up."""

import copy
import json

from tests.support.books_fixtures import SPEC

_COLUMNS = {
    "description": {"type": "string"},
    "quantity": {"type": "number"},
    "unitPrice": {"type": "number"},
    "taxRate": {"type": "number"},
    "netAmount": {"type": "number"},
    "account": {"type": "string"},
}
_LINE = {"type": "object", "properties": _COLUMNS}


def with_lines(books, accounts=3):
    """Give the API lines and accounts from 4000 on, and return a profile for them."""
    spec = copy.deepcopy(SPEC)
    body = spec["paths"]["/bills"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    del body["properties"]["account"]
    body["properties"]["lines"] = {"type": "array", "items": _LINE}
    spec["paths"]["/accounts"] = {"get": {"operationId": "listAccounts", "responses": {"200": {}}}}
    books.spec.write_text(json.dumps(spec))
    books.accounts = [{"id": str(4000 + n), "name": f"Aufwand {n}"} for n in range(accounts)]
    return {
        "lookups": {
            "accounts": {"operation": "listAccounts"},
            "supplier": {"operation": "listContacts", "field": "seller_name"},
        },
        "values": {
            "createBill": {"/contactId": {"lookup": "supplier"}, "/lines/*/account": "4000"}
        },
        "coding": {"account": {"at": {"createBill": "/lines/*/account"}, "choices": "accounts"}},
    }
