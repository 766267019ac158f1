"""Invoices with the facts that the generator leaves out, as CII XML."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import count

from examples.invoices import Line, cii_xml, make_invoice

_SEEDS = count(5000)
_END = b"</ram:ApplicableHeaderTradeSettlement>"


def billed(*lines, **changes):
    """Each line is description, price and rate. Every invoice has a number of its own."""
    rows = tuple(Line(text, Decimal(1), Decimal(price), Decimal(r)) for text, price, r in lines)
    return replace(make_invoice(next(_SEEDS), sender=0), lines=rows, **changes)


def xml_of(sent, *, category="S", credits=None, paid=False, debit=False, payee=None, terms=None):
    xml = cii_xml(sent).replace(b"CategoryCode>S<", f"CategoryCode>{category}<".encode())
    added = ""
    if credits:
        number = f"<ram:IssuerAssignedID>{credits}</ram:IssuerAssignedID>"
        added += f"<ram:InvoiceReferencedDocument>{number}</ram:InvoiceReferencedDocument>"
    if payee:
        added += f"<ram:PayeeTradeParty><ram:Name>{payee}</ram:Name></ram:PayeeTradeParty>"
    if terms:
        xml = xml.replace(sent.terms.encode(), terms.encode())
    if debit:
        xml = xml.replace(b"TypeCode>58<", b"TypeCode>59<")
    if paid:
        prepaid = f"<ram:TotalPrepaidAmount>{sent.total}</ram:TotalPrepaidAmount>".encode()
        xml = re.sub(rb"(<ram:DuePayableAmount>)[^<]*", prepaid + rb"\g<1>0.00", xml)
    return xml.replace(_END, added.encode() + _END)
