"""The tools' arguments. Each class's docstring is what the assistant reads about its tool."""

import json
from typing import Annotated, Self

from pydantic import Base64Bytes, ConfigDict, Field, field_validator, model_validator

from alfred_gateway.api.bodies import JsonBody
from alfred_gateway.api.runs import MAX_WAIT_SECONDS
from alfred_gateway.uploads import FileName
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.messages.public import MAX_DOCUMENTS, MAX_INTENT_CHARACTERS, Id

MAX_VALUES_BYTES = 2**18

RequestId = Annotated[
    Id, Field(description="A new unique id, such as a UUID. Repeat it to retry safely.")
]


class Input(JsonBody):
    model_config = ConfigDict(use_attribute_docstrings=True)

    @field_validator("arguments", "data", check_fields=False)
    @classmethod
    def _small(cls, values: dict[str, Json]) -> dict[str, Json]:
        if len(json.dumps(values)) > MAX_VALUES_BYTES:
            raise ValueError(f"may hold at most {MAX_VALUES_BYTES >> 10} KB")
        return values


class Search(Input):
    """Find operations of the firm's APIs by an action and a resource, such as "list invoices"."""

    query: str = Field("", max_length=500)


class Describe(Input):
    """Get the JSON Schema of an operation's arguments."""

    operation: Id


class Call(Input):
    """Call an operation. A read returns its reply. A write waits until a person or one of the \
firm's rules approves it: tell the user, and do not send it again."""

    operation: Id
    arguments: dict[str, Json] = {}
    request_id: RequestId | None = None
    """Needed for a write: a new unique id, such as a UUID. Repeat it to retry safely."""


class File(Input):
    name: FileName | None = None
    base64: Base64Bytes | None = None
    path: str | None = Field(None, max_length=4096)
    """In a folder that the server was started with."""
    sha256: str | None = Field(None, pattern=r"^[0-9a-f]{64}$")
    """Of the user's upload to the gateway."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if [self.base64, self.path, self.sha256].count(None) != 2:
            raise ValueError("give one of base64, path and sha256")
        return self


class SubmitDocument(Input):
    """Hand over a document, such as an invoice. Alfred reads it, checks it and plans the write, \
which waits for approval like any other. Do not copy its values into `call` yourself."""

    intent: str = Field(min_length=1, max_length=MAX_INTENT_CHARACTERS)
    """Such as "book this supplier invoice"."""
    files: tuple[File, ...] = Field(min_length=1, max_length=MAX_DOCUMENTS)
    request_id: RequestId
    operation: Id | None = None
    data: dict[str, Json] = {}
    """Values that the user stated and the document lacks."""


class GetRun(Input):
    """Get a run's status and result."""

    run: Id
    wait_seconds: float = Field(0, ge=0, le=MAX_WAIT_SECONDS)
    """How long to wait while it is running."""
