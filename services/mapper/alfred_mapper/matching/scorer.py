"""Gives each property that could take a field its odds against "no property", by fitted weights."""

import json
import math
from collections.abc import Iterator, Sequence
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

from alfred_mapper.doctypes.trade.concepts import stands_in
from alfred_mapper.inputs.field_names import FieldName
from alfred_mapper.inputs.target_fields import Property
from alfred_mapper.matching.candidates import GENERIC, MatchContext, NamePair, can_take
from alfred_mapper.matching.features import Features, features_of

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
MAX_PAIRS = 20_000
"""Beyond this many, a field is compared only with the properties that share a term with it."""


class FieldMatch(NamedTuple):
    name: FieldName
    prop: Property
    odds: float
    """Infinite where the caller, a person or the LLM has said so."""
    rule: str
    veto: str = ""
    tentative: bool = False
    """It ignores the objects around the property, so it is no reason to ask for their rest."""

    @property
    def is_certain(self) -> bool:
        return self.odds == math.inf


@cache
def _weights() -> list[float]:
    weights = json.loads(WEIGHTS_FILE.read_bytes())
    return [weights[name] for name in Features._fields]


def candidates(
    name: FieldName, properties: Sequence[Property], context: MatchContext, *, related_only: bool
) -> Iterator[tuple[NamePair, str, Features]]:
    """Yield each property that could take the field, with its veto and its features.

    With `related_only`, skip those that are vetoed or share neither a term nor a concept.
    """
    for prop in properties:
        if (not related_only or _is_related(name, prop)) and can_take(prop, name):
            pair = NamePair(name, prop, context)
            if not ((veto := pair.veto()) and related_only):
                yield pair, veto, features_of(pair, vetoed=bool(veto))


def _is_related(name: FieldName, prop: Property) -> bool:
    field, concept = name.meaning, prop.meaning.concept
    if field.concept and field.concept in (concept, prop.own_meaning.concept):
        return True
    if name.spelling in prop.spellings or stands_in(field.concept, concept, prop.context):
        return True
    telling = field.terms - GENERIC or field.terms
    return prop.shape.is_table or not (
        telling.isdisjoint(prop.words) and telling.isdisjoint(prop.subject)
    )


class Scorer:
    """Scores fields against the properties of a body or of a row, each field once."""

    def __init__(self, properties: list[Property], context: MatchContext, fields: int) -> None:
        self._properties = properties
        self._context = context
        self._is_large = fields * len(properties) > MAX_PAIRS
        self.matches = cache(self._matches)

    def _matches(self, name: FieldName, unrelated: bool) -> list[FieldMatch]:
        """Return the field's candidates, the most probable first.

        A read field is compared only with related properties, unless `unrelated` asks for all.
        """
        related_only = self._is_large or (name.is_read and not unrelated)
        found = []
        for pair, veto, features in candidates(
            name, self._properties, self._context, related_only=related_only
        ):
            odds = math.exp(sum(map(mul, features, _weights())))
            found.append(FieldMatch(name, pair.prop, odds, _rule(pair), veto, bool(pair.outside)))
        return sorted(found, key=lambda match: -match.odds)


def _rule(pair: NamePair) -> str:
    if pair.same_spelling:
        return "same name"
    return "same meaning" if pair.is_same else "stands in" if pair.stands_in else "related name"
