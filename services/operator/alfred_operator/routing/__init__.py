"""Chooses the operation for an intent, by local search or with an LLM."""

from alfred_operator.routing.index import Index
from alfred_operator.routing.results import Allowed, Match, Routing
from alfred_operator.routing.with_llm import Choice, SearchableApi, choose_with_llm

__all__ = [
    "Allowed",
    "Choice",
    "Index",
    "Match",
    "Routing",
    "SearchableApi",
    "choose_with_llm",
]
