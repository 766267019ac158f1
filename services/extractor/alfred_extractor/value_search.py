"""Finds where the pages show a given value."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from alfred_extractor.files.page import Page
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.figures import Figure
from alfred_extractor.layout.spans import Row, Span, below
from alfred_shared.contracts.fields import Field, FieldType
from alfred_shared.values import (
    DateOrder,
    Day,
    date_order,
    find_dates,
    is_currency,
    plain_decimal,
    to_decimal,
)

MAX_LINES = 12
NEXT_LINE = 0.8
_DATE_OPENS = re.compile(r"\d\S{0,3}( [^\W\d]+\.?){0,3}$")
_CODE_BEFORE = re.compile(r"(?:[^\W\d]+\.? ?)?")
_LETTERS = re.compile(r"[^\W\d_]+")
_WORDED = re.compile(r"[^\W\d_]\W{1,3}\d")
_WEEKDAY = re.compile(
    r"\b(\w+(day|tag|dag)|mittwoch|\w{3,6}d[iì]|dimanche|mon|tue|wed|thu|fri|sat|sun)\W+(den )?$",
    re.I,
)
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class PrintedValue(NamedTuple):
    value: str
    spans: Sequence[Span]
    other: str | None = None
    """The second reading of an ambiguous date or number."""


def alphanumerics(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text.lower())


def label_words(text: str) -> list[str]:
    """Return the words without figures and currencies, which differ between documents."""
    return [word.lower() for word in _LETTERS.findall(text) if not is_currency(word)]


def label_key(text: str) -> str:
    return "".join(label_words(text))


def undated(text: str) -> str:
    """Return the text without the names of months and weekdays in its dates."""
    for start, end, _ in reversed(list(find_dates(text))) if _WORDED.search(text) else ():
        before = _WEEKDAY.sub("", text[:start])
        text = before + _LETTERS.sub(" ", text[start:end]) + text[end:]
    return text


def undated_key(cell: Span, layout: Layout) -> str:
    """Return the cell's words without its dates, whose month differs between documents."""
    text = cell.text
    for day in layout.days_in(cell):
        text = text.replace(day.span.text, " ")
    return label_key(text)


class Printed:
    def __init__(self, pages: Sequence[Page], locale: str | None = None) -> None:
        self.pages, self.locale, self.layout = pages, locale, Layout(pages, locale)
        self.rows = self.layout.rows
        self.usual_order: DateOrder | None = None

    @cached_property
    def order(self) -> DateOrder | None:
        texts = [row.text for row in self.rows]
        return date_order(texts) or self.usual_order or date_order(texts, self.locale)

    @cached_property
    def labels(self) -> list[str]:
        return [label_key(undated(row.text)) for row in self.rows]

    @cached_property
    def _squashed(self) -> list[str]:
        return [alphanumerics(row.text) for row in self.rows]

    def values(self, row: Row, kind: FieldType) -> list[PrintedValue]:
        """Return the dates or the numbers of a row."""
        if kind == "date":
            days = self._dates_in(row.text)
            whole = [_printed_day(day, [Span(row, start, end)]) for start, end, day in days]
            return [*whole, *self._wrapped_dates(row, [end for _, end, _ in days])]
        return [_printed_number(figure) for figure in self.layout.figures(row)]

    def _dates_in(self, text: str) -> list[tuple[int, int, Day]]:
        days = list(find_dates(text))
        is_open = any(day.ambiguous for _, _, day in days)
        return list(find_dates(text, self.order)) if is_open else days

    def _wrapped_dates(self, row: Row, ends: Sequence[int]) -> Iterator[PrintedValue]:
        """Yield each date that a long month's name or a narrow column has broken over two lines."""
        for cell in row.cells:
            if cell.end in ends or not _DATE_OPENS.search(cell.text):
                continue
            if (under := below(cell, NEXT_LINE)) is None:
                continue
            first = cell.text if cell.text.endswith(("-", "/")) else f"{cell.text} "
            for start, end, day in self._dates_in(first + under.text):
                if start < len(cell.text) and end > len(first):
                    yield _printed_day(day, [cell.part(start), under.part(0, end - len(first))])

    def find(self, kind: FieldType, value: str, rows: Sequence[Row] = ()) -> Iterator[PrintedValue]:
        """Yield every place that can be read as the value, in these rows or in all."""
        if kind == "text":
            yield from self._find_text(value, rows or self.rows)
            return
        number = to_decimal(value) if kind == "number" else None
        if kind == "number":  # The 12 of "#12" is no figure.
            named = self._find_text(value, rows or self.rows) if value.isdecimal() else ()
            yield from (found for found in named if found.spans[0].before().text.endswith("#"))
        for row in rows or self.rows:
            for found in self.values(row, kind):
                readings = (found.value, found.other)
                if value in readings or (
                    number is not None and number in map(to_decimal, readings)
                ):
                    yield found

    def context(self, field: Field) -> str | None:
        """Return the words to the left of where a field was read, without figures."""
        if field.source and (box := field.source.bbox):
            for row in self.rows:
                middle = (row.box[1] + row.box[3]) / 2
                if row.page.number == field.source.page and box[1] <= middle <= box[3]:
                    left = " ".join(w.text for w in row.words if w.box[2] <= box[0] + 1)
                    return label_key(undated(left))
        return None

    def _find_text(self, value: str, rows: Sequence[Row]) -> Iterator[PrintedValue]:
        target = alphanumerics(value)
        if not target:
            return
        for row in rows:
            if target in self._squashed[row.index]:
                for span in _within(Span(row, 0, len(row.text)), target):
                    yield PrintedValue(value, [span])
            elif " " in value and target[:3] in self._squashed[row.index]:
                for index in range(len(row.words)):
                    if spans := _wrapped(row.word_span(index), target):
                        yield PrintedValue(value, spans)


def _printed_day(day: Day, spans: Sequence[Span]) -> PrintedValue:
    return PrintedValue(str(day.value), spans, str(day.other) if day.other else None)


def _printed_number(figure: Figure) -> PrintedValue:
    """Return the figure. A currency's letters before it count as a part of its label."""
    span = figure.span.part(len(_CODE_BEFORE.findall(figure.span.text)[0]))
    other = None if figure.other is None else plain_decimal(figure.other)
    return PrintedValue(plain_decimal(figure.value), [span], other)


def _within(span: Span, target: str) -> Iterator[Span]:
    """Yield where whole words spell the target, so that 104 is not found in 1042."""
    text = span.text
    offsets = [i for i, letter in enumerate(text) for _ in alphanumerics(letter)]
    for match in re.finditer(re.escape(target), alphanumerics(text)):
        start, end = offsets[match.start()], offsets[match.end() - 1] + 1
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            yield span.part(start, end)


def _wrapped(word: Span, target: str) -> list[Span]:
    """Return the value's spans, if it starts at this word and runs on in the cells below."""
    if not alphanumerics(word.text) or not target.startswith(alphanumerics(word.text)):
        return []
    piece: Span | None = Span(word.row, word.start, word.cell.end)
    spans: list[Span] = []
    while piece and len(spans) < MAX_LINES:
        text = alphanumerics(piece.text)
        if text.startswith(target):
            return [*spans, *list(_within(piece, target))[:1]] if spans else []
        if not target.startswith(text):
            break
        spans.append(piece)
        target, piece = target[len(text) :], below(piece.cell)
    return []
