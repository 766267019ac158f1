"""What a catalog holds."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Endpoint, Part, Scheme
from alfred_shared.errors import Refused


@dataclass(frozen=True, slots=True)
class OperationSummary:
    """What routing needs to know of an operation. Cheap enough to make for all of them."""

    id: str
    method: str
    path: str
    summary: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    deprecated: bool = False
    parameters: tuple[str, ...] = ()
    body_properties: tuple[str, ...] = ()
    """Names at the top level of the request body."""
    response_schemas: tuple[str, ...] = ()
    """Names of the schemas that a successful reply is, or is a list of."""
    write: bool = True
    recipe: bool = False
    """Whether it stands for a recipe: its name as `id`, and its first write's method and path."""


@dataclass(frozen=True, slots=True)
class Operation:
    endpoint: Endpoint
    schemas: dict[Part, dict[str, Json]] = field(default_factory=dict)
    """A self-contained JSON Schema 2020-12 for each part of the request. Do not mutate."""
    body_optional: bool = False
    file: str | None = None
    """Pointer to where the body takes a file, which its schema leaves out; empty for the body."""
    base_url: str | None = None
    """The spec's, if it names a usable one. Empty for a Python tool."""
    write: bool = True


@dataclass(frozen=True, slots=True)
class BrokenPath:
    """A path whose operations could not even be listed."""

    path: str
    message: str


@dataclass(frozen=True, slots=True)
class Security:
    """A scheme that the spec declares, with what a starting profile needs."""

    scheme: Scheme
    token_url: str | None = None


class Catalog(Protocol):
    title: str
    problems: tuple[BrokenPath, ...]
    base_url: str | None
    security: tuple[Security, ...]

    @property
    def summaries(self) -> tuple[OperationSummary, ...]: ...

    def __contains__(self, operation_id: str) -> bool: ...

    def operation(self, operation_id: str) -> Operation:
        """Resolve an operation, which may read files or fetch from the spec's host.

        Raises `Refused`: `unknown_operation`, `broken_operation` or `unsupported_operation`.
        """

    def reply_schema(self, operation_id: str) -> dict[str, Json]:
        """Return the schema of the operation's JSON reply: empty if none can be read."""


def unknown_operation(name: str, known: Iterable[str]) -> Refused:
    from difflib import get_close_matches

    close = get_close_matches(name, list(known))
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    return Refused("unknown_operation", f"There is no operation named {name!r}.{hint}")
