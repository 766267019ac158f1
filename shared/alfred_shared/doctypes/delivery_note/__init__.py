"""The delivery note."""

from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import BILLED

TYPE = DocumentType(
    name="delivery_note",
    label="a delivery note",
    titles=(
        "{delivery|dispatch|despatch|packing|picking} {note|slip|list|docket|challan}",
        "{lieferschein|packliste|packzettel|bon de livraison|pakbon|leveringsbon}",
        "{documento di trasporto|albarán|dodací list|guia de remessa|följesedel|følgeseddel}",
    ),
    operations=("delivery note", "goods receipt", "shipment"),
    codes=("270", "351"),
    cited=True,
    fields=BILLED,
)
