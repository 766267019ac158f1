import asyncio
import json
import subprocess
import sys
from contextlib import aclosing

import pytest

from alfred_shared.config.settings import Settings
from alfred_shared.errors import Refused, Unavailable
from alfred_shared.llm import BadAnswer, ToolDefinition, image_part, open_model, text_part
from tests.support.scripted_model import KEY, Fail, Gate, HangUp, Say, calls

HELLO = [{"role": "user", "content": "Hello"}]
ORDER = ToolDefinition(
    "get_order", "One order", {"type": "object", "properties": {"id": {"const": 7}}}
)
TOTAL = {
    "type": "object",
    "properties": {"total": {"type": ["number", "null"], "exclusiveMinimum": 0}},
    "required": ["total"],
    "additionalProperties": False,
}


@pytest.fixture
def server(each_scripted_model):
    return each_scripted_model


@pytest.fixture
async def connect(server):
    opened = []

    def connect(**settings):
        opened.append(open_model(server.settings(**settings)))
        return opened[-1]

    yield connect
    for model in opened:
        await model.aclose()


def test_there_is_no_model_by_default():
    assert open_model(Settings()) is None


def test_opening_a_model_imports_no_sdk():
    code = (
        "import sys; from alfred_shared.llm import open_model;"
        "from alfred_shared.config.settings import Settings; open_model(Settings(llm='openai'));"
        "sys.exit('openai' in sys.modules or 'genai_prices' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


async def test_a_call_is_logged_with_its_tokens_and_cost(server, connect):
    server.say("Good day.")
    turn = await connect().chat(HELLO, purpose="chat")
    assert turn.message == {"role": "assistant", "content": "Good day."}
    assert (turn.call.prompt, turn.call.answer) == ("user: Hello", "Good day.")
    assert min(turn.call.input_tokens, turn.call.output_tokens, turn.call.cost_usd) > 0


async def test_a_model_without_a_listed_price_has_no_cost(server, connect):
    server.say("Hi")
    turn = await connect(llm_model="home-made").chat(HELLO, purpose="chat")
    assert turn.call.cost_usd is None


async def test_text_arrives_before_the_stream_ends(server, connect):
    gate, pieces = Gate(), []
    server.say(Say(["One ", gate, "two"]))

    async def on_text(piece):
        pieces.append(piece)
        gate.open()

    turn = await connect().chat(HELLO, purpose="chat", on_text=on_text)
    assert (pieces, turn.text) == (["One ", "two"], "One two")
    assert turn.call.output_tokens > 0


@pytest.mark.parametrize("on_text", [None, print], ids=["whole", "streamed"])
async def test_opaque_fields_go_back_unchanged_after_a_restart(server, connect, on_text):
    server.say(Say(calls=[("get_order", {"id": 7}), ("get_order", {"id": 8})]), "Both paid.")
    turn = await connect().chat(HELLO, purpose="chat", tools=[ORDER], on_text=on_text)
    assert [call.arguments for call in turn.tool_calls] == [{"id": 7}, {"id": 8}]
    replies = [{"role": "tool", "tool_call_id": c.id, "content": "paid"} for c in turn.tool_calls]
    stored = json.loads(json.dumps([*HELLO, turn.message, *replies]))
    assert (await connect().chat(stored, purpose="chat", tools=[ORDER])).text == "Both paid."
    assert server.requests[1]["messages"][1] == turn.message


async def test_a_chat_begun_with_the_other_provider_goes_on(server, connect):
    call = {"id": "x", "type": "function", "function": {"name": "get_order", "arguments": "{}"}}
    if server.dialect == "openai":
        call["extra_content"] = {"google": {"thought_signature": "foreign"}}
    chat = [
        *HELLO,
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "x", "content": "paid"},
    ]
    server.say("Paid.")
    assert (await connect().chat(chat, purpose="chat", tools=[ORDER])).text == "Paid."
    assert "foreign" not in json.dumps(server.requests)


async def test_arguments_that_are_no_object_are_reported_as_none(server, connect):
    server.say(Say(calls=[("get_order", text) for text in ('{"id": ', "[1]", '{"a": NaN}', "")]))
    turn = await connect().chat(HELLO, purpose="chat", tools=[ORDER])
    assert [call.arguments for call in turn.tool_calls] == [None, None, None, {}]


async def test_too_many_tools_are_refused_before_sending(server, connect):
    with pytest.raises(Refused, match="128"):
        await connect().chat(
            HELLO, purpose="chat", tools=[ToolDefinition(f"t{n}") for n in range(129)]
        )
    assert not server.requests


@pytest.mark.parametrize("text", ['{"total": 5}', '```json\n{"total": 5}\n```\n'])
async def test_a_structured_answer_is_parsed(server, connect, text):
    server.say(text)
    assert (await connect().structured(HELLO, TOTAL, purpose="extract")).value == {"total": 5}


