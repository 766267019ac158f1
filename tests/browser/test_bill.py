"""The review of a document as a bill: its lines, its lists, its pages and its keys."""

import asyncio
import io
import re
from dataclasses import replace

import pytest
from PIL import Image
from playwright.async_api import expect

from alfred_shared.config.settings import Settings
from examples.invoices import make_invoice, scan, text_pdf
from tests.support.documents import sheet
from tests.support.invoice_variants import billed
from tests.support.lined_books import with_lines
from tests.support.pages import address, button, field

pytestmark = pytest.mark.browser

INVOICE = billed(("Papier", "20", 19), ("Toner", "80", 19), ("Fachbuch", "50", 7))
TYPED = {
    "Total": {
        "1.250,00": "1,250.00",
        "1,250.5": "1,250.50",
        "1 250,-": "1,250.00",
        "(12,5)": "-12.50",
        "EUR 1’250.00": "1,250.00",
        "1.250.000": "1,250,000.00",
        "1.250": "Which is meant?1,250.001.25",
        "1,25,0": "This is no number.",
    },
    "Invoice date": {
        "04.05.2026": "May 4, 2026",
        "4.5.26": "May 4, 2026",
        "04/05/2026": "Apr 5, 2026",
        "2026-05-04": "May 4, 2026",
        "4. März 2026": "Mar 4, 2026",
        "04-05-2026": "Which is meant?May 4, 2026Apr 5, 2026",
        "130526": "May 13, 2026",
        "04052026": "Which is meant?May 4, 2026Apr 5, 2026",
        "20260504": "May 4, 2026",
        "31.04.2026": "This is no date.",
    },
}


@pytest.fixture
async def desk(books, agentdesk):
    books.contacts += [{"id": f"s{n}", "name": f"Händler {n} KG"} for n in range(3000)]
    books.contacts.append({"id": "own", "name": INVOICE.seller.name})
    books.configure(**with_lines(books, accounts=2000))
    return await agentdesk(Settings(config=books.config))


async def saved(page, approve="Approve"):
    await page.keyboard.press("Enter")
    await expect(button(page, approve)).to_be_enabled()


async def test_a_german_bookkeeper_corrects_lines_lists_and_a_date(desk, visit, books, screenshot):
    ada = await desk.user("ada")
    path = address(await ada.book(text_pdf(INVOICE), name="rechnung.pdf"))
    page = await visit(desk, "ada")
    await page.add_init_script("Object.defineProperty(navigator, 'languages', {value: ['de-DE']})")
    await page.set_extra_http_headers({"Accept-Language": "de-DE"})
    await page.goto(path)
    bill, approve = page.locator(".bill"), "Freigeben"
    await expect(field(page, "Bruttobetrag")).to_have_value("172,50")
    await expect(bill).to_contain_text("Die Positionen ergeben den Nettobetrag.")

    await page.keyboard.press("d")
    await page.keyboard.type("04.05.2026")
    await saved(page, approve)
    await expect(field(page, "Rechnungsdatum")).to_be_focused()

    await field(page, "Sachkonto, Position 3").fill("Bücher")
    await page.keyboard.press("Enter")
    await expect(bill).to_contain_text("Das steht nicht in der Liste.")
    await field(page, "Sachkonto, Position 3").fill("aufwand 1999")
    await screenshot(page, "bill-account")
    await page.keyboard.press("Enter")
    await field(page, "Lieferant in der Buchhaltung").fill("handler 2999")
    await page.get_by_role("option", name="Händler 2999 KG").click()
    await button(page, "Entfernen, Position 1").click()
    await expect(bill).to_contain_text("ergeben 130,00. Differenz zum Nettobetrag: 20,00.")
    await expect(button(page, approve)).to_have_count(0)
    await button(page, "Position hinzufügen").click()
    for text in ("Montage", "1", "1.250,00", "19"):
        await page.keyboard.type(text)
        await page.keyboard.press("Tab")
    for label, text in (("Netto", "1.380"), ("Steuer", "256,20"), ("Brutto", "1.636,20")):
        await field(page, f"{label}betrag").fill(text)
    await page.keyboard.press("Enter")
    await expect(field(page, "Nettobetrag")).to_be_focused()
    await screenshot(page, "bill-draft")
    await button(page, "1.380,00").click()
    await expect(bill).to_contain_text("Netto und Steuer ergeben den Bruttobetrag.")
    await expect(bill).to_contain_text("Die Positionen ergeben den Nettobetrag.")
    await saved(page, approve)
    every_line = field(page, "Sachkonto, alle Positionen")
    await expect(every_line).to_have_attribute("placeholder", "Je Position verschieden")
    cells = bill.locator(".wide .value")
    origins = [await cell.get_attribute("data-origin") for cell in await cells.all()]
    assert origins[:3] == ["layout", "layout", "person"]

    await button(page, approve).click()
    await expect(field(page, "Bruttobetrag")).not_to_be_editable()
    await button(page, "Verlauf").click()
    changes = page.locator(".changes li")
    await expect(changes.first).to_have_text(
        f"Rechnungsdatum: {INVOICE.issued:%d.%m.%Y} → 04.05.2026"
    )
    await expect(changes.filter(has_text="Papier")).to_contain_text("20,00 → leer")
    await expect(page.locator(".call.succeeded")).to_be_visible()
    await screenshot(page, "bill-timeline")
    (booked,) = books.bills
    assert (booked["invoiceDate"], booked["total"]) == ("2026-05-04", 1636.2)
    assert booked["contactId"] == "s2999"
    assert [
        (each["description"], each["netAmount"], each["account"]) for each in booked["lines"]
    ] == [
        ("Toner", 80, "4000"),
        ("Fachbuch", 50, "5999"),
        ("Montage", 1250, "4000"),
    ]


