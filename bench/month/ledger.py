"""Opens the firm's books in Celerp, and compares its ledger with the truth."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import httpx

from bench.month.quarter import FIRST_DAY, Post
from bench.month.suppliers import Supplier
from examples.invoices.facts import cents

INPUT_TAX, PAYABLE = "1150", "2110"

Records = Mapping[str, Mapping[str, Any]]
Sums = dict[tuple[str, ...], Decimal]


def open_books(client: httpx.Client, everyone: Sequence[Supplier]) -> dict[str, str]:
    """Enter what the books hold before the quarter. Return each listed supplier's id by name."""
    ids = {}
    for supplier in (each for each in everyone if each.is_listed):
        party = supplier.party
        facts = {"iban": party.iban, "vat_id": party.vat_id}
        contact = {"name": party.name, "contact_type": "vendor", "attributes": facts}
        ids[party.name] = _post(client, "/crm/contacts", contact)["id"]
        if supplier.has_history:
            line = {"description": "Leistung", "quantity": 1, "unit_price": 50, "line_total": 50}
            line |= {"receive_as": "expense", "account_code": supplier.account}
            bill = {"doc_type": "bill", "contact_id": ids[party.name], "reference": "A-1"}
            sums = {"issue_date": "2025-11-14", "currency": "EUR", "subtotal": 50, "total": 50}
            made = _post(client, "/docs", {**bill, **sums, "line_items": [line]})
            _post(client, f"/docs/{made['id']}/finalize", {})
    return ids


def true_sums(post: Sequence[Post]) -> Sums:
    """Return what the ledger must hold, under the keys of `booked_sums`."""
    sums: Sums = defaultdict(Decimal)
    for each in (each for each in post if each.is_bookable):
        invoice, supplier = each.invoice, each.supplier
        name, sign = invoice.seller.name, -1 if invoice.credit_note else 1
        sums[name, "document", invoice.number, str(invoice.issued), invoice.currency] += sign
        for line in invoice.lines:
            account, code = supplier.account_of(line), supplier.tax_code_of(line)
            sums[name, "net", account, code] += sign * line.total
        for rate, (_, tax) in invoice.taxes.items():
            code = supplier.tax_code_of(next(it for it in invoice.lines if it.tax_rate == rate))
            sums[name, "tax", code] += sign * tax
        owed = sign * cents(invoice.total * each.rate)
        sums[name, "journal", PAYABLE] -= owed
        if invoice.currency != "EUR":  # These have one account, and no tax.
            sums[name, "journal", supplier.account] += owed
            continue
        sums[name, "journal", INPUT_TAX] += sign * invoice.tax
        for line in invoice.lines:
            sums[name, "journal", supplier.account_of(line)] += sign * line.total
    return sums


def booked_sums(contacts: Records, docs: Records, journal: Records) -> Sums:
    """Return the quarter's sums by supplier.

    They are its documents, the net amounts by account and tax code, the tax by tax code, and the
    journal's balance in euros by account. Celerp keeps tax codes on documents only.
    """
    sums: Sums = defaultdict(Decimal)
    for id_, doc in docs.items():
        if doc.get("reference") == "A-1" and doc["issue_date"] < str(FIRST_DAY):
            continue
        name = contacts[doc["contact_id"]]["name"]
        sign = -1 if doc["doc_type"] == "debit_note" else 1
        sums[name, "document", doc["reference"], doc["issue_date"], doc["currency"]] += sign
        for line in doc["line_items"]:
            (tax,) = line["taxes"]
            net = sign * _amount(line["line_total"])
            sums[name, "net", line["account_code"], tax["code"]] += net
            sums[name, "tax", tax["code"]] += sign * _amount(tax["amount"])
        for key, entry in journal.items():
            if key.startswith(f"je:auto:{id_}:") and entry["status"] == "posted":
                for row in entry["entries"]:
                    balance = _amount(row["debit"]) - _amount(row["credit"])
                    sums[name, "journal", row["account"]] += balance
    return sums


def differences(true: Sums, booked: Sums) -> list[str]:
    """Return a line for each sum that is not right to the cent."""
    pairs = ((key, true.get(key, 0), booked.get(key, 0)) for key in sorted({*true, *booked}))
    return [f"{' / '.join(key)}: {got}, not {due}" for key, due, got in pairs if due != got]


def _amount(number: float) -> Decimal:
    return Decimal(str(number))


def _post(client: httpx.Client, path: str, body: Mapping[str, Any]) -> Any:
    return client.post(path, json=body).raise_for_status().json()
