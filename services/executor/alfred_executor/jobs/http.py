"""A call over HTTP: encoded once, then signed, traced and classified for each attempt."""

import asyncio
import hashlib
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from http import HTTPStatus
from typing import TYPE_CHECKING
from uuid import UUID

from opentelemetry.trace import SpanKind

from alfred_executor.auth.access_tokens import Tokens
from alfred_executor.auth.issuer import TokenOutage
from alfred_executor.auth.redaction import Redactor
from alfred_executor.auth.schemes import placements
from alfred_executor.jobs.base import Api, Job
from alfred_executor.request.bodies import File
from alfred_executor.request.encoding import HttpRequest, encode
from alfred_executor.transport.circuit_breaker import RetryBudget
from alfred_executor.transport.classify_response import Expectation, Kind, Verdict, classify
from alfred_executor.transport.exchange import HttpExchange
from alfred_shared.auth.grants import Grant
from alfred_shared.config.secret_parameters import secret_values
from alfred_shared.contracts.calls import ApiCall, tenant_key
from alfred_shared.errors import Refused
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.uncancellable import Uncancellable
from alfred_shared.telemetry import metrics
from alfred_shared.telemetry.tracing import span, trace_headers

if TYPE_CHECKING:
    from alfred_executor.transport.sender import Sender

# Reading a reply larger than this would stall the other calls and the broker's heartbeats.
_LARGE_REPLY_BYTES = 2**20


class Http:
    """The sender and tokens that all HTTP calls share. httpx is imported for the first call."""

    def __init__(self, context: Context, uncancellable: Uncancellable) -> None:
        self._context = context
        self._sender: Sender | None = None
        self.blobs = context.blobs
        self.tokens = Tokens(
            context.database, self.send, uncancellable, context.settings.lease_seconds
        )

    def open(self) -> "Sender":
        if self._sender is None:
            from alfred_executor.transport.sender import Sender

            limit = self._context.settings.max_reply_bytes
            self._sender = Sender(serving=self._context.serving, max_bytes=limit)
        return self._sender

    async def send(
        self, request: HttpRequest, base_url: str, timeout: float, not_after: float = math.inf
    ) -> HttpExchange:
        return await self.open().exchange(request, base_url, timeout, not_after)

    async def close(self) -> None:
        if self._sender:
            await self._sender.close()


def idempotency_key(command_id: str, seal: str) -> str:
    """Return the write's key as a UUID. The seal tells apart installations that reuse an id."""
    return str(UUID(bytes=hashlib.sha256(f"{command_id} {seal}".encode()).digest()[:16], version=4))


