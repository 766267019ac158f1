"""Each key of a request's data is used, known not to matter, or asked about, and that only once."""

import json

import pytest
import yaml

from alfred.actions.save_memories import with_key
from alfred_shared.contracts.calls import Args
from alfred_shared.contracts.decisions import Reject
from alfred_shared.errors import Refused
from examples.invoices import cii_xml, make_invoice
from tests.mapper.sketch import schema
from tests.support.books_fixtures import ID, SPEC, _operation

REFUND = {
    "order_id*": "integer",
    "amount": "number",
    "channel": ("card", "wire"),
    "parts": [{"sku": "text", "shade": "text"}],
}
TICKET = {"id": "integer", "state": "text", "labels": ["text"]}
PATHS = {
    "/refunds": {"post": _operation("refund", "Refund an order", body=schema(REFUND))},
    "/tickets/{id}": {"patch": _operation("ticket", "", body=schema(TICKET), parameters=[ID])},
    "/reset": {"post": _operation("reset", "Reset everything")},
}
TYPO = {"order_id": 7, "zork": 5}


@pytest.fixture
def shop(office, books):
    books.spec.write_text(json.dumps(SPEC | {"paths": SPEC["paths"] | PATHS}))
    books.api.default = lambda _: books.api.reply(201, {"id": 1})
    names = ["refund", "ticket", "reset", "createBill"]
    return lambda settings=(), **profile: office({"operations": names} | profile, **dict(settings))


def sent(books):
    return [request.json for request in books.api.requests]


def asked(result):
    return [question.pointer for question in result.questions]


@pytest.mark.parametrize(
    ("members", "name"),
    [
        ({"data": {"order_id": 7, "amout": 5}}, "amout"),
        ({"data": {"order_id": 7, "zork": "5 €"}}, "zork"),
        ({"data": {"order_id": 7, "zork": {"deep": 1}}}, "zork.deep"),
        ({"data": {"order_id": 7, "parts": [{"sku": "A"}, {"sku": "B", "zork": 1}]}}, "parts.zork"),
        ({"args": Args(body={"order_id": 7, "amout": 5})}, "amout"),
        ({"args": Args(body={"order_id": 7, "parts": [{"zork": 1}]})}, "parts.zork"),
        ({"args": Args(body={"order_id": 7}), "data": {"amount": 5}}, "amount"),
        ({"operation": "reset", "data": {"only": "drafts"}}, "only"),
    ],
)
async def test_a_key_without_a_property_stops_the_run(shop, books, members, name):
    async with shop() as o:
        result = await o.start(**{"operation": "refund"} | members, yes=True)
    assert (result.status, asked(result)) == ("needs_input", [f"/@unused/data/{name}"])
    assert (result.questions[0].candidates[-1].value, books.writes) == ("@ignore", [])


@pytest.mark.parametrize("empty", ["", " ", None])
async def test_an_empty_amount_does_not_refund_everything(shop, books, empty):
    async with shop() as o:
        result = await o.start(operation="refund", data={"order_id": 7, "amount": empty}, yes=True)
        assert (asked(result), books.writes) == (["/@unused/data/amount"], [])
        answered = await o.answer(result, {"/amount": 5})
    assert (answered.status, answered.calls[0].body["amount"]) == ("needs_approval", 5)


async def test_a_key_beside_a_document_is_asked_about_too(shop, books):
    data = {"zork": 1, "buyer_name": "Weide AG"}
    async with shop() as o:
        result = await o.start(cii_xml(make_invoice(1)), data=data, yes=True)
    assert (asked(result), books.writes) == (["/@unused/data/zork"], [])


async def test_a_key_that_the_profile_overrules_is_asked_about_unless_it_agrees(shop):
    async with shop(values={"refund": {"/amount": 9}}) as o:
        other = await o.start(operation="refund", data={"order_id": 7, "amount": 5}, yes=True)
        same = await o.start(operation="refund", data={"order_id": 7, "amount": 9}, yes=True)
    assert (asked(other), same.status) == (["/@unused/data/amount"], "succeeded")


@pytest.mark.parametrize("answer", [{"/@unused/data/zork": "/amount"}, {"/amount": "5"}])
@pytest.mark.parametrize("wrap", [lambda d: {"data": d}, lambda d: {"args": Args(body=d)}])
async def test_a_pairing_is_asked_for_once(shop, books, answer, wrap):
    async with shop() as o:
        asking = await o.start(operation="refund", **wrap(TYPO), yes=True)
        assert "/amount" in [each.value for each in asking.questions[0].candidates]
        await o.approve(await o.answer(asking, answer))
        await o.start(operation="refund", **wrap({"order_id": 8, "zork": 6}), yes=True)
    assert sent(books) == [{"order_id": 7, "amount": 5}, {"order_id": 8, "amount": 6}]


async def test_the_pairing_of_a_rejected_plan_is_not_kept(shop):
    async with shop() as o:
        asking = await o.start(operation="refund", data=TYPO)
        await o.decide(await o.answer(asking, {"/@unused/data/zork": "/amount"}), Reject())
        assert asked(await o.start(operation="refund", data=TYPO)) == ["/@unused/data/zork"]


