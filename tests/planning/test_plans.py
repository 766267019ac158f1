import asyncio
import json
import os

import pytest

from alfred_shared.config.profiles import Profile
from alfred_shared.contracts.messages.commands import PlanStep
from alfred_shared.errors import Refused, UsageError
from alfred_shared.storage.memories import intent_key
from alfred_shared.storage.tables.operator import memories
from tests.catalog.specs import accepts, save
from tests.planning.ledger import BOOKING, CLERK, IDS, LEDGER, ME
from tests.support.scripted_model import calls


def step(actor=ME, **more):
    return PlanStep(**IDS, actor=actor, **more)


async def schema_of(context, call, part):
    return json.loads(await context.blobs.get("schemas", call.schemas[part]))


async def test_a_recipes_route_has_its_calls_helpers_and_fields(open_planner):
    planner, _ = await open_planner(erp=BOOKING)
    route = (await planner.plan(step(CLERK, operation="book", has_documents=True))).route
    assert [(call.name, call.write, call.file) for call in route.calls] == [
        ("bill", True, None),
        ("pdf", True, "/f"),
    ]
    assert {name: call.write for name, call in route.helpers.items()} == {
        "listContacts": False,
        "createContact": True,
        "listBills": False,
    }
    wanted = {field.name for field in route.wanted}
    assert {"seller_name", "reference_code", "site", "line_items", "adjustments"} <= wanted
    assert route.base_url == "https://ledger.test"


async def test_what_the_executor_supplies_is_in_no_schema(open_planner):
    profile = {
        "base_url": "http://own.test",
        "parameters": {"header": {"x-tenant": "t"}},
        "auth": {"type": "api_key", "parameter": "X-Key", "secret": {"env": "KEY"}},
        "values": {"createBill": {"/scan/content": {"document": "content"}}},
    }
    planner, context = await open_planner(erp=profile)
    route = (await planner.plan(step(operation="createBill"))).route
    assert list((await schema_of(context, route.calls[0], "header"))["properties"]) == ["X-Note"]
    body = await schema_of(context, route.calls[0], "body")
    assert accepts(body, {"invoiceNumber": "1", "totalAmount": 1, "scan": {}})
    assert route.base_url == "http://own.test"


async def test_a_policy_can_make_a_get_a_write(open_planner):
    planner, _ = await open_planner(erp={"operations": {"listBills": {"write": True}}})
    assert (await planner.plan(step(operation="listBills"))).route.calls[0].write


@pytest.mark.parametrize(
    ("asked", "code"),
    [
        (step(api="nope", operation="book"), "unknown_api"),
        (step(api="erp", operation="nope"), "unknown_operation"),
        (step(CLERK, api="erp", operation="deleteBill"), "not_permitted"),
        (step(api="erp", operation="listContacts"), "not_permitted"),
        (step(CLERK, api="open", operation="listBills"), "not_permitted"),
        (step(CLERK, api="open", intent="list bills"), "not_permitted"),
        (step(operation="importXml"), "unsupported_operation"),
        (step(operation="createBill"), "ambiguous_operation"),
    ],
)
async def test_what_cannot_be_planned_is_refused(open_planner, asked, code):
    planner, _ = await open_planner(erp=BOOKING, open={})
    with pytest.raises(Refused) as refusal:
        await planner.plan(asked)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("profile", "key"),
    [
        ({"operations": ["createBil"]}, "operations.createBil: .*Did you mean createBill"),
        ({"values": {"gone": {}}}, "values.gone"),
        ({"values": {"listBills": {"/a": 1}}}, "values.listBills./a: .*no body"),
        ({"lookups": {"x": {"operation": "deleteBill", "field": "a"}}}, "lookups.x.operation"),
        ({"operations": {"attach": {"idempotency": {"lifetime": 9}}}}, "operations.attach.idem"),
        ({"recipes": {"r": {"calls": [{"name": "a", "operation": "x"}]}}}, "recipes.r.calls.0"),
        ({"spec": "serverless.json"}, "base_url"),
    ],
)
async def test_a_profile_that_does_not_fit_its_spec_stops_the_start(
    open_planner, tmp_path, profile, key
):
    save(tmp_path, {**LEDGER, "servers": [{"url": "/api"}]}, "serverless.json")
    with pytest.raises(UsageError, match=f"apis.erp.{key}"):
        await open_planner(erp=profile)


async def test_an_edited_spec_takes_effect_for_an_unnamed_profile(open_planner, tmp_path):
    planner, context = await open_planner()
    api = await context.apis.store(Profile(spec=save(tmp_path, LEDGER)))
    await planner.plan(step(api=api, operation="listBills"))
    os.utime(save(tmp_path, {**LEDGER, "servers": []}), (1, 1))
    with pytest.raises(Refused, match="base-url"):
        await planner.plan(step(api=api, operation="listBills"))


async def test_a_recipe_wins_over_its_own_first_operation(open_planner):
    planner, _ = await open_planner(erp=BOOKING)
    planned = await planner.plan(step(CLERK, intent="Create a bill", has_documents=True))
    assert (planned.route.name, planned.chosen_by) == ("book", "search")


async def test_two_apis_that_fit_alike_give_candidates_that_can_be_pinned(open_planner):
    planner, _ = await open_planner(a={}, b={})
    planned = await planner.plan(step(intent="List contacts"))
    assert planned.route is None
    assert {c.value for c in planned.candidates[:2]} == {"a:listContacts", "b:listContacts"}
    route = (await planner.plan(step(operation="b:listContacts"))).route
    assert (route.api, route.name) == ("b", "listContacts")


async def test_a_remembered_choice_holds_only_for_those_who_may_use_it(open_planner):
    planner, context = await open_planner(erp=BOOKING)
    row = {"kind": "route", "api": "erp", "key": intent_key("Weg mit 7"), "value": '"deleteBill"'}
    await context.database.execute(memories.insert(), row | {"confirmed_by": "", "confirmed_at": 0})
    planned = await planner.plan(step(intent="weg mit 12"))
    assert (planned.route.name, planned.chosen_by) == ("deleteBill", "remembered")
    planned = await planner.plan(step(CLERK, intent="weg mit 12"))
    assert planned.route is None
    assert "deleteBill" not in [candidate.value for candidate in planned.candidates]


async def test_a_repeated_intent_costs_no_second_model_call(open_planner, scripted_model):
    scripted_model.say(calls("deleteBill"), calls("nothing_fits"))
    planner, _ = await open_planner(scripted_model, erp=BOOKING)
    batch = await asyncio.gather(*(planner.plan(step(intent=f"Drop {n}")) for n in range(5)))
    restarted, _ = await open_planner(scripted_model, erp=BOOKING)
    batch.append(await restarted.plan(step(intent="drop 99")))
    assert {(each.route.name, each.chosen_by) for each in batch} == {("deleteBill", "model")}
    assert sum(len(each.model_calls) for each in batch) == scripted_model.count == 1

    assert (await planner.plan(step(CLERK, intent="Drop 1"))).route is None
    assert "deleteBill" not in json.dumps(scripted_model.requests[-1])
