"""The statement of an account, or of the invoices that a payment settles."""

from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import BILLED

TYPE = DocumentType(
    name="statement",
    label="a statement",
    titles=(
        "{|account|customer|activity|outstanding} statement",
        "{statement of account|open items|remittance advice|relevé de compte|rekeningoverzicht}",
        "{kontoauszug|offene posten|offene posten liste|saldenbestätigung|zahlungsavis}",
        "{estratto conto|extracto de cuenta}",
    ),
    operations=("statement",),
    codes=("481", "493"),
    cited=True,
    fields=BILLED,
)
