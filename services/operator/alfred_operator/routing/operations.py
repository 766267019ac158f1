"""What routing is given, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass

Allowed = Callable[[str], bool]
"""Says by id whether the caller may use an operation."""


@dataclass(frozen=True)
class Operation:
    """A recipe is one more of these: its name as `id`, and its first write's method and path."""

    id: str
    method: str
    path: str
    summary: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    deprecated: bool = False
    parameters: tuple[str, ...] = ()
    """Names of the query parameters."""
    body: tuple[str, ...] = ()
    """Names of the request body's properties, and the values of their short enums if at hand."""
    response: tuple[str, ...] = ()
    """Names of the reply's properties."""
    recipe: bool = False
    write: bool | None = None
    """Set where the method does not tell."""

    @property
    def writes(self) -> bool:
        if self.write is not None:
            return self.write
        return self.method.upper() not in ("GET", "HEAD", "OPTIONS", "TRACE")


@dataclass(frozen=True)
class Match:
    operation: Operation
    score: float
    """From 0 to 1, and comparable between indexes."""


@dataclass(frozen=True)
class Routing:
    selected: Operation | None
    """None where the choice is not clear, or nothing fits."""
    candidates: tuple[Match, ...]
    """The best first."""
