"""The entry point of an extractor's worker process."""

from collections.abc import Sequence

from alfred_extractor import pipeline
from alfred_extractor.templates.template import Template
from alfred_extractor.workers.protocol import (
    NEEDS_OCR,
    InputFile,
    NeedsOcr,
    Query,
    Read,
    Teach,
    encode,
)
from alfred_shared.contracts.parties import KnownParty
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.workers.child import Parent, serve_jobs

MAX_MEMORY_GIB = 4
_SAMPLE = b"""Sample GmbH
Invoice no. 1  Date 2025-01-31
Item    Quantity    Price    Amount
Tea     2           5.00     10.00
Total  10.00 EUR
IBAN DE89 3704 0044 0532 0130 00  VAT ID DE136695976"""


class _Callbacks:
    def __init__(self, parent: Parent) -> None:
        self._parent = parent

    def recall(self, marks: list[str]) -> Sequence[Template]:
        return list(map(Template.model_validate_json, self._parent.query(encode(Query(marks)))))

    def parties(self, listing: str, keys: list[str]) -> Sequence[KnownParty]:
        found = self._parent.query(encode(Query(keys, listing)))
        return list(map(KnownParty.model_validate_json, found))

    def alive(self) -> None:
        self._parent.heartbeat()


def _handle(job: Read | Teach, parent: Parent) -> bytes:
    try:
        if isinstance(job, Read):
            return encode(pipeline.read(job, _Callbacks(parent)))
        return encode(pipeline.teach(job, _Callbacks(parent)))
    except NeedsOcr:
        return NEEDS_OCR


if __name__ == "__main__":
    # Word lists and patterns load on first use, so the sample saves the first job that time.
    serve_jobs(_handle, MAX_MEMORY_GIB, Read((InputFile("sample", _SAMPLE),), INVOICE_FIELDS))
