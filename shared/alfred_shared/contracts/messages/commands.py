"""What the operator asks of the services."""

import re
from typing import Annotated, Literal

from pydantic import Discriminator, model_validator

from alfred_shared.config.access import Actor
from alfred_shared.config.book_checks import BookChecks
from alfred_shared.config.profiles import Lookup
from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.contracts.book_records import Listing
from alfred_shared.contracts.calls import ApiCall
from alfred_shared.contracts.decisions import UserLocale
from alfred_shared.contracts.fields import Document, Field, WantedField
from alfred_shared.contracts.mapping import MappingDecision, Side, Target
from alfred_shared.contracts.messages.base import Command, Message, Topic
from alfred_shared.contracts.messages.public import Attachment
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.contracts.parties import Hints


class FetchDocuments(Command):
    """Read a request's documents from their sources into the blob store."""

    topic = Topic.PLAN
    type: Literal["fetch"] = "fetch"

    attachments: tuple[Attachment, ...]


class PlanStep(Command):
    """Find the route for an intent, or for a pinned operation or recipe."""

    topic = Topic.PLAN
    type: Literal["plan"] = "plan"

    actor: Actor
    api: str | None = None
    operation: str | None = None
    intent: str = ""
    has_documents: bool = False


class TakeTurn(Command):
    """Ask the LLM for the next turn of a chat."""

    topic = Topic.PLAN
    type: Literal["turn"] = "turn"

    actor: Actor
    api: str | None = None
    transcript: str
    """Hash among the `transcripts` blobs of the chat so far: a JSON list of OpenAI messages."""
    new: tuple[dict[str, Json], ...] = ()
    """Messages to append to it first. With an empty `transcript` they are the whole chat."""
    documents: tuple[Document, ...] = ()
    turn: int = 0
    user_locale: UserLocale | None = None


class ExtractFields(Command):
    topic = Topic.EXTRACT
    type: Literal["extract"] = "extract"

    documents: tuple[Document, ...] = ()
    text: str = ""
    """The intent, which is the source when there is no document."""
    wanted: tuple[WantedField, ...]
    locale: str | None = None
    apart: bool = False
    """Report several documents as pieces. Without it they are refused."""
    attach: bool = False
    """Also make the file to attach in the books."""
    hints: Hints | None = None


class ReadScan(Command):
    """An extraction that needs OCR. It has its own topic, so that scans hold up nothing else."""

    topic = Topic.SCANS
    type: Literal["scan"] = "scan"

    documents: tuple[Document, ...]
    wanted: tuple[WantedField, ...]
    locale: str | None = None
    apart: bool = False
    attach: bool = False
    hints: Hints | None = None


class LearnLayout(Message):
    """A person approved these values. Nothing replies, and a repeat changes nothing."""

    topic = Topic.EXTRACT
    type: Literal["learn"] = "learn"

    documents: tuple[Document, ...]
    wanted: tuple[WantedField, ...]
    fields: dict[str, Field]
    words: Document | None = None
    """What OCR found in the documents, as the extractor reported it."""


class _AboutADeal(Command):
    side: Side | None = None
    """By the operation or, where that serves both sides, by the intent."""
    doctype: str | None = None
    """The name of the document's type, if that is known."""

    @model_validator(mode="before")
    @classmethod
    def _side_from_purpose(cls, data: Json) -> Json:
        """Read a command of release 0.1.0, in which the side ended the purpose."""
        purpose = data.get("purpose") if isinstance(data, dict) else None
        if isinstance(purpose, str) and (
            old := re.search(r" \(here a (sale|purchase)\)$", purpose)
        ):
            return data | {"purpose": purpose[: old.start()], "side": old[1]}
        return data


class MapFields(_AboutADeal):
    topic = Topic.MAP
    type: Literal["map"] = "map"

    fields: dict[str, Field]
    targets: dict[str, Target]
    locale: str | None = None
    purpose: str = ""
    """The operation's id, path and summary, which tell a bill from a sale."""
    api: str = ""
    operation: str = ""
    """Whose remembered pairings apply."""
    pairings: Pairings = Pairings()
    """These win over remembered ones. A pointer begins with the name of its target."""
    ignored: tuple[str, ...] = ()
    """The names of the fields that are known to have no property."""
    typed: tuple[str, ...] = ()
    """The pointers of the fields and cells that a person corrected."""


class ReviewWrite(_AboutADeal):
    topic = Topic.REVIEW
    type: Literal["review"] = "review"

    api: str
    purpose: str
    fields: dict[str, Field]
    decisions: tuple[MappingDecision, ...]
    """Every value in the bodies of the planned writes."""
    checks: BookChecks = BookChecks()
    listings: dict[str, Listing] = {}
    """What the books hold, for each of those checks that applies to the document."""
    carried: tuple[str, ...] = ()
    """The fields that the plan accounts for besides, as by a formula or a tax code."""


class Released(Command):
    """The executor acts on it only if the `releases` table holds its id with its `seal`."""

    topic = Topic.EXECUTE

    call: ApiCall

    def seal(self) -> str:
        return digest(self.model_dump(mode="json", exclude_defaults=True))


class ExecuteCall(Released):
    type: Literal["execute"] = "execute"


class LookUp(Released):
    """Page through `call`, a read whose arguments are filled in, for the record named `value`."""

    type: Literal["lookup"] = "lookup"

    name: str
    lookup: Lookup
    value: str
    fresh: bool = False
    """Use neither the cache nor remembered answers."""
    lists_parties: bool = False
    """Search for no value, but store all records for the extractor."""
    row: int | None = None
    others: dict[str, str] = {}
    """The values of the look-up's further fields."""
    listing: tuple[str, ...] | None = None
    """Search nothing, but return every record with what it has at these pointers."""

    @property
    def key(self) -> str:
        """The key under which the step stores this look-up."""
        return self.name if self.row is None else f"{self.name}/{self.row}"


AnyCommand = Annotated[
    FetchDocuments
    | PlanStep
    | TakeTurn
    | ExtractFields
    | MapFields
    | ReviewWrite
    | ExecuteCall
    | LookUp,
    Discriminator("type"),
]
