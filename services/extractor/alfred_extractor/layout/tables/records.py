"""Reads tables other than line items, by finding the wanted columns as headings."""

from collections.abc import Iterator, Mapping, Sequence

from alfred_extractor.doctypes.trade.tables.columns import Column, TableHeader, header_at
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.forms.mentions import spellings
from alfred_extractor.layout.scoring import MOST_IF_VETOED, Guess
from alfred_extractor.layout.spans import Row, Span, gap, overlap
from alfred_extractor.layout.vocabulary import squash
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.fields import WantedField
from alfred_shared.values import plain_decimal

MAX_ROW_GAP = 3.5
MAX_WRAP_GAP = 0.7
_UNCHECKED = "No sum in the document confirms that these are all the rows."

Record = dict[str, list[Span]]


def read_records(
    layout: Layout, table: WantedField, known: Mapping[str, str] | None = None
) -> Guess | None:
    """Return the table's rows. `known` gives the column names of headings learned earlier."""
    learned = {squash(heading): name for heading, name in (known or {}).items()}

    def role_of(heading: str) -> str | None:
        best = max(table.fields, key=lambda column: _likeness(heading, column), default=None)
        return learned.get(squash(heading)) or (
            best.name if best and _likeness(heading, best) else None
        )

    records: list[Record] = []
    taken = -1
    for row in layout.rows:
        if row.index > taken and (header := header_at(row, layout, role_of)):
            _keep_best_columns(header, table, learned)
            for taken, record in _records(header, table, layout):  # noqa: B007
                records.append(record)
    rows = [
        {c.name: value for c in table.fields if (value := _value(r.get(c.name, []), c, layout))}
        for r in records
    ]
    spans = [span for record in records for cell in record.values() for span in cell]
    return Guess(list(rows), (), spans, _UNCHECKED, probability=MOST_IF_VETOED) if rows else None


def _likeness(heading: str, column: WantedField) -> float:
    if squash(heading) in spellings(column):
        return 1.0
    said, wanted = terms_of(heading), terms_of(column.name)
    shared = len(said & wanted)
    return (
        0.9 * shared / len(said | wanted) if shared and (wanted <= said or said <= wanted) else 0.0
    )


def _keep_best_columns(header: TableHeader, table: WantedField, learned: Mapping[str, str]) -> None:
    for wanted in table.fields:
        rivals = [column for column in header.columns if column.role == wanted.name]
        rivals.sort(key=lambda c: (squash(c.heading) not in learned, -_likeness(c.heading, wanted)))
        for column in rivals[1:]:
            column.role = None


def _records(
    header: TableHeader, table: WantedField, layout: Layout
) -> Iterator[tuple[int, Record]]:
    """Yield each record with the index of its last row."""
    typed = [
        c
        for c in table.fields
        if c.type != "text" and any(h.role == c.name for h in header.columns)
    ]
    record: Record = {}
    last = header.last
    for row in header.last.following(len(layout.rows)):
        cells = _sorted(row, header.columns)
        space = gap(last.box, row.box) / row.height
        valid = [bool(_value(cells[c.name], c, layout)) for c in typed if c.name in cells]
        starts = (
            any(valid)
            if typed
            else len(row.cells) > 1
            and (space > MAX_WRAP_GAP or len(row.cells) >= len(header.columns))
        )
        wraps = bool(record) and space <= MAX_WRAP_GAP and not valid
        if space > MAX_ROW_GAP or not (starts or wraps) or (starts and not all(valid)):
            break
        if starts and record:
            yield last.index, record
            record = {}
        for name, spans in cells.items():
            record.setdefault(name, []).extend(spans)
        last = row
    if record:
        yield last.index, record


def _sorted(row: Row, columns: Sequence[Column]) -> Record:
    cells: Record = {}
    for cell in row.cells:
        for part in _parts(cell, columns):
            role = max(columns, key=lambda column: overlap(column.box, part.box)).role
            if role:
                cells.setdefault(role, []).append(part)
    return cells


def _parts(cell: Span, columns: Sequence[Column]) -> Iterator[Span]:
    """Split a cell that lies under two headings, at the word nearest to the second."""
    start, words = cell.start, cell.word_spans()
    for column in [column for column in columns if overlap(column.box, cell.box) > 0][1:]:
        word = min(words, key=lambda word: abs(word.box[0] - column.box[0]))
        if word.start > start:
            yield Span(cell.row, start, word.start - 1)
            start = word.start
    yield Span(cell.row, start, cell.end)


def _value(spans: Sequence[Span], column: WantedField, layout: Layout) -> str | None:
    if not spans or column.type == "text":
        return " ".join(span.text for span in spans)
    if column.type == "date":
        return next((day.value.isoformat() for day in layout.days_in(spans[0])), None)
    return next((plain_decimal(figure.value) for figure in layout.figures_in(spans[0])), None)
