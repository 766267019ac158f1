"""The worker's side: runs the jobs that arrive on its standard input, a socket, one at a time."""

import ctypes
import gc
import json
import pickle
import resource
import select
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from alfred_shared.errors import Refused
from alfred_shared.workers.frames import HEADER, FrameType, frame

_PR_SET_PDEATHSIG = 1


class Parent:
    """The connection to the pool."""

    def __init__(self) -> None:
        self._socket = socket.socket(fileno=sys.stdin.fileno())
        self._incoming = self._socket.makefile("rb")

    def send(self, kind: FrameType, payload: bytes = b"") -> None:
        self._socket.sendall(frame(kind, payload))

    def receive(self) -> Any:
        header = self._incoming.read(HEADER.size)
        if len(header) < HEADER.size:
            sys.exit()
        return pickle.loads(self._incoming.read(HEADER.unpack(header)[1]))

    def has_sent(self) -> bool:
        return bool(select.select([self._socket], [], [], 0)[0])

    def query(self, payload: bytes) -> Any:
        """Return what the pool's `on_query` answers."""
        self.send(FrameType.QUERY, payload)
        return self.receive()

    def heartbeat(self) -> None:
        """Restart the job's time limit."""
        self.send(FrameType.HEARTBEAT)


Handler = Callable[[Any, Parent], bytes]


def serve_jobs(handle: Handler, memory_gib: int, warm_up: object = None) -> None:
    """Run jobs until the parent closes the socket. If none waits yet, run `warm_up` first."""
    if sys.platform == "linux":
        # A closed socket ends an idle worker; this also ends one that is stuck in a library.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with suppress(ValueError):  # A lower limit is in force.
        resource.setrlimit(resource.RLIMIT_DATA, (memory_gib << 30, memory_gib << 30))
    parent = Parent()
    if warm_up and not parent.has_sent():
        _run(handle, warm_up, parent, memory_gib)
    gc.freeze()
    gc.set_threshold(20_000)  # A page is thousands of small objects without cycles.
    while True:
        parent.send(*_run(handle, parent.receive(), parent, memory_gib))


def _run(handle: Handler, job: object, parent: Parent, memory_gib: int) -> tuple[FrameType, bytes]:
    try:
        return FrameType.RESULT, handle(job, parent)
    except Refused as error:
        refusal = error.code, error.message
    except MemoryError:
        refusal = "document_too_large", f"Reading the document takes over {memory_gib} GiB."
    except Exception as error:
        line = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{type(error).__name__} at {Path(line.filename).name}:{line.lineno}"
        return FrameType.BUG, where.encode()
    return FrameType.REFUSAL, json.dumps(refusal).encode()
