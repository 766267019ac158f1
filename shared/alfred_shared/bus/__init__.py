"""The bus: Kafka where ALFRED_KAFKA is set, else in this process."""

from alfred_shared.config.settings import Settings
from alfred_shared.runtime.service import Bus
from alfred_shared.storage.blobs import Blobs
from alfred_shared.storage.database import Database

_CHECK_SECONDS = 5


def open_bus(
    settings: Settings, database: Database, blobs: Blobs, *, give_up_after: float | None = None
) -> Bus:
    """Return the bus. Outages are retried for `give_up_after` seconds, by default without end."""
    if settings.kafka:
        from alfred_shared.bus.kafka import KafkaBus

        return KafkaBus(settings, database, blobs, give_up_after)
    from alfred_shared.bus.local import LocalBus

    return LocalBus(settings, database, blobs, give_up_after)


async def check_broker(settings: Settings) -> None:
    """Raise `Unavailable` within a few seconds if a broker is configured and does not answer."""
    if settings.kafka:
        from alfred_shared.bus.cluster import Cluster

        async with Cluster(settings).admin(_CHECK_SECONDS):
            pass
