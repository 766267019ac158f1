"""Works out which pairings follow from the values that a person gave."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from alfred_mapper.convert.casts import Caster, CastError
from alfred_mapper.inputs.input_values import Fact
from alfred_mapper.inputs.target_types import ValueType
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.doctypes.base import KIND
from alfred_shared.text.normalise import compact

MAX_WORD_CHARACTERS = 120


class Answered(NamedTuple):
    pointer: str
    """With `*` for the row."""
    value: Json
    expected: ValueType
    overruled: Fact | None
    """The field that would have filled the property."""


def word_in(pairings: Pairings, pointer: str, fact: Fact) -> Json:
    """Return the allowed value that the fact's text is paired with, or None."""
    text, words = compact(str(fact.value)), pairings.words.get(pointer, {})
    found = (value for word, value in words.items() if text and compact(word) == text)
    return None if fact.doubt else next(found, None)


def is_translatable(expected: ValueType, value: Json) -> bool:
    """Return whether `value` may be another word for one of the property's allowed values.

    A number, currency, country or type of document that the schema lacks has no synonym in it.
    """
    if not isinstance(value, str) or len(value) > MAX_WORD_CHARACTERS:
        return False
    is_closed = expected.kind in ("currency", "country") or expected.meaning.concept == KIND.name
    is_listed = len(expected.shape.choices) > 1 or expected.kind == "boolean"
    return is_listed and not is_closed and not any(map(str.isdigit, value))


def pairings_from(
    answers: Sequence[Answered], spare: Mapping[str, Sequence[Fact]], caster: Caster
) -> Pairings:
    """Pair each answered property with the one spare field that would give it the same value.

    Where a property's own field has a text that it does not allow, pair that with the answer.
    """
    by_property: dict[str, list[Answered]] = defaultdict(list)
    words: dict[str, dict[str, Json]] = defaultdict(dict)
    for answer in answers:
        by_property[answer.pointer].append(answer)
        fact = answer.overruled
        is_word = fact and not fact.doubt and is_translatable(answer.expected, fact.value)
        if fact and is_word and _cast(caster, fact, answer.expected) is None:
            words[answer.pointer][fact.value] = answer.value
    pairs = [
        (name, pointer)
        for pointer, given in by_property.items()
        for name, facts in spare.items()
        if _are_equal([_cast(caster, fact, given[0].expected) for fact in facts], given)
    ]
    counts = Counter(each for pair in pairs for each in pair)
    fields = {name: pointer for name, pointer in pairs if counts[name] == counts[pointer] == 1}
    return Pairings(fields=fields, words=words)


def _are_equal(values: list[Json], answers: list[Answered]) -> bool:
    """Return whether a column has the answers' values, or a single field has each of them."""
    repeated = values * len(answers) if len(values) == 1 else values
    return repeated == [answer.value for answer in answers]


def _cast(caster: Caster, fact: Fact, expected: ValueType) -> Json:
    try:
        return None if fact.value is None else caster.cast(fact, expected).value
    except CastError:
        return None
