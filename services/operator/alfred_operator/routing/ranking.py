"""The operations that fit one step, found through an inverted index of their terms."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from alfred_operator.routing.evidence import Evidence, Examiner, log_odds
from alfred_operator.routing.intents import Step, Word
from alfred_operator.routing.lexicon import Term
from alfred_operator.routing.views import Terms, View

Usable = Callable[[View], bool]

_EXAMINED = 80
_NAMING = 0.7
"""A term with at least this weight is part of an operation's name."""
_COMMONEST = 0.25
"""The rarity of a term that every operation has."""
_ABSENT_KNOWN, _ABSENT_UNKNOWN = 0.7, 0.35
"""What a word that no operation has counts: more if the lexicon says that it means something."""
_ID_PREFIX = 0.7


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
    yield view.description, 0.45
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
        self._named_by = Counter(
            term for view in views for term in {*view.head, *view.title, *chain(*view.parents)}
        )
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
        examiner = Examiner(step, lambda term: self._rarity(self._named_by[term]))
        numbers = (number for number in sorted(sums) if usable(self._views[number]))
        total = sum(worth)
        examined = []
        for number in heapq.nlargest(_EXAMINED, numbers, key=lambda n: self._promise(n, sums)):
            has = sums[number]
            evidence = examiner.examine(self._views[number], has / total, math.log1p(has))
            examined.append((log_odds(evidence), number, evidence))
        examined.sort(key=lambda each: (-each[0], each[1]))
        all_odds = 1 + sum(math.exp(odds) for odds, _, _ in examined)
        return [
            Fit(
                self._views[number],
                evidence,
                odds,
                math.exp(odds) / all_odds,
                tuple(where.get(number, 0.0) for where in found),
            )
            for odds, number, evidence in examined
        ]

    def _promise(self, number: int, sums: dict[int, float]) -> float:
        """Among operations with the same words, the plainer ones are examined first."""
        return sums[number] - 0.02 * len(self._views[number].title)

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
        rarity = self._rarity(sum(weight >= best * _NAMING for weight in found.values()))
        return word.weight * rarity * (best if word.optional else max(best, 0.5))

    def _rarity(self, operations: int) -> float:
        # The floor keeps a small API's only resource from counting as noise.
        size = max(len(self._views), 100)
        return 1 - (1 - _COMMONEST) * math.log(max(operations, 1)) / math.log(size)


def _abbreviates(prefix: str, record: Terms) -> bool:
    words = " ".join(term.lemma for term in record).split()
    initials = "".join(word[0] for word in words)
    return prefix == initials or (len(words) == 1 and words[0].startswith(prefix))
