"""Spain's Facturae 3.2."""

from lxml import etree

from alfred_extractor.doctypes.einvoice.parsed import EInvoice, number
from alfred_extractor.doctypes.einvoice.tree import Row, XmlNode, index
from alfred_shared.values import parse_country

_RENAMED = {
    **dict.fromkeys(
        (
            *("FileHeader", "Parties", "TaxIdentification", "LegalEntity", "Individual"),
            *("ContactDetails", "Invoices", "Invoice", "InvoiceHeader", "InvoiceIssueData"),
            *("InvoiceTotals", "Items", "TaxesOutputs", "PaymentDetails", "AdditionalData"),
        ),
        "",
    ),
    **dict.fromkeys(("AddressInSpain", "OverseasAddress"), "Postal"),
    "FactoringAssignmentData": "Factoring",
}
_PARTIES = {"seller": "SellerParty", "buyer": "BuyerParty"}
_ADJUSTMENTS = {"GeneralDiscounts/Discount": "false", "GeneralSurcharges/Charge": "true"}
_REPEATING = frozenset(
    {"InvoiceLine", "Tax", "Installment", "Discount", "Charge", "Assignee", *_PARTIES.values()}
)

# By InvoiceClass: an original or a correction, or its copy. A summary may repeat other invoices.
_TYPES = {"OO": "380", "CO": "380", "OR": "384", "CR": "384"}
_VAT = ("01", "02", "03")
"""IVA, and what takes its place in Ceuta and Melilla and on the Canaries."""
_CATEGORIES = {"01": "E", "02": "O"}
_METHODS = {"01": "cash", "02": "direct debit", "04": "transfer", "11": "cheque", "19": "card"}

_HEADER = {
    "invoice_number": ["{InvoiceSeriesCode}{InvoiceNumber}", "InvoiceNumber"],
    "invoice_date": ["IssueDate"],
    "delivery_date": ["OperationDate"],
    "order_number": ["ReceiverTransactionReference"],
    "preceding_invoice": [
        "{Corrective/InvoiceSeriesCode}{Corrective/InvoiceNumber}",
        "Corrective/InvoiceNumber",
    ],
    "currency": ["InvoiceCurrencyCode"],
    "total_amount": ["InvoiceTotal"],
    "withheld": ["TotalTaxesWithheld"],
    "prepaid_amount": ["TotalPaymentsOnAccount"],
    "amount_due": ["TotalExecutableAmount"],
    "note": ["InvoiceDescription", "InvoiceAdditionalInformation"],
}
_PAYMENT = {
    "payment_method": ["PaymentMeans"],
    "payment_reference": ["PaymentReconciliationReference"],
    "bank_account": ["AccountToBeCredited/IBAN", "AccountToBeCredited/AccountNumber"],
    "bic": ["AccountToBeCredited/BIC"],
}
_BREAKDOWN = {
    "kind": ["TaxTypeCode"],
    "tax_rate": ["TaxRate"],
    "net_amount": ["TaxableBase/TotalAmount"],
    "tax_amount": ["TaxAmount/TotalAmount"],
}
_PARTY = {
    "name": ["CorporateName", "{Name} {FirstSurname} {SecondSurname}", "{Name} {FirstSurname}"],
    "tax_number": ["TaxIdentificationNumber"],
    "street": ["Postal/Address"],
    "postal_code": ["Postal/PostCode"],
    "city": ["Postal/Town", "Postal/PostCodeAndTown"],
    "email": ["ElectronicMail"],
    "phone": ["Telephone"],
}
_COLUMNS = {
    "description": ["ItemDescription"],
    "item_code": ["ArticleCode"],
    "quantity": ["Quantity"],
    "unit_price": ["UnitPriceWithoutTax"],
    "line_total": ["GrossAmount"],
}
_ADJUSTMENT = {
    "amount": ["DiscountAmount", "ChargeAmount"],
    "reason": ["DiscountReason", "ChargeReason"],
}


def read_facturae(root: etree._Element, invoice: EInvoice) -> None:
    node = index(root, _RENAMED, _REPEATING)
    invoice.set_type(node.first("InvoiceClass"), _TYPES)
    if node.first("InvoiceDocumentType") == "AF" or node.first("InvoiceIssuerType") == "RE":
        invoice.put("document_variant", "self_billed")
    invoice.take(node, _HEADER)
    invoice.remarks += node.all("InvoiceAdditionalInformation")
    invoice.remarks += node.all("LegalLiterals/LegalReference")
    invoice.take_parties(node, _PARTIES, _PARTY)
    for role, name in _PARTIES.items():
        invoice.put(
            f"{role}_country", parse_country(node.first(f"{name}/Postal/CountryCode") or "")
        )
        invoice.put(f"{role}_vat_id", _vat_id(node.one(name)))
    for line in node.each("InvoiceLine"):
        vat = [row for row in line.rows("Tax", _BREAKDOWN) if row["kind"] in _VAT]
        invoice.add_line(line.row(_COLUMNS) | {"tax_rate": vat[0]["tax_rate"] if vat else None})
    _taxes(node, invoice)
    for factor in node.each("Factoring/Assignee"):
        invoice.put("payee_name", factor.first(*_PARTY["name"]))
    instalments = node.each("Factoring/Installment") or node.each("Installment")
    invoice.set_means([each.row(_PAYMENT) for each in instalments], _METHODS)
    invoice.set_due_date(each.first("InstallmentDueDate") for each in instalments)


def _vat_id(party: XmlNode) -> str | None:
    """Return the tax number as a VAT id. A resident's may lack its country."""
    stated, residence = party.first("TaxIdentificationNumber"), party.first("ResidenceTypeCode")
    if stated and residence == "R":
        return "ES" + stated.upper().removeprefix("ES")
    return stated if stated and residence == "U" and stated[:2].isalpha() else None


def _taxes(node: XmlNode, invoice: EInvoice) -> None:
    events = [
        [text for line in node.each("InvoiceLine") for text in line.all(path)]
        for path in (f"SpecialTaxableEvent/SpecialTaxableEvent{n}" for n in ("Code", "Reason"))
    ]
    category = _CATEGORIES.get(events[0][0]) if len(set(events[0])) == 1 else None
    reason = ". ".join(dict.fromkeys((*invoice.remarks, *events[1])))
    vat: list[Row] = []
    duties: list[Row] = []
    for row in node.rows("Tax", _BREAKDOWN):
        amount = row["tax_amount"] or invoice.tax_on(row["net_amount"], row["tax_rate"])
        if (kind := row.pop("kind")) in _VAT:
            untaxed = None if number(row["tax_rate"]) else category
            vat.append({"tax_category": untaxed, **row, "tax_amount": amount, "reason": reason})
        else:
            duties.append(invoice.untaxed(f"Impuesto {kind}", amount))
    rates = {number(row["tax_rate"]): row["tax_rate"] for row in vat}
    rate = next(iter(rates.values())) if len(rates) == 1 else None
    for path, is_charge in _ADJUSTMENTS.items():
        for row in node.rows(path, _ADJUSTMENT):
            invoice.add_adjustment(row | {"tax_rate": rate}, is_charge)
            if rate is None:
                doubt = "The XML does not say at which rate a charge or discount is taxed."
                invoice.doubts["adjustments"] = doubt
    invoice.set_taxes(vat + duties)
    before = node.first("TotalGrossAmountBeforeTaxes")
    invoice.put_sum("net_amount", (before, *(row["net_amount"] for row in duties)))
