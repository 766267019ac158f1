"""Terms of payment."""

import re

from alfred_shared.text.normalise import plain

MAX_CHARACTERS = 500
_PERIOD = re.compile(
    r"\b(\d{1,3}) ?(?:(?:kalender|calendar )?(?:days?|tagen?|tg|jours?|dagen|giorni|gg|dias|dni)"
    r"|(weeks?|wochen?))\b"
    r"|\b(?:net|netto) ?(\d{1,3})\b(?! ?(?:days?|tagen?|tg|jours?|dagen|weeks?|wochen?)\b)"
)
_AT_ONCE = re.compile(
    r"\b(sofort( nach (rechnungs)?erhalt)?|immediate(ly)?|(on|upon) receipt|comptant|direct$"
    r"|(bei|nach) (rechnungs)?erhalt|(a|des) reception|direct (te )?(betalen|voldoen))\b"
)
_FROM_INVOICE_DATE = re.compile(
    r"\b(after|from|nach|ab|seit|na|vanaf|apres|a compter de|a partir de) (the |dem |de |la )?"
    r"((the )?invoice( date)?|date of (the |this )?(invoice|issue)|issue date|invoicing"
    r"|(rechnungs|beleg|ausstellungs)datum|rechnungsstellung|factuurdatum"
    r"|date (de (la )?factur(e|ation)|d emission))\b"
    r"|\b(dalla |desde (la )?)?(data (della )?fattura|fecha (de )?factura|df|od daty wystawienia)\b"
)
_DISCOUNT = re.compile(r"\b(skonto|discount|escompte|korting|sconto|descuento)\b")
_WITHOUT_DISCOUNT = re.compile(
    r"\b(ohne|kein|no|without|sans|pas d|zonder) (skonto|discount|escompte|korting|deductions?"
    r"|(jeden )?abzug|abzuege)"
)
_DISCOUNT_CODE = re.compile(r"#(SKONTO|VERZUG)#\S*#")
"""XRechnung's coded line for a cash discount or for interest, beside the terms in words."""
_IN_FULL = re.compile(r"\b(net|netto)\b")
# Any other word may name another start ("after delivery") or way to count ("working days").
_NEUTRAL = (
    r"\d+|net|netto|payments?|payable|pay|paid|terms?|due|with(in)?|in|is|are|be|to|the|this|of"
    r"|please|full|total|amount|balance|invoice|date|strictly|must|by|bank|transfer|our|account"
    r"|if|or|otherwise|cash|zahlbar|zahlung(sziel|sfrist|sbedingung(en)?)?|ziel|faellig|innerhalb"
    r"|binnen|von|rein|bitte|ueberweisen|zahlen|sie|de[nr]|die|(rechnungs|gesamt)?betrag|rechnung"
    r"|ist|zur?|auf|unser|konto|per|ueberweisung|mit|bei|oder|sonst|abzueglich|bis|zum|spaetestens"
    r"|paiement|reglement|conditions?|echeance|a|sous|dans|les|de|par|virement|nets|facture"
    r"|betaling(stermijn)?|betalen|voldoen|te|graag|gelieve|factuur"
    r"|pagamento|bonifico|bancario|entro|pago|transferencia|przelew|termin"
)


def payment_days(text: str) -> int | None:
    """Return the days from the invoice date until the full amount is due.

    Return None unless every word is known to leave the invoice date as the start.
    """
    text = _DISCOUNT_CODE.sub(" ", text)
    words = _WITHOUT_DISCOUNT.sub("net", plain(text[:MAX_CHARACTERS]))
    if text.strip().isdecimal() and len(words) <= 3:
        return int(words)
    periods = {int(m[1] or m[3]) * (7 if m[2] else 1) for m in _PERIOD.finditer(words)}
    rest = _DISCOUNT.sub("", _FROM_INVOICE_DATE.sub("", _PERIOD.sub("", words)))
    rest = rest if periods else _AT_ONCE.sub("", rest)
    if len(text) > MAX_CHARACTERS or not all(re.fullmatch(_NEUTRAL, w) for w in rest.split()):
        return None
    if _DISCOUNT.search(words):
        return max(periods) if len(periods) > 1 and _IN_FULL.search(words) else None
    if periods:
        return periods.pop() if len(periods) == 1 else None
    return 0 if _AT_ONCE.search(words) and not re.search(r"\d", words) else None
