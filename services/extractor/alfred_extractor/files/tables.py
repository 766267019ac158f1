"""Finds the header and the rows of a CSV file or a sheet, as people save them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from alfred_shared.concepts import concept_of, concept_type
from alfred_shared.doctypes import default_type
from alfred_shared.errors import Refused
from alfred_shared.files.formats import FilePart, OverLimit
from alfred_shared.files.names import stem_of
from alfred_shared.files.office import as_columns, as_csv, unmistakable
from alfred_shared.text.normalise import compact
from alfred_shared.values import date_order, decimal_separator, parse_date, parse_number

MAX_ROWS = 20_000
_BILL = default_type()
_SAMPLE_CHARACTERS = 20_000
_MAX_TITLE_ROWS = 30
_TABLE_NAME = re.compile(r"\.(csv|tsv)$", re.IGNORECASE)
_ROW_NAME = re.compile(r" row \d+$")
_SUM = re.compile(r"(grand |sub|zwischen|gesamt|end)?(total|totaal|summe?|gesamt)s?\W*", re.I)
_UNIT = re.compile(r"[(\[].*[)\]]|in \w+|[A-Z]{3}|[a-z]{1,5}")
_FORMULA = re.compile(r'="(.*)"')
_WIDE_DIGITS = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_SERIAL_DAY = re.compile(r"[45]\d{4}")
_SERIAL_EPOCH = date(1899, 12, 30)
EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?e[+-]?\d{1,2}", re.IGNORECASE)
_NOTHING = frozenset({"-", "–", "n/a", "#n/a", "na", "null", "none"})

Row = list[str]


@dataclass(frozen=True, slots=True)
class TableRecord:
    """The row, or the rows with one number and issuer, that make one document."""

    name: str
    header: Row
    rows: list[Row]

    def csv(self) -> bytes:
        return as_csv([self.header, *self.rows])


def heading_concept(heading: str) -> str | None:
    """Return what a column holds. A unit in brackets is no part of its name."""
    return concept_of(re.sub(r"\(.*\)|\[.*\]", "", heading), invoice=True)


def table_records(part: FilePart) -> list[TableRecord] | bytes:
    """Return a table's records or, where the part is no list of documents, its text."""
    declared = part.format == "table" or bool(_TABLE_NAME.search(part.name))
    rows = _rows(part.data, declared=declared)
    if rows is None:
        return part.data
    top = _header_index(rows)
    if top is None:
        if part.format == "table":
            return as_columns(rows).encode()
        if declared:
            message = (
                "The table has no header, or no row below it. Its first row must name the columns."
            )
            raise Refused("document_unsupported", message)
        return part.data
    if _is_form(rows, top):
        return as_columns(rows).encode()
    if len(rows) - top - 1 > MAX_ROWS and sum(map(any, rows[top + 1 :])) > MAX_ROWS:
        raise OverLimit("too_many_rows", f"A table may have {MAX_ROWS:,} rows.")
    return _records(part, rows[top], dict(_data_rows(rows, top)))


def _rows(data: bytes, *, declared: bool) -> list[Row] | None:
    """Return the cells, or None for text that neither its name nor its shape shows to be CSV."""
    first = data[: data.find(b"\n")]
    if not declared and max(map(first.count, b",;\t")) < 2:
        return None
    from charset_normalizer import from_bytes

    found = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    text = str(found or "")
    delimiter = max(",;\t|", key=lambda each: _regularity(text[:_SAMPLE_CHARACTERS], each))
    try:
        rows = [[_tidied(cell) for cell in row] for row in _reader(text, delimiter)]
    except csv.Error as error:
        if not declared:
            return None
        raise Refused("document_corrupt", f"The CSV file is damaged: {error}.") from error
    widths = {len(row) for row in rows if row}
    return rows if declared or (len(widths) == 1 and min(widths) > 2) else None


def _reader(text: str, delimiter: str) -> Iterator[Row]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _regularity(sample: str, delimiter: str) -> tuple[bool, int, int]:
    """Rate a delimiter by whether it gives a header, then by the rows of equal width."""
    rows = list(_reader(sample, delimiter))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, count = max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))
    return _header_index(rows) is not None, count, width


def _tidied(cell: str) -> str:
    cell = unicodedata.normalize("NFC", cell).translate(_WIDE_DIGITS)
    cell = " ".join(cell.replace("\u200b", "").replace("\ufeff", "").split())
    return quoted[1] if (quoted := _FORMULA.fullmatch(cell)) else cell


