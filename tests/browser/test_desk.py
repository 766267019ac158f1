"""The pages round a review: a stack of files, the lists, the overview and what is learned."""

import asyncio
import csv
import re
import socket
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from playwright.async_api import expect

from alfred_shared.config.settings import Settings
from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.support.gateway_fixtures import PASSWORD
from tests.support.pages import button
from tools import agentdesk as launcher
from tools.processes import LOOPBACK, LaunchError

pytestmark = pytest.mark.browser

FIRM = "Öhlschläger & Söhne GmbH"
DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
async def desk(shop, agentdesk):
    return await agentdesk()


async def book(user, invoice, form=cii_xml, operation="create_supplier_invoice"):
    return await user.book(form(invoice), operation)


def from_firm(seed, **changes):
    invoice = make_invoice(seed, sender=0)
    return replace(invoice, seller=replace(invoice.seller, name=FIRM), **changes)


async def test_dropped_files_get_a_run_each_despite_a_lost_reply_and_the_rate_limit(
    desk, visit, screenshot
):
    ada, page = await desk.user("ada"), await visit(desk, "ada", path="/inbox")
    tries = []

    async def hinder(route):
        tries.append(route.request.post_data_json["request_id"])
        reply = await route.fetch()
        while len(tries) == 5 and reply.status != 429:
            reply = await route.fetch()  # Repeats use up the limit.
        await (route.abort() if len(tries) == 1 else route.fulfill(response=reply))

    await page.route("**/api/runs", hinder)
    invoices = [make_invoice(seed) for seed in range(1, 4)]
    files = [[f"{each.issued}.xml", cii_xml(each).decode()] for each in invoices]
    await page.evaluate(DROP, [["broken.pdf", "%PDF-1.7 torn"], *files, ["empty.pdf", ""]])
    await expect(page.get_by_role("dialog")).to_contain_text("Add 5 files")
    await screenshot(page, "add-files")
    await page.get_by_role("button", name="Start").click()
    await page.get_by_role("link", name="Overview").click()
    await page.get_by_role("link", name="Inbox").click()
    await expect(page.get_by_role("alert")).to_contain_text(["empty.pdf", "broken.pdfFailed"])
    await expect(page.get_by_text("Files started: 4 of 5")).to_be_visible()
    await expect(page.locator(".list li")).to_have_count(3)
    await screenshot(page, "stack")
    listed = (await ada.ok("GET", "/api/runs?status=needs_approval"))["runs"]
    assert sorted(run["number"] for run in listed) == sorted(each.number for each in invoices)
    assert (len(tries) >= 6, len(set(tries))) == (True, 4)


async def test_an_approval_opens_the_next_run_and_a_refusal_or_a_failure_stays_in_view(
    books, api, agentdesk, visit, screenshot
):
    books.configure()
    desk = await agentdesk(Settings(config=books.config))
    ada = await desk.user("ada")
    invoices = [make_invoice(seed, rows=2) for seed in (1, 2, 3, 5)]
    _, third, second, first = [await book(ada, each, text_pdf, "createBill") for each in invoices]
    page = await visit(desk, "ada", path="/inbox")
    strips, requests = page.locator(".approved"), []
    page.on("request", lambda request: requests.append(request.url))

    async def approve():
        await button(page, "Approve").click()

    held = asyncio.Queue()
    await page.route("**/decisions", held.put, times=1)
    async with page.expect_request_finished(lambda r: r.url.endswith(picture_of(second))):
        await page.locator(".list li a").first.click()
    await approve()
    await expect(page).to_have_url(re.compile(second["request_id"]))
    await expect(strips).to_contain_text(["Sending the approval"])
    await ada.decide(first, "answer", values={"/account": "4400"})
    await (await held.get()).continue_()
    await expect(strips).to_contain_text([re.compile("Not approved.*not the one that you saw")])

    books.trouble["POST", "/bills"] = [api.reply(422)]
    await approve()
    await expect(page).to_have_url(re.compile(third["request_id"]))
    await approve()
    await expect(strips).to_contain_text(["Succeeded", "Failed", "Not approved"])
    await screenshot(page, "approved")
    assert [asked.endswith(picture_of(second)) for asked in requests].count(True) == 1
    assert [bill["invoiceNumber"] for bill in books.bills] == [invoices[1].number]

    await page.get_by_role("link", name="Overview").click()
    await page.reload()
    await page.get_by_role("link", name="Inbox").click()
    alerts = strips.and_(page.get_by_role("alert"))
    await expect(alerts).to_contain_text([re.compile("422.*Failed"), "Not approved"])
    await alerts.first.get_by_role("button", name="Dismiss").click()
    await page.reload()
    await expect(alerts).to_have_text([re.compile("Not approved")])


