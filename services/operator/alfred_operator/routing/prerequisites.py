"""Finds the reads that yield the ids which another operation needs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from alfred_operator.routing.intents import Task
from alfred_operator.routing.operation_terms import OperationView, SearchTerms
from alfred_operator.routing.ranking import Hit

# How likely each way to an id is, when the intent gives none.
_SEARCH, _GENERAL_SEARCH, _LIST, _OWN_PROFILE, _DETAILS = 0.8, 0.6, 0.3, 0.5, 0.12
_UNNAMED = 0.4
"""A search is less likely where the intent has no name to search for."""
_ANY_SEARCH = 0.12
"""A name may be of another kind of record than the one asked about. Shared among the searches."""
_BY_NAME = ("search", "find", "lookup", "look up", "suchen", "suche")
_FOUND = 0.7
_DONE = 0.2
"""The weight that a word keeps once an operation has matched it."""


def remainder(task: Task, hit: Hit) -> Task:
    """Return the task that is left after `hit`: "the director" of "a photo of the director"."""
    words = tuple(
        replace(word, weight=word.weight * _DONE) if found >= _FOUND else word
        for word, found in zip(task.words, hit.found, strict=True)
    )
    return replace(task, words=words, focus=(), verb=None, actions={"read": 1.0}, many=False)


def takes_named(task: Task, view: OperationView) -> bool:
    """Return whether its first id is of a record that the task names: "Jane's latest order"."""
    records = (term for record in view.needs[:1] for term in record)
    return any(called.likeness(record) >= _FOUND for record in records for called in task.called)


class Prerequisites:
    def __init__(self, views: Sequence[OperationView]) -> None:
        self._by_record: dict[str, list[tuple[OperationView, float]]] = defaultdict(list)
        self._general: list[OperationView] = []
        self._searches: list[OperationView] = []
        for view in views:
            if "read" in view.kinds and not view.operation.deprecated:
                self._add(view)

    def of(self, view: OperationView, task: Task) -> Iterator[tuple[OperationView, float]]:
        """Yield the reads that `view` may depend on, each with the probability that it does."""
        if task.has_id and not task.has_name:
            return
        named = 1.0 if task.has_name else _UNNAMED
        for record in view.needs:
            for source, probability in self._by_record.get(_key(record), ()):
                if source is not view and _keys(source.parents) <= _keys(view.parents):
                    yield source, probability * (named if source.searches else 1.0)
        for search in self._searches if task.has_name and not view.operation.write else ():
            yield search, _ANY_SEARCH / len(self._searches)
        for search in self._general if view.needs or view.operation.write else ():
            yield search, _GENERAL_SEARCH * named

    def _add(self, view: OperationView) -> None:
        record = tuple(term for term in view.head if "search" not in term.concepts)
        if view.item:
            self._by_record[_key(record)].append((view, _DETAILS))
        elif view.searches and not (record or view.qualifiers or view.parents):
            self._general.append(view)
        elif view.searches:
            names = {term.lemma for term in (*view.head, *view.qualifiers, *view.verbs)}
            probability = _LIST if names.isdisjoint(_BY_NAME) else _SEARCH
            self._by_record[_key(record or view.qualifiers[-1:])].append((view, probability))
            self._searches += [view] if probability == _SEARCH and not view.parents else []
        elif record and all("me" in term.concepts for term in record):
            self._by_record["user"].append((view, _OWN_PROFILE))
        elif all("me" in term.concepts for term in view.qualifiers):
            self._by_record[_key(record)].append((view, _LIST))


def _key(record: SearchTerms) -> str:
    """Return a key for a kind of record, the same for `repos` and `repositories`."""
    return " ".join(
        term.lemma if term.lemma in term.concepts else min(term.concepts, default=term.lemma)
        for term in record
    )


def _keys(records: Sequence[SearchTerms]) -> set[str]:
    return set(map(_key, records))
