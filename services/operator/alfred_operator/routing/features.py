"""How well one operation fits one step: separate measures, and what each is worth."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from alfred_operator.routing.intents import Step
from alfred_operator.routing.lexicon import Term
from alfred_operator.routing.operation_terms import Terms, View


class Overlap(NamedTuple):
    """What one operation has of a step's words."""

    share: float
    mass: float
    """The same, not divided by the words that no operation has."""
    overlooked: float
    """The weightiest word that it lacks and another operation has."""
    unexplained: float
    """How many words it has no trace of."""


class Evidence(NamedTuple):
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
    """Everything in its name is said."""
    complete: float
    """That, and it has every word of the intent and does as the verb asks."""
    unnamed: float
    """Nothing of the path's last name is said."""
    unsaid_head: float
    unsaid_qualifiers: float
    unsaid_parents: float
    action: float
    """It reads, creates, updates or deletes as the verb asks."""
    wrong_action: float
    other_action: float
    """It is about the verb's very object, which makes a doubtful action look better than it is."""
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
    """It changes or deletes that group itself."""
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
"""What each measure is worth, in log odds. `tools/fit_routing.py` writes it."""
_FITTED: dict[str, float] = json.loads(WEIGHTS_FILE.read_bytes())
_WEIGHTS = [_FITTED.get(name, 0.0) for name in Evidence._fields]
"""A new measure counts for nothing until it is fitted."""

_COMMONEST = 0.25
"""The rarity of a term that every operation has."""
_SMALLEST_API = 100
"""Keeps a small API's only resource from counting as noise."""
_HARDLY, _FITS, _SURELY = 0.2, 0.5, 0.85
_LEAST_TRUST = 0.4
"""A word that counts little has still been said."""
_ACT_AS_KIND, _ANY_ACT = 0.8, 0.45
"""How well an act such as "archive" fits an order to update, and any order to write."""
_AS_FIELD = 0.7
"""An id may go in a parameter or the body, too."""


def log_odds(evidence: Evidence) -> float:
    """Against no operation fitting."""
    return _FITTED["any_operation"] + sum(a * b for a, b in zip(evidence, _WEIGHTS, strict=True))


class Vocabulary:
    """How much a name tells within one API."""

    def __init__(self, views: Sequence[View]) -> None:
        self._size = len(views)
        self._named_by = Counter(
            term for view in views for term in {*view.head, *view.title, *chain(*view.parents)}
        )
        self._above = Counter(
            term for view in views for term in {*view.qualifiers, *chain(*view.parents)}
        )

    def rarity_among(self, operations: int) -> float:
        """From 0 to 1, of something that so many operations have."""
        size = max(self._size, _SMALLEST_API)
        return 1 - (1 - _COMMONEST) * math.log(max(operations, 1)) / math.log(size)

    def rarity(self, term: Term) -> float:
        return self.rarity_among(self._named_by[term])

    def narrowness(self, name: Terms) -> float:
        """The share of the API outside this part of a path. Nobody says the `/api` of them all."""
        return 1 - min((self._above[term] for term in name), default=0) / self._size


