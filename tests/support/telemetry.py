"""The receiving ends of telemetry: an OTLP collector, and Prometheus."""

import gzip
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tools.processes import Process, free_port
from tools.programs import system_program


@dataclass(frozen=True)
class ReceivedSpan:
    service: str
    name: str
    trace: str
    id: str
    parent: str
    attributes: dict


def _spans(body):
    def values(pairs):
        return {pair.key: pair.value.string_value for pair in pairs}

    for group in ExportTraceServiceRequest.FromString(body).resource_spans:
        service = values(group.resource.attributes)["service.name"]
        for span in (span for scope in group.scope_spans for span in scope.spans):
            ids = (span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex())
            yield ReceivedSpan(service, span.name, *ids, values(span.attributes))


@contextmanager
def otlp_receiver():
    """Gives its URL and the list that it adds spans to."""
    spans = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            zipped = self.headers.get("Content-Encoding") == "gzip"
            spans.extend(_spans(gzip.decompress(body) if zipped else body))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", spans
        finally:
            server.shutdown()


@contextmanager
def prometheus(folder, ports):
    """Scrapes these ports twice a second. Gives a function from a query to its values."""
    targets = [{"targets": [f"127.0.0.1:{port}" for port in ports]}]
    job = {"job_name": "alfred", "scrape_interval": "500ms", "static_configs": targets}
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    address = f"127.0.0.1:{free_port()}"
    command = [
        system_program("prometheus"),
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'prometheus'}",
        f"--web.listen-address={address}",
    ]
    server = Process(command, folder / "prometheus.log")
    with httpx.Client(base_url=f"http://{address}", trust_env=False) as client:

        def query(expression):
            reply = client.get("/api/v1/query", params={"query": expression}).raise_for_status()
            return [float(series["value"][1]) for series in reply.json()["data"]["result"]]

        def has_scraped():
            with suppress(httpx.HTTPError):
                return query("up") == [1] * len(ports)

        server.start()
        try:
            server.wait_until(has_scraped)
            yield query
        finally:
            server.kill()
