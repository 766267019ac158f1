"""Where providers and their models differ."""

import json
from contextlib import aclosing
from typing import get_args

import pytest

from alfred_shared.errors import AlfredError
from alfred_shared.llm import ToolDefinition, image_part, open_model, text_part
from alfred_shared.llm.dialects import DIALECTS
from tests.support.scripted_model import Fail, Say, calls

HELLO = [{"role": "user", "content": "Hello"}]
SCAN = [{"role": "user", "content": [text_part("Total 5"), image_part(b"png")]}]
TOOLS = [ToolDefinition("get_order")]
both_ways = pytest.mark.parametrize("on_text", [None, print], ids=["whole", "streamed"])


def connect(server, **settings):
    return aclosing(open_model(server.settings(**settings)))


@both_ways
@pytest.mark.parametrize(
    ("fail", "code"),
    [
        (Fail(429, code="credit_balance_exhausted"), "model_quota"),
        (Fail(429, code="organization_spend_limit_exceeded"), "model_quota"),
        (Fail(429, code="project_spend_limit_exceeded"), "model_quota"),
        (Fail(429, code="organization_usage_limit_exceeded"), "model_quota"),
        (Fail(429, type="insufficient_quota"), "model_quota"),
        (Fail(429, "Your prepayment credits are depleted."), "model_quota"),
        (Fail(402), "model_quota"),
        (Fail(429, "Request too large for gpt", "rate_limit_exceeded"), "model_refused"),
        (Fail(200, type="invalid_request_error"), "model_refused"),
        (Fail(200, type="server_error"), "model_unavailable"),
        (Fail(429, "You exceeded your current quota. Retry in 9s."), "model_unavailable"),
    ],
)
async def test_only_what_passes_is_an_outage(scripted_model, fail, code, on_text):
    scripted_model.respond = lambda request: fail
    async with connect(scripted_model) as model:
        with pytest.raises(AlfredError) as caught:
            await model.chat(HELLO, purpose="chat", on_text=on_text)
    assert caught.value.code == code


@both_ways
@pytest.mark.parametrize(
    ("settings", "apis"),
    [
        ({"llm_model": "gpt-6-astra"}, ["responses"] * 2),
        ({"llm_model": "gpt-5.6-luna", "llm_effort": "low"}, ["responses"] * 2),
        ({"llm_model": "deployed"}, ["chat", "responses", "responses"]),
        ({"llm_model": "openai/gpt-5.6-luna"}, ["chat"] * 2),
        ({"llm_model": "gpt-6-luna", "llm_api": "chat"}, ["chat"] * 2),
    ],
)
async def test_tools_go_to_the_api_that_takes_them(scripted_model, settings, apis, on_text):
    scripted_model.say(calls("get_order", id=7), "Paid.")
    async with connect(scripted_model, **settings) as model:
        turn = await model.chat(HELLO, purpose="chat", tools=TOOLS, on_text=on_text)
        (call,) = turn.tool_calls
        reply = {"role": "tool", "tool_call_id": call.id, "content": "paid"}
        stored = json.loads(json.dumps([*HELLO, turn.message, reply]))
        last = await model.chat(stored, purpose="chat", tools=TOOLS, on_text=on_text)
    assert (call.arguments, last.text, last.call.output_tokens > 0) == ({"id": 7}, "Paid.", True)
    assert ["responses" if "input" in each else "chat" for each in scripted_model.requests] == apis
    assert ("sealed" in str(scripted_model.requests[-1])) == (apis[-1] == "responses")


async def test_a_chat_goes_on_from_either_api_to_the_other(scripted_model):
    chat = list(HELLO)
    for api in ("chat", "responses", "chat"):
        scripted_model.say(calls("get_order"))
        async with connect(scripted_model, llm_api=api) as model:
            turn = await model.chat(chat, purpose="chat", tools=TOOLS)
        chat += [
            turn.message,
            {"role": "tool", "tool_call_id": turn.tool_calls[0].id, "content": "1"},
        ]
    assert scripted_model.refusals == []


async def test_a_request_to_the_responses_api_has_the_shape_that_the_sdk_declares(scripted_model):
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
    from pydantic import TypeAdapter

    scripted_model.say({"total": 5}, "Hi")
    async with connect(scripted_model, llm_api="responses", llm_effort="low") as model:
        answer = await model.structured(SCAN, {"type": "object"}, purpose="extract")
        await model.chat(HELLO, purpose="chat", tools=TOOLS)
    assert answer.value == {"total": 5}
    declared = TypeAdapter(ResponseCreateParamsNonStreaming)
    for request in scripted_model.requests:
        checked = declared.validate_python(request)
        assert (checked["store"], len(list(checked.get("tools", [0])))) == (False, 1)


@pytest.mark.parametrize("reason", ["content_filter", "MALFORMED_FUNCTION_CALL", "stop"])
async def test_a_blocked_or_empty_turn_is_asked_for_once_more(scripted_model, reason):
    spoiled = Say(finish_reason=reason)
    scripted_model.say("Hi", spoiled, "Hi", spoiled, spoiled)
    async with connect(scripted_model) as model:
        plain, mended, lost = [await model.chat(HELLO, purpose="chat") for _ in range(3)]
    assert (mended.text, mended.fault, reason in lost.fault) == ("Hi", None, True)
    assert mended.call.input_tokens == 2 * plain.call.input_tokens


async def test_a_chat_whose_turns_are_blocked_fails(scripted_model, office):
    scripted_model.respond = lambda request: Say(finish_reason="content_filter")
    llm = scripted_model.settings().model_dump(include={"llm", "llm_base_url", "llm_api_key"})
    async with office(**llm) as o:
        result = await o.start(operation=None, intent="Hello", conversation="c")
    assert (result.status, result.error.code) == ("failed", "model_bad_answer")


async def test_a_model_that_refuses_pictures_gets_the_text(scripted_model):
    refusal = Fail(400, "this model does not support image input")
    scripted_model.respond = lambda request: refusal if "image_url" in str(request) else {"a": 5}
    async with connect(scripted_model) as model:
        for _ in range(2):
            assert (await model.structured(SCAN, {}, purpose="extract")).value == {"a": 5}
    assert scripted_model.count == 3


@pytest.mark.parametrize("provider", ["openai", "gemini"])
async def test_each_default_model_has_a_price(scripted_model, provider):
    async with connect(scripted_model, llm=provider, llm_model=None) as model:
        scripted_model.say("Hello")
        assert (await model.chat(HELLO, purpose="chat")).call.cost_usd > 0


def test_the_default_of_openai_is_one_that_its_sdk_still_lists():
    from openai.types import ChatModel

    assert DIALECTS["openai"].default_model in get_args(ChatModel)
