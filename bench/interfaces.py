"""Each command and HTTP route, on small and large inputs: `python -m bench.interfaces [--kafka]`.

Commands are timed from a cold start to their exit. Exits 1 on a missed goal.
"""

import argparse
import asyncio
import base64
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE
from typing import Any

import httpx
import yaml

from alfred_shared.config.settings import Settings
from bench.history import store_copies, store_memories
from bench.pipeline.documents import workbook
from examples.invoices import cii_xml, make_invoice, text_pdf
from tools.infra import infra
from tools.processes import LOOPBACK, Process, exit_on_signals, free_port, listens
from tools.stack import ROOT, Shop, Stack

INTENT = "Record this supplier invoice"
GOALS = {"--help": 0.3, "run, one text invoice": 1.2}
SPEC = ROOT / "examples" / "shop" / "openapi.json"
CLIENT = {"name": "bench", "version": "1"}
REPEATS = 5
LISTS = (
    "/runs?status=needs_approval",
    "/runs?search=absent",
    "/runs?supplier=7&from=2020-01-01",
    "/runs.csv",
    "/overview?step=day",
    "/overview?step=month",
    "/learned",
    "/learned?search=absent",
    "/document-types",
    "/conversations",
)


class Timer:
    def __init__(self, folder: Path, env: Mapping[str, str]) -> None:
        self.folder = folder
        self.env = os.environ | dict(env)
        self.met = True

    def file(self, name: str, content: bytes) -> Path:
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def alfred(
        self, *arguments: object, stdin: str = "", stops: bool = False
    ) -> tuple[float, list[Any]]:
        """Return the seconds and the JSON lines. One that `stops` a run may exit with 1."""
        as_json = [] if arguments[-1] in ("--help", "--csv") else ["--json"]
        command = [sys.executable, "-m", "alfred", *map(str, arguments), *as_json]
        started = time.perf_counter()
        done = subprocess.run(command, env=self.env, input=stdin, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        if done.returncode not in (0, 3, int(stops)):
            raise SystemExit(f"{arguments[0]} failed: {done.stdout[:500]}{done.stderr[:500]}")
        lines = done.stdout.splitlines() if as_json else []
        return seconds, [json.loads(line) for line in lines]

    def time(
        self, label: str, *arguments: object, stdin: str = "", stops: bool = False
    ) -> list[Any]:
        seconds, lines = self.alfred(*arguments, stdin=stdin, stops=stops)
        self.show(label, seconds)
        return lines

    def show(self, label: str, seconds: float) -> None:
        goal = GOALS.get(label)
        verdict = f"  goal {goal} s: {'met' if seconds < goal else 'MISSED'}" if goal else ""
        self.met &= goal is None or seconds < goal
        print(f"{label:<52}{seconds:8.3f} s{verdict}", flush=True)


def time_cold_starts(t: Timer) -> None:
    small = [t.file(f"{n}.pdf", text_pdf(make_invoice(n + 1, sender=0))) for n in range(REPEATS)]
    t.show("--help", statistics.median(t.alfred("--help")[0] for _ in range(REPEATS)))
    booked = [t.alfred("run", INTENT, path, "--yes") for path in small]
    assert {lines[0]["status"] for _, lines in booked} == {"succeeded"}
    t.show("run, one text invoice", statistics.median(seconds for seconds, _ in booked))


def time_commands(t: Timer) -> None:
    small = t.file("small.pdf", text_pdf(make_invoice(0, sender=0)))
    (waiting,) = t.time("run, to approval", "run", INTENT, small)
    run = waiting["request_id"]
    t.time("answer", "answer", run, "--set", "/currency=EUR")
    t.time("approve", "approve", run)
    t.time("show", "show", run)
    t.time("call", "call", "get_order", "--args", '{"path": {"order_id": 1008}}')
    (read,) = t.time("extract, one page", "extract", small)
    schema = {"type": "object", "properties": {"total": {"type": "number"}}}
    t.time("map", "map", stdin=json.dumps({"extracted": read["extracted"], "schema": schema}))
    t.time("operations", "operations")
    t.time("route", "route", stdin="Show order 7")
    t.time("doctor", "doctor")

    long = t.file("long.pdf", text_pdf(make_invoice(100, sender=0, rows=6000)))
    (read,) = t.time("extract, 6,000 lines", "extract", long)
    print(f"  ({read['extracted']['total_amount']['source']['page']} pages)")
    for form, name in ((cii_xml, "e-invoice"), (text_pdf, "text PDF")):
        large = t.file(name, form(make_invoice(101 + len(name), sender=0, rows=2000)))
        (done,) = t.time(f"run, {name} of 2,000 lines", "run", INTENT, large, "--yes")
        assert done["status"] == "succeeded", done["feedback"]


def time_recovery(t: Timer) -> None:
    invoice = t.file("recovered.xml", cii_xml(make_invoice(300)))
    run = t.alfred("run", INTENT, invoice)[1][0]["request_id"]
    t.time("cancel", "cancel", run, stops=True)
    t.time("retry", "retry", run)
    t.time("reject", "reject", run, stops=True)
    (half,) = t.alfred("run", "half_written", "--yes")[1]
    (skipped,) = t.time("skip", "skip", half["request_id"])
    assert skipped["status"] == "succeeded", skipped["feedback"]


def time_setup(t: Timer) -> None:
    sample = t.file("sample.pdf", text_pdf(make_invoice(301)))
    where = ("--base-url", t.env["SHOP_URL"], "--secret-env", "SHOP_TOKEN")
    output = ("--output", t.folder / "proposed.yaml")
    t.time("init, with a sample", "init", SPEC, *where, "--sample", sample, *output)
    started = time.perf_counter()
    command = [sys.executable, "-m", "alfred", "mcp"]
    with subprocess.Popen(command, env=t.env, stdin=PIPE, stdout=PIPE, text=True) as server:
        assert server.stdin and server.stdout
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT}
        for message in (_rpc("initialize", hello), _tool("search", query="orders")):
            print(json.dumps(message), file=server.stdin, flush=True)
            assert "result" in json.loads(server.stdout.readline())
        t.show("mcp, to the first search's answer", time.perf_counter() - started)


