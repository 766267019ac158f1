"""Fills a database as a year of use would, far faster than real runs could."""

import json
import time
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from alfred_shared.config.settings import Settings
from alfred_shared.storage.database import open_database
from alfred_shared.storage.tables.operator import memories, runs

SUPPLIERS = 500
REASONS = ("approval", "uncertain", "lookup", "check:iban", "check:totals", "duplicate")


async def store_copies(settings: Settings, count: int) -> None:
    """Copy the first booked run and the first waiting one. One copy in fifty waits."""
    random, now = Random(0), time.time()
    async with open_database(settings) as database:
        first = runs.select().order_by(runs.c.created_at).limit(1)
        (booked,) = await database.fetch(first.where(runs.c.status == "succeeded"))
        (waiting,) = await database.fetch(first.where(runs.c.status == "needs_approval"))

        def copy(number: int) -> dict[str, Any]:
            source = booked if number % 50 else waiting
            row, name = source._asdict(), f"copy-{number}"
            started = now - 3600 - (count - number) / count * 360 * 86_400
            untouched = source is booked and random.random() < 0.8
            return row | {
                "id": name,
                **{text: row[text].replace(source.id, name) for text in ("state", "result")},
                "created_at": started,
                "due": str(datetime.fromtimestamp(started, UTC).date() + timedelta(30)),
                "supplier": f"Supplier {random.randrange(SUPPLIERS)}",
                "outcome": "untouched" if untouched else random.choice(REASONS),
                "cost_usd": None if untouched else 0.002,
                "published": True,
                "due_at": None,
            }

        for start in range(0, count, 500):
            numbers = range(start, min(start + 500, count))
            async with database.begin() as connection:
                await connection.execute(runs.insert(), [copy(number) for number in numbers])


async def store_memories(settings: Settings, api: str, count: int) -> None:
    """Remember the bank accounts of so many suppliers."""
    confirmed = {"kind": "account", "api": api, "confirmed_by": "bench", "confirmed_at": 0}
    rows = [
        confirmed | {"key": f"name:supplier{n}", "value": json.dumps(f"DE00{n:018}")}
        for n in range(count)
    ]
    async with open_database(settings) as database:
        await database.execute(memories.insert(), rows)
