"""How a trade document is laid out for a person: its fields' names, order and arithmetic."""

from alfred_shared.contracts.base_model import Json
from alfred_shared.doctypes import default_type, document_types
from alfred_shared.doctypes.base import KIND, OPPOSITE, DocumentType
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS, LINE_AMOUNTS, LINE_PRICES, MONEY, SUMS

_LABELS = {
    "document_type": ("Document type", "Belegart"),
    "invoice_number": ("Invoice number", "Rechnungsnummer"),
    "invoice_date": ("Invoice date", "Rechnungsdatum"),
    "due_date": ("Due date", "Fällig am"),
    "delivery_date": ("Delivery date", "Leistungsdatum"),
    "payment_terms": ("Payment terms", "Zahlungsbedingungen"),
    "order_number": ("Order number", "Bestellnummer"),
    "order_date": ("Order date", "Bestelldatum"),
    "customer_number": ("Customer number", "Kundennummer"),
    "seller_name": ("Supplier", "Lieferant"),
    "seller_vat_id": ("Supplier's VAT id", "USt-IdNr. des Lieferanten"),
    "seller_country": ("Supplier's country", "Land des Lieferanten"),
    "buyer_name": ("Customer", "Kunde"),
    "buyer_vat_id": ("Customer's VAT id", "USt-IdNr. des Kunden"),
    "iban": ("IBAN", "IBAN"),
    "bic": ("BIC", "BIC"),
    "bank_accounts": ("Bank accounts", "Bankverbindungen"),
    "payee_name": ("Payee", "Zahlungsempfänger"),
    "payment_reference": ("Payment reference", "Verwendungszweck"),
    "payment_status": ("Payment status", "Zahlungsstatus"),
    "currency": ("Currency", "Währung"),
    "exchange_rate": ("Exchange rate", "Wechselkurs"),
    "net_amount": ("Net amount", "Nettobetrag"),
    "tax_rate": ("Tax rate %", "Steuer %"),
    "tax_amount": ("Tax", "Steuerbetrag"),
    "total_amount": ("Total", "Bruttobetrag"),
    "amount_due": ("Amount due", "Zahlbetrag"),
    "prepaid_amount": ("Already paid", "Bereits gezahlt"),
    "cash_discount_percent": ("Cash discount %", "Skonto %"),
    "cash_discount_days": ("Cash discount days", "Skontotage"),
    "tax_category": ("Tax category", "Steuerkategorie"),
    "tax_breakdown": ("Tax by rate", "Steuer je Steuersatz"),
    "document_variant": ("Special kind", "Besondere Belegart"),
    "preceding_invoice": ("Refers to invoice", "Bezug auf Rechnung"),
    "line_items": ("Lines", "Positionen"),
    "adjustments": ("Charges and discounts", "Zu- und Abschläge"),
    "description": ("Description", "Bezeichnung"),
    "item_code": ("Item code", "Artikelnummer"),
    "quantity": ("Quantity", "Menge"),
    "unit": ("Unit", "Einheit"),
    "unit_price": ("Unit price", "Einzelpreis"),
    "line_total": ("Amount", "Betrag"),
}
_ANY_NUMBER, _ANY_DATE = ("Document number", "Belegnummer"), ("Document date", "Belegdatum")
_CODES = {
    "supplier": ("Supplier", "Lieferant"),
    "account": ("Account", "Sachkonto"),
    "tax_code": ("Tax code", "Steuerschlüssel"),
    "cost_centre": ("Cost centre", "Kostenstelle"),
    "cost_center": ("Cost center", "Kostenstelle"),
}
"""The usual names under a profile's `lookups` and `coding`."""
_CHOICES = {
    KIND.name: {
        "invoice": ("Invoice", "Rechnung"),
        "credit_note": ("Credit note", "Gutschrift"),
        "receipt": ("Receipt", "Quittung"),
        "delivery_note": ("Delivery note", "Lieferschein"),
        "order": ("Purchase order", "Bestellung"),
        "order_confirmation": ("Order confirmation", "Auftragsbestätigung"),
        "pro_forma": ("Pro forma invoice", "Proformarechnung"),
        "quote": ("Quote", "Angebot"),
        "reminder": ("Reminder", "Mahnung"),
        "statement": ("Statement", "Kontoauszug"),
    },
    "document_variant": {
        "corrected": ("Corrected invoice", "Rechnungskorrektur"),
        "prepayment": ("Prepayment or partial invoice", "Anzahlungs- oder Teilrechnung"),
        "self_billed": ("Self-billed invoice", "Gutschriftsverfahren"),
        "test": ("Test document", "Testbeleg"),
        "draft": ("Draft", "Entwurf"),
        "void": ("Cancelled", "Storniert"),
        "informative": ("For information only", "Nur zur Information"),
    },
    "tax_category": {
        "S": ("Taxed", "Steuerpflichtig"),
        "Z": ("Zero rated", "Nullsatz"),
        "E": ("Exempt", "Steuerfrei"),
        "AE": ("Reverse charge", "Umkehr der Steuerschuld"),
        "K": ("Supply within the EU", "Innergemeinschaftliche Lieferung"),
        "G": ("Export", "Ausfuhr"),
        "O": ("Outside the scope of tax", "Nicht steuerbar"),
        "L": ("IGIC (Canary Islands)", "IGIC (Kanarische Inseln)"),
        "M": ("IPSI (Ceuta and Melilla)", "IPSI (Ceuta und Melilla)"),
    },
    "payment_status": {
        "open": ("Open", "Offen"),
        "direct_debit": ("Direct debit", "Lastschrift"),
        "paid": ("Paid", "Bezahlt"),
        "paid_at_till": ("Paid at the till", "An der Kasse bezahlt"),
    },
}


def layouts() -> dict[str, Json]:
    """Return what AgentDesk needs to show each type. A label is an English and a German text."""
    types = document_types()
    known = [*FACTS.values(), ADJUSTMENTS, *(f for each in types.values() for f in each.fields)]
    return {
        "kind": KIND.name,
        "default": default_type().name,
        "fields": list({field.name: field.model_dump() for field in known}.values()),
        "labels": _LABELS | _CODES,
        "choices": _CHOICES,
        "money": sorted({*MONEY, "prepaid_amount"}),
        "types": {name: _layout(doctype) for name, doctype in types.items()},
    }


def _layout(doctype: DocumentType) -> dict[str, Json]:
    net, tax, total = SUMS
    # Most types keep their own number and date in the invoice's fields.
    borrows = doctype != default_type() and doctype.number == default_type().number
    return {
        "labels": {doctype.number: _ANY_NUMBER, doctype.date: _ANY_DATE} if borrows else {},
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
