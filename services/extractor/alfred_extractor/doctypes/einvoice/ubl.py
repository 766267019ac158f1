"""OASIS UBL invoices and credit notes: XRechnung, Peppol and their kin."""

from lxml import etree

from alfred_extractor.doctypes.einvoice.parsed import EInvoice
from alfred_extractor.doctypes.einvoice.tree import XmlNode, index, local_name

_RENAMED = {
    "CreditNoteLine": "InvoiceLine",
    "CreditedQuantity": "InvoicedQuantity",
    "CreditNoteTypeCode": "InvoiceTypeCode",
    "Party": "",
}
_PARTIES = {"seller": "AccountingSupplierParty", "buyer": "AccountingCustomerParty"}
_REPEATING = frozenset(
    {"InvoiceLine", "AllowanceCharge", "TaxTotal", "TaxSubtotal", "PartyTaxScheme", "PaymentMeans"}
    | set(_PARTIES.values())
)
_ACCOUNT = "PayeeFinancialAccount"
_TYPE_OF_ROOT = {"CreditNote": "381", "SelfBilledInvoice": "389", "SelfBilledCreditNote": "261"}

_HEADER = {
    "invoice_number": ["ID"],
    "invoice_date": ["IssueDate"],
    "due_date": ["DueDate", "PaymentTerms/PaymentDueDate"],
    "delivery_date": ["Delivery/ActualDeliveryDate"],
    "payment_terms": ["PaymentTerms/Note"],
    "order_number": ["OrderReference/ID"],
    "order_date": ["OrderReference/IssueDate"],
    "reference": ["BuyerReference"],
    "preceding_invoice": ["BillingReference/InvoiceDocumentReference/ID"],
    "payee_name": ["PayeeParty/PartyName/Name"],
    "rounding": ["LegalMonetaryTotal/PayableRoundingAmount"],
    "prepaid_amount": ["LegalMonetaryTotal/PrepaidAmount"],
    "cash_discount_percent": ["PaymentTerms/SettlementDiscountPercent"],
    "currency": ["DocumentCurrencyCode"],
    "net_amount": ["LegalMonetaryTotal/TaxExclusiveAmount"],
    "total_amount": ["LegalMonetaryTotal/TaxInclusiveAmount"],
    "amount_due": ["LegalMonetaryTotal/PayableAmount"],
    "withheld": ["WithholdingTaxTotal/TaxAmount"],
    "note": ["Note"],
}
_PAYMENT = {
    "due_date": ["PaymentDueDate"],
    "payment_reference": ["PaymentID"],
    "payment_method": ["PaymentMeansCode"],
    "bank_account": [f"{_ACCOUNT}/ID"],
    "bic": [
        f"{_ACCOUNT}/FinancialInstitutionBranch/{path}"
        for path in ("FinancialInstitution/ID", "ID")
    ],
}
_BREAKDOWN = {
    "tax_category": ["TaxCategory/ID"],
    "tax_rate": ["TaxCategory/Percent"],
    "net_amount": ["TaxableAmount"],
    "tax_amount": ["TaxAmount"],
}
_PARTY = {
    "name": ["PartyLegalEntity/RegistrationName", "PartyName/Name"],
    "street": ["PostalAddress/StreetName"],
    "postal_code": ["PostalAddress/PostalZone"],
    "city": ["PostalAddress/CityName"],
    "country": ["PostalAddress/Country/IdentificationCode"],
    "email": ["Contact/ElectronicMail", "EndpointID[EM]"],
    "phone": ["Contact/Telephone"],
}
_COLUMNS = {
    "position": ["ID"],
    "description": ["Item/Name", "Item/Description"],
    "item_code": ["Item/SellersItemIdentification/ID", "Item/StandardItemIdentification/ID"],
    "quantity": ["InvoicedQuantity"],
    "unit": ["InvoicedQuantity@unitCode"],
    "unit_price": ["Price/PriceAmount"],
    "base_quantity": ["Price/BaseQuantity"],
    "tax_rate": ["Item/ClassifiedTaxCategory/Percent"],
    "line_total": ["LineExtensionAmount"],
}
_ADJUSTMENT = {
    "amount": ["Amount"],
    "reason": ["AllowanceChargeReason"],
    "tax_rate": ["TaxCategory/Percent"],
}


def read_ubl(root: etree._Element, invoice: EInvoice) -> None:
    node = index(root, _RENAMED, _REPEATING)
    invoice.set_type(_TYPE_OF_ROOT.get(local_name(root)) or node.first("InvoiceTypeCode"))
    invoice.take(node, _HEADER)
    invoice.set_means(node.rows("PaymentMeans", _PAYMENT))
    invoice.remarks += node.texts.get("Note", ())
    _taxes(node, invoice)
    invoice.take_parties(node, _PARTIES, _PARTY)
    for role, name in _PARTIES.items():
        for scheme in reversed(node.one(name).each("PartyTaxScheme")):
            is_vat = (scheme.first("TaxScheme/ID") or "VAT").upper() == "VAT"
            concept = f"{role}_vat_id" if is_vat else f"{role}_tax_number"
            invoice.put(concept, scheme.first("CompanyID"))
    invoice.put("customer_number", node.first("AccountingCustomerParty/PartyIdentification/ID"))
    for line in node.rows("InvoiceLine", _COLUMNS):
        invoice.add_line(line)
    for charge in node.each("AllowanceCharge"):
        invoice.add_adjustment(charge.row(_ADJUSTMENT), charge.first("ChargeIndicator"))


def _taxes(node: XmlNode, invoice: EInvoice) -> None:
    currency = node.first("DocumentCurrencyCode")
    # A second total may give the tax in the currency in which the seller pays it.
    for total in node.each("TaxTotal"):
        if total.first("TaxAmount@currencyID") in (currency, None) or currency is None:
            invoice.put("tax_amount", total.first("TaxAmount"))
            invoice.set_taxes(total.rows("TaxSubtotal", _BREAKDOWN))
            return
