"""The decoded form of a request or event, and the parsing that both share."""

import json

from pydantic_core import from_json

from alfred_shared.contracts.base_model import Error, Json, Model, digest
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.messages.base import Message
from alfred_shared.contracts.messages.public import Attachment
from alfred_shared.errors import Refused

_MAX_ID = 200
_CONTROL = frozenset(map(chr, [*range(32), 127]))


class RunRequest(Model):
    """One run to start. With `error`, it is to fail at once."""

    request_id: str
    correlation_id: str
    start: Start
    attachments: tuple[Attachment, ...] = ()
    error: Error | None = None


class InputRecord(Message):
    """A decoded record. It is never published."""

    runs: tuple[RunRequest, ...]
    left_out: Error | None = None
    """Why a part of the record starts no run, which makes the record a dead letter as well."""


def input_record(*runs: RunRequest, left_out: Error | None = None) -> InputRecord:
    first = runs[0]
    return InputRecord(
        request_id=first.request_id,
        correlation_id=first.correlation_id,
        runs=runs,
        left_out=left_out,
    )


def json_object(value: bytes) -> dict[str, Json]:
    try:
        parsed = from_json(value.decode(json.detect_encoding(value)), allow_inf_nan=False)
    except UnicodeDecodeError as error:
        raise Refused("invalid_json", "The message is not text in UTF-8.") from error
    except ValueError as error:
        if "recursion limit" in str(error):
            raise Refused("too_deep", "The message is nested too deeply.") from error
        raise Refused("invalid_json", f"The message is not JSON: {error}.") from error
    if not isinstance(parsed, dict):
        raise Refused("invalid_json", "The message is not a JSON object.")
    return parsed


def usable_id(value: Json) -> str | None:
    """Return the value as an id, or None if it is unusable. An integer counts as its digits."""
    text = str(value) if type(value) is int else value
    if isinstance(text, str) and 0 < len(text) <= _MAX_ID and _CONTROL.isdisjoint(text):
        return text
    return None


def derived_id(*parts: Json) -> str:
    return digest(parts)[:32]
