"""The decisions that a person can make. Each is stored with its author before it is acted on."""

from typing import Annotated, Literal

from pydantic import Discriminator
from pydantic import Field as Declared

from alfred_shared.contracts.base_model import Json, Model
from alfred_shared.contracts.calls import Args
from alfred_shared.contracts.fields import Document, Source
from alfred_shared.contracts.messages.public import MAX_DOCUMENTS, MAX_INTENT_CHARACTERS


class EarlierCall(Model):
    operation: str
    arguments: dict[str, Json]
    outcome: dict[str, Json]


class Exchange(Model):
    """An earlier run of the same conversation."""

    asked: str
    answered: str
    calls: tuple[EarlierCall, ...] = ()
    documents: tuple[Document, ...] = ()
    """Those that a later message may still use, because nothing was written from them."""


class UserLocale(Model):
    language: str | None = None
    """A BCP 47 tag."""
    time_zone: str | None = None
    """An IANA name."""


class Start(Model):
    type: Literal["start"] = "start"

    api: str | None = None
    intent: str = Declared("", max_length=MAX_INTENT_CHARACTERS)
    operation: str | None = None
    data: dict[str, Json] = {}
    args: Args | None = None
    """The call's exact arguments: nothing is read or matched."""
    documents: tuple[Document, ...] = Declared((), max_length=MAX_DOCUMENTS)
    yes: bool = False
    dry_run: bool = False
    force: bool = False
    split: bool = False
    """Start a run for each further document that the files hold, instead of asking."""
    set_aside: bool = False
    """End at once if the files hold no business document."""
    by_assistant: bool = False
    """An assistant asked through MCP, in the user's name."""
    conversation: str | None = None
    """Set for a chat."""
    history: tuple[Exchange, ...] = ()
    user_locale: UserLocale | None = None


class Approve(Model):
    type: Literal["approve"] = "approve"

    plan_hash: str


class Reject(Model):
    type: Literal["reject"] = "reject"

    reason: str = Declared("", max_length=2000)
    plan_hash: str | None = None


class Answer(Model):
    """Values by pointer: a question's, a mapping decision's, or `/@fields/<name>`."""

    type: Literal["answer"] = "answer"

    values: dict[str, Json]
    sources: dict[str, Source] = {}
    """By the same pointers: where on the page a value was picked."""


class Settle(Model):
    """A person checked whether the write of an `outcome_unknown` took place."""

    type: Literal["settle"] = "settle"

    written: bool
    reply: Json = None
    """What later calls of a recipe need from the reply."""


class Resume(Model):
    """Go on with a recipe from the call that failed."""

    type: Literal["resume"] = "resume"


class Cancel(Model):
    """End a run that is running or waiting. It is refused once a write can no longer be stopped."""

    type: Literal["cancel"] = "cancel"

    reason: str = Declared("", max_length=2000)


class Retry(Model):
    """Reopen an unsuccessful run, keeping its corrections."""

    type: Literal["retry"] = "retry"


class Skip(Model):
    """Go on with a half-written recipe without the call at which it stopped."""

    type: Literal["skip"] = "skip"


Verdict = Approve | Reject | Answer | Settle | Resume | Cancel | Retry | Skip
"""A decision about a run that exists."""

Decision = Annotated[Start | Verdict, Discriminator("type")]
