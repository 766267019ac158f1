"""E-invoices: exact data, read from XML."""

from alfred_extractor.doctypes.einvoice.cii import read_cii
from alfred_extractor.doctypes.einvoice.parsed import EInvoice, Row, number, spelled
from alfred_extractor.doctypes.einvoice.payment import add_payment_facts
from alfred_extractor.doctypes.einvoice.tree import local_name, parse
from alfred_extractor.doctypes.einvoice.ubl import read_ubl
from alfred_extractor.meanings import column_concepts
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Field, Source, WantedField
from alfred_shared.doctypes.trade.arithmetic import rounded, tax_at
from alfred_shared.doctypes.trade.facts import FACTS

__all__ = ["EInvoice", "einvoice_field", "read_einvoice"]

DOUBTFUL = 0.6
_UBL = "{urn:oasis:names:specification:ubl:schema:xsd:"
# UNTDID 4461
_PAYMENT_METHODS = {
    "10": "cash", "20": "cheque", "30": "transfer", "31": "transfer", "42": "transfer",
    "58": "transfer", "48": "card", "54": "card", "55": "card", "49": "direct debit",
    "59": "direct debit",
}  # fmt: skip


def read_einvoice(data: bytes, document: int = 0) -> EInvoice | None:
    """None for XML that is no invoice."""
    root = parse(data)
    if local_name(root) == "StandardBusinessDocument" and len(root):  # Peppol's envelope
        root = root[-1]
    invoice = EInvoice(document)
    if local_name(root) in ("CrossIndustryInvoice", "CrossIndustryDocument"):
        read_cii(root, invoice)
    elif local_name(root) in ("Invoice", "CreditNote") and str(root.tag).startswith(_UBL):
        read_ubl(root, invoice)
    else:
        return None
    if method := _PAYMENT_METHODS.get(invoice.values.pop("payment_method", "")):
        invoice.values["payment_method"] = method
    invoice.apply_rounding()
    add_payment_facts(invoice)
    return invoice


def einvoice_field(invoice: EInvoice, wanted: WantedField, concept: str | None) -> Field | None:
    """None where the XML does not say, so that the page is asked."""
    if concept is None:
        return None
    value: Json = invoice.values.get(concept)
    if wanted.type == "table":
        columns = column_concepts(wanted)
        rows = invoice.tables.get(concept, ())
        value = [{name: _cell(row, c, invoice) for name, c in columns.items()} for row in rows]
    doubt = invoice.doubts.get(concept)
    if not value:
        if concept == "tax_rate" and invoice.tax_rates:
            return Field(missing=True, stage="einvoice", note="Several tax rates apply.")
        # An XML with lines is complete. A BIC on the page may be that of another account.
        settled = concept in ("adjustments", *FACTS) and "line_items" in invoice.tables
        settled |= concept == "bic" and len(invoice.tables.get("bank_accounts", ())) > 1
        return Field(missing=True, stage="einvoice", note=doubt) if settled else None
    return Field(
        value=value,
        confidence=DOUBTFUL if doubt else 1.0,
        status="uncertain" if doubt else "confident",
        source=Source(text=value if isinstance(value, str) else "", document=invoice.document),
        stage="einvoice",
        note=doubt,
    )


def _cell(row: Row, concept: str | None, invoice: EInvoice) -> str | None:
    if concept == "currency":
        return invoice.values.get("currency")
    if concept not in ("line_tax", "line_gross", "unit_price_gross"):
        return row.get(concept or "")
    net = number(row.get("unit_price" if concept == "unit_price_gross" else "line_total"))
    rate = number(row.get("tax_rate"))
    if net is None or rate is None:
        return None
    tax = tax_at(rate, net)
    if concept != "unit_price_gross":
        tax = rounded(tax, invoice.values.get("currency"))
    return spelled(tax if concept == "line_tax" else net + tax)
