"""The manual's path from a mailbox to the ledger works as it is printed."""

import csv
import json

from examples.invoices import text_pdf
from tests.servers.test_celerp import add_supplier, bills, invoice, ledger, owed_for
from tests.support.documents import forwarded, mailed
from tests.support.terminal import Terminal, blocks, eventually
from tools.processes import free_port


def test_booking_a_mailbox(celerp, inbox, tmp_path):
    add_supplier(celerp)
    with celerp.signed_in() as client:
        taxes = [{"name": f"VSt {rate}", "rate": rate} for rate in (19, 7)]
        client.patch("/companies/me/purchasing-taxes", json={"taxes": taxes}).raise_for_status()
        draft = {"doc_type": "bill", "reference": "EARLIER", "total": 1}
        client.post("/docs", json=draft).raise_for_status()
    first, second = invoice(1), invoice(2, [("4", "20", 19)])
    (tmp_path / "invoice.pdf").write_bytes(text_pdf(first))
    inbox.deliver(mailed(text_pdf(first)))
    own = (f"{key}: {inbox.config[key]}" for key in ("host", "port", "ca_file", "folder"))
    replaced = {
        "https://erp.example": celerp.url,
        "alfred@example.com": celerp.company.email,
        "host: imap.example.com": "\n      ".join(own),
        "invoices@example.com": json.dumps(inbox.config["username"]),
    }
    connect, serve, close = blocks("start-booking.md", "sh", replaced)
    mailbox, rule = blocks("start-booking.md", "yaml", replaced)
    secrets = {"ERP_SECRET": celerp.company.password, "MAIL_PASSWORD": inbox.password}
    config = tmp_path / "alfred.yaml"

    def runs(terminal, status):
        listed = terminal.type(f"alfred runs --status {status} --json")
        return [json.loads(line)["request_id"] for line in listed.splitlines()]

    with Terminal(tmp_path, **secrets, ALFRED_PORT=str(free_port())) as terminal:
        terminal.type(connect)
        config.write_text(config.read_text() + mailbox)
        terminal.type(serve)
        (waiting,) = eventually(lambda: runs(terminal, "needs_approval"))
        terminal.type(f"alfred approve {waiting}")

    assert "# auto_approve:" in config.read_text()
    config.write_text(config.read_text().replace("    documents:\n", rule + "    documents:\n"))
    inbox.deliver(mailed(text_pdf(second)), forwarded(text_pdf(first)))
    with Terminal(tmp_path, **secrets, ALFRED_PORT=str(free_port())) as terminal:
        terminal.type("alfred serve &")
        eventually(lambda: runs(terminal, "duplicate") and len(runs(terminal, "succeeded")) == 2)
        terminal.type(close)

    assert ledger(celerp) == owed_for(first, second)
    assert bills(celerp).keys() == {"EARLIER", first.number, second.number}
    exported = csv.DictReader((tmp_path / "booked.csv").read_text("utf-8-sig").splitlines())
    assert {row["number"] for row in exported} == {first.number, second.number}
