"""Choices that people confirmed. The operator writes them with the transition that earned them.

| kind | key | value |
| --- | --- | --- |
| route | `intent_key(intent)` | the operation id or recipe name |
| lookup | `lookup_key(tenant, name, value)` | the record, as a `Candidate` |
| account | each of `party_keys(fields)` | the IBANs booked for that supplier, joined by commas |
| ignored | the part of a request, the operation and the name of what may stay unused | true |
| company | a name's `company_key` | a name under which the firm receives documents |
| accepted | a check and one of `party_keys(fields)` | what a person accepted from that supplier |
"""

import asyncio
import json
import re
from collections.abc import Mapping, Sequence
from typing import Literal

from sqlalchemy import bindparam, select

from alfred_shared.contracts.base_model import Json
from alfred_shared.storage.database import Database, shared
from alfred_shared.storage.tables.operator import memories
from alfred_shared.text.normalise import compact, plain

Kind = Literal["route", "lookup", "account", "ignored", "company", "accepted"]

_RECALL = shared(
    select(memories.c.key, memories.c.value).where(
        memories.c.kind == bindparam("kind"),
        memories.c.api == bindparam("api"),
        memories.c.key == bindparam("key"),
    )
)
_RECALL_ALL = shared(
    select(memories.c.value)
    .where(memories.c.kind == bindparam("kind"), memories.c.api == bindparam("api"))
    .order_by(memories.c.key)
)


async def recall(
    database: Database, kind: Kind, api: str, keys: Sequence[str]
) -> Mapping[str, Json]:
    asked = (database.fetch(_RECALL, {"kind": kind, "api": api, "key": key}) for key in keys)
    return {row.key: json.loads(row.value) for rows in await asyncio.gather(*asked) for row in rows}


async def recall_all(database: Database, kind: Kind, api: str) -> list[Json]:
    rows = await database.fetch(_RECALL_ALL, {"kind": kind, "api": api})
    return [json.loads(row.value) for row in rows]


def intent_key(intent: str) -> str:
    """Return a key that is the same for intents that differ only in spelling or numbers."""
    return re.sub(r"\d+", "0", plain(intent))[:500]


def lookup_key(tenant: str, name: str, value: str) -> str:
    """Return the key of a look-up's value. Record ids hold only within one tenant."""
    return f"{name}:{compact(value)[:400]}@{tenant}"
