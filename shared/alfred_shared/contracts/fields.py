"""The fields that are wanted from a document, and the values that are read."""

from typing import Literal

from pydantic import Field as Declared

from alfred_shared.contracts.base_model import Json, Model, Strict

FieldType = Literal["text", "date", "number", "table"]
FieldStatus = Literal["confident", "uncertain", "missing"]
Stage = Literal["einvoice", "learned", "layout", "ocr", "model", "intent", "request", "person"]
Box = tuple[float, float, float, float]
"""Left, top, right, bottom on the page as a person sees it, in points of `open_pages`."""


class Document(Model):
    """A file in the blob store."""

    name: str
    sha256: str
    size: int
    media_type: str = "application/octet-stream"


class WantedField(Strict):
    name: str = Declared(min_length=1)
    type: FieldType = "text"
    description: str = ""
    fields: tuple["WantedField", ...] = ()
    """The columns of a table."""
    choices: tuple[str, ...] = ()
    """The only values that the field can take, where the schema lists them."""
    incidental: bool = False
    """Taken if the document plainly shows it, but no reason to ask a model."""


class Source(Model):
    page: int | None = None
    """Counted from 1. None for XML and plain text."""
    text: str = ""
    bbox: Box | None = None
    document: int = 0
    """Index among the run's documents."""


class Field(Model):
    """Dates are ISO 8601, numbers plain decimal strings, a table a list of objects of strings."""

    value: Json = None
    confidence: float = 0.0
    status: FieldStatus = "missing"
    missing: bool = False
    source: Source | None = None
    stage: Stage | None = None
    note: str | None = None
    """Why the value is uncertain or missing."""
    edited: dict[str, Source | None] | None = Declared(None, exclude_if=lambda cells: cells is None)
    """Of a table that a person changed: their cells, as `/0/quantity`, each with its source."""

    @property
    def by_person(self) -> bool:
        """Whether a person gave the value, or changed any of its rows."""
        return self.stage == "person" or self.edited is not None


MISSING = Field(missing=True)


def stated(value: Json, stage: Stage, source: Source | None = None) -> Field:
    """Return a certain field for a value that a request or a person gave."""
    if value is None:
        return Field(missing=True, stage=stage)
    return Field(value=value, confidence=1.0, status="confident", stage=stage, source=source)
