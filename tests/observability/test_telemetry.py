import json
import logging
import subprocess
import sys

import httpx
import pytest
import structlog
from opentelemetry import trace
from opentelemetry.trace import SpanKind

from alfred_shared.config.settings import Settings
from alfred_shared.errors import UsageError
from alfred_shared.runtime.context import open_context
from alfred_shared.runtime.health import serve_health
from alfred_shared.telemetry import tracing
from alfred_shared.telemetry.logs import configure_logging
from tests.support.telemetry import otlp_receiver
from tools.infra import Postgres
from tools.processes import free_port


def test_a_decision_joins_its_runs_trace_and_leaves_no_other():
    with otlp_receiver() as (url, spans):
        tracing.configure_tracing(Settings(otlp_endpoint=url), "operator")
        with tracing.span("request", headers={}) as first:
            first.identify("r1", "c1")
            stored = tracing.save_trace()
        decision = tracing.span("decision", {tracing.CORRELATION_ID: "c1"}, kind=SpanKind.CONSUMER)
        with (
            pytest.raises(KeyError),
            decision,
            tracing.continue_trace(stored),
            tracing.span("call"),
        ):
            raise KeyError("text of a document")
        tracing.shutdown_tracing()

    request, call, joined = spans
    assert (joined.name, joined.parent, call.parent) == ("decision", request.id, joined.id)
    assert {span.trace for span in spans} == {request.trace}
    assert call.attributes == {tracing.CORRELATION_ID: "c1", "error.type": "KeyError"}


def test_without_an_endpoint_traces_are_handed_on_and_the_sdk_stays_unloaded():
    program = """
import sys
from alfred_shared.config import settings
from alfred_shared.telemetry import tracing
tracing.configure_tracing(settings.Settings(), "cli")
with tracing.span("outer"):
    outer = tracing.save_trace()
    with tracing.span("inner"):
        assert tracing.save_trace() != outer and tracing.save_trace()[:35] == outer[:35]
assert "opentelemetry.sdk" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", program], env={}).returncode == 0


def test_a_log_line_is_json_with_the_correlation_id_and_without_an_errors_text(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    configure_logging(Settings())
    with tracing.span("work") as span:
        span.identify("r1", "c1")
        for logger in (structlog.get_logger(), logging.getLogger("library")):
            try:
                raise ValueError("text of a document")
            except ValueError:
                logger.exception("failed")
        logging.getLogger("httpx").info("GET /?key=secret")
    structlog.reset_defaults()

    out, err = capsys.readouterr()
    lines = [json.loads(line) for line in err.splitlines()]
    assert [(line["correlation_id"], line["error"]) for line in lines] == [("c1", "ValueError")] * 2
    assert "text of a document" not in err
    assert out == ""


async def test_readiness_follows_the_bus_and_the_database_while_liveness_holds():
    port = free_port()

    async def state():
        async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http:
            live, ready, page = [await http.get(p) for p in ("/healthz", "/readyz", "/metrics")]
        assert live.status_code == 200
        assert f"alfred_ready {float(ready.is_success)}" in page.text
        return ready.text.strip()

    with Postgres(durable=False) as postgres:
        settings = Settings(metrics_port=port, database_url=postgres.url)
        async with open_context(settings) as context, serve_health(context):
            assert await state() == "the bus has not started"
            await context.bus.start()
            assert await state() == "ok"
            postgres.kill()
            assert await state() == "the database does not answer"
            postgres.start()
            assert await state() == "ok"
            with pytest.raises(UsageError, match="ALFRED_METRICS_PORT"):
                await serve_health(context).__aenter__()


@pytest.mark.parametrize(
    ("env", "flags", "exported"),
    [
        ({}, "01", 2),
        ({}, "00", 0),
        ({"OTEL_TRACES_SAMPLER": "always_on"}, "00", 2),
        ({"OTEL_TRACES_SAMPLER": "always_off"}, "01", 0),
        ({"OTEL_TRACES_SAMPLER": "traceidratio", "OTEL_TRACES_SAMPLER_ARG": "0.5"}, "01", 0),
        ({"OTEL_SDK_DISABLED": "true"}, "01", 0),
    ],
)
def test_the_standard_variables_and_the_parent_decide_what_is_sampled(
    monkeypatch, env, flags, exported
):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    with otlp_receiver() as (url, spans):
        tracing.configure_tracing(Settings(otlp_endpoint=url), "mapper")
        parent = f"00-{'a' * 32}-{'b' * 16}-{flags}"
        headers = {"traceparent": parent, "tracestate": "vendor=1"}
        with tracing.span("outer", headers=headers), tracing.span("inner"):
            assert trace.get_current_span().get_span_context().trace_id == int("a" * 32, 16)
            if exported:
                assert tracing.trace_headers()["tracestate"] == "vendor=1"
        tracing.shutdown_tracing()
    assert [span.trace for span in spans] == ["a" * 32] * exported
