import pytest

from alfred_shared.llm.messages import MessageBuilder, proposed_calls


def fragment(arguments, name=None, **more):
    return {"function": {"name": name, "arguments": arguments}, **more}


STREAMS = {
    "without an index": [
        fragment('{"n"', "a", id="1"),
        fragment(": 1}"),
        fragment('{"n": 2}', "b", id="2"),
    ],
    "both at index 0": [
        fragment('{"n": 1}', "a", id="1", index=0),
        fragment('{"n"', "b", id="2", index=0),
        fragment(": 2}", index=0),
    ],
    "interleaved": [
        fragment("", "a", id="1", index=0),
        fragment('{"n": 2', "b", id="2", index=1),
        fragment('{"n": 1}', index=0),
        fragment("}", index=1),
    ],
    "with empty ids": [fragment('{"n": 1}', "a", id=""), fragment('{"n": 2}', "b", id="")],
    "with one id for both": [fragment('{"n": 1}', "a", id="1"), fragment({"n": 2}, "b", id="1")],
    "repeating id and name": [
        fragment('{"n"', "a", id="1"),
        fragment(": 1}", "a", id="1"),
        fragment("", "a", id="1"),
        fragment('{"n": 2}', "b", id="2"),
    ],
}


@pytest.mark.parametrize("fragments", STREAMS.values(), ids=STREAMS)
def test_fragments_become_the_calls_that_were_meant(fragments):
    builder = MessageBuilder()
    for each in fragments:
        builder.add({"choices": [{"delta": {"tool_calls": [each]}}]})
    builder.add({"choices": [{"delta": {}, "finish_reason": "stop"}]})
    first, second = proposed_calls(builder.message())
    assert (first.name, first.arguments) == ("a", {"n": 1})
    assert (second.name, second.arguments) == ("b", {"n": 2})
    assert first.id != second.id
