"""The overview's sums, and the outcomes and metrics that it counts by."""

import time
from dataclasses import replace
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from prometheus_client import REGISTRY

from alfred_gateway.overview import first_days, overview_of
from alfred_operator.store.purge import purge
from alfred_shared.config.access import Actor
from alfred_shared.contracts.decisions import Retry
from alfred_shared.contracts.document_outcomes import document_outcome
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.messages.public import AuditEntry
from alfred_shared.storage.tables.operator import runs
from examples.invoices import cii_xml, make_invoice

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 4, 5, 12, tzinfo=BERLIN)
EVE = Actor(name="eve", roles=("approver",))


async def store(database, *rows):
    blank = dict.fromkeys(["outcome", "cost_usd", "supplier", "due", "total", "currency"])
    usual = {"revision": 1, "correlation_id": "", "title": "", "updated_at": 0, "published": True}
    usual |= {"state": "{}", "owner": "ada", "status": "succeeded", "created_at": NOW.timestamp()}
    await database.execute(
        runs.insert(), [blank | usual | {"id": f"r{n}"} | row for n, row in enumerate(rows)]
    )


@pytest.mark.parametrize(
    ("events", "pointer", "checks", "outcome"),
    [
        ("released succeeded", None, [], "untouched"),
        ("succeeded", None, [], None),
        ("duplicate", None, [], None),
        ("rejected retried released succeeded", None, [], "reopened"),
        ("released failed retried released succeeded", None, [], "failed"),
        ("released needs_input:partial_failure", None, [], "failed"),
        ("released outcome_unknown", None, [], "outcome_unknown"),
        ("needs_approval", None, [], "approval"),
        ("approvals_needed needs_approval", None, [], "second_approver"),
        ("needs_approval", "/total", ["iban", "dates"], "check:iban"),
        ("needs_input", "/total", ["iban"], "missing"),
        ("needs_input", "/@lookup/supplier", [], "lookup"),
        ("needs_input", "/@unused/files/a.doc", [], "files"),
        ("needs_input", "/@unused/facts/currency", [], "unused"),
    ],
)
def test_an_outcome_follows_from_the_first_stop(events, pointer, checks, outcome):
    parts = (each.partition(":") for each in events.split())
    audit = [AuditEntry(at=0, event=event, by="", detail=detail) for event, _, detail in parts]
    questions = [Question(pointer=pointer, reason="missing", message="")] if pointer else []
    assert document_outcome(audit, questions, checks) == outcome


async def test_a_document_counts_once_in_the_overview_and_the_metric(
    office, books, api, database_settings
):
    def counted():
        names = ("untouched", "approval", "check:dates", "failed")
        found = {
            n: REGISTRY.get_sample_value("alfred_documents_total", {"outcome": n}) for n in names
        }
        return {name: count or 0 for name, count in found.items()}

    before = counted()
    one, two, three, four, five = (make_invoice(seed, sender=0) for seed in range(1, 6))
    async with office(database_url=database_settings.database_url) as o:
        await o.start(cii_xml(one), yes=True)
        assert (await o.start(cii_xml(one), yes=True)).status == "duplicate"
        await o.approve(await o.start(cii_xml(two)))
        early = replace(three, days_to_pay=-9)
        assert (await o.approve(await o.start(cii_xml(early), yes=True))).status == "succeeded"
        books.trouble["POST", "/bills"] = [api.reply(422)]
        failed = await o.start(cii_xml(four), yes=True)
        assert (await o.decide(failed, Retry())).status == "succeeded"
        await o.start(cii_xml(five), dry_run=True)
        await o.start(operation="listBills")

        database = o.context.database
        found = await overview_of(database, o.clerk, "month", datetime.now(BERLIN))
        await database.execute(runs.update().values(published=True))
        await purge(database, o.context.blobs, time.time() + 1)
        purged = await overview_of(database, o.clerk, "month", datetime.now(BERLIN))

    assert [sum(getattr(p, n) for p in found.periods) for n in ("documents", "untouched")] == [4, 1]
    assert {stop.reason: stop.documents for stop in found.stops} == dict.fromkeys(
        ["approval", "check:dates", "failed"], 1
    )
    assert {name: count - before[name] for name, count in counted().items()} == dict.fromkeys(
        before, 1
    )
    assert purged.stops == []


