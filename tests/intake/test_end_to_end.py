"""From a producer to the shop, with the services in this process on real Kafka."""

import asyncio
import base64
import json
import os
import re
import sys

import pytest
import yaml

from alfred import Client
from alfred.compose import PIPELINE, started, subscribed
from alfred_shared.bus.dead_letters import DeadLetters
from alfred_shared.bus.serialisation import MAX_MESSAGE_BYTES
from alfred_shared.config.profiles import Config
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.errors import Refused
from alfred_shared.runtime.context import open_context
from alfred_shared.runtime.service import Record
from examples.invoices import cii_xml, make_invoice
from tests.bus.rig import until
from tools.stack import ROOT

BOOK = "create_supplier_invoice"


@pytest.fixture
async def heard(booking):
    """What the running services publish, by topic."""
    heard = {Topic.RESULTS: [], Topic.DEAD_LETTERS: []}
    async with subscribed(booking.settings, PIPELINE) as context:
        for topic, messages in heard.items():
            context.bus.watch(
                topic, lambda record, to=messages: to.append(json.loads(record.value))
            )
        async with started(context):
            yield heard


async def program(*command, env=None):
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(*command, env=env, stdout=pipe, stderr=pipe)
    out, err = await child.communicate()
    assert b"Traceback" not in err
    return child.returncode, [json.loads(line) for line in out.splitlines()]


def alfred(booking, *arguments):
    return program(
        sys.executable, "-m", "alfred", *arguments, "--json", env=os.environ | booking.env
    )


def request(seed):
    document = {"name": "a.xml", "base64": base64.b64encode(cii_xml(make_invoice(seed))).decode()}
    return json.dumps({"operation": BOOK, "documents": [document]}).encode()


async def test_a_producer_cannot_take_the_id_of_a_users_run(booking, heard):
    target = ["-b", booking.settings.kafka, "-t", booking.topic(Topic.REQUESTS)]
    child = await asyncio.create_subprocess_exec(
        "kcat", "-P", *target, stdin=asyncio.subprocess.PIPE
    )
    await child.communicate(b'{"request_id": "@ada:1", "operation": "get_stats"}')
    await until(lambda: heard[Topic.RESULTS])
    (result,) = heard[Topic.RESULTS]
    assert (result["revision"], result["error"]["code"]) == (0, "invalid_request")


async def test_bad_messages_between_good_ones_each_name_their_cause(booking, heard, shop, tmp_path):
    (tmp_path / "inbox/in.xml").write_bytes(cii_xml(make_invoice(9)))
    (tmp_path / "out.xml").write_bytes(cii_xml(make_invoice(10)))
    event = {"specversion": "1.0", "id": "1", "source": "mail", "type": "invoice.received"}
    event["data"] = {"uri": str(tmp_path / "inbox/in.xml")}
    outside = {"operation": BOOK, "documents": [{"uri": str(tmp_path / "inbox/../out.xml")}]}
    forged = {"request_id": "x", "correlation_id": "x", "decision_id": "' OR 1=1 --"}
    sent = {
        Topic.REQUESTS: [
            request(1),
            b"{not json",
            b"\xff\x00\xfe\x01",
            b"[" * 100_000,
            request(2),
            b'{"intent": "' + b"x" * MAX_MESSAGE_BYTES + b'"}',
            b'{"intent": "book", "yes": true, "__class__": {}}',
            {"request_id": "'; DROP TABLE runs; --", "intent": 5},
            {"request_id": "outside", **outside},
            request(3),
        ],
        Topic.DOCUMENTS: [event | {"type": "other"}, event, event],
        Topic.DECISIONS: [forged],
    }
    for topic, values in sent.items():
        files = [tmp_path / f"{topic}-{number}" for number in range(len(values))]
        for file, value in zip(files, values, strict=True):
            file.write_bytes(value if isinstance(value, bytes) else json.dumps(value).encode())
        target = ["-b", booking.settings.kafka, "-t", booking.topic(topic), "-p", "0"]
        assert await program("kcat", "-P", *target, "-X", "message.max.bytes=20000000", *files) == (
            0,
            [],
        )

    def results():
        return {result["request_id"]: result for result in heard[Topic.RESULTS]}

    await until(lambda: len(results()) == 6 and len(heard[Topic.DEAD_LETTERS]) == 7)
    ends = [r["error"]["code"] if r["error"] else r["status"] for r in results().values()]
    assert sorted(ends) == ["invalid_request", "source_not_allowed", *["succeeded"] * 4]
    assert len(shop.rows("supplier_invoices")) == 4

    _, letters = await alfred(booking, "dead-letters", "list")
    assert sorted(letter["error"]["code"] for letter in letters) == [
        "invalid_json",
        "invalid_json",
        "invalid_request",
        "message_too_large",
        "too_deep",
        "unknown_decision",
        "unmatched_event",
    ]
    [unmatched] = [each["id"] for each in letters if each["source_topic"] == Topic.DOCUMENTS]
    code, (unknown, replayed) = await alfred(booking, "dead-letters", "replay", "none", unmatched)
    assert (code, unknown["error"]["code"], replayed["id"]) == (1, "unknown_dead_letter", unmatched)
    await until(lambda: len(heard[Topic.DEAD_LETTERS]) == 8)


