"""The framing of messages between a pool and its workers.

Jobs are pickled, because a worker trusts its parent. A file may have taken over the worker, so
the parent reads only plain data of a limited size from it.
"""

import struct
from enum import IntEnum

HEADER = struct.Struct("!BQ")
"""The frame's type and the length of its payload."""


class FrameType(IntEnum):
    PICKLE = 0
    """From the parent: a job, or the answer to a query."""
    RESULT = 1
    REFUSAL = 2
    """JSON: the error's code and message."""
    BUG = 3
    QUERY = 4
    HEARTBEAT = 5


class WorkerBug(Exception):
    """Names the error's type and line, but not its message, which may quote the document."""


def frame(kind: FrameType, payload: bytes = b"") -> bytes:
    return HEADER.pack(kind, len(payload)) + payload
