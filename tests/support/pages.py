"""Finds and operates the parts of an AgentDesk page."""

from urllib.parse import quote

from playwright.async_api import expect


def address(run):
    return f"/runs?run={quote(run['request_id'])}"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def field(page, label):
    return page.locator(".bill").get_by_label(label, exact=True)


async def shows(page, status):
    await expect(page.locator("main > .bar")).to_contain_text(status)


async def send(page, text):
    await page.get_by_label("Message").fill(text)
    await page.keyboard.press("Enter")
