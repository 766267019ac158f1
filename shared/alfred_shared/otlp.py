"""Sends spans over OTLP/HTTP through the OpenTelemetry SDK. `tracing` is its only user."""

import os

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from alfred_shared.tracing import Attributes, Kind

# The SDK's queue of 2,048 overflows between two exports when a backlog is worked off.
_QUEUE = 32_768
_EXPORT_SECONDS = 5


class Exporter:
    def __init__(self, endpoint: str | None, service: str) -> None:
        name = os.environ.get("OTEL_SERVICE_NAME") or f"alfred-{service}"
        url = endpoint and endpoint.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
        exporter = OTLPSpanExporter(endpoint=url, timeout=_EXPORT_SECONDS)
        self._provider = TracerProvider(resource=Resource.create({"service.name": name}))
        self._provider.add_span_processor(BatchSpanProcessor(exporter, max_queue_size=_QUEUE))
        self._tracer = self._provider.get_tracer("alfred")

    def start(self, name: str, parent: str | None, kind: Kind) -> tuple[trace.Span | None, str]:
        """The span, if it is sampled, and its `traceparent`."""
        context = Context()
        if parent:
            trace_id, span_id, flags = (int(part, 16) for part in parent.split("-")[1:])
            remote = trace.SpanContext(trace_id, span_id, True, trace.TraceFlags(flags))
            context = trace.set_span_in_context(trace.NonRecordingSpan(remote), context)
        span = self._tracer.start_span(name, context, trace.SpanKind[kind.upper()])
        ids = span.get_span_context()
        traceparent = f"00-{ids.trace_id:032x}-{ids.span_id:016x}-{ids.trace_flags:02x}"
        return span if span.is_recording() else None, traceparent

    def end(self, span: trace.Span, attributes: Attributes) -> None:
        span.set_attributes(attributes)
        if "error.type" in attributes:
            span.set_status(trace.StatusCode.ERROR)
        span.end()

    def close(self) -> None:
        self._provider.shutdown()
