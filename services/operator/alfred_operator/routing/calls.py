"""Scores an operation together with its arguments: values that fit it are the best evidence."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from alfred_operator.routing.arguments.binding import Binding
from alfred_operator.routing.arguments.sentence import term_likeness
from alfred_operator.routing.features import FITTED
from alfred_operator.routing.ranking import Hit
from alfred_shared.text.lexicon import SearchTerm

Binder = Callable[[str], Binding]
"""Returns what the intent gives the operation with this id."""

_BOUND = 12
_MARGIN = 9.0
"""How many operations are bound at most, and how far behind the best they may be in log odds."""
_MOST = 3
_SWITCHES = frozenset({"status", "state", "action"})


class CallFeatures(NamedTuple):
    search: float
    """The operation's log odds by its words alone."""
    whole: float
    """Every word is used, and every path parameter has a value."""
    best_fit: float
    """No other operation leaves fewer words and path parameters open."""
    unused_words: float
    unused_values: float
    unused_verb: float
    same_verb: float
    """It is named by the intent's very verb, or by its usual synonym, and not by a rarer one."""
    verb_as_value: float
    """The verb sets a state or a flag, as "close" may."""
    value_words: float
    """How many words are values or their labels. The search took them to name an operation."""
    arguments: float
    filters: float
    """It has a value for a query parameter."""
    sets: float
    """It has a value for its body."""
    missing_ids: float
    missing_values: float
    looked_up: float
    complete: float
    """It is whole, and needs neither a question nor a look-up."""
    unsaid: float
    """How many of its path's names are not said, if it is whole."""
    leftover_deleted: float
    """It deletes a record, and the intent names something more."""
    any_call: float = 1.0


_WEIGHTS = [FITTED["calls"].get(name, 0.0) for name in CallFeatures._fields]


@dataclass(frozen=True)
class Call:
    hit: Hit
    """With the log odds and the probability of the whole call."""
    features: CallFeatures


def rank_calls(hits: Sequence[Hit], binder: Binder) -> list[Call]:
    """Return the first hits with their arguments, the best first."""
    scored = [
        (sum(a * b for a, b in zip(features, _WEIGHTS, strict=True)), hit, features)
        for hit, features in call_features(hits, binder)
    ]
    scored.sort(key=lambda each: -each[0])
    all_odds = 1 + sum(math.exp(odds) for odds, *_ in scored)
    return [
        Call(replace(hit, log_odds=odds, probability=math.exp(odds) / all_odds), features)
        for odds, hit, features in scored
    ]


def call_features(hits: Sequence[Hit], binder: Binder) -> list[tuple[Hit, CallFeatures]]:
    near = [hit for hit in hits[:_BOUND] if hit.log_odds > hits[0].log_odds - _MARGIN]
    bound = [(hit, binder(hit.view.operation.id)) for hit in near]
    least = min((_open(binding) for _, binding in bound), default=0)
    return [(hit, _features(hit, binding, least)) for hit, binding in bound]


def _open(binding: Binding) -> int:
    return len(binding.unused) + _missing_ids(binding)


def _missing_ids(binding: Binding) -> int:
    """Return how many path values are missing. An owner and its repository are one."""
    return sum(each.part == "path" and not each.follows for each in binding.missing)


def _features(hit: Hit, binding: Binding, least_open: int) -> CallFeatures:
    values = sum(word.is_literal for word in binding.unused)
    names = (*hit.view.verbs, *hit.view.head)
    verbs = (word.verb for word in binding.words if word.verb and not word.verb.generic)
    looked_up = any(argument.names for argument in binding.arguments)
    by_verb = any(word.verb for each in binding.arguments for word in each.words)
    # "Reboot it" says all of `POST /servers/{id}/actions`, if `reboot` is a value there.
    is_switch = by_verb and all(term.lemma in _SWITCHES for term in hit.view.head)
    unsaid = hit.features.unsaid_qualifiers + (0 if is_switch else hit.features.unsaid_head)
    return CallFeatures(
        search=hit.log_odds,
        whole=not _open(binding),
        best_fit=_open(binding) == least_open,
        unused_words=min(_MOST, len(binding.unused) - values),
        unused_values=min(_MOST, values),
        unused_verb=any(word.verb for word in binding.unused),
        same_verb=max((_sameness(verb, own) for verb in verbs for own in names), default=0),
        verb_as_value=by_verb,
        value_words=min(_MOST, sum(word.is_known and word.is_content for word in binding.taken)),
        arguments=min(_MOST, len({argument.words for argument in binding.arguments})),
        filters=any(argument.property.part == "query" for argument in binding.arguments),
        sets=any(argument.property.part == "body" for argument in binding.arguments),
        missing_ids=_missing_ids(binding),
        missing_values=any(each.part != "path" for each in binding.missing),
        looked_up=looked_up,
        complete=bool(binding.arguments) and not (_open(binding) or binding.missing or looked_up),
        unsaid=0 if _open(binding) else min(_MOST, unsaid),
        leftover_deleted="delete" in hit.view.kinds and hit.view.item and bool(binding.unused),
    )


def _sameness(verb: SearchTerm, name: SearchTerm) -> float:
    return 1.0 if term_likeness(verb, name) == 1 else 0.7 * (name.lemma in verb.concepts)
