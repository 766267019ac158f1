"""Alfred behind its gateway on a loopback port, and clients that act as its users."""

import json
from contextlib import AsyncExitStack, asynccontextmanager

import pytest

PASSWORD = "correct horse battery"


class Client:
    """A user with an API token. `http` gives the raw replies."""

    def __init__(self, http):
        self.http = http

    async def ok(self, method, path, **options):
        reply = await self.http.request(method, path, **options)
        assert reply.is_success, reply.text
        return reply.json()

    async def upload(self, name, data):
        return await self.ok("POST", "/api/uploads", params={"name": name}, content=data)

    async def submit(self, **body):
        return await self.ok("POST", "/api/runs?wait=60", json=body)

    async def book(self, data, operation="createBill", name="invoice"):
        return await self.submit(operation=operation, documents=[await self.upload(name, data)])

    async def decide(self, run, kind, **more):
        plan = {"plan_hash": run["plan_hash"]} if kind == "approve" else {}
        path = f"/api/runs/{run['request_id']}/decisions?wait=60"
        return await self.http.post(path, json={"type": kind, **plan, **more})

    async def say(self, text, **more):
        return await self.ok("POST", "/api/messages", json={"text": text, **more})

    async def chat(self, text, **more):
        """The message's run, once it has ended or stopped to ask."""
        async with self.events(await self.say(text, **more)) as events:
            async for name, data in events:
                assert name != "refused", data
                if name == "run" and data["status"] != "running":
                    return data
        raise AssertionError("the stream ended early")

    @asynccontextmanager
    async def events(self, run):
        async def parsed(reply):
            async for line in reply.aiter_lines():
                if line.startswith("event: "):
                    name = line.removeprefix("event: ")
                elif line.startswith("data: "):
                    yield name, json.loads(line.removeprefix("data: "))

        async with self.http.stream("GET", f"/api/runs/{run['request_id']}/events") as reply:
            assert reply.status_code == 200
            yield parsed(reply)


class AgentDesk:
    def __init__(self, context, stack):
        from alfred_gateway.accounts import Accounts
        from alfred_gateway.logins import Logins

        self.context = context
        self.url = f"http://127.0.0.1:{context.settings.port}"
        self.accounts = Accounts(context.database)
        self.logins = Logins(context.database)
        self._stack = stack

    def http(self, **options):
        import httpx

        client = httpx.AsyncClient(
            base_url=self.url, timeout=90, trust_env=False, verify=False, **options
        )
        self._stack.push_async_callback(client.aclose)
        return client

    async def user(self, name, *roles):
        """Adds the user unless another replica has."""
        if not await self.accounts.users(name):
            await self.accounts.add(name, PASSWORD, roles)
        token = await self.logins.issue("token", name, 3600)
        return Client(self.http(headers={"Authorization": f"Bearer {token}"}))


@pytest.fixture
async def agentdesk(monkeypatch):
    """`await agentdesk(settings, services)` starts one more process's worth of services.

    Name it after the fixtures of the servers that it uses, so that it stops before they do.
    """
    from argon2 import PasswordHasher

    from alfred.compose import SERVICES, running
    from alfred_shared.config.settings import Settings
    from tools.processes import free_port

    monkeypatch.setattr("alfred_gateway.accounts._HASHER", PasswordHasher(1, 1024, 1))
    async with AsyncExitStack() as stack:

        async def start(settings=None, services=SERVICES, port=None):
            settings = (settings or Settings()).model_copy(update={"port": port or free_port()})
            return AgentDesk(await stack.enter_async_context(running(settings, services)), stack)

        yield start
