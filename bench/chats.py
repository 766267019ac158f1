"""Chats on Kafka and PostgreSQL, each service a process: `python -m bench.chats`. Linux only.

What Alfred adds is the time from sending a message to its first streamed word, less the time that
the same client takes to get that word straight from the scripted model. Exits 1 on a missed goal.
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from alfred_gateway.accounts import Accounts, new_password
from alfred_shared.config.settings import Settings
from alfred_shared.storage.database import open_database
from tools.infra import infra
from tools.processes import LOOPBACK, exit_on_signals
from tools.stack import ROOT, Shop, Stack

ADDED_GOAL_MS = 100
MEMORY_GOAL_MB = 300
WARM_UP = 20
SAMPLES = 50
SECONDS_A_WORD = 0.25
ANSWER = " ".join(f"word{number}" for number in range(80))
ARRIVALS_A_SECOND = 20
QUESTION = "Which orders from last week are still unpaid?"


@dataclass(frozen=True)
class Chat:
    sent: float
    first_word: float
    ended: float
    answer: str


async def chat(http: aiohttp.ClientSession, delay: float = 0, *, to_the_end: bool = True) -> Chat:
    await asyncio.sleep(delay)
    sent, first_word, event, answer = time.perf_counter(), 0.0, b"", ""
    async with http.post("/api/messages", json={"text": QUESTION}) as reply:
        run = (await reply.json())["request_id"]
    async with http.get(f"/api/runs/{run}/events") as stream:
        async for line in stream.content:
            if line.startswith(b"event: "):
                event = line[7:].strip()
            elif line.startswith(b"data: ") and event == b"run":
                answer = json.loads(line[6:])["feedback"]
            if event == b"text" and not first_word:
                first_word = time.perf_counter()
                if not to_the_end:
                    break
    if not first_word:
        raise SystemExit(f"A chat streamed no text. It ended with: {answer}")
    return Chat(sent, first_word, time.perf_counter(), answer)


async def straight_from_the_model(env: Mapping[str, str]) -> float:
    body = {"model": "m", "stream": True, "messages": [{"role": "user", "content": QUESTION}]}
    key = {"Authorization": f"Bearer {env['ALFRED_LLM_API_KEY']}"}
    times = []
    async with aiohttp.ClientSession(headers=key, raise_for_status=True) as http:
        for _ in range(SAMPLES):
            sent = time.perf_counter()
            async with http.post(f"{env['ALFRED_LLM_BASE_URL']}/chat/completions", json=body) as r:
                while b'"content"' not in await r.content.readline():
                    pass
                times.append(time.perf_counter() - sent)
    return statistics.median(times)


@contextmanager
def scripted_model() -> Iterator[dict[str, str]]:
    command = [sys.executable, "-m", "tests.support.scripted_model"]
    options = [f"--pause={SECONDS_A_WORD}", f"--text={ANSWER}"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, cwd=ROOT) as model:
        assert model.stdout
        try:
            yield json.loads(model.stdout.readline())
        finally:
            model.terminate()


async def signed_in(env: Mapping[str, str], port: int) -> aiohttp.ClientSession:
    """With a password and a cookie, so that the peak memory includes Argon2's."""
    login = {"name": "bench", "password": new_password()}
    settings = Settings.model_validate({"database_url": env["ALFRED_DATABASE_URL"]})
    async with open_database(settings) as database:
        await Accounts(database).add(login["name"], login["password"])
    http = aiohttp.ClientSession(
        f"http://{LOOPBACK}:{port}",
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.CookieJar(unsafe=True),
        raise_for_status=True,
    )
    async with http.post("/api/session", json=login) as reply:
        http.headers["X-CSRF-Token"] = (await reply.json())["csrf_token"]
    return http


def megabytes(pid: int, key: str) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(key)) / 1024


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def added(chats: list[Chat], model_seconds: float) -> tuple[float, float]:
    """The median and the 95th percentile, in milliseconds."""
    times = [1000 * (each.first_word - each.sent - model_seconds) for each in chats]
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


async def measure(stack: Stack, count: int) -> bool:
    gateway = stack.of("gateway")[0]
    model_seconds = await straight_from_the_model(stack.env)
    async with await signed_in(stack.env, gateway.port) as http:
        await asyncio.gather(*(chat(http, n / ARRIVALS_A_SECOND) for n in range(WARM_UP)))
        singly = [await chat(http, 0.1, to_the_end=False) for _ in range(SAMPLES)]
        await chat(http)  # Outlasts the answers that are still being written.
        before = {replica: cpu_seconds(replica.pid) for replica in stack.replicas}
        crowd = await asyncio.gather(*(chat(http, n / ARRIVALS_A_SECOND) for n in range(count)))
    at_once = max(sum(c.first_word <= d.first_word < c.ended for c in crowd) for d in crowd)
    whole = sum(each.answer == ANSWER for each in crowd)
    peak = megabytes(gateway.pid, "VmHWM")
    quiet, busy = added(singly, model_seconds), added(crowd, model_seconds)
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    print(f"Streaming at once: {at_once} of {count}; complete answers: {whole}")
    print(f"Gateway's peak memory: {peak:.0f} MB (goal: under {MEMORY_GOAL_MB})")
    for replica, earlier in before.items():
        each = 1000 * (cpu_seconds(replica.pid) - earlier) / count
        print(f"CPU of the {replica.name} for a chat of {len(ANSWER.split())} words: {each:.0f} ms")
    print(f"Added before the first token, median and p95 (goal: median under {ADDED_GOAL_MS} ms)")
    print(f"  one message at a time: {quiet[0]:.0f} and {quiet[1]:.0f} ms")
    print(f"  {ARRIVALS_A_SECOND} new chats a second: {busy[0]:.0f} and {busy[1]:.0f} ms")
    fast = max(quiet[0], busy[0]) < ADDED_GOAL_MS
    return fast and at_once == whole == count and peak < MEMORY_GOAL_MB


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.chats", description=__doc__)
    parser.add_argument("--chats", type=int, default=200)
    count = parser.parse_args().chats
    exit_on_signals()
    with (
        tempfile.TemporaryDirectory(prefix="alfred-chats-") as scratch,
        infra(tuned=True) as servers,
        Shop(Path(scratch)) as shop,
        scripted_model() as model,
    ):
        own = {"ALFRED_HOME": scratch, "ALFRED_USER_RUNS_PER_MINUTE": "100000"}
        env = servers.env | shop.env | model | own
        with Stack(env, Path(scratch), ["operator", "gateway"]) as stack:
            met = asyncio.run(measure(stack, count))
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
