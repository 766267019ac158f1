"""The quote."""

from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import BILLED

TYPE = DocumentType(
    name="quote",
    label="a quote",
    titles=(
        "{quote|quotation|estimate|angebot|kostenvoranschlag|devis|offerte}",
        "{preventivo|presupuesto|oferta cenowa|cenová nabídka|orçamento|offert|tilbud}",
    ),
    operations=("quote",),
    codes=("310",),
    cited=True,
    fields=BILLED,
)
