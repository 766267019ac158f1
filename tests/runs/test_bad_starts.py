"""Starting with a server down, or with bytes that are not UTF-8."""

import asyncio
import os
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from examples.invoices import cii_xml, make_invoice
from tools.infra import Postgres
from tools.processes import Process, free_port

LATIN_1 = os.fsdecode("Müller".encode("latin-1"))


async def test_a_service_waits_for_its_database_alive_but_not_ready(tmp_path):
    port = free_port()

    async def answers(path, status):
        async with httpx.AsyncClient(trust_env=False) as client, asyncio.timeout(90):
            while service.running:
                with suppress(httpx.TransportError):
                    if (await client.get(f"http://127.0.0.1:{port}{path}")).status_code == status:
                        return True
                await asyncio.sleep(0.1)
        return False

    with Postgres(durable=False) as postgres:
        postgres.stop()
        env = {"ALFRED_DATABASE_URL": postgres.url, "ALFRED_METRICS_PORT": str(port)}
        env["ALFRED_PORT"] = str(free_port())
        command = [sys.executable, "-m", "alfred", "serve"]
        service = Process(command, tmp_path / "log", env=os.environ | env, cwd=tmp_path)
        service.start()
        try:
            service.wait_until(lambda: "database_unavailable" in service.log.read_text())
            assert await answers("/healthz", 200)
            assert await answers("/readyz", 503)
            postgres.start()
            assert await answers("/readyz", 200)
        finally:
            service.kill()


@pytest.mark.parametrize("command", ["run", "submit"])
def test_a_command_says_that_the_broker_is_down(run_alfred, postgres_url, command):
    env = {"ALFRED_KAFKA": f"127.0.0.1:{free_port()}", "ALFRED_DATABASE_URL": postgres_url}
    ran = run_alfred(command, "List bills", "--json", env=env)
    assert (ran.code, ran.one["error"]["code"]) == (1, "broker_unavailable")


def test_text_that_is_not_utf8_is_a_usage_error(run_alfred, books, tmp_path):
    spec = tmp_path / f"{LATIN_1}.json"
    spec.write_bytes(books.spec.read_bytes())
    for arguments in (["--data", f'{{"name": "{LATIN_1}"}}'], ["--spec", spec]):
        ran = run_alfred("run", "List bills", *arguments, "--json")
        assert (ran.code, "UTF-8" in ran.one["error"]["message"]) == (2, True), ran


@pytest.mark.parametrize("command", ["map", "users add ada --password-stdin"])
def test_input_that_is_not_utf8_is_refused_with_its_cause(command):
    line = '{"extracted": {"a": "Müller und Söhne"}, "schema": {}}\n'.encode("latin-1")
    arguments = [sys.executable, "-m", "alfred", *command.split(), "--json"]
    done = subprocess.run(arguments, input=line, capture_output=True)
    assert b'"error"' in done.stdout
    assert b"internal_error" not in done.stdout


def test_a_documents_name_need_not_be_utf8(run_alfred, books, tmp_path):
    books.configure()
    (document := tmp_path / f"{LATIN_1}.xml").write_bytes(cii_xml(make_invoice(1)))
    ran = run_alfred("run", "", document, "--operation", "createBill", "--dry-run", "--json")
    assert ran.one["status"] == "planned"
