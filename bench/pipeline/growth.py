"""Whether an item costs more among many: suppliers, mails and the rows of a workbook."""

import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import date
from email.message import EmailMessage
from functools import partial
from typing import NamedTuple

from sqlalchemy import func, select

from alfred_intake.outbox import Outbox
from alfred_intake.service import reader_for
from alfred_shared.config.intake import IntakeSource
from alfred_shared.config.settings import Settings
from alfred_shared.runtime.context import Context, open_context
from alfred_shared.runtime.uncancellable import Uncancellable
from alfred_shared.storage.tables.intake import intake_outbox
from bench.pipeline.deployment import BOOKS, Deployment, Setup, among, deployed
from bench.pipeline.documents import bill, workbook
from bench.pipeline.driver import WrongResult
from bench.pipeline.report import Row
from tools.infra import Infra
from tools.processes import LOOPBACK
from tools.servers.dovecot import Dovecot

SUPPLIERS, MAILS, ROWS = 50_000, 10_000, 10_000
LATER_INVOICES = 300
GOAL = 1.1

Work = Callable[[], Awaitable[None]]


class Spent(NamedTuple):
    seconds: float
    cpu: float


def _sizes(full: int) -> tuple[int, int, int]:
    """Return a size that warms up, a tenth of the size, and the size."""
    return full // 100, full // 10, full


async def growth(servers: Infra) -> AsyncIterator[Row | str]:
    async with deployed(servers, Setup(suppliers=_sizes(SUPPLIERS))) as deployment:
        first, later = [], []
        for size in _sizes(SUPPLIERS):
            first.append(await _spent(deployment, _invoices(deployment, size, 1)))
            later.append(await _spent(deployment, _invoices(deployment, size, LATER_INVOICES)))
        yield _row(f"First look-up among {SUPPLIERS:,} suppliers, a supplier", first)
        yield _row(f"{LATER_INVOICES} later invoices among them, an invoice", later, times=1)

        async with _intake(deployment) as (context, dovecot):
            looks = [_mailbox(context, dovecot, size) for size in _sizes(MAILS)]
            spent = [await _spent(deployment, look) for look in looks]
        yield _row(f"A mailbox of {MAILS:,} mails, a mail", spent)

        spent = [await _spent(deployment, _workbook(deployment, size)) for size in _sizes(ROWS)]
        yield _row(f"A workbook of {ROWS:,} rows, a row", spent)


async def _spent(deployment: Deployment, work: Work) -> Spent:
    started, cpu = time.perf_counter(), sum(deployment.cpu().values())
    await work()
    return Spent(time.perf_counter() - started, sum(deployment.cpu().values()) - cpu)


def _row(name: str, spent: list[Spent], times: int = 10) -> Row:
    """Compare the CPU of the last two measurements. The second has `times` as many items."""
    _, tenth, full = spent
    detail = (
        f"{full.seconds:.2f} s in all ({full.cpu:.2f} of CPU), "
        f"against {tenth.seconds:.2f} ({tenth.cpu:.2f}) at a tenth of the size"
    )
    return Row(name, full.cpu / times / tenth.cpu, detail, at_most=GOAL)


def _invoices(deployment: Deployment, suppliers: int, count: int) -> Work:
    bills = deployment.pile.take("e-invoice", count)

    async def book() -> None:
        await deployment.driver.book(bills, among(suppliers))
        if waiting := list(deployment.driver.waiting.values()):
            raise WrongResult(f"A listed supplier's invoice stopped: {waiting[0]}")

    return book


@asynccontextmanager
async def _intake(deployment: Deployment) -> AsyncIterator[tuple[Context, Dovecot]]:
    """Yield the deployment's database with topics that no operator reads, and a mail server."""
    env = deployment.stack.env
    settings = Settings(
        kafka=env["ALFRED_KAFKA"],
        topic_prefix=f"{env['ALFRED_TOPIC_PREFIX']}mail.",
        database_url=env["ALFRED_DATABASE_URL"],
        config=env["ALFRED_CONFIG"],
        home=env["ALFRED_HOME"],
    )
    with Dovecot() as dovecot:
        async with open_context(settings) as context:
            try:
                yield context, dovecot
            finally:
                await context.bus.stop()


def _mailbox(context: Context, dovecot: Dovecot, size: int) -> Work:
    """Fill a mailbox. The work is the intake's first look, until every event is published."""
    user = f"post-{size}"
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Billing <billing@sender.example>", "Invoice SERIAL"
    mail.set_content("Our invoice is attached.")
    mail.add_attachment(bill("e-invoice", 0).data, "application", "xml", filename="invoice.xml")
    template = mail.as_bytes()
    dovecot.store(user, (template.replace(b"SERIAL", b"%d-%d" % (size, n)) for n in range(size)))
    os.environ["BENCH_MAIL_PASSWORD"] = dovecot.password
    mailbox = {
        "host": LOOPBACK,
        "port": dovecot.port,
        "ca_file": str(dovecot.certificate),
        "username": user,
        "password": {"env": "BENCH_MAIL_PASSWORD"},
        "since": date(2020, 1, 1),
    }
    source = IntakeSource.model_validate({"mailbox": mailbox})
    count = partial(context.database.fetch, select(func.count()).where(intake_outbox.c.due_at > 0))

    async def look() -> None:
        before, outbox = (await count())[0][0], Outbox(context)
        async for items in reader_for(user, source, context, Uncancellable()).batches():
            await outbox.take(user, source, items)
        if (published := (await count())[0][0] - before) != size:
            raise WrongResult(f"{published} of {size} mails were published.")

    return look


def _workbook(deployment: Deployment, size: int) -> Work:
    """Write a workbook. The work lasts until each row is stored as a document of its own."""
    table = replace(bill("text", 0), id=f"rows-{size}", name="bills.xlsx", data=workbook(size))

    async def read() -> None:
        await deployment.driver.book([table], BOOKS)
        heard = deployment.driver.waiting.pop(table.id, None)
        if heard is None or f"holds {size} documents" not in heard.feedback:
            raise WrongResult(f"The workbook of {size} rows gave {heard}.")

    return read
