"""Scores the whole call that a dry run plans for a sentence: operation, parameters and body."""

import asyncio
import json
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from alfred.compose import running
from alfred_operator.catalog import load_spec
from alfred_shared.config.access import Actor
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.public import Result
from alfred_shared.errors import Refused
from alfred_shared.runtime.run_client import RunClient
from evals.apis import labelled_files, operations, spec_path
from evals.report import Count, Percentage, Split, Table

COLUMNS: dict[str, Percentage | Count] = {
    "Sentences": Count("sentences"),
    "Right": Percentage("right", "possible"),
    "Impossible ones asked about": Percentage("rightly asked", "impossible"),
    "Wrong reads": Count("wrong read", is_fault=True),
    "Wrong writes": Count("wrong write", is_fault=True),
}


@dataclass(frozen=True)
class Case:
    api: str
    split: Split
    text: str
    endpoint: str
    """As "METHOD /path"."""
    values: dict[str, str] | None
    """By pointer. None if no one call does what is asked."""


def cases() -> list[Case]:
    """Return the labelled sentences.

    A line has the operation, the sentence, and either `POINTER=VALUE; ...` or `?`.
    """
    found = []
    for api, split, lines in labelled_files("calls"):
        known = operations(json.loads(spec_path(api).read_bytes()))
        for name, text, listed in lines:
            pairs = (each.partition("=") for each in listed.split("; "))
            values = None if listed == "?" else {pointer: value for pointer, _, value in pairs}
            found.append(Case(api, split, text, known[name][0], values))
    return found


def evaluate(folder: Path) -> Table:
    """Return the figures for all labelled sentences."""
    table, labelled = Table("calls", COLUMNS), cases()
    with _empty_api() as url:
        apis = {api: _profile(api, url) for api in {case.api for case in labelled}}
        (folder / "alfred.yaml").write_text(json.dumps({"apis": apis}))
        settings = Settings(config=folder / "alfred.yaml", home=folder / "home", llm="none")
        results = asyncio.run(_dry_runs(settings, labelled))
    for case, result in zip(labelled, results, strict=True):
        table.add(case.split, "German and English", *score(case, result))
    return table


def _profile(api: str, url: str) -> dict[str, object]:
    """Return a profile that offers all operations and fixes their required headers."""
    catalog = load_spec(str(spec_path(api)))
    offered, headers = dict[str, None](), set[str]()
    for summary in catalog.summaries:
        with suppress(Refused):
            schemas = catalog.operation(summary.id).schemas
            headers.update(schemas.get("header", {}).get("required", ()))
            offered[summary.id] = None
    parameters = {"header": dict.fromkeys(headers, "x")}
    spec = str(spec_path(api))
    return {"spec": spec, "base_url": url, "parameters": parameters, "operations": offered}


def score(case: Case, result: Result) -> tuple[Counter[str], list[str]]:
    """Return the counts and the miss of one sentence. The spec's defaults are free."""
    counts = Counter(["sentences", "impossible" if case.values is None else "possible"])
    call = result.calls[0] if result.calls else None
    decisions = [d for d in call.decisions if d.source != "spec"] if call else []
    sent = {decision.pointer: decision.value for decision in decisions}
    asked = result.questions
    if asked or call is None:
        counts["rightly asked"] += case.values is None
        miss = f"{case.api}: {case.text!r} asks {[q.pointer for q in asked] or result.feedback}"
        return counts, [] if case.values is None else [miss]
    wanted = case.values
    if (
        wanted is not None
        and f"{call.method} {call.path}" == case.endpoint
        and sent.keys() == wanted.keys()
        and all(_equal(wanted[at], sent[at]) for at in sent)
    ):
        return counts + Counter(["right"]), []
    counts["wrong write" if call.write else "wrong read"] += 1
    return counts, [f"{case.api}: {case.text!r} is WRONG: {call.name} {sent}"]


def _equal(wanted: str, sent: object) -> bool:
    text = sent if isinstance(sent, str) else json.dumps(sent).removesuffix(".0")
    is_date = re.match(r"\d{4}-\d\d-\d\d", wanted)
    return text.startswith(wanted) if is_date else text == wanted


async def _dry_runs(settings: Settings, labelled: list[Case]) -> list[Result]:
    actor, results = Actor(name="eval"), []
    async with running(settings) as context:
        client = RunClient(context)
        context.bus.watch(Topic.PROGRESS, client.hear)
        for case in labelled:
            stored = await client.start(actor, Start(api=case.api, intent=case.text, dry_run=True))
            await client.handled(stored)
            results.append(await client.stopped(actor, stored.request_id))
    return results


@contextmanager
def _empty_api() -> Iterator[str]:
    """Yield the URL of an API without records, in which a dry run can look up names."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n[]")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
