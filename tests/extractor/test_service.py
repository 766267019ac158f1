import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from alfred.compose import started, subscribed
from alfred_extractor.extractor import open_extractor
from alfred_extractor.templates import store
from alfred_extractor.templates.store import TemplateStore
from alfred_extractor.workers.protocol import LearnedTemplate
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.fields import WantedField
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.commands import ExtractFields, LearnLayout
from alfred_shared.contracts.messages.replies import AnyReply
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.errors import Refused
from alfred_shared.runtime.service import decoder
from alfred_shared.storage.database import open_database
from alfred_shared.storage.learned import forget_layouts
from examples.invoices import make_invoice, scan, text_pdf, ubl_xml, zugferd_pdf
from tests.extractor.rig import files, wrong

INVOICE = make_invoice(1, sender=4, rows=1)
PRINTED = text_pdf(INVOICE)


@asynccontextmanager
async def on_the_bus(settings):
    async with subscribed(settings, ["extractor"]) as context:
        replies, decode = asyncio.Queue(), decoder(AnyReply)
        context.bus.watch(Topic.REPLIES, lambda record: replies.put_nowait(decode(record)))

        async def send(name, *data, kind=ExtractFields, wanted=INVOICE_FIELDS, **more):
            documents = [await context.blobs.put_document(name, each) for each in data]
            ids = {"request_id": name, "correlation_id": "c", "command_id": f"{name}/1"}
            await context.bus.publish(kind(**ids, documents=documents, wanted=wanted, **more))

        async with started(context):
            yield send, replies.get


async def test_a_scan_holds_up_no_other_document_and_keeps_its_ids():
    async with on_the_bus(Settings(extract_workers=1)) as (send, reply):
        await send("scan", scan(INVOICE))
        await send("xml", ubl_xml(INVOICE))
        await send("bad", b"%PDF-")
        await send("intent", text="Show order 7", wanted=[WantedField(name="order_id")])
        replies = {r.command_id: r for r in [await reply() for _ in range(4)]}
    assert list(replies)[-1] == "scan/1"
    assert replies["scan/1"].fields["total_amount"].value == str(INVOICE.total)
    assert not wrong(replies["xml/1"].fields, INVOICE.truth())
    assert replies["bad/1"].error.code == "document_corrupt"
    assert replies["intent/1"].fields["order_id"].missing


async def test_a_new_sender_costs_one_model_call_and_a_learned_one_or_an_einvoice_none(
    scripted_model,
):
    def nothing(request):
        return dict.fromkeys(request["response_format"]["json_schema"]["schema"]["properties"])

    scripted_model.respond = nothing
    async with on_the_bus(scripted_model.settings()) as (send, reply):
        await send("first", PRINTED)
        first = await reply()
        await send("first", PRINTED, kind=LearnLayout, fields=first.fields)
        # The same key, so that it waits for the lesson.
        await send("first", text_pdf(make_invoice(2, sender=4)))
        second = await reply()
        await send("einvoice", zugferd_pdf(make_invoice(3, sender=10)))
        third = await reply()
    assert [len(r.model_calls) for r in (first, second, third)] == [1, 0, 0]
    assert scripted_model.count == 1


def lesson(name, sender="Eichwald Druck GmbH"):
    return LearnedTemplate("id-1", "mark", json.dumps({"sender": sender, "rules": {name: {}}}))


async def test_replicas_share_layouts_and_a_repeated_lesson_changes_nothing(database, monkeypatch):
    monkeypatch.setattr(store, "FRESH_SECONDS", 0)
    one, other = TemplateStore(database), TemplateStore(database)
    assert not await other.any()
    for run in ("first", "second", "first"):
        await one.keep(run, lesson(run))
    assert await other.recall(["mark", "else"]) == [lesson("second").template]
    assert [entry.id for entry in await forget_layouts(database, "ada", "eichwald druck")] == [
        "id-1"
    ]
    await one.keep("second", lesson("second"))
    assert await other.recall(["mark"]) == []


@pytest.fixture
async def extractor():
    settings = Settings(extract_workers=1, extract_timeout=30)
    async with (
        open_database(settings) as database,
        open_extractor(settings, TemplateStore(database)) as extractor,
    ):
        yield extractor


async def total(extractor):
    return (await extractor.read_any(files(PRINTED), INVOICE_FIELDS)).fields["total_amount"].value


async def test_a_worker_that_hangs_fails_its_file_only(extractor):
    await total(extractor)
    [pid] = extractor.texts.pids
    os.kill(pid, signal.SIGSTOP)
    extractor.texts.timeout = 0.2
    with pytest.raises(Refused, match="no progress"):
        await total(extractor)
    extractor.texts.timeout = 30
    assert await total(extractor) == str(INVOICE.total)
    assert pid not in extractor.texts.pids


async def test_a_file_gets_a_second_worker_but_no_third(extractor):
    async def read_while_killing(times):
        reading, killed = asyncio.create_task(total(extractor)), set()
        while len(killed) < times:
            for pid in set(extractor.texts.pids) - killed:
                os.kill(pid, signal.SIGKILL)
                killed.add(pid)
            await asyncio.sleep(0.005)
        return await reading

    with pytest.raises(Refused) as refusal:
        await read_while_killing(2)
    assert refusal.value.code == "worker_crashed"
    assert await read_while_killing(1) == str(INVOICE.total)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
async def test_a_worker_loads_no_ocr_for_a_text_pdf(extractor):
    await total(extractor)
    [pid] = extractor.texts.pids
    assert "onnxruntime" not in Path(f"/proc/{pid}/maps").read_text()


@pytest.mark.timeout(30)
def test_a_worker_ends_with_its_parent():
    script = (
        "import os; from alfred_shared.workers.launch import launch;"
        "worker = launch('alfred_extractor.workers.main');"
        "print(worker.process.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    pid = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    state = ["ps", "-o", "stat=", "-p", str(int(pid))]
    while subprocess.run(state, capture_output=True, text=True).stdout.strip()[:1] not in ("", "Z"):
        time.sleep(0.05)


@pytest.mark.parametrize("is_queued", [False, True])
async def test_a_lesson_outlasts_the_time_to_drain(monkeypatch, is_queued):
    monkeypatch.setattr("alfred_extractor.service.TEXTS_IN_FLIGHT", 1)
    settings = Settings(drain_seconds=0)
    async with on_the_bus(settings) as (send, reply):
        await send("first", PRINTED)
        fields = (await reply()).fields
        for number in range(20 * is_queued):
            await send(f"ahead-{number}", PRINTED)
        await send("first", PRINTED, kind=LearnLayout, fields=fields)
        await asyncio.sleep(0.001)
    async with open_database(settings) as database:
        assert await TemplateStore(database).any()
