import asyncio
from urllib.parse import quote

import pytest

from alfred_shared.config.settings import Settings
from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.support.documents import zipped

TICKET = {"operation": "create_ticket", "args": {"body": {"subject": "Late parcel"}}}
REFUND = {"operation": "refund_order", "args": {"path": {"order_id": 1004}, "body": {}}}
INVOICE = make_invoice(1)


@pytest.fixture
async def desk(shop, agentdesk):
    return await agentdesk()


def code_of(reply):
    return reply.status_code, reply.json()["error"]["code"]


async def book(user, name, data):
    document = await user.upload(name, data)
    return await user.submit(operation="create_supplier_invoice", documents=[document])


async def test_a_write_waits_for_an_approval_of_its_own_plan(desk, shop):
    ada = await desk.user("ada")
    run = await ada.submit(**TICKET)
    assert (run["status"], len(shop.rows("tickets"))) == ("needs_approval", 1)
    assert code_of(await ada.decide(run, "approve", plan_hash="other")) == (409, "plan_changed")
    done = (await ada.decide(run, "approve")).json()
    assert (done["status"], shop.rows("tickets")[-1]["subject"]) == ("succeeded", "Late parcel")
    assert ("approved", "ada") in [(entry["event"], entry["by"]) for entry in done["audit"]]


async def test_a_submission_with_split_starts_a_run_of_the_users_for_each_document(desk):
    ada, other = await desk.user("ada"), make_invoice(2)
    post = await ada.upload("post.zip", zipped(cii_xml(INVOICE), text_pdf(other)))
    run = await ada.submit(operation="create_supplier_invoice", documents=[post], split=True)
    assert (run["fields"]["invoice_number"]["value"], run["status"]) == (
        INVOICE.number,
        "needs_approval",
    )
    (second,) = run["other_runs"]
    async with asyncio.timeout(30):
        while (found := (await ada.http.get(f"/api/runs/{second}")).json()).get("status") != run[
            "status"
        ]:
            await asyncio.sleep(0.05)
    assert (found["owner"], found["fields"]["invoice_number"]["value"]) == ("ada", other.number)
    assert (await ada.http.get(f"/api/runs/{second}/documents/0")).json()["pages"]


async def test_split_off_runs_count_against_the_users_limit(shop, agentdesk):
    ada = await (await agentdesk(Settings(user_runs_per_minute=2))).user("ada")
    post = await ada.upload("post.zip", zipped(*(cii_xml(make_invoice(n)) for n in range(4))))
    run = await ada.submit(operation="create_supplier_invoice", documents=[post], split=True)
    async with asyncio.timeout(30):
        for other in run["other_runs"]:
            while (await ada.http.get(f"/api/runs/{other}?wait=30")).is_error:
                await asyncio.sleep(0.05)
    assert code_of(await ada.http.post("/api/runs", json=TICKET)) == (429, "rate_limited")


async def test_a_run_is_cancelled_and_retried_over_http(desk):
    ada = await desk.user("ada")
    run = await ada.submit(**TICKET)
    assert code_of(await ada.decide(run, "retry")) == (409, "not_retryable")
    assert (await ada.decide(run, "cancel", reason="no")).json()["status"] == "cancelled"
    assert (await ada.decide(run, "retry")).json()["status"] == "needs_approval"
    assert (await ada.decide(run, "approve")).json()["status"] == "succeeded"
    assert code_of(await ada.decide(run, "cancel")) == (409, "too_late")


async def test_a_request_id_makes_submitting_idempotent_for_its_owner_alone(desk):
    ada, bob = await desk.user("ada"), await desk.user("bob")
    name = "erp/2027 #7/events?50%2F"
    first = await ada.submit(request_id=name, **TICKET)
    assert await ada.submit(request_id=name, **TICKET) == first
    assert await ada.ok("GET", f"/api/runs/{quote(name, safe='')}") == first
    assert await ada.submit(request_id=first["request_id"], **TICKET) == first
    reply = await ada.http.post("/api/runs", json={"request_id": name, "operation": "get_stats"})
    assert code_of(reply) == (409, "request_id_reused")
    for taken in (name, first["request_id"], "x" * 200):
        run = await bob.submit(request_id=taken, **TICKET)
        assert (run["owner"], run["request_id"][:5]) == ("bob", "@bob:")


