"""What the service and its worker processes say to each other."""

import pickle
import struct
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from alfred_extractor.files.rotation import Sheet
from alfred_shared.contracts.fields import Field, WantedField

LENGTH = struct.Struct("!Q")


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


class File(NamedTuple):
    name: str
    data: bytes


@dataclass(frozen=True, slots=True)
class Read:
    """Answered with a `Reading`."""

    files: tuple[File, ...]
    wanted: tuple[WantedField, ...]
    locale: str | None = None
    ocr: bool = False
    """Without it, a job that needs OCR raises `NeedsOcr`."""
    learned: bool = False
    """Whether any layout is stored."""
    for_model: bool = False

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickling the fields is slow, and job after job wants the same ones."""
        wanted = _wanted_list().dump_json(self.wanted)
        return _read, (self.files, wanted, self.locale, self.ocr, self.learned, self.for_model)


def _read(files: tuple[File, ...], wanted: bytes, *rest: Any) -> Read:
    return Read(files, _parsed(wanted), *rest)


@lru_cache(maxsize=64)
def _parsed(wanted: bytes) -> tuple[WantedField, ...]:
    return _wanted_list().validate_json(wanted)


@cache
def _wanted_list() -> TypeAdapter[tuple[WantedField, ...]]:
    return TypeAdapter(tuple[WantedField, ...])


@dataclass(frozen=True, slots=True)
class Teach:
    """Answered with a `Lesson`, or None if there is nothing to learn."""

    files: tuple[File, ...]
    wanted: tuple[WantedField, ...]
    fields: dict[str, Field]
    ocr: bool = False


class Lesson(NamedTuple):
    id: str
    mark: str
    layout: str
    """JSON, which only workers read."""


@dataclass(slots=True)
class Evidence:
    """What a model is shown, and what its answers are checked against."""

    sheets: list[Sheet]
    pictures: list[bytes]
    whole: bool = True
    is_intent: bool = False


@dataclass(slots=True)
class Reading:
    fields: dict[str, Field]
    wanted: list[WantedField] = field(default_factory=list)
    open: list[WantedField] = field(default_factory=list)
    """The fields that a model might still settle."""
    evidence: Evidence | None = None


class Recall(NamedTuple):
    """A worker asks, during a job, for the layouts of any of these senders' marks."""

    marks: list[str]


class Alive:
    """A worker has finished a page of a long job."""


class NeedsOcr(Exception):
    pass


class WorkerBug(Exception):
    """Names the error's type and place, but not its message, which may quote the document."""
