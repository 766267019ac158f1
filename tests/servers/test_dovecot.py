"""The intake against a real IMAP server."""

import json
import sqlite3
import sys
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from urllib.parse import parse_qs

import asyncpg
import pytest

from alfred.compose import PIPELINE
from alfred_intake.service import reader_for
from alfred_shared.config.intake import IntakeSource
from alfred_shared.config.settings import Settings
from alfred_shared.errors import Unavailable
from alfred_shared.runtime.context import open_context
from alfred_shared.runtime.uncancellable import Uncancellable
from examples.invoices import cii_xml, make_invoice
from tests.extractor.rig import mail
from tests.support.documents import mailed, zipped
from tests.support.infra_fixtures import run_apart
from tools.stack import Stack

PASSWORD = {"password": {"env": "MAIL_SECRET"}}


def note(number):
    return mail(f"Lunch on day {number}?")


@pytest.fixture
def reading(inbox, monkeypatch):
    """Yield a function that looks at the mailbox once, as a new process would."""
    monkeypatch.setenv("MAIL_SECRET", inbox.password)

    @asynccontextmanager
    async def opened(**mailbox):
        source = IntakeSource(mailbox=inbox.config | (mailbox or PASSWORD))
        async with open_context(Settings()) as context:
            reader = reader_for("post", source, context, Uncancellable())

            async def look():
                return [item async for batch in reader.batches() for item in batch]

            yield look

    return opened


async def test_only_new_mail_is_read_and_a_renumbered_one_keeps_its_id(inbox, reading):
    inbox.client.append(inbox.folder, note("old"), msg_time=datetime(2019, 1, 1, tzinfo=UTC))
    inbox.deliver(*map(note, range(150)))
    async with reading() as look:
        first = await look()
        assert (len(first), await look()) == (150, [])
        assert first[0].name == "billing@sender.example Your documents.eml"
        assert inbox.flags() == [set()] * 151
        inbox.renumber()
        assert sorted(item.id for item in await look()) == sorted(item.id for item in first)


async def test_a_wrong_password_or_certificate_is_named(inbox, reading, monkeypatch):
    async with reading(**PASSWORD, ca_file=None) as look:
        with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
            await look()
    monkeypatch.setenv("MAIL_SECRET", "not it")
    async with reading() as look:
        with pytest.raises(Unavailable, match=r"refused the login of \w+: \[.*failed\.$"):
            await look()


async def test_starttls_reads_mail_and_checks_the_certificate(inbox, reading, dovecot):
    upgraded = {"tls": "starttls", "port": int(dovecot["ALFRED_TEST_DOVECOT_STARTTLS_PORT"])}
    inbox.deliver(note(1))
    async with reading(**PASSWORD, **upgraded, ca_file=None) as look:
        with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
            await look()
    async with reading(**PASSWORD, **upgraded) as look:
        assert len(await look()) == 1


async def test_oauth2_replaces_a_refused_token_and_keeps_the_rotated_refresh_token(
    inbox, reading, api, monkeypatch
):
    tokens = iter(["revoked", inbox.password])
    api.default = lambda _: api.reply(200, {"access_token": next(tokens), "refresh_token": "next"})
    monkeypatch.setenv("MAIL_SECRET", "first")
    client = {"client_id": "alfred", "token_url": api.url, "refresh_token": {"env": "MAIL_SECRET"}}
    inbox.deliver(note(1))
    async with reading(oauth2=client) as look:
        with pytest.raises(Unavailable):
            await look()
        assert len(await look()) == 1
    async with reading(oauth2=client) as look:
        assert await look() == []
    used = [parse_qs(request.body.decode())["refresh_token"] for request in api.requests]
    assert used == [["first"], ["next"]]


def configure(books, inbox):
    books.configure(documents=[{"operation": "createBill", "source": "intake:post"}])
    intake = {"post": {"mailbox": inbox.config | PASSWORD, "poll_seconds": 0.2}}
    books.config.write_text(json.dumps(json.loads(books.config.read_text()) | {"intake": intake}))
    secret = {"MAIL_SECRET": inbox.password}
    return {"ALFRED_CONFIG": str(books.config), "ALFRED_SWEEP_SECONDS": "0.3", **secret}


def wait_for(condition):
    deadline = time.monotonic() + 150
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def deliver(inbox, seeds):
    """Deliver a note and two invoices for each seed: in one mail, or in a ZIP."""
    for seed in seeds:
        pair = [cii_xml(make_invoice(2 * seed + each)) for each in (0, 1)]
        inbox.deliver(note(seed), mailed(*pair) if seed % 2 else mailed(zipped(*pair)))


def post_through_kills(inbox, replicas, runs):
    """Kill a replica whenever post is under way, and renumber the mailbox in between."""

    def rest_at(count):
        found = runs()
        return len(found) >= count and all(status != "running" for status, _ in found)

    for turn in range(3):
        deliver(inbox, range(4 * turn, 4 * turn + 4))
        wait_for(lambda: len(runs()) > 12 * turn)  # noqa: B023
        (victim := replicas[turn % len(replicas)]).kill()
        victim.start()
    wait_for(lambda: rest_at(36))
    inbox.renumber()
    deliver(inbox, [12])
    wait_for(lambda: rest_at(39))
    assert sorted(status for status, _ in runs()) == ["needs_approval"] * 26 + ["rejected"] * 13
    assert len({title for status, title in runs() if status == "needs_approval"}) == 26
    assert inbox.flags() == [set()] * 26


def test_embedded_nothing_is_lost_or_doubled_across_kills(inbox, books, tmp_path):
    def runs():
        with sqlite3.connect(tmp_path / "home/alfred.db") as database:
            return database.execute("SELECT status, title FROM runs").fetchall()

    with Stack(configure(books, inbox), tmp_path / "logs", ()) as stack:
        everything = stack.add("all", [sys.executable, "-m", "alfred", "serve"])
        everything.wait_until(everything.ready)
        post_through_kills(inbox, [everything], runs)


def test_on_kafka_two_replicas_lose_and_double_nothing_across_kills(
    inbox, books, deployment, tmp_path
):

    async def runs():
        connection = await asyncpg.connect(deployment.env["ALFRED_DATABASE_URL"])
        rows = await connection.fetch("SELECT status, title FROM runs")
        await connection.close()
        return rows

    env = deployment.env | configure(books, inbox)
    with Stack(env, tmp_path / "logs", ["intake"], replicas=2) as stack:
        pipeline = stack.add("pipeline", [sys.executable, "-m", "alfred", "serve", *PIPELINE])
        pipeline.wait_until(pipeline.ready)
        post_through_kills(inbox, stack.of("intake"), lambda: run_apart(runs()))
