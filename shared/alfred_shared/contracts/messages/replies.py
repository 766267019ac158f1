"""What the services report to the operator."""

from typing import Annotated, Literal

from pydantic import Discriminator

from alfred_shared.contracts.base_model import Error, Json, Model
from alfred_shared.contracts.calls import ApiReply, Args, Candidate, Outcome
from alfred_shared.contracts.fields import Document, Field
from alfred_shared.contracts.files import FileReport
from alfred_shared.contracts.intents import IntentReading
from alfred_shared.contracts.mapping import Finding, Mapped, Teaching
from alfred_shared.contracts.messages.base import Reply
from alfred_shared.contracts.messages.public import Wait
from alfred_shared.contracts.parties import KnownParty
from alfred_shared.contracts.routes import Route


class DocumentsFetched(Reply):
    type: Literal["fetched"] = "fetched"

    documents: tuple[Document, ...]


class StepPlanned(Reply):
    """A route or, where the choice is not clear, candidates whose values can be pinned."""

    type: Literal["planned"] = "planned"

    route: Route | None = None
    reading: IntentReading | None = None
    """With a route, what the intent says about it."""
    chosen_by: Literal["pinned", "remembered", "search", "model"] = "pinned"
    candidates: tuple[Candidate, ...] = ()


class ToolCall(Model):
    """A call that the LLM proposed. With `error`, it goes straight back to the LLM."""

    id: str
    name: str
    route: Route | None = None
    args: Args | None = None
    """None where the values are to come from the attached documents."""
    error: Error | None = None


class TurnTaken(Reply):
    type: Literal["turn_taken"] = "turn_taken"

    transcript: str
    """Includes this turn's assistant message, whole."""
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False
    """The LLM ran out of tokens."""


class FieldsExtracted(Reply):
    type: Literal["extracted"] = "extracted"

    fields: dict[str, Field]
    content: str | None = None
    """Hash of the document that was read, without the mail or the attachments around it."""
    files: FileReport = FileReport()
    issuer: KnownParty | None = None
    """The record among the hints that the document is from."""


class FieldsMapped(Reply):
    type: Literal["mapped"] = "mapped"

    targets: dict[str, Mapped]


class WriteReviewed(Reply):
    type: Literal["reviewed"] = "reviewed"

    findings: tuple[Finding, ...] = ()
    teachings: tuple[Teaching, ...] = ()


class CallFinished(Reply):
    """`failed` means certainly not written. A late outcome may follow an `outcome_unknown`."""

    type: Literal["finished"] = "finished"

    outcome: Outcome
    reply: ApiReply | None = None
    error: Error | None = None
    seconds: float = 0


class LookedUp(Reply):
    """`hit` is set only for one clear match."""

    type: Literal["looked_up"] = "looked_up"

    hit: Candidate | None = None
    candidates: tuple[Candidate, ...] = ()
    parties_blob: str | None = None
    """For `lists_parties`: the value of `Hints.parties`."""
    details: tuple[dict[str, Json], ...] = ()
    """For `LookUp.listing`: what each of `candidates` has at the pointers asked for."""
    complete: bool = False
    """For `LookUp.listing`: `candidates` are all the records that there are."""


class CommandFailed(Reply):
    """The command was refused or dead-lettered."""

    type: Literal["failed"] = "failed"

    error: Error


class CommandDelayed(Reply):
    """The command is held up. Its real reply is still to come."""

    type: Literal["delayed"] = "delayed"

    wait: Wait


AnyReply = Annotated[
    DocumentsFetched
    | CommandDelayed
    | StepPlanned
    | TurnTaken
    | FieldsExtracted
    | FieldsMapped
    | WriteReviewed
    | CallFinished
    | LookedUp
    | CommandFailed,
    Discriminator("type"),
]
