"""From an intent to an operation: by local search, or with a model."""

from alfred_operator.routing.index import Index
from alfred_operator.routing.operations import Allowed, Match, Operation, Routing
from alfred_operator.routing.with_model import Choice, Source, choose_with_model

__all__ = [
    "Allowed",
    "Choice",
    "Index",
    "Match",
    "Operation",
    "Routing",
    "Source",
    "choose_with_model",
]
