"""The chat when something hangs, is lost or happens in another tab."""

import asyncio

import pytest
from playwright.async_api import expect

from examples.invoices import cii_xml, make_invoice
from tests.browser.test_chat import card
from tests.support.gateway_fixtures import PASSWORD
from tests.support.pages import button, send
from tests.support.scripted_model import Fail, Gate, Say, calls

pytestmark = pytest.mark.browser

PHONE = {"width": 390, "height": 780}


async def sign_in(page, name):
    await page.get_by_label("Name").fill(name)
    await page.get_by_label("Password").fill(PASSWORD)
    await button(page, "Sign in").click()
    await expect(page.get_by_role("navigation")).to_be_visible()


async def test_without_a_model_lists_answers_refunds_and_several_invoices(
    shop, agentdesk, visit, screenshot
):
    desk = await agentdesk()
    page = await visit(desk, "bob", "finance")
    await send(page, "List unpaid orders")
    await expect(page.get_by_role("cell", name="1,480.00")).to_be_visible()
    await expect(page.locator(".reply .notice")).to_have_count(0)
    await screenshot(page, "chat-table")

    await send(page, "Refund an order")
    await expect(page.locator(".answering")).to_be_visible()
    await screenshot(page, "chat-question")
    await send(page, "not 1004")
    await expect(page.locator(".questions")).to_contain_text("not a number")
    await send(page, "Order no. 1004")
    await expect(card(page, "refund_order")).to_contain_text("Needs approval")
    await expect(page.get_by_label("Message")).to_have_value("")
    await expect(card(page, "refund_order")).to_contain_text("all that is left to refund")
    await expect(page.locator(".asked")).to_have_count(2)
    await screenshot(page, "chat-refund")
    await button(page, "Set Amount").click()
    await page.get_by_role("textbox", name="Amount").fill("12.50")
    await page.keyboard.press("Enter")
    await expect(card(page, "refund_order")).not_to_contain_text("all that is left")
    await button(page, "Confirm").click()
    await expect(card(page, "refund_order")).to_contain_text("Succeeded")
    assert [(row["orderId"], row["amount"]) for row in shop.rows("refunds")] == [(1004, 12.5)]

    files = [
        {"name": f"{n}.xml", "mimeType": "text/xml", "buffer": cii_xml(make_invoice(n))}
        for n in range(1, 6)
    ]
    await page.locator("input[type=file]").set_input_files(files)
    await send(page, "Record these supplier invoices")
    await expect(button(page, "Confirm")).to_have_count(5)
    await button(page, "Confirm").last.click()
    await expect(card(page, "create_supplier_invoice").last).to_contain_text("Succeeded")
    await expect(page.get_by_role("heading", name="5.xml 5 of 5")).to_be_visible()
    await screenshot(page, "chat-five")
    booked = [row["invoiceNumber"] for row in shop.rows("supplier_invoices")]
    assert booked == [make_invoice(5).number]


async def test_a_german_chat_names_operations_columns_and_dates_in_german(shop, agentdesk, visit):
    page = await visit(await agentdesk(), "bob", "finance")
    await page.add_init_script("Object.defineProperty(navigator, 'languages', {value: ['de-DE']})")
    await page.set_extra_http_headers({"Accept-Language": "de-DE"})
    await page.reload()
    await expect(page.locator(".tools")).to_contain_text("Bestellung erstatten")

    async def say(text):
        await page.get_by_label("Nachricht").fill(text)
        await page.keyboard.press("Enter")

    await say("Zeige bezahlte Bestellungen")
    await expect(page.get_by_role("columnheader", name="Bestelldatum")).to_be_visible()
    await say("Zeige Bestellung 99")
    await expect(card(page, "get_order")).to_contain_text("Fehlgeschlagen")
    await expect(page.get_by_text("There is no order 99").filter(visible=True)).to_have_count(1)

    invoice = make_invoice(1)
    file = {"name": "a.xml", "mimeType": "text/xml", "buffer": cii_xml(invoice)}
    await page.locator("input[type=file]").set_input_files(file)
    await say("Eingangsrechnung buchen")
    booking = card(page, "create_supplier_invoice")
    await expect(booking).to_contain_text("Eingangsrechnung anlegen")
    await expect(booking).to_contain_text(f"{invoice.issued:%d.%m.%Y}")
    await page.get_by_role("link", name="Vorgänge").click()
    await expect(page.locator(".list")).to_contain_text("bob · Bestellung abrufen")


