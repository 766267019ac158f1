"""Questions about the operations that a user may call. They belong to no run."""

from typing import Literal

from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Error, Json, Model
from alfred_shared.contracts.calls import Args
from alfred_shared.contracts.messages.base import Message, Topic
from alfred_shared.contracts.messages.public import Progress


class QueryCatalog(Message):
    """Search by `words`, or describe the operation `name` and sort its `arguments`."""

    topic = Topic.PLAN
    type: Literal["catalog"] = "catalog"

    actor: Actor
    api: str | None = None
    words: str = ""
    name: str | None = None
    arguments: dict[str, Json] | None = None


class CatalogEntry(Model):
    name: str
    """Unique among the APIs that were searched."""
    api: str
    operation: str
    """The operation's id or the recipe's name."""
    description: str
    write: bool
    arguments_schema: Json = None
    """None in a search's hits."""


class CatalogQueried(Progress):
    """The answer. It is a `Progress` because every gateway replica reads that topic."""

    stage: Literal["catalog"] = "catalog"
    entries: tuple[CatalogEntry, ...] = ()
    args: Args | None = None
    """The query's arguments by location. None for a recipe."""
    error: Error | None = None
