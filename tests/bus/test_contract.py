"""What a service may rely on, whichever bus it runs on."""

import asyncio
import base64
import json
import time

import pytest

from alfred_shared.bus.dead_letters import DeadLetters
from alfred_shared.bus.record_handling import TRIES
from alfred_shared.bus.serialisation import BLOB_HEADER, MAX_MESSAGE_BYTES
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.public import Result
from alfred_shared.errors import Refused, Unauthorized, Unavailable
from alfred_shared.telemetry.tracing import continue_trace
from tests.bus.rig import done, job, subscription, until

TRACEPARENT = f"00-{'a' * 32}-{'b' * 16}-01"


async def echo(command):
    return done(command)


async def test_an_output_carries_its_own_key_and_the_trace_of_its_input(rig):
    async def for_another_run(command):
        return done(job("x", key="other"))

    bus = await rig.bus(subscription(for_another_run))
    with continue_trace(f"{TRACEPARENT} vendor=1"):
        await bus.publish(job("a"))
    await rig.wait_for(Topic.REPLIES)

    [record] = rig.heard
    assert (record.key, record.headers["correlation_id"]) == ("other", "c-other")
    assert record.headers["traceparent"].startswith(f"00-{'a' * 32}-")
    assert record.headers["traceparent"] != TRACEPARENT
    assert record.headers["tracestate"] == "vendor=1"
    assert (bus.faults(), bus.alive()) == ([], True)


async def test_keys_run_side_by_side_up_to_the_limit_and_each_in_order(rig):
    running, order, peak = set(), {}, 0

    async def slow(command):
        nonlocal peak
        assert command.request_id not in running
        running.add(command.request_id)
        peak = max(peak, len(running))
        await asyncio.sleep(0.05 / (1 + int(command.text)))
        order.setdefault(command.request_id, []).append(int(command.text))
        running.remove(command.request_id)
        return done(command)

    bus = await rig.bus(subscription(slow, limit=8))
    await bus.publish(*(job(str(step), f"k{key}") for step in range(4) for key in range(30)))
    await rig.wait_for(Topic.REPLIES, 120)

    assert peak == 8
    assert list(order.values()) == [[0, 1, 2, 3]] * 30


async def test_each_kind_of_error_has_its_consequence(rig):
    errors = {
        "outage": Unavailable("down", "Down."),
        "refused": Refused("no_good", "No good."),
        "unauthorized": Unauthorized("not_released", "Not released."),
        "bug": KeyError("text of a document"),
    }
    tries = dict.fromkeys(errors, 0)

    async def fail(command):
        tries[command.text] += 1
        if tries[command.text] <= TRIES:
            raise errors[command.text]
        return done(command)

    bus = await rig.bus(subscription(fail))
    await bus.publish(*(job(name, key=name) for name in errors))
    replies = await rig.wait_for(Topic.REPLIES, 3)
    letters = await rig.wait_for(Topic.DEAD_LETTERS, 2)

    def codes(messages):
        return {each["request_id"]: each.get("error", {}).get("code") for each in messages}

    assert tries == {"outage": TRIES + 1, "refused": 1, "unauthorized": 1, "bug": TRIES}
    assert codes(replies) == {"outage": None, "refused": "no_good", "bug": "internal_error"}
    assert codes(letters) == {"unauthorized": "not_released", "bug": "internal_error"}
    assert "text of a document" not in json.dumps(replies + letters)


async def test_an_outage_that_outlasts_the_patience_is_a_refusal(rig):
    async def down(command):
        raise Unavailable("model_unavailable", "The model is down.")

    bus = await rig.bus(subscription(down), give_up_after=0.3)
    await bus.publish(job("a"))

    [reply] = await rig.wait_for(Topic.REPLIES)
    assert reply["error"] == {"code": "model_unavailable", "message": "The model is down."}


async def test_malformed_records_are_set_aside_whole_and_the_rest_go_on(rig):
    bad = [b"", b"{", b"\xff\xfe\x00", b"[" * 5000, b'{"text": 1}']
    bus = await rig.bus(subscription(echo))
    for value in bad:
        await bus.publish_raw(Topic.EXTRACT, "run", value, {"traceparent": "nonsense"})
    await bus.publish(job("good"))

    assert [reply["command_id"] for reply in await rig.wait_for(Topic.REPLIES)] == ["good"]
    letters = await rig.wait_for(Topic.DEAD_LETTERS, len(bad))
    assert [base64.b64decode(letter["value_base64"]) for letter in letters] == bad
    assert {letter["error"]["code"] for letter in letters} == {"invalid_message"}


async def test_a_dead_letter_is_replayed_once(rig):
    released = False

    async def picky(command):
        if not released:
            raise Unauthorized("not_released", "Not released.")
        return done(command)

    bus = await rig.bus(subscription(picky))
    await bus.publish(job("x" * 100_000))
    await rig.wait_for(Topic.DEAD_LETTERS)
    letters, released = DeadLetters(rig.database, rig.blobs), True
    [name] = await letters.waiting()
    await letters.replay(name, bus)

    assert (await rig.wait_for(Topic.REPLIES))[0]["type"] == "extracted"
    assert await letters.waiting() == {}
    with pytest.raises(Refused, match="No dead letter"):
        await letters.replay(name, bus)


async def test_messages_of_any_size_arrive(rig):
    huge = "x" * (MAX_MESSAGE_BYTES + 1)

    async def report(command):
        ids = {"request_id": "run", "correlation_id": "c", "status": "succeeded"}
        return [Result(**ids, feedback=command.text[:3_000_000]), Result(**ids, feedback=huge)]

    bus = await rig.bus(subscription(report))
    await bus.publish(job(huge))
    large, summary = await rig.wait_for(Topic.RESULTS, 2)

    assert len(large["feedback"]) == 3_000_000
    assert Result(**summary).status == "succeeded"
    whole = await rig.blobs.get("messages", rig.heard[1].headers[BLOB_HEADER])
    assert json.loads(whole)["feedback"] == huge
    with pytest.raises(Refused, match="16 MiB"):
        await bus.publish_raw(Topic.EXTRACT, None, huge.encode(), {})


async def test_stopping_lets_records_in_hand_finish(rig):
    steps = []

    async def slow(command):
        steps.append("began")
        await asyncio.sleep(0.2)
        steps.append("finished")
        return []

    bus = await rig.bus(subscription(slow), watch=False)
    await bus.publish(job("a"))
    await until(lambda: steps)
    await bus.stop()

    assert steps == ["began", "finished"]


async def test_old_dead_letters_are_purged_with_their_content(rig):
    bus = await rig.bus(subscription(echo))
    await bus.publish_raw(Topic.EXTRACT, None, b"x" * 100_000, {})
    [letter] = await rig.wait_for(Topic.DEAD_LETTERS)
    letters = DeadLetters(rig.database, rig.blobs)

    await letters.purge(time.time() - 60)
    assert len(await letters.waiting()) == 1
    await letters.purge(time.time() + 60)
    assert await letters.waiting() == {}
    with pytest.raises(Refused, match="has no"):
        await rig.blobs.get("dead-letters", letter["value_blob"])
