"""Builds a `Route` from an intent, a pinned operation or an LLM's tool call."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from alfred_operator.planning.planner import RoutePlanner

__all__ = ["RoutePlanner"]


def __getattr__(name: str) -> object:
    """Import the planner on demand: it loads database libraries that routing does not need."""
    if name != "RoutePlanner":
        raise AttributeError(name)
    from alfred_operator.planning.planner import RoutePlanner

    return RoutePlanner
