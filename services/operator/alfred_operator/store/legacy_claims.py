"""Turns the keys that release 0.1.0 stored into claims, where their runs are still whole."""

from collections.abc import Mapping

from sqlalchemy import delete, select, update

from alfred_operator.machine.claiming import state_of, take_claim
from alfred_operator.machine.identity import identity_of
from alfred_operator.machine.transition import Move, World
from alfred_operator.store.claims import put_claims
from alfred_operator.store.runs import read_run
from alfred_shared.config.profiles import Profile
from alfred_shared.contracts.messages.public import Result
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.operator import legacy_claims, runs

AT_ONCE = 200

_UNSEEN = select(legacy_claims.c.request_id).where(legacy_claims.c.unseen == True)  # noqa: E712


async def convert_legacy_claims(database: Database, profiles: Mapping[str, Profile]) -> None:
    """Convert each run once. The keys of a purged run or an ended chat stay as they are."""
    while ids := {row.request_id for row in await database.fetch(_UNSEEN.limit(AT_ONCE))}:
        theirs = legacy_claims.c.request_id.in_(ids)
        stored = select(runs).where(runs.c.id.in_(ids)).order_by(runs.c.id).with_for_update()
        async with database.begin() as connection:
            rows = (await connection.execute(stored)).all()
            await connection.execute(update(legacy_claims).where(theirs).values(unseen=False))
            for row in rows:
                move = _claimed(row.state, row.result, row.updated_at, profiles)
                if move is None:
                    continue
                unchanged = (runs.c.id == row.id) & (runs.c.revision == row.revision)
                state = move.run.model_dump_json()
                await connection.execute(update(runs).where(unchanged).values(state=state))
                await put_claims(connection, move.taken)
                if not move.run.chat:  # A chat's keys may be those of its earlier steps.
                    own = legacy_claims.c.request_id == row.id
                    await connection.execute(delete(legacy_claims).where(own))


def _claimed(
    state: str, result: str | None, at: float, profiles: Mapping[str, Profile]
) -> Move | None:
    """Return a move that takes the run's claim, for the books that its result names."""
    run = read_run(state)
    step = run.step
    if not (step and step.route and step.claims) or step.claim:
        return None
    profile = profiles.get(step.route.api) or Profile(spec="")
    if sent := next(iter(step.attempts.values()), None):
        profile = profile.but(parameters=sent.record.fixed_parameters)
    if result:
        profile = profile.but(base_url=Result.model_validate_json(result).target)
    move = Move(run, World(now=at, profiles={step.route.api: profile}))
    if not ((identity := identity_of(move)) and (held := state_of(step, run.status))):
        return None
    take_claim(move, identity, held)
    return move