class Examiner:
    """Measures operations against one step."""

    def __init__(self, step: Step, vocabulary: Vocabulary) -> None:
        self._step = step
        self._vocabulary = vocabulary
        self._said: dict[str, float] = {}
        for word in step.words:
            trust = min(1.0, _LEAST_TRUST + word.weight)
            for key, weight in word.term.wide.items():
                self._said[key] = max(self._said.get(key, 0.0), weight * trust)
        self._said_terms: dict[Term, float] = {}

    def examine(self, view: View, overlap: Overlap) -> Evidence:
        step, narrowness = self._step, self._vocabulary.narrowness
        head, title, focus = self._share(view.head), self._share(view.title), self._focus(view)
        verb = self._verb(view)
        action = _action_fit(step.actions, view.kinds, verb)
        reads, creates = "read" in view.kinds, view.kinds.get("create", 0.0)
        lists, plain = reads and not view.item, view.item and "act" not in view.kinds
        records = tuple(term for record in view.needs for term in record[-1:])
        given = [_best((term,), (*records, *view.placeholders)) for term in step.numbered]
        numbered = max(given, default=0.0)
        as_field = _AS_FIELD * _best(step.numbered, view.fields)
        own_kind = _best(step.numbered, view.head[-1:])
        ids = [narrowness(record) for record in view.needs]
        said = min(map(self._how_said, view.head + view.qualifiers[-1:]), default=0.0)
        explained = max(0.0, 1 - overlap.unexplained) * (1 - overlap.overlooked)
        return Evidence(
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
            unsaid_head=sum(1 - self._how_said(term) for term in view.head[:3]),
            unsaid_qualifiers=self._unsaid((term,) for term in view.qualifiers[-2:]),
            unsaid_parents=self._unsaid(filter(None, view.parents)),
            action=action,
            wrong_action=action < _FITS,
            other_action=(action <= _SURELY) * said * _best(step.focus[-1:], view.head[-1:]),
            read_unasked=reads and not step.reads,
            verb=verb,
            lost_verb=1 - verb if step.verb and not step.verb.generic and not reads else 0.0,
            plain_record=plain,
            record_unexplained=overlap.unexplained if plain and reads else 0.0,
            id_fits=step.has_id and bool(view.needs),
            id_lacking=0.0 if step.has_id or step.has_name else max(ids, default=0.0),
            many_fits=step.many and lists,
            many_misfits=step.many and view.item and focus > _FITS,
            numbered_fits=numbered,
            numbered_all=min(given) if len(given) > 1 else 0.0,
            numbered_misfits=1 - max(numbered, as_field) if given else 0.0,
            recreates=creates * own_kind,
            relists=lists * own_kind,
            called_fits=_best(step.called, records + view.head if view.searches else records),
            name_unused=step.has_name and not (view.needs or view.searches or creates),
            inside_container=_best(step.containers, [*chain(*(p[-1:] for p in view.parents))]),
            on_container=_best(step.containers, view.head[-1:]) if plain and not reads else 0.0,
            creates_new=step.indefinite * creates,
            changes_new=step.indefinite and view.operation.writes and max(creates, verb) < _FITS,
            depth=sum(ids),
            recipe=view.operation.recipe * max(head, title),
            deprecated=view.operation.deprecated,
        )

    def _share(self, terms: Terms) -> float:
        """How much of `terms` the intent says, rare ones counting most."""
        rarities = [self._vocabulary.rarity(term) for term in terms]
        said = sum(a * self._how_said(b) for a, b in zip(rarities, terms, strict=True))
        return said / sum(rarities) if terms else 0.0

    def _unsaid(self, names: Iterable[Terms]) -> float:
        return sum((1 - self._share(name)) * self._vocabulary.narrowness(name) for name in names)

    def _verb(self, view: View) -> float:
        """The verb of "make a copy" is its object."""
        step = self._step
        if step.verb is None and step.indefinite and step.actions.get("create") == 1:
            return _best(step.focus[-1:], [verb for verb in view.verbs if not verb.generic])
        return _best((step.verb,), view.verbs + view.head) if step.verb else 0.0

    def _how_said(self, term: Term) -> float:
        if term not in self._said_terms:
            said = (self._said.get(key, 0.0) * weight for key, weight in term.keys.items())
            self._said_terms[term] = max(said)
        return self._said_terms[term]

    def _focus(self, view: View) -> float:
        return _best(self._step.focus[-1:], view.head + view.title[:2])


def _best(said: Terms, others: Sequence[Term]) -> float:
    return max((term.likeness(other) for term in said for other in others), default=0.0)


def _action_fit(wanted: Mapping[str, float], kinds: Mapping[str, float], verb: float) -> float:
    """`verb` is how well the intent's own verb names the operation."""
    fit = max(wanted.get(kind, 0.0) * weight for kind, weight in kinds.items())
    if "act" in kinds and wanted.get("read", 0.0) < 1:
        return max(fit * _ACT_AS_KIND, verb, _ANY_ACT)
    return fit
