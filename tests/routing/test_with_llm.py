import json

import pytest

from alfred_operator.routing import SearchableApi, choose_with_llm
from alfred_operator.routing.with_llm import MAX_ROUNDS
from alfred_shared.llm import open_model
from tests.support.scripted_model import Say, calls
from tests.support.small_apis import SHOP, index_of, indexed, named, operation, operations

WORDY = [
    operation(f"orders/{'x' * 80}{n}", "GET", f"/orders/{'y' * 300}/{n}", "Orders", "Größe " * 900)
    for n in range(600)
]
LARGE = indexed([*WORDY, *operations("POST /zymurgy Ferment")])


@pytest.fixture
async def choose(each_scripted_model):
    model = open_model(each_scripted_model.settings())
    yield lambda intent, **sources: choose_with_llm(model, intent, sources)
    await model.aclose()


def offered(request):
    return [tool["function"]["name"] for tool in request["tools"]]


async def test_a_clear_choice_takes_one_call(each_scripted_model, choose):
    each_scripted_model.say(calls("op8"))
    choice = await choose("Nix that purchase", shop=SearchableApi(index_of(SHOP)))
    assert (choice.api, named(choice.selected)) == ("shop", "POST /orders/{id}/cancel")
    assert [call.purpose for call in choice.model_calls] == ["route"]


async def test_the_model_finds_what_the_shortlist_lacks(each_scripted_model, choose):
    each_scripted_model.say(calls("search_catalog", query="zymurgy"), calls("op0"))
    choice = await choose("Brew for our orders", api=SearchableApi(LARGE))
    assert named(choice.selected) == "POST /zymurgy"
    assert "op0" not in offered(each_scripted_model.requests[0])


async def test_searching_ends_and_the_prompt_stays_small(each_scripted_model, choose):
    each_scripted_model.respond = lambda request: Say(
        calls=[("search_catalog", {"query": "orders " * 500})] * 9
    )
    choice = await choose("orders " * 1100, api=SearchableApi(LARGE))
    assert (choice.selected, len(choice.model_calls)) == (None, MAX_ROUNDS)
    assert max(len(json.dumps(request)) for request in each_scripted_model.requests) < 20_000


async def test_a_long_operation_id_leads_back_to_its_operation(each_scripted_model, choose):
    each_scripted_model.respond = lambda request: calls(offered(request)[2])
    assert (await choose("List orders", api=SearchableApi(LARGE))).selected == WORDY[2]


async def test_the_model_may_find_that_nothing_fits(each_scripted_model, choose):
    each_scripted_model.say(calls("nothing_fits"))
    choice = await choose("Sing", shop=SearchableApi(index_of(SHOP)))
    assert (choice.selected, choice.nothing_fits) == (None, True)


async def test_a_forbidden_operation_is_neither_offered_nor_selected(each_scripted_model, choose):
    each_scripted_model.say(calls("search_catalog", query="delete customer"), calls("op4"))
    choice = await choose("Delete customer 7", shop=SearchableApi(index_of(SHOP), "op4".__ne__))
    assert (choice.selected, choice.nothing_fits) == (None, False)
    assert not any("op4" in offered(request) for request in each_scripted_model.requests)


async def test_the_same_id_in_two_apis_stays_apart(each_scripted_model, choose):
    each_scripted_model.respond = lambda request: calls(
        next(name for name in offered(request) if name.startswith("second"))
    )
    index = index_of("GET /orders")
    assert (
        await choose("List orders", first=SearchableApi(index), second=SearchableApi(index))
    ).api == "second"


async def test_with_an_empty_shortlist_the_llm_must_search_first(each_scripted_model, choose):
    each_scripted_model.say(calls("search_catalog", query="song"), calls("nothing_fits"))
    choice = await choose("Sing", brewery=SearchableApi(LARGE, title="Brew Cloud"))
    first, second = each_scripted_model.requests
    assert (offered(first), choice.nothing_fits) == (["search_catalog"], True)
    assert "nothing_fits" in offered(second)
    assert "brewery Brew Cloud" in json.dumps(first)
