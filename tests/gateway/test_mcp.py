from base64 import b64encode
from urllib.parse import quote

import pytest

from alfred.compose import PIPELINE
from alfred_gateway.assistant.tools import Tools
from alfred_shared.config.settings import Settings
from examples.invoices import make_invoice, text_pdf
from tests.support.assistants import over_http, over_stdio
from tests.support.gateway_fixtures import Client

TICKET = {"operation": "create_ticket", "arguments": {"subject": "Late parcel"}}
BOOK = {"intent": "Record this supplier invoice", "request_id": "bill"}


@pytest.fixture
async def desk(shop, agentdesk):
    return await agentdesk()


async def approve(user, run):
    shown = await user.ok("GET", f"/api/runs/{quote(run['run'], safe='')}")
    return (await user.decide(shown, "approve")).json()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_five_short_tools_find_describe_and_call_an_operation(desk, mode):
    async with over_http(desk, await desk.user("ada"), mode=mode) as assistant:
        listed = await assistant.client.list_tools()
        names = [tool.name for tool in listed.tools]
        assert names == ["search", "describe", "call", "submit_document", "get_run"]
        assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) < 5000
        best = (await assistant.use("search", query="get order 1004"))["operations"][0]
        assert (best["name"], best["write"]) == ("get_order", False)
        described = await assistant.use("describe", operation="get_order")
        assert described["arguments_schema"]["required"] == ["order_id"]
        run = await assistant.use("call", operation="get_order", arguments={"order_id": 1004})
    assert (run["status"], run["calls"][0]["reply"]["id"]) == ("succeeded", 1004)


async def test_a_recipe_is_described_in_plain_text_with_its_fields(books, agentdesk):
    calls = [{"name": "bill", "operation": "createBill"}]
    books.configure(recipes={"book": {"description": "<p>Book a <b>bill</b></p>", "calls": calls}})
    desk = await agentdesk(Settings(config=books.config))
    async with over_http(desk, await desk.user("ada")) as assistant:
        described = await assistant.use("describe", operation="book")
        fields = described["arguments_schema"]["properties"]
        values = {"string": "Acme", "number": 5, "date": "2026-12-01"}
        given = {name: values[each.get("format", each["type"])] for name, each in fields.items()}
        given |= {"currency": "EUR"}
        run = await assistant.use("call", operation="book", arguments=given, request_id="b")
    assert described["description"] == "Changes data. Book a bill. Create a supplier bill"
    assert run["status"] == "needs_approval", (run, fields)


async def test_a_write_waits_for_a_person_and_a_retry_does_not_double_it(desk, shop):
    ada = await desk.user("ada")
    async with over_http(desk, ada) as assistant:
        assert "request_id" in (await assistant.refusal("call", **TICKET))["message"]
        run = await assistant.use("call", **TICKET, request_id="t1")
        assert (run["status"], len(shop.rows("tickets"))) == ("needs_approval", 1)
        audit = (await approve(ada, run))["audit"]
        assert (audit[0]["by"], audit[0]["detail"]) == ("ada", "through MCP")
        assert (await assistant.use("get_run", run="t1"))["status"] == "succeeded"
        assert (await assistant.use("call", **TICKET, request_id="t1"))["run"] == run["run"]
        other = TICKET | {"arguments": {"subject": "Other"}, "request_id": "t1"}
        assert (await assistant.refusal("call", **other))["code"] == "request_id_reused"
    assert len(shop.rows("tickets")) == 2


async def test_wrong_arguments_are_refused_and_leave_nothing_for_a_person(desk):
    ada = await desk.user("ada")
    async with over_http(desk, ada) as assistant:
        for arguments, word in (({}, "subject"), ({"subject": "x", "colour": 1}, "colour")):
            asked = {"operation": "create_ticket", "arguments": arguments, "request_id": word}
            refusal = await assistant.refusal("call", **asked)
            assert refusal["code"] == "invalid_arguments"
            assert word in refusal["message"]
        assert "yes" in (await assistant.refusal("call", **TICKET, yes=True))["message"]
        large = TICKET | {"arguments": {"subject": "x" * 2**18}}
        assert "256 KB" in (await assistant.refusal("call", **large))["message"]
        assert (await assistant.refusal("approve", run="x"))["code"] == "unknown_tool"
    assert (await ada.ok("GET", "/api/runs?status=needs_input"))["runs"] == []


