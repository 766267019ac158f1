import json
import subprocess
import sys

import pytest

from alfred_extractor.field_list import parse_field_list
from alfred_extractor.templates.store import TemplateStore
from alfred_shared.config.settings import Settings
from alfred_shared.errors import UsageError
from alfred_shared.storage.database import open_database
from examples.invoices import make_invoice, text_pdf
from tests.extractor.rig import Reader

INVOICE = make_invoice(1)
FIELDS = '[{"name": "total_amount", "type": "number"}, {"name": "colour", "type": "text"}]'


@pytest.fixture
def alfred(tmp_path):
    (tmp_path / "a.pdf").write_bytes(text_pdf(INVOICE))
    (tmp_path / "fields.json").write_text(FIELDS, encoding="utf-8-sig")

    def run(*arguments):
        command = [sys.executable, "-m", "alfred", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_extract_prints_a_line_for_each_file_and_a_bad_one_stops_no_other(alfred):
    done = alfred("extract", "nope.pdf", "./a.pdf", "--fields", "fields.json", "--json")
    bad, good = records(done)
    assert (done.returncode, done.stderr) == (1, "")
    assert (bad["file"], bad["error"]["code"]) == ("nope.pdf", "document_not_found")
    total, colour = good["extracted"].values()
    assert (good["file"], total["value"], total["source"]["page"]) == (
        "./a.pdf",
        str(INVOICE.total),
        1,
    )
    assert (colour["value"], colour["status"], colour["missing"]) == (None, "missing", True)


def test_extract_shows_people_an_invoices_fields_and_rows(alfred):
    done = alfred("extract", "a.pdf")
    assert done.returncode == 0
    assert INVOICE.number in done.stdout
    assert str(INVOICE.lines[-1].total) in done.stdout


async def test_layouts_are_listed_and_forgotten(alfred):
    reader = Reader()
    reader.teach(text_pdf(INVOICE), INVOICE.truth())
    [lesson] = reader.lessons.values()
    async with open_database(Settings()) as database:
        await TemplateStore(database).keep("run-1", lesson)
    [listed] = records(alfred("layouts", "list", "--json"))
    assert (listed["sender"], listed["request_id"]) == (INVOICE.seller.name, "run-1")
    assert alfred("layouts", "forget", listed["id"]).returncode == 0
    [again] = records(alfred("layouts", "forget", listed["id"], "--json"))
    assert again["error"]["code"] == "unknown_layout"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[{", "JSON"),
        ("[]", "from 1 to"),
        ('[{"name": "a", "type": "money"}]', "0.type"),
        ('[{"name": "a", "descripton": ""}]', "0.descripton"),
        ('[{"name": "a"}, {"name": "a"}]', "a twice"),
        ('[{"name": "a", "type": "table"}]', "table a"),
        ('[{"name": "a", "fields": [{"name": "b"}]}]', "only a table"),
    ],
)
def test_a_mistake_in_a_field_list_is_named(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_field_list(text.encode())