def _header_index(rows: Sequence[Row]) -> int | None:
    """Return the first row that is about as full as any, if it holds only names."""
    filled = [sum(map(bool, row)) for row in rows[: 2 * _MAX_TITLE_ROWS]]
    least = max(2, max(filled, default=0) * 3 // 4)
    top = next((i for i, count in enumerate(filled[:_MAX_TITLE_ROWS]) if count >= least), None)
    if top is None or not any(filled[top + 1 :]):
        return None
    has_values = any(parse_number(c) or parse_date(c) or c.endswith(":") for c in rows[top] if c)
    return None if has_values else top


def _is_form(rows: Sequence[Row], top: int) -> bool:
    """Return whether the rows are the lines of one invoice that was written in a spreadsheet."""
    own = {_BILL.number, _BILL.issuer_name} & {concept_of(cell) for cell in rows[top]}
    columns = {concept_of(cell, column=True) for cell in rows[top]}
    above = sum(bool(cell) for row in rows[:top] for cell in row)
    return not own and above > 2 and not columns.isdisjoint(("description", "quantity"))


def _data_rows(rows: Sequence[Row], top: int) -> Iterator[tuple[int, Row]]:
    """Yield each row with its number, but no remark, row of sums or repeat of the header."""
    header = rows[top]
    for number, row in enumerate(rows[top + 1 :], top + 2):
        cells = [cell for cell in row if any(map(str.isalnum, cell))]
        words = [cell for cell in cells if not parse_number(cell)] if cells else []
        is_remark = len(cells) == len(words) == 1 and (
            not any(rows[number - 2]) or row[0][:1] == "#"
        )
        is_sum = len(words) == 1 and _SUM.fullmatch(words[0])
        is_units = number == top + 2 and all(map(_UNIT.fullmatch, cells))
        if (
            not cells
            or row == header
            or is_sum
            or is_units
            or (is_remark and sum(map(bool, header)) > 2)
        ):
            continue
        if any(row[len(header) :]):
            message = f"Row {number} has more cells than the header. Put quotes around its values."
            raise Refused("document_corrupt", message)
        padded = [*row, *[""] * len(header)][: len(header)]
        yield number, ["" if cell.lower() in _NOTHING else cell for cell in padded]


def _records(part: FilePart, header: Row, rows: dict[int, Row]) -> list[TableRecord]:
    concepts = [heading_concept(heading) for heading in header]
    for index, concept in enumerate(concepts):
        kind = concept and concept_type(concept)
        if kind == "date":
            _settle_dates(list(rows.values()), index)
        elif kind == "number" and part.format != "table":
            # A workbook's numbers are spelled here, so they prove nothing about its text cells.
            _settle_numbers(list(rows.values()), index)
    keys = [concepts.index(c) for c in (_BILL.number, _BILL.issuer_name) if c in concepts]
    records: dict[object, TableRecord] = {}
    stem = stem_of(part.name)
    for number, row in rows.items():
        numbered = _BILL.number in concepts and row[keys[0]]
        key = tuple(compact(row[index]) for index in keys) if numbered else number
        name = f"{stem} row {number}.csv"
        records.setdefault(key, TableRecord(name, header, [])).rows.append(row)
    if len(records) == 1 and _ROW_NAME.search(stem):
        # It was split off a table, and keeps the number that it had there.
        return [replace(record, name=f"{stem}.csv") for record in records.values()]
    return list(records.values())


def _settle_dates(rows: Sequence[Row], index: int) -> None:
    """Rewrite the cells that only their column makes clear, since each row is read by itself."""
    order = date_order(row[index] for row in rows)
    for row in rows:
        if _SERIAL_DAY.fullmatch(row[index]):
            row[index] = str(_SERIAL_EPOCH + timedelta(int(row[index])))
        elif order and (day := parse_date(row[index], order)) and not day.ambiguous:
            row[index] = day.value.isoformat()


def _settle_numbers(rows: Sequence[Row], index: int) -> None:
    separator = decimal_separator(row[index] for row in rows)
    for row in rows:
        alone, read = parse_number(row[index]), parse_number(row[index], separator)
        if EXPONENT.fullmatch(row[index]):
            row[index] = unmistakable(Decimal(row[index].replace(",", ".")))
        elif alone and alone.ambiguous and read and separator:
            row[index] = unmistakable(read.value)
