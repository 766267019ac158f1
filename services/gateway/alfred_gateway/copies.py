"""Finds the other runs of a document that waits, before its approval brings the duplicate check."""

from sqlalchemy import or_, select

from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Model
from alfred_shared.contracts.messages.public import WAITING, Result, Status
from alfred_shared.doctypes.trade.listed import listed_facts
from alfred_shared.storage.database import Database
from alfred_shared.storage.run_list import visible_to
from alfred_shared.storage.tables.operator import runs
from alfred_shared.text.normalise import compact
from alfred_shared.values.numbers import machine_decimal

MAX_COPIES = 20

_IN_PLAY = (*WAITING, "running", "outcome_unknown", "succeeded")


class Copy(Model):
    request_id: str
    status: Status


async def copies_of(database: Database, actor: Actor, run: Result) -> list[Copy]:
    """Return the open and the booked runs with the same number, date and total, booked ones first.

    Without a number, the supplier must be the same.
    """
    own = listed_facts(run.fields)
    if run.status not in WAITING or not (own["total"] and (own["number"] or own["date"])):
        return []
    query = select(*runs.c["id", "status", "supplier", "number", "total"]).where(
        runs.c.date == own["date"],
        runs.c.total.is_not(None),
        runs.c.id != run.request_id,
        runs.c.api == run.api,
        or_(runs.c.operation == run.operation, runs.c.operation.is_(None)),
        # As a condition on the bare column, it would draw SQLite away from the index on `date`.
        runs.c.status.concat("").in_(_IN_PLAY),
        *visible_to(actor, by_index=False),
    )
    rows = await database.fetch(query.order_by(runs.c.status != "succeeded", runs.c.created_at))
    same = (row for row in rows if _key(row._asdict()) == _key(own))
    return [Copy(request_id=row.id, status=row.status) for row in same][:MAX_COPIES]


def _key(facts: dict[str, str | None]) -> tuple[object, ...]:
    name = compact(facts["number"] or facts["supplier"] or "")
    return name, machine_decimal(facts["total"])
