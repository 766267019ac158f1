"""Terms of payment."""

import re

from alfred_shared.text.normalise import plain

_PERIOD = re.compile(
    r"\b(\d{1,3}) ?(?:(?:kalender|calendar )?(?:days?|tagen?|tg|jours?|dagen)|(weeks?|wochen?))\b"
    r"|\b(?:net|netto) ?(\d{1,3})\b"
)
_AT_ONCE = re.compile(
    r"\b(sofort|immediate(ly)?|(on|upon) receipt|(bei|nach) erhalt|a reception|comptant|direct)\b"
)
_DISCOUNT = re.compile(r"skonto|discount|escompte|korting")
_WITHOUT_DISCOUNT = re.compile(
    r"\b(ohne|kein|no|without|sans|pas d|zonder) (skonto|discount|escompte|korting)"
)
_IN_FULL = re.compile(r"\b(net|netto|ohne abzug)\b")
# The period does not start on the invoice's date, or skips days.
_OTHER_START = re.compile(
    r"end of|\beom\b|monatsende|fin de mois|einde|delivery|lieferung|livraison|wareneingang"
    r"|working|business|werktag|arbeitstag|ouvr"
)


def payment_days(text: str) -> int | None:
    """Days from the invoice's date until it is due in full. None if the terms do not say."""
    words = _WITHOUT_DISCOUNT.sub("net", plain(text[:500]))
    if _OTHER_START.search(words):
        return None
    if text.strip().isdecimal() and len(words) <= 3:
        return int(words)
    periods = {int(m[1] or m[3]) * (7 if m[2] else 1) for m in _PERIOD.finditer(words)}
    if _DISCOUNT.search(words):
        return max(periods) if len(periods) > 1 and _IN_FULL.search(words) else None
    if periods:
        return periods.pop() if len(periods) == 1 else None
    return 0 if _AT_ONCE.search(words) and not re.search(r"\d|debit", words) else None
