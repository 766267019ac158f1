"""What was typed outlasts a reload, and never reaches the browser's next user."""

import pytest
from playwright.async_api import expect

from alfred_shared.config.settings import Settings
from examples.invoices import text_pdf
from tests.browser.test_bill import INVOICE
from tests.browser.test_chat_faults import sign_in
from tests.support.lined_books import with_lines
from tests.support.pages import address, button, field, shows

pytestmark = pytest.mark.browser

STORED = "JSON.stringify([sessionStorage, localStorage])"


@pytest.fixture
async def desk(books, agentdesk):
    books.contacts.append({"id": "own", "name": INVOICE.seller.name})
    books.configure(**with_lines(books))
    return await agentdesk(Settings(config=books.config))


async def test_corrections_and_accounts_outlast_a_reload_and_a_copy_is_pointed_out(desk, visit):
    ada = await desk.user("ada")
    run, copy = [await ada.book(text_pdf(INVOICE)) for _ in range(2)]
    page = await visit(desk, "ada", path=address(run))
    await expect(page.get_by_text("This document seems to be here twice.")).to_be_visible()

    await field(page, "Description, line 2").fill("Tinte")
    await field(page, "Account, all lines").fill("aufwand 2")
    await page.get_by_role("option", name="Aufwand 2 4002").click()
    await button(page, "Remove, line 1").click()
    await button(page, "Add a line").click()
    await page.keyboard.type("Karton")
    await page.reload()
    await expect(field(page, "Description, line 1")).to_have_value("Tinte")
    await button(page, "Add a line").click()
    await expect(field(page, "Description, line 3")).to_have_value("Karton")
    await expect(field(page, "Description, line 4")).to_have_value("")
    await button(page, "Discard").click()
    await page.reload()
    await expect(field(page, "Description, line 1")).to_have_value("Papier")

    await field(page, "Account, all lines").fill("aufwand 2")
    await page.get_by_role("option", name="Aufwand 2 4002").click()
    for switch, lines in (("One line for each tax rate", 2), ("Use the lines as read", 3)):
        await button(page, switch).click()
        await expect(page.locator(".bill .codes")).to_have_count(lines)
        await expect(field(page, "Account, all lines")).to_have_value("Aufwand 2 · 4002")

    # A draft is void once someone else has changed the rows that it counts.
    await field(page, "Description, line 2").fill("Tinte")
    await page.goto("/overview")
    rows = [{"@row": 2}, {"@row": 0}, {"@row": 1}]
    run = (await ada.decide(run, "answer", values={"/@fields/line_items": rows})).json()
    await page.goto(address(run))
    await expect(field(page, "Description, line 2")).to_have_value("Papier")

    await ada.decide(run, "approve")
    await page.goto(address(copy))
    await expect(page.get_by_text("a copy of a document that is booked")).to_be_visible()
    await page.get_by_role("link", name="Open the other run").click()
    await shows(page, "Succeeded")
    await expect(page.get_by_role("link", name="Open the other run")).to_have_count(0)


async def test_drafts_are_for_the_one_who_typed_them(desk, visit):
    ada, _ = await desk.user("ada"), await desk.user("bob", "approver")
    bill = await ada.book(text_pdf(INVOICE))
    asking = await ada.submit(operation="createBill", data={"total": 5})
    page = await visit(desk, "ada")
    message = page.get_by_label("Message")
    answer = page.locator(".questions input[data-answer]").first
    drafts = {address(bill): field(page, "Invoice number"), address(asking): answer, "/": message}

    for path, entry in drafts.items():
        await page.goto(path)
        await entry.fill("Private")
    note = {"name": "note.txt", "mimeType": "text/plain", "buffer": b"A note"}
    await page.locator("input[type=file]").set_input_files(note)
    await desk.logins.revoke("ada")
    await page.reload()
    await sign_in(page, "ada")
    for path, entry in drafts.items():
        await page.goto(path)
        await expect(entry).to_have_value("Private")
    await expect(page.get_by_text("Attach again: note.txt")).to_be_visible()
    await page.locator("input[type=file]").set_input_files(note)
    await expect(page.get_by_text("Attach again")).to_have_count(0)

    await desk.logins.revoke("ada")
    await page.reload()
    async with page.expect_event("load"):
        await sign_in(page, "bob")
    for path, entry in drafts.items():
        await page.goto(path)
        await expect(entry).not_to_have_value("Private")
    assert "Private" not in await page.evaluate(STORED)

    await message.fill("Private")
    other = await page.context.new_page()
    await other.goto(desk.url)
    await button(other, "Account").click()
    await button(other, "Sign out").click()
    await expect(button(page, "Sign in")).to_be_visible()
    assert "Private" not in await page.evaluate(STORED)
