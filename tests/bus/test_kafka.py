"""Commits, rebalances and crashes, on a real broker."""

import asyncio
import os
import subprocess
import sys

from aiokafka import AIOKafkaClient, errors
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.protocol.commit import OffsetFetchRequest, OffsetFetchResponse_v3
from prometheus_client import REGISTRY

from alfred_shared.bus.cluster import Cluster
from alfred_shared.bus.offsets import SUSPICIOUS_CRASHES
from alfred_shared.bus.poison import MAX_TRIES
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.errors import Unavailable
from tests.bus.rig import done, job, subscription, until
from tools.processes import Process

WORKER = {"service": "worker", "topic": "alfred.extract"}


async def test_no_offset_is_committed_past_a_record_that_is_not_finished(kafka_rig):
    mended = False

    async def handle(command):
        if command.text == "5" and not mended:
            raise Unavailable("down", "Down.")
        return done(command)

    async def committed_reaches(offset):
        async with asyncio.timeout(30):
            while await kafka_rig.committed() < offset:
                await asyncio.sleep(0.05)

    bus = await kafka_rig.bus(subscription(handle))
    # These keys share a partition.
    keys = [key for key in map(str, range(99)) if partition_of(key) == 0][:10]
    await bus.publish(*(job(str(n), key) for n, key in enumerate(keys)))
    await kafka_rig.wait_for(Topic.REPLIES, 9)
    await committed_reaches(5)
    await asyncio.sleep(0.6)
    assert await kafka_rig.committed() == 5

    mended = True
    await committed_reaches(10)


def partition_of(key):
    from aiokafka.partitioner import DefaultPartitioner

    return DefaultPartitioner()(key.encode(), [0, 1], [0, 1])


async def test_a_record_cancelled_by_shutdown_is_not_committed_and_comes_again(kafka_rig):
    seen = []

    async def handle(command):
        seen.append(command.text)
        if seen == ["quick", "stuck"]:
            await asyncio.Event().wait()
        return done(command)

    first = await kafka_rig.bus(subscription(handle), watch=False)
    await first.publish(job("quick"), job("stuck"))
    await until(lambda: len(seen) == 2)
    await first.stop()
    assert await kafka_rig.committed() == 1

    await kafka_rig.bus(subscription(handle))
    await kafka_rig.wait_for(Topic.REPLIES)
    assert seen == ["quick", "stuck", "stuck"]


async def test_a_coordinator_that_moves_does_not_bring_the_whole_topic_again(
    kafka_rig, monkeypatch
):
    seen, send = [], AIOKafkaClient.send
    # What a broker answers that is not, or not yet, the group's coordinator.
    refusals = [OffsetFetchResponse_v3(0, [], errors.NotCoordinatorForGroupError.errno)]

    async def handle(command):
        seen.append(command.text)
        return done(command)

    async def refuse_once(client, node, request, **options):
        if isinstance(request, OffsetFetchRequest) and refusals:
            return refusals.pop()
        return await send(client, node, request, **options)

    first = await kafka_rig.bus(subscription(handle), watch=False)
    await first.publish(job("old"))
    await until(lambda: seen)
    await first.stop()
    monkeypatch.setattr(AIOKafkaClient, "send", refuse_once)
    second = await kafka_rig.bus(subscription(handle), watch=False)
    await second.publish(job("new"))
    await until(lambda: "new" in seen)
    assert (seen, refusals) == (["old", "new"], [])


async def test_a_full_consumer_takes_no_more_and_reports_its_lag(kafka_rig):
    gate = asyncio.Event()

    async def handle(command):
        await gate.wait()
        return done(command)

    bus = await kafka_rig.bus(subscription(handle, limit=4))
    await bus.publish(*(job("x", str(n)) for n in range(100)))
    await until(lambda: REGISTRY.get_sample_value("alfred_consumer_lag", WORKER) == 100)
    assert REGISTRY.get_sample_value("alfred_messages_in_flight", WORKER) < 8

    gate.set()
    assert len(await kafka_rig.wait_for(Topic.REPLIES, 100)) == 100


