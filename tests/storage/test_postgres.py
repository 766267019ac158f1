"""PostgreSQL as firms run it: by their URLs, over TLS and behind PgBouncer."""

import asyncio
import tempfile
from pathlib import Path

import pytest
from sqlalchemy import text

from alfred_shared.config.settings import Settings
from alfred_shared.errors import Unavailable, UsageError
from alfred_shared.runtime.retry import retry
from alfred_shared.storage.database import open_database
from examples.invoices import cii_xml, make_invoice
from tools.certificates import self_signed
from tools.infra import PgBouncer
from tools.processes import free_port

IDLE_LIMIT = "idle_in_transaction_session_timeout"


async def setting(url, name=IDLE_LIMIT):
    async with open_database(Settings(database_url=url)) as database, database.begin() as session:
        return await session.scalar(text(f"SHOW {name}"))


@pytest.mark.parametrize(
    ("query", "name", "value"),
    [
        ("application_name=books&connect_timeout=5", "application_name", "books"),
        ("options=-c%20work_mem%3D7MB", "work_mem", "7MB"),
        ("channel_binding=require&keepalives=1&sslmode=prefer", IDLE_LIMIT, "10s"),
        ("ssl=disable", IDLE_LIMIT, "10s"),
    ],
)
async def test_a_url_may_have_libpqs_keys(postgres_url, query, name, value):
    assert await setting(f"{postgres_url}?{query}", name) == value


async def test_the_first_of_several_hosts_that_answers_is_used(postgres_url):
    url = postgres_url.replace("@", f"@127.0.0.1:{free_port()},")
    assert await setting(f"{url}?target_session_attrs=read-write") == "10s"


async def test_a_mistake_in_the_url_is_named_and_never_ignored(postgres_url):
    with pytest.raises(Unavailable, match="sslmod"):
        await setting(f"{postgres_url}?sslmod=require")
    with pytest.raises(UsageError, match="ALFRED_DATABASE_URL"):
        await setting(f"{postgres_url}?connect_timeout=soon")


async def test_a_certificate_is_checked_by_the_named_or_the_systems_authority(
    postgres_url, monkeypatch
):
    with tempfile.TemporaryDirectory() as folder:
        certificate, key = self_signed(Path(folder))
        for path in (Path(folder), key):
            path.chmod(0o755)
        tls = {"client_tls_key_file": key, "client_tls_cert_file": certificate}
        with PgBouncer(postgres_url, "session", client_tls_sslmode="require", **tls) as pooler:
            url = f"{pooler.url}?sslmode=verify-full"
            assert await setting(f"{url}&sslrootcert={certificate}") == "10s"
            with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
                await setting(url)
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
            assert await setting(url) == await setting(f"{url}&sslrootcert=system") == "10s"


@pytest.mark.parametrize(("mode", "sessions"), [("session", 20), ("transaction", 2)])
async def test_invoices_are_booked_once_through_pgbouncer(
    postgres_url, office, books, mode, sessions
):
    invoices = [cii_xml(make_invoice(seed)) for seed in range(1, 7)]
    with PgBouncer(postgres_url, mode, default_pool_size=sessions, server_round_robin=1) as pooler:
        assert await setting(pooler.url) == "10s"
        async with office(database_url=pooler.url) as o:
            waiting = await asyncio.gather(*(o.start(each) for each in invoices))
            done = await asyncio.gather(*map(o.approve, waiting))
            assert {result.status for result in done} == {"succeeded"}
            assert (await o.start(invoices[0], yes=True)).status == "duplicate"
    assert len(books.bills) == len(invoices)


async def test_a_poolers_restart_is_an_outage_that_passes(postgres_url):
    with PgBouncer(postgres_url, "transaction") as pooler:
        async with open_database(Settings(database_url=pooler.url)) as database:

            async def limit():
                async with database.begin() as session:
                    return await session.scalar(text(f"SHOW {IDLE_LIMIT}"))

            pooler.kill()
            with pytest.raises(Unavailable):
                await limit()
            pooler.start()
            assert await retry(limit, "test", 10) == "10s"
            assert (await database.fetch(text(f"SHOW {IDLE_LIMIT}")))[0][0] == "0"