async def test_the_client_sends_a_large_document_by_the_blob_store_and_books_it_once(
    booking, heard, shop
):
    large = ("large.xml", cii_xml(make_invoice(1)) + b"\n" * 700_000)
    async with Client(booking.settings) as client:
        for _ in range(2):
            await client.submit(None, large, operation=BOOK, request_id="r1", correlation_id="c1")
            result = await client.result("r1", timeout=60)
            assert (result.status, result.correlation_id) == ("succeeded", "c1")
        with pytest.raises(Refused, match="empty"):
            await client.submit("Book", ("empty.pdf", b""))

    assert len(shop.rows("supplier_invoices")) == 1
    target = ["-b", booking.settings.kafka, "-t", booking.topic(Topic.REQUESTS)]
    _, requests = await program("kcat", "-C", "-e", *target)
    assert {each["documents"][0]["uri"] for each in requests} == {
        f"blob:{result.documents[0].sha256}"
    }


async def test_submit_takes_a_folder_and_a_bad_file_stops_no_other(booking, heard, tmp_path):
    folder = tmp_path / "batch"
    (folder / "b").mkdir(parents=True)
    (folder / "a.pdf").touch()
    (folder / ".DS_Store").write_text("x")
    (folder / "b/c.xml").write_bytes(cii_xml(make_invoice(1)))

    code, (empty, booked) = await alfred(booking, "submit", "Book", folder, "--operation", BOOK)

    assert (code, empty["error"]["code"]) == (1, "document_empty")
    assert (booked["status"], booked["file"]) == ("succeeded", str(folder / "b/c.xml"))


async def test_the_manuals_examples_work(booking, heard, tmp_path, monkeypatch):
    manual = (ROOT / "docs/topics.md").read_text()
    for text in re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL):
        assert Config.model_validate(yaml.safe_load(text)) != Config()
    for name, value in booking.env.items():
        monkeypatch.setenv(name, value)

    (tmp_path / "request").write_text(re.search(r"echo '(.*?)'", manual)[1])
    target = ["-b", booking.settings.kafka, "-t", booking.topic(Topic.REQUESTS)]
    await program("kcat", "-P", *target, tmp_path / "request")
    await until(lambda: heard[Topic.RESULTS])
    assert heard[Topic.RESULTS][0]["status"] == "succeeded"

    example = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], example)
    (tmp_path / "a.xml").write_bytes(cii_xml(make_invoice(1)))
    assert (await example["book"](tmp_path / "a.xml")).status == "succeeded"


@pytest.mark.parametrize(
    ("topic", "left"), [(Topic.DECISIONS, "unknown_decision"), (Topic.REQUESTS, "old")]
)
async def test_without_kafka_a_replay_is_handled_at_once_or_stays_listed(topic, left):
    value = b'{"request_id": "r", "correlation_id": "c", "decision_id": "d"}'
    async with open_context(Settings()) as context:
        letters = DeadLetters(context.database, context.blobs)
        record = Record(topic, 0, 0, "r", value, {}, 1.0)
        await letters.keep(record, "operator", Error(code="old", message="Old."), None)
        await program(sys.executable, "-m", "alfred", "dead-letters", "replay", "--all", "--json")

        assert [letter.error.code for letter in (await letters.waiting()).values()] == [left]
