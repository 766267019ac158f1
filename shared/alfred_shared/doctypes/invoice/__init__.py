"""The invoice."""

from alfred_shared.doctypes import fields_of
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import BILLED

_CODES = ("380", "82", "218", "219", "331", "388", "393", "575", "780", "877")
"""The plain invoices. `trade.facts.VARIANTS` has the codes of the others."""

TYPE = DocumentType(
    name="invoice",
    label="an invoice",
    titles=(
        "{|tax|vat|sales|commercial|final|simplified tax|your|service|original} invoice",
        (
            "{|ihre|handels|schluss|teil|abschlags|anzahlungs|miet|beitrags|honorar|sammel|end|"
            "jahres|monats|hotel|dauer|kosten|gebühren|vergütungs|ausgangs|verkaufs|service|"
            "werkstatt|reparatur|waren|export|voraus|zwischen|einzel|online|ab|jahresab|schlussab|"
            "monatsab} rechnung"
        ),
        (
            "{rechnung und lieferschein|rechnung lieferschein|lieferschein und rechnung|"
            "lieferschein rechnung}"
        ),
        "{faktura vat|factura simplificada}",
        "fattura {elettronica|accompagnatoria|differita|immediata|di vendita}",
        "{|votre} facture {|d acompte|de solde}",
        "{|uw|kopie|verkoop|voorschot} factuur",
        "{fatura|fatura recibo|fatura simplificada|daňový doklad|faktura daňový doklad}",
        (
            "{faktura|factura|fattura|your bill|bill|fee note|debit note|liquidation|declaratie|"
            "honorarnote|note d honoraires}"
        ),
    ),
    operations=("invoice",),
    codes=_CODES,
    bills=True,
    fields=BILLED,
)


INVOICE_FIELDS = fields_of(TYPE)
"""What `alfred extract` reads unless told otherwise. It comes last, since it finds all types."""
