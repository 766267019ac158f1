"""Sends a request once, and records whether any of it was sent.

It uses httpx's transports without a client on top, so there are no redirects, cookies, proxies or
logged URLs. Whether a request left is observed, never inferred from an exception's type: the
aiohttp transport reports a hang-up after sending as `ConnectError`.
"""

import asyncio
import math
import os
import socket
import ssl
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx

from alfred_executor.request.encoding import HttpRequest
from alfred_executor.transport.exchange import HttpExchange
from alfred_executor.transport.send_gate import KEEP_ALIVE_SECONDS, SendGate, current_gate
from alfred_shared.errors import Refused

_SERVING_CONNECT_SECONDS = 10.0
_COMMAND_CONNECT_SECONDS = 3.0
_PAUSED_SECONDS = 0.1
_CATCH_UP_SECONDS = 1.0


class Sender:
    def __init__(self, *, serving: bool, max_bytes: int) -> None:
        self._serving = serving
        self._max_bytes = max_bytes
        self._transports: dict[str, httpx.AsyncBaseTransport] = {}

    async def exchange(
        self, request: HttpRequest, base_url: str, timeout: float, not_after: float = math.inf
    ) -> HttpExchange:
        """Send the request, raising only before that. `timeout` lasts to the reply's last byte."""
        exchange = HttpExchange()
        gate = SendGate(exchange, not_after)
        outgoing = self._outgoing(request, base_url, gate)
        transport = self._transport(outgoing.url.scheme)
        token = current_gate.set(gate)
        try:
            async with _time_limit(timeout):
                await self._read(await transport.handle_async_request(outgoing), exchange)
        except TimeoutError:
            exchange.fault = f"no {'reply' if exchange.sent else 'connection'} in {timeout:g} s"
        except Exception as error:
            exchange.fault = _cause(error)
        finally:
            current_gate.reset(token)
        return exchange

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    def _outgoing(self, request: HttpRequest, base_url: str, gate: SendGate) -> httpx.Request:
        connect = _SERVING_CONNECT_SECONDS if self._serving else _COMMAND_CONNECT_SECONDS
        headers = [(name.encode(), value.encode()) for name, value in request.all_headers()]
        try:
            return httpx.Request(
                request.method,
                request.url(base_url),
                headers=[(b"Accept-Encoding", b"gzip"), *headers],
                content=request.content,
                extensions={"timeout": {"connect": connect}, "trace": gate.trace},
            )
        except (httpx.InvalidURL, UnicodeError) as error:
            raise Refused("invalid_url", "The request's URL is too long or not valid.") from error

    async def _read(self, response: httpx.Response, exchange: HttpExchange) -> None:
        exchange.status, exchange.headers = response.status_code, dict(response.headers.items())
        content = bytearray()
        try:
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > self._max_bytes:
                    exchange.too_large = True
                    exchange.fault = f"the reply is larger than {self._max_bytes:,} bytes"
                    return
            exchange.content = bytes(content)
        finally:
            await response.aclose()

    def _transport(self, scheme: str) -> httpx.AsyncBaseTransport:
        if scheme not in self._transports:
            # Loading certificates takes tens of milliseconds, which plain HTTP can save.
            secure = scheme == "https"
            tls = httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            if self._serving:
                from alfred_executor.transport.connection_pool import pooled_transport

                self._transports[scheme] = pooled_transport(tls)
            else:
                limits = httpx.Limits(max_connections=None, keepalive_expiry=KEEP_ALIVE_SECONDS)
                self._transports[scheme] = httpx.AsyncHTTPTransport(verify=tls, limits=limits)
        return self._transports[scheme]


@asynccontextmanager
async def _time_limit(seconds: float) -> AsyncIterator[None]:
    """Time out after `seconds`. A process that was paused gets a moment to read the reply."""
    loop, due = asyncio.get_running_loop(), time.monotonic() + seconds

    def expire() -> None:
        was_paused = time.monotonic() - due > _PAUSED_SECONDS
        limit.reschedule(loop.time() + (_CATCH_UP_SECONDS if was_paused else 0))

    async with asyncio.timeout(None) as limit:
        timer = loop.call_later(seconds, expire)
        try:
            yield
        finally:
            timer.cancel()


def _cause(error: BaseException) -> str:
    """Describe the error without the library's own text, which can hold the URL and so a key."""
    link: BaseException | None = error
    while link is not None:
        # aiohttp's own TLS errors are of this class too, but only their cause has the detail.
        if isinstance(link, ssl.SSLError) and link.__cause__ is None:
            detail = getattr(link, "verify_message", None) or getattr(link, "reason", None)
            return f"TLS failed: {detail}" if detail else "TLS failed"
        if isinstance(link, socket.gaierror):
            return "the host name is not known"
        deeper = link.exceptions[0] if isinstance(link, BaseExceptionGroup) else None
        deeper = deeper or link.__cause__ or link.__context__
        if deeper is None and isinstance(link, OSError) and link.errno:
            return os.strerror(link.errno).lower()
        link = deeper
    if isinstance(error, httpx.TimeoutException):
        return "the connection timed out"
    if isinstance(error, httpx.DecodingError):
        return "the reply could not be decompressed"
    return "the connection was closed"
