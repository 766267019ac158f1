"""The pro forma invoice, which asks for no booking."""

from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import BILLED

TYPE = DocumentType(
    name="pro_forma",
    label="a pro forma invoice",
    titles=(
        "proforma {|invoice|rechnung|factuur|faktura}",
        "{facture|fattura|factura|fatura|faktura} proforma",
        "{zálohová faktura|prefactura|avviso di parcella|progetto di notula}",
    ),
    operations=("proforma invoice", "pro forma invoice", "proforma", "pro forma"),
    codes=("325",),
    cites_invoice=True,
    fields=BILLED,
)
