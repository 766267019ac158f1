"""A command that is stopped sends no more, and the same command again finishes its work."""

import json
import resource
import signal
import subprocess
import sys
import time

import pytest

from examples.invoices import cii_xml, make_invoice
from tests.support.documents import zipped

SLOW = {"calls": 1, "seconds": 2}
COUNT = 8


@pytest.fixture
def batch(tmp_path):
    files = [tmp_path / f"{number}.xml" for number in range(COUNT)]
    for number, path in enumerate(files):
        path.write_bytes(cii_xml(make_invoice(number)))
    return ["run", "Book", *files, "--operation", "createBill", "--batch", "--yes", "--json"]


@pytest.fixture
def launch(tmp_path):
    processes = []

    def start(arguments):
        command = [sys.executable, "-m", "alfred", *map(str, arguments)]
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        processes.append(subprocess.Popen(command, cwd=tmp_path, text=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def numbers(books):
    return sorted(bill["invoiceNumber"] for bill in books.bills)


def test_a_rerun_finishes_the_documents_that_were_split_from_one_file(
    books, batch, launch, run_alfred, tmp_path
):
    def interrupt(request):
        process.send_signal(signal.SIGINT)
        time.sleep(0.5)
        return books.serve(request)

    files = slice(2, 2 + COUNT)
    (tmp_path / "post.zip").write_bytes(zipped(*(path.read_bytes() for path in batch[files])))
    batch[files] = ["post.zip"]
    books.configure(rate_limit=SLOW)
    books.trouble["POST", "/bills"] = [books.serve, interrupt]
    process = launch(batch)
    assert "6 of 8 files are left" in process.communicate(timeout=60)[1]
    books.configure()
    assert [line["status"] for line in run_alfred(*batch).lines] == ["succeeded"] * COUNT
    assert numbers(books) == sorted(make_invoice(n).number for n in range(COUNT))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_batch_finishes_the_write_in_flight_and_a_rerun_the_rest(
    books, batch, launch, run_alfred, number
):
    def interrupt(request):
        process.send_signal(number)
        time.sleep(0.5)
        return books.serve(request)

    books.configure(rate_limit=SLOW)
    books.trouble["POST", "/bills"] = [books.serve, interrupt]
    process = launch(batch)
    out, err = process.communicate(timeout=60)
    statuses = sorted(json.loads(line)["status"] for line in out.splitlines())
    assert statuses == ["cancelled"] * 6 + ["succeeded"] * 2
    assert (process.returncode, len(books.writes)) == (128 + number, 2)
    assert "Waiting. The profile allows 1 calls in 2 s" in err
    assert "6 of 8 files are left" in err

    books.configure()
    again = run_alfred(*batch)
    assert (again.code, [line["status"] for line in again.lines]) == (0, ["succeeded"] * COUNT)
    assert numbers(books) == sorted(make_invoice(n).number for n in range(COUNT))
    assert {line["status"] for line in run_alfred(*batch).lines} == {"duplicate"}


def test_a_rerun_continues_a_batch_whose_files_left_had_no_runs_yet(
    books, batch, run_alfred, tmp_path
):
    def interrupt(request):
        process.send_signal(signal.SIGINT)
        time.sleep(0.5)
        return books.serve(request)

    books.configure()
    books.trouble["POST", "/bills"] = [interrupt]
    one_by_one = (
        "import runpy, alfred.actions.start_runs as runs; runs.BATCH_WIDTH = 1; "
        "runpy.run_module('alfred', run_name='__main__')"
    )
    command = [sys.executable, "-c", one_by_one, *map(str, batch)]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert "7 of 8 files are left" in process.communicate(timeout=60)[1]
    assert [line["status"] for line in run_alfred(*batch).lines] == ["succeeded"] * COUNT
    assert len(books.bills) == COUNT


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_single_call_is_taken_up_by_its_rerun_but_not_by_a_twin_beside_it(
    books, api, launch, run_alfred, number
):
    books.configure()
    books.trouble["POST", "/contacts"] = [api.reply(429, headers={"Retry-After": "25"})]
    call = ["call", "createContact", "--args", '{"body": {"name": "A"}}', "--yes", "--json"]
    process = launch(call)
    assert "Waiting. The API answered 429" in process.stderr.readline()
    waiting = run_alfred("runs", "--json").one
    assert waiting["waiting"]["reason"] == "rate_limit"
    assert run_alfred(*call).one["request_id"] != waiting["request_id"]
    process.send_signal(number)
    process.communicate(timeout=20)
    again = run_alfred(*call).one
    assert (again["request_id"], again["status"]) == (waiting["request_id"], "succeeded")
    assert len(books.contacts) == 2


def test_a_disk_that_fills_ends_the_batch_and_a_rerun_finishes_it(books, batch, launch, run_alfred):
    """With a file size limit of nothing, every write to the database fails."""
    books.configure(rate_limit=SLOW)
    process = launch(batch)
    assert "Waiting" in process.stderr.readline()
    until(lambda: len(books.bills) == 2)
    time.sleep(0.7)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, 0))
    _, err = process.communicate(timeout=30)
    assert (process.returncode, "disk is full" in err, "Traceback" in err) == (1, True, False)

    books.configure()
    again = run_alfred(*batch)
    assert [line["status"] for line in again.lines] == ["succeeded"] * COUNT
    assert numbers(books) == sorted(make_invoice(n).number for n in range(COUNT))


def test_cancel_and_retry_are_commands(books, batch, run_alfred):
    books.configure()
    run = run_alfred(*batch[:3], "--operation", "createBill", "--json").one["request_id"]
    cancelled = run_alfred("cancel", run, "--reason", "later")
    assert (cancelled.code, f"alfred retry {run}" in cancelled.stdout) == (0, True)
    assert run_alfred("retry", run, "--json").one["status"] == "needs_approval"
