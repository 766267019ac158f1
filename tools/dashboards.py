"""Writes the Grafana dashboards: `python -m tools.dashboards`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[1] / "deploy" / "grafana" / "dashboards"
_SOURCE = {"type": "prometheus", "uid": "${source}"}
_COLUMNS = 24


@dataclass(frozen=True)
class Panel:
    title: str
    query: str
    about: str
    legend: str = ""
    unit: str = "short"
    red_from: float | None = None
    """A panel without a legend is one figure, which turns red from this value on."""


def per_second(metric: str, by: str = "") -> str:
    return f"sum by ({by}) (rate(alfred_{metric}[$__rate_interval]))"


def in_range(metric: str) -> str:
    return f"sum(increase(alfred_{metric}[$__range]))"


def quantile(share: float, metric: str, by: str = "") -> str:
    labels = f"le, {by}" if by else "le"
    return f"histogram_quantile({share}, {per_second(f'{metric}_bucket', labels)})"


_ENDED = 'status!~"needs_.*"'
_STRAIGHT = in_range('runs_total{status="succeeded", straight_through="true"}')
_UNTOUCHED = 'documents_total{outcome="untouched"}'
_STOPPED = 'documents_total{outcome!="untouched"}'
_STAGE = "{{service}} {{topic}}"

# fmt: off
DASHBOARDS = {
    "overview": ("Alfred: overview", [
        Panel("Replicas not ready", "count(alfred_ready) - sum(alfred_ready)",
              "They cannot consume or cannot reach the database. /readyz says which.", red_from=1),
        Panel("Unknown outcomes", "max(alfred_unknown_outcomes)",
              "Look in the API, then alfred settle.", red_from=1),
        Panel("Dead letters", f"round({in_range('dead_letters_total')})",
              "In the time shown. alfred dead-letters list gives the causes.", red_from=1),
        Panel("Backlog", "sum(alfred_consumer_lag)", "Messages not finished yet.", red_from=1000),
        Panel("Waiting for a person", "sum(max by (status) (alfred_waiting_runs))",
              "Runs that need an approval or an answer."),
        Panel("Longest wait", "max(alfred_oldest_waiting_seconds)",
              "Of the runs that wait for a person.", unit="s", red_from=2 * 86_400),
        Panel("Runs by status", per_second("runs_total", "status"),
              "Runs that ended or stopped to ask.", "{{status}}", "ops"),
        Panel("Waiting runs", "max by (status) (alfred_waiting_runs)",
              "A rising line means that people do not keep up.", "{{status}}"),
        Panel("Replicas",
              "count by (service) (count by (service, instance) (alfred_messages_in_flight))",
              "Each service of the pipeline needs at least one.", "{{service}}"),
        Panel("Retries", per_second("retries_total", "service, code"),
              "A steady rate is an outage being waited out.", "{{service}} {{code}}", "ops"),
    ]),
    "pipeline": ("Alfred: pipeline", [
        Panel("Messages", per_second("messages_total", "service, topic"),
              "Finished by each stage.", _STAGE, "ops"),
        Panel("Consumer lag", "sum by (service, topic) (alfred_consumer_lag)",
              "Add replicas to the service whose lag grows.", _STAGE),
        Panel("Stage latency, median", quantile(0.5, "stage_seconds", "service, topic"),
              "Without the time in the queue.", _STAGE, "s"),
        Panel("Stage latency, 95th percentile", quantile(0.95, "stage_seconds", "service, topic"),
              "Without the time in the queue.", _STAGE, "s"),
        Panel("Run latency, 95th percentile", quantile(0.95, "run_seconds"),
              "From the start until a run first ends or stops to ask.", "runs", "s"),
        Panel("Messages in hand", "sum by (service, topic) (alfred_messages_in_flight)",
              "Flat at a limit means that the stage is full.", _STAGE),
        Panel("API replies", per_second("api_replies_total", "api, status"),
              "none means that no reply came.", "{{api}} {{status}}", "reqps"),
        Panel("API latency, 95th percentile", quantile(0.95, "api_seconds", "api"),
              "As the executor sees it.", "{{api}}", "s"),
        Panel("Dead letters", per_second("dead_letters_total", "topic"),
              "By the topic that they came from.", "{{topic}}", "ops"),
        Panel("Post", per_second("intake_items_total", "source"),
              "New mails and files.", "{{source}}", "ops"),
        Panel("Post sources", "max by (source) (alfred_intake_source_up)",
              "0 means that the last look at a mailbox or folder failed.", "{{source}}"),
        Panel("Post without a run", "max(alfred_intake_pending)",
              "It should fall to 0 within seconds.", "pending"),
        Panel("Gateway requests", per_second("http_requests_total", "status"),
              "By HTTP status.", "{{status}}", "reqps"),
    ]),
    "quality": ("Alfred: quality and cost", [
        Panel("Untouched documents",
              f"({in_range(_UNTOUCHED)} or vector(0)) / {in_range('documents_total')}",
              "Of the documents that were booked or stopped, those booked with no person.",
              unit="percentunit"),
        Panel("Straight through", f"{_STRAIGHT} / {in_range(f'runs_total{{{_ENDED}}}')}",
              "Of the runs that ended, those that succeeded with no person.", unit="percentunit"),
        Panel("Model calls per run",
              f"{in_range('model_calls_total')} / {in_range(f'runs_total{{{_ENDED}}}')}",
              "It should fall as senders are learned."),
        Panel("Model cost", in_range("model_cost_usd_total"),
              "In the time shown, at list prices.", unit="currencyUSD"),
        Panel("Why documents stopped", f"sum by (outcome) (increase(alfred_{_STOPPED}[1h]))",
              "In the hour before, by the reason for the first stop.",
              "{{outcome}}"),
        Panel("Fields by stage", per_second("extracted_fields_total", "stage"),
              "Which method read them.", "{{stage}}", "ops"),
        Panel("Fields by status", per_second("extracted_fields_total", "status"),
              "An uncertain field that is sent needs a person.", "{{status}}", "ops"),
        Panel("Confidence, lowest tenth", quantile(0.1, "extraction_confidence", "stage"),
              "A drop points to a new layout or poor scans.", "{{stage}}", "percentunit"),
        Panel("Model calls", per_second("model_calls_total", "purpose, outcome"),
              "By what they were for.", "{{purpose}} {{outcome}}", "ops"),
        Panel("Model tokens", per_second("model_tokens_total", "model, direction"),
              "Per second.", "{{model}} {{direction}}"),
        Panel("Model latency, 95th percentile", quantile(0.95, "model_seconds", "model"),
              "For one call.", "{{model}}", "s"),
    ]),
}
# fmt: on


def _panel(panel: Panel, number: int, place: dict[str, int]) -> dict[str, Any]:
    steps: list[dict[str, Any]] = [{"color": "green", "value": None}]
    if panel.red_from is not None:
        steps.append({"color": "red", "value": panel.red_from})
    target = {"refId": "A", "expr": panel.query, "legendFormat": panel.legend}
    defaults = {"unit": panel.unit, "min": 0, "thresholds": {"mode": "absolute", "steps": steps}}
    return {
        "id": number,
        "type": "timeseries" if panel.legend else "stat",
        "title": panel.title,
        "description": panel.about,
        "gridPos": place,
        "datasource": _SOURCE,
        "targets": [target | {"instant": not panel.legend, "range": bool(panel.legend)}],
        "fieldConfig": {"defaults": defaults, "overrides": []},
    }


def _dashboard(name: str, title: str, panels: list[Panel]) -> dict[str, Any]:
    """Single figures share the top row; graphs follow in pairs."""
    figures = sum(not panel.legend for panel in panels)
    width, top = (_COLUMNS // figures, 4) if figures else (0, 0)
    places = [{"x": n * width, "y": 0, "w": width, "h": top} for n in range(figures)]
    graphs = range(len(panels) - figures)
    places += [{"x": n % 2 * 12, "y": top + n // 2 * 8, "w": 12, "h": 8} for n in graphs]
    source = {"name": "source", "label": "Source", "type": "datasource", "query": "prometheus"}
    return {
        "uid": f"alfred-{name}",
        "title": title,
        "tags": ["alfred"],
        "schemaVersion": 39,
        "refresh": "30s",
        "time": {"from": "now-6h", "to": "now"},
        "links": [{"type": "dashboards", "tags": ["alfred"], "title": "Alfred", "keepTime": True}],
        "templating": {"list": [source]},
        "panels": [_panel(panel, n + 1, places[n]) for n, panel in enumerate(panels)],
    }


def files() -> dict[Path, str]:
    return {
        FOLDER / f"{name}.json": json.dumps(_dashboard(name, *content), indent=2) + "\n"
        for name, content in DASHBOARDS.items()
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
