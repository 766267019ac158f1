"""An invoice in the two XML syntaxes of EN 16931."""

from datetime import date
from xml.sax.saxutils import escape

from examples.invoices.facts import Invoice, Party

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_CEFACT = "urn:un:unece:uncefact:data:standard"
_OASIS = "urn:oasis:names:specification:ubl:schema:xsd"
_GUIDELINE = "urn:cen.eu:en16931:2017"
_SEPA_TRANSFER = 58


def _group(path: str, *children: str, attributes: str = "") -> str:
    """`a/b` nests b in a. Attributes go on the innermost element."""
    text = "".join(children)
    for name in reversed(path.split("/")):
        text, attributes = f"<{name}{attributes}>{text}</{name}>\n", ""
    return text


def _leaf(path: str, value: object, **attributes: str) -> str:
    if value in (None, ""):
        return ""
    spelled = "".join(f' {name}="{text}"' for name, text in attributes.items())
    return _group(path, escape(str(value)), attributes=spelled)


def _cii_date(name: str, day: date | None) -> str:
    return _leaf(f"ram:{name}/udt:DateTimeString", day and f"{day:%Y%m%d}", format="102")


def _cii_party(name: str, party: Party) -> str:
    return _group(
        f"ram:{name}",
        _leaf("ram:Name", party.name),
        _group(
            "ram:PostalTradeAddress",
            _leaf("ram:PostcodeCode", party.postcode),
            _leaf("ram:LineOne", party.street),
            _leaf("ram:CityName", party.town),
            _leaf("ram:CountryID", party.country),
        ),
        _leaf("ram:SpecifiedTaxRegistration/ram:ID", party.vat_id, schemeID="VA"),
    )


def _cii_tax(category: str, rate: object, base: object = None, tax: object = None) -> str:
    return _group(
        "ram:ApplicableTradeTax",
        _leaf("ram:CalculatedAmount", tax),
        _leaf("ram:TypeCode", "VAT"),
        _leaf("ram:BasisAmount", base),
        _leaf("ram:CategoryCode", category),
        _leaf("ram:RateApplicablePercent", rate),
    )


def cii_xml(invoice: Invoice) -> bytes:
    price = "ram:SpecifiedLineTradeAgreement/ram:NetPriceProductTradePrice/ram:ChargeAmount"
    lines = (
        _group(
            "ram:IncludedSupplyChainTradeLineItem",
            _leaf("ram:AssociatedDocumentLineDocument/ram:LineID", position),
            _leaf("ram:SpecifiedTradeProduct/ram:Name", line.description),
            _leaf(price, line.unit_price),
            _leaf(
                "ram:SpecifiedLineTradeDelivery/ram:BilledQuantity", line.quantity, unitCode="C62"
            ),
            _group(
                "ram:SpecifiedLineTradeSettlement",
                _cii_tax(invoice.tax_category, line.tax_rate),
                _leaf(
                    "ram:SpecifiedTradeSettlementLineMonetarySummation/ram:LineTotalAmount",
                    line.total,
                ),
            ),
        )
        for position, line in enumerate(invoice.lines, 1)
    )
    terms = _leaf("ram:Description", invoice.terms) + _cii_date("DueDateDateTime", invoice.due)
    settlement = _group(
        "ram:ApplicableHeaderTradeSettlement",
        _leaf("ram:InvoiceCurrencyCode", invoice.currency),
        _group(
            "ram:SpecifiedTradeSettlementPaymentMeans",
            _leaf("ram:TypeCode", _SEPA_TRANSFER),
            _leaf("ram:PayeePartyCreditorFinancialAccount/ram:IBANID", invoice.seller.iban),
        ),
        *(_cii_tax(invoice.tax_category, rate, *sums) for rate, sums in invoice.taxes.items()),
        terms and _group("ram:SpecifiedTradePaymentTerms", terms),
        _group(
            "ram:SpecifiedTradeSettlementHeaderMonetarySummation",
            _leaf("ram:LineTotalAmount", invoice.net),
            _leaf("ram:TaxBasisTotalAmount", invoice.net),
            _leaf("ram:TaxTotalAmount", invoice.tax, currencyID=invoice.currency),
            _leaf("ram:GrandTotalAmount", invoice.total),
            _leaf("ram:DuePayableAmount", invoice.total),
        ),
        _leaf("ram:InvoiceReferencedDocument/ram:IssuerAssignedID", invoice.credited),
    )
    guideline = "ram:GuidelineSpecifiedDocumentContextParameter/ram:ID"
    root = _group(
        "rsm:CrossIndustryInvoice",
        _leaf(f"rsm:ExchangedDocumentContext/{guideline}", _GUIDELINE),
        _group(
            "rsm:ExchangedDocument",
            _leaf("ram:ID", invoice.number),
            _leaf("ram:TypeCode", 381 if invoice.credit_note else 380),
            _cii_date("IssueDateTime", invoice.issued),
        ),
        _group(
            "rsm:SupplyChainTradeTransaction",
            *lines,
            _group(
                "ram:ApplicableHeaderTradeAgreement",
                _cii_party("SellerTradeParty", invoice.seller),
                _cii_party("BuyerTradeParty", invoice.buyer),
                _leaf(
                    "ram:BuyerOrderReferencedDocument/ram:IssuerAssignedID", invoice.order_number
                ),
            ),
            _group("ram:ApplicableHeaderTradeDelivery"),
            settlement,
        ),
        attributes=f' xmlns:rsm="{_CEFACT}:CrossIndustryInvoice:100"'
        f' xmlns:ram="{_CEFACT}:ReusableAggregateBusinessInformationEntity:100"'
        f' xmlns:udt="{_CEFACT}:UnqualifiedDataType:100"',
    )
    return (_DECLARATION + root).encode()