async def test_a_user_cannot_take_a_producers_request_id(office, books):
    from types import SimpleNamespace

    from alfred_gateway.api.run_ids import run_id_for

    async with office() as o:
        caller = SimpleNamespace(actor=o.clerk, gateway=SimpleNamespace(run_client=o.client))
        await o.start(operation="listBills", request_id=await run_id_for(caller, "order-1"))
        request = b'{"request_id": "order-1", "operation": "listBills"}'
        await o.context.bus.publish_raw("alfred.requests", None, request, {})
        await o.context.bus.idle(30)
        assert await run_id_for(caller, "order-1") == "@clerk:order-1"
        produced = await o.client.result(o.clerk.but(roles=("admin",)), "order-1")
        assert (produced.status, produced.owner != "clerk") == ("succeeded", True)

        await o.start(operation="listBills", request_id="before-the-prefix")
        assert await run_id_for(caller, "before-the-prefix") == "before-the-prefix"


async def test_a_run_and_its_document_are_closed_to_others_without_the_role(desk, shop):
    ada, bob, eve = [
        await desk.user(*u) for u in (["ada"], ["bob", "finance"], ["eve", "approver"])
    ]
    run = await book(ada, "invoice.pdf", text_pdf(INVOICE))
    base = f"/api/runs/{run['request_id']}"
    parts = ["", "/file", "/pages/1", "/pages/1/words"]
    readable = [base, *(f"{base}/documents/0{part}" for part in parts)]
    for path in [*readable, f"{base}/events", f"{base}?wait=1"]:
        assert code_of(await bob.http.get(path)) == (404, "unknown_run"), path
    for kind, more in [("approve", {}), ("reject", {}), ("answer", {"values": {"/amount": 1}})]:
        assert code_of(await bob.decide(run, kind, **more)) == (404, "unknown_run")
    assert (await bob.ok("GET", "/api/runs"))["runs"] == []
    borrowed = await bob.http.post("/api/runs", json={"intent": "x", "documents": run["documents"]})
    assert code_of(borrowed) == (422, "unknown_upload")
    assert await ada.ok("GET", base) == run

    for path in readable:
        assert (await eve.http.get(path)).status_code == 200, path
    assert (await eve.decide(run, "approve")).json()["status"] == "succeeded"
    assert [row["invoiceNumber"] for row in shop.rows("supplier_invoices")] == [INVOICE.number]


async def test_a_refund_needs_the_role_to_ask_and_to_approve(desk, shop):
    ada, bob, eve = [
        await desk.user(*u) for u in (["ada"], ["bob", "finance"], ["eve", "approver"])
    ]
    assert (await ada.submit(**REFUND))["status"] in ("failed", "rejected")
    run = await bob.submit(**REFUND)
    assert code_of(await eve.decide(run, "approve")) == (403, "forbidden")
    assert shop.rows("refunds") == []
    assert (await bob.decide(run, "approve")).json()["status"] == "succeeded"


async def test_two_people_approving_at_once_cause_one_write(shop, database_settings, agentdesk):
    desk = await agentdesk(Settings(database_url=database_settings.database_url))
    people = [await desk.user(name, "approver") for name in ("ada", "bob")]
    run = await people[0].submit(**TICKET)
    replies = await asyncio.gather(*(person.decide(run, "approve") for person in people))
    assert sorted(reply.status_code for reply in replies) == [200, 409]
    assert len(shop.rows("tickets")) == 2


async def test_pages_of_runs_neither_skip_nor_repeat(desk):
    ada = await desk.user("ada")
    ids = [(await ada.submit(request_id=f"a:{n}", **TICKET))["request_id"] for n in range(5)]
    await ada.submit(operation="get_stats")
    seen, query = [], {"status": "needs_approval", "limit": 2}
    while True:
        page = await ada.ok("GET", "/api/runs", params=query)
        seen += [run["request_id"] for run in page["runs"]]
        if not page["next"]:
            break
        query["cursor"] = page["next"]
    assert seen == ids[::-1]


