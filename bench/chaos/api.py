"""Two accounting APIs that misbehave, and log every call. Only one honours idempotency keys."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import Any

from aiohttp import web

from bench.chaos.cases import CLOSED_YEAR, KEYED, OPERATION
from tools.processes import LOOPBACK, free_port

KEY_HEADER = "Idempotency-Key"

_LATENCY_SECONDS = (0.005, 0.06)
# It pauses all of a replica's calls to the API.
_RETRY_AFTER = "0.1"
_WATCH_SECONDS = 0.1
_BILL = {
    "supplierName": {"type": "string"},
    "invoiceNumber": {"type": "string"},
    "invoiceDate": {"type": "string", "format": "date"},
    "total": {"type": "number", "description": "Gross total, including VAT"},
    "currency": {"type": "string"},
}


class Trouble(StrEnum):
    THROTTLE = "429"
    ERROR_BEFORE = "500 before the commit"
    ERROR_AFTER = "500 after the commit"
    STALL_BEFORE = "stall before the commit"
    STALL_AFTER = "stall after the commit"
    HANG_UP = "hang-up after the commit"


_WEIGHTS = (4, 2, 2, 1, 1, 2)


@dataclass
class Call:
    """One line of the API's log."""

    at: float
    api: str
    sender: str
    """The replica, known by its token."""
    body: dict[str, Any]
    key: str | None = None
    trouble: Trouble | None = None
    written: bool = False

    @property
    def number(self) -> str:
        return str(self.body.get("invoiceNumber"))


def spec(api: str) -> dict[str, Any]:
    bill = {"type": "object", "required": list(_BILL), "properties": _BILL}
    key = {"name": KEY_HEADER, "in": "header", "schema": {"type": "string"}}
    operation = {
        "operationId": OPERATION,
        "summary": "Create a supplier bill",
        "parameters": [key] if api == KEYED else [],
        "requestBody": {"required": True, "content": {"application/json": {"schema": bill}}},
        "responses": {"201": {"description": "Created"}},
    }
    info = {"title": "Books", "version": "1"}
    return {"openapi": "3.0.3", "info": info, "paths": {"/bills": {"post": operation}}}


class Books:
    """A call's trouble depends only on the seed, its invoice and how often that came before."""

    def __init__(self, seed: int, trouble_rate: float, stall_seconds: float) -> None:
        self.log: list[Call] = []
        self.standstills: list[tuple[float, float]] = []
        """When a busy machine kept it from answering, which is a stall like any other."""
        self.in_hand = 0
        self.trap: Callable[[Call], Awaitable[None]] | None = None
        """Runs between a write's commit and its answer."""
        self._seed = seed
        self._trouble_rate = trouble_rate
        self._stall_seconds = stall_seconds
        self._port = free_port()
        self._tries: Counter[tuple[str, str]] = Counter()
        self._keys: dict[str, Call] = {}

    def url(self, api: str) -> str:
        return f"http://{LOOPBACK}:{self._port}/{api}"

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        app = web.Application()
        app.router.add_post("/{api}/bills", self._receive)
        # As with a real API, a call is carried out even if its sender has gone.
        runner = web.AppRunner(app, access_log=None, handler_cancellation=False, shutdown_timeout=1)
        await runner.setup()
        watch = asyncio.create_task(self._watch_for_standstills())
        try:
            await web.TCPSite(runner, LOOPBACK, self._port, backlog=1024).start()
            yield
        finally:
            watch.cancel()
            await runner.cleanup()

    async def _watch_for_standstills(self) -> None:
        while True:
            start = time.time()
            await asyncio.sleep(_WATCH_SECONDS)
            if time.time() - start > self._stall_seconds / 4:
                self.standstills.append((start, time.time()))

    async def _receive(self, request: web.Request) -> web.Response:
        try:
            body = await request.json()
        except ConnectionError:
            return web.Response(status=400)
        api, sender = request.match_info["api"], request.headers["Authorization"].split()[-1]
        key = request.headers.get(KEY_HEADER) if api == KEYED else None
        call = Call(time.time(), api, sender, body, key)
        self.log.append(call)
        self._tries[api, call.number] += 1
        random = Random(f"{self._seed} {call.number} {self._tries[api, call.number]}")
        if random.random() < self._trouble_rate:
            call.trouble = random.choices(list(Trouble), _WEIGHTS)[0]
        self.in_hand += 1
        try:
            answer = await self._answer(call, random.uniform(*_LATENCY_SECONDS))
        finally:
            self.in_hand -= 1
        if call.trouble is Trouble.HANG_UP and request.transport:
            request.transport.abort()
        return answer

    async def _answer(self, call: Call, latency: float) -> web.Response:
        if call.trouble is Trouble.THROTTLE:
            return web.Response(status=429, headers={"Retry-After": _RETRY_AFTER})
        if call.trouble is Trouble.ERROR_BEFORE:
            return web.Response(status=500)
        answer = await self._book(call)
        await asyncio.sleep(self._stall_seconds if call.trouble is Trouble.STALL_AFTER else latency)
        return web.Response(status=500) if call.trouble is Trouble.ERROR_AFTER else answer

    async def _book(self, call: Call) -> web.Response:
        if str(call.body.get("invoiceDate")).startswith(str(CLOSED_YEAR)):
            return web.json_response({"error": "The period is closed."}, status=422)
        first = self._keys.setdefault(call.key, call) if call.key else call
        if call.trouble is Trouble.STALL_BEFORE:
            await asyncio.sleep(self._stall_seconds)
        if first is call:
            call.written = True
            if self.trap:
                await self.trap(call)
        elif first.body != call.body:
            return web.json_response({"error": "The key belongs to another bill."}, status=422)
        elif not first.written:
            return web.json_response({"error": "The key's first call is running."}, status=409)
        return web.json_response(call.body, status=201)
