"""Mails the quarter in, round by round, and has the person deal with what stops."""

import asyncio
import json
import ssl
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import httpx
from imapclient import IMAPClient

from alfred.compose import running
from alfred_shared.config.access import LOCAL, Actor
from alfred_shared.config.settings import Settings
from alfred_shared.config.yaml12 import parse_yaml
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.public import Result
from alfred_shared.errors import Refused
from alfred_shared.runtime.run_client import RunClient
from alfred_shared.storage.run_list import RunFilter
from bench.month import person
from bench.month.ledger import booked_sums, differences, open_books, true_sums
from bench.month.mails import mails, serial_in
from bench.month.quarter import MONTHLY_RATES, Post, Size, quarter, rounds
from bench.month.suppliers import suppliers
from examples.invoices import BUYER
from tools.servers.celerp import Company, new_company, read_records, signed_in
from tools.stack import ROOT, Replica

PERSON = Actor(name="accountant", roles=(LOCAL,))
_MOST_DECISIONS = 8
_ROUND_SECONDS = 900


@dataclass
class Outcome:
    post: list[Post]
    first: dict[int, Result] = field(default_factory=dict)
    """By serial number, where each run first came to rest."""
    last: dict[int, Result] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    """What differs in the ledger, and each mail that did not get exactly one run."""
    kills: int = 0
    seconds: float = 0


async def run_quarter(
    size: Size,
    seed: int,
    env: Mapping[str, str],
    folder: Path,
    *,
    at_least_seconds: float = 0,
    tell: Callable[[str], None] = lambda _: None,
) -> Outcome:
    """`env` names an empty deployment, and has the ALFRED_TEST_* variables of Celerp and Dovecot.

    The last round waits until `at_least_seconds` have passed, so that a token can expire.
    """
    outcome, random = Outcome(quarter(size, seed)), Random(seed)
    written = mails(outcome.post)
    tell(f"{len(written)} mails written")
    url = env["ALFRED_TEST_CELERP"]
    company = new_company(url, env["ALFRED_TEST_CELERP_PASSWORD"], BUYER.name)
    with signed_in(url, company.email, company.password) as client:
        open_books(client, suppliers(size.suppliers))
    user = uuid.uuid4().hex
    own = {name: value for name, value in env.items() if not name.startswith("ALFRED_TEST_")}
    own["ALFRED_CONFIG"] = str(_configure(folder, env, company, user))
    settings = Settings.model_validate({n[len("ALFRED_") :].lower(): v for n, v in own.items()})
    intake = Replica("intake", folder / "intake.log", own)

    async def records(kind: str) -> dict[str, dict[str, str]]:
        return await read_records(env["ALFRED_TEST_CELERP_DATABASE"], company.id, kind)

    try:
        intake.start()
        async with running(settings) as context:
            desk, began = RunClient(context), time.monotonic()
            context.bus.watch(Topic.PROGRESS, desk.hear)
            batches = list(rounds(outcome.post, size))
            for number, batch in enumerate(batches, 1):
                if number == len(batches):
                    await asyncio.sleep(began + at_least_seconds - time.monotonic())
                await asyncio.to_thread(intake.wait_until, intake.ready)
                _deliver(env, user, [written[each.serial] for each in batch])
                if number % 2:
                    await _runs_of(desk, random.sample(batch[:3], 1))
                    intake.start()  # With SIGKILL, while it takes in the rest.
                    outcome.kills += 1
                ids = await _runs_of(desk, batch)
                for each in batch:
                    outcome.first[each.serial] = await desk.stopped(PERSON, ids[each.serial])
                for each in batch:
                    known = {c["name"]: id_ for id_, c in (await records("contact")).items()}
                    outcome.last[each.serial] = await _attend(desk, each, ids[each.serial], known)
                stopped = sum(outcome.first[p.serial] != outcome.last[p.serial] for p in batch)
                tell(f"round {number}: {len(batch)} mails, {stopped} came before the person")
            runs = [run async for run in desk.all_runs(PERSON, RunFilter())]
            outcome.seconds = time.monotonic() - began
    finally:
        intake.stop()
    if len(runs) != len(outcome.post):
        outcome.faults.append(f"{len(outcome.post)} mails started {len(runs)} runs")
    booked = booked_sums(*[await records(kind) for kind in ("contact", "doc", "journal_entry")])
    outcome.faults += differences(true_sums(outcome.post), booked)
    return outcome