def time_batches(t: Timer, size: int) -> None:
    seeds = range(1000, 1000 + size)
    files = [t.file(f"{seed}.xml", cii_xml(make_invoice(seed))) for seed in seeds]
    lines = t.time(
        f"run --batch, {size:,} e-invoices to approval", "run", INTENT, *files, "--batch"
    )
    assert {line["status"] for line in lines} == {"needs_approval"}
    for rows in (2, size):
        table = t.file(f"{rows}.xlsx", workbook(rows))
        label = f"run --batch, a workbook split into {rows:,} runs"
        assert len(t.time(label, "run", INTENT, table, "--batch")) == rows


def time_lists(t: Timer, stored: str) -> None:
    t.time(f"runs, {stored}", "runs", "--status", "needs_approval")
    t.time(f"runs --search, {stored}", "runs", "--search", "absent")
    t.time(f"runs --csv, {stored}", "runs", "--csv")
    t.time(f"memories list, {stored}", "memories", "list")
    t.time(f"layouts list, {stored}", "layouts", "list")


def _rpc(method: str, params: object) -> dict[str, object]:
    return {"jsonrpc": "2.0", "id": method, "method": method, "params": params}


def _tool(name: str, **arguments: object) -> dict[str, object]:
    return _rpc("tools/call", {"name": name, "arguments": arguments})


def _tool_calls(run: str) -> dict[str, list[dict[str, object]]]:
    """Return, for each tool of the MCP server, the requests that time it."""
    asked: dict[str, dict[str, object]] = {
        "search": {"query": "list invoices"},
        "describe": {"operation": "create_supplier_invoice"},
        "call": {"operation": "get_order", "arguments": {"order_id": 1008}},
        "get_run": {"run": run},
    }
    pdfs = (base64.b64encode(text_pdf(make_invoice(400 + n))).decode() for n in range(REPEATS))
    documents = [
        _tool("submit_document", intent=INTENT, request_id=f"mcp-{n}", files=[{"base64": pdf}])
        for n, pdf in enumerate(pdfs)
    ]
    repeated = {name: [_tool(name, **arguments)] * REPEATS for name, arguments in asked.items()}
    return repeated | {"submit_document": documents}


