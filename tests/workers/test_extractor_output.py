import pickle

import pymupdf
import pytest

from alfred_extractor.workers.protocol import Reading, decode, encode
from alfred_shared.workers.frames import WorkerBug
from tests.extractor.rig import Reader, pdf

PAGE = pdf("Acme GmbH", "Invoice no. 4711", "Total\t119.00 EUR")
SCAN = pymupdf.open(stream=PAGE)[0].get_pixmap(dpi=100).tobytes()


@pytest.mark.parametrize("document", [PAGE, SCAN, b"Invoice no. 4711"], ids=["pdf", "scan", "text"])
def test_a_reading_and_its_pages_arrive_unchanged(document):
    reading = Reader().reading(document, ocr=True)
    assert reading.evidence.sheets[0].page.words
    assert decode(encode(reading), Reading) == reading


@pytest.mark.parametrize("output", [pickle.dumps(Reading({})), encode({"fields": {"a": 1}})])
def test_output_of_another_type_is_rejected(output):
    with pytest.raises(WorkerBug):
        decode(output, Reading)
