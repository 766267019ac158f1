import json

import pytest
from typer.testing import CliRunner

from alfred.commands.mapping import app
from alfred_mapper.jsonl import map_line
from alfred_mapper.service import MappingService
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.mapping import Pin, Target
from alfred_shared.contracts.messages.commands import MapFields
from alfred_shared.errors import Refused, Unavailable
from alfred_shared.llm import open_model
from alfred_shared.storage.blobs import open_blobs
from tests.mapper.sketch import Raw, raw, read, schema

AMOUNT = {"amount": "number"}


@pytest.fixture
async def ask(scripted_model, tmp_path):
    blobs, model = open_blobs(Settings(home=tmp_path)), open_model(scripted_model.settings())
    service = MappingService(blobs, None, model)

    async def ask(sketch, fields, name="", **options):
        stored = await blobs.put("schemas", json.dumps(schema(sketch)).encode())
        targets = {name: Target(schema_hash=stored, **options)}
        ids = {"request_id": "r", "correlation_id": "c", "command_id": "m"}
        (reply,) = await service.handle(MapFields(**ids, fields=fields, targets=targets))
        return reply.targets[name], len(reply.model_calls)

    yield ask
    await model.aclose()


def answer(place, option):
    return {"answers": [{"place": place, "option": option}]}


async def test_the_model_is_not_asked_about_what_was_read_and_is_not_needed(ask, scripted_model):
    result, _ = await ask({"total*": "number", "zork": "text"}, read())
    assert (result.valid, scripted_model.requests) == (True, [])


async def test_a_fault_in_the_parameters_is_not_said_to_be_in_the_body(ask):
    given = Pin(value={"X-Other": "1"}, origin="request")
    sketch = Raw(schema({"X-Tenant": "text"}), additionalProperties=False)
    result, _ = await ask(sketch, {}, "/@header", given=given)
    assert result.questions[0].message.startswith("The set of header parameters is not valid: ")


async def test_the_model_pairs_open_names_once_for_a_set_of_fields(ask, scripted_model):
    scripted_model.say(answer("/plate", "Kfz"))
    first, calls = await ask({"plate*": "text"}, raw({"Kfz": "UL-A 1"}))
    second, more = await ask({"plate*": "text"}, raw({"Kfz": "UL-B 2"}))
    assert (first.body, calls, second.body, more) == (
        {"plate": "UL-A 1"},
        1,
        {"plate": "UL-B 2"},
        0,
    )


async def test_the_model_cannot_invent_a_value_or_turn_a_name_into_an_id(ask, scripted_model):
    scripted_model.say(
        {
            "answers": [
                {"place": "/plate", "option": "UL-X 9"},
                {"place": "/ledgerId", "option": "seller_name"},
            ]
        }
    )
    result, calls = await ask({"plate*": "text", "ledgerId*": "text"}, read())
    assert (result.body, result.missing, calls) == ({}, ("/plate", "/ledgerId"), 1)


async def test_the_model_repairs_a_pairing_that_fails_and_then_stops(ask, scripted_model):
    scripted_model.say(answer("/mileage", "a"), answer("/mileage", "b"), answer("/mileage", "c"))
    result, calls = await ask({"mileage*": "integer"}, raw({"a": "1.5", "b": "2.5", "c": "7"}))
    assert (result.valid, calls) == (False, 2)


async def test_the_models_choice_among_allowed_values_is_uncertain(ask, scripted_model):
    scripted_model.say(answer("/fuel", "petrol"))
    result, _ = await ask({"fuel*": ("petrol", "diesel")}, raw({"fuel": "Super"}))
    assert (result.body, result.decisions[0].uncertain) == ({"fuel": "petrol"}, True)


async def test_the_model_is_asked_about_optional_properties_and_columns(ask, scripted_model):
    pairs = {"/plate": "Kfz", "/trips/*/distance": "trips.zork"}
    scripted_model.say({"answers": [{"place": at, "option": name} for at, name in pairs.items()]})
    sketch = {"plate": "text", "trips": [{"goal": "text", "distance": "integer"}]}
    rows = [{"goal": "Ulm", "zork": "12"}, {"goal": "Jena", "zork": "340"}]
    result, calls = await ask(sketch, raw({"Kfz": "UL-A 1", "trips": rows}))
    assert (result.body["trips"][1], calls) == ({"goal": "Jena", "distance": 340}, 1)
    assert result.suggested.fields == {name: at for at, name in pairs.items()}
    prompt = json.loads(scripted_model.requests[0]["messages"][-1]["content"])
    assert prompt["fields"]["trips.zork"] == ["12", "340"]


