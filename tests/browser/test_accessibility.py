"""axe-core finds nothing serious on any screen or dialog, in either theme."""

from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.async_api import expect

from alfred_shared.config.settings import Settings
from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.support.lined_books import with_lines
from tests.support.pages import address, button, field, send, shows
from tests.support.scripted_model import Fail, Say, calls
from tools.agentdesk import WEB

pytestmark = pytest.mark.browser

INVOICE = make_invoice(1, rows=2)
THEMES = ("dark", "light")
PHONE = {"width": 390, "height": 780}
SCAN = """async () => {
  // A colour in mid-transition is nobody's design.
  for (const each of document.getAnimations()) each.cancel();
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
  return violations.flatMap(({ id, nodes }) => nodes
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ html, failureSummary }) => `${id}: ${html.slice(0, 120)} ${failureSummary}`));
}"""


async def violations(page):
    if not await page.evaluate("'axe' in window"):
        await page.evaluate((WEB / "node_modules/axe-core/axe.min.js").read_text())
    return await page.evaluate(SCAN)


@pytest.fixture
def audit(screenshot):
    """`await audit(page, name, shown)` checks the page in both themes, once `shown` is visible."""
    found = {}

    async def check(page, name, shown):
        await expect(shown.filter(visible=True).first).to_be_visible()
        await expect(page.get_by_label("Loading")).to_have_count(0)
        for theme in THEMES:
            await page.emulate_media(color_scheme=theme)
            for violation in await violations(page):
                found.setdefault(violation, f"{name}, {theme}")
            await screenshot(page, f"axe-{name}-{theme}")

    yield check
    assert not found, "\n".join(f"{where}: {what}" for what, where in found.items())


async def audit_dialog(audit, page, name, opener):
    await opener
    await audit(page, name, page.get_by_role("dialog"))
    await page.keyboard.press("Escape")
    await expect(page.get_by_role("dialog")).to_have_count(0)


async def test_the_chat_the_account_and_the_sign_in(desk, visit, scripted_model, audit):
    answer = (
        "One is unpaid, see [the shop](https://shop.example):\n\n| Order |\n| --- |\n| `1008` |"
    )
    scripted_model.say(
        calls("search_orders", status="unpaid"),
        Say(answer, [("create_ticket", {"subject": "Order 1008 is unpaid"})]),
        Fail(400, "bad request"),
    )
    page = await visit(desk, "ada")
    await audit(page, "welcome", page.get_by_text("What shall I do for you?"))
    await send(page, "Open a ticket for what is unpaid")
    await expect(button(page, "Confirm")).to_be_enabled()
    await page.get_by_role("region", name="search_orders").locator("summary").click()
    await audit(page, "chat", page.locator("pre"))
    await button(page, "Confirm").click()
    await audit(page, "chat-error", button(page, "Retry"))
    await audit_dialog(audit, page, "delete-chat", button(page, "Delete chat").click())

    await page.get_by_role("link", name="Timeline").click()
    await page.locator("details.call summary").first.click()
    await audit(page, "timeline", page.locator("pre"))
    await expect(page.locator("main > .bar .badge, .list .badge")).to_have_text(["Broke off"] * 2)
    await audit_dialog(audit, page, "shortcuts", button(page, "Keys").click())
    await button(page, "Account").click()
    await page.get_by_text("Change password").click()
    await audit(page, "account", page.get_by_label("Current password"))
    await button(page, "Sign out").click()
    await page.get_by_label("Name").fill("ada")
    await page.get_by_label("Password").fill("not the password")
    await button(page, "Sign in").click()
    await audit(page, "sign-in", page.get_by_role("alert"))

    # The check can fail, and the two themes are two.
    backgrounds = set()
    for theme in THEMES:
        await page.emulate_media(color_scheme=theme)
        backgrounds.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    await page.evaluate("document.body.append(document.createElement('button'))")
    assert any(each.startswith("button-name") for each in await violations(page))


async def test_the_inbox_the_review_and_the_pages_round_them(books, api, agentdesk, visit, audit):
    books.contacts.append({"id": "c1", "name": INVOICE.seller.name})
    books.configure(**with_lines(books))
    desk = await agentdesk(Settings(config=books.config))
    ada = await desk.user("ada", "admin")
    await ada.book(text_pdf(INVOICE))
    asking = await ada.submit(operation="createBill", data={"zork": "x"})
    page = await visit(desk, "ada", path="/inbox")
    await audit(page, "inbox", page.locator(".list li"))
    file = {"name": "b.xml", "mimeType": "text/xml", "buffer": cii_xml(INVOICE)}
    adding = page.locator("input[type=file]").set_input_files(file)
    await audit_dialog(audit, page, "add-files", adding)

    await page.locator(".list li a").last.click()
    await field(page, "Total").fill("1.250")
    await field(page, "Account, line 1").fill("aufwand")
    await audit(page, "bill", page.get_by_role("option", name="Aufwand 1"))
    await button(page, "Discard").click()
    await audit_dialog(audit, page, "reject", button(page, "Reject").click())
    await button(page, "Request").click()
    await audit(page, "request", page.locator(".rows li"))
    await button(page, "Approve").click()
    await expect(page.locator(".approved")).to_contain_text("Succeeded")
    await page.wait_for_url(lambda url: asking["request_id"] in url)
    await audit(page, "questions", page.get_by_role("form", name="Questions"))

    earlier = replace(INVOICE, issued=INVOICE.issued - timedelta(days=30))
    await page.goto(address(await ada.book(text_pdf(earlier))))
    await audit(page, "duplicate", page.get_by_alt_text("The first document, sheet 1"))
    await audit_dialog(audit, page, "both-documents", button(page, "Enlarge both").click())
    books.trouble["POST", "/bills"] = [api.reply(500)]
    await button(page, "It is another invoice").click()
    await button(page, "Approve").click()
    await shows(page, "Outcome unknown")
    await audit(page, "runs", page.locator(".list li"))
    await audit_dialog(audit, page, "settle", button(page, "Settle…").click())

    desktop = page.viewport_size
    await page.set_viewport_size(PHONE)
    await audit(page, "phone", button(page, "Document"))
    await page.set_viewport_size(desktop)
    await page.get_by_role("link", name="Overview").click()
    await page.get_by_text("As a table").first.click()
    await audit(page, "overview", page.get_by_text("documents needed nobody"))
    await page.get_by_role("link", name="Learned").click()
    await audit(page, "learned", page.locator(".lessons li"))
    forget = page.locator(".lessons li").get_by_role("button").first
    await audit_dialog(audit, page, "forget", forget.click())
