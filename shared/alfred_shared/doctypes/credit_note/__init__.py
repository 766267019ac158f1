"""The credit note, which takes back all or part of an invoice."""

from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import BILLED

_CODES = ("381", "81", "83", "261", "262", "296", "308", "396", "420", "458", "502", "503", "532")

TYPE = DocumentType(
    name="credit_note",
    label="a credit note",
    titles=(
        (
            "{credit note|credit memo|credit memorandum|credit invoice|gutschrift|gutschrifts|"
            "avoir|creditnota|creditfactuur|stornorechnung|stornorechnungs|rechnungskorrektur|"
            "korrekturrechnung|note de crédit}"
        ),
        (
            "{facture d avoir|storno|stornobeleg|stornierung|refund|refund receipt|nota de crédito|"
            "nota di credito|factura rectificativa|nota de abono|faktura korygująca|"
            "kaufmännische gutschrift|cancellation invoice}"
        ),
        "{dobropis|opravný daňový doklad|kreditfaktura|kreditnota}",
    ),
    operations=("credit",),
    codes=_CODES,
    series="credit_note",
    cites_invoice=True,
    fields=BILLED,
)
