"""Austria's ebInterface 4 to 6."""

import re

from lxml import etree

from alfred_extractor.doctypes.einvoice.parsed import EInvoice
from alfred_extractor.doctypes.einvoice.tree import XmlNode, index

# Wrappers leave the paths, and the names of version 4 become today's.
_RENAMED = {
    **dict.fromkeys(
        (
            *("Details", "ItemList", "ReductionAndSurchargeDetails", "Tax", "VAT"),
            *("PaymentMethod", "UniversalBankTransaction"),
        ),
        "",
    ),
    **dict.fromkeys(("Item", "VATItem"), "TaxItem"),
    **dict.fromkeys(("TaxRate", "VATRate"), "TaxPercent"),
    "TaxedAmount": "TaxableAmount",
    "DirectDebit": "SEPADirectDebit",
}
_PARTIES = {"seller": "Biller", "buyer": "InvoiceRecipient"}
_ADJUSTMENTS = {"Reduction": "false", "Surcharge": "true"}
# These have no text of their own, and count by being there.
_METHODS = {
    "SEPADirectDebit": "direct debit",
    "PaymentCard": "card",
    "BeneficiaryAccount": "transfer",
}
_REPEATING = frozenset(
    {"ListLineItem", "TaxItem", "OtherTax", "NoPayment"}
    | {*_METHODS, *_ADJUSTMENTS, *_PARTIES.values()}
)

_TYPES = {
    "Invoice": "380",
    "FinalSettlement": "380",
    "CreditMemo": "381",
    "InvoiceForAdvancePayment": "386",
    "InvoiceForPartialDelivery": "326",
    "SelfBilling": "389",
}
_NO_VAT_ID = re.compile(r"(ATU)?0+")
_REDUCED_RATE = "AA"

_HEADER = {
    "invoice_number": ["InvoiceNumber"],
    "invoice_date": ["InvoiceDate"],
    "due_date": ["PaymentConditions/DueDate"],
    "delivery_date": ["Delivery/Date"],
    "payment_terms": ["PaymentConditions/Comment"],
    "payment_reference": ["PaymentReference"],
    "cash_discount_percent": ["PaymentConditions/Discount/Percentage"],
    "preceding_invoice": [
        "CancelledOriginalDocument/InvoiceNumber",
        "RelatedDocument/InvoiceNumber",
    ],
    "currency": ["@InvoiceCurrency"],
    "total_amount": ["TotalGrossAmount"],
    "prepaid_amount": ["PrepaidAmount"],
    "rounding": ["RoundingAmount"],
    "amount_due": ["PayableAmount"],
    "note": ["Comment"],
}
_BUYERS = {
    "order_number": ["OrderReference/OrderID"],
    "order_date": ["OrderReference/ReferenceDate"],
    "customer_number": ["BillersInvoiceRecipientID"],
}
_ACCOUNT = {"bank_account": ["IBAN", "BankAccountNr"], "bic": ["BIC"]}
_BREAKDOWN = {
    "tax_category": ["TaxPercent@TaxCategoryCode"],
    "tax_rate": ["TaxPercent"],
    "net_amount": ["TaxableAmount"],
    "tax_amount": ["TaxAmount", "Amount"],
    "reason": ["TaxExemption", "Comment"],
}
_PARTY = {
    "name": ["Address/Name"],
    "vat_id": ["VATIdentificationNumber"],
    "street": ["Address/Street"],
    "postal_code": ["Address/ZIP"],
    "city": ["Address/Town"],
    "country": ["Address/Country@CountryCode", "Address/Country"],
    "email": ["Address/Email", "Contact/Email"],
    "phone": ["Address/Phone", "Contact/Phone"],
}
_RATE = ["TaxItem/TaxPercent", "TaxPercent"]
_COLUMNS = {
    "position": ["PositionNumber"],
    "description": ["Description"],
    "item_code": ["ArticleNumber"],
    "quantity": ["Quantity"],
    "unit": ["Quantity@Unit"],
    "unit_price": ["UnitPrice"],
    "base_quantity": ["UnitPrice@BaseQuantity"],
    "tax_rate": _RATE,
    "line_total": ["LineItemAmount"],
}
_ADJUSTMENT = {"amount": ["Amount"], "reason": ["Comment"], "tax_rate": _RATE}


def read_ebinterface(root: etree._Element, invoice: EInvoice) -> None:
    node = index(root, _RENAMED, _REPEATING)
    invoice.set_type(node.first("@DocumentType"), _TYPES)
    invoice.take(node, _HEADER)
    invoice.remarks += node.all("Comment")
    invoice.take_parties(node, _PARTIES, _PARTY)
    invoice.take(node.one(_PARTIES["buyer"]), _BUYERS)
    for concept in ("seller_vat_id", "buyer_vat_id"):
        if _NO_VAT_ID.fullmatch(invoice.values.get(concept, "")):
            del invoice.values[concept]
    for line in node.each("ListLineItem"):
        invoice.add_line(
            line.row(_COLUMNS) | ({"tax_rate": "0"} if line.all("TaxExemption") else {})
        )
    for name, is_charge in _ADJUSTMENTS.items():
        for each in node.each(name):
            share = invoice.tax_on(each.first("BaseAmount"), each.first("Percentage"))
            row = each.row(_ADJUSTMENT)
            invoice.add_adjustment(row | {"amount": row["amount"] or share}, is_charge)
    _taxes(node, invoice)
    invoice.put("payment_method", next((m for n, m in _METHODS.items() if node.each(n)), None))
    invoice.set_means(node.rows("BeneficiaryAccount", _ACCOUNT))
    if node.each("NoPayment") and node.first("@DocumentType") != "CreditMemo":
        invoice.put("payment_status", "paid")


def _taxes(node: XmlNode, invoice: EInvoice) -> None:
    rows = node.rows("TaxItem", _BREAKDOWN)
    for row in rows:
        row["tax_category"] = "S" if row["tax_category"] == _REDUCED_RATE else row["tax_category"]
        row["tax_amount"] = row["tax_amount"] or invoice.tax_on(row["net_amount"], row["tax_rate"])
    for duty in node.each("OtherTax"):
        rows.append(invoice.untaxed(duty.first("Comment"), duty.first("TaxAmount", "Amount")))
    invoice.set_taxes(rows)
    invoice.put_sum("net_amount", (row["net_amount"] for row in rows))
