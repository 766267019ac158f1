"""What a screen needs to show a run's document for correction."""

from functools import cache

from pydantic import TypeAdapter

from alfred_shared.contracts.base_model import Json, Model
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.fields import Box, WantedField


class CodeChoice(Model):
    """A property of the plan that takes a code, such as an account."""

    name: str
    pattern: str
    """Its pointer, with `*` for the line."""
    values: dict[str, Json]
    """What is planned, by pointer."""
    candidates: tuple[Candidate, ...] = ()
    """Empty where the decision at one of its pointers has them."""


class RecordChoice(Model):
    """A look-up of the plan, such as the supplier's."""

    name: str
    pointer: str
    field: str
    """Pointer into the fields: what it was looked up by."""
    value: Json = None
    candidates: tuple[Candidate, ...] = ()
    parties: str | None = None
    """Hash among the `replies` blobs of all its records, as `party_list` encodes them."""


class Form(Model):
    """What a person can correct in a run."""

    fields: tuple[WantedField, ...]
    codes: tuple[CodeChoice, ...] = ()
    records: tuple[RecordChoice, ...] = ()
    lines: dict[str, str] = {}
    """By the pointer of a line in the plan: the pointer of its row in the fields."""
    summary: dict[str, Json] = {}
    """By field: the tables that are booked in place of those read."""
    can_summarise: bool = False


class Change(Model):
    """A value that a person changed. A whole row has None on the side where it is absent."""

    pointer: str
    old: Json = None
    new: Json = None


class UprightPage(Model):
    """A scanned page as the reader had it, from which a layout is learned without OCR."""

    size: tuple[float, float]
    transform: tuple[float, float, float, float]
    """From the page as seen: the cosine and sine of a rotation, then a shift."""
    words: list[tuple[str, Box, float, bool, float]]
    """Each one's text, box, font size, boldness and confidence."""
    is_picture: bool
    """False if OCR only added to a text layer."""


class ScannedPage(Model):
    """The words that OCR found on a page."""

    document: int
    page: int
    turn: int
    """The clockwise quarter turns that set it upright."""
    lines: list[list[tuple[str, Box]]]
    upright: UprightPage | None = None


@cache
def scanned_pages() -> TypeAdapter[list[ScannedPage]]:
    return TypeAdapter(list[ScannedPage])
