"""Sends spans over OTLP/HTTP through the OpenTelemetry SDK. `tracing` is its only user."""

import os
import time
from typing import NamedTuple, get_args

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.sampling import Decision
from opentelemetry.sdk.util.instrumentation import InstrumentationScope

from alfred_shared.telemetry.tracing import Attributes, Kind, new_traceparent

# The SDK's queue of 2,048 overflows between two exports when a backlog is worked off.
_QUEUE = 32_768
_EXPORT_SECONDS = 5
_KINDS = {kind: trace.SpanKind[kind.upper()] for kind in get_args(Kind)}
_FINE, _FAILED = trace.Status(), trace.Status(trace.StatusCode.ERROR)
_SCOPE = InstrumentationScope("alfred")


class Begun(NamedTuple):
    name: str
    context: trace.SpanContext
    parent: trace.SpanContext | None
    kind: trace.SpanKind
    start_time: int


class Exporter:
    """Uses the SDK's sampler, queue and exporter, but hands it only finished spans.

    Its tracer makes spans for any thread to change, with locks and bounded copies of everything,
    and took a tenth of a run's CPU time.
    """

    def __init__(self, endpoint: str | None, service: str) -> None:
        name = os.environ.get("OTEL_SERVICE_NAME") or f"alfred-{service}"
        url = endpoint and endpoint.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
        exporter = OTLPSpanExporter(endpoint=url, timeout=_EXPORT_SECONDS)
        self._queue = BatchSpanProcessor(exporter, max_queue_size=_QUEUE)
        self._provider = TracerProvider(resource=Resource.create({"service.name": name}))
        self._provider.add_span_processor(self._queue)
        self._disabled = isinstance(self._provider.get_tracer(_SCOPE.name), trace.NoOpTracer)

    def start(self, name: str, parent: str | None, kind: Kind) -> tuple[Begun | None, str]:
        """The span, if it is sampled, and its `traceparent`."""
        ours, context = new_traceparent(parent), Context()
        if remote := _context(parent, remote=True) if parent else None:
            context = trace.set_span_in_context(trace.NonRecordingSpan(remote), context)
        trace_id = remote.trace_id if remote else _context(ours, remote=False).trace_id
        sampling = self._provider.sampler.should_sample(context, trace_id, name, _KINDS[kind])
        sampled = sampling.decision is Decision.RECORD_AND_SAMPLE
        ours = f"{ours[:-2]}{int(ours[-2:], 16) & ~trace.TraceFlags.SAMPLED | sampled:02x}"
        if self._disabled or not sampled:
            return None, ours
        return Begun(name, _context(ours, remote=False), remote, _KINDS[kind], time.time_ns()), ours

    def end(self, span: Begun, attributes: Attributes) -> None:
        finished = ReadableSpan(
            **span._asdict(),
            end_time=time.time_ns(),
            attributes=attributes.copy(),
            status=_FAILED if "error.type" in attributes else _FINE,
            resource=self._provider.resource,
            instrumentation_scope=_SCOPE,
        )
        self._queue.on_end(finished)

    def close(self) -> None:
        self._provider.shutdown()


def _context(traceparent: str, *, remote: bool) -> trace.SpanContext:
    _, trace_id, span_id, flags = traceparent.split("-")
    return trace.SpanContext(
        int(trace_id, 16), int(span_id, 16), remote, trace.TraceFlags(int(flags, 16))
    )
