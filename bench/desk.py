"""AgentDesk in Chromium, with many runs stored: `python -m bench.desk [--runs N] [--kafka]`.

Times from the key that approves until the next run's page is painted, and the routes behind the
overview. The approved runs are real; the others are copies of two real ones, spread over a year.
Exits 1 on a missed goal.
"""

import argparse
import asyncio
import os
import shutil
import statistics
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import httpx
from playwright.sync_api import expect, sync_playwright

from alfred_gateway.accounts import Accounts, new_password
from alfred_gateway.logins import Logins
from alfred_shared.config.settings import Settings
from alfred_shared.storage.database import open_database
from bench.history import store_copies
from examples.invoices import make_invoice, text_pdf
from tools.agentdesk import EMBEDDED, build_web_app
from tools.infra import infra
from tools.processes import LOOPBACK, Process, exit_on_signals, free_port, listens
from tools.stack import ROOT, Shop, Stack

GOAL_MS = 150
APPROVALS = 20
READING_MS = 1000
ROUTES = (
    "/overview?step=day",
    "/overview?step=month",
    "/runs?outcome=duplicate&supplier_name=Supplier+7",
    "/learned",
)
PAGE = 'main img[src*="/pages/"]'
WATCH = """(selector) => {
  const before = document.querySelector(selector).src;
  const frame = () => new Promise(requestAnimationFrame);
  const watch = async ({ timeStamp }) => {
    let page;
    while (!(page = document.querySelector(selector))?.naturalWidth || page.src === before) {
      await frame();
    }
    await page.decode();
    await frame();
    window.shownAfter = performance.now() - timeStamp;
  };
  window.shownAfter = 0;
  addEventListener("keydown", watch, { once: true, capture: true });
}"""


async def add_user(settings: Settings, password: str) -> str:
    """Add the user `bench`, and return a token."""
    async with open_database(settings) as database:
        await Accounts(database).add("bench", password, ["admin"])
        return await Logins(database).issue("token", "bench", 3600)


def submit(http: httpx.Client, seed: int) -> Any:
    pdf = text_pdf(make_invoice(seed))
    document = http.post("/uploads?name=invoice.pdf", content=pdf).raise_for_status().json()
    asked = {"operation": "create_supplier_invoice", "documents": [document]}
    return http.post("/runs?wait=60", json=asked).raise_for_status().json()


def time_approvals(url: str, password: str) -> list[float]:
    """Return the milliseconds that each approval took to show the next page."""
    program = os.environ.get("ALFRED_TEST_CHROMIUM") or shutil.which("chromium")
    expect.set_options(timeout=30_000)
    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1440, "height": 900}, locale="en-GB")
        page.goto(f"{url}/inbox")
        page.get_by_label("Name").fill("bench")
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Sign in").click()
        page.locator(".list li a").first.click()
        for _ in range(APPROVALS):
            expect(page.locator(PAGE)).to_be_visible()
            expect(page.get_by_role("button", name="Approve")).to_be_enabled()
            page.wait_for_timeout(READING_MS)
            page.evaluate(WATCH, PAGE)
            page.keyboard.press("a")
            while not (shown := page.evaluate("window.shownAfter")):
                expect(page.get_by_role("button", name="Approve")).to_be_enabled()
            times.append(float(shown))
    return times


def serve(stack: ExitStack, folder: Path, *, kafka: bool) -> tuple[int, Settings]:
    """Start the shop and Alfred. Return the gateway's port, and settings for its database."""
    env = stack.enter_context(Shop(folder)).env | {"ALFRED_HOME": str(folder / "home")}
    if kafka:
        env |= stack.enter_context(infra(tuned=True)).env
        port = stack.enter_context(Stack(env, folder)).of("gateway")[0].port
    else:
        port, command = free_port(), [sys.executable, "-m", "alfred", "serve"]
        served = os.environ | EMBEDDED | env | {"ALFRED_PORT": str(port)}
        server = Process(command, folder / "serve.log", env=served, cwd=ROOT)
        server.start()
        stack.callback(server.stop)
        server.wait_until(lambda: listens(port))
    return port, Settings(home=folder / "home", database_url=env.get("ALFRED_DATABASE_URL"))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.desk", description=__doc__)
    parser.add_argument("--kafka", action="store_true", help="through a deployment")
    parser.add_argument("--runs", type=int, default=10_000, help="runs to store")
    options = parser.parse_args()
    exit_on_signals()
    build_web_app()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        port, settings = serve(stack, folder, kafka=options.kafka)
        url, password = f"http://{LOOPBACK}:{port}", new_password()
        auth = {"Authorization": f"Bearer {asyncio.run(add_user(settings, password))}"}
        http = stack.enter_context(httpx.Client(base_url=f"{url}/api", headers=auth, timeout=90))
        first, *waiting = (submit(http, seed) for seed in range(APPROVALS + 2))
        approval = {"type": "approve", "plan_hash": first["plan_hash"]}
        http.post(f"/runs/{first['request_id']}/decisions?wait=60", json=approval)
        asyncio.run(store_copies(settings, options.runs))

        print(f"{options.runs:,} runs stored")
        for route in ROUTES:
            took = (http.get(route).raise_for_status().elapsed.total_seconds() for _ in range(5))
            print(f"{'GET ' + route:<56}{statistics.median(took) * 1000:6.0f} ms")
        times = time_approvals(url, password)
        ended = [http.get(f"/runs/{run['request_id']}?wait=60").json() for run in waiting[1:]]
        if unbooked := [run["feedback"] for run in ended if run["status"] != "succeeded"]:
            raise SystemExit(f"An approved run was not booked: {unbooked[0]}")
    median = statistics.median(times)
    print(
        f"{'From an approval to the next page':<56}{median:6.0f} ms, at most {max(times):.0f}"
        f"  goal {GOAL_MS} ms: {'met' if median < GOAL_MS else 'MISSED'}"
    )
    return 0 if median < GOAL_MS else 1


if __name__ == "__main__":
    sys.exit(main())
