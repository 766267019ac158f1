"""A small service on a real bus."""

import asyncio
import json

from aiokafka import TopicPartition

from alfred_shared.bus import open_bus
from alfred_shared.bus.cluster import Cluster
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.commands import ExtractFields
from alfred_shared.contracts.messages.replies import FieldsExtracted
from alfred_shared.runtime.service import Subscription, decoder
from alfred_shared.storage.blobs import open_blobs


def job(text, key="run"):
    return ExtractFields(
        request_id=key, correlation_id=f"c-{key}", command_id=text[:20], text=text, wanted=()
    )


def done(command):
    return [FieldsExtracted(**command.ids(), fields={})]


def subscription(handle, limit=512):
    return Subscription("worker", Topic.EXTRACT, decoder(ExtractFields), handle, limit)


async def until(condition, seconds=60):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.01)


class Rig:
    def __init__(self, settings, database, stack):
        self.settings = settings
        self.database = database
        self.blobs = open_blobs(settings, database)
        self.heard = []
        self._stack = stack

    async def bus(self, *subscriptions, watch=True, give_up_after=None):
        bus = open_bus(self.settings, self.database, self.blobs, give_up_after=give_up_after)
        for each in subscriptions:
            bus.subscribe(each)
        for topic in (Topic.REPLIES, Topic.DEAD_LETTERS, Topic.RESULTS) if watch else ():
            bus.watch(topic, self.heard.append)
        await bus.start()
        self._stack.push_async_callback(bus.stop)
        return bus

    def on(self, topic):
        return [json.loads(record.value) for record in self.heard if record.topic == topic]

    async def wait_for(self, topic, count=1):
        await until(lambda: len(self.on(topic)) >= count)
        return self.on(topic)

    async def committed(self):
        """The sum over the worker's partitions."""
        cluster = Cluster(self.settings)
        partitions = [TopicPartition(cluster.name(Topic.EXTRACT), number) for number in range(2)]
        async with cluster.admin() as admin:
            group = cluster.group("worker", Topic.EXTRACT)
            found = await admin.list_consumer_group_offsets(group, partitions=partitions)
        return sum(max(each.offset, 0) for each in found.values())