@pytest.mark.parametrize("error", [Refused, Unavailable])
async def test_an_error_of_the_model_keeps_the_local_result(error):
    class Broken:
        async def structured(self, *_, purpose):
            raise error("down", "It is down.")

    line = {"extracted": {"amount": 5, "zork": "x"}, "schema": schema(AMOUNT | {"plate": "text"})}
    result = await map_line(json.dumps(line).encode(), Broken())
    assert (result.body, [each.name for each in result.unplaced]) == ({"amount": 5}, ["zork"])
    assert "It is down." in result.warnings[0]


def test_the_command_shows_the_ranked_places_and_explains_what_was_read():
    fields = {"amout": 5, "due_date": {"value": "2026-01-01", "stage": "layout"}}
    line = json.dumps({"extracted": fields, "schema": schema(AMOUNT)})
    plain, explained = (
        json.loads(CliRunner().invoke(app, ["--json", *more], input=line).stdout)
        for more in ([], ["--explain"])
    )
    assert plain["unplaced"][0]["candidates"][0]["value"] == "/amount"
    assert "The field amout has no place in the request." in plain["warnings"]
    assert [each["name"] for each in explained["unplaced"]] == ["amout", "due_date"]
    assert "could go to /amount" in " ".join(CliRunner().invoke(app, input=line).stdout.split())


def test_a_property_about_the_other_party_is_shown_with_no_probability():
    fields = {"buyer_name": {"value": "Nordlicht GmbH", "stage": "layout"}}
    line = json.dumps({"extracted": fields, "schema": schema({"supplierName": "text"})})
    (spare,) = json.loads(CliRunner().invoke(app, ["--json", "--explain"], input=line).stdout)[
        "unplaced"
    ]
    assert [(c["value"], c["score"]) for c in spare["candidates"]] == [("/supplierName", None)]
    shown = " ".join(CliRunner().invoke(app, ["--explain"], input=line).stdout.split())
    assert "about another party" in shown
    assert "%" not in shown


async def test_given_parameters_are_cast(ask):
    result, _ = await ask(
        {"id*": "integer"}, {}, "/@path", given=Pin(value={"id": "5"}, origin="request")
    )
    assert (result.body, result.valid) == ({"id": 5}, True)


GOOD = json.dumps(
    {
        "extracted": {"Betrag": {"value": "1,50", "confidence": 0.9}},
        "schema": schema({"amount*": "number"}),
    }
)


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        ("{", "invalid_json"),
        ("[]", "invalid_input"),
        ("[" * 100_000, "too_deep"),
        ('{"extracted": {}}', "invalid_input"),
        ('{"extracted": {}, "schema": {}, "locale": "xx-nowhere"}', "invalid_input"),
        ('{"extracted": {}, "schema": {"$ref": "#/nothing"}}', "bad_schema"),
        ('{"extracted": {}, "schema": {"properties": [1]}}', "bad_schema"),
        ('{"extracted": {"a": 1}, "schema": {"properties": {"a": {"type": 5}}}}', "bad_schema"),
    ],
    ids=lambda text: text[:30],
)
def test_one_bad_line_never_stops_the_rest(bad, code):
    done = CliRunner().invoke(app, ["--json"], input=f"\ufeff{GOOD}\r\n\r\n{bad}\n{GOOD}")
    first, refused, last = map(json.loads, done.stdout.splitlines())
    assert first == last and (last["body"], last["valid"]) == ({"amount": 1.5}, True)
    assert last.keys() >= {"decisions", "warnings", "missing"}
    assert (refused["error"]["code"], refused["valid"], done.exit_code) == (code, False, 1)


def test_people_get_a_table_and_the_question():
    done = CliRunner().invoke(app, [], input=GOOD.replace("0.9", "0.1"))
    assert ("could hardly be read" in " ".join(done.stdout.split()), done.exit_code) == (True, 3)
