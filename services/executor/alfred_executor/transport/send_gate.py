"""Records that a request leaves, and stops one that is late or a resend, on either transport."""

import time
from contextvars import ContextVar

import httpx

from alfred_executor.transport.exchange import HttpExchange

# Shorter than servers keep an idle connection, so a write does not cross with the server's close.
KEEP_ALIVE_SECONDS = 1.0


class SendGate:
    """Checked after a connection is obtained and before its first byte is written."""

    def __init__(self, exchange: HttpExchange, not_after: float) -> None:
        self._exchange = exchange
        self._not_after = not_after

    def refuse_repeat(self) -> None:
        if self._exchange.sent:
            raise httpx.RemoteProtocolError("the connection was closed")

    def mark_sent(self) -> None:
        # The wall clock, since the monotonic one stands still while a machine is suspended.
        if time.time() > self._not_after:
            self._exchange.stale = True
            raise httpx.PoolTimeout("the lease on the write ran out before it was sent")
        self._exchange.sent = True

    async def trace(self, event: str, _: object) -> None:
        if event == "http11.send_request_headers.started":
            self.mark_sent()


current_gate: ContextVar[SendGate] = ContextVar("current_gate")