async def test_seven_replies_run_in_seven_tabs_and_one_is_stopped_and_retried(
    desk, visit, scripted_model, shop, screenshot
):
    gate = Gate()
    scripted_model.respond = lambda request: Say(["Thinking,", gate, " done."])
    page = await visit(desk, "ada")
    await page.clock.install()
    for count in range(1, 8):
        await send(page, f"Question {count}")
        await expect(page.get_by_text("Thinking,")).to_have_count(count)
    tabs = [await page.context.new_page() for _ in range(6)]
    for tab in tabs:
        await tab.goto(page.url)
        await expect(tab.get_by_text("Thinking,")).to_have_count(7)
    for tab in tabs[1:]:
        await tab.close()

    await page.bring_to_front()
    await page.clock.fast_forward(10_000)
    await expect(page.get_by_text("taking longer than usual")).to_have_count(7)
    await button(page, "Stop").last.click()
    await expect(page.get_by_text("Cancelled by ada")).to_be_visible()
    await screenshot(page, "chat-stopped")
    gate.open()
    # The retried run is over before its tab hears of it.
    await page.route("**/decisions", lambda r: r.continue_(url=f"{r.request.url}?wait=60"), times=1)
    await button(page, "Retry").click()
    for tab in (page, tabs[0]):
        await expect(tab.get_by_text("Thinking, done.")).to_have_count(7)

    scripted_model.say(calls("create_ticket", subject="Late"), Say("I op", finish_reason="length"))
    await send(page, "Open a ticket")
    await button(page, "Confirm").click()
    await expect(page.locator(".notice.warn")).to_contain_text("cut off")
    await expect(page.locator(".notice.good")).to_have_count(0)
    await screenshot(page, "chat-cut-off")
    await button(page, "Retry").click()
    await expect(page.get_by_text("Thinking, done.")).to_have_count(8)
    assert len(shop.rows("tickets")) == 2

    scripted_model.say(calls("refund_order", order_id=1004), "I have refunded it.")
    await send(page, "Refund order 1004")
    await expect(page.locator(".reply").last).to_contain_text("Nothing was changed")


async def test_a_draft_outlasts_a_visit_the_session_and_a_lost_reply(
    desk, visit, scripted_model, screenshot
):
    scripted_model.respond = lambda request: "Noted."
    page = await visit(desk, "ada")
    message = page.get_by_label("Message")
    await message.fill("Keep this")
    note = {"name": "note.txt", "mimeType": "text/plain", "buffer": b"A note"}
    await page.locator("input[type=file]").set_input_files(note)
    await page.get_by_role("link", name="Runs").click()
    await page.go_back()
    await desk.logins.revoke("ada")
    await page.dispatch_event("body", "visibilitychange")
    await sign_in(page, "ada")
    await expect(message).to_have_value("Keep this")
    await expect(page.locator(".composer .file")).to_contain_text("note.txt")

    is_back = asyncio.Event()

    async def lose_the_reply(route):
        if route.request.url.endswith("/api/messages"):
            await route.fetch()
        elif is_back.is_set() or "/api/uploads" in route.request.url:
            return await route.continue_()
        return await route.abort()

    await page.route("**/api/**", lose_the_reply)
    await button(page, "Send").click()
    await expect(page.locator(".composer")).to_contain_text("cannot be reached")
    is_back.set()
    await expect(page.locator(".composer")).to_contain_text("connection is back")
    await page.unroute("**/api/**")
    await button(page, "Send").click()
    await expect(page.get_by_text("Noted.")).to_be_visible()
    assert len((await (await desk.user("ada")).ok("GET", "/api/runs"))["runs"]) == 1

    await page.set_viewport_size(PHONE)
    for closer in (button(page, "Close the list"), page.get_by_role("link", name="Keep this")):
        await button(page, "Show chats").click()
        await screenshot(page, "phone-chats")
        await closer.click()
        await expect(message).to_be_visible()
    await button(page, "New chat").click()
    await button(page, "Show chats").click()
    await button(page, "Delete chat").click()
    await button(page, "Delete").click()
    await expect(page.get_by_text("Your chats will be kept here.")).to_be_visible()
    await page.go_back()
    await expect(page.get_by_text("What shall I do for you?")).to_be_visible()
    await expect(page).to_have_url("/chat")


async def test_a_second_tab_follows_a_new_password_and_a_new_user(desk, visit, scripted_model):
    scripted_model.respond = lambda request: "Noted."
    await desk.user("bob")
    first = await visit(desk, "ada")
    second = await first.context.new_page()
    await second.goto(desk.url)
    await button(second, "Account").click()
    await second.get_by_text("Change password").click()
    await second.get_by_label("Current password").fill(PASSWORD)
    for field in await second.get_by_label("new password").all():
        await field.fill("another long password")
    await button(second, "Save password").click()
    await expect(second.get_by_text("The password is changed")).to_be_visible()
    await send(first, "A private matter")
    await expect(first.get_by_text("Noted.")).to_be_visible()
    await (await desk.user("ada")).http.delete(f"/api/conversations/{first.url.split('/')[-1]}")
    await send(first, "A private matter in a chat that is gone")
    await expect(first.get_by_role("link", name="that is gone")).to_be_visible()
    await first.get_by_label("Message").fill("A private draft")

    await button(second, "Sign out").click()
    await expect(button(first, "Sign in")).to_be_visible()
    await sign_in(second, "bob")
    await expect(first.get_by_text("Your chats will be kept here.")).to_be_visible()
    await expect(first).to_have_url("/chat")
    await expect(first.get_by_label("Message")).to_have_value("")
    await expect(first.get_by_text("A private")).to_have_count(0)


async def test_the_timeline_of_a_reply_that_broke_off_after_a_write_says_so(
    desk, visit, scripted_model
):
    scripted_model.say(calls("create_ticket", subject="Late"), Fail(400, "bad request"))
    page = await visit(desk, "ada")
    await send(page, "Open a ticket")
    await button(page, "Confirm").click()
    await expect(page.locator(".reply")).to_contain_text("bad request")
    await page.get_by_role("link", name="Timeline").click()
    last = page.locator(".audit li").last
    await expect(last).to_contain_text("Broke off")
    await expect(last).to_contain_text("refused by the model")
