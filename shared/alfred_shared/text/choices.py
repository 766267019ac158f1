"""Finds which of an enumeration's values a text means."""

from collections.abc import Iterable, Sequence

from alfred_shared.contracts.base_model import Json
from alfred_shared.text.normalise import compact
from alfred_shared.text.terms import Terms, terms_of

_GENERAL = frozenset({"payment", "bank", "sepa", "credit_card", "debit_card", "unit", "type"})
_AS_VALUES = {"date": "daily", "month": "monthly", "year": "yearly", "quantity": "piece"}


def choice_meant(text: str, wordings: Sequence[tuple[Json, str]]) -> Json:
    """Return the one value that `text` spells or says in other words, or None.

    `wordings` pairs each value with its own spelling, and with any other words for it.
    """
    spelled, said = compact(text), _terms(text)
    if same := [value for value, words in wordings if spelled and compact(words) == spelled]:
        return only(same)
    read = [(value, terms) for value, words in wordings if (terms := _terms(words)) & said]
    near = (v for v, terms in read if (terms < said or said < terms) and terms ^ said <= _GENERAL)
    return only([value for value, terms in read if terms == said] or near)


def only(values: Iterable[Json]) -> Json:
    """Return the value if all are the same, or None."""
    first, *others = [*values] or [None]
    return first if all(other == first for other in others) else None


def _terms(text: str) -> Terms:
    return frozenset(_AS_VALUES.get(term, term) for term in terms_of(text))
