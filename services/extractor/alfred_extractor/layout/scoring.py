"""Gives each guess a probability from its features, and turns the best one into a field."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from math import exp
from pathlib import Path
from typing import NamedTuple

from alfred_extractor.layout.lookalikes import mixes_lookalikes
from alfred_extractor.layout.spans import Span, source_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import MISSING, Field

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
SURE = 0.9
"""The probability from which a value is confident."""
MOST_IF_VETOED, MOST = 0.7, 0.99
LEGIBLE = 0.97
"""OCR confidence below which characters need a check digit or a sum to vouch for them."""
HARD_TO_READ = "The scan is hard to read here."
_HAS_RIVAL = "The document offers another value that fits nearly as well."
_UNCONFIRMED = "No clear label or other evidence on the page confirms this value."


@dataclass(slots=True)
class Guess:
    """A candidate for a field's value."""

    value: Json
    features: Sequence[str]
    """What speaks for and against it. A feature that is listed twice counts twice."""
    spans: Sequence[Span]
    doubt: str | None = None
    """A veto: why the value is uncertain whatever its probability."""
    verified: bool = False
    """A check digit or a sum shows that the characters were read correctly."""
    remark: str | None = None
    probability: float = 0.0
    has_rival: bool = False

    @property
    def is_sure(self) -> bool:
        return self.probability >= SURE and not self.doubt


class Ranking(NamedTuple):
    """One decision of the reader, as `recording` collects it."""

    scorer: str
    subject: str
    printings: list[list[Guess]]
    """The guesses, grouped by value."""
    ranked: list[Guess]


_recorded: ContextVar[list[Ranking] | None] = ContextVar("rankings", default=None)


@contextmanager
def recording() -> Iterator[list[Ranking]]:
    """Yield a list that collects each ranking made in the block."""
    rankings: list[Ranking] = []
    token = _recorded.set(rankings)
    try:
        yield rankings
    finally:
        _recorded.reset(token)


@cache
def weights() -> dict[str, dict[str, float]]:
    """Return each scorer's weights by feature. `python -m evals.fit_reader` fits them."""
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))


def present(**features: object) -> list[str]:
    """Return the names of the arguments that are true."""
    return [name for name, holds in features.items() if holds]


def rank(scorer: str, guesses: Iterable[Guess], subject: str = "") -> list[Guess]:
    """Return the best guess of each value with its probability, the likeliest first.

    A guess scores the sum of its features' weights. The probabilities are the softmax of the
    scores and of a zero that stands for "none of these". `subject` names the field that is read.
    """
    by_value: dict[str, list[Guess]] = {}
    for guess in guesses:
        by_value.setdefault(str(guess.value).casefold(), []).append(guess)
    if not by_value:
        return []
    printings = [_described(same) for same in by_value.values()]
    weight, none = weights()[scorer].get, repeat(0.0)

    def merit(guess: Guess) -> tuple[float, bool]:
        return sum(map(weight, guess.features, none)), guess.doubt is None

    best = [max(same, key=merit) if len(same) > 1 else same[0] for same in printings]
    scores = [merit(guess)[0] for guess in best]
    top = max([0.0, *scores])
    total = exp(-top) + sum(exp(each - top) for each in scores)
    for guess, each in zip(best, scores, strict=True):
        guess.probability = exp(each - top) / total
    best.sort(key=lambda guess: -guess.probability)
    if (rankings := _recorded.get()) is not None:
        rankings.append(Ranking(scorer, subject or scorer, printings, best))
    return best


def _described(same: list[Guess]) -> list[Guess]:
    """Return copies of one value's guesses, with the features that every scorer has."""
    spans = [guess.spans[0] for guess in same if guess.spans]
    repeated = any(span.row is not spans[0].row for span in spans)
    common = present(bias=True, repeated=repeated, scanned=spans and spans[0].scanned)
    return [
        Guess(g.value, [*g.features, *common], g.spans, g.doubt, g.verified, g.remark) for g in same
    ]


def choose(
    scorer: str, guesses: Iterable[Guess], subject: str = "", *, odds: float = 1
) -> Guess | None:
    """Return the likeliest guess, unless "none of these" is more than `odds` times as likely."""
    ranked = rank(scorer, guesses, subject)
    none = 1 - sum(guess.probability for guess in ranked)
    if not ranked or odds * ranked[0].probability < none:
        return None
    ranked[0].has_rival = len(ranked) > 1 and ranked[1].probability > none
    return ranked[0]


def sure_guess(value: Json, spans: Sequence[Span], *, verified: bool = True) -> Guess:
    """Return a guess that a plain rule gives, with no rival to score it against."""
    return Guess(value, (), spans, verified=verified, probability=SURE)


def to_field(guess: Guess | None) -> Field:
    if guess is None:
        return MISSING
    scanned = any(span.scanned for span in guess.spans)
    unchecked = () if guess.verified else guess.spans
    repeated = "repeated" in guess.features
    doubt = veto = guess.doubt or misreading(guess.value, unchecked, repeated=repeated)
    if not veto and guess.probability < SURE:
        doubt = _HAS_RIVAL if guess.has_rival else _UNCONFIRMED
    return Field(
        value=guess.value,
        confidence=round(min(guess.probability, MOST_IF_VETOED if veto else MOST), 2),
        status="uncertain" if doubt else "confident",
        source=source_of(guess.spans) if guess.spans else None,
        stage="ocr" if scanned else "layout",
        note=doubt or guess.remark,
    )


def is_vetoed(field: Field) -> bool:
    """Return whether a fact of the document speaks against the value, not only weak evidence."""
    is_read = field.status == "uncertain" and field.stage in ("layout", "ocr")
    return is_read and field.note not in (_HAS_RIVAL, _UNCONFIRMED, HARD_TO_READ)


def misreading(value: Json, spans: Sequence[Span], *, repeated: bool = False) -> str | None:
    """Return why OCR may have got a character wrong. It seldom misreads two printings alike."""
    if not repeated and any(span.legibility < LEGIBLE for span in spans):
        return HARD_TO_READ
    if any(span.scanned for span in spans) and mixes_lookalikes(str(value)):
        return "On a scan, a letter among these digits may be a digit, or the reverse."
    return None
