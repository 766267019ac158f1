"""No run is a dead end: each stop has its next step in the browser."""

import pytest
from playwright.async_api import expect

from alfred_shared.config.settings import Settings
from examples.invoices import cii_xml, make_invoice
from tests.support.pages import address, button, field, shows

pytestmark = pytest.mark.browser

FIRST, SECOND = make_invoice(1, rows=2), make_invoice(2, sender=1, rows=2)


async def test_a_wait_is_cancelled_and_retried_and_a_call_skipped(
    books, api, agentdesk, visit, screenshot
):
    values = {"/@path/id": {"reply": "bill/id"}}
    calls = [
        {"name": "bill", "operation": "createBill"},
        {"name": "attach", "operation": "attachFile", "values": values},
    ]
    rule = {"name": "large", "operations": ["book"], "second_approver_above": 1}
    books.configure(recipes={"book": {"calls": calls}}, auto_approve=[rule])
    books.trouble["PUT", "/bills/1/file"] = [api.reply(403, {"error": "quota"})]
    desk = await agentdesk(Settings(config=books.config))
    run = await (await desk.user("ada")).book(cii_xml(FIRST), "book")
    page = await visit(desk, "ada", path=address(run))

    await expect(page.locator(".approvers")).to_contain_text("approval of two people")
    await screenshot(page, "two-approvers")
    await button(page, "Approve").click()
    await expect(page.locator(".approvers")).to_contain_text("You have approved")
    await expect(button(page, "Approve")).to_be_disabled()
    api.stop()
    page = await visit(desk, "eve", "approver", path=address(run))
    await expect(page.locator(".approvers")).to_contain_text("ada has approved")
    await button(page, "Approve").click()

    await expect(page.locator("main")).to_contain_text("connection refused")
    await screenshot(page, "waiting")
    await button(page, "Cancel the run…").click()
    await page.keyboard.press("Enter")
    await shows(page, "Cancelled")
    api.start()
    await button(page, "Retry").click()
    await expect(button(page, "Skip this call")).to_be_visible()
    await screenshot(page, "half-written")
    await button(page, "Skip this call").click()
    await expect(page.locator(".notice.warn")).to_contain_text("“Attach” was skipped")
    await screenshot(page, "skipped")
    assert (len(books.bills), books.files) == (1, {})


async def test_a_duplicate_a_refusal_and_a_lost_write_are_corrected(
    books, api, agentdesk, visit, screenshot
):
    books.configure(
        lookups={"supplier": {"operation": "listContacts", "field": "seller_name"}},
        values={"createBill": {"/contactId": {"lookup": "supplier"}}},
    )
    books.contacts += [{"id": "c1", "name": "Weide AG"}, {"id": "c2", "name": "Zander KG"}]
    desk = await agentdesk(Settings(config=books.config))
    ada = await desk.user("ada")
    page = await visit(desk, "ada", path=address(await ada.book(cii_xml(FIRST))))

    async def correct(label, text):
        await field(page, label).fill(text)
        await page.keyboard.press("Enter")

    await page.get_by_role("form", name="Questions").get_by_role("combobox").fill("zand")
    await screenshot(page, "supplier")
    await page.keyboard.press("Enter")
    await page.keyboard.press("Enter")
    await button(page, "Approve").click()
    await shows(page, "Succeeded")

    books.trouble["POST", "/bills"] = [api.reply(422, {"error": "closed"}), api.reply(500)]
    await page.goto(address(await ada.book(cii_xml(SECOND))))
    await correct("Invoice number", FIRST.number)
    await button(page, "It is the same").click()
    await shows(page, "Duplicate")
    earlier = page.get_by_role("group", name="The first document")
    await expect(earlier.get_by_role("definition").first).to_have_text(FIRST.seller.name)
    await screenshot(page, "duplicate")
    await correct("Invoice number", "N-2")
    await button(page, "Approve").click()
    await shows(page, "Failed")
    await screenshot(page, "refused")
    await correct("Invoice date", "2025-02-01")
    await button(page, "Approve").click()
    await button(page, "Settle…").click()
    await button(page, "It was not written").click()
    await button(page, "Retry").click()
    await button(page, "It is not in the API: send it").click()
    await button(page, "Approve").click()
    await shows(page, "Succeeded")
    kept = {"contactId": "c2", "invoiceNumber": "N-2", "invoiceDate": "2025-02-01"}
    assert len(books.bills) == 2 and books.bills[1].items() >= kept.items()
