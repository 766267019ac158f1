"""Deletes old runs' details, documents and dead letters, but not what prevents duplicates.

Documents' claims stay as hashes, and so does each run's id, status and request digest.
"""

from sqlalchemy import bindparam, delete, exists, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from alfred_operator.machine import repeats
from alfred_operator.machine.claims import Identity
from alfred_operator.machine.state import Run
from alfred_operator.store.claims import put_claims
from alfred_operator.store.runs import read_run
from alfred_shared.bus.dead_letters import DeadLetters
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.messages.public import WAITING, Result
from alfred_shared.storage.blobs import Blobs, Kind
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.decisions import decisions
from alfred_shared.storage.tables.executor import parked_calls, writes
from alfred_shared.storage.tables.operator import LIST_COLUMNS, claims, releases, runs
from alfred_shared.storage.tables.planning import model_choices

OPEN = ("running", "outcome_unknown", *WAITING)
KINDS: tuple[Kind, ...] = ("documents", "replies", "transcripts", "messages")
AT_ONCE = 200

_BLANK = (
    update(runs)
    .where(runs.c.id == bindparam("run"))
    .values(title="", purged_at=bindparam("at"), state=bindparam("rest"), result=bindparam("shown"))
    .values(dict.fromkeys(LIST_COLUMNS))
)


async def purge(database: Database, blobs: Blobs, before: float) -> None:
    """Purge the runs that ended before that time."""
    old = (
        select(runs.c.state)
        .where(runs.c.purged_at.is_(None), runs.c.created_at < before)
        .where(runs.c.updated_at < before)
        .where(runs.c.status.not_in(OPEN), runs.c.published)
        .limit(AT_ONCE)
    )
    while rows := await database.fetch(old):
        blanks = [_blank(read_run(row.state), before) for row in rows]
        ids = [str(blank["run"]) for blank in blanks]
        async with database.begin() as connection:
            await connection.execute(_BLANK, blanks)
            await _purge_claims(connection, ids)
            await connection.execute(delete(releases).where(releases.c.request_id.in_(ids)))
            await connection.execute(delete(decisions).where(decisions.c.request_id.in_(ids)))

    await _purge_leftovers(database, before)
    await DeadLetters(database, blobs).purge(before)
    aged = {kind: await blobs.older_than(kind, before) for kind in KINDS}
    if any(aged.values()):
        needed = await _blobs_of_kept_runs(database, before)
        for kind, names in aged.items():
            await blobs.delete(kind, *(name for name in names if name not in needed))


async def _purge_claims(connection: AsyncConnection, run_ids: list[str]) -> None:
    """Delete the runs' claims on a chat's request, and the summaries of those on a document."""
    theirs = claims.c.request_id.in_(run_ids)
    blanked = update(claims).where(theirs).values(summary=None)
    rows = await connection.execute(blanked.returning(claims.c.id, claims.c.identity))
    effects = {row.id: Identity.model_validate_json(row.identity).effects for row in rows}
    await put_claims(connection, (), [id_ for id_ in effects if effects[id_] == repeats.EFFECTS])


async def _purge_leftovers(database: Database, before: float) -> None:
    """Delete the rows that no kept run needs, whichever service wrote them."""
    # Without its release a command can never be sent, so its reply and its body can go.
    for table in (writes, parked_calls):
        released = exists().where(releases.c.command_id == table.c.command_id)
        await database.execute(delete(table).where(~released))
    # Such as a refused request, or the repeat of one that is purged already.
    kept = exists().where(runs.c.id == decisions.c.request_id, runs.c.purged_at.is_(None))
    await database.execute(delete(decisions).where(decisions.c.handled_at < before, ~kept))
    await database.execute(delete(model_choices).where(model_choices.c.chosen_at < before))


def _blank(run: Run, at: float) -> dict[str, object]:
    kept = ("id", "correlation_id", "created_at", "actor", "content", "revision", "status")
    rest = Run(start=Start(), **{name: getattr(run, name) for name in kept})
    shown = Result(
        request_id=run.id,
        correlation_id=run.correlation_id,
        status=run.status,
        revision=run.revision,
        owner=run.actor.name,
        feedback="This run is older than the time for which details are kept.",
    )
    return {
        "run": run.id,
        "at": at,
        "rest": rest.model_dump_json(exclude_defaults=True),
        "shown": shown.model_dump_json(exclude_defaults=True),
    }


async def _blobs_of_kept_runs(database: Database, before: float) -> set[str]:
    """Return the blobs of the runs that are open, or that waited and ended only lately."""
    needed: set[str] = set()
    last = ""
    kept = runs.c.status.in_(OPEN) | (runs.c.purged_at.is_(None) & (runs.c.created_at < before))
    query = select(runs.c.state).where(kept).order_by(runs.c.id).limit(AT_ONCE)
    while rows := await database.fetch(query.where(runs.c.id > last)):
        for row in rows:
            run = read_run(row.state)
            needed.update(d.sha256 for d in (*run.start.documents, *run.files.documents()))
            if run.step and run.step.parties_blob:
                needed.add(run.step.parties_blob)
            if run.chat:
                needed.add(run.chat.transcript)
            last = run.id
    return needed
