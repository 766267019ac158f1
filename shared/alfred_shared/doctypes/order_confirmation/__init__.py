"""The seller's confirmation of an order."""

from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import BILLED

TYPE = DocumentType(
    name="order_confirmation",
    label="an order confirmation",
    titles=(
        (
            "{sales order|order confirmation|order acknowledgement|auftragsbestätigung|"
            "bestellbestätigung|confirmation de commande|orderbevestiging|"
            "conferma d ordine|confirmación de pedido|potwierdzenie zamówienia}"
        ),
        "{potvrzení objednávky|orderbekräftelse|ordrebekreftelse|ordrebekræftelse}",
    ),
    operations=("order confirmation",),
    codes=("231", "320"),
    cited=True,
    fields=BILLED,
)
