"""Local search over one API's operations."""

import re
from collections.abc import Iterable

from alfred_operator.routing.operations import Allowed, Match, Operation, Routing


class Index:
    def __init__(self, operations: Iterable[Operation]) -> None:
        self.operations = tuple(operations)

    def route(
        self,
        intent: str,
        top: int = 10,
        *,
        allowed: Allowed | None = None,
        has_documents: bool = False,
    ) -> Routing:
        words = set(re.findall(r"\w+", intent.lower()))
        matches = [
            Match(each, len(words & set(re.findall(r"\w+", each.summary.lower()))) / len(words))
            for each in self.operations
            if words and (allowed is None or allowed(each.id))
        ]
        return Routing(None, tuple(sorted(matches, key=lambda match: -match.score)[:top]))
