"""Fictional invoices with their true values. A seed always gives the same invoice.

invoice = make_invoice(7, sender=2, rows=40)
text_pdf(invoice), zugferd_pdf(invoice), cii_xml(invoice), ubl_xml(invoice), scan(invoice)
invoice.truth()  # by the names of `INVOICE_FIELDS`
"""

from examples.invoices.facts import BUYER, Invoice, Line, Party, make_invoice, make_sender
from examples.invoices.files import FORMS, scan, scanned_pdf, zugferd_pdf
from examples.invoices.printing import text_pdf
from examples.invoices.syntaxes import cii_xml, ubl_xml

__all__ = [
    "BUYER",
    "FORMS",
    "Invoice",
    "Line",
    "Party",
    "cii_xml",
    "make_invoice",
    "make_sender",
    "scan",
    "scanned_pdf",
    "text_pdf",
    "ubl_xml",
    "zugferd_pdf",
]
