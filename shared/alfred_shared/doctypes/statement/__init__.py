"""The statement of an account, or of the invoices that a payment settles."""

from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import BILLED

TYPE = DocumentType(
    name="statement",
    label="a statement",
    titles=(
        "{statement of account|account statement|kontoauszug|remittance advice}",
        "{estratto conto|extracto de cuenta}",
    ),
    operations=("statement",),
    codes=("481", "493"),
    cited=True,
    fields=BILLED,
)
