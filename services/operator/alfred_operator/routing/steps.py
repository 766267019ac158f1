"""Intents that take several calls: which operations yield the ids that another needs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from alfred_operator.routing.intents import Step
from alfred_operator.routing.operation_terms import Terms, View
from alfred_operator.routing.ranking import Fit

# How likely each way to an id is, when the intent gives none.
_SEARCH, _GENERAL_SEARCH, _LIST, _OWN_PROFILE, _DETAILS = 0.8, 0.6, 0.3, 0.5, 0.12
_UNNAMED = 0.4
"""A search is less likely where the intent has no name to search for."""
_ANY_SEARCH = 0.12
"""A name may be of another kind of record than the one asked about. Shared among the searches."""
_BY_NAME = ("search", "find", "lookup", "look up", "suchen", "suche")
_FOUND = 0.7
_DONE = 0.2
"""What a word still counts once an operation has answered it."""


def remainder(step: Step, fit: Fit) -> Step:
    """What is left to do after `fit`: "the director" of "a photo of the director"."""
    words = tuple(
        replace(word, weight=word.weight * _DONE) if found >= _FOUND else word
        for word, found in zip(step.words, fit.found, strict=True)
    )
    return replace(step, words=words, focus=(), verb=None, actions={"read": 1.0}, many=False)


def takes_named(step: Step, view: View) -> bool:
    """Whether it starts from a record that the step names: the Jane of "Jane's latest order"."""
    records = (term for record in view.needs[:1] for term in record)
    return any(called.likeness(record) >= _FOUND for record in records for called in step.called)


class Sources:
    def __init__(self, views: Sequence[View]) -> None:
        self._by_record: dict[str, list[tuple[View, float]]] = defaultdict(list)
        self._general: list[View] = []
        self._searches: list[View] = []
        for view in views:
            if "read" in view.kinds and not view.operation.deprecated:
                self._add(view)

    def of(self, view: View, step: Step) -> Iterator[tuple[View, float]]:
        """The reads that `view` may depend on, each with how likely it is to be needed."""
        if step.has_id and not step.has_name:
            return
        named = 1.0 if step.has_name else _UNNAMED
        for record in view.needs:
            for source, chance in self._by_record.get(_key(record), ()):
                if source is not view and _keys(source.parents) <= _keys(view.parents):
                    yield source, chance * (named if source.searches else 1.0)
        for search in self._searches if step.has_name and not view.operation.writes else ():
            yield search, _ANY_SEARCH / len(self._searches)
        for search in self._general if view.needs or view.operation.writes else ():
            yield search, _GENERAL_SEARCH * named

    def _add(self, view: View) -> None:
        record = tuple(term for term in view.head if "search" not in term.concepts)
        if view.item:
            self._by_record[_key(record)].append((view, _DETAILS))
        elif view.searches and not (record or view.qualifiers or view.parents):
            self._general.append(view)
        elif view.searches:
            names = {term.lemma for term in (*view.head, *view.qualifiers, *view.verbs)}
            chance = _LIST if names.isdisjoint(_BY_NAME) else _SEARCH
            self._by_record[_key(record or view.qualifiers[-1:])].append((view, chance))
            self._searches += [view] if chance == _SEARCH and not view.parents else []
        elif record and all("me" in term.concepts for term in record):
            self._by_record["user"].append((view, _OWN_PROFILE))
        elif all("me" in term.concepts for term in view.qualifiers):
            self._by_record[_key(record)].append((view, _LIST))


def _key(record: Terms) -> str:
    """The same for `repos` and `repositories`."""
    return " ".join(
        term.lemma if term.lemma in term.concepts else min(term.concepts, default=term.lemma)
        for term in record
    )


def _keys(records: Sequence[Terms]) -> set[str]:
    return set(map(_key, records))
