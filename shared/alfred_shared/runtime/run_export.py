"""Writes a list of runs as CSV that a spreadsheet opens without changing or running any of it."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import UTC, datetime

from alfred_shared.runtime.run_client import RunSummary

_COLUMNS = (
    "date", "due", "kind", "supplier", "number", "net", "tax", "total", "currency", "status",
    "api", "operation", "owner", "started", "request_id", "title",
)  # fmt: skip
_NOT_TEXT = frozenset({"date", "due", "net", "tax", "total", "started"})
_MONTH = (
    "(?:jan|feb|m[aä]r|mrz|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
    "(?:r?uary?|ch|z|il|[eiy]|ust|t|t?ember|ober)?"
)
# A formula, or what a spreadsheet turns into a number, a date or a truth value.
_CONVERTED = re.compile(
    rf"\s*[-=+@'＝＋－＠].*|(?:[\W\d]|{_MONTH}|(?<=\d)e(?=[-+\d]))+|true|false", re.I | re.S
)
_KEEPS_ITS_LOOK = re.compile(r"[1-9][0-9]{0,10}")
# So that a spreadsheet which splits at semicolons finds no formula either.
_AFTER_SEPARATOR = re.compile(r"(?<=[;\t\r\n])(?=[\s\"]*[-=+@])")


def csv_header() -> bytes:
    """Return the first line, with the byte order mark by which Excel knows UTF-8."""
    return _line(_COLUMNS).encode("utf-8-sig")


def csv_row(summary: RunSummary) -> bytes:
    started = f"{datetime.fromtimestamp(summary.created_at, UTC):%Y-%m-%dT%H:%M:%SZ}"
    row = summary.model_dump() | {"started": started}
    cells = ((name, row[name] or "") for name in _COLUMNS)
    return _line(
        cell if name in _NOT_TEXT else spreadsheet_text(cell) for name, cell in cells
    ).encode()


def spreadsheet_text(cell: str) -> str:
    """Return the cell, after an apostrophe if a spreadsheet would take it for anything but text."""
    is_converted = _CONVERTED.fullmatch(cell) and not _KEEPS_ITS_LOOK.fullmatch(cell)
    return "'" * bool(is_converted) + _AFTER_SEPARATOR.sub("'", cell)


def _line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()
