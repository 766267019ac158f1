import asyncio
import threading
import time
from contextlib import AsyncExitStack

import pytest

from alfred_operator.store.purge import purge
from alfred_shared.contracts.calls import tenant_key
from alfred_shared.errors import Unauthorized, Unavailable
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.executor import writes
from alfred_shared.storage.tables.operator import releases

KEYED = {"operations": {"op": {"idempotency": {"header": "Idempotency-Key", "lifetime": 600}}}}
SHORT_LEASE = {"timeout": 0.3, "settings": {"lease_seconds": 0.3}}


class Interrupted(Database):
    """The real database, with a hook before and after each of the executor's write statements."""

    def __init__(self, database, before=None, after=None):
        super().__init__(database.engine)
        self.before, self.after, self.count = before or {}, after or {}, 0

    async def fetch(self, statement, parameters=None):
        if not parameters or ("seal" not in parameters and "holder" not in parameters):
            return await super().fetch(statement, parameters)
        self.count += 1
        number = self.count
        if number in self.before:
            await self.before[number]()
        rows = await super().fetch(statement, parameters)
        if number in self.after:
            await self.after[number]()
        return rows


async def outage():
    raise Unavailable("database_unavailable", "down")


@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_nothing_is_sent_without_a_release_of_exactly_this_command(each_rig, api, method):
    executor = await each_rig.replica()
    released = await each_rig.released(method)
    other_args = released.call.args.but(query={"to": "elsewhere"})
    forged = [
        each_rig.command(method),
        each_rig.command(method, api="unknown"),
        released.but(call=released.call.but(args=other_args)),
        released.but(call=released.call.but(write=not released.call.write)),
    ]
    for command in forged:
        with pytest.raises(Unauthorized):
            await executor(command)
    assert api.requests == []


async def test_a_write_takes_two_statements_and_its_outcome_is_replayed(each_rig, api):
    api.script(api.reply(201, {"id": 7}))
    counted = Interrupted(each_rig.database)
    command = await each_rig.released()
    first = await (await each_rig.replica(database=counted))(command)
    assert (first.outcome, first.reply.body, counted.count) == ("succeeded", {"id": 7}, 2)
    assert await (await each_rig.replica())(command) == first
    assert [request.json for request in api.requests] == [{"amount": 1}]


async def test_replicas_that_race_send_once_and_agree(each_rig, api):
    api.default = api.reply(201, {}, after=0.05)
    replicas = [await each_rig.replica() for _ in range(3)]
    commands = [await each_rig.released(args={"body": number}) for number in range(10)]
    replies = await asyncio.gather(*(run(command) for command in commands for run in replicas))
    assert {reply.outcome for reply in replies} == {"succeeded"}
    assert sorted(request.json for request in api.requests) == list(range(10))


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
async def test_a_hang_up_on_a_used_connection_is_unknown_after_one_send(rig, api, serving, method):
    api.script(api.reply(200, {}), api.hang_up())
    executor = await rig.replica(serving=serving)
    await executor(await rig.released("GET"))
    command = await rig.released(method)
    assert [(await executor(command)).outcome for _ in range(2)] == ["outcome_unknown"] * 2
    assert [request.method for request in api.requests] == ["GET", method]


async def test_a_connection_that_the_server_closed_while_idle_is_not_used(rig, api, serving):
    async def close_unnoticed():
        api.drop_connections()
        time.sleep(0.02)

    database = Interrupted(rig.database, after={3: close_unnoticed})
    executor = await rig.replica(serving=serving, database=database)
    replies = [await executor(await rig.released()) for _ in range(2)]
    assert [reply.outcome for reply in replies] == ["succeeded"] * 2
    assert len({request.client_port for request in api.requests}) == 2


async def test_what_each_answer_means_for_a_write_without_a_key(rig, api, serving):
    as_json = {"Content-Type": "application/json"}
    cases = [
        (api.reply(204), "succeeded"),
        (api.reply(200, b"", as_json), "succeeded"),
        (api.reply(200, b"{broken", as_json), "succeeded"),
        (api.reply(200, b"[" * 5000, as_json), "succeeded"),
        (api.reply(200, b'["\\ud800"]', as_json), "succeeded"),
        (api.reply(200, b"not gzip", {"Content-Encoding": "gzip"}), "succeeded"),
        (api.hang_up(b"HTTP/1.1 201 Created\r\nContent-Length: 99\r\n\r\n{", after=0), "succeeded"),
        (api.reply(500), "outcome_unknown"),
        (api.reply(400), "failed"),
        (api.reply(503), "outcome_unknown"),
        (api.reply(409), "failed"),
        (api.reply(307, headers={"Location": f"{api.url}/moved"}), "outcome_unknown"),
        (api.hang_up(b"not HTTP\r\n\r\n"), "outcome_unknown"),
        (api.stall(), "outcome_unknown"),
    ]
    executor = await rig.replica(serving=serving, timeout=1)
    api.script(*(answer for answer, _ in cases))
    replies = [await executor(await rig.released()) for _ in cases]
    assert [reply.outcome for reply in replies] == [outcome for _, outcome in cases]
    assert [request.path for request in api.requests] == ["/bills"] * len(cases)


