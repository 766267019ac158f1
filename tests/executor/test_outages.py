import asyncio
import time

import pytest
from sqlalchemy import select

from alfred_shared.storage.tables.executor import parked_calls
from tests.support.api_fixtures import Api


@pytest.fixture(autouse=True)
def park_soon(monkeypatch):
    monkeypatch.setattr("alfred_executor.transport.circuit_breaker._SERVING_SECONDS", 0.3)
    monkeypatch.setattr("alfred_executor.transport.circuit_breaker._MAX_PAUSE", 0.4)


@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_one_command_gives_up_on_a_dead_api_and_names_the_cause(rig, api, method):
    api.stop()
    reply = await (await rig.replica(serving=False))(await rig.released(method))
    assert (reply.outcome, reply.error.code) == ("failed", "api_unreachable")
    assert "connection refused" in reply.error.message


async def test_a_dead_api_holds_up_no_other_and_its_calls_go_on_when_it_returns(each_rig, api):
    rig, healthy = each_rig, Api()
    rig.stack.callback(healthy.stop)
    api.stop()
    executor = await rig.replica(
        settings={"api_concurrency": 2, "api_backlog": 2},
        others={"crm": {"spec": "unread.json", "base_url": healthy.url}},
    )
    # More than the subscription takes in hand at once.
    backlog = [await rig.released(args={"body": number}) for number in range(20)]
    other = await rig.released(api="crm", base_url=healthy.url)
    await executor.context.bus.publish(*backlog, other)
    await rig.until(lambda: rig.published)
    assert [reply.command_id for reply in rig.published] == [other.command_id]
    assert await rig.database.fetch(select(parked_calls))
    api.start()
    await rig.until(lambda: len({reply.command_id for reply in rig.published}) == 21)
    assert {reply.outcome for reply in rig.published} == {"succeeded"}
    assert sorted(request.json for request in api.requests) == list(range(20))


async def test_a_parked_call_survives_a_restart(each_rig, api):
    api.stop()
    first = await each_rig.replica()
    assert await first.handle(await each_rig.released()) == []
    await first.stop()
    api.start()
    await each_rig.replica()
    await each_rig.until(lambda: each_rig.published)
    assert each_rig.published[0].outcome == "succeeded"


async def test_after_the_stated_patience_an_unsent_write_has_failed(each_rig, api):
    api.stop()
    executor = await each_rig.replica(settings={"api_patience_hours": 0.5 / 3600})
    await executor.context.bus.publish(await each_rig.released())
    await each_rig.until(lambda: each_rig.published)
    (reply,) = each_rig.published
    assert (reply.outcome, reply.error.code) == ("failed", "api_unreachable")
    assert "connection refused" in reply.error.message


async def test_a_gateway_that_answers_503_to_all_does_not_put_the_backlog_in_doubt(rig, api):
    api.default = api.reply(503)
    executor = await rig.replica(settings={"api_concurrency": 2})
    commands = [await rig.released() for _ in range(60)]
    await executor.context.bus.publish(*commands)
    await rig.until(lambda: len(api.requests) >= 11)
    api.default = api.reply(201)
    await rig.until(lambda: len({reply.command_id for reply in rig.published}) == 60)
    assert sum(reply.outcome == "outcome_unknown" for reply in rig.published) < 15
    assert len(api.requests) == 60


async def test_a_read_is_tried_again_but_not_for_ever(rig, api, serving):
    api.script(api.hang_up(), api.reply(200, {"a": 1}))
    api.default = api.reply(500, {"message": "Null pointer"})
    executor = await rig.replica(serving=serving)
    assert (await executor(await rig.released("GET"))).reply.body == {"a": 1}
    reply = await executor(await rig.released("GET"))
    assert (reply.outcome, reply.error.message) == ("failed", "The API answered 500: Null pointer")


async def test_no_more_calls_are_in_flight_than_the_profile_allows(rig, api):
    in_flight, seen = [], []

    def slow(request):
        in_flight.append(request)
        time.sleep(0.05)
        seen.append(len(in_flight))
        in_flight.pop()
        return api.reply(201)

    api.default = slow
    executor = await rig.replica(concurrency=2)
    commands = [await rig.released() for _ in range(8)]
    await asyncio.gather(*map(executor, commands))
    assert (len(seen), max(seen) <= 2) == (8, True)


async def test_the_rate_limit_holds_across_replicas(each_rig, api):
    limit = {"calls": 4, "seconds": 0.2}
    replicas = [await each_rig.replica(rate_limit=limit) for _ in range(2)]
    commands = [await each_rig.released() for _ in range(9)]
    started = time.monotonic()
    await asyncio.gather(*(replicas[n % 2](command) for n, command in enumerate(commands)))
    assert len(api.requests) == 9
    assert time.monotonic() - started >= 0.39


async def test_a_call_held_back_by_anothers_reply_does_not_quote_it(rig, api):
    api.script(api.reply(429, {"message": "About invoice 7"}, {"Retry-After": "3600"}))
    executor = await rig.replica(serving=False)
    first, second = [await executor(await rig.released()) for _ in range(2)]
    assert (first.outcome, first.reply.status) == ("failed", 429)
    assert (second.outcome, second.reply, len(api.requests)) == ("failed", None, 1)
    assert "429" in second.error.message
    assert "invoice" not in second.error.message
