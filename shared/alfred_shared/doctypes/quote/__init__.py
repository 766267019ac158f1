"""The quote."""

from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import BILLED

TYPE = DocumentType(
    name="quote",
    label="a quote",
    titles=(
        "{|price|sales|cost} {quote|quotation|estimate|proposal}",
        "{angebot|preisangebot|kostenvoranschlag|kostenschätzung|devis|offerte|prijsopgave}",
        "{preventivo|presupuesto|oferta cenowa|cenová nabídka|orçamento|offert|tilbud}",
    ),
    operations=("quote",),
    codes=("310",),
    cited=True,
    fields=BILLED,
)