async def test_replicas_that_join_and_leave_lose_and_repeat_nothing(kafka_rig):
    handled = []

    def worker(name):
        async def handle(command):
            await asyncio.sleep(0.02)
            handled.append((name, int(command.text)))
            return []

        return subscription(handle, limit=2)

    first = await kafka_rig.bus(worker("first"), watch=False)
    await first.publish(*(job(str(n), str(n)) for n in range(400)))
    await kafka_rig.bus(worker("second"), watch=False)
    await until(lambda: any(name == "second" for name, _ in handled))
    await first.stop()
    await until(lambda: len({number for _, number in handled}) == 400)

    assert sorted(number for _, number in handled) == list(range(400))


async def test_only_the_record_that_kills_its_consumer_is_set_aside(
    kafka_rig, deployment, tmp_path
):
    bus = await kafka_rig.bus()
    await bus.publish(*(job("poison" if n == 7 else "fine", str(n)) for n in range(20)))
    env = os.environ | deployment.env | {"ALFRED_KAFKA_SESSION_SECONDS": "1.5"}
    victim = Process([sys.executable, "-m", "tests.bus.victim"], tmp_path / "victim.log", env=env)

    def answers():
        return {reply["request_id"]: reply["type"] for reply in kafka_rig.on(Topic.REPLIES)}

    starts = 0
    try:
        while len(answers()) < 20 and starts < 10:
            victim.start()
            starts += 1
            await until(lambda: not victim.running or len(answers()) == 20)
    finally:
        victim.kill()

    assert answers() == {str(n): "failed" if n == 7 else "extracted" for n in range(20)}
    [letter] = await kafka_rig.wait_for(Topic.DEAD_LETTERS)
    assert (letter["request_id"], letter["error"]["code"]) == ("7", "poison_message")
    assert starts == SUSPICIOUS_CRASHES + MAX_TRIES + 1


async def test_odd_keys_and_headers_from_another_client_stall_nothing(kafka_rig, deployment):
    async def echo(command):
        return done(command)

    def kcat(text, *options):
        target = ["-b", deployment.settings.kafka, "-t", deployment.topic(Topic.EXTRACT), "-p", "0"]
        value = job(text).model_dump_json().encode()
        subprocess.run(["kcat", "-P", *target, *options], input=value, check=True)

    await kafka_rig.bus()
    kcat("null header", "-H", "empty")
    kcat("bad name", "-H", b"\xff=1")
    kcat("bad bytes", "-k", b"\xff", "-H", b"traceparent=\xfe", "-H", "reply_to=elsewhere")
    await kafka_rig.bus(subscription(echo), watch=False)

    replies = await kafka_rig.wait_for(Topic.REPLIES, 2)
    assert {reply["command_id"] for reply in replies} == {"null header", "bad bytes"}
    [letter] = await kafka_rig.wait_for(Topic.DEAD_LETTERS)
    assert (letter["offset"], letter["error"]["code"]) == (1, "unreadable_record")


async def test_an_outcome_can_be_published_after_the_bus_has_stopped(kafka_rig):
    await kafka_rig.bus()
    bus = await kafka_rig.bus(watch=False)
    await bus.stop()
    await bus.publish(*done(job("late")))

    assert (await kafka_rig.wait_for(Topic.REPLIES))[0]["command_id"] == "late"


async def test_topics_are_created_as_stated(kafka_rig):
    await kafka_rig.bus()
    cluster = Cluster(kafka_rig.settings)
    name = cluster.name(Topic.REQUESTS)
    async with cluster.admin() as admin:
        [topic] = await admin.describe_topics([name])
        [answer] = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, name)])
    config = {entry[0]: entry[1] for entry in answer.resources[0][4]}

    assert len(topic["partitions"]) == 2
    assert config["retention.ms"] == str(7 * 86_400_000)
    assert int(config["max.message.bytes"]) > 16 * 2**20