_UBL_VAT = _leaf("cac:TaxScheme/cbc:ID", "VAT")


def _ubl_party(name: str, party: Party) -> str:
    vat_id = _leaf("cbc:CompanyID", party.vat_id)
    return _group(
        f"cac:{name}/cac:Party",
        _group(
            "cac:PostalAddress",
            _leaf("cbc:StreetName", party.street),
            _leaf("cbc:CityName", party.town),
            _leaf("cbc:PostalZone", party.postcode),
            _leaf("cac:Country/cbc:IdentificationCode", party.country),
        ),
        vat_id and _group("cac:PartyTaxScheme", vat_id, _UBL_VAT),
        _leaf("cac:PartyLegalEntity/cbc:RegistrationName", party.name),
    )


def _ubl_category(name: str, category: str, rate: object) -> str:
    return _group(f"cac:{name}", _leaf("cbc:ID", category), _leaf("cbc:Percent", rate), _UBL_VAT)


def ubl_xml(invoice: Invoice) -> bytes:
    credit = invoice.credit_note
    kind, verb = ("CreditNote", "Credited") if credit else ("Invoice", "Invoiced")

    def money(name: str, amount: object) -> str:
        return _leaf(f"cbc:{name}", amount, currencyID=invoice.currency)

    subtotals = (
        _group(
            "cac:TaxSubtotal",
            money("TaxableAmount", base),
            money("TaxAmount", tax),
            _ubl_category("TaxCategory", invoice.tax_category, rate),
        )
        for rate, (base, tax) in invoice.taxes.items()
    )
    lines = (
        _group(
            f"cac:{kind}Line",
            _leaf("cbc:ID", position),
            _leaf(f"cbc:{verb}Quantity", line.quantity, unitCode="C62"),
            money("LineExtensionAmount", line.total),
            _group(
                "cac:Item",
                _leaf("cbc:Name", line.description),
                _ubl_category("ClassifiedTaxCategory", invoice.tax_category, line.tax_rate),
            ),
            _group("cac:Price", money("PriceAmount", line.unit_price)),
        )
        for position, line in enumerate(invoice.lines, 1)
    )
    root = _group(
        kind,
        _leaf("cbc:CustomizationID", _GUIDELINE),
        _leaf("cbc:ID", invoice.number),
        _leaf("cbc:IssueDate", invoice.issued),
        _leaf("cbc:DueDate", None if credit else invoice.due),
        _leaf(f"cbc:{kind}TypeCode", 381 if credit else 380),
        _leaf("cbc:DocumentCurrencyCode", invoice.currency),
        _leaf("cac:OrderReference/cbc:ID", invoice.order_number),
        _leaf("cac:BillingReference/cac:InvoiceDocumentReference/cbc:ID", invoice.credited),
        _ubl_party("AccountingSupplierParty", invoice.seller),
        _ubl_party("AccountingCustomerParty", invoice.buyer),
        _group(
            "cac:PaymentMeans",
            _leaf("cbc:PaymentMeansCode", _SEPA_TRANSFER),
            _leaf("cac:PayeeFinancialAccount/cbc:ID", invoice.seller.iban),
        ),
        _leaf("cac:PaymentTerms/cbc:Note", invoice.terms),
        _group("cac:TaxTotal", money("TaxAmount", invoice.tax), *subtotals),
        _group(
            "cac:LegalMonetaryTotal",
            money("LineExtensionAmount", invoice.net),
            money("TaxExclusiveAmount", invoice.net),
            money("TaxInclusiveAmount", invoice.total),
            money("PayableAmount", invoice.total),
        ),
        *lines,
        attributes=f' xmlns="{_OASIS}:{kind}-2"'
        f' xmlns:cac="{_OASIS}:CommonAggregateComponents-2"'
        f' xmlns:cbc="{_OASIS}:CommonBasicComponents-2"',
    )
    return (_DECLARATION + root).encode()
