import json
import re
from dataclasses import replace

import pytest
from playwright.async_api import expect

from alfred_shared.config.settings import Settings
from alfred_shared.contracts.messages.base import Topic
from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.support.pages import button, shows

pytestmark = pytest.mark.browser

INVOICE = make_invoice(1, rows=3)
INTENT = "Record this supplier invoice"


@pytest.fixture
async def desk(shop, agentdesk):
    return await agentdesk()


async def book(user, invoice):
    document = await user.upload(f"invoice-{invoice.issued}.pdf", text_pdf(invoice))
    return await user.submit(intent=INTENT, documents=[document])


def ticket(subject):
    return {"operation": "create_ticket", "args": {"body": {"subject": subject}}}


def row(page, label):
    return page.locator(".rows li").filter(has=page.get_by_text(label, exact=True)).first


async def approve_by_key(page):
    await expect(page.get_by_role("button", name="Approve")).to_be_enabled()
    await page.keyboard.press("a")


async def test_an_upload_is_corrected_by_click_and_by_typing_then_booked(
    desk, visit, shop, screenshot
):
    page = await visit(desk, "ada")
    pdf = {"name": "invoice.pdf", "mimeType": "application/pdf", "buffer": text_pdf(INVOICE)}
    await page.locator("input[type=file]").set_input_files(pdf)
    await page.get_by_label("Message").fill(INTENT)
    await page.get_by_role("button", name="Send").click()
    await expect(page.get_by_role("link", name="Review")).to_be_visible()
    await screenshot(page, "upload")
    await page.get_by_role("button", name="Show all").click()
    await expect(page.locator(".value")).to_contain_text(
        [line.description for line in INVOICE.lines]
    )
    await page.get_by_role("link", name="Review").click()
    number = page.get_by_label("Invoice number")
    await expect(number).to_have_value(INVOICE.number)

    await page.locator(".paper").get_by_title("Invoice number", exact=True).click()
    await page.locator(".word").and_(page.get_by_title(INVOICE.order_number)).click()
    await screenshot(page, "picking")
    async with page.expect_request("**/decisions") as sent:
        await page.keyboard.press("Enter")
    source = (await sent.value).post_data_json["sources"]["/@fields/invoice_number"]
    assert (source["page"], source["text"]) == (1, INVOICE.order_number)
    await expect(number).to_have_value(INVOICE.order_number)

    await expect(page.get_by_role("button", name="Approve")).to_be_enabled()
    await page.get_by_role("button", name="Request").click()
    await page.get_by_role("button", name="Correct supplierName").click()
    await page.get_by_label("supplierName", exact=True).fill("Meyer & Söhne")
    await page.keyboard.press("Enter")
    await expect(row(page, "supplierName")).to_contain_text("Meyer & Söhne")
    await expect(page.get_by_role("button", name="Correct supplierName")).to_be_focused()
    assert shop.rows("supplier_invoices") == []

    await approve_by_key(page)
    await shows(page, "Succeeded")
    done = re.compile(r"^Done: Create supplier invoice\. It is record \S+ in \w+\.$")
    await expect(page.locator(".notice.good")).to_have_text(done)
    (booked,) = shop.rows("supplier_invoices")
    assert (booked["invoiceNumber"], booked["supplierName"], booked["amount"]) == (
        INVOICE.order_number,
        "Meyer & Söhne",
        float(INVOICE.total),
    )


async def test_a_document_without_a_word_leads_to_a_choice_of_operation(desk, visit):
    page = await visit(desk, "ada")
    xml = {"name": "invoice.xml", "mimeType": "text/xml", "buffer": cii_xml(INVOICE)}
    await page.locator("input[type=file]").set_input_files(xml)
    await page.get_by_role("button", name="Send").click()
    await page.get_by_role("button", name="create_supplier_invoice").click()
    await expect(row(page, "Invoice number")).to_contain_text(INVOICE.number)