class HttpJob(Job):
    def __init__(self, http: Http, api: Api, call: ApiCall, key: str | None = None) -> None:
        self._http, self._api, self._call, self._key = http, api, call, key
        self._policy = api.profile.policy(call.endpoint.operation_id)
        self._placements = placements(call.endpoint, api.profile.auth)
        self._renewable = any(placed.credential.renewable for placed in self._placements)
        self._key_header = call.endpoint.idempotency_header
        self._encoded: HttpRequest | None = None
        self._grant = Grant()
        self._rejected: str | None = None
        self._first_rejected_at = math.inf
        self.timeout = api.profile.timeout
        if call.write and (idempotency := self._policy.idempotency):
            self._key_header = idempotency.header or self._key_header
            if self._key_header is None:
                name = call.endpoint.operation_id
                raise Refused("bad_profile", f"The idempotency of {name} needs a header's name.")
            # A resend must arrive, not just leave, while the key lives.
            self.resend_seconds = idempotency.lifetime - min(self.timeout, idempotency.lifetime / 2)

    @property
    def immediate(self) -> bool:
        return self._api.clear and not self._call.files and not self._renewable

    @asynccontextmanager
    async def turn(self, budget: RetryBudget, *, doubt: bool) -> AsyncIterator[None]:
        self._http.open()
        async with self._api.turn(budget, doubt=doubt):
            self._encoded = self._encoded or await self._encode()
            while True:
                try:
                    self._request, self._redactor = await self._signed(self._encoded)
                    break
                except TokenOutage as outage:
                    self._api.breaker.note(outage.verdict)
                    await budget.pause(outage.verdict, doubt=doubt)
            yield

    async def attempt(self, base_url: str, not_after: float, *, doubt: bool) -> Verdict:
        configured = self._api.profile.base_url
        if configured and configured.rstrip("/") != base_url.rstrip("/"):
            message = f"The base URL of {self._api.name} has changed since the call was planned."
            raise Refused("base_url_changed", message)
        if self._call.tenant not in ("", tenant_key(base_url, self._api.profile.parameters)):
            message = "The profile's fixed parameters are not those that the call was planned with."
            raise Refused("parameters_changed", message)
        exchange = await self._traced(base_url, not_after)
        expected = Expectation(
            write=self._call.write,
            keyed=self.resend_seconds > 0,
            doubt=doubt,
            success=self._policy.success,
            confirm_refusals=self._policy.confirm_refusals,
            sent=dict(self._call.args),
        )
        if len(exchange.content) > _LARGE_REPLY_BYTES:
            verdict = await asyncio.to_thread(classify, exchange, expected, self._redactor)
        else:
            verdict = classify(exchange, expected, self._redactor)
        if verdict.body and (names := self._api.reply_headers & exchange.headers.keys()):
            headers = {name: self._redactor.text(exchange.headers[name]) for name in names}
            verdict = replace(verdict, body=replace(verdict.body, headers=headers))
        if exchange.status == HTTPStatus.UNAUTHORIZED:
            verdict = self._unauthorized(verdict)
        elif exchange.status:
            self._first_rejected_at = math.inf
        self._api.breaker.note(verdict)
        return verdict

    def _unauthorized(self, verdict: Verdict) -> Verdict:
        # Another replica's token may be stale too, so only one issued since is refused for good.
        if self._renewable and self._grant.asked_at < self._first_rejected_at:
            self._rejected = self._grant.access_token
            self._first_rejected_at = min(self._first_rejected_at, time.time())
            return replace(verdict, kind=Kind.EXPIRED_TOKEN)
        if verdict.error and not self._placements:
            message = f"{verdict.error.message} (No credentials are configured for this call.)"
            return replace(verdict, error=verdict.error.but(message=message))
        return verdict

    async def _encode(self) -> HttpRequest:
        call = self._call
        files = {
            pointer: File(document.name, await self._http.blobs.get("documents", document.sha256))
            for pointer, document in call.files.items()
        }
        request = encode(call.endpoint, call.args, self._api.profile.parameters, files)
        if self._key and self._key_header:
            return request.setting("header", self._key_header, self._key)
        return request

    async def _signed(self, request: HttpRequest) -> tuple[HttpRequest, Redactor]:
        secrets = [self._rejected or "", *secret_values(self._api.profile)]
        for placement in self._placements:
            credential = placement.credential
            if credential.renewable:
                self._grant = await self._http.tokens.grant(credential, self._rejected)
                secret = self._grant.access_token
            else:
                secret = credential.read_secret()
            value, hidden = placement.spell(secret)
            request = placement.sign(request, value)
            secrets += {secret, hidden}
        self._rejected = None
        return request, Redactor(secrets)

    async def _traced(self, base_url: str, not_after: float) -> HttpExchange:
        method, template = self._request.method, self._call.endpoint.path
        about = {"http.request.method": method, "url.template": template, "api": self._api.name}
        with span(f"{method} {template}", {**about}, kind=SpanKind.CLIENT) as client:
            request = self._request
            for name, value in trace_headers().items():
                request = request.setting("header", name, value)
            started = time.monotonic()
            exchange = await self._http.send(request, base_url, self.timeout, not_after)
            status = str(exchange.status or "none")
            metrics.API_REPLIES.labels(self._api.name, status).inc()
            if exchange.status:
                metrics.API_SECONDS.labels(self._api.name).observe(time.monotonic() - started)
                client.attributes["http.response.status_code"] = exchange.status
            if not exchange.status or exchange.status >= HTTPStatus.BAD_REQUEST:
                client.fail(status)
        return exchange
