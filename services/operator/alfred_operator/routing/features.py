"""The features of one operation for one task, and their fitted weights."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from alfred_operator.routing.intents import Task
from alfred_operator.routing.operation_terms import OperationView, SearchTerms
from alfred_shared.text.lexicon import SearchTerm


class Overlap(NamedTuple):
    """How far an operation's terms cover a task's words."""

    share: float
    mass: float
    """The logarithm of the matched weight, which `share` divides by the total weight."""
    overlooked: float
    """The weight of the most important word that it lacks and another operation has."""
    unexplained: float
    """How many of the words it does not match at all."""


class Features(NamedTuple):
    words: float
    """This and the next three are its `Overlap`."""
    mass: float
    overlooked: float
    unexplained: float
    focus: float
    """The verb's object is what the operation is named for."""
    head: float
    """The intent names the path's last name."""
    title: float
    exact: float
    """The intent has every term of the operation's name."""
    complete: float
    """As `exact`, and it also matches every word of the intent and the verb's action."""
    unnamed: float
    """The intent has no term of the path's last name."""
    unsaid_head: float
    unsaid_qualifiers: float
    unsaid_parents: float
    action: float
    """It reads, creates, updates or deletes as the verb asks."""
    wrong_action: float
    other_action: float
    """It matches the verb's object but not quite its action."""
    read_unasked: float
    """It reads, and the intent is neither a question nor an order to read."""
    verb: float
    """It is named by the intent's own verb, such as refund."""
    lost_verb: float
    """It writes, and is not named by that verb."""
    plain_record: float
    """It gets, updates or deletes one record, and so shares words with any intent about that."""
    record_unexplained: float
    """It gets one record, and the intent asks for more."""
    id_fits: float
    id_lacking: float
    many_fits: float
    """Several records are meant, and it lists."""
    many_misfits: float
    numbered_fits: float
    numbered_all: float
    """It takes each of several ids that the intent gives."""
    numbered_misfits: float
    """It takes no id for the kind of record that the intent gives one for."""
    recreates: float
    """It creates the kind of record that the intent gives an id for."""
    relists: float
    """It lists that kind."""
    called_fits: float
    """It takes, or searches for, the kind of record that the intent names."""
    name_unused: float
    inside_container: float
    """It works inside the group of "take Ben out of group 4"."""
    on_container: float
    """It changes that group itself."""
    deletes_container: float
    creates_new: float
    """The object is "a" something, and it creates."""
    changes_new: float
    depth: float
    """How many ids it takes."""
    recipe: float
    deprecated: float

    @property
    def named(self) -> float:
        return max(self.head, self.title)


WEIGHTS_FILE = Path(__file__).with_name("weights.json")
"""Each feature's weight in log odds, for the search and for whole calls.

`tools/fit_routing.py` writes it.
"""
FITTED: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_bytes())
_WEIGHTS = [FITTED["search"].get(name, 0.0) for name in Features._fields]
"""A new feature has the weight 0 until it is fitted."""

_COMMONEST = 0.25
"""The rarity of a term that every operation has."""
_SMALLEST_API = 100
"""Keeps a small API's only resource from counting as noise."""
_HARDLY, _FITS, _SURELY = 0.2, 0.5, 0.85
_LEAST_TRUST = 0.4
"""The least weight with which a word of the intent counts as mentioned."""
_ACT_AS_KIND, _ANY_ACT = 0.8, 0.45
"""How well an act such as "archive" fits an order to update, and any order to write."""
_AS_FIELD = 0.7
"""An id may go in a parameter or the body, too."""


def log_odds(features: Features) -> float:
    """Return the log odds of this operation against "no operation fits"."""
    return FITTED["search"]["any_operation"] + sum(
        a * b for a, b in zip(features, _WEIGHTS, strict=True)
    )


class TermRarity:
    """How rare each term is within one API."""

    def __init__(self, views: Sequence[OperationView]) -> None:
        self._size = len(views)
        self._named_by = Counter(
            term for view in views for term in {*view.head, *view.title, *chain(*view.parents)}
        )
        self._above = Counter(
            term
            for view in views
            for term in {*view.areas, *view.qualifiers, *chain(*view.parents)}
        )

    def rarity_among(self, operations: int) -> float:
        """Return the inverse document frequency, from 0 to 1, of a term in so many operations."""
        size = max(self._size, _SMALLEST_API)
        return 1 - (1 - _COMMONEST) * math.log(max(operations, 1)) / math.log(size)

    def rarity(self, term: SearchTerm) -> float:
        return self.rarity_among(self._named_by[term])

    def narrowness(self, name: SearchTerms) -> float:
        """Return the share of operations outside this path segment: 0 for a common `/api`."""
        return 1 - min((self._above[term] for term in name), default=0) / self._size


