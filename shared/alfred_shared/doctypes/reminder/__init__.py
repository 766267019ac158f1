"""The reminder to pay an invoice."""

from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import BILLED

TYPE = DocumentType(
    name="reminder",
    label="a reminder",
    titles=(
        "{|payment|first|second|third|final|friendly} reminder",
        "{overdue|past due|dunning|final|late payment} {notice|letter}",
        "{overdue|past due|unpaid} invoice",
        "{final demand|demand for payment|erste mahnung|zweite mahnung|mise en demeure}",
        (
            "{mahnung|letzte mahnung|zahlungserinnerung|relance|lettre de relance|"
            "rappel de paiement|aanmaning|herinnering|betalingsherinnering|"
            "sollecito di pagamento|recordatorio de pago|wezwanie do zapłaty}"
        ),
        "{upomínka|aviso de cobrança|påminnelse|betalningspåminnelse|purring|rykker}",
    ),
    operations=("reminder",),
    cites_invoice=True,
    fields=BILLED,
)
