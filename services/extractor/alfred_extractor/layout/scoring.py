"""Weighing the evidence for a value, and turning the best guess into a field."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from alfred_extractor.layout.spans import Span, source_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import MISSING, Field

SURE = 0.8
"""A score from here up is safe to book, unless a rival comes close."""
PLAUSIBLE = 0.4
"""A score below this is a weak guess, and the field is missing."""
CLEAR_LEAD = 0.15
REPEATED = 0.05
LEGIBLE = 0.97
"""OCR confidence below which characters need a check digit or a sum to vouch for them."""
AS_DIGITS = str.maketrans("OIlSB", "01158")
"""The letters that OCR takes for digits."""
_LOOKALIKE = re.compile(r"\d[OoIl]+(?![a-z])|(?<![A-Za-z])[OoIl]+\d|[A-Z][OI]\d|[A-Z]0[A-Z]")
HARD_TO_READ = "The scan is hard to read here."


@dataclass(slots=True)
class Guess:
    value: Json
    score: float
    spans: Sequence[Span]
    doubt: str | None = None
    """Keeps the value uncertain whatever its score."""
    verified: bool = False
    """A check digit or a sum shows that the characters were read correctly."""
    remark: str | None = None


def best_of(guesses: Iterable[Guess]) -> Guess | None:
    """The best-supported value. It is in doubt if another is supported nearly as well."""
    by_value: dict[str, list[Guess]] = {}
    for guess in guesses:
        by_value.setdefault(str(guess.value).casefold(), []).append(guess)
    ranked = sorted(map(_merged, by_value.values()), key=lambda guess: -guess.score)
    if not ranked or ranked[0].score < PLAUSIBLE:
        return None
    best = ranked[0]
    if len(ranked) > 1 and best.score - ranked[1].score < CLEAR_LEAD:
        best.doubt = best.doubt or "The document offers another value that fits nearly as well."
    return best


def _merged(same: list[Guess]) -> Guess:
    best = max(same, key=lambda guess: (guess.score, guess.doubt is None))
    repeated = len({id(guess.spans[0].row) for guess in same if guess.spans}) > 1
    return replace(best, score=best.score + REPEATED * repeated)


def to_field(guess: Guess | None) -> Field:
    if guess is None or guess.score < PLAUSIBLE:
        return MISSING
    doubt = guess.doubt
    if not doubt and guess.score < SURE:
        doubt = "No clear label or other evidence on the page confirms this value."
    if not doubt and not guess.verified and any(s.legibility < LEGIBLE for s in guess.spans):
        doubt = HARD_TO_READ
    scanned = any(span.row.page.ocr for span in guess.spans)
    if not doubt and scanned and not guess.verified and _LOOKALIKE.search(str(guess.value)):
        doubt = "On a scan, a letter among these digits may be a digit, or the reverse."
    return Field(
        value=guess.value,
        confidence=round(min(guess.score, SURE - 0.1 if doubt else 0.99), 2),
        status="uncertain" if doubt else "confident",
        source=source_of(guess.spans) if guess.spans else None,
        stage="ocr" if scanned else "layout",
        note=doubt or guess.remark,
    )