async def test_a_429_is_sent_again_after_its_retry_after(each_rig, api):
    times = []
    answers = iter([api.reply(429, headers={"Retry-After": "0.3"}), api.reply(201)])
    api.default = lambda _: times.append(time.monotonic()) or next(answers)
    assert (await (await each_rig.replica())(await each_rig.released())).outcome == "succeeded"
    assert times[1] - times[0] >= 0.3


async def test_with_a_key_the_same_request_is_sent_until_it_succeeds(each_rig, api):
    api.script(api.hang_up(), api.reply(409), api.reply(500), api.reply(201))
    executor = await each_rig.replica(**KEYED)
    assert (await executor(await each_rig.released())).outcome == "succeeded"
    await executor(await each_rig.released())
    *resent, other = [request.headers["Idempotency-Key"] for request in api.requests]
    assert resent == [resent[0]] * 4
    assert other != resent[0]


async def test_a_refusal_is_failed_only_if_no_earlier_attempt_is_in_doubt(each_rig, api):
    api.script(api.reply(409), api.reply(502), api.reply(401))
    executor = await each_rig.replica(**KEYED)
    assert (await executor(await each_rig.released())).outcome == "failed"
    assert (await executor(await each_rig.released())).outcome == "outcome_unknown"


async def test_nothing_is_resent_once_the_key_has_expired(each_rig, api):
    times = []
    api.default = lambda _: times.append(time.monotonic()) or api.reply(500)
    policy = {"op": {"idempotency": {"lifetime": 0.8}}}
    executor = await each_rig.replica(operations=policy)
    reply = await executor(await each_rig.released(idempotency_header="Key"))
    assert reply.outcome == "outcome_unknown"
    assert times[-1] - times[0] < 0.8


async def test_a_key_of_unknown_lifetime_is_sent_but_allows_no_resend(rig, api):
    api.script(api.reply(500))
    reply = await (await rig.replica())(await rig.released(idempotency_header="Key"))
    assert reply.outcome == "outcome_unknown"
    assert [bool(request.headers["Key"]) for request in api.requests] == [True]


async def test_a_process_frozen_past_its_lease_does_not_send(each_rig, api, serving):
    thaw, command = asyncio.Event(), await each_rig.released()
    database = Interrupted(each_rig.database, after={1: thaw.wait})
    frozen = await each_rig.replica(serving=serving, database=database, **SHORT_LEASE)
    other = await each_rig.replica(**SHORT_LEASE)
    pending = asyncio.create_task(frozen(command))
    await asyncio.sleep(0.2)
    assert (await other(command)).outcome == "outcome_unknown"
    thaw.set()
    assert (await pending).outcome == "failed"
    assert api.requests == []


async def test_a_late_success_replaces_unknown_and_is_published(each_rig, api):
    thaw, command = asyncio.Event(), await each_rig.released()
    database = Interrupted(each_rig.database, before={2: thaw.wait})
    slow = await each_rig.replica(database=database, timeout=1, settings={"lease_seconds": 0.1})
    other = await each_rig.replica()
    handler = asyncio.create_task(slow(command))
    await each_rig.until(lambda: api.requests)
    handler.cancel()
    assert (await other(command)).outcome == "outcome_unknown"
    thaw.set()
    await each_rig.until(lambda: each_rig.published)
    assert each_rig.published[0].outcome == (await other(command)).outcome == "succeeded"
    assert len(api.requests) == 1


async def test_a_late_success_is_published_even_if_the_databases_answer_is_lost(each_rig, api):
    thaw, command = asyncio.Event(), await each_rig.released()
    database = Interrupted(each_rig.database, before={2: thaw.wait}, after={2: outage})
    slow = await each_rig.replica(database=database, timeout=1, settings={"lease_seconds": 0.1})
    handler = asyncio.create_task(slow(command))
    await each_rig.until(lambda: api.requests)
    handler.cancel()
    assert (await (await each_rig.replica())(command)).outcome == "outcome_unknown"
    thaw.set()
    await each_rig.until(lambda: each_rig.published)
    assert each_rig.published[0].outcome == "succeeded"


async def test_a_sender_that_stood_still_past_its_timeout_still_reads_the_reply(rig, api, serving):
    answer = threading.Event()
    api.script(api.reply(201, {"id": 1}, after=answer))
    executor = await rig.replica(serving=serving, timeout=1)
    pending = asyncio.create_task(executor(await rig.released()))
    await rig.until(lambda: api.requests)
    answer.set()
    time.sleep(1.3)
    assert (await pending).outcome == "succeeded"


