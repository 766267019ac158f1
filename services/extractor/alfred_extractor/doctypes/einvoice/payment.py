"""How an e-invoice is to be paid, from its amounts, its codes and its notes."""

import re

from alfred_extractor.doctypes.einvoice.parsed import EInvoice
from alfred_extractor.doctypes.trade.wording import Wording, sentences_of

MAX_REMARKS = 50
_XRECHNUNG_DISCOUNT = re.compile(r"#SKONTO#TAGE=(\d{1,4})#PROZENT=(\d{1,2}(?:\.\d{1,4})?)#")


def add_payment_facts(invoice: EInvoice) -> None:
    """Add the payment status, and a cash discount that only the terms' text states."""
    values = invoice.values
    terms = values.get("payment_terms", "")
    remarks = (terms, *invoice.remarks[:MAX_REMARKS])
    wording = Wording([sentence for text in remarks for sentence in sentences_of(text)])
    if coded := _XRECHNUNG_DISCOUNT.search(terms):
        values["cash_discount_days"], values["cash_discount_percent"] = coded.groups()
    elif "cash_discount_percent" not in values:
        values.update({concept: said.value for concept, said in wording.cash_discount().items()})
    is_settled = invoice.amount("amount_due") == 0 and invoice.amount("total_amount")
    if is_settled or values.get("payment_status") == "paid" or any(wording.paid()):
        values["payment_status"] = "paid"
    elif values.get("payment_method") == "direct debit" or wording.first("payment", "direct_debit"):
        values["payment_status"] = "direct_debit"
    elif "line_items" in invoice.tables:  # The small profiles leave the terms to the page.
        values["payment_status"] = "open"
