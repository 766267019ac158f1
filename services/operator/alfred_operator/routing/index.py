"""Local search over one API's operations."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from alfred_operator.catalog import OperationSummary
from alfred_operator.routing import booking
from alfred_operator.routing.arguments.binding import Binding
from alfred_operator.routing.calls import rank_calls
from alfred_operator.routing.intents import Task, parse_intent
from alfred_operator.routing.operation_terms import OperationView, view_of
from alfred_operator.routing.prerequisites import Prerequisites, remainder, takes_named
from alfred_operator.routing.ranking import Hit, Ranker, Usable
from alfred_operator.routing.results import Allowed, Match, Routing
from alfred_operator.routing.selection import choose

_LATER_TASK, _REMAINDER, _FROM_NAMED = 0.8, 0.4, 0.3
_FLATTER = 0.3
"""An exponent that keeps the scores of later candidates from all reading 0.00."""
_FOLLOWED = 8
"""For how many of a task's best operations the prerequisites are listed."""


class Index:
    """Immutable once built, so threads and tasks may share it."""

    def __init__(
        self, operations: Iterable[OperationSummary], bind: Callable[[str, str, bool], Binding]
    ) -> None:
        """`bind` takes an intent, an operation's id, and whether there are documents."""
        self._bind = bind
        self.operations = tuple(operations)
        self._views = {operation.id: view_of(operation) for operation in self.operations}
        views = list(self._views.values())
        self._ranker = Ranker(views)
        self._prerequisites = Prerequisites(views)
        self._booking_targets = booking.booking_targets(views)

    def route(
        self,
        intent: str,
        top: int = 10,
        *,
        allowed: Allowed | None = None,
        has_documents: bool = False,
    ) -> Routing:
        """Return the selection and the `top` candidates, among the allowed operations."""

        def usable(view: OperationView) -> bool:
            return allowed is None or allowed(view.operation.id)

        if (named := self._views.get(intent.strip())) and usable(named):
            return Routing(named.operation, (Match(named.operation, 1.0),))
        tasks = [self._ranker.with_id_hints(task) for task in parse_intent(intent)]
        asked = booking.asks_to_book(tasks[0], has_documents=has_documents)
        targets = [(view, score) for view, score in self._booking_targets if usable(view)]
        clear = booking.is_clear(targets, tasks)
        selected, candidates = None, list[Match]()
        # The bulk of the traffic needs no search.
        if not (asked is booking.Booking.YES and clear and has_documents):
            rankings = [self._ranker.rank(task, usable) for task in tasks]
            calls = rank_calls(rankings[0], lambda name: self._bind(intent, name, has_documents))
            selected = choose(tasks, calls)
            rankings[0] = [*(call.hit for call in calls), *rankings[0][len(calls) :]]
            candidates = self._candidates(tasks, rankings, usable)
        if booking.takes_over(asked, targets, selected):
            candidates = _targets_first(targets, candidates)
            selected = candidates[0].operation if clear else None
        return Routing(selected, tuple(candidates[:top]))

    def _candidates(
        self, tasks: Sequence[Task], rankings: Sequence[list[Hit]], usable: Usable
    ) -> list[Match]:
        """Return candidates by the probability that a task needs them, directly or for an id."""
        needed: dict[str, float] = defaultdict(float)
        for position, (task, hits) in enumerate(zip(tasks, rankings, strict=True)):
            weight = _LATER_TASK**position
            self._add(needed, task, hits, weight / _total(hits), usable)
            if hits and not task.has_id:
                rest = self._ranker.rank(remainder(task, hits[0]), usable)
                self._add(needed, task, rest, weight * _REMAINDER, usable)
            if hits and task.called and not takes_named(task, hits[0].view):
                self._add_from_named(needed, task, weight * _FROM_NAMED, usable)
        best = next((hits[0] for hits in rankings if hits), None)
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
        self, needed: dict[str, float], task: Task, weight: float, usable: Usable
    ) -> None:
        reading = replace(task, actions={"read": 1.0}, verb=None)
        hits = self._ranker.rank(reading, lambda view: usable(view) and takes_named(task, view))
        self._add(needed, task, hits, weight / _total(hits), usable)

    def _add(
        self, needed: dict[str, float], task: Task, hits: list[Hit], weight: float, usable: Usable
    ) -> None:
        for position, hit in enumerate(hits):
            needed[hit.view.operation.id] += weight * hit.probability
            for source, probability in (
                self._prerequisites.of(hit.view, task) if position < _FOLLOWED else ()
            ):
                if usable(source):
                    needed[source.operation.id] += weight * hit.probability * probability


def _total(hits: list[Hit]) -> float:
    return sum(hit.probability for hit in hits) or 1.0


def _targets_first(
    targets: Sequence[tuple[OperationView, float]], others: list[Match]
) -> list[Match]:
    matches = {view.operation.id: Match(view.operation, score) for view, score in targets}
    for other in others:
        matches.setdefault(other.operation.id, Match(other.operation, other.score / 2))
    return sorted(matches.values(), key=lambda match: -match.score)
