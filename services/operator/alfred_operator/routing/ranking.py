"""Ranks operations for one task, through an inverted index of their terms."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from alfred_operator.routing.features import (
    FeatureExtractor,
    Features,
    Overlap,
    TermRarity,
    log_odds,
)
from alfred_operator.routing.intents import Task, TaskWord
from alfred_operator.routing.operation_terms import OperationView, SearchTerms, abbreviates
from alfred_shared.text.lexicon import SearchTerm, search_terms

Usable = Callable[[OperationView], bool]

_EXAMINED = 80
_NAMING = 0.7
"""A term with at least this weight is part of an operation's name."""
_TRACE = 0.45
"""The weight of a term in a description."""
_MOST_UNEXPLAINED = 2.0
"""The cap on unmatched words. Any more are taken as background to the request."""
_ABSENT_KNOWN, _ABSENT_UNKNOWN = 0.7, 0.35
"""The weight of a word that no operation has: higher if the lexicon knows it."""
_ID_PREFIX = 0.7
_TWO_PART_ID = re.compile(r"(\w+)/\{[^/]*\}/\{")
_PER_TITLE_TERM = 0.02
_LEAST_WORTH = 0.5
"""The least weight of a word that the API mentions only in passing."""


@dataclass(frozen=True)
class Hit:
    view: OperationView
    features: Features
    log_odds: float
    probability: float
    """The softmax over the examined operations and "no operation fits"."""
    found: tuple[float, ...]
    """How well it matches each of the task's words."""


def _weighted(view: OperationView) -> Iterator[tuple[SearchTerms, float]]:
    """Yield each part of an operation with its weight, the lowest first."""
    yield view.description, _TRACE
    yield view.fields, 0.5
    yield view.labels, 0.75
    yield tuple(chain(view.qualifiers, *view.parents)), 0.9
    yield view.title, 0.9
    yield view.head, 1.0


class Ranker:
    def __init__(self, views: Sequence[OperationView]) -> None:
        self._views = views
        self._postings: dict[SearchTerm, dict[int, float]] = defaultdict(dict)
        for number, view in enumerate(views):
            for terms, weight in _weighted(view):
                for term in terms:
                    self._postings[term][number] = weight
        self._terms: dict[str, list[SearchTerm]] = defaultdict(list)
        for term in self._postings:
            for key in term.keys:
                self._terms[key].append(term)
        self._rarity = TermRarity(views)
        self._records = {record for view in views for record in view.needs if record}
        paths = (_TWO_PART_ID.search(view.operation.path) for view in views)
        owned = Counter(found[1] for found in paths if found).most_common(1)
        self._owned = search_terms(owned[0][0])[-1:] if owned else ()
        """The kind of record that an id of two parts names."""

    def with_id_hints(self, task: Task) -> Task:
        """Add the records that id prefixes suggest: an invoice for `INV-7`, if the API has any."""
        hints = []
        for prefix in dict.fromkeys(task.id_prefixes):
            records = [record for record in self._records if abbreviates(prefix, record)]
            if keys := {term.lemma: 1.0 for record in records for term in record}:
                hints.append(TaskWord(SearchTerm(prefix, keys, keys), _ID_PREFIX, optional=True))
        said = {key for word in task.words for key in word.term.keys}
        owned = (term for term in self._owned if task.has_path and said.isdisjoint(term.keys))
        hints += [TaskWord(term, _ID_PREFIX, optional=True) for term in owned]
        numbered = (*task.numbered, *(hint.term for hint in hints))
        containers = (*task.containers, *(self._owned if task.in_path else ()))
        return replace(task, words=(*task.words, *hints), numbered=numbered, containers=containers)

    def rank(self, task: Task, usable: Usable) -> list[Hit]:
        """Return the usable operations that match the task, the best first."""
        found = [self._find(word.term) for word in task.words]
        worth = [self._worth(word, where) for word, where in zip(task.words, found, strict=True)]
        sums: dict[int, float] = defaultdict(float)
        for where, value in zip(found, worth, strict=True):
            for number, weight in where.items():
                sums[number] += value * weight
        extractor = FeatureExtractor(task, self._rarity)
        numbers = (number for number in sorted(sums) if usable(self._views[number]))
        best = [max(where.values(), default=0.0) for where in found]
        examined = []
        for number in heapq.nlargest(_EXAMINED, numbers, key=lambda n: self._first_score(n, sums)):
            has = tuple(where.get(number, 0.0) for where in found)
            features = extractor.features_of(
                self._views[number], _overlap(task.words, worth, has, best)
            )
            examined.append((log_odds(features), number, features, has))
        examined.sort(key=lambda each: (-each[0], each[1]))
        all_odds = 1 + sum(math.exp(odds) for odds, *_ in examined)
        return [
            Hit(self._views[number], features, odds, math.exp(odds) / all_odds, has)
            for odds, number, features, has in examined
        ]

    def _first_score(self, number: int, sums: dict[int, float]) -> float:
        """Return a cheap first score. Among equal matches, shorter titles come first."""
        return sums[number] - _PER_TITLE_TERM * len(self._views[number].title)

    def _find(self, term: SearchTerm) -> dict[int, float]:
        found: dict[int, float] = {}
        for other in {other for key in term.query_keys for other in self._terms.get(key, ())}:
            likeness = term.likeness(other)
            for number, weight in self._postings[other].items():
                if likeness * weight > found.get(number, 0.0):
                    found[number] = likeness * weight
        return found

    def _worth(self, word: TaskWord, found: dict[int, float]) -> float:
        if not found:
            absent = _ABSENT_KNOWN if word.term.known else _ABSENT_UNKNOWN
            return 0.0 if word.optional else word.weight * absent
        best = max(found.values())
        named = sum(weight >= best * _NAMING for weight in found.values())
        rarity = self._rarity.rarity_among(named)
        return word.weight * rarity * (best if word.optional else max(best, _LEAST_WORTH))


def _overlap(
    words: Sequence[TaskWord], worth: Sequence[float], has: Sequence[float], best: Sequence[float]
) -> Overlap:
    """Return the overlap from each word's weight, its match here and its best match anywhere."""
    mass = sum(a * b for a, b in zip(worth, has, strict=True))
    needed = [each for each in zip(words, has, best, strict=True) if not each[0].optional]
    unexplained = sum(word.weight * max(0.0, 1 - own / _TRACE) for word, own, _ in needed)
    return Overlap(
        share=mass / sum(worth),
        mass=math.log1p(mass),
        overlooked=max((word.weight * (top - own) for word, own, top in needed), default=0.0),
        unexplained=min(_MOST_UNEXPLAINED, unexplained),
    )
