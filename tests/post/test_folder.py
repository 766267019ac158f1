"""A watched folder, embedded."""

import asyncio
import json

import pytest

from alfred.compose import PIPELINE, running
from alfred_intake.folder import FolderReader, is_complete
from alfred_shared.config.access import LOCAL, Actor
from alfred_shared.config.loader import load_config
from alfred_shared.config.settings import Settings
from alfred_shared.errors import Unavailable, UsageError
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES
from alfred_shared.runtime.run_client import RunClient
from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.support.documents import logo, mailed, zipped

PDF = text_pdf(make_invoice(5))
XMLS = [cii_xml(make_invoice(seed)) for seed in (6, 7)]
ADMIN = Actor(name="admin", roles=(LOCAL,))


@pytest.fixture
def post(tmp_path):
    (folder := tmp_path / "post").mkdir()
    return folder


async def names(reader):
    return [item.name async for batch in reader.batches() for item in batch]


@pytest.mark.parametrize("data", [PDF, XMLS[0], zipped(PDF), mailed(PDF), logo()], ids=range(5))
def test_a_file_without_its_end_is_not_complete(data):
    assert is_complete(data)
    assert not any(is_complete(data[: len(data) * tenths // 10]) for tenths in (0, 5, 9))


async def test_a_file_is_taken_once_it_is_whole_and_has_settled(post):
    reader = FolderReader(post, 0.2)
    for name in (".hidden.pdf", "~$list.xlsx", "b.pdf.crdownload"):
        (post / name).write_bytes(PDF)
    (post / "link.pdf").symlink_to(post / ".hidden.pdf")
    (post / "a.pdf").write_bytes(PDF[:2000])
    (post / "list.csv").write_text("a,b\n1,")
    assert await names(reader) == []
    await asyncio.sleep(0.25)
    (post / "list.csv").write_text("a,b\n1,2\n")
    assert await names(reader) == []
    (post / "a.pdf").write_bytes(PDF)
    await names(reader)
    await asyncio.sleep(0.25)
    assert (await names(reader), await names(reader)) == (["a.pdf", "list.csv"], [])


async def test_a_batch_that_was_not_stored_comes_again(post):
    reader = FolderReader(post, 0)
    (post / "a.pdf").write_bytes(PDF)
    batches = reader.batches()
    await anext(batches)
    await batches.aclose()
    assert await names(reader) == ["a.pdf"]


async def test_a_missing_folder_is_a_fault_and_not_an_empty_one(post):
    with pytest.raises(Unavailable, match="gone"):
        await names(FolderReader(post / "gone", 0))


def configured(books, source="intake:scans"):
    books.configure(documents=[{"operation": "createBill", "source": source}])
    intake = {"scans": {"folder": "post", "poll_seconds": 0.05, "settle_seconds": 0.05}}
    books.config.write_text(json.dumps(json.loads(books.config.read_text()) | {"intake": intake}))
    return Settings(config=books.config, sweep_seconds=0.1)


def test_a_source_that_no_rule_takes_is_refused_at_the_start(books):
    with pytest.raises(UsageError, match="intake:scans"):
        load_config(configured(books, "intake:other"))


async def statuses(context, count):
    async with asyncio.timeout(60):
        while True:
            found = sorted(run.status for run in await RunClient(context).runs(ADMIN))
            if len(found) >= count and "running" not in found:
                return found
            await asyncio.sleep(0.05)


async def test_each_document_gets_one_run_though_its_event_dies_with_the_process(books, post):
    settings = configured(books)
    (post / "2025").mkdir()
    (post / "2025/two.zip").write_bytes(zipped(*XMLS))
    with (post / "huge.pdf").open("wb") as huge:
        huge.truncate(MAX_DOCUMENT_BYTES + 1)
    async with running(settings, ["intake"]) as context, asyncio.timeout(30):
        lost = []
        context.bus.watch("alfred.documents", lost.append)
        while len(lost) < 2:
            await asyncio.sleep(0.05)
    (post / "2025/two.zip").rename(post / "two.zip")
    async with running(settings, [*PIPELINE, "intake"]) as context:
        await statuses(context, 3)
        (post / "a.pdf").write_bytes(PDF)
        assert await statuses(context, 4) == ["failed", *["needs_approval"] * 3]
    assert sorted(path.name for path in post.glob("*.*")) == ["a.pdf", "huge.pdf", "two.zip"]
