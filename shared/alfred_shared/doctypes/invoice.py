"""The facts of an invoice, under the names that every service knows them by."""

from alfred_shared.contracts.fields import FieldType, WantedField


def _field(name: str, kind: FieldType, description: str, *columns: WantedField) -> WantedField:
    return WantedField(name=name, type=kind, description=description, fields=columns)


INVOICE_FIELDS = (
    WantedField(
        name="document_type",
        description="Kind of document",
        choices=("invoice", "credit_note", "receipt", "order", "quote", "reminder"),
    ),
    _field("invoice_number", "text", "Number that the seller gave the invoice"),
    _field("invoice_date", "date", "Day of issue"),
    _field("due_date", "date", "Last day to pay"),
    _field("payment_terms", "text", "Terms of payment"),
    _field("seller_name", "text", "Supplier that issued the invoice"),
    _field("seller_vat_id", "text", "The seller's VAT id"),
    _field("buyer_name", "text", "Customer to whom the invoice is addressed"),
    _field("iban", "text", "IBAN to pay into"),
    _field("currency", "text", "ISO 4217 code"),
    _field("net_amount", "number", "Total before tax"),
    _field("tax_rate", "number", "Tax rate in percent, if only one applies"),
    _field("tax_amount", "number", "Total tax"),
    _field("total_amount", "number", "Total with tax"),
    _field(
        "line_items",
        "table",
        "Goods and services billed",
        _field("description", "text", "What was billed"),
        _field("quantity", "number", "How many"),
        _field("unit_price", "number", "Price of one"),
        _field("tax_rate", "number", "Tax rate of the line in percent"),
        _field("line_total", "number", "Amount of the line"),
    ),
)

ADJUSTMENTS = _field(
    "adjustments",
    "table",
    "Charges and discounts on the whole invoice, outside its lines",
    _field("description", "text", "Reason"),
    _field("tax_rate", "number", "Tax rate in percent"),
    _field("line_total", "number", "Amount before tax, negative for a discount"),
)
