"""E-invoices: exact data, read from XML."""

import re
from collections.abc import Iterator

from alfred_extractor.doctypes.einvoice.cii import read_cii
from alfred_extractor.doctypes.einvoice.ebinterface import read_ebinterface
from alfred_extractor.doctypes.einvoice.facturae import read_facturae
from alfred_extractor.doctypes.einvoice.fatturapa import read_fatturapa
from alfred_extractor.doctypes.einvoice.ksef import read_ksef
from alfred_extractor.doctypes.einvoice.parsed import EInvoice, number, spelled
from alfred_extractor.doctypes.einvoice.payment import add_payment_facts
from alfred_extractor.doctypes.einvoice.tree import Row, local_name, one_at_a_time, parse
from alfred_extractor.doctypes.einvoice.ubl import read_ubl
from alfred_extractor.meanings import column_concepts
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Field, Source, WantedField
from alfred_shared.doctypes.trade.arithmetic import rounded, tax_at
from alfred_shared.doctypes.trade.facts import FACTS

__all__ = ["EInvoice", "einvoice_field", "read_einvoices"]

DOUBTFUL = 0.6
_FORMATS = (
    (r"(.*\})?CrossIndustry(Invoice|Document)", read_cii, None),
    (r"\{urn:oasis:names:specification:ubl:.*\}(SelfBilled)?(Invoice|CreditNote)", read_ubl, None),
    (r"(.*\})?FatturaElettronica", read_fatturapa, "{*}FatturaElettronicaBody"),
    (r"\{http://crd\.gov\.pl/wzor/.*\}Faktura", read_ksef, "{*}Fa"),
    (r"(.*\})?Facturae", read_facturae, "{*}Invoices/{*}Invoice"),
    (r"\{http://www\.ebinterface\.at/schema/[4-9].*\}Invoice", read_ebinterface, None),
)
"""Each format's root element, its reader, and where below the root it has each invoice."""


def read_einvoices(data: bytes, document: int = 0) -> Iterator[tuple[EInvoice, bytes]]:
    """Yield each invoice with its XML, which for one of a batch lacks the others."""
    root = parse(data)
    if local_name(root) == "StandardBusinessDocument" and len(root):  # Peppol's envelope
        root = root[-1]
    for tag, read, path in _FORMATS:
        if re.fullmatch(tag, str(root.tag)):
            for xml in one_at_a_time(root, path, data) if path else [data]:
                invoice = EInvoice(document)
                read(root, invoice)
                invoice.apply_rounding()
                invoice.apply_withholding()
                add_payment_facts(invoice)
                yield invoice, xml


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
