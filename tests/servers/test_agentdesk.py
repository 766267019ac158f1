"""A browser, nginx with TLS, Kafka, PostgreSQL and Celerp, with two replies lost in mid-write."""

import asyncio
import random
import ssl
import threading

import httpx
import pymupdf
import pytest
from playwright.async_api import expect

from alfred_shared.files.formats import MAX_DOCUMENT_BYTES
from examples.invoices import text_pdf
from tests.servers.test_celerp import add_supplier, bills, invoice, ledger, owed_for
from tests.support.pages import button, field, shows
from tests.support.server_fixtures import server_variables

INVOICE = invoice(41)
HOP_BY_HOP = ("host", "connection", "transfer-encoding", "content-length", "accept-encoding")


class Line:
    """A proxy before Celerp that lets a bill's draft and posting through, and drops the replies.

    It hangs up on the posting only once `cut` is set.
    """

    def __init__(self, api, client):
        self.api, self.client = api, client
        self.posted, self.cut = threading.Event(), threading.Event()
        api.default = self._forward

    @property
    def writes(self):
        sent = [r.path for r in self.api.requests if r.method != "GET"]
        return [path.rpartition("/")[2] for path in sent if path.startswith("/docs")]

    def _forward(self, request):
        headers = {k: v for k, v in request.headers.items() if k.lower() not in HOP_BY_HOP}
        reply = self.client.request(
            request.method, request.target, headers=headers, content=request.body
        )
        if (request.method, request.path) == ("POST", "/docs"):
            return self.api.hang_up()
        if request.path.endswith("/finalize"):
            self.posted.set()
            return self.api.hang_up(after=self.cut)
        kind = {"Content-Type": reply.headers.get("content-type", "text/plain")}
        return self.api.reply(reply.status_code, reply.content, kind)


@pytest.fixture
def line(api, celerp, celerp_config):
    """The example profile as shipped, so without its rule, and with the proxy as its API."""
    profile = celerp_config.read_text().partition("    auto_approve:")[0]
    celerp_config.write_text(profile.replace(celerp.url, api.url))
    with httpx.Client(base_url=celerp.url, timeout=60, trust_env=False) as client:
        yield Line(api, client)


@pytest.fixture
def nginx():
    with server_variables("nginx") as env:
        yield env


def heavy(pdf, size):
    """Return the PDF with an attachment of `size` bytes that do not compress."""
    document = pymupdf.open(stream=pdf)
    document.embfile_add("drawing.bin", random.Random(0).randbytes(size))
    return document.tobytes()


async def add(page, name, pdf):
    await page.get_by_role("link", name="Inbox").click()
    await expect(button(page, "Add files")).to_be_visible()
    file = {"name": name, "mimeType": "application/pdf", "buffer": pdf}
    await page.locator("input[type=file]").set_input_files(file)
    await page.get_by_label("What to do with each").select_option(label="Book bill")
    await button(page, "Start").click()


async def test_a_clerk_books_a_bill_once_though_celerps_replies_are_lost(
    celerp, celerp_config, line, nginx, deployment, agentdesk, visit, screenshot
):
    add_supplier(celerp)
    settings = deployment.settings.model_copy(update={"config": celerp_config})
    desk = await agentdesk(settings, port=int(nginx["ALFRED_TEST_NGINX_GATEWAY_PORT"]))
    desk.url = nginx["ALFRED_TEST_NGINX"]
    page = await visit(desk, "ada", ignore_https_errors=True)
    (cookie,) = await page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Strict")

    await add(page, "heavy.pdf", pdf := heavy(text_pdf(INVOICE), 8_000_000))
    await page.locator(".list li a").click()
    await expect(field(page, "Invoice number")).to_have_value(INVOICE.number)
    await expect(page.get_by_alt_text("Page 1")).to_have_js_property("naturalWidth", 1400)
    await button(page, "Approve").click()

    # A look-up finds the draft. Nothing tells Alfred that the posting arrived.
    assert await asyncio.to_thread(line.posted.wait, 60)
    await shows(page, "Running")
    # From here on, only the event stream can tell the page.
    await page.route(lambda url: "/api/runs" in url, lambda route: route.abort())
    line.cut.set()
    await shows(page, "Outcome unknown")
    await page.unroute_all()
    await screenshot(page, "celerp-unknown")
    assert ledger(celerp) == owed_for(INVOICE)

    await button(page, "Settle…").click()
    calls = page.get_by_role("dialog").get_by_role("listitem")
    await expect(calls.locator("strong")).to_have_text(["Bill", "Post", "Attach"])
    await expect(calls.locator(".badge")).to_have_text(["Succeeded", "Outcome unknown", "Not sent"])
    await screenshot(page, "celerp-settle")
    await button(page, "It was written").click()
    await shows(page, "Succeeded")
    await screenshot(page, "celerp-booked")
    await add(page, "again.pdf", text_pdf(INVOICE))
    await expect(page.get_by_role("alert")).to_contain_text("again.pdfDuplicate")

    assert line.writes == ["docs", "finalize", "files"]
    assert (len(celerp.records("doc")), ledger(celerp)) == (1, owed_for(INVOICE))
    assert [file["size"] for file in bills(celerp)[INVOICE.number]["files"]] == [len(pdf)]

    token = (await desk.user("ada")).http.headers
    trusted = ssl.create_default_context(cafile=nginx["ALFRED_TEST_NGINX_CA"])
    async with httpx.AsyncClient(
        verify=trusted, headers=token, trust_env=False, timeout=60
    ) as http:
        full, over = [
            await http.post(f"{desk.url}/api/uploads?name=long.txt", content=b"a" * size)
            for size in (MAX_DOCUMENT_BYTES, MAX_DOCUMENT_BYTES + 1)
        ]
    assert (full.status_code, over.json()["error"]["code"]) == (201, "too_large")
    assert "strict-transport-security" in full.headers