async def _attend(desk: RunClient, post: Post, run: str, ids: Mapping[str, str]) -> Result:
    result = await desk.stopped(PERSON, run)
    for _ in range(_MOST_DECISIONS):
        if (decision := person.decision(result, post, ids)) is None:
            break
        try:
            await desk.handled(await desk.decide(PERSON, run, decision))
        except Refused as refusal:
            return result.but(feedback=f"{result.feedback} Refused: {refusal.message}")
        result = await desk.stopped(PERSON, run)
    return result


async def _runs_of(desk: RunClient, post: Sequence[Post]) -> dict[int, str]:
    """Wait until each mail has a run, and return its id by serial number."""
    async with asyncio.timeout(_ROUND_SECONDS):
        while True:
            listed = await desk.runs(PERSON, limit=200)
            found = {serial_in(run.title) or 0: run.request_id for run in listed}
            if all(each.serial in found for each in post):
                return found
            await asyncio.sleep(0.05 if len(post) == 1 else 0.5)


def _deliver(env: Mapping[str, str], user: str, batch: Sequence[bytes]) -> None:
    host, port = env["ALFRED_TEST_DOVECOT"].split(":")
    trust = ssl.create_default_context(cafile=env["ALFRED_TEST_DOVECOT_CA"])
    with IMAPClient(host, int(port), ssl_context=trust) as client:
        client.login(user, env["ALFRED_TEST_DOVECOT_PASSWORD"])
        client.multiappend("INBOX", batch)


def _configure(folder: Path, env: Mapping[str, str], company: Company, user: str) -> Path:
    """Write the example profile with this firm's own lines, and return its path."""
    url = env["ALFRED_TEST_CELERP"]
    (folder / "openapi.json").write_bytes(httpx.get(f"{url}/openapi.json", timeout=120).content)
    (folder / "celerp.password").write_text(company.password)
    (folder / "mail.password").write_text(env["ALFRED_TEST_DOVECOT_PASSWORD"])
    config = parse_yaml((ROOT / "examples/celerp/alfred.yaml").read_bytes(), unique_keys=True)
    profile = config["apis"]["celerp"]
    profile["base_url"] = url
    profile["auth"]["secret"] = {"file": "celerp.password"}
    profile["auth"]["login"]["body"]["email"] = company.email
    by_month = (f'doc.invoice_date.startsWith("{m}") ? {r} : ' for m, r in MONTHLY_RATES.items())
    rate = 'doc.currency == "EUR" ? 1 : doc.currency != "USD" ? doc.exchange_rate : '
    profile["values"]["create_doc_docs_post"] |= {
        "/conversion_rate": {"formula": f"{rate}{''.join(by_month)}null", "required": True},
        # With no fallback, the account of a supplier without bills is asked for.
        "/line_items/*/account_code": {"required": True},
    }
    profile["documents"] = [{"operation": "book_bill", "source": "intake:invoices"}]
    profile["auto_approve"] = [{"name": "post", "operations": ["book_bill", "book_credit"]}]
    host, port = env["ALFRED_TEST_DOVECOT"].split(":")
    mailbox = {"host": host, "port": int(port), "ca_file": env["ALFRED_TEST_DOVECOT_CA"]}
    mailbox |= {"username": user, "password": {"file": "mail.password"}, "since": "2026-01-01"}
    config["intake"] = {"invoices": {"mailbox": mailbox, "poll_seconds": 1}}
    (path := folder / "alfred.yaml").write_text(json.dumps(config, indent=1))
    return path
