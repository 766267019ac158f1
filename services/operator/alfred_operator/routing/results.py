"""The results of routing."""

from collections.abc import Callable
from dataclasses import dataclass

from alfred_operator.catalog import OperationSummary

Allowed = Callable[[str], bool]
"""Says by id whether the caller may use an operation."""


@dataclass(frozen=True)
class Match:
    operation: OperationSummary
    score: float
    """From 0 to 1, and comparable between indexes."""


@dataclass(frozen=True)
class Routing:
    selected: OperationSummary | None
    """None where the choice is not clear, or nothing fits."""
    candidates: tuple[Match, ...]
    """The best first."""
