"""What an intent says about the calls of its route, word by word."""

from alfred_shared.config.profiles import Lookup
from alfred_shared.contracts.base_model import Json, Model
from alfred_shared.contracts.calls import Endpoint, Part


class Span(Model):
    """A word or a literal: `intent[start:end]`."""

    start: int
    end: int
    firm: bool = False
    """It negates, counts or limits, so no document can account for it."""


class NameLookup(Model):
    """The list operation that turns names into the ids that a property takes."""

    names: tuple[str, ...]
    endpoint: Endpoint
    lookup: Lookup
    several: bool = False
    """The property takes a list."""


class IntentValue(Model):
    call: str = ""
    part: Part | None = None
    """None for a field that the profile takes a value from."""
    pointer: str
    value: Json = None
    spoken: bool = False
    lookup: NameLookup | None = None
    words: tuple[Span, ...] = ()


class IntentReading(Model):
    values: tuple[IntentValue, ...] = ()
    unused: tuple[Span, ...] = ()
    needs_values: bool = False
    """The call would miss its point without values, as "add a contact" would."""
