"""Serialises messages to records. A large one goes through the blob store."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from alfred_shared.contracts.messages.base import Message, Topic
from alfred_shared.errors import Refused
from alfred_shared.runtime.service import Record
from alfred_shared.storage.blobs import Blobs

MAX_MESSAGE_BYTES = 16 * 2**20
"""Uncompressed, on any topic."""
MAX_INTERNAL_BYTES = 512 * 2**10
BLOB_HEADER = "alfred_blob"
UNREADABLE_HEADER = "alfred_unreadable"
INPUTS = frozenset({Topic.REQUESTS, Topic.DOCUMENTS})
PUBLIC = INPUTS | {Topic.RESULTS, Topic.PROGRESS, Topic.DEAD_LETTERS}

_FRAMING_BYTES = 64 * 2**10
# What stays on the topic of a message that goes through the blob store. For a result it is
# still a valid result, so that a reader without access to the store knows how the run stands.
_SUMMARY = {"schema_version", "request_id", "correlation_id", "command_id", "type", "revision"}
_SUMMARY |= {"status", "plan_hash", "api", "operation", "error", "duplicate_of", "stage"}


class Outgoing(NamedTuple):
    topic: str
    key: str | None
    value: bytes
    headers: Mapping[str, str]


async def pack(message: Message, trace: Mapping[str, str], blobs: Blobs, most: int) -> Outgoing:
    """Serialise the message for a broker that takes records of `most` bytes."""
    headers = {"correlation_id": message.correlation_id, **trace}
    value = message.__pydantic_serializer__.to_json(message)
    limit = MAX_MESSAGE_BYTES - _FRAMING_BYTES if message.topic in PUBLIC else MAX_INTERNAL_BYTES
    if len(value) > min(limit, most - _FRAMING_BYTES):
        headers[BLOB_HEADER] = await blobs.put("messages", value)
        value = message.model_dump_json(include=_SUMMARY).encode()
    return Outgoing(message.topic, message.request_id, value, headers)


async def unpack(record: Record, blobs: Blobs) -> Record:
    if UNREADABLE_HEADER in record.headers:
        message = "A header name in this record's batch is not UTF-8. Read it from its topic."
        raise Refused("unreadable_record", message)
    check_message_size(record.value)
    if BLOB_HEADER in record.headers and record.topic not in INPUTS:
        return replace(record, value=await blobs.get("messages", record.headers[BLOB_HEADER]))
    return record


def check_message_size(value: bytes) -> None:
    if len(value) > MAX_MESSAGE_BYTES:
        raise Refused(
            "message_too_large",
            f"The message is larger than the limit of {MAX_MESSAGE_BYTES // 2**20} MiB. "
            "Send large documents by uri.",
        )
