"""Choices that people confirmed. The operator writes them with the transition that earned them.

| kind | key | value |
| --- | --- | --- |
| route | `wording_key(intent)`; in 0.1.0 `intent_key` | the operation id or recipe name |
| lookup | `lookup_key(tenant, name, value)` | the record, as a `Candidate` |
| account | each of `party_keys(fields)`, and `firm:CORE FORM` | its IBANs, joined by commas |
| ignored | the part of a request, the operation and the name of what may stay unused | true |
| pairing | see `pairing_entries` | a field's property, or the allowed value that a text means |
| company | a name's `company_key` | a name under which the firm receives documents |
| accepted | a check and one of `party_keys(fields)` | what a person accepted from that supplier |
| coding | `coding_key(tenant, name)` | by property, that supplier's `Habit` |
| tax_code | `tax_code_key(tenant, combination)` | the API's tax code |
"""

import asyncio
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from sqlalchemy import Integer, bindparam, func, select

from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.storage.database import Database, batched
from alfred_shared.storage.tables.operator import memories
from alfred_shared.text.normalise import compact, plain

Kind = Literal[
    "coding", "tax_code", "route", "lookup", "account", "ignored", "pairing", "company", "accepted"
]

_RECALL = batched(
    select(memories.c.key, memories.c.value).where(
        memories.c.kind == bindparam("kind"),
        memories.c.api == bindparam("api"),
        memories.c.key == bindparam("key"),
    )
)
_RECALL_ALL = batched(
    select(memories.c.value)
    .where(memories.c.kind == bindparam("kind"), memories.c.api == bindparam("api"))
    .order_by(memories.c.key)
)
_RECALL_UNDER = batched(
    select(memories.c.key, memories.c.value).where(
        memories.c.kind == bindparam("kind"),
        memories.c.api == bindparam("api"),
        func.substr(
            memories.c.key, bindparam("first", type_=Integer), bindparam("length", type_=Integer)
        )
        == bindparam("prefix"),
    )
)


async def recall(
    database: Database, kind: Kind, api: str, keys: Sequence[str]
) -> Mapping[str, Json]:
    asked = (database.fetch(_RECALL, {"kind": kind, "api": api, "key": key}) for key in keys)
    return {row.key: json.loads(row.value) for rows in await asyncio.gather(*asked) for row in rows}


async def recall_all(database: Database, kind: Kind, api: str) -> list[Json]:
    rows = await database.fetch(_RECALL_ALL, {"kind": kind, "api": api})
    return [json.loads(row.value) for row in rows]


async def recall_under(database: Database, kind: Kind, api: str, prefix: str) -> dict[str, Json]:
    """Return the memories whose keys begin with `prefix`, by the rest of the key."""
    wanted = {"kind": kind, "api": api, "prefix": prefix, "first": 1, "length": len(prefix)}
    rows = await database.fetch(_RECALL_UNDER, wanted)
    return {row.key.removeprefix(prefix): json.loads(row.value) for row in rows}


def pairing_entries(operation: str, pairings: Pairings) -> Iterator[tuple[str, Json]]:
    """Yield the key and value of each pairing: `OP field NAME` or `OP word TEXT POINTER`."""
    for name, pointer in pairings.fields.items():
        if len(name) <= 400 and name.isprintable():
            yield f"{operation} field {name}", pointer
    for pointer, words in pairings.words.items():
        yield from ((f"{operation} word {compact(w)} {pointer}", v) for w, v in words.items())


async def recall_pairings(database: Database, api: str, operation: str) -> Pairings:
    fields: dict[str, str] = {}
    words: dict[str, dict[str, Json]] = {}
    for key, value in (await recall_under(database, "pairing", api, f"{operation} ")).items():
        match key.split(" "):
            case ["field", *name]:
                fields[" ".join(name)] = value
            case ["word", text, *pointer]:
                words.setdefault(" ".join(pointer), {})[text] = value
    return Pairings(fields=fields, words=words)


def intent_key(intent: str) -> str:
    """Return a key that is the same for intents that differ only in spelling or numbers."""
    return re.sub(r"\d+", "0", plain(intent))[:500]


def wording_key(intent: str) -> str:
    """Return a key that is also the same for other quotes, dates, addresses and `owner/name`."""
    from alfred_shared.text.tokens import tokenise

    def masked(kind: str, text: str) -> str:
        is_value = kind in ("quote", "email", "url", "date") or (kind == "id" and "/" in text)
        return "0" if is_value else text

    return intent_key(" ".join(masked(token.kind, token.text) for token in tokenise(intent)))


def lookup_key(tenant: str, name: str, value: str, others: Mapping[str, str] = {}) -> str:
    """Return the key of a look-up's value. Record ids hold only within one tenant."""
    name += f"+{digest(dict(others))[:16]}" if others else ""
    return f"{name}:{compact(value)[:400]}@{tenant}"


def coding_key(tenant: str, party: str) -> str:
    return f"{compact(party)[:400]}@{tenant}"


def tax_code_key(tenant: str, combination: str) -> str:
    return f"{combination[:400]}@{tenant}"
