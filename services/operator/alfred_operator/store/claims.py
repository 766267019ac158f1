"""Reads and writes claims, inside the transaction that saves their runs."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import BindParameter, Row, bindparam, case, delete, select, text, update
from sqlalchemy.ext.asyncio import AsyncConnection

from alfred_operator.machine.claims import Claim, Identity
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.mapping import DocumentSummary
from alfred_shared.doctypes.trade.fingerprint import index_keys
from alfred_shared.storage.tables.operator import (
    claim_keys,
    claim_waits,
    claims,
    legacy_claims,
    runs,
)

_KEYS: BindParameter[list[str]] = bindparam("keys", expanding=True)
_LOCK = text("SELECT pg_advisory_xact_lock(id) FROM unnest(CAST(:ids AS bigint[])) AS id")
_FIND = (
    select(claim_keys.c.key, claims)
    .join_from(claim_keys, claims, claims.c.id == claim_keys.c.claim_id)
    .where(claim_keys.c.key.in_(_KEYS))
)
_FIND_LEGACY = (
    select(legacy_claims, case((runs.c.status == "succeeded", runs.c.operation)).label("operation"))
    .outerjoin_from(legacy_claims, runs, runs.c.id == legacy_claims.c.request_id)
    .where(legacy_claims.c.key.in_(_KEYS))
)
_RESTATE = update(claims).where(claims.c.id == bindparam("claim"))
_DELETE = delete(claims).where(claims.c.id.in_(_KEYS)).returning(claims.c.id)
_INSERT, _INSERT_KEYS = claims.insert(), claim_keys.insert()


async def outdated_searches(
    connection: AsyncConnection, moves: Sequence[Move]
) -> dict[str, tuple[Claim, ...]]:
    """Return, by run id, the claims of each move that assumed others than there are.

    The keys stay locked until the commit, so no replica adds a claim that a move has not seen.
    On SQLite the transaction already excludes all other writers.
    """
    keys = {key for move in moves for key in move.searched}
    locked = keys.union(*(_stored_keys(claim) for move in moves for claim in move.taken))
    if locked and connection.dialect.name == "postgresql":
        await connection.execute(_LOCK, {"ids": sorted({int(key[:15], 16) for key in locked})})
    if not keys:
        return {}
    by_key: dict[str, list[Claim]] = defaultdict(list)
    for row in await connection.execute(_FIND, {"keys": list(keys)}):
        identity = Identity.model_validate_json(row.identity)
        summary = DocumentSummary.model_validate_json(row.summary) if row.summary else None
        claim = Claim(row.id, row.request_id, row.state, row.since, identity, summary)
        by_key[row.key].append(claim)
    old_keys = list({key for move in moves for key in move.searched_legacy})
    old = (await connection.execute(_FIND_LEGACY, {"keys": old_keys})).all()
    outdated = {}
    for move in moves:
        found = {claim.id: claim for key in move.searched for claim in by_key[key]}
        current = (*found.values(), *_legacy(move.searched_legacy, old))
        if move.searched and _versions(current) != _versions(move.world.claims):
            outdated[move.run.id] = current
            continue
        for claim in move.taken:  # Later moves of this transaction must see it too.
            for key in _stored_keys(claim):
                by_key[key].append(claim)
    return outdated


async def write_claims(connection: AsyncConnection, moves: Sequence[Move]) -> None:
    taken = [claim for move in moves for claim in move.taken]
    states = {
        name: {"claim": name, "state": state, "since": move.world.now}
        for move in moves
        for name, state in move.restated.items()
    }
    freed = [name for name, row in states.items() if row["state"] is None]
    await put_claims(connection, taken, freed)
    if changed := [states[name] for name in sorted(states) if name not in freed]:
        await connection.execute(_RESTATE, changed)
    if waits := [{"request_id": m.run.id, "claim_id": m.behind.id} for m in moves if m.behind]:
        waiting = claim_waits.c.request_id.in_([wait["request_id"] for wait in waits])
        await connection.execute(delete(claim_waits).where(waiting))
        await connection.execute(claim_waits.insert(), waits)


async def put_claims(
    connection: AsyncConnection, taken: Sequence[Claim], freed: Sequence[str] = ()
) -> None:
    """Store the claims in place of any with their ids, and delete those that are freed."""
    gone = [*freed, *(claim.id for claim in taken)]
    if gone and (ids := (await connection.execute(_DELETE, {"keys": gone})).scalars().all()):
        await connection.execute(delete(claim_keys).where(claim_keys.c.claim_id.in_(ids)))
    if taken:
        await connection.execute(_INSERT, [_row(claim) for claim in taken])
    if keys := [{"key": key, "claim_id": c.id} for c in taken for key in _stored_keys(c)]:
        await connection.execute(_INSERT_KEYS, keys)


def _row(claim: Claim) -> dict[str, object]:
    assert claim.identity is not None
    return {
        "id": claim.id,
        "request_id": claim.run,
        "state": claim.state,
        "since": claim.since,
        "identity": claim.identity.model_dump_json(exclude_defaults=True),
        "summary": claim.summary and claim.summary.model_dump_json(exclude_defaults=True),
    }


def _stored_keys(claim: Claim) -> set[str]:
    if claim.identity is None:
        return set()
    shared = {claim.identity.order, *claim.identity.new_supplier} - {""}
    return index_keys(claim.identity.document)[0] | shared


def _legacy(searched: set[str], rows: Sequence[Row[*tuple[Any, ...]]]) -> list[Claim]:
    held: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for row in rows:
        if row.key in searched:
            held[row.request_id, row.operation].add(row.key)
    return [
        Claim(run, run, "written", 0, keys=frozenset(keys), operation=operation)
        for (run, operation), keys in held.items()
    ]


def _versions(found: Collection[Claim]) -> set[tuple[str, str, float]]:
    return {(claim.id, claim.state, claim.since) for claim in found}