def picture_of(run):
    return f"{run['request_id']}/documents/0/pages/1"


async def test_runs_read_as_bills_and_their_filters_outlast_a_reload_and_reach_the_export(
    desk, visit, screenshot
):
    ada = await desk.user("ada")
    wanted = from_firm(1, number="RE-815", issued=date(2026, 3, 4), days_to_pay=30)
    for invoice in (wanted, from_firm(2, issued=date(2025, 3, 4)), make_invoice(3)):
        await book(ada, invoice)
    page = await visit(desk, "ada", path="/runs")
    items = page.locator(".list li")
    await page.get_by_role("searchbox").fill("ÖHLSCHLÄGER")
    await expect(items).to_have_count(2)
    await page.get_by_label("Dated from").fill("2026-01-01")
    await expect(items).to_have_count(1)
    await page.get_by_role("searchbox").fill("öhlschläger re-815")
    await page.wait_for_url(re.compile("re-815"))
    await items.get_by_role("link").click()
    await page.get_by_role("button", name="Timeline").click()

    await page.reload()
    await expect(page.get_by_role("searchbox")).to_have_value("öhlschläger re-815")
    await expect(page.get_by_label("Dated from")).to_have_value("2026-01-01")
    await expect(page.get_by_role("button", name="Timeline", pressed=True)).to_be_visible()
    await expect(items).to_contain_text([f"{wanted.total:,}RE-815was due Apr 3, 2026"])
    await screenshot(page, "runs")
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Export CSV").click()
    lines = (await (await download.value).path()).read_text("utf-8-sig").splitlines()
    assert [(row["supplier"], row["number"]) for row in csv.DictReader(lines)] == [(FIRM, "RE-815")]


async def test_the_overview_leads_to_the_runs_and_a_layout_is_forgotten(desk, visit, screenshot):
    ada, today = await desk.user("ada"), datetime.now(UTC).date()
    await ada.decide(await book(ada, from_firm(1), text_pdf), "approve")
    await book(ada, from_firm(2, issued=today, days_to_pay=-3))
    page = await visit(desk, "eve", "approver", path="/overview")
    await expect(page.get_by_text("0 of 2 documents needed nobody")).to_be_visible()
    await expect(page.locator(".due").first).to_contain_text("was due")
    await screenshot(page, "overview")
    stop = page.get_by_role("listitem").filter(has_text="The dates are implausible")
    await stop.get_by_role("link", name=FIRM).click()
    await expect(page.locator(".list li")).to_contain_text([from_firm(2).number])
    await expect(page.locator(".list li")).to_have_count(1)

    await page.get_by_role("link", name="Learned").click()
    lessons = page.locator(".lessons li")
    await expect(lessons.filter(has_text="Bank account")).to_contain_text("Only an admin")
    await screenshot(page, "learned")
    await lessons.filter(has_text="Layout").get_by_role("button", name=f"Forget {FIRM}").click()
    await page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    await expect(lessons.filter(has_text="Layout")).to_have_count(0)
    await page.get_by_role("button", name="Forgotten").click()
    await expect(lessons).to_contain_text(["Forgotten by eve"])


async def test_a_new_password_is_typed_twice_and_the_wrong_one_is_named(shop, agentdesk, visit):
    page = await visit(await agentdesk(services=("gateway",)), "ada")
    await page.get_by_role("button", name="Account").click()
    await page.get_by_text("Change password").click()
    for current, repeated, said in (
        (PASSWORD, "a new long passwort", "The two new passwords differ."),
        ("not the password", "a new long password", "The current password is wrong."),
        (PASSWORD, "a new long password", "The password is changed"),
    ):
        await page.get_by_label("Current password").fill(current)
        await page.get_by_label("New password", exact=True).fill("a new long password")
        await page.get_by_label("Repeat the new password").fill(repeated)
        await page.get_by_role("button", name="Save password").click()
        await expect(page.get_by_role("dialog")).to_contain_text(said)


async def test_make_desk_prints_no_address_that_another_program_holds(monkeypatch, capsys):
    with socket.create_server((LOOPBACK, 0)) as other:
        taken = other.getsockname()[1]
        assert launcher._usable_port(taken) != taken
        # As if the other program had come between the look at the port and Alfred's start.
        monkeypatch.setattr(launcher, "_usable_port", lambda _: taken)
        monkeypatch.setattr(launcher, "exit_on_signals", lambda: None)
        with pytest.raises(LaunchError, match="cannot listen"):
            await asyncio.to_thread(launcher.main)
    assert "http://" not in capsys.readouterr().out