@pytest.mark.parametrize("database_settings", ["postgres"], indirect=True)
async def test_an_outcome_does_not_wait_for_a_backlog_of_other_statements(each_rig, api):
    answer, database = threading.Event(), each_rig.database
    api.script(api.reply(201, after=answer))
    pending = asyncio.create_task((await each_rig.replica())(await each_rig.released()))
    await each_rig.until(lambda: api.requests)
    async with AsyncExitStack() as backlog:
        for _ in range(database.engine.pool.size()):
            await backlog.enter_async_context(database.begin())
        answer.set()
        assert (await asyncio.wait_for(pending, 8)).outcome == "succeeded"


async def test_with_a_key_another_replica_finishes_an_abandoned_write(each_rig, api):
    thaw, command = asyncio.Event(), await each_rig.released()
    database = Interrupted(each_rig.database, before={2: thaw.wait})
    api.script(api.reply(400), api.reply(201))
    lease = {"timeout": 1, "settings": {"lease_seconds": 0.1}}
    dying = await each_rig.replica(database=database, **KEYED, **lease)
    pending = asyncio.create_task(dying(command))
    await each_rig.until(lambda: api.requests)
    assert (await (await each_rig.replica(**KEYED))(command)).outcome == "succeeded"
    thaw.set()
    assert (await pending).outcome == "succeeded"
    assert len({request.headers["Idempotency-Key"] for request in api.requests}) == 1


async def test_a_shutdown_finishes_the_write_in_flight(each_rig, api):
    answer = threading.Event()
    api.script(api.reply(201, after=answer))
    executor, command = await each_rig.replica(), await each_rig.released()
    await executor.context.bus.publish(command)
    await each_rig.until(lambda: api.requests)
    asyncio.get_running_loop().call_later(0.1, answer.set)
    await executor.stop()
    assert (await (await each_rig.replica())(command)).outcome == "succeeded"
    assert len(api.requests) == 1


async def test_a_database_outage_around_the_send_loses_nothing(each_rig, api):
    # The claim's answer is lost; then the outcome cannot be written; then its answer is lost too.
    database = Interrupted(each_rig.database, before={3: outage}, after={1: outage, 4: outage})
    executor = await each_rig.replica(database=database)
    assert (await executor(await each_rig.released())).outcome == "succeeded"
    assert len(api.requests) == 1


async def test_a_write_that_failed_unsent_is_not_sent_by_a_later_delivery(each_rig, api):
    command = await each_rig.released()
    moved = await each_rig.replica(base_url=f"{api.url}/v2")
    assert (await moved(command)).error.code == "base_url_changed"
    assert (await (await each_rig.replica())(command)).outcome == "failed"
    assert api.requests == []


async def test_a_broken_profile_never_turns_a_success_into_a_failure(rig, api):
    command = await rig.released()
    await (await rig.replica())(command)
    broken = await rig.replica(operations={"op": {"idempotency": {"lifetime": 9}}})
    assert (await broken(command)).outcome == "succeeded"
    assert (await broken(await rig.released())).error.code == "bad_profile"


async def test_a_profile_can_say_that_a_200_is_a_failure(rig, api):
    api.script(
        api.reply(200, {"ok": True}), api.reply(200, {"ok": False, "error": "Closed period"})
    )
    api.script(api.reply(200, b"<html>Maintenance</html>"))
    executor = await rig.replica(operations={"op": {"success": {"pointer": "/ok", "equals": True}}})
    replies = [await executor(await rig.released()) for _ in range(3)]
    assert [reply.outcome for reply in replies] == ["succeeded", "failed", "outcome_unknown"]
    assert "Closed period" in replies[1].error.message


async def test_the_record_of_a_write_is_purged_only_after_its_release(each_rig):
    executor = await each_rig.replica()
    old, kept = await each_rig.released(), await each_rig.released()
    await asyncio.gather(executor(old), executor(kept))
    await each_rig.database.execute(
        releases.delete().where(releases.c.command_id == old.command_id)
    )
    await purge(each_rig.database, each_rig.blobs, 0)
    rows = await each_rig.database.fetch(writes.select())
    assert [row.command_id for row in rows] == [kept.command_id]


async def test_a_write_released_for_one_tenant_is_not_sent_to_another(rig, api):
    command = rig.command()
    command = command.but(call=command.call.but(tenant=tenant_key(api.url, {})))
    moved = await rig.replica(parameters={"header": {"Tenant": "b"}})
    finished = await moved(await rig.release(command, None))
    assert (finished.outcome, finished.error.code) == ("failed", "parameters_changed")
    assert api.requests == []