async def test_spellings_pages_and_scans(desk, visit, screenshot):
    ada = await desk.user("ada")
    long = replace(make_invoice(2, sender=0, rows=45), seller=INVOICE.seller)
    page = await visit(desk, "ada", path=address(await ada.book(text_pdf(long), name="long.pdf")))
    for label, spellings in TYPED.items():
        for text, understood in spellings.items():
            await field(page, label).fill(text)
            reading = page.locator(".field:focus-within .reading")
            await expect(reading).to_have_text(re.compile(f"^(= )?{re.escape(understood)}$"))
    await button(page, "Discard").click()

    # The boxes of a long table come after the pointer.
    pointed = asyncio.Event()

    async def hold_back(route):
        await pointed.wait()
        await route.continue_()

    await page.route("**/cells", hold_back, times=1)
    await page.reload()
    await field(page, "Amount, line 45").hover()
    pointed.set()
    await expect(page.get_by_alt_text("Page 2")).to_be_visible()
    await expect(page.locator(".mark[data-lit=true]")).to_have_attribute("title", "Amount, line 45")
    await screenshot(page, "bill-page-2")
    await field(page, "Account, line 1").focus()
    await expect(page.get_by_alt_text("Page 1")).to_be_visible()
    await expect(page.locator(".mark[data-lit=true]")).to_have_attribute(
        "title", "Line items, line 1"
    )
    await field(page, "Account, line 44").focus()
    await page.get_by_title("Quantity, line 44").click()
    await expect(field(page, "Quantity, line 44")).to_be_focused()

    await button(page, "One line for each tax rate").click()
    await expect(field(page, "Amount, line 1")).to_have_value(f"{long.net:,}")
    await button(page, "Request").click()
    await expect(page.locator(".rows li", has_text="netAmount")).to_have_count(1)
    await expect(page.locator(".plan")).to_have_js_property("scrollTop", 0)

    sideways = io.BytesIO()
    Image.open(io.BytesIO(scan(INVOICE))).rotate(90, expand=True).save(sideways, "JPEG")
    await page.goto(address(await ada.book(sideways.getvalue(), name="scan.jpg")))
    paper = page.locator(".paper")
    await expect(paper).to_have_css("rotate", "90deg")
    await expect(page.get_by_title("Amount, line 2")).to_be_visible()
    await screenshot(page, "bill-scan")
    width = (await paper.bounding_box())["width"]
    await button(page, "Zoom in").click()
    assert (await paper.bounding_box())["width"] == pytest.approx(1.5 * width, rel=0.05)
    await button(page, "Rotate the page").click()
    await expect(paper).to_have_css("rotate", "180deg")
    await field(page, "Invoice number").click()
    await paper.get_by_title("Toner", exact=True).click()
    async with page.expect_request("**/decisions") as sent:
        await saved(page)
    source = (await sent.value).post_data_json["sources"]["/@fields/invoice_number"]
    assert (source["page"], source["text"]) == (1, "Toner")
    await expect(field(page, "Invoice number")).to_have_value("Toner")


async def test_a_doubt_leads_to_the_one_input_and_typing_after_a_zoom_approves_nothing(
    desk, visit, books
):
    ada = await desk.user("ada")
    head = (INVOICE.seller.name, "Invoice number: 771", "Invoice date: 2026-05-04")
    dollars = sheet(*head, "Net $100.00", "Tax $20.00", "Total $120.00")
    page = await visit(desk, "ada", path=address(await ada.book(dollars, name="dollars.pdf")))
    await expect(page.locator("main h2")).to_contain_text("· 771")
    await expect(button(page, "Approve")).to_be_enabled()
    await expect(page.locator(".questions")).to_have_count(0)
    await page.locator(".doubts").get_by_role("button", name="Currency").click()
    await expect(field(page, "Currency")).to_be_focused()

    await button(page, "Zoom in").click()
    await page.get_by_alt_text("Page 1").click(position={"x": 5, "y": 5})
    await page.keyboard.type("aud")
    await expect(field(page, "Currency")).to_have_value("aud")
    assert books.bills == []
