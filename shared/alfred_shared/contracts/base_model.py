"""The base class of every value that is sent or stored."""

import hashlib
import json
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from alfred_shared.errors import AlfredError

Json = Any
"""A value that came from JSON or goes to it."""


class Model(BaseModel):
    """Frozen. Unknown keys are ignored, so that an older replica reads a newer one's messages."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Strict(Model):
    """A model for files and requests that people write. It refuses unknown keys."""

    model_config = ConfigDict(extra="forbid")


class Error(Model):
    code: str
    message: str

    @classmethod
    def of(cls, error: AlfredError) -> Self:
        return cls(code=error.code, message=error.message)


def digest(value: Json) -> str:
    """Return the SHA-256 of a JSON value, whatever the order of its keys."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def explain(error: ValidationError) -> str:
    """Name each wrong key and its fault, without repeating the input."""
    faults = [
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, "))
        for fault in error.errors(include_input=False, include_url=False)[:5]
    ]
    return "; ".join(f"{key}: {message}" if key else message for key, message in faults)
