import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfred_operator.planning.arguments import Signature
from alfred_shared.contracts.calls import Args
from alfred_shared.contracts.fields import Document
from alfred_shared.contracts.messages.commands import TakeTurn
from tests.catalog.specs import TEXT, obj, save
from tests.planning.ledger import BOOKING, CLERK, IDS, LEDGER, ME
from tests.support.scripted_model import Gate, Say, calls

BILL = Document(name="bill.pdf", sha256="0" * 64, size=1)


def turn(actor=ME, said="Hello", **more):
    first = {"transcript": "", "new": ({"role": "user", "content": said},)}
    return TakeTurn(**IDS, actor=actor, **(first | more))


def offered(request):
    return {tool["function"]["name"]: tool["function"] for tool in request["tools"]}


@pytest.mark.parametrize(
    ("proposed", "args"),
    [
        (calls("listBills", status=None, page_size="5"), Args(query={"page[size]": "5"})),
        (calls("updateBill", path_id="1", id="2"), Args(path={"id": "1"}, body={"id": "2"})),
        (calls("createContact"), Args(body={})),
    ],
)
async def test_flat_arguments_go_back_to_their_parts(open_planner, scripted_model, proposed, args):
    scripted_model.say(proposed)
    planner, _ = await open_planner(scripted_model, erp={})
    (call,) = (await planner.take_turn(turn())).tool_calls
    assert (call.route.name, call.args, call.error) == (call.name, args, None)


NAMES = st.sets(st.sampled_from(["id", "body", "query_id", "a b", "a-b", "$", "from_document"]))


@given(NAMES, NAMES, NAMES)
def test_no_value_is_lost_or_swapped_however_names_collide(path, query, body):
    parts = {"path": path, "query": query, "body": body}
    schemas = {p: obj(**{n: {"const": f"{p}:{n}"} for n in names}) for p, names in parts.items()}
    signature = Signature(schemas, body_optional=False, has_documents=False)
    args = signature.args({k: v["const"] for k, v in signature.schema["properties"].items()})
    assert args == Args(**{p: {n: f"{p}:{n}" for n in names} for p, names in parts.items()})


def test_a_model_is_not_shown_what_only_a_reply_holds():
    stored = obj(serial={**TEXT, "readOnly": True}, name=TEXT)
    schemas = {"body": obj(serial={**TEXT, "readOnly": True}, rows={"items": stored})}
    shown = Signature(schemas, body_optional=False, has_documents=False).schema["properties"]
    assert shown == {"rows": {"items": obj(name=TEXT)}}


def test_a_body_that_is_no_plain_object_is_one_argument():
    schemas = {"body": {"type": "array", "items": TEXT}, "query": obj(body=TEXT)}
    signature = Signature(schemas, body_optional=False, has_documents=False)
    args = signature.args({"body": ["a"], "query_body": "b"})
    assert args == Args(body=["a"], query={"body": "b"})


@pytest.mark.parametrize(
    ("proposed", "code"),
    [
        (calls("deleteBill", id="1"), "unknown_tool"),
        (calls("invented"), "unknown_tool"),
        (Say(calls=[("createBill", "{not json")]), "invalid_arguments"),
        (calls("createBill", colour="red"), "invalid_arguments"),
        (calls("createBill", from_document=True), "invalid_arguments"),
    ],
)
async def test_a_forbidden_or_malformed_call_has_no_route(
    open_planner, scripted_model, proposed, code
):
    scripted_model.say(proposed)
    planner, _ = await open_planner(scripted_model, erp=BOOKING)
    (call,) = (await planner.take_turn(turn(CLERK))).tool_calls
    assert (call.route, call.error.code) == (None, code)
    assert set(offered(scripted_model.requests[0])) == {"book", "createBill"}


@pytest.mark.parametrize("proposed", [calls("createBill", from_document=True), calls("book")])
async def test_documents_can_supply_a_calls_values(open_planner, scripted_model, proposed):
    scripted_model.say(proposed)
    planner, _ = await open_planner(scripted_model, erp=BOOKING)
    (call,) = (await planner.take_turn(turn(documents=(BILL,)))).tool_calls
    assert call.args is None
    assert "invoice_number" in [field.name for field in call.route.wanted]
    assert "bill.pdf" in scripted_model.requests[0]["messages"][0]["content"]


async def test_the_assistants_message_survives_a_restart_whole(open_planner, each_scripted_model):
    model = each_scripted_model
    model.say(calls("listBills"), "None are open.")
    first = await (await open_planner(model, erp={}))[0].take_turn(turn())
    reply = {"role": "tool", "tool_call_id": first.tool_calls[0].id, "content": "[]"}
    restarted, _ = await open_planner(model, erp={})
    second = await restarted.take_turn(turn(transcript=first.transcript, new=(reply,)))
    assert (second.text, second.tool_calls, model.refusals) == ("None are open.", (), [])
    messages = model.requests[1]["messages"]
    assert [message["role"] for message in messages] == ["system", "user", "assistant", "tool"]
    assert ("signature-of" in json.dumps(messages)) == (model.dialect == "gemini")


async def test_text_is_passed_on_while_the_model_still_speaks(open_planner, scripted_model):
    gate = Gate()
    scripted_model.say(Say(["One two ", gate, "three."]))
    planner, context = await open_planner(scripted_model, erp={})
    taking = asyncio.create_task(planner.take_turn(turn(turn=3)))
    while not (context.bus and context.bus[-1].text == "One two ") and not taking.done():
        await asyncio.sleep(0.01)
    assert (context.bus[-1].stage, context.bus[-1].turn, taking.done()) == ("text", 3, False)
    gate.open()
    assert (await taking).text == "One two three."


async def test_the_same_name_in_two_apis_makes_two_tools(open_planner, scripted_model):
    scripted_model.respond = lambda request: Say(calls=[(name, {}) for name in offered(request)])
    only = {"operations": ["listBills"]}
    planner, _ = await open_planner(scripted_model, a=only, b=only)
    assert [call.route.api for call in (await planner.take_turn(turn())).tool_calls] == ["a", "b"]


@pytest.fixture
def large(tmp_path):
    paths = {f"/parcels{n}": {"get": {"summary": f"Track parcel {n}"}} for n in range(600)}
    return {"spec": save(tmp_path, {**LEDGER, "paths": paths | LEDGER["paths"]})}


async def test_a_large_catalog_is_searched_inside_the_turn(open_planner, scripted_model, large):
    scripted_model.say(calls("search_catalog", query="list contacts"), calls("listContacts"))
    planner, _ = await open_planner(scripted_model, erp=large)
    taken = await planner.take_turn(turn(said="Track parcel"))
    before, after = map(offered, scripted_model.requests)
    assert "listContacts" in after.keys() - before.keys()
    assert len(after) <= 33
    assert ([call.route.name for call in taken.tool_calls], len(taken.model_calls)) == (
        ["listContacts"],
        2,
    )


async def test_searching_is_bounded(open_planner, scripted_model, large):
    scripted_model.respond = lambda request: calls("search_catalog", query="parcel")
    planner, _ = await open_planner(scripted_model, erp=large)
    (call,) = (await planner.take_turn(turn())).tool_calls
    assert (call.error.code, scripted_model.count) == ("unknown_tool", 4)
