import pickle

import pymupdf
import pytest

from alfred_extractor.workers.protocol import ReadResult, decode, encode
from alfred_shared.workers.frames import WorkerBug
from tests.extractor.rig import Reader, pdf

PAGE = pdf("Acme GmbH", "Invoice no. 4711", "Total\t119.00 EUR")
SCAN = pymupdf.open(stream=PAGE)[0].get_pixmap(dpi=100).tobytes()


@pytest.mark.parametrize("document", [PAGE, SCAN, b"Invoice no. 4711"], ids=["pdf", "scan", "text"])
def test_a_reading_and_its_pages_arrive_unchanged(document):
    reading = Reader().reading(document, ocr=True)
    assert reading.evidence.sheets[0].page.words
    assert decode(encode(reading), ReadResult) == reading


@pytest.mark.parametrize("output", [pickle.dumps(ReadResult({})), encode({"fields": {"a": 1}})])
def test_output_of_another_type_is_rejected(output):
    with pytest.raises(WorkerBug):
        decode(output, ReadResult)


def test_a_form_field_with_invalid_text_does_not_fail_the_document():
    document, field = pymupdf.open(stream=PAGE), pymupdf.Widget()
    field.field_type, field.field_name = pymupdf.PDF_WIDGET_TYPE_TEXT, "Note"
    field.rect = pymupdf.Rect(60, 200, 200, 220)
    document.xref_set_key(document[0].add_widget(field).xref, "V", "<FEFF0041D83D>")
    reading = Reader().reading(document.tobytes())
    [widget] = decode(encode(reading), type(reading)).evidence.sheets[0].page.widgets
    assert widget.value.startswith("A\ufffd")
