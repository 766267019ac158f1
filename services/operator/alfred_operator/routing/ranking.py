"""The operations that fit one step, found through an inverted index of their terms."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from alfred_operator.routing.features import Evidence, Examiner, Overlap, Vocabulary, log_odds
from alfred_operator.routing.intents import Step, Word
from alfred_operator.routing.lexicon import Term
from alfred_operator.routing.operation_terms import Terms, View

Usable = Callable[[View], bool]

_EXAMINED = 80
_NAMING = 0.7
"""A term with at least this weight is part of an operation's name."""
_TRACE = 0.45
"""The weight of a term in a description."""
_MOST_UNEXPLAINED = 2.0
"""More words than this are a story around the request, and say no more against an operation."""
_ABSENT_KNOWN, _ABSENT_UNKNOWN = 0.7, 0.35
"""What a word that no operation has counts: more if the lexicon says that it means something."""
_ID_PREFIX = 0.7
_PER_TITLE_TERM = 0.02
_LEAST_WORTH = 0.5
"""Of a word that the API has only in passing."""


@dataclass(frozen=True)
class Fit:
    view: View
    evidence: Evidence
    log_odds: float
    chance: float
    """That it is the one, among these operations and none."""
    found: tuple[float, ...]
    """How well it has each of the step's words."""


def _weighted(view: View) -> Iterator[tuple[Terms, float]]:
    """The weakest first."""
    yield view.description, _TRACE
    yield view.fields, 0.5
    yield view.labels, 0.75
    yield tuple(chain(view.qualifiers, *view.parents)), 0.9
    yield view.title, 0.9
    yield view.head, 1.0


class Ranker:
    def __init__(self, views: Sequence[View]) -> None:
        self._views = views
        self._places: dict[Term, dict[int, float]] = defaultdict(dict)
        for number, view in enumerate(views):
            for terms, weight in _weighted(view):
                for term in terms:
                    self._places[term][number] = weight
        self._terms: dict[str, list[Term]] = defaultdict(list)
        for term in self._places:
            for key in term.keys:
                self._terms[key].append(term)
        self._vocabulary = Vocabulary(views)
        self._records = {record for view in views for record in view.needs if record}

    def with_id_hints(self, step: Step) -> Step:
        """`INV-7` speaks of an invoice and `po_7` of a purchase order, if the API has such ids."""
        hints = []
        for prefix in dict.fromkeys(step.id_prefixes):
            records = [record for record in self._records if _abbreviates(prefix, record)]
            if keys := {term.lemma: 1.0 for record in records for term in record}:
                hints.append(Word(Term(prefix, keys, keys), _ID_PREFIX, optional=True))
        numbered = (*step.numbered, *(hint.term for hint in hints))
        return replace(step, words=(*step.words, *hints), numbered=numbered)

    def rank(self, step: Step, usable: Usable) -> list[Fit]:
        """The best first."""
        found = [self._find(word.term) for word in step.words]
        worth = [self._worth(word, where) for word, where in zip(step.words, found, strict=True)]
        sums: dict[int, float] = defaultdict(float)
        for where, value in zip(found, worth, strict=True):
            for number, weight in where.items():
                sums[number] += value * weight
        examiner = Examiner(step, self._vocabulary)
        numbers = (number for number in sorted(sums) if usable(self._views[number]))
        best = [max(where.values(), default=0.0) for where in found]
        examined = []
        for number in heapq.nlargest(_EXAMINED, numbers, key=lambda n: self._promise(n, sums)):
            has = tuple(where.get(number, 0.0) for where in found)
            evidence = examiner.examine(self._views[number], _overlap(step.words, worth, has, best))
            examined.append((log_odds(evidence), number, evidence, has))
        examined.sort(key=lambda each: (-each[0], each[1]))
        all_odds = 1 + sum(math.exp(odds) for odds, *_ in examined)
        return [
            Fit(self._views[number], evidence, odds, math.exp(odds) / all_odds, has)
            for odds, number, evidence, has in examined
        ]

    def _promise(self, number: int, sums: dict[int, float]) -> float:
        """Among operations with the same words, the plainer ones are examined first."""
        return sums[number] - _PER_TITLE_TERM * len(self._views[number].title)

    def _find(self, term: Term) -> dict[int, float]:
        found: dict[int, float] = {}
        for other in {other for key in term.wide for other in self._terms.get(key, ())}:
            likeness = term.likeness(other)
            for number, weight in self._places[other].items():
                if likeness * weight > found.get(number, 0.0):
                    found[number] = likeness * weight
        return found

    def _worth(self, word: Word, found: dict[int, float]) -> float:
        if not found:
            absent = _ABSENT_KNOWN if word.term.known else _ABSENT_UNKNOWN
            return 0.0 if word.optional else word.weight * absent
        best = max(found.values())
        named = sum(weight >= best * _NAMING for weight in found.values())
        rarity = self._vocabulary.rarity_among(named)
        return word.weight * rarity * (best if word.optional else max(best, _LEAST_WORTH))


def _overlap(
    words: Sequence[Word], worth: Sequence[float], has: Sequence[float], best: Sequence[float]
) -> Overlap:
    """For each word: what it is worth, how well this operation has it, and how well any has."""
    mass = sum(a * b for a, b in zip(worth, has, strict=True))
    needed = [each for each in zip(words, has, best, strict=True) if not each[0].optional]
    unexplained = sum(word.weight * max(0.0, 1 - own / _TRACE) for word, own, _ in needed)
    return Overlap(
        share=mass / sum(worth),
        mass=math.log1p(mass),
        overlooked=max((word.weight * (top - own) for word, own, top in needed), default=0.0),
        unexplained=min(_MOST_UNEXPLAINED, unexplained),
    )


def _abbreviates(prefix: str, record: Terms) -> bool:
    words = " ".join(term.lemma for term in record).split()
    initials = "".join(word[0] for word in words)
    return prefix == initials or (len(words) == 1 and words[0].startswith(prefix))
