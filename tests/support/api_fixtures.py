"""A loopback HTTP server that logs what it receives and answers, stalls or hangs up as told.

api.script(api.reply(503), api.hang_up(), api.reply(201, {"id": 1}))   # one per request
api.default = lambda request: api.reply(200, {"echo": request.json})   # after the script
assert [request.method for request in api.requests] == ["POST"]
"""

import contextlib
import json
import socket
import threading
from collections import deque
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

import pytest


@dataclass(frozen=True)
class Received:
    method: str
    target: str
    """The path and query exactly as they were sent."""
    headers: Message
    body: bytes
    client_port: int

    @property
    def path(self):
        return self.target.partition("?")[0]

    @property
    def query(self):
        return parse_qs(self.target.partition("?")[2], keep_blank_values=True)

    @property
    def json(self):
        return json.loads(self.body)


@dataclass(frozen=True)
class Answer:
    status: int | None = None
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    after: float | threading.Event = 0
    close: bool = False


class Api:
    def __init__(self):
        self.requests = []
        self.default = self.reply(200, {})
        self.port = 0
        self._script = deque()
        self._connections = set()
        self._server = None
        self.start()
        self.url = f"http://127.0.0.1:{self.port}"

    @staticmethod
    def reply(status=200, body=None, headers=None, *, after=0, close=False):
        """`body` is bytes or a JSON value; `after` is seconds, or an Event to wait for."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
            headers = {"Content-Type": "application/json", **(headers or {})}
        return Answer(status, body or b"", headers or {}, after, close)

    @staticmethod
    def hang_up(raw=b"", *, after=0):
        """Read the request, write these raw bytes, and close the connection."""
        return Answer(None, raw, after=after, close=True)

    @staticmethod
    def stall():
        """Read the request and say nothing until the server stops."""
        return Answer(None, after=3600, close=True)

    def script(self, *answers):
        """Each is an answer, or a function from the request to one."""
        self._script.extend(answers)

    def secure(self, context):
        """Speak TLS from now on."""
        self.stop()
        self.start(context)
        self.url = f"https://127.0.0.1:{self.port}"

    def start(self, tls=None):
        """Listen, on the same port as before."""
        self._stopped = threading.Event()
        self._server = _Server(("127.0.0.1", self.port), _Handler)
        self._server.api = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        """Refuse connections from now on, and drop the open ones."""
        if self._server:
            self._stopped.set()
            self._server.shutdown()
            self._server.server_close()
            self._server = None
            self.drop_connections()

    def drop_connections(self):
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _answer(self, request):
        self.requests.append(request)
        try:
            answer = self._script.popleft()
        except IndexError:
            answer = self.default
        answer = answer(request) if callable(answer) else answer
        if isinstance(answer.after, threading.Event):
            answer.after.wait(60)
        elif answer.after:
            self._stopped.wait(answer.after)
        return answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.api._connections.add(self.connection)
        with contextlib.suppress(OSError):
            super().handle()
        self.server.api._connections.discard(self.connection)

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        target = self.requestline.split(" ")[1]
        request = Received(self.command, target, self.headers, body, self.client_address[1])
        answer = self.server.api._answer(request)
        if answer.status is not None:
            self.send_response_only(answer.status)
            for name, value in {"Content-Length": len(answer.body), **answer.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
        self.wfile.write(answer.body)
        self.close_connection = self.close_connection or answer.close

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer


@pytest.fixture
def api():
    server = Api()
    yield server
    server.stop()
