"""The tokeniser for intents."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from alfred_shared.values.currencies import CURRENCY_PATTERN
from alfred_shared.values.dates import find_dates

QUOTED = (
    r"""\"[^"]*"|[„“”][^„“”]*[“”]|[„“][^"„]*"|„[^„]*„(?!\w)|,,[^"“”]*["“”]"""
    r"|«[^«»]*»|»[^«»]*«|‹[^‹›]*›|›[^‹›]*‹"
    r"|(?<!\w)['‘‚`][^'‘’`]*['‘’`](?!\w)"
)
# A lower-case `sek` is German for seconds.
_CURRENCY = rf"(?:(?!sek)(?i:{CURRENCY_PATTERN}|cents?\b))"
_NUMBER = r"\d(?:[\d.,']{0,40}\d)?"
_SIGN = r"(?:[$&+^~|\\]|(?<=\w)#(?!\d))"
_PATTERNS = {
    "quote": QUOTED,
    "email": r"\w[\w.+'-]{0,63}@[\w-]+(?:\.[\w-]+)+",
    "url": r"https?://\S*[^\s.,;?!]",
    "file": r"[\w./-]{0,200}\w\.(?:pdf|png|jpe?g|csv|txt|md|json|ya?ml|xml|zip|docx?|xlsx?|html"
    r"|js|py)\b",
    "domain": r"[a-z][\w-]{1,63}(?:\.[a-z][a-z0-9-]+)+\b",
    "phone": r"\+\d(?:[\d /-]|\(\d{1,5}\)){5,20}\d",
    "percent": rf"(?<![\w.,-])-?{_NUMBER}(?=\s?%)",
    "amount": rf"-?{_CURRENCY}\s?-?{_NUMBER}(?!\w)|(?<![\w.,-])-?{_NUMBER}\s?{_CURRENCY}",
    # A sign is part of its value: `C&A`, `UTC+2`, `/srv/files`, `>20`.
    "signed": rf"(?:\w[\w.-]{{0,40}}{_SIGN}|{_SIGN}(?=\w)|(?<![\w/])/(?=\w)|(?<!\S)\.(?=\w))"
    rf"(?:\w|{_SIGN}|[./@!*%-]+(?=\w)|!)*|(?<![-=\w])[<>≤≥≠±]=? ?{_NUMBER}|\d+-(?!\S)",
    # A time of day, or a part of a date.
    "time": r"\d\d?\.(?:0?[1-9]|1[0-2])\.(?= +[a-zäöü])|\d\d?:\d\d|\d\d?(?:st|nd|rd|th|am|pm)\b"
    r"|(?:(?:19|20)\d\d|Q[1-4])(?![\w/-]|[.,]\w)",
    "decimal": r"(?<![\w.,/-])-?\d[\d.,']*[.,]\d+(?![\w/-]|[.,]\d)",
    "id": r"(?!(?i:nr|no)\.)#?(?:(?<!\w)-)?(?=[\w/.-]{0,80}\d)\w(?:[\w/.-]*\w)?|[#@][\w-]+"
    r"|[\w-]{1,80}(?:/[\w-]+)+|[A-Z]+(?:_[A-Z]+){1,20}\b|[a-z]{2,5}_(?=\w*[A-Z])\w+",
    "slug": r"[a-z]{3,}(?:[-_][a-z]{3,})+\b",
    "word": r"(?:[DLO]['’](?=[A-Z]))?(?:[^\W\d_][\u0300-\u036f]*)+",
    "break": r"[,.;:?!()\n]|\s[-–—]+\s|—",
}
_MINUS = re.compile(r"(?<!\S)[−–](?=[\d$€£])")
_TOKEN = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items())
"""Compiled on first use, to keep the import quick."""


class IntentToken(NamedTuple):
    kind: str
    """`date`, or a key of `_PATTERNS`."""
    text: str
    """As written: `intent[start:end]`."""
    start: int
    end: int


def tokenise(intent: str) -> Iterator[IntentToken]:
    """Yield the tokens from left to right. Every letter and digit is in exactly one."""
    date_ends = {start: end for start, end, _ in find_dates(intent)}
    pattern, end = re.compile(_TOKEN), 0
    with_minus = _MINUS.sub("-", intent)
    while found := pattern.search(with_minus, end):
        kind, (start, end) = found.lastgroup or "", found.span()
        if start in date_ends and kind not in ("email", "file"):
            kind, end = "date", date_ends[start]
        yield IntentToken(kind, intent[start:end], start, end)
