"""The transport of a serving executor: httpx on aiohttp's pool, which is cheaper under load."""

import socket
import ssl
from typing import Any
from weakref import WeakSet

import aiohttp
import httpx
from aiohttp.connector import Connection
from httpx_aiohttp import AiohttpTransport

from alfred_executor.transport.send_gate import KEEP_ALIVE_SECONDS, current_gate

_MAX_HEADER_BYTES = 65_536


class _Connector(aiohttp.TCPConnector):
    """Stops aiohttp from resending. `tests/executor/test_writes.py` fails if it is bypassed."""

    def __init__(self, tls: ssl.SSLContext) -> None:
        super().__init__(limit=0, keepalive_timeout=KEEP_ALIVE_SECONDS, ssl=tls)
        self._used: WeakSet[Any] = WeakSet()

    async def connect(self, *args: Any, **kwargs: Any) -> Connection:
        gate = current_gate.get()
        # aiohttp asks again to resend a PUT or DELETE after a hang-up, and some APIs create by PUT.
        gate.refuse_repeat()
        connection = await super().connect(*args, **kwargs)
        while connection.protocol in self._used and _is_closing(connection):
            connection.close()
            connection = await super().connect(*args, **kwargs)
        self._used.add(connection.protocol)
        try:
            gate.mark_sent()
        except httpx.HTTPError:
            connection.close()
            raise
        return connection


def _is_closing(connection: Connection) -> bool:
    """Whether the server has closed an idle connection, and the event loop has yet to notice."""
    if connection.transport is None or not (held := connection.transport.get_extra_info("socket")):
        return True
    try:
        with socket.fromfd(held.fileno(), held.family, held.type) as copy:
            copy.setblocking(False)
            copy.recv(1, socket.MSG_PEEK)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True


def pooled_transport(tls: ssl.SSLContext) -> httpx.AsyncBaseTransport:
    session = aiohttp.ClientSession(
        connector=_Connector(tls),
        cookie_jar=aiohttp.DummyCookieJar(),
        max_field_size=_MAX_HEADER_BYTES,
    )
    return AiohttpTransport(verify=tls, client=session)
