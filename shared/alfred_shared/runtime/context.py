"""The adapters that a process gives its services, built in one place."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from alfred_shared.bus import open_bus
from alfred_shared.config.apis import Apis
from alfred_shared.config.loader import load_config
from alfred_shared.config.settings import Settings
from alfred_shared.runtime.service import Bus
from alfred_shared.storage.blobs import Blobs, open_blobs
from alfred_shared.storage.database import Database, open_database

COMMAND_OUTAGE_SECONDS = 20
"""Seconds for which a single command retries in an outage. Services retry without end."""


@dataclass(frozen=True)
class Context:
    settings: Settings
    apis: Apis
    database: Database
    blobs: Blobs
    bus: Bus
    serving: bool = True
    """False inside a single command, whose services load lazily and handle only its runs."""
    read_only: bool = False
    """The executor refuses every call but a GET, whatever was approved."""
    interrupted: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when a single command is told to stop. Its executor then begins no more writes."""


@asynccontextmanager
async def open_context(
    settings: Settings, *, serving: bool = True, read_only: bool = False
) -> AsyncIterator[Context]:
    """Open the adapters. The bus is not started yet, so that services can subscribe first."""
    config = load_config(settings)
    async with open_database(settings, wait=serving) as database:
        blobs = open_blobs(settings, database)
        bus = open_bus(
            settings, database, blobs, give_up_after=None if serving else COMMAND_OUTAGE_SECONDS
        )
        yield Context(settings, Apis(config, database), database, blobs, bus, serving, read_only)
