import pytest
from playwright.async_api import expect

from tests.support.pages import send
from tests.support.scripted_model import Gate, Say, calls

pytestmark = pytest.mark.browser

QUESTION = "Which orders from last week are still unpaid? Open a support ticket for the largest."
UNPAID = """Three orders from last week are unpaid:

| Order | Customer | Total |
| --- | --- | --- |
| 1008 | Hotel Seeblick | **1,480.00 EUR** |
| 1005 | Café Morgenrot | 249.90 EUR |
| 1007 | Northwind Studio | 89.00 EUR |

I will open a ticket for the largest."""
MARKUP = "<img src=x onerror=document.title='run'><b>bold</b>"


def card(page, operation):
    return page.get_by_role("region", name=operation)


async def test_a_question_leads_to_a_search_a_confirmed_ticket_and_an_answer(
    desk, visit, scripted_model, shop, screenshot
):
    ticket = {"subject": "Order 1008 is unpaid", "orderId": 1008, "priority": "high"}
    scripted_model.say(
        calls("search_orders", status="unpaid"),
        Say(UNPAID, [("create_ticket", ticket)]),
        "I opened **ticket 2** for order 1008.",
    )
    page = await visit(desk, "ada")
    await screenshot(page, "welcome")
    await send(page, QUESTION)
    await expect(card(page, "create_ticket")).to_contain_text("Order 1008 is unpaid")
    await expect(page.get_by_role("cell", name="Hotel Seeblick")).to_be_visible()
    await expect(page.get_by_role("button", name="Confirm")).to_be_enabled()
    await screenshot(page, "confirm")
    assert len(shop.rows("tickets")) == 1

    await page.get_by_role("button", name="Confirm").click()
    await expect(page.get_by_text("I opened ticket 2 for order 1008.")).to_have_count(1)
    assert [row["orderId"] for row in shop.rows("tickets")] == [1003, 1008]
    await card(page, "search_orders").locator("summary").click()
    await expect(card(page, "search_orders").locator("pre")).to_contain_text(["unpaid", "1480"])
    await page.emulate_media(color_scheme="dark")
    await screenshot(page, "answer-dark")

    await page.get_by_role("link", name="Timeline").click()
    await expect(page.get_by_text("Approved by ada")).to_be_visible()
    await page.locator("details.call summary").first.click()
    await expect(page.get_by_role("figure", name="Prompt").first).to_contain_text(QUESTION)
    await screenshot(page, "timeline-dark")


async def test_a_reload_in_mid_stream_loses_and_repeats_nothing(desk, visit, scripted_model):
    gate = Gate()
    scripted_model.say(Say(["The first half,", gate, " and the second."]))
    page = await visit(desk, "ada")
    await send(page, "Tell me in two halves")
    await expect(page.locator(".reply .markdown")).to_have_text(["The first half,"])
    await page.reload()
    await expect(page.locator(".reply .markdown")).to_have_text(["The first half,"])
    gate.open()
    await expect(page.get_by_role("link", name="Timeline")).to_be_visible()
    await expect(page.locator(".reply .markdown")).to_have_text(["The first half, and the second."])
    assert scripted_model.count == 1


async def test_a_refund_rejected_on_a_phone_never_reaches_the_shop(
    desk, visit, scripted_model, shop, screenshot
):
    refund = {"order_id": 1004, "amount": 250, "reason": "Damaged in transit"}
    scripted_model.say(Say("Order 1004 is paid, so I can refund it.", [("refund_order", refund)]))
    phone = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
    page = await visit(desk, "bob", "finance", **phone)
    await send(page, "Refund 250 EUR of order 1004")
    await expect(card(page, "refund_order")).to_contain_text("Needs approval")
    await page.get_by_role("button", name="Correct Amount").tap()
    await page.get_by_role("textbox", name="Amount").fill("199.50")
    await screenshot(page, "phone-chat")
    await page.get_by_role("button", name="Save").tap()
    await expect(card(page, "refund_order").get_by_text("199.50", exact=True)).to_be_visible()
    assert await page.evaluate("document.documentElement.scrollWidth") == 390
    await page.get_by_role("button", name="Reject").tap()
    await expect(card(page, "refund_order")).to_contain_text("Rejected")
    await expect(page.get_by_role("button", name="Confirm")).to_have_count(0)
    assert shop.rows("refunds") == []


async def test_markup_stays_text_and_no_image_loads(desk, visit, scripted_model, shop):
    # The shop is another origin, so a request for the image would fail the test.
    answer = f"Said {MARKUP} ![chart]({shop.url}/x.png) [go](javascript:document.title='run')"
    scripted_model.say(calls("create_ticket", subject=MARKUP), answer)
    page = await visit(desk, "ada")
    await send(page, MARKUP)
    await page.get_by_role("button", name="Confirm").click()
    await expect(page.locator(".markdown")).to_have_text(f"Said {MARKUP} [image: chart] go")
    await card(page, "create_ticket").locator("summary").click()
    await expect(page.get_by_role("figure", name="Output")).to_contain_text(MARKUP)
    await expect(page.locator(".asked")).to_have_text(MARKUP)
    await expect(page.locator("img:not([src^='/assets/']), b, .markdown a")).to_have_count(0)

    ada = await desk.user("ada")
    document = await ada.upload("<b>a.xml", MARKUP.encode())
    run = await ada.submit(operation="create_supplier_invoice", documents=[document])
    await page.goto(f"/runs?run={run['request_id']}")
    await expect(page.get_by_role("region", name="Document").locator("pre")).to_have_text(MARKUP)
    await expect(page.locator("img:not([src^='/assets/']), b")).to_have_count(0)


async def test_the_step_cap_and_the_rate_limit_are_explained(
    shop, scripted_model, agentdesk, visit
):
    desk = await agentdesk(scripted_model.settings(chat_max_steps=2, user_runs_per_minute=1))
    scripted_model.respond = lambda request: calls("get_stats")
    page = await visit(desk, "ada")
    await send(page, "Go on for ever")
    await expect(page.locator(".reply")).to_contain_text("limit of 2 steps")
    await send(page, "And again")
    await expect(page.locator(".composer")).to_contain_text("limit of 1 requests a minute")
    await expect(page.get_by_label("Message")).to_have_value("And again")


async def test_signing_out_leaves_nothing_for_the_next_user(
    desk, visit, scripted_model, screenshot
):
    from tests.support.gateway_fixtures import PASSWORD

    scripted_model.say("Noted.")
    await desk.user("bob")
    page = await visit(desk, "ada")
    await send(page, "A private matter")
    await expect(page.get_by_text("Noted.")).to_be_visible()
    await page.get_by_role("button", name="Account").click()
    await screenshot(page, "account")
    await page.get_by_role("button", name="Sign out").click()
    await page.get_by_label("Name").fill("bob")
    await screenshot(page, "sign-in")
    await page.get_by_label("Password").fill(PASSWORD)
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("Your chats will be kept here.")).to_be_visible()
    await expect(page.get_by_text("A private matter")).to_have_count(0)
