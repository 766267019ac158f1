"""A library version that renames a private attribute stops the start."""

import asyncio
import socket

import aiokafka
import pytest
import uvloop
from aiokafka.conn import AIOKafkaConnection
from aiokafka.errors import KafkaConnectionError
from aiokafka.protocol.admin import ApiVersionRequest

from alfred_shared.bus.internals import PatchedConsumer, PatchedProducer
from alfred_shared.errors import UsageError


@pytest.mark.parametrize("client", [PatchedConsumer, PatchedProducer])
async def test_a_missing_patch_point_is_refused(monkeypatch, client):
    monkeypatch.delattr(aiokafka.AIOKafkaClient, "_metadata_update")
    with pytest.raises(UsageError, match="_metadata_update"):
        client()


async def test_a_consumer_whose_tasks_cannot_be_watched_does_not_start(monkeypatch):
    async def start_without_a_fetch_task(_):
        pass

    monkeypatch.setattr(aiokafka.AIOKafkaConsumer, "start", start_without_a_fetch_task)
    consumer = PatchedConsumer()
    with pytest.raises(UsageError, match="_fetch_task"):
        await consumer.start()
    await consumer.close()


def test_a_socket_that_uvloop_has_closed_is_a_broken_connection():
    async def send_on_a_closed_socket():
        ours, theirs = socket.socketpair()
        with theirs:
            connection = AIOKafkaConnection("127.0.0.1", 1)
            connection._reader, connection._writer = await asyncio.open_connection(sock=ours)
            connection._read_task = asyncio.get_running_loop().create_future()
            connection._writer.transport.abort()
            await asyncio.sleep(0.01)
            connection.send(ApiVersionRequest())

    with pytest.raises(KafkaConnectionError, match="is closed"):
        uvloop.run(send_on_a_closed_socket())