class FeatureExtractor:
    """Computes the features of operations for one task."""

    def __init__(self, task: Task, rarity: TermRarity) -> None:
        self._task = task
        self._rarity = rarity
        self._said: dict[str, float] = {}
        for word in task.words:
            trust = min(1.0, _LEAST_TRUST + word.weight)
            for key, weight in word.term.query_keys.items():
                self._said[key] = max(self._said.get(key, 0.0), weight * trust)
        self._said_terms: dict[SearchTerm, float] = {}

    def features_of(self, view: OperationView, overlap: Overlap) -> Features:
        task, narrowness = self._task, self._rarity.narrowness
        head, title, focus = self._share(view.head), self._share(view.title), self._focus(view)
        verb = self._verb(view)
        action = _action_fit(task.actions, view.kinds, verb)
        reads, creates = "read" in view.kinds, view.kinds.get("create", 0.0)
        lists, plain = reads and not view.item, view.item and "act" not in view.kinds
        records = tuple(term for record in view.needs for term in record[-1:])
        given = [_best((term,), (*records, *view.placeholders)) for term in task.numbered]
        numbered = max(given, default=0.0)
        as_field = _AS_FIELD * _best(task.numbered, view.fields)
        own_kind = _best(task.numbered, view.head[-1:])
        on_container = _best(task.containers, view.head[-1:]) if plain and not reads else 0.0
        deletes = "delete" in view.kinds
        ids = [narrowness(record) for record in view.needs]
        said = min(map(self._mentioned, view.head + view.qualifiers[-1:]), default=0.0)
        explained = max(0.0, 1 - overlap.unexplained) * (1 - overlap.overlooked)
        return Features(
            words=overlap.share,
            mass=overlap.mass,
            overlooked=overlap.overlooked,
            unexplained=overlap.unexplained,
            focus=focus,
            head=head,
            title=title,
            exact=said * overlap.share,
            complete=said * explained * action,
            unnamed=head < _HARDLY,
            unsaid_head=sum(1 - self._mentioned(term) for term in view.head[:3]),
            unsaid_qualifiers=self._unsaid((term,) for term in (view.areas + view.qualifiers)[-2:]),
            unsaid_parents=self._unsaid(filter(None, view.parents)),
            action=action,
            wrong_action=action < _FITS,
            other_action=(action <= _SURELY) * said * _best(task.focus[-1:], view.head[-1:]),
            read_unasked=reads and not task.reads,
            verb=verb,
            lost_verb=1 - verb if task.verb and not task.verb.generic and not reads else 0.0,
            plain_record=plain,
            record_unexplained=overlap.unexplained if plain and reads else 0.0,
            id_fits=task.has_id and bool(view.needs),
            id_lacking=0.0 if task.has_id or task.has_name else max(ids, default=0.0),
            many_fits=task.many and lists,
            many_misfits=task.many and view.item and focus > _FITS,
            numbered_fits=numbered,
            numbered_all=min(given) if len(given) > 1 else 0.0,
            numbered_misfits=1 - max(numbered, as_field) if given else 0.0,
            recreates=creates * own_kind,
            relists=lists * own_kind,
            called_fits=_best(task.called, records + view.head if view.searches else records),
            name_unused=task.has_name and not (view.needs or view.searches or creates),
            inside_container=_best(task.containers, [*chain(*(p[-1:] for p in view.parents))]),
            on_container=0.0 if deletes else on_container,
            deletes_container=on_container if deletes else 0.0,
            creates_new=task.indefinite * creates,
            changes_new=task.indefinite and view.operation.write and max(creates, verb) < _FITS,
            depth=sum(ids),
            recipe=view.operation.recipe * max(head, title),
            deprecated=view.operation.deprecated,
        )

    def _share(self, terms: SearchTerms) -> float:
        """Return the share of `terms` that the intent mentions, weighted by rarity."""
        rarities = [self._rarity.rarity(term) for term in terms]
        said = sum(a * self._mentioned(b) for a, b in zip(rarities, terms, strict=True))
        return said / sum(rarities) if terms else 0.0

    def _unsaid(self, names: Iterable[SearchTerms]) -> float:
        return sum((1 - self._share(name)) * self._rarity.narrowness(name) for name in names)

    def _verb(self, view: OperationView) -> float:
        """Return how well the task's verb names the operation. In "make a copy", it is "copy"."""
        task = self._task
        if task.verb is None and task.indefinite and task.actions.get("create") == 1:
            return _best(task.focus[-1:], [verb for verb in view.verbs if not verb.generic])
        return _best((task.verb,), view.verbs + view.head) if task.verb else 0.0

    def _mentioned(self, term: SearchTerm) -> float:
        if term not in self._said_terms:
            said = (self._said.get(key, 0.0) * weight for key, weight in term.keys.items())
            self._said_terms[term] = max(said)
        return self._said_terms[term]

    def _focus(self, view: OperationView) -> float:
        return _best(self._task.focus[-1:], view.head + view.title[:2])


def _best(said: SearchTerms, others: Sequence[SearchTerm]) -> float:
    return max((term.likeness(other) for term in said for other in others), default=0.0)


def _action_fit(wanted: Mapping[str, float], kinds: Mapping[str, float], verb: float) -> float:
    """Return how well the actions agree. `verb` is how well the task's verb names the operation."""
    fit = max(wanted.get(kind, 0.0) * weight for kind, weight in kinds.items())
    if "act" in kinds and wanted.get("read", 0.0) < 1:
        return max(fit * _ACT_AS_KIND, verb, _ANY_ACT)
    return fit
