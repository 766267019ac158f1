"""UN/CEFACT Cross Industry Invoice: ZUGFeRD 1 and 2, Factur-X and XRechnung."""

from lxml import etree

from alfred_extractor.doctypes.einvoice.parsed import EInvoice
from alfred_extractor.doctypes.einvoice.tree import XmlNode, index

# Wrappers leave the paths, and ZUGFeRD 1's names become today's.
_RENAMED = {
    **dict.fromkeys(
        (
            *(f"{a}SupplyChainTradeTransaction" for a in ("", "Specified")),
            *(
                f"{a}Trade{b}"
                for a in ("ApplicableHeader", "ApplicableSupplyChain", "SpecifiedLine")
                for b in ("Agreement", "Delivery", "Settlement")
            ),
            *(f"SpecifiedSupplyChainTrade{b}" for b in ("Agreement", "Delivery", "Settlement")),
        ),
        "",
    ),
    **{f"SpecifiedTradeSettlement{a}MonetarySummation": "Sums" for a in ("", "Header", "Line")},
    "HeaderExchangedDocument": "ExchangedDocument",
    "SpecifiedExchangedDocumentContext": "ExchangedDocumentContext",
    "ApplicablePercent": "RateApplicablePercent",
}
_LINE = "IncludedSupplyChainTradeLineItem"
_CHARGE = "SpecifiedTradeAllowanceCharge"
_FREIGHT = "SpecifiedLogisticsServiceCharge"
_TERMS = "SpecifiedTradePaymentTerms"
_TAX = "ApplicableTradeTax"
_MEANS = "SpecifiedTradeSettlementPaymentMeans"
_PARTIES = {"seller": "SellerTradeParty", "buyer": "BuyerTradeParty"}
_REPEATING = frozenset({_LINE, _CHARGE, _FREIGHT, _TERMS, _TAX, _MEANS, *_PARTIES.values()})
_ORDER = "BuyerOrderReferencedDocument"

_HEADER = {
    "invoice_number": ["ExchangedDocument/ID"],
    "invoice_date": ["ExchangedDocument/IssueDateTime/DateTimeString"],
    "delivery_date": ["ActualDeliverySupplyChainEvent/OccurrenceDateTime/DateTimeString"],
    "order_number": [f"{_ORDER}/IssuerAssignedID", f"{_ORDER}/ID"],
    "order_date": [f"{_ORDER}/FormattedIssueDateTime/DateTimeString", f"{_ORDER}/IssueDateTime"],
    "reference": ["BuyerReference"],
    "payment_reference": ["PaymentReference"],
    "preceding_invoice": ["InvoiceReferencedDocument/IssuerAssignedID"],
    "payee_name": ["PayeeTradeParty/Name"],
    "rounding": ["Sums/RoundingAmount"],
    "prepaid_amount": ["Sums/TotalPrepaidAmount"],
    "currency": ["InvoiceCurrencyCode"],
    "net_amount": ["Sums/TaxBasisTotalAmount"],
    "total_amount": ["Sums/GrandTotalAmount"],
    "amount_due": ["Sums/DuePayableAmount"],
    "note": ["ExchangedDocument/IncludedNote/Content"],
}
_PAYMENT = {
    "payment_method": ["TypeCode"],
    "bank_account": [
        f"PayeePartyCreditorFinancialAccount/{name}" for name in ("IBANID", "ProprietaryID")
    ],
    "bic": ["PayeeSpecifiedCreditorFinancialInstitution/BICID"],
}
_BREAKDOWN = {
    "tax_category": ["CategoryCode"],
    "tax_rate": ["RateApplicablePercent"],
    "net_amount": ["BasisAmount"],
    "tax_amount": ["CalculatedAmount"],
}
_DISCOUNT = {
    "cash_discount_percent": ["ApplicableTradePaymentDiscountTerms/CalculationPercent"],
    "cash_discount_days": ["ApplicableTradePaymentDiscountTerms/BasisPeriodMeasure"],
}
_PARTY = {
    "name": ["Name"],
    "vat_id": ["SpecifiedTaxRegistration/ID[VA]", "SpecifiedTaxRegistration/ID[VAT]"],
    "tax_number": ["SpecifiedTaxRegistration/ID[FC]"],
    "street": ["PostalTradeAddress/LineOne"],
    "postal_code": ["PostalTradeAddress/PostcodeCode"],
    "city": ["PostalTradeAddress/CityName"],
    "country": ["PostalTradeAddress/CountryID"],
    "email": [
        "DefinedTradeContact/EmailURIUniversalCommunication/URIID",
        "URIUniversalCommunication/URIID[EM]",
    ],
    "phone": ["DefinedTradeContact/TelephoneUniversalCommunication/CompleteNumber"],
}
_COLUMNS = {
    "position": ["AssociatedDocumentLineDocument/LineID"],
    "description": ["SpecifiedTradeProduct/Name", "SpecifiedTradeProduct/Description"],
    "item_code": ["SpecifiedTradeProduct/SellerAssignedID", "SpecifiedTradeProduct/GlobalID"],
    "quantity": ["BilledQuantity"],
    "unit": ["BilledQuantity@unitCode"],
    "unit_price": ["NetPriceProductTradePrice/ChargeAmount"],
    "base_quantity": ["NetPriceProductTradePrice/BasisQuantity"],
    "tax_rate": [f"{_TAX}/RateApplicablePercent"],
    "line_total": ["Sums/LineTotalAmount"],
}
_ADJUSTMENT = {
    "amount": ["ActualAmount", "AppliedAmount"],
    "reason": ["Reason", "Description"],
    "tax_rate": ["CategoryTradeTax/RateApplicablePercent", "AppliedTradeTax/RateApplicablePercent"],
}
_NOT_BILLED = ("GROUP", "INFORMATION")


