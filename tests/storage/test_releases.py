"""What an earlier release stored opens whole, and its runs go on."""

import asyncio
import base64
import json
from pathlib import Path

import pytest
from alembic import command
from pydantic import TypeAdapter
from sqlalchemy import MetaData, select, text

from alfred.compose import running
from alfred_gateway.accounts import Accounts
from alfred_operator.machine.state import Run
from alfred_shared.config.access import Actor
from alfred_shared.contracts.decisions import Approve, Resume, Start
from alfred_shared.contracts.messages import commands, public, replies
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.runtime.run_client import RunClient
from alfred_shared.runtime.service import Record, decoder
from alfred_shared.storage.migrations import alembic_config, all_tables
from alfred_shared.storage.run_list import RunFilter
from alfred_shared.storage.tables.operator import releases, runs
from tests.storage.record_release import PASSWORD
from tests.support.books_fixtures import Office

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())
CLERK = Actor(name="clerk")
SHAPES = {
    Topic.DECISIONS: public.DecisionStored,
    Topic.RESULTS: public.Result,
    Topic.PROGRESS: public.Progress,
    Topic.DEAD_LETTERS: public.DeadLetter,
    Topic.REPLIES: replies.AnyReply,
}
COMMANDS = commands.AnyCommand | commands.LearnLayout | commands.ReadScan


def holds(new, old):
    """Whether all of `old` is in `new`."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def stored(release, name):
    def revive(member):
        return base64.b64decode(member["base64"]) if list(member) == ["base64"] else member

    return json.loads((release / name).read_text(), object_hook=revive)


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
async def restored(release, database, database_settings):
    """Settings for a database with that release's tables and rows."""
    dump = stored(release, "database.json")

    def restore(connection):
        all_tables().drop_all(connection)
        connection.execute(text("DROP TABLE alembic_version"))
        command.upgrade(alembic_config(connection), dump["revision"])
        then = MetaData()
        then.reflect(connection)
        for name, rows in dump["tables"].items():
            if rows:
                connection.execute(then.tables[name].insert(), rows)

    async with database.begin() as connection:
        await connection.run_sync(restore)
    # With a URL the blobs are in the database too.
    url = database_settings.database_url or f"sqlite:///{database_settings.home / 'alfred.db'}"
    return type(database_settings)(database_url=url, config=release / "alfred.json")


def test_every_stored_message_opens_whole(release):
    messages = stored(release, "messages.json")
    assert {message["topic"] for message in messages} >= set(SHAPES)
    for message in messages:
        opened = TypeAdapter(SHAPES.get(message["topic"], COMMANDS)).validate_json(message["value"])
        assert holds(opened.model_dump(mode="json"), json.loads(message["value"]))


def test_a_message_of_a_later_release_opens_without_its_new_keys(release):
    (sent,) = (m for m in stored(release, "messages.json") if '"type":"extract"' in m["value"])
    later = sent["value"].replace('"description":', '"added":1,"description":').encode()
    opened = decoder(commands.ExtractFields)(Record(Topic.EXTRACT, 0, 0, None, later, {}, 0))
    assert opened == commands.ExtractFields.model_validate_json(sent["value"])


async def test_stored_runs_users_and_releases_open_whole(release, restored):
    async with running(restored, ()) as context:
        for row in await context.database.fetch(select(runs)):
            state = json.loads(row.state)
            state.pop("expires_at", None)  # A waiting run no longer expires.
            assert holds(Run.model_validate_json(row.state).model_dump(mode="json"), state)
            result = await RunClient(context).result(CLERK, row.id)
            assert holds(result.model_dump(mode="json"), json.loads(row.result))
        assert await Accounts(context.database).verify("clerk", PASSWORD)
        seals = {row.seal for row in await context.database.fetch(select(releases))}
    sent = [m["value"] for m in stored(release, "messages.json") if m["topic"] == Topic.EXECUTE]
    assert {TypeAdapter(COMMANDS).validate_json(value).seal() for value in sent} <= seals


async def test_stored_runs_are_listed_with_their_documents_facts(restored):
    async with running(restored, ()) as context:
        client = RunClient(context)
        fields = (await client.result(CLERK, "waiting")).fields
        facts = [fields[name].value for name in ("seller_name", "invoice_number", "total_amount")]
        (run,) = await client.runs(CLERK, RunFilter(supplier=facts[0], search=facts[1]))
    assert [run.request_id, run.supplier, run.number, run.total] == ["waiting", *facts]


async def test_stored_runs_have_their_outcomes_and_costs(restored):
    async with running(restored, ()) as context:
        rows = await context.database.fetch(select(runs.c.id, runs.c.outcome, runs.c.cost_usd))
        chat = await RunClient(context).result(CLERK, "chat")
    assert {row.id: row.outcome for row in rows if row.outcome} == {
        "booked": "approval",
        "waiting": "approval",
        "unknown": "outcome_unknown",
        "failed": "failed",
        "half": "failed",
    }
    costs = {row.id: row.cost_usd for row in rows if row.cost_usd}
    assert costs == {"chat": pytest.approx(sum(call.cost_usd for call in chat.model_calls))}


async def test_stored_runs_go_on_and_what_was_booked_stays_booked(restored):
    """Without an executor, since the recorded API is gone."""
    services = ("operator", "extractor", "mapper", "reviewer")
    async with running(restored, services, serving=False) as context:
        released = asyncio.Queue()
        context.bus.watch(Topic.EXECUTE, released.put_nowait)
        client = RunClient(context)

        async def next_command():
            return TypeAdapter(COMMANDS).validate_json((await released.get()).value)

        async def find_supplier():
            look_up = await next_command()
            if look_up.lists_parties:
                await context.bus.publish(replies.LookedUp(**look_up.ids()))
                look_up = await next_command()
            hit = {"value": "c1", "label": look_up.value}
            await context.bus.publish(replies.LookedUp(**look_up.ids(), hit=hit))

        waiting = await client.result(CLERK, "waiting")
        await client.decide(CLERK, "waiting", Approve(plan_hash=waiting.plan_hash))
        await find_supplier()  # Its profile may have changed, so it is planned again.
        assert (await next_command()).call.args.body == waiting.calls[0].body
        await client.decide(CLERK, "half", Resume())
        assert (await next_command()).call.args.path == {"id": 2}

        booked = await client.result(CLERK, "booked")
        same = Start(api="books", operation="createBill", documents=booked.documents)
        office = Office(context, client, CLERK)
        assert await office.start(request_id="booked", **dict(same)) == booked
        again = asyncio.create_task(office.start(**dict(same)))
        await find_supplier()
        result = await again
    assert (result.status, result.duplicate_of) == ("duplicate", "booked")
    assert result.fields["invoice_number"].stage == "learned"
