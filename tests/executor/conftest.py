"""An executor on the real in-process bus and database, with the operator's part played by hand."""

import asyncio
import itertools
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from alfred_executor.service import serve
from alfred_shared.bus import open_bus
from alfred_shared.config.apis import Apis
from alfred_shared.config.profiles import Config
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.calls import ApiCall, Args, Endpoint
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.commands import ExecuteCall
from alfred_shared.contracts.messages.replies import AnyReply
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.service import decoder
from alfred_shared.storage.blobs import open_blobs
from alfred_shared.storage.database import open_database
from alfred_shared.storage.tables.operator import releases

decode_reply = decoder(AnyReply)


class Replica:
    def __init__(self, context, subscription, stack):
        self.context, self.handle, self.stop = context, subscription.handle, stack.aclose

    async def __call__(self, command):
        (reply,) = await self.handle(command)
        return reply


class Rig:
    def __init__(self, api, settings, database):
        self.api, self.settings, self.database = api, settings, database
        self.blobs = open_blobs(settings, database)
        self.published, self.waits = [], []
        self.stack = AsyncExitStack()
        self._numbers = itertools.count()

    async def replica(self, *, serving=True, settings=None, others=None, database=None, **profile):
        profile = {"spec": "unread.json", "base_url": self.api.url, **profile}
        config = Config.model_validate({"apis": {"erp": profile, **(others or {})}})
        settings = self.settings.model_copy(update={"drain_seconds": 0, **(settings or {})})
        bus = open_bus(settings, self.database, self.blobs)
        context = Context(settings, Apis(config, self.database), self.database, self.blobs, bus)
        context = replace(context, serving=serving, database=database or self.database)
        stack = await self.stack.enter_async_context(AsyncExitStack())
        (subscription,) = await stack.enter_async_context(serve(context))
        bus.subscribe(subscription)
        bus.watch(Topic.REPLIES, self._hear)
        await bus.start()
        stack.push_async_callback(bus.stop)
        return Replica(context, subscription, stack)

    def _hear(self, record):
        reply = decode_reply(record)
        (self.waits if reply.type == "delayed" else self.published).append(reply)

    def command(self, method="POST", *, args=None, files=None, api="erp", write=None, **endpoint):
        endpoint = {"operation_id": "op", "path": "/bills", "method": method, **endpoint}
        if method != "GET":
            endpoint.setdefault("media_type", "application/json")
            args = {"body": {"amount": 1}} if args is None else args
        call = ApiCall(
            api=api,
            endpoint=Endpoint(**endpoint),
            args=Args(**args or {}),
            write=method != "GET" if write is None else write,
            files=files or {},
        )
        run = f"run-{next(self._numbers)}"
        return ExecuteCall(request_id=run, correlation_id="c", command_id=f"{run}/1", call=call)

    async def release(self, command, base_url=None):
        row = {"command_id": command.command_id, "request_id": command.request_id}
        row |= {"seal": command.seal(), "base_url": base_url or self.api.url}
        await self.database.execute(releases.insert(), row)
        return command

    async def released(self, *args, base_url=None, **kwargs):
        return await self.release(self.command(*args, **kwargs), base_url)

    @staticmethod
    async def until(condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.01)


@pytest.fixture
async def rig(api, tmp_path):
    settings = Settings(home=tmp_path / "home")
    async with open_database(settings) as database:
        rig = Rig(api, settings, database)
        async with rig.stack:
            yield rig


@pytest.fixture
async def each_rig(api, database_settings, database):
    """The same, on SQLite and on PostgreSQL."""
    rig = Rig(api, database_settings, database)
    async with rig.stack:
        yield rig


@pytest.fixture(params=[True, False], ids=["serving", "command"])
def serving(request):
    """Each has its own transport."""
    return request.param


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("alfred_shared.runtime.retry._FIRST_PAUSE", 0.01)
    monkeypatch.setattr("alfred_executor.transport.circuit_breaker._COMMAND_SECONDS", 0.4)
    monkeypatch.setattr("alfred_executor.service._PARKED_SECONDS", 0.05)
    monkeypatch.setattr("alfred_executor.jobs.delayed_calls._MIN_DELAY", 0.05)