def time_routes(t: Timer, port: int) -> None:
    t.alfred("users", "add", "bench", "--role", "admin")
    token = t.alfred("users", "token", "bench")[1][0]["token"]
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    origin = f"http://{LOOPBACK}:{port}"
    with httpx.Client(base_url=f"{origin}/api", headers=headers, timeout=60) as http:

        def timed(label: str, method: str, paths: list[str], **each: list[Any]) -> list[Any]:
            replies = [
                http.request(method, path, **{key: values[n] for key, values in each.items()})
                for n, path in enumerate(paths)
            ]
            seconds = [reply.raise_for_status().elapsed.total_seconds() for reply in replies]
            t.show(f"{method} {label}", statistics.median(seconds))
            return [r.json() for r in replies if r.content and "json" in r.headers["content-type"]]

        pdfs = [text_pdf(make_invoice(200 + n, sender=0)) for n in range(REPEATS)]
        documents = timed("/uploads", "POST", ["/uploads?name=a.pdf"] * REPEATS, content=pdfs)
        asked = [{"intent": INTENT, "documents": [document]} for document in documents]
        results = timed("/runs, to approval", "POST", ["/runs?wait=30"] * REPEATS, json=asked)
        runs = [f"/runs/{result['request_id']}" for result in results]
        document = ("", "/cells", "/file", "/pages/1", "/pages/1/words")
        for rest in ("", "/copies", "/parties", *(f"/documents/0{part}" for part in document)):
            timed(f"/runs/ID{rest}", "GET", [run + rest for run in runs])
        paths = [f"{run}/decisions?wait=30" for run in runs]
        timed("/runs/ID/decisions, cancel", "POST", paths, json=[{"type": "cancel"}] * REPEATS)
        timed("/runs/ID/decisions, retry", "POST", paths, json=[{"type": "retry"}] * REPEATS)
        approvals = [{"type": "approve", "plan_hash": result["plan_hash"]} for result in results]
        timed("/runs/ID/decisions, to the API's reply", "POST", paths, json=approvals)
        for path in LISTS:
            timed(path, "GET", [path] * REPEATS)
        keys = ([f"name:supplier{n}"] for n in range(REPEATS))
        forgotten = [{"kind": "account", "api": "shop", "keys": each} for each in keys]
        timed("/learned/forget", "POST", ["/learned/forget"] * REPEATS, json=forgotten)
        for name, calls in _tool_calls(results[0]["request_id"]).items():
            replies = timed(f"/mcp, {name}", "POST", [f"{origin}/mcp"] * REPEATS, json=calls)
            assert not any(reply["result"]["isError"] for reply in replies), replies[0]
        texts = [{"text": "Show order 1008"}] * REPEATS
        timed("/messages", "POST", ["/messages"] * REPEATS, json=texts)


def with_a_recipe(folder: Path, config: str) -> str:
    """Return a copy of the shop's profile with a recipe whose second call fails."""
    profile = yaml.safe_load(Path(config).read_text())
    missing = {"/@path/ticket_id": 999_999, "/priority": "high"}
    calls = [
        {"name": "open", "operation": "create_ticket", "values": {"/subject": "Late"}},
        {"name": "change", "operation": "update_ticket", "values": missing},
    ]
    profile["apis"]["shop"] |= {"spec": str(SPEC), "recipes": {"half_written": {"calls": calls}}}
    (folder / "alfred.yaml").write_text(json.dumps(profile))
    return str(folder / "alfred.yaml")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.interfaces", description=__doc__)
    parser.add_argument("--kafka", action="store_true", help="through a deployment")
    parser.add_argument("--cold", action="store_true", help="only the two cold starts with a goal")
    parser.add_argument("--batch", type=int, default=1000, help="documents in a batch")
    parser.add_argument("--stored", type=int, default=10_000, help="runs and memories to store")
    options = parser.parse_args()
    exit_on_signals()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        env = stack.enter_context(Shop(folder)).env | {"ALFRED_HOME": str(folder / "home")}
        env |= {"ALFRED_USER_RUNS_PER_MINUTE": "1000"}
        if not options.cold:
            env["ALFRED_CONFIG"] = with_a_recipe(folder, env["ALFRED_CONFIG"])
        port = free_port()
        if options.kafka:
            env |= stack.enter_context(infra(tuned=True)).env
            port = stack.enter_context(Stack(env, folder)).of("gateway")[0].port
        timer = Timer(folder, env)
        time_cold_starts(timer)
        if options.cold:
            return 0 if timer.met else 1
        time_commands(timer)
        time_recovery(timer)
        time_setup(timer)
        time_lists(timer, "a few stored")
        time_batches(timer, options.batch)
        settings = Settings(home=folder / "home", database_url=env.get("ALFRED_DATABASE_URL"))
        asyncio.run(store_copies(settings, options.stored))
        asyncio.run(store_memories(settings, "shop", options.stored))
        time_lists(timer, f"{options.stored:,} stored")
        if not options.kafka:
            serve = [sys.executable, "-m", "alfred", "serve"]
            served = timer.env | {"ALFRED_PORT": str(port)}
            server = Process(serve, folder / "serve.log", env=served, cwd=ROOT)
            server.start()
            stack.callback(server.stop)
            server.wait_until(lambda: listens(port))
        time_routes(timer, port)
        timer.time(f"memories forget, {options.stored:,}", "memories", "forget", "shop")
    return 0 if timer.met else 1


if __name__ == "__main__":
    sys.exit(main())
