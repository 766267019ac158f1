"""The jobs that the extractor gives its workers, and their results."""

from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple

import msgspec
from pydantic import BaseModel, TypeAdapter

from alfred_extractor.files.rotation import OrientedPage
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.contracts.parties import Hints
from alfred_shared.workers.frames import WorkerBug

NEEDS_OCR = b""
"""The result of a job that raised `NeedsOcr`."""


class InputFile(NamedTuple):
    name: str
    data: bytes


class PieceFiles(NamedTuple):
    label: str
    files: list[InputFile]


@dataclass(frozen=True, slots=True)
class Read:
    """A job to read fields. Its result is a `ReadResult`."""

    files: tuple[InputFile, ...]
    wanted: tuple[WantedField, ...]
    locale: str | None = None
    ocr: bool = False
    """Without it, a job that needs OCR raises `NeedsOcr`."""
    learned: bool = False
    """Whether any template is stored."""
    for_model: bool = False
    apart: bool = False
    """Without it, several documents are refused."""
    attach: bool = False
    hints: Hints | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Send the fields as JSON, which the worker caches: pickling them for each job is slow."""
        wanted = _wanted_list().dump_json(self.wanted)
        options = (self.ocr, self.learned, self.for_model, self.apart, self.attach, self.hints)
        return _read, (self.files, wanted, self.locale, *options)


def _read(files: tuple[InputFile, ...], wanted: bytes, *rest: Any) -> Read:
    return Read(files, _parsed(wanted), *rest)


@lru_cache(maxsize=64)
def _parsed(wanted: bytes) -> tuple[WantedField, ...]:
    return _wanted_list().validate_json(wanted)


@cache
def _wanted_list() -> TypeAdapter[tuple[WantedField, ...]]:
    return TypeAdapter(tuple[WantedField, ...])


@dataclass(frozen=True, slots=True)
class Teach:
    """A job to learn a template. Its result is a `LearnedTemplate`, or None if there is none."""

    files: tuple[InputFile, ...]
    wanted: tuple[WantedField, ...]
    fields: dict[str, Field]
    ocr: bool = False
    words: bytes | None = None
    """What OCR found when the files were read."""


@dataclass(frozen=True, slots=True)
class Query:
    """A worker's question: for the templates with any of the keys, or a listing's parties."""

    keys: list[str]
    listing: str | None = None


class LearnedTemplate(NamedTuple):
    id: str
    mark: str
    template: str
    """JSON, which only workers read."""


@dataclass(slots=True)
class PromptPages:
    """The pages that the LLM is shown, and against which its answers are checked."""

    sheets: list[OrientedPage]
    pictures: list[bytes]
    whole: bool = True
    is_intent: bool = False


@dataclass(slots=True)
class ReadResult:
    fields: dict[str, Field]
    wanted: list[WantedField] = field(default_factory=list)
    open: list[WantedField] = field(default_factory=list)
    """The fields that the LLM might still settle."""
    evidence: PromptPages | None = None
    content: str | None = None
    """Hash of the document that was read, without what came with it."""
    pieces: list[PieceFiles] = field(default_factory=list)
    unused: list[tuple[str, str]] = field(default_factory=list)
    """The name of each file that was not used, and why."""
    attachment: InputFile | None = None
    words: bytes | None = None
    """What OCR found, as JSON."""
    is_business: bool = True
    doctype: str | None = None
    """The name of the document's type, if hints apply to it."""


class NeedsOcr(Exception):
    pass


def encode(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_plain)


def _plain(value: Any) -> object:
    """Convert a pydantic model, or a numpy number from OCR, to built-in types."""
    return value.model_dump() if isinstance(value, BaseModel) else value.item()


def decode(payload: bytes, kind: Any) -> Any:
    """Return a worker's output as a value of type `kind`, checking every member."""
    if payload == NEEDS_OCR:
        raise NeedsOcr
    try:
        return msgspec.msgpack.decode(
            payload, type=kind, dec_hook=lambda model, value: model.model_validate(value)
        )
    except (msgspec.DecodeError, RecursionError):
        raise WorkerBug("malformed output") from None
