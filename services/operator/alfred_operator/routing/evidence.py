"""How well one operation fits one step: separate measures, and what each is worth."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from alfred_operator.routing.intents import Step
from alfred_operator.routing.lexicon import Term
from alfred_operator.routing.views import Terms, View


class Evidence(NamedTuple):
    words: float
    """The share of the intent's words that the operation has."""
    mass: float
    """The same, not divided by the words that no operation has."""
    focus: float
    """The verb's object is what the operation is named for."""
    head: float
    """The intent names the path's last name."""
    title: float
    named: float
    """The better of the two."""
    exact: float
    """Everything in its name is said."""
    unsaid_title: float
    unsaid_head: float
    unsaid_qualifiers: float
    unsaid_parents: float
    action: float
    """It reads, creates, updates or deletes as the verb asks."""
    wrong_action: float
    verb: float
    """It is named by the intent's own verb, such as refund."""
    id_fits: float
    id_unused: float
    id_lacking: float
    many_fits: float
    """Several records are meant, and it lists."""
    many_misfits: float
    numbered_fits: float
    numbered_misfits: float
    """It takes no id for the kind of record that the intent gives one for."""
    recreates: float
    """It creates the kind of record that the intent gives an id for."""
    called_fits: float
    """It takes, or searches for, the kind of record that the intent names."""
    name_unused: float
    creates_new: float
    """The object is "a" something, and it creates."""
    changes_new: float
    depth: float
    """How many ids it takes."""
    recipe: float
    deprecated: float


WEIGHTS = Evidence(
    words=6.3,
    mass=2.1,
    focus=1.1,
    head=0.3,
    title=1.1,
    named=0.0,
    exact=0.9,
    unsaid_title=-1.0,
    unsaid_head=-1.0,
    unsaid_qualifiers=-0.8,
    unsaid_parents=-1.1,
    action=4.3,
    wrong_action=-1.2,
    verb=1.8,
    id_fits=0.5,
    id_unused=-0.3,
    id_lacking=-0.8,
    many_fits=1.1,
    many_misfits=-1.8,
    numbered_fits=2.0,
    numbered_misfits=-1.5,
    recreates=-1.9,
    called_fits=1.8,
    name_unused=-1.3,
    creates_new=0.8,
    changes_new=-1.1,
    depth=-0.9,
    recipe=2.0,
    deprecated=-1.2,
)
"""In log odds. They and `NOTHING` come from a softmax regression over labelled intents."""
NOTHING = 6.2
"""What "no operation fits" scores."""

_FITS = 0.5
_AS_FIELD = 0.7
"""An id may go in a parameter or the body, too."""


def log_odds(evidence: Evidence) -> float:
    """Against no operation fitting."""
    return sum(a * b for a, b in zip(evidence, WEIGHTS, strict=True)) - NOTHING


class Examiner:
    """Measures operations against one step. `rarity` is from 0 to 1, within one API."""

    def __init__(self, step: Step, rarity: Callable[[Term], float]) -> None:
        self._step = step
        self._rarity = rarity
        self._said: dict[str, float] = {}
        for word in step.words:
            trust = min(1.0, 0.4 + word.weight)
            for key, weight in word.term.wide.items():
                self._said[key] = max(self._said.get(key, 0.0), weight * trust)
        self._said_terms: dict[Term, float] = {}

    def examine(self, view: View, words: float, mass: float) -> Evidence:
        step = self._step
        head, title = self.share(view.head), self.share(view.title)
        verb = _best(step.verb, (*view.verbs, *view.head)) if step.verb else 0.0
        action = _action_fit(step.actions, view.kinds, verb)
        reads_many = "read" in view.kinds and not view.item
        refers = step.has_id or step.has_name
        focus = self._focus(view)
        records = tuple(term for record in view.needs for term in record[-1:])
        numbered = max((_best(term, records) for term in step.numbered), default=0.0)
        as_field = _AS_FIELD * max((_best(t, view.fields) for t in step.numbered), default=0.0)
        named_records = (*records, *view.head) if view.searches else records
        creates = view.kinds.get("create", 0.0)
        return Evidence(
            words=words,
            mass=mass,
            focus=focus,
            head=head,
            title=title,
            exact=min(map(self._how_said, (*view.head, *view.qualifiers)), default=0.0) * words,
            unsaid_head=sum(1 - self._how_said(term) for term in view.head[:3]),
            named=max(head, title),
            unsaid_title=min(3.0, self._unsaid(view.title)),
            unsaid_qualifiers=sum(1 - self._how_said(term) for term in view.qualifiers[-2:]),
            unsaid_parents=sum(1 - self.share(parent) for parent in view.parents if parent),
            action=action,
            wrong_action=action < _FITS,
            verb=verb,
            id_fits=step.has_id and bool(view.needs),
            id_unused=step.has_id and not view.needs and "create" not in view.kinds,
            id_lacking=not refers and bool(view.needs),
            many_fits=step.many and reads_many,
            many_misfits=step.many and view.item and focus > _FITS,
            numbered_fits=numbered,
            numbered_misfits=1 - max(numbered, as_field) if step.numbered else 0.0,
            recreates=creates * max((_best(t, view.head[-1:]) for t in step.numbered), default=0),
            called_fits=max((_best(term, named_records) for term in step.called), default=0.0),
            name_unused=step.has_name and not (view.needs or view.searches or creates),
            creates_new=step.indefinite * creates,
            changes_new=step.indefinite and view.operation.writes and creates < _FITS,
            depth=len(view.needs),
            recipe=view.operation.recipe * max(head, title),
            deprecated=view.operation.deprecated,
        )

    def share(self, terms: Terms) -> float:
        """How much of `terms` the intent says, rare ones counting most."""
        total = sum(map(self._rarity, terms))
        return 1 - self._unsaid(terms) / total if total else 0.0

    def _unsaid(self, terms: Terms) -> float:
        return sum(self._rarity(term) * (1 - self._how_said(term)) for term in terms)

    def _how_said(self, term: Term) -> float:
        if term not in self._said_terms:
            said = (self._said.get(key, 0.0) * weight for key, weight in term.keys.items())
            self._said_terms[term] = max(said)
        return self._said_terms[term]

    def _focus(self, view: View) -> float:
        named = (*view.head, *view.title[:2])
        return max((_best(term, named) for term in self._step.focus[-1:]), default=0.0)


def _best(term: Term, others: Terms) -> float:
    return max(map(term.likeness, others), default=0.0)


def _action_fit(wanted: Mapping[str, float], kinds: Mapping[str, float], verb: float) -> float:
    """`verb` is how well the intent's own verb names the operation."""
    fit = max(wanted.get(kind, 0.0) * weight for kind, weight in kinds.items())
    if "act" in kinds and wanted.get("read", 0.0) < 1:
        return max(fit * 0.8, verb, 0.45)
    return fit
