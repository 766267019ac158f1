"""What the caption of an amount says that the amount is."""

import re
from functools import lru_cache

from alfred_extractor.layout.vocabulary import CACHED_TEXTS, cues, says

SUMMING = frozenset({"total", "grand", "subtotal", "net", "gross", "tax", "due", "paid", "carried"})
_NOT_OF_THIS_INVOICE = frozenset({"carried", "earlier", "count", "early_payment"})
_WORD = re.compile(r"[a-z]{3,}")


@lru_cache(maxsize=CACHED_TEXTS)
def cues_of(folded: str) -> frozenset[str]:
    return frozenset(cues("amount").matching(folded))


def summing_share(folded: str) -> float:
    """The share of a caption's words that belong to sums: "Tax advice" is half a sum's caption."""
    words = _WORD.findall(folded)
    summing = sum(bool(cues_of(word)) or says("filler", word) for word in words)
    return summing / len(words) if words else 1.0


@lru_cache(maxsize=CACHED_TEXTS)
def meanings(said: frozenset[str]) -> dict[str, float]:
    """How strongly these cues speak for each kind of amount."""
    if said & _NOT_OF_THIS_INVOICE:
        return {}
    for kind in ("change", "rounding"):
        if kind in said and "grand" not in said:
            return {kind: 1.0}
    if "tax" in said:
        return _with_tax(said)
    if said & {"discount", "charge"} and not said & {"including", "without", "due"}:
        return {"discount" if "discount" in said else "charge": 1.0}
    if "due" in said:
        return {"due": 1.0, "gross": 0.7}
    if "paid" in said:
        return {"paid": 1.0, "gross": 0.45}
    if "subtotal" in said:
        return (
            {"subtotal": 1.0, "net": 0.2, "gross": 0.5}
            if "gross" in said
            else {"subtotal": 1.0, "net": 0.6, "gross": 0.2}
        )
    if "gross" in said:
        return {"gross": 0.85}
    if "net" in said:
        return {"net": 0.85, "gross": 0.3 if said & {"total", "grand"} else 0.0}
    if "grand" in said:
        return {"gross": 0.82, "net": 0.2}
    if "tendered" in said:
        return {"tendered": 1.0, "gross": 0.3}
    return {"gross": 0.65, "net": 0.3, "subtotal": 0.5} if "total" in said else {}


def _with_tax(said: frozenset[str]) -> dict[str, float]:
    summed = bool(said & {"total", "grand", "subtotal", "due", "gross"})
    if "without" in said:
        return {"net": 0.85}
    if "contained" in said:
        return {"tax": 0.8, "gross": 0.4 if summed else 0.0}
    if "including" in said:
        return {"gross": 0.85} if summed else {"tax": 0.6, "gross": 0.45}
    if "net" in said:
        return {"net": 0.6, "tax": 0.3}
    if said & {"gross", "grand"}:
        return {"gross": 0.5, "tax": 0.6}
    return {"tax": 0.85 if summed else 0.75}