async def test_an_approver_works_through_the_inbox_by_keyboard(desk, visit, shop):
    ada = await desk.user("ada")
    request = {"request_id": "erp/1", "operation": "create_ticket", "data": {"subject": "Kafka"}}
    await desk.context.bus.publish_raw(Topic.REQUESTS, None, json.dumps(request).encode(), {})
    for subject in ("Unwanted", "Wanted"):
        await ada.submit(**ticket(subject))
    page = await visit(desk, "eve", "approver", path="/inbox")
    await expect(page.locator(".list li")).to_have_count(3)

    await page.keyboard.press("j")
    await expect(row(page, "subject")).to_contain_text("Wanted")
    await approve_by_key(page)
    await expect(page.locator(".list li")).to_have_count(2)
    await expect(row(page, "subject")).to_contain_text("Unwanted")
    await page.keyboard.press("r")
    await page.keyboard.type("a bad idea")
    await page.keyboard.press("Enter")
    await expect(page.locator("main")).to_contain_text("Rejected by eve: a bad idea")
    await expect(page.locator(".list li")).to_have_count(1)
    await page.keyboard.press("j")
    await shows(page, "From Kafka topic")
    await approve_by_key(page)
    await expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    await shows(page, "Succeeded")
    assert [each["subject"] for each in shop.rows("tickets")[1:]] == ["Wanted", "Kafka"]


async def test_an_approval_is_for_the_plan_on_screen(desk, visit, shop):
    ada = await desk.user("ada")
    run = await ada.submit(**ticket("As seen"))
    page = await visit(desk, "eve", "approver")
    await page.route(re.compile("/api/events"), lambda route: route.abort())
    await page.goto(f"/inbox?run={run['request_id']}")
    await expect(row(page, "subject")).to_contain_text("As seen")
    await ada.decide(run, "answer", values={"/subject": "Swapped"})
    await approve_by_key(page)
    await expect(page.get_by_role("alert")).to_contain_text("not the one that you saw")
    await expect(row(page, "subject")).to_contain_text("Swapped")
    assert len(shop.rows("tickets")) == 1


async def test_a_question_is_answered_and_a_long_id_keeps_its_digits(desk, visit, screenshot):
    ada = await desk.user("ada")
    run = await ada.submit(operation="create_ticket", data={"orderId": 2**53 + 1})
    page = await visit(desk, "ada", path=f"/inbox?run={run['request_id']}")
    await page.get_by_role("textbox", name="Subject").fill("A late parcel")
    await screenshot(page, "question")
    await page.keyboard.press("Enter")
    await expect(row(page, "subject")).to_contain_text("A late parcel")
    await expect(row(page, "orderId")).to_contain_text(str(2**53 + 1))


async def test_findings_are_shown_beside_the_page_and_a_second_approver_is_awaited(
    shop, agentdesk, visit, tmp_path, screenshot
):
    rule = {"name": "large", "operations": ["create_supplier_invoice"], "second_approver_above": 1}
    profile = {
        "spec": str(shop.spec),
        "base_url": shop.url,
        "auth": {"type": "bearer", "secret": {"env": "SHOP_TOKEN"}},
        "operations": ["create_supplier_invoice"],
        "auto_approve": [rule],
        "company": INVOICE.buyer.name,
    }
    (tmp_path / "alfred.yaml").write_text(json.dumps({"apis": {"shop": profile}}))
    desk = await agentdesk(Settings(config=tmp_path / "alfred.yaml"))
    ada = await desk.user("ada")
    for seed in (2, 3, 5, 6):
        await book(ada, make_invoice(seed))
    run = await book(ada, replace(INVOICE, buyer=replace(INVOICE.buyer, name="Südwind Bau AG")))
    path = f"/runs?run={run['request_id']}"

    first = await visit(desk, "eve", "approver", path=path)
    await expect(first.get_by_role("alert")).to_contain_text("Südwind Bau AG")
    await expect(first.get_by_alt_text("Page 1")).to_have_js_property("naturalWidth", 1400)
    await first.get_by_label("Total", exact=True).hover()
    await expect(first.get_by_title("Total", exact=True)).to_have_attribute("data-lit", "true")
    await expect(first.get_by_role("button", name="Approve")).to_be_enabled()
    await screenshot(first, "agentdesk")
    await approve_by_key(first)
    await expect(first.locator("main")).to_contain_text("second approval")
    assert shop.rows("supplier_invoices") == []

    phone = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
    second = await visit(desk, "bob", "approver", path="/inbox", color_scheme="dark", **phone)
    await expect(second.locator(".list li")).to_have_count(5)
    await screenshot(second, "phone-inbox")
    await second.locator(".list li a").first.tap()
    await expect(second.get_by_role("alert")).to_be_visible()
    await screenshot(second, "phone-review")
    await button(second, "Document").tap()
    await expect(second.get_by_alt_text("Page 1")).to_have_js_property("naturalWidth", 1400)
    await screenshot(second, "phone-document")
    await second.get_by_role("button", name="Approve").tap()
    await shows(first, "Succeeded")
    assert len(shop.rows("supplier_invoices")) == 1