async def test_a_column_and_a_word_are_asked_for_once(shop, books):
    data = {"order_id": 7, "channel": "Plastik", "parts": [{"sku": "A", "zork": "red"}]}
    async with shop() as o:
        asking = await o.start(operation="refund", data=data, yes=True)
        answers = {"/@unused/data/parts.zork": "/parts/*/shade", "/channel": "card"}
        await o.approve(await o.answer(asking, answers))
        await o.start(operation="refund", data=data | {"channel": "plastik"}, yes=True)
    body = {"order_id": 7, "channel": "card", "parts": [{"sku": "A", "shade": "red"}]}
    assert sent(books) == [body, body]


async def test_a_key_is_ignored_after_one_answer(shop, books):
    async with shop() as o:
        asking = await o.start(operation="refund", data=TYPO, yes=True)
        with pytest.raises(Refused, match="pointer"):
            await o.answer(asking, {"/@unused/data/zork": "amount"})
        await o.answer(asking, {"/@unused/data/zork": "@ignore"})
        await o.start(operation="refund", data=TYPO, yes=True)
    assert sent(books) == [{"order_id": 7}] * 2


async def test_the_profile_pairs_and_ignores_keys(shop, books):
    pairings = {"fields": {"zork": "/amount"}, "words": {"/channel": {"Plastik": "card"}}}
    async with shop(pairings={"refund": pairings}, ignore={"refund": ["x_*"]}) as o:
        data = TYPO | {"channel": "Plastik", "x_trace": "t"}
        await o.start(operation="refund", data=data, yes=True)
    assert sent(books) == [{"order_id": 7, "amount": 5, "channel": "card"}]


async def test_a_key_that_the_spec_lacks_can_be_sent_as_it_is(shop, books):
    async with shop() as o:
        asking = await o.start(operation="refund", args=Args(body=TYPO))
        await o.approve(await o.answer(asking, {"/@unused/data/zork": "/zork"}))
    assert sent(books) == [TYPO]


@pytest.mark.parametrize("members", [{"data": {"id": 1}}, {"args": Args(path={"id": 1}, body={})}])
async def test_an_update_with_nothing_to_change_is_never_sent(shop, books, members):
    async with shop() as o:
        asking = await o.start(operation="ticket", **members, yes=True)
        assert ("would change nothing" in asking.feedback, books.writes) == (True, [])
        await o.approve(await o.answer(asking, {"/state": "closed"}))
    assert sent(books)[0]["state"] == "closed"


async def test_an_update_sends_the_empty_value_that_was_given(shop, books):
    async with shop() as o:
        await o.start(operation="ticket", data={"id": 1, "labels": []}, yes=True)
    assert sent(books) == [{"id": 1, "labels": []}]


async def test_the_models_pairing_is_kept_once_a_person_approves_it(shop, books, scripted_model):
    scripted_model.say({"answers": [{"place": "/amount", "option": "zork"}]})
    settings = scripted_model.settings().model_dump(exclude_unset=True)
    async with shop(settings) as o:
        await o.start(operation="refund", data=TYPO, yes=True)
        waiting = await o.start(operation="refund", data=TYPO)
    async with shop() as o:
        assert asked(await o.start(operation="refund", data=TYPO)) == ["/@unused/data/zork"]
        await o.approve(waiting)
        await o.start(operation="refund", data=TYPO, yes=True)
    assert (sent(books), len(scripted_model.requests)) == ([{"order_id": 7, "amount": 5}] * 3, 1)


async def test_what_is_remembered_can_be_saved_in_the_profile(shop, books, run_alfred):
    async with shop() as o:
        asking = await o.start(operation="refund", data=TYPO | {"channel": "Plastik", "x": True})
        answers = {"/amount": 5, "/channel": "card", "/@unused/data/x": "@ignore"}
        await o.approve(await o.answer(asking, answers))
    assert run_alfred("memories", "save", "books").code == 0
    profile = yaml.safe_load(books.config.read_text())["apis"]["books"]
    pairings = {"fields": {"zork": "/amount"}, "words": {"/channel": {"plastik": "card"}}}
    assert (profile["pairings"], profile["ignore"]) == ({"refund": pairings}, {"refund": ["x"]})


@pytest.mark.parametrize(
    "old", ["", "    ignore:\n      a:\n        - b\n", "    ignore: {a: [b]}\n"]
)
def test_saving_keeps_the_rest_of_the_file(old):
    text = f"# Ours\napis:\n  shop:\n    spec: s.json  # Local\n{old}    # Slow\n    timeout: 60\n"
    changed = with_key(text, "shop", "ignore", {"refund": ["no", "größe"]})
    assert yaml.safe_load(changed)["apis"]["shop"]["ignore"] == {"refund": ["no", "größe"]}
    assert all(line in changed for line in text.replace(old, "").splitlines())
