"""The purchase order, which the buyer issues."""

from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import AMOUNTS, PARTIES

TYPE = DocumentType(
    name="order",
    label="a purchase order",
    titles=(
        "{purchase order|bestellung|bestellschein|bon de commande|inkooporder|bestelbon}",
        "{ordine di acquisto|orden de compra|zamówienie|objednávka|nota de encomenda|inköpsorder}",
    ),
    operations=("order",),
    codes=("220", "105"),
    fields=(
        WantedField(name="order_number", description="Number that the buyer gave the order"),
        WantedField(name="order_date", type="date", description="Day of the order"),
        *PARTIES,
        WantedField(name="buyer_vat_id", description="The buyer's VAT id"),
        *AMOUNTS,
    ),
    issuer="buyer",
    number="order_number",
    date="order_date",
    series="order",
    cited=True,
)
