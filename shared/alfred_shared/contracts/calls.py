"""A call to an API: what the spec says of its wire format, its arguments, and its reply."""

from typing import Literal

from alfred_shared.contracts.base_model import Json, Model, Strict, digest
from alfred_shared.contracts.fields import Document
from alfred_shared.schema import pointers

Location = Literal["path", "query", "header", "cookie"]
Part = Literal["path", "query", "header", "cookie", "body"]
Outcome = Literal["succeeded", "failed", "outcome_unknown"]

REFUSAL_UNCONFIRMED = "refusal_unconfirmed"
"""The error of a refused write that is in doubt until the `confirm` look-up finds nothing."""

TOOL_METHOD = "CALL"
"""The method of an endpoint that is a Python tool. Its arguments are the body."""


class Parameter(Model):
    name: str
    location: Location
    style: str
    """An OpenAPI 3 style, or `tabDelimited` for Swagger's `tsv`."""
    explode: bool
    allow_reserved: bool = False
    media_type: str | None = None
    """Set where the parameter has `content` in place of a style."""


class Encoding(Model):
    """How one property of a form or multipart body is written."""

    style: str | None = None
    explode: bool | None = None
    media_type: str | None = None
    base64: bool = False
    """A file is sent as Base64 text."""


class Scheme(Model):
    """A security scheme of the spec."""

    name: str
    type: Literal["bearer", "basic", "api_key", "oauth2"]
    location: Location | None = None
    parameter: str | None = None


class Endpoint(Model):
    operation_id: str
    method: str
    path: str
    summary: str = ""
    parameters: tuple[Parameter, ...] = ()
    media_type: str | None = None
    """Of the body. None if the operation takes none. For a file, all that it takes, with commas."""
    encodings: dict[str, Encoding] = {}
    """By property. The empty name stands for a body that is a file."""
    accept: str | None = None
    security: tuple[tuple[Scheme, ...], ...] = ()
    """Alternatives, each a set of schemes that apply together."""
    idempotency_header: str | None = None


class Args(Strict):
    path: dict[str, Json] = {}
    query: dict[str, Json] = {}
    header: dict[str, Json] = {}
    cookie: dict[str, Json] = {}
    body: Json = None


class ApiCall(Model):
    api: str
    endpoint: Endpoint
    args: Args
    write: bool
    files: dict[str, Document] = {}
    """Documents by pointer into the body; the empty pointer makes one the whole body."""
    tenant: str = ""
    """The `tenant_key` of the base URL and fixed parameters that the call was planned for."""


class ApiReply(Model):
    status: int
    media_type: str | None = None
    body: Json = None
    """Parsed JSON, else text, else None."""
    blob: str | None = None
    """Hash of the whole reply, where `body` holds only a trimmed copy or none."""
    headers: dict[str, str] = {}
    """Only those that the profile takes a value from, by lower-case name."""

    def at(self, pointer: str) -> Json:
        return pointers.in_reply(self.body, self.headers, pointer)


class Candidate(Model):
    """One possible answer to a question: an operation, or a record that a look-up found."""

    value: Json
    label: str
    score: float | None = None


def tenant_key(base_url: str, parameters: Json) -> str:
    """Return a stored key that is the same for all profiles with this URL and these parameters."""
    return digest([base_url.rstrip("/"), parameters])[:16]