async def test_a_recipe_is_seen_through_a_choice_a_doubt_and_a_failure(
    books, api, agentdesk, visit, screenshot
):
    attach = {
        "name": "attach",
        "operation": "attachFile",
        "values": {"/@path/id": {"reply": "bill/id"}},
    }
    books.configure(
        lookups={"supplier": {"operation": "listContacts", "field": "seller_name"}},
        values={"createBill": {"/contactId": {"lookup": "supplier"}}},
        recipes={"book": {"calls": [{"name": "bill", "operation": "createBill"}, attach]}},
    )
    books.contacts += [{"id": id, "name": INVOICE.seller.name} for id in ("c1", "c2")]
    books.trouble["POST", "/bills"] = [api.reply(500)]
    books.trouble["PUT", "/bills/7/file"] = [api.reply(403, {"error": "quota"})]
    desk = await agentdesk(Settings(config=books.config))
    ada = await desk.user("ada")
    document = await ada.upload("invoice.xml", cii_xml(INVOICE))
    run = await ada.submit(operation="book", documents=[document])
    page = await visit(desk, "ada", path=f"/inbox?run={run['request_id']}")

    document = page.get_by_role("region", name="Document")
    await expect(document.locator("dd")).to_contain_text([INVOICE.seller.name, INVOICE.number])
    await screenshot(page, "choice")
    await document.get_by_role("button", name="XML").click()
    await expect(document.locator("pre")).to_contain_text("CrossIndustryInvoice")
    await page.get_by_role("button", name="c2").click()
    await expect(page.get_by_label("Supplier in the books")).to_have_value(re.compile("c2$"))
    await approve_by_key(page)
    await page.get_by_role("button", name="Settle").click()
    await page.get_by_label("What later calls need").fill('{"id": 7}')
    await screenshot(page, "settle")
    await page.get_by_role("button", name="It was written").click()
    await expect(page.get_by_role("button", name="Resume")).to_be_visible()
    await screenshot(page, "resume")
    await page.get_by_role("button", name="Resume").click()
    await shows(page, "Succeeded")
    assert (books.writes.count(("POST", "/bills")), list(books.files)) == (1, [7])


async def test_settling_asks_for_no_reply_that_no_later_call_needs(books, api, agentdesk, visit):
    attach = {"name": "attach", "operation": "attachFile", "values": {"/@path/id": {"value": 7}}}
    books.configure(
        values={"createBill": {"/contactId": {"value": "c1"}}},
        recipes={"book": {"calls": [{"name": "bill", "operation": "createBill"}, attach]}},
    )
    books.trouble["POST", "/bills"] = [api.reply(500)]
    desk = await agentdesk(Settings(config=books.config))
    run = await (await desk.user("ada")).book(cii_xml(INVOICE), "book")
    page = await visit(desk, "ada", path=f"/inbox?run={run['request_id']}")
    await approve_by_key(page)
    await page.get_by_role("button", name="Settle").click()
    await expect(page.get_by_role("dialog")).to_contain_text("Attach")
    await expect(page.get_by_label("What later calls need")).to_have_count(0)
