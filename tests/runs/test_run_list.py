"""The list of runs at month end: its fields, filters, search, width and export."""

import csv
import io
import random
import time
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from rich.cells import cell_len

from alfred_operator.store.purge import purge
from alfred_shared.contracts.fields import stated
from alfred_shared.doctypes.trade.listed import listed_facts
from alfred_shared.runtime.run_export import spreadsheet_text
from alfred_shared.storage.run_list import RunFilter
from alfred_shared.storage.tables.operator import LIST_COLUMNS, runs
from examples.invoices import cii_xml, make_invoice

LONG = "株式会社 Internationale Großhandels- und Vertriebsgesellschaft für Bürobedarf mbH & Co. KG"


def invoice(seed, supplier, number, issued):
    made = make_invoice(seed, sender=seed)
    seller = replace(made.seller, name=supplier)
    return replace(made, seller=seller, number=number, issued=issued)


INVOICES = [
    invoice(1, "Öhlschläger & Söhne GmbH", "RE-2026-0815", date(2026, 11, 30)),
    invoice(2, "Öhlschläger & Söhne GmbH", "00123", date(2026, 12, 1)),
    invoice(3, "=1+1 Handel", "RE-2026-0815", date(2026, 12, 31)),
    invoice(4, LONG, "2026/12/" + "7" * 30, date(2026, 10, 5)),
]


async def test_runs_are_found_by_their_documents_facts(office, database_settings):
    async with office(database_url=database_settings.database_url) as o:
        ids = [(await o.start(cii_xml(each))).request_id for each in INVOICES]
        ids.append((await o.start(operation="listBills")).request_id)

        async def found(**filters):
            listed = await o.client.runs(o.clerk, RunFilter(**filters))
            return sorted(ids.index(run.request_id) for run in listed)

        for typed in ("Öhlschläger", "öhlschläger", "OEHLSCHLAEGER", "ohlschlager", "O\u0308hl"):
            assert await found(search=typed) == await found(supplier=typed) == [0, 1]
        assert await found(search="Öhlschläger RE-2026-0815") == [0]
        assert await found(search="re20260815") == [0, 2]
        for typed in ("30.11.2026", "11/30/2026", "30 Nov 2026", "söhne 30.11.26"):
            assert await found(search=typed) == [0]
        assert await found(search="12/01/2026") == [1]
        total = f"{INVOICES[2].total:,.2f}"
        for typed in (f"€{total}", f"{total.translate(str.maketrans(',.', '.,'))} €", f"{total}00"):
            assert await found(search=typed) == [2]
        assert await found(search="9" * 150) == []
        assert await found(supplier="0815") == await found(search="%") == []
        assert await found(first_day=date(2026, 12, 1), last_day=date(2026, 12, 31)) == [1, 2]
        assert await found(last_day=date(2026, 11, 30), supplier="söhne") == [0]
        today = datetime.now(UTC).date()
        assert 4 in await found(first_day=today, last_day=today)

        (run,), sent = await o.client.runs(o.clerk, RunFilter(search="00123")), INVOICES[1]
        assert (run.kind, run.supplier, run.number) == ("invoice", sent.seller.name, "00123")
        assert (run.date, run.due, run.currency) == ("2026-12-01", str(sent.due), sent.currency)
        assert [*map(Decimal, (run.net, run.tax, run.total))] == [sent.net, sent.tax, sent.total]


async def test_a_purge_leaves_none_of_the_listed_facts(office):
    async with office() as o:
        assert (await o.start(cii_xml(INVOICES[0]), yes=True)).status == "succeeded"
        await o.context.database.execute(runs.update().values(published=True))
        await purge(o.context.database, o.context.blobs, time.time() + 1)
        (row,) = await o.context.database.fetch(runs.select())
    assert {getattr(row, name) for name in LIST_COLUMNS} == {None}


async def test_the_command_fits_80_columns_and_exports_a_month(office, run_alfred):
    async with office() as o:
        ids = [(await o.start(cii_xml(each))).request_id for each in INVOICES]
    listed = run_alfred("runs", env={"COLUMNS": "80"}).stdout
    assert max(map(cell_len, listed.splitlines())) <= 80
    assert len(listed.splitlines()) == 1 + 2 * len(ids)
    assert all(each in listed for each in (*ids, *(f"{sent.total:.2f}" for sent in INVOICES)))

    exported = run_alfred("runs", "--month", "2026-12", "--csv").stdout
    rows = list(csv.DictReader(io.StringIO(exported.removeprefix("\ufeff"))))
    assert [(row["supplier"], row["number"], Decimal(row["total"])) for row in rows] == [
        ("'=1+1 Handel", "RE-2026-0815", INVOICES[2].total),
        ("Öhlschläger & Söhne GmbH", "'00123", INVOICES[1].total),
    ]


@pytest.mark.parametrize("printed", ["8.79", "-8.79"])
def test_a_credit_note_is_listed_as_negative(printed):
    fields = {"document_type": "credit_note", "total_amount": printed}
    facts = listed_facts({name: stated(value, "request") for name, value in fields.items()})
    assert facts["total"] == "-8.79"


@pytest.mark.parametrize(
    "cell",
    [
        "=A1",
        "+49 30",
        "-x",
        "@SUM(A1)",
        " =A1",
        "\t=A1",
        "007",
        "1E5",
        "3-4",
        "2026/12",
        "1.10",
        "MAR-12",
        "1" * 16,
        "TRUE",
        "'quoted",
    ],
)
def test_what_a_spreadsheet_would_convert_is_marked_as_text(cell):
    assert spreadsheet_text(cell).startswith("'")


@pytest.mark.parametrize("cell", ["", "4711", "RE-1001", "Müller, Meier & Co.", "Markt 24", "3M"])
def test_other_text_is_left_alone(cell):
    assert spreadsheet_text(cell) == cell


def test_no_separator_lays_bare_a_formula():
    rng = random.Random(1)
    for _ in range(2000):
        cell = "".join(rng.choices('a1=+-@;\t\n" ', k=rng.randint(1, 8)))
        parts = spreadsheet_text(cell).replace("\t", ";").replace("\n", ";").split(";")
        assert not any(part.lstrip().startswith(tuple("=+-@")) for part in parts), cell
