"""Headless Chromium against the real gateway. ALFRED_TEST_SCREENSHOTS names a folder to fill."""

import os
import shutil
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
DESKTOP = {"viewport": {"width": 1440, "height": 900}}
PATIENCE_MS = 45_000


@pytest.fixture(scope="session")
def web_app():
    from tools.agentdesk import build_web_app

    build_web_app()


@pytest.fixture
async def visit(web_app):
    """`await visit(desk, name, *roles)` gives a page on which that user has signed in.

    The test fails if a page throws, breaks the content security policy or asks another server.
    """
    from playwright.async_api import async_playwright, expect

    from tests.support.gateway_fixtures import PASSWORD

    expect.set_options(timeout=PATIENCE_MS)
    found = next(filter(None, map(shutil.which, BROWSERS)), None)
    program = os.environ.get("ALFRED_TEST_CHROMIUM", found)
    assert program, "Install Chromium, or name it in ALFRED_TEST_CHROMIUM."
    faults = []

    async with async_playwright() as playwright, AsyncExitStack() as stack:
        browser = await playwright.chromium.launch(executable_path=program, args=QUIET)
        stack.push_async_callback(browser.close)

        async def signed_in(desk, name, *roles, path="/", **device):
            await desk.user(name, *roles)
            context = await browser.new_context(base_url=desk.url, **(DESKTOP | device))
            context.set_default_timeout(PATIENCE_MS)
            page = await context.new_page()
            page.on("pageerror", faults.append)
            page.on("request", lambda r: r.url.startswith(desk.url) or faults.append(r.url))
            page.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
            await page.goto(path)
            await page.get_by_label("Name").fill(name)
            await page.get_by_label("Password").fill(PASSWORD)
            await page.get_by_role("button", name="Sign in").click()
            await expect(page.get_by_role("navigation")).to_be_visible()
            return page

        yield signed_in
    assert faults == []


@pytest.fixture
def screenshot():
    async def take(page, name):
        if folder := os.environ.get("ALFRED_TEST_SCREENSHOTS"):
            await page.screenshot(path=Path(folder, f"{name}.png"), animations="disabled")

    return take
