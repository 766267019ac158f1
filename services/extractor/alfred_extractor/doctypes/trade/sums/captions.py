"""What the caption of an amount says that the amount is."""

import re
from functools import lru_cache

from alfred_extractor.layout.vocabulary import CACHED_TEXTS, cues, says

SUMMING = frozenset({"total", "grand", "subtotal", "net", "gross", "tax", "due", "paid", "carried"})
SUMS = frozenset({"total", "grand", "subtotal"})
ONE_RATE_ONLY = 0.85
"""A row of a tax table without "total" in its caption may hold just a part."""
_NOT_OF_THIS_INVOICE = frozenset({"carried", "earlier", "count", "early_payment"})
_ZERO_IN_WORD = re.compile(r"(?<=[a-z])0(?=[a-z]{2})")
_WORD = re.compile(r"[a-z]{3,}")
# The cues that a rule needs, those that bar it, and what the amount then is. The first rule wins.
_RULES = [
    (frozenset(needs.split()), frozenset(bars.split()), means)
    for needs, bars, means in (
        *((cue, "", {}) for cue in sorted(_NOT_OF_THIS_INVOICE)),
        ("change", "grand", {"change": 1.0}),
        ("rounding", "grand", {"rounding": 1.0}),
        ("tax without", "", {"net": 0.85}),
        ("tax contained summed", "", {"tax": 0.8, "gross": 0.4}),
        ("tax contained", "", {"tax": 0.8}),
        ("tax including summed", "", {"gross": 0.85}),
        ("tax including", "", {"tax": 0.6, "gross": 0.45}),
        ("tax net", "", {"net": 0.6, "tax": 0.3}),
        ("tax gross", "", {"tax": 0.6, "gross": 0.5}),
        ("tax grand", "", {"tax": 0.6, "gross": 0.5}),
        ("tax summed", "", {"tax": 0.85}),
        ("tax", "", {"tax": 0.75}),
        ("discount", "including without due", {"discount": 1.0}),
        ("charge", "including without due", {"charge": 1.0}),
        ("due", "", {"due": 1.0, "gross": 0.7}),
        ("paid", "", {"paid": 1.0, "gross": 0.45}),
        ("subtotal gross", "", {"gross": 0.5, "net": 0.2}),
        ("subtotal", "", {"net": 0.6, "gross": 0.2}),
        ("gross", "", {"gross": 0.85}),
        ("net summed", "", {"net": 0.85, "gross": 0.3}),
        ("net", "", {"net": 0.85}),
        ("grand", "", {"gross": 0.82, "net": 0.2}),
        ("tendered", "", {"tendered": 1.0, "gross": 0.3}),
        ("total", "", {"gross": 0.65, "net": 0.3}),
    )
]


@lru_cache(maxsize=CACHED_TEXTS)
def cues_of(folded: str) -> frozenset[str]:
    return frozenset(cues("amount").matching(_ZERO_IN_WORD.sub("o", folded)))


def summing_share(folded: str) -> float:
    """The share of a caption's words that belong to sums: "Tax advice" is half a sum's caption."""
    words = _WORD.findall(folded)
    summing = sum(bool(cues_of(word)) or says("filler", word) for word in words)
    return summing / len(words) if words else 1.0


@lru_cache(maxsize=CACHED_TEXTS)
def meanings(said: frozenset[str]) -> dict[str, float]:
    """How strongly these cues speak for each kind of amount."""
    summed = {"summed"} if said & (SUMS | {"due", "gross"}) else set()
    cued = said | summed
    return next((means for needs, bars, means in _RULES if needs <= cued and not bars & cued), {})


def meanings_in_row(
    said: frozenset[str], headed: frozenset[str], *, last: bool
) -> dict[str, float]:
    """For one of several amounts after one caption, which then tells less than the heading."""
    if said & (_NOT_OF_THIS_INVOICE - {"count"}):
        return {}
    if headed and not ("tax" in said and headed <= SUMS):
        if headed <= SUMS and not last:
            return {"net": 0.5, "gross": 0.2}
        share = 1.0 if said & SUMS else ONE_RATE_ONLY
        return {kind: weight * share for kind, weight in meanings(headed).items()}
    if last:
        is_tax = "tax" in said and not said & {"including", "without", "gross"}
        return {"tax": 0.75} if is_tax else meanings(said)
    if "tax" in said and "including" not in said:
        return {"net": 0.4}
    if said & {"discount", "charge"}:
        return {}
    if said & SUMS:
        weaker = {kind: 0.6 * weight for kind, weight in meanings(said).items()}
        return weaker | {"net": 0.4, "tax": 0.3}
    return meanings(said)
