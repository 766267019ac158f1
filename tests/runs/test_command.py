"""The contract of the run commands, as separate processes."""

import os
import pty
import subprocess
import sys

import pytest

from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.support.scripted_model import calls

INTENT = "Record this supplier invoice"
INVOICE = make_invoice(3, sender=0)


@pytest.fixture
def pdf(tmp_path):
    path = tmp_path / "invoice.pdf"
    path.write_bytes(text_pdf(INVOICE))
    return path


@pytest.fixture
def where(books):
    return ("--spec", books.spec, "--base-url", books.url)


def test_an_invoice_is_booked_once_into_an_api_known_only_by_its_spec(
    run_alfred, pdf, where, books
):
    booked = run_alfred("run", INTENT, pdf, *where, "--yes", "--json")
    assert (booked.code, booked.one["status"], booked.stderr) == (0, "succeeded", "")
    assert "error" not in booked.one
    assert books.bills == [
        {
            "id": 1,
            "supplier": INVOICE.seller.name,
            "invoiceNumber": INVOICE.number,
            "invoiceDate": INVOICE.truth()["invoice_date"],
            "total": float(INVOICE.total),
            "currency": INVOICE.currency,
        }
    ]
    again = run_alfred("run", INTENT, pdf, *where, "--yes")
    assert (again.code, "duplicate" in again.stdout, len(books.bills)) == (1, True, 1)


def test_later_commands_correct_approve_and_show_a_waiting_run(run_alfred, pdf, where, books):
    waiting = run_alfred("run", INTENT, pdf, *where, "--json")
    run, plan = waiting.one["request_id"], waiting.one["plan_hash"]
    assert (waiting.code, waiting.one["status"]) == (3, "needs_approval")
    assert run_alfred("answer", run, "--set", "/account=0400", "--json").code == 3
    stale = run_alfred("approve", run, "--plan", plan, "--json")
    assert (stale.code, stale.one["error"]["code"], books.writes) == (3, "plan_changed", [])
    assert run_alfred("runs", "--status", "needs_approval", "--json").one["request_id"] == run
    assert [run_alfred("approve", run).code for _ in range(2)] == [0, 0]
    assert [bill["account"] for bill in books.bills] == ["0400"]
    assert "Audit trail" in run_alfred("show", run).stdout


def test_a_terminal_is_asked_for_approval(pdf, where, books):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "alfred", "run", INTENT, pdf, *where]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        screen = b""
        while b"Send it?" not in screen:
            screen += os.read(ours, 4096)
        assert (INVOICE.number.encode() in screen, books.writes) == (True, [])
        os.write(ours, b"y\n")
    os.close(ours)
    assert (process.returncode, len(books.bills)) == (0, 1)


def test_an_api_that_hangs_up_gets_one_send(run_alfred, pdf, where, books, api):
    books.trouble["POST", "/bills"] = [api.hang_up()]
    ran = run_alfred("run", INTENT, pdf, *where, "--yes", "--json")
    assert (ran.code, ran.one["status"], len(books.writes)) == (1, "outcome_unknown", 1)
    assert run_alfred("settle", ran.one["request_id"], "--written").code == 0


def test_one_bad_file_does_not_stop_a_batch(run_alfred, where, books, tmp_path):
    contents = [cii_xml(make_invoice(1)), b"", b"%PDF-1.7 broken", cii_xml(make_invoice(2))]
    files = [tmp_path / f"{number}.pdf" for number in range(len(contents))]
    for path, content in zip(files, contents, strict=True):
        path.write_bytes(content)
    ran = run_alfred("run", INTENT, *files, "absent.pdf", *where, "--batch", "--yes", "--json")
    statuses = ["succeeded", "failed", "failed", "succeeded", "failed"]
    assert (ran.code, [line["status"] for line in ran.lines]) == (1, statuses)
    assert len({line["error"]["code"] for line in ran.lines if "error" in line}) == 3
    assert len(books.bills) == 2


def test_call_sends_exactly_its_arguments_if_the_schema_allows(run_alfred, where, books):
    call = ("call", "createContact", *where, "--yes", "--json", "--args")
    assert run_alfred(*call, '{"body": {"name": "A"}}').code == 0
    assert run_alfred(*call, '{"body": {}}').one["status"] == "needs_input"
    assert run_alfred(*call, '{"body": {"name": "B"}, "query": {"x": 1}}').code == 1
    assert run_alfred(*call, "{").code == run_alfred(*call, '{"bdy": 1}').code == 2
    assert books.contacts == [{"id": "c1", "name": "A"}]


def test_what_cannot_be_reached_or_found_is_named(run_alfred, where, api):
    assert run_alfred("call", "nope", *where, "--json").one["error"]["code"] == "unknown_operation"
    assert run_alfred("run", "x", "--api", "nope", "--json").one["error"]["code"] == "unknown_api"
    assert run_alfred("show", "nope", "--json").one["error"]["code"] == "unknown_run"
    api.stop()
    down = run_alfred("call", "createContact", *where, "-y", "--args", '{"body": {"name": "A"}}')
    assert (down.code, "failed" in down.stdout) == (1, True)


def test_with_a_model_the_same_path_books_the_invoice(
    run_alfred, pdf, where, books, each_scripted_model
):
    model = each_scripted_model
    model.respond = lambda request: calls("createBill") if request.get("tools") else {}
    ran = run_alfred("run", "Deal with this", pdf, *where, "--yes", "--json", env=model.env)
    assert (ran.one["status"], model.refusals) == ("succeeded", [])
    assert ran.one["model_calls"][0]["input_tokens"] > 0
    assert books.bills[0]["total"] == float(INVOICE.total)
