"""Finds the printed heading over each column of a confirmed table."""

from collections import Counter
from collections.abc import Mapping, Sequence

from alfred_extractor.layout.spans import Row, Span, overlap
from alfred_extractor.value_search import Printed, label_key
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import WantedField

SAMPLE_ROWS = 8
_OPENING_WORDS = 2


def headings_of(table: WantedField, rows: Json, printed: Printed) -> dict[Span, str]:
    """Return column names by heading. Each row votes, since a price may equal its line's total.

    A column needs half of its rows, since a rate that is not printed may equal a row's number.
    """
    given: Counter[str] = Counter()
    shown: Counter[tuple[Span, str]] = Counter()
    votes: Counter[tuple[Span, str]] = Counter()
    header, start = None, 0
    for cells in rows[:SAMPLE_ROWS] if isinstance(rows, list) else ():
        row, places = _locate(table, cells, printed, printed.rows[start:])
        if row is None or (header and row.page is not header.page):
            break
        start, header = row.index + 1, header or _header_over(row)
        if header is None:
            break
        given.update(name for name, value in cells.items() if value)
        for name, spans in places.items():
            over = [max(header.cells, key=lambda c: overlap(c.box, span.box)) for span in spans]
            shown.update((heading, name) for heading in set(over))
            for heading in over:
                votes[heading, name] += 1 + (len(spans) == 1)
    headings: dict[Span, str] = {}
    # Among equals, columns are taken to be printed in the order in which they are wanted.
    for (heading, name), _ in votes.most_common():
        is_free = heading not in headings and name not in headings.values()
        if is_free and 2 * shown[heading, name] >= given[name]:
            headings[heading] = name
    return headings


def _locate(
    table: WantedField, cells: Mapping[str, Json], printed: Printed, rows: Sequence[Row]
) -> tuple[Row | None, dict[str, list[Span]]]:
    """Return the first row that shows nearly all the cells, and where it shows each."""
    given = {
        column: " ".join(str(value).split()[:_OPENING_WORDS])
        for column in table.fields
        if isinstance(cells, dict) and (value := cells.get(column.name))
    }
    for row in rows:
        places = {
            column.name: spans
            for column, value in given.items()
            if (spans := [found.spans[0] for found in printed.find(column.type, value, [row])])
        }
        if len(places) >= max(2, len(given) - 1):
            return row, places
    return None, {}


def _header_over(row: Row) -> Row | None:
    worded = (r for r in row.preceding() if sum(bool(label_key(c.text)) for c in r.cells) > 1)
    return next(worded, None)
