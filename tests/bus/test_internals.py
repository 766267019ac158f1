"""A library version that renames a private attribute stops the start."""

import aiokafka
import pytest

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
