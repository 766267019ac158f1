"""From an intent, a pinned operation or a model's tool call to a `Route`."""

from alfred_operator.planning.planner import Planner

__all__ = ["Planner"]
