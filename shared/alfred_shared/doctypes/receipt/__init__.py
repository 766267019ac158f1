"""The receipt: a bill that is already paid."""

from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import BILLED

TYPE = DocumentType(
    name="receipt",
    label="a receipt",
    titles=(
        "{|official|sales|cash|payment} receipt",
        (
            "{quittung|kassenbon|kassenbeleg|kaufbeleg|zahlungsbeleg|reçu|ticket de caisse|"
            "kassabon|kwitantie|cash bill|cash sale|cash sales|"
            "ricevuta|scontrino|recibo|paragon fiskalny|účtenka|kvitto|kvittering}"
        ),
    ),
    operations=("receipt",),
    bills=True,
    fields=BILLED,
)