async def test_days_are_the_users_own_and_others_runs_stay_out(database):
    def at(*moment):
        return datetime(2026, *moment, tzinfo=BERLIN).timestamp()

    await store(
        database,
        {"created_at": at(3, 6, 23, 59), "outcome": "failed"},
        {"created_at": at(3, 29, 23, 59), "outcome": "untouched"},  # The clocks went forward.
        {"created_at": at(3, 30, 0, 0), "outcome": "lookup", "cost_usd": 0.25},
        {"created_at": at(3, 30, 9, 0), "cost_usd": 0.5},
        *({"outcome": "lookup", "supplier": f"S{n}", "owner": "bob"} for n in (*range(7), 6)),
    )
    own = await overview_of(database, Actor(name="ada"), "day", NOW)
    figures = {str(p.first_day): (p.documents, p.untouched, p.cost_usd) for p in own.periods}
    assert {day: each for day, each in figures.items() if any(each)} == {
        "2026-03-29": (1, 1, 0),
        "2026-03-30": (1, 0, 0.75),
    }
    assert [(stop.documents, stop.suppliers) for stop in own.stops] == [(1, [])]

    most, least = (await overview_of(database, EVE, "week", NOW)).stops
    assert (most.reason, most.documents, least.reason) == ("lookup", 9, "failed")
    named = [(each.name, each.documents) for each in most.suppliers]
    assert named == [("S6", 2), ("S0", 1), ("S1", 1), ("S2", 1), ("S3", 1)]


async def test_what_is_due_adds_up_by_currency(database):
    def bill(status, due, total, currency="EUR", **more):
        return {"status": status, "due": f"2026-{due}", "total": total, "currency": currency} | more

    await store(
        database,
        bill("needs_input", "04-19", "0.1"),
        bill("needs_approval", "01-01", "0.2"),
        bill("needs_approval", "04-06", "7", "CHF"),
        bill("needs_approval", "04-20", "1000"),
        bill("needs_approval", "04-06", "1000", owner="bob"),
        bill("rejected", "04-06", "1000"),
        bill("succeeded", "04-04", "1000"),
        bill("succeeded", "04-05", "30"),
        bill("succeeded", "04-07", "-5.50"),
    )
    found = await overview_of(database, Actor(name="ada"), "day", NOW)
    assert found.due_waiting.totals == {"CHF": "7", "EUR": "0.3"}
    assert [run.request_id for run in found.due_waiting.first] == ["r1", "r2", "r0"]
    assert (found.due_booked.documents, found.due_booked.totals) == (2, {"EUR": "24.50"})


def test_periods_end_with_todays():
    today = date(2027, 1, 2)
    assert first_days(today, "month")[::11] == [date(2026, 2, 1), date(2027, 1, 1)]
    assert first_days(date(2026, 12, 31), "month")[::11] == [date(2026, 1, 1), date(2026, 12, 1)]
    assert first_days(today, "week")[-1] == date(2026, 12, 28)


async def test_a_reason_and_a_supplier_lead_to_exactly_their_runs(shop, agentdesk):
    desk = await agentdesk(services=("gateway",))
    stop = {"outcome": "lookup", "supplier": "Meyer GmbH", "created_at": time.time()}
    others = ({"supplier": "Meyer Bau GmbH"}, {"outcome": "failed"}, {"created_at": 1})
    await store(desk.context.database, stop, *(stop | other for other in others))
    ada = await desk.user("ada")
    since = (await ada.ok("GET", "/api/overview?zone=Pacific/Auckland"))["since"]
    wanted = {"outcome": "lookup", "supplier_name": "Meyer GmbH", "since": since}
    listed = await ada.ok("GET", "/api/runs", params=wanted)
    assert [run["request_id"] for run in listed["runs"]] == ["r0"]
    for bad in ("zone=Mars", "zone=Europe", "zone=", "zone=../x", f"zone={'a' * 300}", "step=year"):
        assert (await ada.http.get(f"/api/overview?{bad}")).status_code == 422, bad
