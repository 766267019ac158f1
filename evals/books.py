"""An API on loopback that records bills, and an Alfred that books into it."""

import json
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx

from evals.command import ALFRED, Json, alfred, environment
from evals.documents import Document
from tools.processes import Process, free_port, listens

LOOPBACK = "127.0.0.1"
_TEXT, _NUMBER = {"type": "string"}, {"type": "number"}
_DATE = {"type": "string", "format": "date"}
PROPERTIES = {
    "seller_name": ("supplierName", _TEXT),
    "invoice_number": ("invoiceNumber", _TEXT),
    "invoice_date": ("invoiceDate", _DATE),
    "due_date": ("dueDate", _DATE),
    "currency": ("currency", _TEXT),
    "iban": ("iban", _TEXT),
    "net_amount": ("netAmount", _NUMBER),
    "tax_amount": ("taxAmount", _NUMBER),
    "total_amount": ("totalAmount", _NUMBER),
}
"""A bill's property and its schema, by field."""
REQUIRED = ("seller_name", "invoice_number", "invoice_date", "currency", "total_amount")


@dataclass(frozen=True)
class Books:
    folder: Path
    bills: list[Json]
    """What the API received. A bill's id is its index."""

    def run(
        self, documents: list[Document], *, by_rule: bool, llm: Mapping[str, str] = {}
    ) -> list[Json]:
        """Return each document's result. With `by_rule`, a rule approves any amount."""
        if not (paths := [str(document.path) for document in documents]):
            return []
        options = ("--batch", "--operation", "createBill", "--api", "rule" if by_rule else "person")
        results = alfred(
            self.folder, "run", "Book this invoice", *paths, *options, results=len(paths), llm=llm
        )
        by_file = {result["file"]: result for result in results}
        return [by_file[path] for path in paths]

    @contextmanager
    def gateway(self) -> Iterator[httpx.Client]:
        """Yield a client of the HTTP API, which decides runs faster than a command for each."""
        port = free_port()
        env = environment(self.folder) | {"ALFRED_HOST": LOOPBACK, "ALFRED_PORT": str(port)}

        def users(*arguments: str) -> str:
            command = [*ALFRED, "users", *arguments]
            return subprocess.run(
                command, cwd=self.folder, env=env, input="", stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL, text=True, check=True,
            ).stdout.strip()  # fmt: skip

        users("add", "clerk", "--role", "admin")
        headers = {"Authorization": f"Bearer {users('token', 'clerk')}"}
        server = Process([*ALFRED, "serve"], self.folder / "serve.log", env=env, cwd=self.folder)
        server.start()
        try:
            server.wait_until(lambda: listens(port))
            url = f"http://{LOOPBACK}:{port}/api"
            with httpx.Client(base_url=url, headers=headers, timeout=90, trust_env=False) as client:
                yield client
        finally:
            server.stop()


@contextmanager
def open_books(folder: Path, suppliers: list[Json] | None = None) -> Iterator[Books]:
    """Yield empty books. Given suppliers, the API lists them and a bill takes one's id."""
    bills: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_json(200, suppliers)

        def do_POST(self) -> None:
            bills.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_json(201, {"id": len(bills) - 1})

        def send_json(self, status: int, content: object) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        def log_message(self, *_: object, **__: object) -> None:
            pass

    class Server(HTTPServer):
        request_queue_size = 256

    with Server((LOOPBACK, 0), Handler) as server:
        url = f"http://{LOOPBACK}:{server.server_port}"
        profile: Json = {"spec": "books.json", "base_url": url, "operations": ["createBill"]}
        if suppliers:
            profile["lookups"] = {
                "supplier": {"operation": "listSuppliers", "field": "seller_name"}
            }
            profile["values"] = {"createBill": {"/supplierId": {"lookup": "supplier"}}}
        rule = {"auto_approve": [{"name": "all bills", "operations": ["createBill"]}]}
        profiles = {"apis": {"person": profile, "rule": profile | rule}}
        (folder / "alfred.yaml").write_text(json.dumps(profiles))
        (folder / "books.json").write_text(json.dumps(_spec(by_id=bool(suppliers))))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Books(folder, bills)
        finally:
            server.shutdown()


def _spec(by_id: bool) -> Json:
    named = PROPERTIES | ({"seller_name": ("supplierId", _TEXT)} if by_id else {})
    cells = {"description": _TEXT, "quantity": _NUMBER, "unitPrice": _NUMBER, "amount": _NUMBER}
    line = {"type": "object", "required": ["description", "amount"], "properties": cells}
    bill = {
        "type": "object",
        "required": [*(named[field][0] for field in REQUIRED), "lines"],
        "properties": {
            **dict(named.values()),
            "lines": {"type": "array", "minItems": 1, "items": line},
        },
    }
    create = {
        "operationId": "createBill",
        "summary": "Record a supplier invoice",
        "requestBody": {"required": True, "content": {"application/json": {"schema": bill}}},
        "responses": {"201": {"description": "The bill's id"}},
    }
    listing = {"operationId": "listSuppliers", "responses": {"200": {"description": "Suppliers"}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Books", "version": "1"},
        "paths": {"/bills": {"post": create}, "/suppliers": {"get": listing}},
    }
