"""How a trade document is laid out for a person: its fields' names, order and arithmetic."""

from collections.abc import Callable

from alfred_shared.contracts.base_model import Json
from alfred_shared.doctypes import default_type, document_types
from alfred_shared.doctypes.base import KIND, OPPOSITE, DocumentType
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS, LINE_AMOUNTS, LINE_PRICES, MONEY, SUMS
from alfred_shared.text.labels import label_of

_SHORT_LABELS = {"total_amount": "Total", "tax_rate": "Tax rate %", "line_items": "Line items"}
"""Where a form's label is not the name that a sentence uses."""
_USUAL_NAMES = (
    *("customer_number", "payment_reference", "delivery_date", "seller_country", "amount_due"),
    *("exchange_rate", "unit", "item_code"),
    *("supplier", "account", "tax_code", "cost_centre", "cost_center"),
)
"""What a profile often has under `fields`, `lookups` and `coding`."""
_CHOICES = {
    KIND.name: {
        "invoice": "Invoice",
        "credit_note": "Credit note",
        "receipt": "Receipt",
        "delivery_note": "Delivery note",
        "order": "Purchase order",
        "order_confirmation": "Order confirmation",
        "pro_forma": "Pro forma invoice",
        "quote": "Quote",
        "reminder": "Reminder",
        "statement": "Statement",
    },
    "document_variant": {
        "corrected": "Corrected invoice",
        "prepayment": "Prepayment or partial invoice",
        "self_billed": "Self-billed invoice",
        "test": "Test document",
        "draft": "Draft",
        "void": "Cancelled",
        "informative": "For information only",
    },
    "tax_category": {
        "S": "Taxed",
        "Z": "Zero rated",
        "E": "Exempt",
        "AE": "Reverse charge",
        "K": "Supply within the EU",
        "G": "Export",
        "O": "Outside the scope of tax",
        "L": "IGIC (Canary Islands)",
        "M": "IPSI (Ceuta and Melilla)",
    },
    "payment_status": {
        "open": "Open",
        "direct_debit": "Direct debit",
        "paid": "Paid",
        "paid_at_till": "Paid at the till",
    },
}


def layouts(say: Callable[[str], str]) -> dict[str, Json]:
    """Return what AgentDesk needs to show each type. `say` translates an English label."""
    types = document_types()
    known = [*FACTS.values(), ADJUSTMENTS, *(f for each in types.values() for f in each.fields)]
    names = {KIND.name, *_USUAL_NAMES, *(each.name for f in known for each in (f, *f.fields))}
    return {
        "kind": KIND.name,
        "default": default_type().name,
        "fields": list({field.name: field.model_dump() for field in known}.values()),
        "labels": {name: say(_SHORT_LABELS.get(name) or label_of(f"/{name}")) for name in names},
        "choices": {
            name: {value: say(label) for value, label in labels.items()}
            for name, labels in _CHOICES.items()
        },
        "money": sorted({*MONEY, "prepaid_amount"}),
        "types": {name: _layout(doctype, say) for name, doctype in types.items()},
    }


def _layout(doctype: DocumentType, say: Callable[[str], str]) -> dict[str, Json]:
    net, tax, total = SUMS
    # Most types keep their own number and date in the invoice's fields.
    borrows = doctype != default_type() and doctype.number == default_type().number
    neutral = {doctype.number: say("Document number"), doctype.date: say("Document date")}
    return {
        "labels": neutral if borrows else {},
        "parties": [*doctype.issuer_ids, "iban", f"{OPPOSITE[doctype.issuer]}_name"],
        "head": [doctype.number, doctype.date, "due_date", KIND.name],
        "sums": [net, tax, total, "currency", "tax_rate"],
        "roles": {
            "issuer": doctype.issuer_name,
            "number": doctype.number,
            "date": doctype.date,
            "lines": doctype.lines,
            "charges": ADJUSTMENTS.name,
            "currency": "currency",
            "net": net,
            "tax": tax,
            "total": total,
            "rate": "tax_rate",
            "quantity": "quantity",
            "price": LINE_PRICES[0],
            "amount": LINE_AMOUNTS[0],
        },
    }
