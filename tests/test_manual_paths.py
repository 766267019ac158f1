"""The manual's paths work as they are printed. The mailbox's is in tests/servers."""

import json
import shutil
import socket
from contextlib import ExitStack, suppress

import httpx

from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.support.terminal import Terminal, blocks, eventually
from tools.processes import LOOPBACK, free_port, listens


def free_ports(number):
    """The first of so many free ports in a row."""
    while True:
        first = 20_000 + free_port() % 10_000
        with suppress(OSError), ExitStack() as held:
            for port in range(first, first + number):
                held.enter_context(socket.create_server((LOOPBACK, port)))
            return first


def test_producing_requests(deployment, shop, tmp_path):
    page, (first, second) = "start-producing.md", (make_invoice(n, rows=1) for n in (1, 2))
    replaced = {"https://shop.example": shop.url, "/srv/invoices": tmp_path}
    for topic in ("alfred.requests", "alfred.results", "alfred.documents"):
        replaced[f"-t {topic}"] = f"-t {deployment.topic(topic)}"
    (tmp_path / "alfred.yaml").write_text(*blocks(page, "yaml", replaced))
    (tmp_path / "book.py").write_text(*blocks(page, "python"))
    shutil.copy(shop.spec, tmp_path)
    (tmp_path / "invoice.pdf").write_bytes(text_pdf(first))
    (tmp_path / "4712.xml").write_bytes(cii_xml(second))
    request, event = blocks(page, "sh", replaced)
    port = free_port()
    env = deployment.env | {"ALFRED_CONFIG": "alfred.yaml", "ALFRED_PORT": str(port)}

    with Terminal(tmp_path, **env) as terminal:
        terminal.type("alfred serve &")
        eventually(lambda: listens(port))
        terminal.type("alfred doctor")
        (line,) = (line for line in terminal.type(request).splitlines() if line.startswith("{"))
        assert json.loads(line)["calls"][0]["reply"]["body"]["id"] == 1008
        assert terminal.type("python book.py").startswith("succeeded")
        terminal.type(event)
        eventually(lambda: len(shop.rows("supplier_invoices")) == 2)
    booked = [row["invoiceNumber"] for row in shop.rows("supplier_invoices")]
    assert booked == [first.number, second.number]


def test_operating(deployment, shop, tmp_path):
    env, first, port = dict(deployment.env), free_ports(6), free_port()
    replaced = {
        "kafka.example:9092": env.pop("ALFRED_KAFKA"),
        "postgresql://alfred:PASSWORD@db.example/alfred": env.pop("ALFRED_DATABASE_URL"),
        "$PWD/alfred.yaml": shop.config,
        "9100": first,
        "9105": first + 5,
    }
    check, start, watch = blocks("start-operating.md", "sh", replaced)
    (tmp_path / "invoice.pdf").write_bytes(text_pdf(invoice := make_invoice(1)))

    with Terminal(tmp_path, **env, ALFRED_PORT=str(port)) as terminal:
        terminal.type(check)
        assert "password" in terminal.type(start).lower()
        assert (
            httpx.get(f"http://{LOOPBACK}:{port}/api/session", trust_env=False).status_code == 401
        )
        shown = terminal.type(watch)
        assert "alfred_ready 1" in shown and "No dead letters" in shown
        eventually(lambda: invoice.number in terminal.type("alfred runs --status needs_approval"))
    assert shop.rows("supplier_invoices") == []
