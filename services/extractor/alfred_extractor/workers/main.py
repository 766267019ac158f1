"""A worker process: takes jobs from the socket that is its standard input, one at a time."""

import ctypes
import gc
import pickle
import resource
import select
import signal
import socket
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from alfred_extractor import pipeline
from alfred_extractor.templates.template import Layout
from alfred_extractor.workers.protocol import (
    LENGTH,
    Alive,
    File,
    NeedsOcr,
    Read,
    Recall,
    Teach,
    WorkerBug,
    frame,
)
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.errors import Refused

MAX_MEMORY_BYTES = 4 * 2**30
_PR_SET_PDEATHSIG = 1
_SAMPLE = b"""Sample GmbH
Invoice no. 1  Date 2025-01-31
Item    Quantity    Price    Amount
Tea     2           5.00     10.00
Total  10.00 EUR
IBAN DE89 3704 0044 0532 0130 00  VAT ID DE136695976"""


class _Parent:
    def __init__(self) -> None:
        self._socket = socket.socket(fileno=sys.stdin.fileno())
        self._incoming = self._socket.makefile("rb")

    def send(self, message: object) -> None:
        self._socket.sendall(frame(message))

    def receive(self) -> Any:
        header = self._incoming.read(LENGTH.size)
        if len(header) < LENGTH.size:
            sys.exit()
        return pickle.loads(self._incoming.read(*LENGTH.unpack(header)))

    def is_waiting(self) -> bool:
        return bool(select.select([self._socket], [], [], 0)[0])

    def recall(self, marks: list[str]) -> Sequence[Layout]:
        self.send(Recall(marks))
        return [Layout.model_validate_json(stored) for stored in self.receive()]

    def alive(self) -> None:
        self.send(Alive())


def _outcome(job: Read | Teach, parent: _Parent) -> object:
    try:
        return pipeline.read(job, parent) if isinstance(job, Read) else pipeline.teach(job, parent)
    except Refused as error:
        return Refused(error.code, error.message)
    except NeedsOcr:
        return NeedsOcr()
    except MemoryError:
        limit = MAX_MEMORY_BYTES >> 30
        return Refused("document_too_large", f"Reading the document takes over {limit} GiB.")
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return WorkerBug(f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}")


def main() -> None:
    if sys.platform == "linux":
        # A closed socket ends an idle worker; this also ends one that is stuck in a library.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with suppress(ValueError):  # A lower limit is in force.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    parent = _Parent()
    if not parent.is_waiting():
        # Word lists and patterns load on first use. Better now than in the first job.
        _outcome(Read((File("sample", _SAMPLE),), INVOICE_FIELDS), parent)
    gc.freeze()
    gc.set_threshold(20_000)  # A page is thousands of small objects without cycles.
    while True:
        parent.send(_outcome(parent.receive(), parent))


if __name__ == "__main__":
    main()
