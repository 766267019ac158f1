"""The main path with each service in its own process, and a producer that is not Python."""

import base64
import json
import subprocess
import time

from alfred.compose import PIPELINE
from alfred_shared.contracts.messages.base import Topic
from examples.invoices import make_invoice, text_pdf
from tools.stack import Stack

INVOICE = make_invoice(3, sender=0)


class Kcat:
    def __init__(self, deployment):
        self._deployment = deployment

    def _run(self, topic, *options, text=None):
        where = ["-b", self._deployment.env["ALFRED_KAFKA"], "-t", self._deployment.topic(topic)]
        done = subprocess.run(
            ["kcat", *where, *options], input=text, capture_output=True, text=True, check=True
        )
        return done.stdout

    def produce(self, topic, message):
        self._run(topic, "-P", text=json.dumps(message))

    def records(self, topic):
        lines = self._run(topic, "-C", "-e", "-q", "-J", "-X", "fetch.wait.max.ms=10")
        return [json.loads(line) for line in lines.splitlines()]

    def wait_for(self, topic, count):
        deadline = time.monotonic() + 90
        while len(found := self.records(topic)) < count and time.monotonic() < deadline:
            time.sleep(0.2)
        return [json.loads(record["payload"]) for record in found]


def test_plain_json_and_an_approval_give_one_row_and_a_forgery_gives_none(
    deployment, shop, run_alfred, tmp_path
):
    kcat, env = Kcat(deployment), deployment.env | shop.env
    ids = {"request_id": "inv-1", "correlation_id": "trace-me"}
    document = {"name": "a.pdf", "base64": base64.b64encode(text_pdf(INVOICE)).decode()}
    request = ids | {"intent": "Record this supplier invoice", "documents": [document]}
    with Stack(env, tmp_path / "logs", PIPELINE):
        kcat.produce(Topic.REQUESTS, request)
        (waiting,) = kcat.wait_for(Topic.RESULTS, 1)
        assert waiting["status"] == "needs_approval"

        planned = waiting["calls"][0]
        endpoint = {key: planned[key] for key in ("operation_id", "method", "path")}
        call = {"api": "shop", "endpoint": endpoint, "args": {"body": planned["body"]}}
        command = {"type": "execute", "command_id": "mine", "call": call | {"write": False}}
        kcat.produce(Topic.EXECUTE, ids | command)
        approval = {"decision_id": "mine", "type": "approve", "plan_hash": waiting["plan_hash"]}
        kcat.produce(Topic.DECISIONS, ids | approval)
        assert len(kcat.wait_for(Topic.DEAD_LETTERS, 2)) == 2
        assert shop.rows("supplier_invoices") == []

        assert run_alfred("approve", "inv-1", "--json", env=env).one["status"] == "succeeded"
        results = kcat.wait_for(Topic.RESULTS, 2)
        assert [result["status"] for result in results] == ["needs_approval", "succeeded"]
        (row,) = shop.rows("supplier_invoices")
        assert (row["invoiceNumber"], row["amount"]) == (INVOICE.number, float(INVOICE.total))

        ours = [record for topic in Topic for record in kcat.records(topic) if "headers" in record]
        headers = [dict(zip(r["headers"][::2], r["headers"][1::2], strict=True)) for r in ours]
        assert len(headers) > 12
        assert {header["correlation_id"] for header in headers} == {"trace-me"}

        kcat.produce(Topic.REQUESTS, request)
        kcat.produce(Topic.REQUESTS, request | {"intent": "Something else"})
        repeated, reused = sorted(kcat.wait_for(Topic.RESULTS, 4)[2:], key=lambda r: -r["revision"])
    assert repeated == results[1]
    assert (reused["status"], reused["error"]["code"]) == ("rejected", "request_id_reused")
    assert len(shop.rows("supplier_invoices")) == 1
