"""A dead LLM or document source shows on its runs, and holds them up only for a while."""

import asyncio
import base64
import json
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from alfred.compose import running
from alfred_shared.config.access import LOCAL, Actor
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.decisions import Cancel, Retry
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.runtime.run_client import RunClient
from alfred_shared.storage.run_list import RunFilter
from examples.invoices import cii_xml, make_invoice
from tests.runs.test_recovery import XML, begin, held_up
from tests.support.books_fixtures import Office
from tests.support.scripted_model import KEY, Fail
from tools.certificates import self_signed

ADMIN = Actor(name="local:admin", roles=(LOCAL,))


def llm(model, patience):
    return {"llm": "openai", "llm_base_url": model.url, "llm_api_key": KEY} | {
        "llm_patience_seconds": patience
    }


async def test_runs_share_a_bounded_wait_for_a_dead_llm_and_then_go_on_without_it(
    office, books, scripted_model
):
    scripted_model.respond = lambda _: Fail(503)
    asked = {"operation": None, "intent": "Record this supplier invoice"}
    async with office(**llm(scripted_model, 4)) as o:
        first = await held_up(o, await begin(o, **asked))
        assert first.waiting.reason == "model_unavailable"
        rest = [await begin(o, cii_xml(make_invoice(n)), **asked) for n in range(5, 10)]
        ends = [await o.client.stopped(o.clerk, run.request_id) for run in (first, *rest)]
    assert [end.status for end in ends] == ["succeeded"] * 6
    assert len(scripted_model.requests) <= 18


async def test_a_chat_with_a_dead_llm_fails_and_can_be_retried(office, scripted_model):
    scripted_model.respond = lambda _: Fail(503)
    async with office(**llm(scripted_model, 0)) as o:
        failed = await o.start(operation=None, intent="Hello", conversation="c")
    assert (failed.status, failed.error.code) == ("failed", "model_unavailable")
    scripted_model.respond = lambda _: "Good day."
    async with office(**llm(scripted_model, 0)) as o:
        assert (await o.decide(failed, Retry())).feedback == "Good day."


def serving(books, source, **settings):
    books.configure()
    config = json.loads(books.config.read_text()) | {"document_sources": [source]}
    books.config.write_text(json.dumps(config))
    return running(Settings(config=books.config, sweep_seconds=0.1, drain_seconds=0, **settings))


async def request(o, name, **document):
    body = {"request_id": name, "operation": "createBill", "documents": [document]}
    await o.context.bus.publish_raw(Topic.REQUESTS, name, json.dumps(body).encode(), {})


async def listed(o, count, **filters):
    async with asyncio.timeout(25):
        while len(found := await o.client.runs(ADMIN, RunFilter(**filters), limit=200)) < count:
            await asyncio.sleep(0.1)
    return found


async def test_a_source_that_hangs_holds_up_no_other_request_and_its_runs_show(books, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        source = f"https://127.0.0.1:{silent.getsockname()[1]}/"
        async with serving(books, source) as context:
            o = Office(context, RunClient(context), ADMIN)
            for number in range(80):
                await request(o, f"far-{number}", uri=f"{source}{number}.pdf?secret")
            await request(o, "near", base64=base64.b64encode(XML).decode())
            (near,) = await listed(o, 1, statuses=["needs_approval"])
            assert (near.request_id, len(await listed(o, 81))) == ("near", 81)
            last = await held_up(o, (await listed(o, 80, statuses=["running"]))[0])
            assert last.waiting.reason == "source_unavailable"
            assert "secret" not in last.model_dump_json()
            assert (await o.decide(last, Cancel())).status == "cancelled"


async def test_a_source_is_tried_again_then_given_up_and_a_retry_reads_it(
    books, tmp_path, monkeypatch
):
    statuses, asked = [503], []

    class Files(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(statuses[-1])
            self.end_headers()
            self.wfile.write(XML)

    certificate, key = self_signed(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        source = f"https://127.0.0.1:{server.server_port}/"
        async with serving(books, source, api_patience_hours=0.9 / 3600) as context:
            o = Office(context, RunClient(context), ADMIN)
            await request(o, "far", uri=f"{source}a.xml")
            (failed,) = await listed(o, 1, statuses=["failed"])
            assert 2 <= len(asked) <= 4
            statuses.append(200)
            again = await o.decide(failed, Retry())
        server.shutdown()
    assert (again.status, again.documents[0].name) == ("needs_approval", "a.xml")
