"""A workbook or a CSV file with a header is one document for each row."""

import io
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from alfred_extractor import pipeline
from alfred_extractor.workers.protocol import InputFile, Read
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.errors import Refused
from tests.extractor.rig import Reader

NAMES = ("invoice_number", "invoice_date", "seller_name", "total_amount")
HEADER = "Rechnungsnummer;Datum;Lieferant;Brutto\n"
CSV = HEADER + "007;01.12.2026;Grün & Co;1.250\nX-2;24.12.2026;Blau GmbH;238,5\n"
ROWS = [("007", "2026-12-01", "Grün & Co", "1250"), ("X-2", "2026-12-24", "Blau GmbH", "238.5")]


def read(data, name="list.csv"):
    return pipeline.read(Read((InputFile(name, data),), INVOICE_FIELDS, apart=True), Reader())


def rows(data, name="list.csv"):
    fields = [read(p.files[0].data, p.files[0].name).fields for p in read(data, name).pieces]
    assert all(each[name].status == "confident" for each in fields for name in NAMES)
    return [tuple(each[name].value for name in NAMES) for each in fields]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_a_rows_attachment_is_named_for_its_row_once():
    pieces = read(workbook([line.split(";") for line in CSV.splitlines()]), "list.xlsx").pieces
    again = (Read(tuple(p.files), INVOICE_FIELDS, apart=True, attach=True) for p in pieces)
    names = [pipeline.read(each, Reader()).attachment.name for each in again]
    assert names == ["list Sheet1 row 2.pdf", "list Sheet1 row 3.pdf"]


@pytest.mark.parametrize(
    "data",
    [
        CSV.encode(),
        CSV.replace("\n", "\r\n").encode("cp1252"),
        CSV.replace(";", "\t").encode("utf-16"),
        ("sep=;\nBills, December\n\n" + CSV + ";;;\nSumme;;;1.488,50\n\nAs of today").encode(),
        CSV.replace("007", '="007"').replace(";", " ; ").encode("utf-8-sig"),
        CSV.replace("238,5", '"238,5"').replace(";", ",").encode(),
        CSV.replace("24.12.2026", "46380")
        .replace("238,5", "2,385E+02")
        .replace("1.250", "1250")
        .replace("ü", "u\u0308")
        .encode(),
    ],
    ids=["plain", "windows", "unicode-text", "title-and-sum", "padded", "commas", "unformatted"],
)
def test_a_csv_file_as_people_save_it(data):
    assert rows(data) == ROWS


def test_every_sheet_of_a_workbook_counts():
    header = ["Invoice no.", "Date", "Supplier", "Total (EUR)"]
    first = [["December"], [], header, ["007", date(2026, 12, 1), "Grün & Co", 1250]]
    second = [header, ["X-2", date(2026, 12, 24), "Blau GmbH", 238.5]]
    assert rows(workbook(first, second), "list.xlsx") == [ROWS[0], (*ROWS[1][:3], "238.50")]


@pytest.mark.parametrize("name", ["formulas.xlsx", "formulas.xls", "formulas.ods"])
def test_a_workbooks_sums_and_rates_are_read_as_it_shows_them(name):
    """LibreOffice saved the files. Their tax is `=D2*E2`, and their rates have a percent format."""
    pieces = read((Path(__file__).with_name("workbooks") / name).read_bytes(), name).pieces
    found = [read(p.files[0].data, p.files[0].name).fields for p in pieces]
    shown = ("invoice_date", "tax_rate", "tax_amount", "total_amount", "currency")
    assert [[each[field].value for field in shown] for each in found] == [
        ["2026-12-01", "19", "190.10", "1190.60", "EUR"],
        ["2026-12-24", "5.5", "1.83", "35.16", "EUR"],
        ["2026-12-28", "10", "123", "1357", "JPY"],
    ]


@pytest.mark.parametrize(("cell", "rate"), [("0,07", "7"), ("0,25 %", "0.25"), ("0,9", "0.9")])
def test_a_small_rate_is_a_fraction_unless_it_is_a_percentage(cell, rate):
    table = f"{HEADER.strip()};MwSt-Satz\n1;01.12.2026;Grün;10,00;{cell}"
    assert read(table.encode()).fields["tax_rate"].value == rate


def test_an_invoice_written_in_a_spreadsheet_is_one_document():
    head = [["Invoice"], ["Invoice number:", "S-19"], ["Invoice date:", date(2026, 12, 1)], []]
    lines = [["Description", "Quantity", "Price", "Amount"], ["Tea", 2, 5.25, 10.5]]
    result = read(workbook([*head, *lines, ["Coffee", 1, 7.25, 7.25], ["Total", "", "", 17.75]]))
    assert (result.fields["invoice_number"].value, result.pieces) == ("S-19", [])


def test_the_sums_of_an_invoice_in_a_spreadsheet_are_rounded_to_the_cent():
    head = [["Invoice"], ["Invoice number:", "S-19"], ["Invoice date:", date(2026, 12, 1)], []]
    lines = [["Description", "Quantity", "Price", "Amount EUR"], ["Tea", 1, 133.3, 133.3]]
    sums = {"Net": 133.3, "VAT 19%": 133.3 * 0.19, "Total": 133.3 * 1.19}
    fields = read(workbook([*head, *lines, *(["", "", *each] for each in sums.items())])).fields
    found = [fields[name].value for name in ("net_amount", "tax_amount", "total_amount")]
    assert found == ["133.30", "25.33", "158.63"]


@pytest.mark.parametrize(
    "body", ["1;01.12.2026;Grün;1.250\n", "1;01.12.2026;Grün;10,00\n" * 2], ids=["1.250", "lines"]
)
def test_an_amount_that_the_table_leaves_open_is_uncertain(body):
    assert read((HEADER + body).encode()).fields["total_amount"].status == "uncertain"


@pytest.mark.parametrize(
    ("text", "cause"),
    [(CSV.removeprefix(HEADER), "no header"), (CSV + "3;01.12.2026;A;B;5,00", "Row 4")],
)
def test_a_table_that_cannot_be_understood_says_why(text, cause):
    with pytest.raises(Refused, match=cause):
        read(text.encode())


def test_a_cell_that_is_no_number_is_reported():
    ((_, why),) = read((HEADER + "1;01.12.2026;Grün;#REF!").encode()).unused
    assert why == "'#REF!' is no number."


def test_ten_thousand_rows_are_ten_thousand_documents():
    body = "".join(f"N-{n};01.12.2026;Grün;{n},50\n" for n in range(10_000))
    assert len(read((HEADER + body).encode()).pieces) == 10_000
