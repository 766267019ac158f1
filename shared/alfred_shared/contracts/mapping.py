"""The mapper's input for a schema, and its result."""

from operator import not_
from typing import Literal

from pydantic import Field

from alfred_shared.config.profiles import ValueRule
from alfred_shared.contracts.base_model import Json, Model
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.fields import WantedField
from alfred_shared.contracts.pairings import Pairings

Origin = Literal[
    "document", "request", "spec", "profile", "lookup", "derived", "person", "reply", "model"
]

Side = Literal["purchase", "sale"]
"""What a write is for the company whose books it goes into."""

NO_VALUE = "{} is optional, and no value was found for it."
"""The one warning that tells of no loss. The gateway knows it by its words."""


class Pin(Model):
    """A value settled before mapping. It is cast to the schema's type and validated."""

    value: Json
    origin: Origin
    later: bool = False
    """A placeholder for an earlier reply or a file: placed as it is, and not validated."""
    spoken: bool = False
    """A number or a date from an intent: in people's spelling and units, not the API's."""


class Target(Model):
    """One schema to fill: a call's body, or its parameters of one location."""

    schema_hash: str
    """A self-contained JSON Schema 2020-12 among the `schemas` blobs."""
    given: Pin | None = None
    """The whole value, stated by the caller. No field is matched and no default added."""
    pins: dict[str, Pin] = {}
    rules: dict[str, ValueRule] = {}
    """In both, the key is a pointer, in which `*` stands for every row. Pins win over rules."""
    required_only: bool = False
    """Fill optional properties only from pins, rules and fields of the very same name."""
    wanted: tuple[WantedField, ...] = ()
    """Where a rule has a formula: the types of the fields."""
    shares_discounts: bool = Field(False, exclude_if=not_)
    """As in the profile."""


class MappingDecision(Model):
    pointer: str
    value: Json
    source: Origin
    rule: str
    confidence: float
    field: str | None = None
    """Pointer into the fields that it came from: `/total_amount`, `/line_items/0/quantity`."""
    concept: str | None = None
    """What the property means, as a document type's field; for a cell, `line_items.quantity`."""
    verbatim: bool = False
    """Only cast: no unit, table or derivation lies between the field and the value."""
    scale: int = 0
    """The value is the amount times ten to this power: 2 for cents."""
    uncertain: bool = False
    candidates: tuple[Candidate, ...] = Field((), exclude_if=not_)
    """While the run waits: the codes to choose from. Of several lines, the first has them."""


class DocumentSummary(Model):
    """The facts that identify a document to a person. Each is None if unread or purged."""

    run: str | None = None
    state: str | None = None
    """Of an earlier run's write: `written`, `sending`, `waiting`, `partial` or `dismissed`.

    Of a record that the API lists: `in_books`.
    """
    supplier: str | None = None
    number: str | None = None
    date: str | None = None
    total: str | None = None
    currency: str | None = None


AnswerType = Literal["text", "date", "number", "integer", "boolean", "table", "choice"]
"""`choice` takes only one of the candidates. Beside any other type they are suggestions."""


class Question(Model):
    pointer: str
    """Answer with `alfred answer RUN --set POINTER=VALUE`."""
    reason: Literal["missing", "invalid", "ambiguous", "uncertain", "choice", "unused"]
    message: str
    label: str = ""
    """A short name for what is asked, such as "Account in line 2"."""
    type: AnswerType = "text"
    value: Json = None
    candidates: tuple[Candidate, ...] = ()
    field: str | None = None
    """Pointer into the fields, where one of them is the cause."""
    compared: tuple[DocumentSummary, ...] = ()
    """For `/@duplicate`: this run's document, then the earlier ones that it may repeat."""


class Unplaced(Model):
    """A key of the request's data, or a column of one of its tables, that no property took."""

    name: str
    """As in `Pairings.fields`."""
    value: Json
    why: str
    candidates: tuple[Candidate, ...] = ()
    """The pointers of the properties that could take it, the most probable first."""


class Mapped(Model):
    """`valid` means that `body` passes the schema and that there are no questions."""

    body: Json
    valid: bool
    decisions: tuple[MappingDecision, ...] = ()
    warnings: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    """Pointers of required values that nothing supplied. Each also has a question."""
    questions: tuple[Question, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    """Of a command's targets, one lists these for all, with pointers that begin with a target."""
    answered: Pairings = Pairings()
    """What follows from a person's answers."""
    suggested: Pairings = Pairings()
    """What the LLM chose."""


class Finding(Model):
    check: str
    message: str
    fields: tuple[str, ...] = ()


class Teaching(Model):
    """A memory to store once the document is booked; see `storage.memories`."""

    kind: Literal["account", "company", "accepted"]
    key: str
    value: str
    needs_person: bool = True
    """A rule or `--yes` does not earn it."""
    is_first: bool = False
    """It is an account of a supplier who had none to compare it with."""
