"""One OpenTelemetry trace for each request, carried in W3C `traceparent` and `tracestate` headers.

Without an OTLP endpoint the SDK is never imported, and spans only pass trace ids on.
"""

import os
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING

from opentelemetry import context, trace
from opentelemetry.trace import SpanKind
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from alfred_shared.config.settings import Settings
from alfred_shared.errors import AlfredError

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider

Attributes = dict[str, str | int | float | bool]

CORRELATION_ID = "alfred.correlation_id"
REQUEST_ID = "alfred.request_id"

# The SDK's queue of 2,048 overflows between two exports when a backlog is worked off.
_QUEUE = 32_768
_EXPORT_SECONDS = 5
_ENDPOINT_VARIABLES = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_HEADERS = ("traceparent", "tracestate")
_PROPAGATOR = TraceContextTextMapPropagator()

_provider: "TracerProvider | None" = None
_tracer: trace.Tracer = trace.NoOpTracer()
_ids = random.Random()


@dataclass(slots=True)
class SpanDetails:
    """What is written to a span when it ends. Log lines read it too, sampled or not."""

    name: str
    kind: SpanKind
    attributes: Attributes
    """Never a document's text or a secret."""
    is_root: bool
    dropped: bool = False

    def identify(self, request_id: str, correlation_id: str) -> None:
        """Set the run's ids on this span, those inside it and their log lines."""
        self.attributes |= {REQUEST_ID: request_id, CORRELATION_ID: correlation_id}

    def fail(self, code: str) -> None:
        self.attributes["error.type"] = code


_details: ContextVar[SpanDetails | None] = ContextVar("span_details", default=None)


def configure_tracing(settings: Settings, service: str) -> None:
    """Export spans if ALFRED_OTLP_ENDPOINT or a standard OTEL_* endpoint is set."""
    global _provider, _tracer
    shutdown_tracing()
    endpoint = settings.otlp_endpoint
    if not (endpoint or any(map(os.environ.get, _ENDPOINT_VARIABLES))):
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    name = os.environ.get("OTEL_SERVICE_NAME") or f"alfred-{service}"
    url = endpoint and endpoint.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
    exporter = OTLPSpanExporter(endpoint=url, timeout=_EXPORT_SECONDS)
    _provider = TracerProvider(resource=Resource.create({"service.name": name}))
    _provider.add_span_processor(BatchSpanProcessor(exporter, max_queue_size=_QUEUE))
    _tracer = _provider.get_tracer("alfred")
    if isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        trace.set_tracer_provider(_provider)  # For the spans of Python tools.


def shutdown_tracing() -> None:
    """Export the queued spans and stop. This also happens when the process exits normally."""
    global _provider, _tracer
    if _provider:
        _provider.shutdown()
    _provider, _tracer = None, trace.NoOpTracer()


@contextmanager
def span(
    name: str,
    attributes: Attributes | None = None,
    *,
    kind: SpanKind = SpanKind.INTERNAL,
    headers: Mapping[str, str] | None = None,
) -> Iterator[SpanDetails]:
    """Open a child of the span in `headers` if given, else of the current span.

    An exception is recorded by its code or class alone, since its message may quote a document.
    """
    parent = context.get_current() if headers is None else _PROPAGATOR.extract(headers)
    parent_ids = trace.get_current_span(parent).get_span_context()
    if isinstance(_tracer, trace.NoOpTracer):
        started = _unrecorded_span(parent_ids)
    else:
        started = _tracer.start_span(name, parent, kind)
    inherited = _run_ids() if headers is None else {}
    details = SpanDetails(name, kind, inherited | (attributes or {}), not parent_ids.is_valid)
    attached, token = context.attach(trace.set_span_in_context(started)), _details.set(details)
    try:
        yield details
    except Exception as error:
        details.fail(error.code if isinstance(error, AlfredError) else type(error).__name__)
        raise
    finally:
        _details.reset(token)
        context.detach(attached)
        if not details.dropped:
            started.set_attributes(details.attributes)
            if "error.type" in details.attributes:
                started.set_status(trace.StatusCode.ERROR)
            started.end()


def trace_headers(*, or_new: bool = True) -> dict[str, str]:
    """Return the current span's headers. Outside a span, return a new trace's, or else none."""
    current = trace.get_current_span()
    if or_new and not current.get_span_context().is_valid:
        current = _unrecorded_span(trace.INVALID_SPAN_CONTEXT)
    headers: dict[str, str] = {}
    _PROPAGATOR.inject(headers, trace.set_span_in_context(current))
    return headers


def save_trace() -> str:
    """Return the current `traceparent` and, after a space, any `tracestate`, to be stored."""
    headers = trace_headers()
    return " ".join(headers[name] for name in _HEADERS if name in headers)


@contextmanager
def continue_trace(saved: str | None) -> Iterator[None]:
    """Run the block in the trace that `save_trace` returned.

    A consumer span that began a trace only because its run was not known yet, as a decision's
    does, is dropped and opened again in the saved trace.
    """
    if not saved or saved.startswith(f"00-{_trace_id()}"):
        yield
        return
    headers = dict(zip(_HEADERS, saved.split(" ", 1), strict=False))
    name, kind, attributes = "resume", SpanKind.INTERNAL, {}
    if (outer := _details.get()) and outer.kind is SpanKind.CONSUMER and outer.is_root:
        outer.dropped = True
        name, kind, attributes = outer.name, outer.kind, outer.attributes
    with span(name, attributes, kind=kind, headers=headers):
        yield


def current_ids() -> dict[str, object]:
    """Return the run's ids and the trace id, for a log line."""
    run = {key.removeprefix("alfred."): value for key, value in _run_ids().items()}
    return {**run, "trace_id": _trace_id()} if _details.get() else {}


def _trace_id() -> str:
    return trace.format_trace_id(trace.get_current_span().get_span_context().trace_id)


def _run_ids() -> Attributes:
    known = details.attributes if (details := _details.get()) else {}
    return {key: known[key] for key in (CORRELATION_ID, REQUEST_ID) if key in known}


def _unrecorded_span(parent: trace.SpanContext) -> trace.Span:
    """Return a span with ids of its own, which the API's no-op tracer does not give."""
    flags = parent.trace_flags if parent.is_valid else trace.TraceFlags(trace.TraceFlags.SAMPLED)
    ids = parent.trace_id or _ids.getrandbits(128), _ids.getrandbits(64)
    return trace.NonRecordingSpan(trace.SpanContext(*ids, False, flags, parent.trace_state))