@pytest.mark.parametrize("text", ['{"total": 0}', '{"total": 1, "more": 2}', "Sorry.", ""])
async def test_an_answer_is_checked_against_the_whole_schema(server, connect, text):
    server.say(text)
    with pytest.raises(BadAnswer) as caught:
        await connect().structured(HELLO, TOTAL, purpose="extract")
    assert caught.value.call.input_tokens > 0


async def test_images_reach_the_model_but_not_the_log(server, connect):
    server.say("A page.")
    content = [text_part("x" * 50_000), image_part(b"\x89PNG" * 100)]
    turn = await connect().chat([{"role": "user", "content": content}], purpose="extract")
    assert server.requests[0]["messages"][0]["content"] == content
    assert len(turn.call.prompt) <= 4000
    assert "base64" not in turn.call.prompt


async def test_a_bad_key_is_refused_and_never_repeated(connect):
    with pytest.raises(Refused) as caught:
        await connect(llm_api_key="wrong-secret").chat(HELLO, purpose="chat")
    assert caught.value.code == "model_key"
    assert "wrong-secret" not in repr(caught.value)
    assert caught.value.__cause__ is None


async def test_the_providers_own_variable_supplies_the_key(server, connect, monkeypatch):
    monkeypatch.setenv(f"{server.dialect.upper()}_API_KEY", f"{KEY}\r\n")
    server.say("Hi")
    assert (await connect(llm_api_key=None).chat(HELLO, purpose="chat")).text == "Hi"


async def test_a_refusal_gives_its_cause_without_the_key(server, connect):
    server.say(Fail(404, f"No such model for {KEY}"))
    with pytest.raises(Refused, match=r"No such model for \*\*\*"):
        await connect().chat(HELLO, purpose="chat")


@pytest.mark.parametrize("status", [429, 500, 503])
async def test_an_outage_is_retried_twice_and_then_reported(server, connect, status):
    server.respond = lambda request: Fail(status)
    with pytest.raises(Unavailable):
        await connect().chat(HELLO, purpose="chat")
    assert len(server.requests) == 3


async def test_a_stream_that_breaks_off_is_an_outage(server, connect):
    server.say(Say(["Half ", HangUp()], calls=calls("get_order").calls))
    with pytest.raises(Unavailable):
        await connect().chat(HELLO, purpose="chat", on_text=print)


async def test_a_model_that_never_ends_times_out(server, connect):
    server.say(Say(["more ", 0.02] * 1000))
    with pytest.raises(Unavailable, match="in time"):
        await connect(llm_timeout=0.2).chat(HELLO, purpose="chat", on_text=print)


async def test_two_hundred_streams_are_open_at_once(server, connect):
    gate, started, model = Gate(), [], connect()
    server.respond = lambda request: Say(["> ", gate, request["messages"][0]["content"]])

    def on_text(piece):
        started.append(piece)
        if len(started) == 200:
            gate.open()

    chats = [[{"role": "user", "content": str(n)}] for n in range(200)]
    turns = await asyncio.gather(*(model.chat(c, purpose="chat", on_text=on_text) for c in chats))
    assert [turn.text for turn in turns] == [f"> {n}" for n in range(200)]


async def test_calls_and_failures_are_counted(server, connect):
    from prometheus_client import REGISTRY

    model = connect(llm_model=f"counted-{server.dialect}")
    server.say("Hi", Fail(400))
    turn = await model.chat(HELLO, purpose="chat")
    with pytest.raises(Refused):
        await model.chat(HELLO, purpose="chat")

    def sample(name, **labels):
        labels |= {"model": model.model, "purpose": "chat"}
        return REGISTRY.get_sample_value(f"alfred_model_{name}_total", labels)

    assert sample("calls", outcome="ok") == sample("calls", outcome="model_refused") == 1
    assert sample("tokens", direction="input") == turn.call.input_tokens


async def test_a_base_url_without_a_scheme_is_a_mistake_and_no_outage(server, connect):
    with pytest.raises(Refused, match="ALFRED_LLM_BASE_URL"):
        await connect(llm_base_url=server.url.removeprefix("http://")).chat(HELLO, purpose="chat")


@pytest.mark.parametrize("reply", [b"", b"SSH-2.0-OpenSSH\r\n\r\n"], ids=["hang-up", "no-http"])
async def test_a_broken_connection_is_an_outage_and_no_timeout(reply, monkeypatch):
    async def answer(reader, writer):
        await reader.read(2**16)
        writer.write(reply)
        writer.close()

    monkeypatch.setattr("alfred_shared.llm.transport._RETRIES", 0)
    async with await asyncio.start_server(answer, "127.0.0.1", 0) as broken:
        url = f"http://127.0.0.1:{broken.sockets[0].getsockname()[1]}/v1"
        async with aclosing(open_model(Settings(llm="openai", llm_base_url=url))) as model:
            with pytest.raises(Unavailable, match="connection to the model failed"):
                await model.chat(HELLO, purpose="chat")
