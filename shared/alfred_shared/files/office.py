"""Turns a Word file into text, and a workbook's sheets into CSV."""

import csv
import io
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from decimal import Decimal
from itertools import zip_longest
from typing import Any

from alfred_shared.files.formats import FilePart, OverLimit
from alfred_shared.files.names import stem_of

MAX_CELLS = 2_000_000
_ENDINGS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
_NOT_SHOWN = ("pPr", "del", "moveFrom", "Fallback")
_GAP = 4
_WIDEST_COLUMN = 60


def word_parts(name: str, data: bytes) -> Iterator[FilePart]:
    """Yield the text of the headers, the body and the footers, with tables in columns."""
    import docx

    document = docx.Document(io.BytesIO(data))

    def margins(kind: str) -> list[Any]:
        links = document.part.rels.values()
        return [link.target_part.element for link in links if link.reltype.endswith(f"/{kind}")]

    roots = (*margins("header"), document.element, *margins("footer"))
    text = "\n".join(dict.fromkeys(map(_text, roots)))
    yield FilePart(f"{stem_of(name)}.docx", "text", text.encode(), original=data)


def _text(element: Any) -> str:
    """Return an element's text. The library's own skips text boxes, fields and insertions."""
    tag = str(element.tag).rpartition("}")[2]
    if tag == "t":
        return element.text or ""
    if tag in _NOT_SHOWN:
        return ""
    if tag == "tbl":
        cells = ([_text(c).splitlines() for c in _own(r, "tc")] for r in _own(element, "tr"))
        return (
            as_columns([line for row in cells for line in zip_longest(*row, fillvalue="")]) + "\n"
        )
    return "".join(map(_text, element)) + _ENDINGS.get(tag, "")


def _own(element: Any, tag: str) -> Iterator[Any]:
    """Yield the rows or cells, also inside content controls, but not those of inner tables."""
    for child in element:
        yield from [child] if str(child.tag).endswith(f"}}{tag}") else _own(child, tag)


def as_columns(rows: Sequence[Sequence[str]]) -> str:
    """Return the rows as text whose columns line up."""
    wide = (row for row in rows if sum(map(bool, row)) > 1)
    widths = [min(max(map(len, c)), _WIDEST_COLUMN) for c in zip_longest(*wide, fillvalue="")]
    return "\n".join(
        (" " * _GAP).join(c.ljust(w or 0) for c, w in zip_longest(row, widths[: len(row)])).rstrip()
        for row in rows
    )


def workbook_parts(name: str, data: bytes) -> Iterator[FilePart]:
    """Yield each visible sheet that has content."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    for title in shown:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
        if (sheet.total_height + 1) * (sheet.total_width + 1) > MAX_CELLS:
            raise OverLimit("document_too_large", f"A sheet may have {MAX_CELLS:,} cells.")
        rows = [[_cell(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
        if any(map(any, rows)):
            own = f"{stem_of(name)} {title}.csv" if len(shown) > 1 else name
            yield FilePart(own, "table", as_csv(rows), original=data)


def _cell(value: object) -> str:
    if isinstance(value, float):
        number = Decimal(f"{value:.15g}")
        # An amount is told from other numbers by its two decimals.
        return f"{number:.2f}" if number.as_tuple().exponent == -1 else unmistakable(number)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return str(value)


def unmistakable(number: Decimal) -> str:
    """Return the number's digits, but never with three decimals, which could be thousands."""
    return f"{number:f}" + "0" * (number.as_tuple().exponent == -3)


def as_csv(rows: Sequence[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()
