"""A small accounting API with contacts, bills and attachments, and Alfred's services before it."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass

import pytest

from tests.support.documents import unwrapped


def _operation(operation_id, summary, *, body=None, media_type="application/json", parameters=()):
    operation = {"operationId": operation_id, "summary": summary, "responses": {"200": {}}}
    if body:
        operation["requestBody"] = {"required": True, "content": {media_type: {"schema": body}}}
    operation["parameters"] = [
        {"name": name, "in": where, "required": where == "path", "schema": {"type": kind}}
        for name, where, kind in parameters
    ]
    return operation


BILL = {
    "type": "object",
    "required": ["supplier", "invoiceNumber", "invoiceDate", "total"],
    "properties": {
        "supplier": {"type": "string"},
        "contactId": {"type": "string"},
        "invoiceNumber": {"type": "string"},
        "invoiceDate": {"type": "string", "format": "date"},
        "total": {"type": "number"},
        "currency": {"type": "string", "default": "EUR"},
        "account": {"type": "string"},
    },
}
NAMED = {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}}
ID = ("id", "path", "integer")
SPEC = {
    "openapi": "3.0.3",
    "info": {"title": "Books", "version": "1"},
    "paths": {
        "/bills": {
            "get": _operation(
                "listBills", "List bills", parameters=[("number", "query", "string")]
            ),
            "post": _operation("createBill", "Create a supplier bill", body=BILL),
        },
        "/bills/{id}": {"get": _operation("getBill", "Get a bill", parameters=[ID])},
        "/bills/{id}/file": {
            "put": _operation(
                "attachFile",
                "Attach a file to a bill",
                body={"type": "string", "format": "binary"},
                media_type="application/octet-stream",
                parameters=[ID],
            )
        },
        "/contacts": {
            "get": _operation("listContacts", "List contacts"),
            "post": _operation("createContact", "Create a contact", body=NAMED),
        },
    },
}


class Books:
    """`trouble[(method, path)]` holds answers that are given first, in place of the real one."""

    def __init__(self, api, folder):
        self.api, self.url = api, api.url
        self.spec, self.config = folder / "books.json", folder / "alfred.yaml"
        self.spec.write_text(json.dumps(SPEC))
        self.bills, self.contacts, self.files, self.trouble = [], [], {}, {}
        api.default = self._answer

    def configure(self, **profile):
        operations = dict.fromkeys(["createBill", "getBill", "listBills", "createContact"])
        profile = {"spec": str(self.spec), "base_url": self.url, "operations": operations} | profile
        self.config.write_text(json.dumps({"apis": {"books": profile}}))

    @property
    def writes(self):
        return [(r.method, r.path) for r in self.api.requests if r.method != "GET"]

    def _answer(self, request):
        if planned := self.trouble.get((request.method, request.path)):
            answer = planned.pop(0)
            return answer(request) if callable(answer) else answer
        return self.serve(request)

    def serve(self, request):
        kind, *rest = request.path.strip("/").split("/")
        records = getattr(self, kind)
        if request.method == "PUT":
            self.files[int(rest[0])] = unwrapped(request.body)
            return self.api.reply(204)
        if request.method == "POST":
            number = len(records) + 1
            records.append({"id": number if kind == "bills" else f"c{number}", **request.json})
            return self.api.reply(201, records[-1])
        if not rest:
            return self.api.reply(200, records)
        found = [record for record in records if str(record["id"]) == rest[0]]
        return self.api.reply(200, found[0]) if found else self.api.reply(404, {"error": "none"})


@pytest.fixture
def books(api, tmp_path):
    return Books(api, tmp_path)


@dataclass
class Office:
    """Running services, used as the gateway and the command use them."""

    context: object
    client: object
    clerk: object

    async def start(self, *files, by=None, request_id=None, **members):
        from alfred_shared.contracts.decisions import Start

        documents = [await self.context.blobs.put_document("invoice", data) for data in files]
        members = {"api": "books", "operation": "createBill", "documents": documents} | members
        actor = by or self.clerk
        return await self._follow(
            actor, await self.client.start(actor, Start(**members), request_id)
        )

    async def decide(self, result, decision, by=None):
        actor = by or self.clerk
        return await self._follow(
            actor, await self.client.decide(actor, result.request_id, decision)
        )

    async def approve(self, result, by=None):
        from alfred_shared.contracts.decisions import Approve

        return await self.decide(result, Approve(plan_hash=result.plan_hash), by)

    async def answer(self, result, values, by=None):
        from alfred_shared.contracts.decisions import Answer

        return await self.decide(result, Answer(values=values), by)

    async def _follow(self, actor, stored):
        async with asyncio.timeout(90):
            await self.client.handled(stored)
            return await self.client.stopped(actor, stored.request_id)


@pytest.fixture
def office(books):
    """`async with office(profile) as o` runs the services in this process. State outlives it."""
    from alfred.compose import running
    from alfred_shared.config.access import Actor
    from alfred_shared.config.settings import Settings
    from alfred_shared.contracts.messages.base import Topic
    from alfred_shared.runtime.run_client import RunClient

    @asynccontextmanager
    async def open_office(profile=None, **settings):
        books.configure(**(profile or {}))
        async with running(Settings(config=books.config, **settings)) as context:
            client = RunClient(context)
            context.bus.watch(Topic.PROGRESS, client.hear)
            yield Office(context, client, Actor(name="clerk"))

    return open_office


@dataclass(frozen=True)
class Ran:
    code: int
    stdout: str
    stderr: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.stdout.splitlines()]

    @property
    def one(self):
        (line,) = self.lines
        return line


@pytest.fixture
def run_alfred(tmp_path):
    """The command as its own process, with no terminal."""

    def run(*arguments, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "alfred", *map(str, arguments)],
            env=os.environ | (env or {}),
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return Ran(done.returncode, done.stdout, done.stderr)

    return run