async def test_runs_are_filtered_by_supplier_and_date_and_exported(desk):
    ada, bob = await desk.user("ada"), await desk.user("bob")
    await book(ada, "a.pdf", text_pdf(INVOICE))
    await ada.submit(operation="get_stats")
    day = INVOICE.issued.isoformat()
    query = {"supplier": INVOICE.seller.name, "from": day, "to": day}
    (run,) = (await ada.ok("GET", "/api/runs", params=query))["runs"]
    assert (run["number"], run["date"]) == (INVOICE.number, day)
    _, row = (await ada.http.get("/api/runs.csv", params=query)).text.splitlines()
    assert row.startswith(day) and run["request_id"] in row
    assert len((await bob.http.get("/api/runs.csv")).text.splitlines()) == 1
    assert (await ada.http.get("/api/runs", params={"from": "31.12.2026"})).is_client_error


async def test_the_words_of_a_page_lie_where_the_values_were_read(desk):
    ada = await desk.user("ada")
    run = await book(ada, 'Rechnung "ä".pdf', text_pdf(INVOICE))
    base = f"/api/runs/{run['request_id']}/documents/0"
    source = run["fields"]["invoice_number"]["source"]
    words = await ada.ok("GET", f"{base}/pages/{source['page']}/words")
    boxes = [word["bbox"] for word in words if word["text"] == INVOICE.number]
    assert any(box == pytest.approx(source["bbox"], abs=4) for box in boxes)
    assert (await ada.http.get(f"{base}/pages/1")).content.startswith(b"\x89PNG")
    assert code_of(await ada.http.get(f"{base}/pages/0")) == (404, "unknown_page")
    download = await ada.http.get(f"{base}/file")
    assert download.headers["Content-Type"] == "application/octet-stream"
    assert download.headers["Content-Disposition"].endswith("Rechnung%20%22%C3%A4%22.pdf")


async def test_xml_is_shown_as_text_and_a_damaged_file_names_the_cause(desk):
    ada = await desk.user("ada")
    xml, broken = (
        await book(ada, "a.xml", cii_xml(INVOICE)),
        await book(ada, "b.pdf", b"%PDF-1.7 x"),
    )
    outline = await ada.ok("GET", f"/api/runs/{xml['request_id']}/documents/0")
    assert outline["pages"] == [] and INVOICE.number in outline["text"]
    reply = await ada.http.get(f"/api/runs/{broken['request_id']}/documents/0")
    assert code_of(reply) == (422, "document_corrupt")


async def test_a_preview_that_takes_too_long_is_ended_and_the_next_one_works():
    from alfred_gateway import previews
    from alfred_gateway.renderer import Renderer
    from alfred_shared.errors import Refused

    renderer = Renderer()
    renderer.pool.timeout = 0.001
    with pytest.raises(Refused, match="too much time"):
        await renderer.render(previews.picture, text_pdf(INVOICE), 1)
    renderer.pool.timeout = 20
    assert b"plain words" in await renderer.render(previews.outline, b"plain words", 0)
    renderer.pool.close()


async def test_without_an_operator_the_caller_is_told_that_the_request_is_stored(
    agentdesk, monkeypatch
):
    monkeypatch.setattr("alfred_gateway.api.runs.OPERATOR_SECONDS", 0.05)
    ada = await (await agentdesk(services=["gateway"])).user("ada")
    reply = await ada.http.post("/api/runs", json={"request_id": "r-17", "intent": "x"})
    assert code_of(reply) == (503, "operator_behind")
    assert "r-17" in reply.json()["error"]["message"]


async def test_a_run_knows_its_pdf_from_its_xml(desk):
    ada = await desk.user("ada")
    documents = [await ada.upload("a", cii_xml(INVOICE)), await ada.upload("b", text_pdf(INVOICE))]
    run = await ada.submit(operation="create_supplier_invoice", documents=documents)
    assert [each["media_type"] for each in run["documents"]] == [
        "application/xml",
        "application/pdf",
    ]
