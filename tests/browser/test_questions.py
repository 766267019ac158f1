"""Questions as forms: their controls, a suspected duplicate, and what a request leaves unused."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.async_api import expect

from alfred_shared.config.settings import Settings
from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.support.books_fixtures import BILL, SPEC
from tests.support.documents import zipped
from tests.support.pages import address, button, shows

pytestmark = pytest.mark.browser

INVOICE = make_invoice(1, rows=3)
CENTRES = ["Admin", "Fleet", "Kitchen", "Lab", "Sales", "Stores", "Workshop"]
ASKED = {
    "customer_id": {"type": "integer"},
    "startsOn": {"type": "string", "format": "date"},
    "fee": {"type": "number"},
    "urgent": {"type": "boolean"},
    "plan": {"enum": ["basic", "pro"]},
    "costCentre": {"enum": CENTRES},
}
NO_CURRENCY = """Thames Paper Ltd
12 Mill Lane, London N1 9GU, United Kingdom

Invoice
Bill to: Avon Tools Ltd, 4 Dock Road, Bristol BS1 6XN, United Kingdom
Invoice number: TP-2041
Invoice date: 14 March 2025
Total: 120.00
"""
TWO_DATES = """Supplier: Harbour Light Trading

Invoice number: 4711
Invoice date: 04/05/2025

Subtotal: 100.00
Tax: 19.00
Total: 119.00 CAD
"""


async def test_all_questions_are_one_form_for_the_keyboard(books, agentdesk, visit, screenshot):
    schema = {"type": "object", "required": [*ASKED], "properties": ASKED}
    books.spec.write_text(json.dumps(SPEC).replace(json.dumps(BILL), json.dumps(schema)))
    books.configure()
    desk = await agentdesk(Settings(config=books.config))
    ada = await desk.user("ada")
    run = await ada.submit(operation="createBill", data={"zork": "x"})
    page = await visit(desk, "ada", path=address(run))
    form, sent = page.get_by_role("form", name="Questions"), []
    page.on("request", lambda r: r.url.endswith("/decisions") and sent.append(r.post_data_json))
    await expect(form.get_by_label("Fee")).to_have_accessible_description("Fee is missing.")
    await expect(form).not_to_contain_text("/")
    await screenshot(page, "form")

    await form.get_by_label("It has no place").check()
    await form.get_by_label("Customer ID").fill("7")
    await form.get_by_label("Starts on").fill("2025-03-01")
    await form.get_by_label("Fee").fill("1,250")
    for key in ("Tab", "Space", "ArrowRight", "Tab", "Space", "Tab", *"shop", "Enter", "Enter"):
        await page.keyboard.press(key)
    await expect(form).to_contain_text("Fee is given as")
    await screenshot(page, "form-ambiguous")
    assert [len(each["values"]) for each in sent] == [7]
    await expect(form.get_by_label("Something else")).to_be_focused()
    await button(form, "1.25").click()

    await button(page, "Approve").dblclick()
    await shows(page, "Succeeded")
    await expect(page.get_by_role("alert")).to_have_count(0)
    assert [each["type"] for each in sent] == ["answer", "answer", "approve"]
    answers = [7, "2025-03-01", 1.25, False, "basic", "Workshop"]
    assert books.bills == [{"id": 1, **dict(zip(ASKED, answers, strict=True))}]

    await page.goto(address(await ada.submit(intent="List the bills, quux")))
    await expect(button(form, "Go on without it")).to_be_visible()
    await form.get_by_text("Choose another operation", exact=True).click()
    await screenshot(page, "words")
    await form.get_by_label("Operation").fill("createContact")
    await page.keyboard.press("Enter")
    await expect(form.get_by_label("Name")).to_be_visible()


async def test_documents_are_compared_split_off_and_asked_for_their_currency(
    books, agentdesk, visit, screenshot
):
    books.configure()
    desk = await agentdesk(Settings(config=books.config))
    ada, bob = await desk.user("ada"), await desk.user("bob")

    first = await ada.book(text_pdf(INVOICE), name="first.pdf")
    await ada.decide(first, "approve")
    earlier = replace(INVOICE, issued=INVOICE.issued - timedelta(days=30))
    page = await visit(desk, "ada", path=address(await ada.book(text_pdf(earlier), name="b.pdf")))
    await expect(page.locator(".comparison tr:has(mark) th")).to_have_text(["Date"])
    for name in ("This document", "The first document"):
        sheet = page.get_by_alt_text(f"{name}, sheet 1")
        await expect(sheet).to_have_js_property("naturalWidth", 1400)
    await screenshot(page, "suspect")
    await button(page, "Enlarge both").click()
    await expect(page.get_by_role("dialog").locator("figure img")).to_have_count(2)
    await screenshot(page, "suspect-enlarged")
    await page.keyboard.press("Escape")
    await button(page, "It is the same").click()
    await shows(page, "Duplicate")
    await screenshot(page, "duplicate")
    await page.get_by_role("link", name="Open the first run").click()
    await expect(page.get_by_role("region", name="Document", exact=True)).to_contain_text("first")

    await page.goto(address(await ada.book(NO_CURRENCY.encode(), name="uk.txt")))
    await expect(button(page, "Approve")).to_be_disabled()
    await page.get_by_role("form", name="Questions").get_by_label("Currency").fill("british")
    await screenshot(page, "currency")
    await page.keyboard.press("Enter")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("form", name="Questions")).to_have_count(0)
    await button(page, "Approve").click()
    await shows(page, "Succeeded")
    assert [bill["currency"] for bill in books.bills] == ["EUR", "GBP"]

    await page.goto(address(await ada.book(TWO_DATES.encode(), name="doubt.txt")) + "&view=request")
    await expect(button(page, "Approve")).to_be_enabled()
    await page.get_by_role("form", name="Questions").get_by_label("Invoice date").fill("2025-04-05")
    await expect(button(page, "Approve")).to_be_disabled()
    await screenshot(page, "doubt")
    await button(page, "Send answer").click()
    await button(page, "Approve").click()
    await shows(page, "Succeeded")
    assert books.bills[-1]["invoiceDate"] == "2025-04-05"

    two = zipped(*(cii_xml(make_invoice(seed)) for seed in (2, 3)))
    await page.goto(address(await ada.book(two, name="two.zip")))
    await expect(button(page, "Start a run for each")).to_be_visible()
    await screenshot(page, "several")
    await button(page, "Start a run for each").click()
    other = page.get_by_role("region", name="The other documents' runs").get_by_role("link")
    await expect(other).to_be_visible()
    await screenshot(page, "split")
    await other.click()
    await expect(page.get_by_role("region", name="Document", exact=True)).to_contain_text(
        make_invoice(3).number
    )

    repeat = await bob.book(text_pdf(INVOICE), name="again.pdf")
    page = await visit(desk, "bob", path=address(repeat))
    await expect(page.locator("main")).to_contain_text("The first run is a colleague's")
    await expect(page.get_by_role("link", name="Open the first run")).to_have_count(0)
    await screenshot(page, "colleague")
    hidden = await bob.http.get(f"/api/runs/{first['request_id']}")
    absent = await bob.http.get("/api/runs/none")
    assert "colleague" in hidden.text
    assert hidden.text.replace(first["request_id"], "none") == absent.text
