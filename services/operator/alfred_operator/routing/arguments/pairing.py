"""Pairs values with properties. A value goes where the evidence is best, and nowhere on a tie."""

from collections.abc import Sequence
from dataclasses import replace

from alfred_operator.routing.arguments.evidence import BY_FORM, NUDGE, Evidence
from alfred_operator.routing.arguments.mentions import Mention, Pair
from alfred_operator.routing.arguments.properties import Property
from alfred_operator.routing.arguments.sentence import Sentence
from alfred_operator.routing.operation_terms import OperationView

_NAME_HALVES = ("given", "family")


class Pairing:
    """Chooses the pairs for one sentence and one operation."""

    def __init__(self, sentence: Sentence, view: OperationView, properties: Sequence[Property]):
        self._view = view
        self._properties = properties
        self._evidence = Evidence(sentence, view, properties)
        self._vetoes = self._evidence.vetoes

    def best(self, mentions: Sequence[Mention], taken: Sequence[Property]) -> list[Pair]:
        """Return the pairs that no other pair for the same value or property equals."""
        free = [each for each in self._properties if each not in taken and not each.is_flag]
        parts = [part for mention in mentions for part in self._vetoes.with_bounds(mention)]
        values = (m for m in parts if self._vetoes.stands_free(m, trailed=True, labelled=True))
        scored = (
            self._evidence.pair(m, p) for m in values for p in free if self._vetoes.can_hold(p, m)
        )
        pairs = sorted(filter(None, scored), key=lambda pair: -pair.score)
        chosen: list[Pair] = []
        while pairs:
            first = pairs[0]
            tied = [p for p in pairs if first.score - p.score < NUDGE / 4 and _rivals(first, p)]
            # The same name in two calls of a recipe, or in the path and the body, is one value.
            if all(p.mention is first.mention and _is_namesake(p, first) for p in tied):
                chosen += tied
                pairs = [p for p in pairs if not any(_rivals(p, each) for each in tied)]
            else:
                pairs = [p for p in pairs if all(p.mention is not each.mention for each in tied)]
        # Half a period would be another period.
        lost = {m.words for m in parts if all(pair.mention is not m for pair in chosen)}
        return [pair for pair in chosen if pair.mention.words not in lost]

    def split_name(self, mentions: Sequence[Mention], chosen: Sequence[Pair]) -> list[Pair]:
        """Return a first and a last name for a new record, from the one name without a place."""
        free = [p for p in self._properties if all(pair.property is not p for pair in chosen)]
        parts = [[p for p in free if p.field_terms == {half, "name"}] for half in _NAME_HALVES]
        placed = [pair.mention for pair in chosen]
        names = [each for each in mentions if each.kind == "name" and each not in placed]
        if self._view.kinds.get("create") != 1 or {len(names), *map(len, parts)} != {1}:
            return []
        (name,) = names
        is_own = all(word.verb or self._evidence.is_head(word) for word in name.label[:1])
        if name.is_apart or name.is_negated or not is_own or len(name.words) != len(parts):
            return []
        if any(word.is_stop for word in name.words):  # The Ltd of a firm
            return []
        halves = (replace(name, words=(word,), texts=(word.text,)) for word in name.words)
        return [Pair(half, part, BY_FORM) for half, (part,) in zip(halves, parts, strict=True)]


def _rivals(first: Pair, second: Pair) -> bool:
    return first.mention is second.mention or first.property is second.property


def _is_namesake(first: Pair, second: Pair) -> bool:
    return first.property.path == second.property.path
