"""Local search over one API's operations."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from alfred_operator.routing import booking
from alfred_operator.routing.intents import Step, read_intent
from alfred_operator.routing.operation_terms import View, view_of
from alfred_operator.routing.operations import Allowed, Match, Operation, Routing
from alfred_operator.routing.ranking import Fit, Ranker, Usable
from alfred_operator.routing.selection import choose
from alfred_operator.routing.steps import Sources, remainder, takes_named

_LATER_STEP, _REMAINDER, _FROM_NAMED = 0.8, 0.4, 0.3
_FLATTER = 0.3
"""An exponent that keeps the scores of later candidates from all reading 0.00."""
_FOLLOWED = 8
"""How many of a step's best operations have the sources of their ids listed."""


class Index:
    """Immutable once built, so threads and tasks may share it."""

    def __init__(self, operations: Iterable[Operation]) -> None:
        self.operations = tuple(operations)
        self._views = {operation.id: view_of(operation) for operation in self.operations}
        views = list(self._views.values())
        self._ranker = Ranker(views)
        self._sources = Sources(views)
        self._places_to_book = booking.places_to_book(views)

    def route(
        self,
        intent: str,
        top: int = 10,
        *,
        allowed: Allowed | None = None,
        has_documents: bool = False,
    ) -> Routing:
        """Neither selects nor lists an operation that is not allowed."""

        def usable(view: View) -> bool:
            return allowed is None or allowed(view.operation.id)

        if (named := self._views.get(intent.strip())) and usable(named):
            return Routing(named.operation, (Match(named.operation, 1.0),))
        steps = [self._ranker.with_id_hints(step) for step in read_intent(intent)]
        asked = booking.asks_to_book(steps[0], has_documents=has_documents)
        places = [(view, score) for view, score in self._places_to_book if usable(view)]
        clear = booking.is_clear(places, steps)
        selected, candidates = None, list[Match]()
        # The bulk of the traffic needs no search.
        if not (asked is booking.Booking.YES and clear and has_documents):
            rankings = [self._ranker.rank(step, usable) for step in steps]
            selected = choose(steps, rankings)
            candidates = self._candidates(steps, rankings, usable)
        if booking.takes_over(asked, places, selected):
            candidates = _places_first(places, candidates)
            selected = candidates[0].operation if clear else None
        return Routing(selected, tuple(candidates[:top]))

    def _candidates(
        self, steps: Sequence[Step], rankings: Sequence[list[Fit]], usable: Usable
    ) -> list[Match]:
        """By how likely each is to be needed: for a step, or for an id that a step takes."""
        needed: dict[str, float] = defaultdict(float)
        for place, (step, fits) in enumerate(zip(steps, rankings, strict=True)):
            weight = _LATER_STEP**place
            self._add(needed, step, fits, weight / _total(fits), usable)
            if fits and not step.has_id:
                rest = self._ranker.rank(remainder(step, fits[0]), usable)
                self._add(needed, step, rest, weight * _REMAINDER, usable)
            if fits and step.called and not takes_named(step, fits[0].view):
                self._add_from_named(needed, step, weight * _FROM_NAMED, usable)
        best = next((fits[0] for fits in rankings if fits), None)
        if best is None:
            return []
        first = best.view.operation.id
        order = sorted(needed, key=lambda name: (name != first, -needed[name]))
        quality = 1 / (1 + math.exp(-best.log_odds / 2))
        return [
            Match(
                self._views[name].operation,
                quality * min(1, needed[name] / needed[first]) ** _FLATTER,
            )
            for name in order
        ]

    def _add_from_named(
        self, needed: dict[str, float], step: Step, weight: float, usable: Usable
    ) -> None:
        reading = replace(step, actions={"read": 1.0}, verb=None)
        fits = self._ranker.rank(reading, lambda view: usable(view) and takes_named(step, view))
        self._add(needed, step, fits, weight / _total(fits), usable)

    def _add(
        self, needed: dict[str, float], step: Step, fits: list[Fit], weight: float, usable: Usable
    ) -> None:
        for place, fit in enumerate(fits):
            needed[fit.view.operation.id] += weight * fit.chance
            for source, chance in self._sources.of(fit.view, step) if place < _FOLLOWED else ():
                if usable(source):
                    needed[source.operation.id] += weight * fit.chance * chance


def _total(fits: list[Fit]) -> float:
    return sum(fit.chance for fit in fits) or 1.0


def _places_first(places: Sequence[tuple[View, float]], others: list[Match]) -> list[Match]:
    matches = {view.operation.id: Match(view.operation, score) for view, score in places}
    for other in others:
        matches.setdefault(other.operation.id, Match(other.operation, other.score / 2))
    return sorted(matches.values(), key=lambda match: -match.score)