def read_cii(root: etree._Element, invoice: EInvoice) -> None:
    node = index(root, _RENAMED, _REPEATING)
    invoice.set_type(node.first("ExchangedDocument/TypeCode"))
    currency = node.first("InvoiceCurrencyCode")
    # A sum may be repeated in the currency in which the seller pays tax.
    in_currency = {c: [f"{p[0]}[{currency}]", *p] for c, p in _HEADER.items() if "amount" in c}
    invoice.take(node, _HEADER | in_currency)
    unmarked = [] if "Sums/TaxTotalAmount@currencyID" in node.texts else ["Sums/TaxTotalAmount"]
    invoice.put("tax_amount", node.first(f"Sums/TaxTotalAmount[{currency}]", *unmarked))
    invoice.set_taxes(node.rows(_TAX, _BREAKDOWN))
    invoice.set_means(node.rows(_MEANS, _PAYMENT))
    invoice.remarks += node.texts.get("ExchangedDocument/IncludedNote/Content", ())
    if node.first("ExchangedDocumentContext/TestIndicator/Indicator") in ("true", "1"):
        invoice.put("document_variant", "test")
    _terms(node.each(_TERMS), invoice)
    invoice.take_parties(node, _PARTIES, _PARTY)
    invoice.put("customer_number", node.first("BuyerTradeParty/ID"))
    for line in node.each(_LINE):
        if line.first("AssociatedDocumentLineDocument/LineStatusReasonCode") not in _NOT_BILLED:
            invoice.add_line(line.row(_COLUMNS))
    for charge in node.each(_CHARGE):
        invoice.add_adjustment(charge.row(_ADJUSTMENT), charge.first("ChargeIndicator/Indicator"))
    for freight in node.rows(_FREIGHT, _ADJUSTMENT):
        invoice.add_adjustment(freight, "true")


def _terms(terms: list[XmlNode], invoice: EInvoice) -> None:
    invoice.put(
        "payment_terms", " ".join(filter(None, (t.first("Description") for t in terms))) or None
    )
    for term in reversed(terms):
        invoice.take(term, _DISCOUNT)
    # The last day for a cash discount is not the due date.
    in_full = [t for t in terms if not any("PaymentDiscountTerms" in path for path in t.texts)]
    invoice.set_due_date(t.first("DueDateDateTime/DateTimeString") for t in in_full or terms)
