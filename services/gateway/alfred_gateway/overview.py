"""Sums up the runs that a user may see. The sums read only two covering indexes of `runs`."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from typing import Literal

from sqlalchemy import ColumnElement, case, func, literal, select, union_all

from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Model
from alfred_shared.contracts.document_outcomes import UNTOUCHED
from alfred_shared.contracts.messages.public import WAITING, Status
from alfred_shared.storage.database import Database
from alfred_shared.storage.run_list import COUNTED, visible_to
from alfred_shared.storage.tables.operator import runs

Step = Literal["day", "week", "month"]
Conditions = Sequence[ColumnElement[bool]]

DAYS, WEEKS, MONTHS = 30, 13, 12
DUE_DAYS = 14
SHOWN_SUPPLIERS = 5
SHOWN_DUE = 6


class Period(Model):
    first_day: date
    documents: int
    untouched: int
    cost_usd: float


class SupplierStops(Model):
    name: str
    documents: int


class Stops(Model):
    reason: str
    documents: int
    suppliers: list[SupplierStops]
    """Those with the most of them."""


class DueRun(Model):
    request_id: str
    status: Status
    title: str
    supplier: str | None
    number: str | None
    due: str
    total: str | None
    currency: str | None


class Due(Model):
    documents: int
    totals: dict[str, str]
    """A decimal for each currency. The key is empty where no currency was read."""
    first: list[DueRun]


class Overview(Model):
    step: Step
    since: float
    periods: list[Period]
    stops: list[Stops]
    due_waiting: Due
    """Not booked yet, and overdue or due within `DUE_DAYS`."""
    due_booked: Due
    """Booked, and due from today on within `DUE_DAYS`."""


async def overview_of(database: Database, actor: Actor, step: Step, now: datetime) -> Overview:
    """Return the overview, with days as they are in the time zone of `now`."""
    seen = visible_to(actor, by_index=False)
    today = now.date()
    days = first_days(today, step)
    since = _midnight(days[0], now.tzinfo)
    soon = runs.c.due <= (today + timedelta(DUE_DAYS)).isoformat()
    waiting = runs.c.status.in_((*WAITING, "outcome_unknown"))
    booked = (runs.c.status == "succeeded") & (runs.c.due >= today.isoformat())
    return Overview(
        step=step,
        since=since,
        periods=await _periods(database, seen, days, now.tzinfo),
        stops=await _stops(database, seen, since),
        due_waiting=await _due(database, [*seen, soon, waiting]),
        due_booked=await _due(database, [*seen, soon, booked]),
    )


def first_days(today: date, step: Step) -> list[date]:
    """Return the first day of each period, ending with today's. A week begins on Monday."""
    if step == "day":
        return [today - timedelta(back) for back in reversed(range(DAYS))]
    if step == "week":
        return [today - timedelta(today.weekday(), weeks=back) for back in reversed(range(WEEKS))]
    end = today.year * 12 + today.month
    return [date(month // 12, month % 12 + 1, 1) for month in range(end - MONTHS, end)]


def _midnight(day: date, zone: tzinfo | None) -> float:
    return datetime.combine(day, time.min, zone).timestamp()


async def _periods(
    database: Database, seen: Conditions, days: Sequence[date], zone: tzinfo | None
) -> list[Period]:
    starts = [_midnight(day, zone) for day in days]
    sums = (
        func.count(runs.c.outcome).label("documents"),
        func.count(case((runs.c.outcome == UNTOUCHED, 1))).label("untouched"),
        func.coalesce(func.sum(runs.c.cost_usd), 0).label("cost_usd"),
    )
    each = (
        select(literal(day.isoformat()).label("first_day"), *sums).where(
            COUNTED, *seen, runs.c.created_at >= start, runs.c.created_at < end
        )
        for day, start, end in zip(days, starts, [*starts[1:], float("inf")], strict=True)
    )
    rows = await database.fetch(union_all(*each).order_by("first_day"))
    return [Period(**row._asdict()) for row in rows]


async def _stops(database: Database, seen: Conditions, since: float) -> list[Stops]:
    reason, supplier, count = runs.c.outcome, runs.c.supplier, func.count()
    most = (supplier.is_(None), count.desc(), supplier)
    ranked = (
        select(
            reason,
            supplier,
            count.label("own"),
            func.sum(count).over(partition_by=reason).label("documents"),
            func.row_number().over(partition_by=reason, order_by=most).label("place"),
        )
        .where(COUNTED, *seen, runs.c.created_at >= since, reason != UNTOUCHED)
        .group_by(reason, supplier)
        .subquery()
    )
    query = select(ranked).where(ranked.c.place <= SHOWN_SUPPLIERS)
    query = query.order_by(ranked.c.documents.desc(), ranked.c.outcome, ranked.c.place)
    found: dict[tuple[str, int], list[SupplierStops]] = defaultdict(list)
    for row in await database.fetch(query):
        named = [SupplierStops(name=row.supplier, documents=row.own)] if row.supplier else []
        found[row.outcome, int(row.documents)] += named
    return [Stops(reason=r, documents=n, suppliers=named) for (r, n), named in found.items()]


async def _due(database: Database, wanted: Conditions) -> Due:
    amounts = await database.fetch(select(runs.c.currency, runs.c.total).where(*wanted))
    totals: dict[str, Decimal] = defaultdict(Decimal)
    for currency, total in amounts:
        if total:
            totals[currency or ""] += Decimal(total)
    shown = [runs.c[name] for name in DueRun.model_fields if name in runs.c]
    first = select(runs.c.id.label("request_id"), *shown).where(*wanted).order_by(runs.c.due)
    return Due(
        documents=len(amounts),
        totals={currency: f"{totals[currency]:f}" for currency in sorted(totals)},
        first=[DueRun(**row._asdict()) for row in await database.fetch(first.limit(SHOWN_DUE))],
    )
