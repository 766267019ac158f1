"""One trace for each request, carried as a W3C `traceparent`.

Without an OTLP endpoint the OpenTelemetry SDK is never imported, and spans only hand ids on.
"""

import os
import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Literal

from alfred_shared.config.settings import Settings
from alfred_shared.errors import AlfredError

if TYPE_CHECKING:
    from alfred_shared.telemetry.otlp import Exporter

Kind = Literal["internal", "consumer", "client", "server"]
Attributes = dict[str, str | int | float | bool]

CORRELATION_ID = "alfred.correlation_id"
REQUEST_ID = "alfred.request_id"

_TRACEPARENT = re.compile(r"00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}")
_TRACE_ID = slice(3, 35)
_FLAGS = slice(53, 55)

_ids = random.Random()
_exporter: "Exporter | None" = None
_current: ContextVar["Span | None"] = ContextVar("span", default=None)


class Span:
    """A context manager. Add to `attributes` until it ends; never a document's text or a secret."""

    __slots__ = ("_recorded", "_token", "attributes", "kind", "name", "parent", "traceparent")

    def __init__(self, name: str, parent: str | None, kind: Kind, attributes: Attributes) -> None:
        self.name = name
        self.parent = parent if parent and _TRACEPARENT.fullmatch(parent) else None
        self.kind = kind
        self.attributes = attributes

    def __enter__(self) -> "Span":
        if _exporter:
            self._recorded, self.traceparent = _exporter.start(self.name, self.parent, self.kind)
        else:
            self._recorded, self.traceparent = None, new_traceparent(self.parent)
        self._token = _current.set(self)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        _current.reset(self._token)
        if isinstance(error, Exception):
            self.fail(error.code if isinstance(error, AlfredError) else type(error).__name__)
        if self._recorded and _exporter:
            _exporter.end(self._recorded, self.attributes)

    def identify(self, request_id: str, correlation_id: str) -> None:
        """Name the run, for this span, those inside it and their log lines."""
        self.attributes[REQUEST_ID] = request_id
        self.attributes[CORRELATION_ID] = correlation_id

    def fail(self, code: str) -> None:
        self.attributes["error.type"] = code

    def discard(self) -> None:
        self._recorded = None


def configure_tracing(settings: Settings, service: str) -> None:
    """Export spans if ALFRED_OTLP_ENDPOINT or a standard OTEL_* endpoint is set."""
    global _exporter
    standard = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    shutdown_tracing()
    if settings.otlp_endpoint or any(map(os.environ.get, standard)):
        from alfred_shared.telemetry.otlp import Exporter

        _exporter = Exporter(settings.otlp_endpoint, service)


def shutdown_tracing() -> None:
    """Send the spans still in hand. This also happens when the process exits normally."""
    global _exporter
    if _exporter:
        _exporter.close()
    _exporter = None


def span(name: str, attributes: Attributes | None = None, *, kind: Kind = "internal") -> Span:
    """A child of the current span, or the root of a new trace."""
    outer = _current.get()
    if outer is None:
        return Span(name, None, kind, dict(attributes or {}))
    run = {key: value for key, value in outer.attributes.items() if key.startswith("alfred.")}
    return Span(name, outer.traceparent, kind, run | (attributes or {}))


@contextmanager
def continue_trace(traceparent: str | None, name: str = "resume") -> Iterator[None]:
    """Go on in a run's stored trace. What is published inside belongs to that trace.

    A record that began a trace of its own only because its run was not known yet, as a decision
    does, hands its span over and leaves no second trace.
    """
    outer = _current.get()
    if not traceparent or (outer and outer.traceparent[_TRACE_ID] == traceparent[_TRACE_ID]):
        yield
        return
    inner = Span(name, traceparent, "internal", {})
    if outer and outer.kind == "consumer" and outer.parent is None:
        outer.discard()
        inner = Span(outer.name, traceparent, outer.kind, outer.attributes)
    with inner:
        yield


def current_span() -> Span | None:
    return _current.get()


def current_traceparent() -> str:
    """The current span's. Outside any span, that of a new trace."""
    current = _current.get()
    return current.traceparent if current else new_traceparent(None)


def current_ids() -> dict[str, object]:
    """What ties a log line to its run and its trace."""
    current = _current.get()
    if current is None:
        return {}
    known = (key for key in (CORRELATION_ID, REQUEST_ID) if key in current.attributes)
    run = {key.removeprefix("alfred."): current.attributes[key] for key in known}
    return {**run, "trace_id": current.traceparent[_TRACE_ID]}


def new_traceparent(parent: str | None) -> str:
    trace_id = parent[_TRACE_ID] if parent else f"{_ids.getrandbits(128):032x}"
    return f"00-{trace_id}-{_ids.getrandbits(64):016x}-{parent[_FLAGS] if parent else '01'}"
