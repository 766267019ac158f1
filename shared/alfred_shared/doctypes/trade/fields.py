"""The fields of trade documents, under the names that every service knows them by."""

from collections.abc import Collection, Iterator

from alfred_shared.contracts.fields import FieldType, WantedField
from alfred_shared.doctypes.trade.facts import FACTS


def _field(name: str, kind: FieldType, description: str, *columns: WantedField) -> WantedField:
    return WantedField(name=name, type=kind, description=description, fields=columns)


PARTIES = (
    _field("seller_name", "text", "Supplier of the goods or services"),
    _field("seller_vat_id", "text", "The seller's VAT id"),
    _field("buyer_name", "text", "Customer who buys them"),
)
AMOUNTS = (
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
BILLED = (
    _field("invoice_number", "text", "Number that the seller gave the invoice"),
    _field("invoice_date", "date", "Day of issue"),
    _field("due_date", "date", "Last day to pay"),
    _field("payment_terms", "text", "Terms of payment"),
    *PARTIES,
    _field("iban", "text", "IBAN to pay into"),
    *AMOUNTS,
)
"""The fields of a document that the seller issues."""

ADJUSTMENTS = _field(
    "adjustments",
    "table",
    "Charges and discounts on the whole invoice, outside its lines",
    _field("description", "text", "Reason"),
    _field("tax_rate", "number", "Tax rate in percent"),
    _field("line_total", "number", "Amount before tax, negative for a discount"),
)


SUMS = ("net_amount", "tax_amount", "total_amount")
TOTALS = frozenset({"total_amount", "net_amount", "amount_due"})
"""Each of these can be the amount of a whole document."""
LINE_AMOUNTS = ("line_total", "line_net", "line_gross")
LINE_PRICES = ("unit_price", "unit_price_net", "unit_price_gross")
MONEY = TOTALS.union(SUMS, LINE_AMOUNTS, LINE_PRICES, ("discount_amount", "line_tax"))
DISPUTED = "The QR code"
"""Opens the note of a value that the document's payment code contradicts."""
EXTRAS = frozenset(
    {"delivery_date", "order_number", "customer_number", "payment_reference", "bic", "amount_due"}
    | {"order_date"}
)
"""These are read only where the schema has a property for them."""


def fields_to_review(wanted: Collection[str], *, has_country: bool) -> Iterator[WantedField]:
    """Yield the fields that the reviewer needs beside those wanted, even if no call takes them."""
    if "total_amount" in wanted:
        yield WantedField(name="amount_due", type="number", incidental=True)
        yield from FACTS.values()
        if has_country:
            yield WantedField(name="seller_country", incidental=True)
