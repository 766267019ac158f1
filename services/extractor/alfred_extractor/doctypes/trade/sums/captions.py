"""What the caption of an amount says that the amount is."""

import re
from functools import lru_cache
from typing import NamedTuple

from alfred_extractor.layout.vocabulary import CACHED_TEXTS, cues, says

SUMMING = frozenset({"total", "grand", "subtotal", "net", "gross", "tax", "due", "paid", "carried"})
SUMS = frozenset({"total", "grand", "subtotal"})
EXTRAS = ("discount", "charge", "outlay")
"""What leads from the items to the total. An outlay is passed on, most often without tax."""
_NOT_OF_THIS_INVOICE = frozenset({"carried", "earlier", "count", "early_payment", "conditional"})
_ZERO_IN_WORD = re.compile(r"(?<=[a-z])0(?=[a-z]{2})")
_WORD = re.compile(r"[a-z]{3,}")


class Caption(NamedTuple):
    """A class of captions. Its name is a feature of the amounts that it heads."""

    name: str
    names: frozenset[str] = frozenset()
    """The kinds of amount that it names outright."""
    allows: frozenset[str] = frozenset()
    """The kinds that such an amount may also be, if arithmetic says so."""

    def weakened(self, name: str, *more: str) -> "Caption":
        return Caption(name, allows=self.names.union(self.allows, more))


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


UNKNOWN, UNRELATED, EARLIER = Caption("unknown"), Caption("unrelated"), Caption("earlier")
# The cues that a class needs, those that bar it, what it names and what it allows. The first wins.
_CLASSES = [
    (_words(needs), _words(bars), Caption(needs.replace(" ", "_"), _words(names), _words(allows)))
    for needs, bars, names, allows in (
        ("change", "grand", "change", ""),
        ("rounding", "grand", "rounding", ""),
        ("withheld", "without including", "withheld", ""),
        ("outlay summed", "grand due gross including paid", "outlay", "gross net"),
        ("outlay charge", "summed including paid discount", "outlay charge", ""),
        ("outlay", "summed including paid discount", "outlay", ""),
        ("tax without", "", "net", ""),
        ("tax contained summed", "", "tax", "gross"),
        ("tax contained", "", "tax", ""),
        ("tax including summed", "", "gross", ""),
        ("tax including", "", "tax", "gross"),
        ("tax net", "", "net", "tax"),
        ("tax gross", "", "tax", "gross"),
        ("tax grand", "", "tax", "gross"),
        ("tax summed", "", "tax", ""),
        ("tax", "", "tax", ""),
        ("discount", "including without due", "discount", ""),
        ("charge", "including without due", "charge", ""),
        ("due", "", "due gross", ""),
        ("paid", "", "paid", "gross"),
        ("subtotal gross", "", "", "gross net"),
        ("subtotal", "", "net", "gross"),
        ("gross", "", "gross", ""),
        ("net summed", "", "net", "gross"),
        ("net", "", "net", ""),
        ("grand", "", "gross", "net"),
        ("tendered", "", "tendered", "gross"),
        ("total", "", "gross", "net"),
    )
]


@lru_cache(maxsize=CACHED_TEXTS)
def cues_of(folded: str) -> frozenset[str]:
    return frozenset(cues("amount").matching(_ZERO_IN_WORD.sub("o", folded)))


def summing_share(folded: str) -> float:
    """Return the share of a caption's words that belong to sums: a half for "Tax advice"."""
    words = _WORD.findall(folded)
    summing = sum(bool(cues_of(word) - {"outlay"}) or says("filler", word) for word in words)
    return summing / len(words) if words else 1.0


@lru_cache(maxsize=CACHED_TEXTS)
def classify(said: frozenset[str]) -> Caption:
    """Return the class of a caption with these cues."""
    if said & _NOT_OF_THIS_INVOICE:
        return EARLIER if "earlier" in said else UNRELATED
    cued = said | {"summed"} if said & (SUMS | {"due", "gross"}) else said
    return next((c for needs, bars, c in _CLASSES if needs <= cued and not bars & cued), UNKNOWN)


def classify_in_row(said: frozenset[str], headed: frozenset[str], *, last: bool) -> Caption:
    """Return the class for one of several amounts after one caption, by its column's heading."""
    if said & (_NOT_OF_THIS_INVOICE - {"count"}):
        return UNRELATED
    if said in ({"paid"}, {"due"}) and headed & {"net", "tax", "gross"}:
        return classify(said) if last else UNRELATED  # The parts of a payment or of the rest.
    if headed and not ("tax" in said and headed <= SUMS):
        if headed <= SUMS and not last:
            return Caption("leads_row", allows=_words("net gross"))
        return classify(headed)
    if last:
        is_tax = "tax" in said and not said & {"including", "without", "gross"}
        return classify(_words("tax") if is_tax else said)
    if "tax" in said and "including" not in said:
        return Caption("tax_base", allows=_words("net"))
    if said.intersection(EXTRAS):
        return UNKNOWN
    return classify(said).weakened("leads_row", "net", "tax") if said & SUMS else classify(said)
