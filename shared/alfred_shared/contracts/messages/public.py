"""The topics that other systems write and read."""

from operator import not_
from typing import Annotated, Literal, Self

from pydantic import Field as Declared
from pydantic import model_validator

from alfred_shared.contracts.base_model import Error, Json, Model, Strict, digest
from alfred_shared.contracts.calls import ApiReply, Location, Outcome
from alfred_shared.contracts.fields import Document, Field
from alfred_shared.contracts.mapping import Finding, MappingDecision, Question
from alfred_shared.contracts.messages.base import Message, ModelCall, Topic
from alfred_shared.contracts.review import Change, Form

MAX_INTENT_CHARACTERS = 8000
MAX_DOCUMENTS = 20

Id = Annotated[str, Declared(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]+$")]
Status = Literal[
    "running",
    "succeeded",
    "planned",
    "needs_approval",
    "needs_input",
    "rejected",
    "cancelled",
    "duplicate",
    "failed",
    "outcome_unknown",
]
WAITING: tuple[Status, ...] = ("needs_approval", "needs_input")

WaitReason = Literal[
    "api_unavailable", "api_busy", "rate_limit", "model_unavailable", "source_unavailable"
]


class Wait(Model):
    """What holds up a run that is `running`."""

    reason: WaitReason
    message: str
    since: float
    """Seconds since the epoch."""


def event_run_id(source: str, event_id: str) -> str:
    """Return the id of the run that a CloudEvent starts."""
    return digest([source, event_id])[:32]


class Attachment(Strict):
    """A document: inline, at a `uri` under a configured source, or `blob:<sha256>` as `uri`."""

    name: str | None = Declared(None, max_length=255)
    base64: str | None = None
    uri: str | None = Declared(None, max_length=4096)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.base64 is None) == (self.uri is None):
            raise ValueError("give either base64 or uri")
        return self


class Request(Strict):
    """Plain JSON on `alfred.requests`. It needs an intent or an operation."""

    schema_version: Literal[1] = 1
    request_id: Id | None = None
    correlation_id: Id | None = None
    api: Id | None = None
    intent: str | None = Declared(None, max_length=MAX_INTENT_CHARACTERS)
    operation: Id | None = None
    data: dict[str, Json] | None = None
    documents: tuple[Attachment, ...] | None = Declared(None, max_length=MAX_DOCUMENTS)
    split: bool = False
    """Start a run for each document that the files hold."""


class Omission(Model):
    """A value that a write leaves out, where the spec says what the API does then."""

    pointer: str
    name: str
    meaning: str


class CallRecord(Model):
    """A call, made or planned."""

    name: str
    api: str
    operation_id: str
    method: str
    path: str
    write: bool
    status: Literal["planned", "skipped"] | Outcome = "planned"
    parameters: dict[str, dict[str, Json]] = {}
    """By location: `path`, `query`, `header`, `cookie`."""
    fixed_parameters: dict[Location, dict[str, Json]] = {}
    """What the profile adds to them."""
    body: Json = None
    files: tuple[str, ...] = ()
    """The names of the documents that go with it."""
    decisions: tuple[MappingDecision, ...] = ()
    """Their pointers are the ones that `answer` takes."""
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = Declared((), exclude_if=not_)
    """With `Accept-Language`: the warnings that only name an optional property left empty."""
    label: str = Declared("", exclude_if=not_)
    """With `Accept-Language`: its name in plain words."""
    labels: dict[str, str] = Declared({}, exclude_if=not_)
    """With `Accept-Language`: its first values' names, by `/total`, `/@query/q` or `/@reply/a`."""
    omitted: tuple[Omission, ...] = ()
    reply: ApiReply | None = None
    error: Error | None = None
    seconds: float | None = None
    turn: int | None = None
    """In a chat, the index in `turns` of the turn that proposed it."""


class AuditEntry(Model):
    at: float
    """Seconds since the epoch."""
    event: str
    by: str
    detail: str = ""
    changes: tuple[Change, ...] = Declared((), exclude_if=not_)


class Result(Message):
    """Where a run stands. Published whenever it ends or stops to ask; the top `revision` counts."""

    topic = Topic.RESULTS

    status: Status
    revision: int = 0
    feedback: str = ""
    """What happened, or what is needed, for a person. In a chat, the answer."""
    owner: str = ""
    intent: str = ""
    api: str | None = None
    operation: str | None = None
    target: str | None = None
    """The base URL that the calls go to."""
    plan_hash: str | None = None
    approvals_needed: int = 1
    approved_by: tuple[str, ...] = ()
    """Those who have approved this plan."""
    calls: tuple[CallRecord, ...] = ()
    documents: tuple[Document, ...] = ()
    fields: dict[str, Field] = {}
    words: str | None = Declared(None, exclude_if=not_)
    """Hash among the `documents` blobs of what OCR found."""
    form: Form | None = Declared(None, exclude_if=not_)
    """While the fields of its document can be corrected."""
    findings: tuple[Finding, ...] = ()
    questions: tuple[Question, ...] = ()
    error: Error | None = None
    duplicate_of: str | None = None
    other_runs: tuple[str, ...] = ()
    """Those that were started for the request's other documents."""
    resumable: bool = False
    skippable: bool = False
    retryable: bool = False
    waiting: Wait | None = None
    turns: tuple[str, ...] = ()
    """In a chat, the model's text in each turn so far."""
    audit: tuple[AuditEntry, ...] = ()
    model_calls: tuple[ModelCall, ...] = ()


class Progress(Message):
    """A hint that a person's run moved on, or that any run is held up. Losing one loses nothing."""

    topic = Topic.PROGRESS

    revision: int = 0
    stage: str
    """A command's type, a status, or `text`."""
    waiting: Wait | None = None
    turn: int | None = None
    text: str | None = None
    """All that the model has said so far in `turn`."""


class DecisionStored(Message):
    """Points at a row of `decisions`, and has no authority itself."""

    topic = Topic.DECISIONS

    decision_id: str


class DeadLetter(Message):
    topic = Topic.DEAD_LETTERS

    source_topic: str
    partition: int
    offset: int
    service: str
    at: float
    error: Error
    key: str | None = None
    headers: dict[str, str] = {}
    value_base64: str | None = None
    value_blob: str | None = None
    """Hash among the `dead-letters` blobs, for a value too large to repeat."""
