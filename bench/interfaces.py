"""Each command and HTTP route, on small and large inputs: `python -m bench.interfaces [--kafka]`.

Commands are timed from a cold start to their exit. Exits 1 on a missed goal.
"""

import argparse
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
from typing import Any

import httpx

from examples.invoices import cii_xml, make_invoice, text_pdf
from tools.infra import infra
from tools.processes import LOOPBACK, Process, exit_on_signals, free_port, listens
from tools.stack import ROOT, Shop, Stack

INTENT = "Record this supplier invoice"
GOALS = {"--help": 0.3, "run, one text invoice": 1.5}
BATCH = 1000
REPEATS = 5


class Timer:
    def __init__(self, folder: Path, env: Mapping[str, str]) -> None:
        self.folder = folder
        self.env = os.environ | dict(env)
        self.met = True

    def file(self, name: str, content: bytes) -> Path:
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def alfred(self, *arguments: object, stdin: str = "") -> tuple[float, list[Any]]:
        as_json = [] if arguments[0] == "--help" else ["--json"]
        command = [sys.executable, "-m", "alfred", *map(str, arguments), *as_json]
        started = time.perf_counter()
        done = subprocess.run(command, env=self.env, input=stdin, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        if done.returncode not in (0, 3):
            raise SystemExit(f"{arguments[0]} failed: {done.stdout[:500]}{done.stderr[:500]}")
        lines = done.stdout.splitlines() if as_json else []
        return seconds, [json.loads(line) for line in lines]

    def time(self, label: str, *arguments: object, stdin: str = "") -> list[Any]:
        seconds, lines = self.alfred(*arguments, stdin=stdin)
        self.show(label, seconds)
        return lines

    def show(self, label: str, seconds: float) -> None:
        goal = GOALS.get(label)
        verdict = f"  goal {goal} s: {'met' if seconds < goal else 'MISSED'}" if goal else ""
        self.met &= goal is None or seconds < goal
        print(f"{label:<46}{seconds:8.3f} s{verdict}", flush=True)


def time_commands(t: Timer) -> None:
    small = [t.file(f"{n}.pdf", text_pdf(make_invoice(n, sender=0))) for n in range(REPEATS + 1)]
    t.show("--help", statistics.median(t.alfred("--help")[0] for _ in range(REPEATS)))
    booked = [t.alfred("run", INTENT, path, "--yes") for path in small[1:]]
    assert {lines[0]["status"] for _, lines in booked} == {"succeeded"}
    t.show("run, one text invoice", statistics.median(seconds for seconds, _ in booked))

    (waiting,) = t.time("run, to approval", "run", INTENT, small[0])
    run = waiting["request_id"]
    t.time("answer", "answer", run, "--set", "/currency=EUR")
    t.time("approve", "approve", run)
    t.time("show", "show", run)
    t.time("call", "call", "get_order", "--args", '{"path": {"order_id": 1008}}')
    (read,) = t.time("extract, one page", "extract", small[0])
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


def fill_inbox(t: Timer, size: int) -> None:
    for start in range(0, size, BATCH):
        seeds = range(1000 + start, 1000 + start + BATCH)
        files = [t.file(f"{seed}.xml", cii_xml(make_invoice(seed))) for seed in seeds]
        seconds, lines = t.alfred("run", INTENT, *files, "--batch")
        assert {line["status"] for line in lines} == {"needs_approval"}
        if start == 0:
            t.show(f"run --batch, {BATCH:,} e-invoices to approval", seconds)
    t.time(f"runs, of {size:,}", "runs", "--status", "needs_approval")


def time_routes(t: Timer, port: int) -> None:
    t.alfred("users", "add", "bench", "--role", "admin")
    token = t.alfred("users", "token", "bench")[1][0]["token"]
    auth = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"http://{LOOPBACK}:{port}/api", headers=auth, timeout=60) as http:

        def timed(label: str, method: str, paths: list[str], **each: list[Any]) -> list[Any]:
            replies = [
                http.request(method, path, **{key: values[n] for key, values in each.items()})
                for n, path in enumerate(paths)
            ]
            seconds = [reply.raise_for_status().elapsed.total_seconds() for reply in replies]
            t.show(f"{method} {label}", statistics.median(seconds))
            return [r.json() for r in replies if "json" in r.headers["content-type"]]

        pdfs = [text_pdf(make_invoice(200 + n, sender=0)) for n in range(REPEATS)]
        documents = timed("/uploads", "POST", ["/uploads?name=a.pdf"] * REPEATS, content=pdfs)
        asked = [{"intent": INTENT, "documents": [document]} for document in documents]
        results = timed("/runs, to approval", "POST", ["/runs?wait=30"] * REPEATS, json=asked)
        runs = [f"/runs/{result['request_id']}" for result in results]
        for rest in ("", "/documents/0", "/documents/0/pages/1", "/documents/0/pages/1/words"):
            timed(f"/runs/ID{rest}", "GET", [run + rest for run in runs])
        approvals = [{"type": "approve", "plan_hash": result["plan_hash"]} for result in results]
        paths = [f"{run}/decisions?wait=30" for run in runs]
        timed("/runs/ID/decisions, to the API's reply", "POST", paths, json=approvals)
        for path in ("/runs?status=needs_approval", "/runs?search=absent", "/conversations"):
            timed(path, "GET", [path] * REPEATS)
        texts = [{"text": "Show order 1008"}] * REPEATS
        timed("/messages", "POST", ["/messages"] * REPEATS, json=texts)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.interfaces", description=__doc__)
    parser.add_argument("--kafka", action="store_true", help="through a deployment")
    parser.add_argument("--inbox", type=int, default=10_000, help="waiting runs to make")
    options = parser.parse_args()
    exit_on_signals()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        env = stack.enter_context(Shop(folder)).env | {"ALFRED_HOME": str(folder / "home")}
        port = free_port()
        if options.kafka:
            env |= stack.enter_context(infra(tuned=True)).env
            port = stack.enter_context(Stack(env, folder)).of("gateway")[0].port
        timer = Timer(folder, env)
        time_commands(timer)
        fill_inbox(timer, options.inbox)
        if not options.kafka:
            serve = [sys.executable, "-m", "alfred", "serve"]
            served = timer.env | {"ALFRED_PORT": str(port)}
            server = Process(serve, folder / "serve.log", env=served, cwd=ROOT)
            server.start()
            stack.callback(server.stop)
            server.wait_until(lambda: listens(port))
        time_routes(timer, port)
    return 0 if timer.met else 1


if __name__ == "__main__":
    sys.exit(main())