async def test_a_write_that_a_person_completed_meanwhile_is_not_called_unsent(
    desk, shop, monkeypatch
):
    ada, cancel = await desk.user("ada"), Tools._cancel

    async def overtaken(tools, result):
        run = await ada.ok("GET", f"/api/runs/{quote(result.request_id, safe='')}")
        await ada.decide(run, "answer", values={"/subject": "Late parcel"})
        await approve(ada, {"run": result.request_id})
        return await cancel(tools, result)

    monkeypatch.setattr(Tools, "_cancel", overtaken)
    async with over_http(desk, ada) as assistant:
        run = await assistant.use("call", operation="create_ticket", request_id="t1")
    assert (run["status"], len(shop.rows("tickets"))) == ("succeeded", 2)


async def test_tokens_roles_and_limits_apply(shop, agentdesk):
    desk = await agentdesk(Settings(user_runs_per_minute=1))
    assert (await desk.http().post("/mcp", json={})).status_code == 401
    ada, bob = await desk.user("ada"), await desk.user("bob", "finance")
    refund = {"operation": "refund_order", "arguments": {"order_id": 1004}, "request_id": "r"}
    async with over_http(desk, ada) as adas, over_http(desk, bob) as bobs:
        for assistant, offered in ((adas, False), (bobs, True)):
            hits = (await assistant.use("search", query="refund an order"))["operations"]
            assert ("refund_order" in [hit["name"] for hit in hits]) == offered
        refusal = await adas.refusal("call", **refund)
        assert refusal["code"] == "unknown_tool"
        assert refusal["message"].startswith("There is no operation 'refund_order'")
        run = await bobs.use("call", **refund)
        assert (await adas.refusal("get_run", run=run["run"]))["code"] == "unknown_run"
        assert (await bobs.refusal("call", **TICKET, request_id="2"))["code"] == "rate_limited"


async def test_a_document_is_booked_once_whichever_way_it_comes(desk, shop):
    ada, pdf = await desk.user("ada"), text_pdf(make_invoice(1))
    async with over_http(desk, ada) as assistant:
        inline = {"name": "a.pdf", "base64": b64encode(pdf).decode()}
        run = await assistant.use("submit_document", **BOOK, files=[inline])
        assert (await approve(ada, run))["status"] == "succeeded"
        upload = {"sha256": (await ada.upload("b.pdf", pdf))["sha256"]}
        again = await assistant.use("submit_document", **BOOK | {"request_id": "2"}, files=[upload])
        assert again["status"] == "duplicate"
        local = await assistant.refusal("submit_document", **BOOK, files=[{"path": __file__}])
        assert local["code"] == "unreadable_file"
    assert len(shop.rows("supplier_invoices")) == 1


async def test_over_stdio_files_come_only_from_the_named_folder(desk, shop, tmp_path):
    ada, folder = await desk.user("ada"), tmp_path / "post"
    folder.mkdir()
    for path in (folder / "a.pdf", tmp_path / "private.pdf"):
        path.write_bytes(text_pdf(make_invoice(1)))
    (folder / "link.pdf").symlink_to(tmp_path / "private.pdf")
    async with over_stdio("--user", "ada", "--folder", folder) as assistant:
        for path in ("../private.pdf", "link.pdf", str(tmp_path / "private.pdf")):
            refusal = await assistant.refusal("submit_document", **BOOK, files=[{"path": path}])
            assert refusal["code"] == "unreadable_file"
        run = await assistant.use("submit_document", **BOOK, files=[{"path": "a.pdf"}])
        await approve(ada, run)
        assert (await assistant.use("get_run", run=run["run"]))["status"] == "succeeded"
        await desk.accounts.disable("ada")
        assert (await assistant.refusal("search"))["code"] == "unauthenticated"
    assert len(shop.rows("supplier_invoices")) == 1


async def test_a_gateway_on_kafka_asks_the_operator_about_operations(shop, deployment, agentdesk):
    await agentdesk(deployment.settings, PIPELINE)
    desk = await agentdesk(deployment.settings, ["gateway"])
    async with over_http(desk, await desk.user("ada")) as assistant:
        run = await assistant.use("call", operation="get_order", arguments={"order_id": 1004})
    assert run["calls"][0]["reply"]["id"] == 1004


async def test_an_assistants_token_cannot_approve_through_the_http_api(desk):
    await desk.user("ada")
    token = await desk.logins.issue("token", "ada", 60, mcp=True)
    holder = Client(desk.http(headers={"Authorization": f"Bearer {token}"}))
    async with over_http(desk, holder) as assistant:
        await assistant.use("call", **TICKET, request_id="t1")
    refused = await holder.decide({"request_id": "t1", "plan_hash": "any"}, "approve")
    assert (refused.status_code, refused.json()["error"]["code"]) == (403, "forbidden")
