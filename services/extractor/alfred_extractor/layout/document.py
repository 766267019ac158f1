"""A document's rows with their labels, dates and numbers, each found once and when first needed."""

from collections.abc import Sequence
from functools import cached_property
from statistics import median

from alfred_extractor.files.page import Page
from alfred_extractor.layout.conventions import DayReader, regions_in, separator_of, settle_figures
from alfred_extractor.layout.figures import Figure, PrintedDay, days_in, figures_in, marks_in
from alfred_extractor.layout.labels import Label, labels_in
from alfred_extractor.layout.spans import Row, Span, rows_of

FIRST_PAGES = 2
LARGER = 1.15
SLIP_WIDTH = 29.5
"""A till roll is at most this many text heights wide."""


class Layout:
    def __init__(self, pages: Sequence[Page], locale: str | None = None) -> None:
        self.pages, self.locale = pages, locale
        self.rows = rows_of(pages)

    def labels(self, role: str) -> list[Label]:
        return self._by_role.get(role, [])

    def row_labels(self, row: Row) -> list[Label]:
        return self._labels[row.index]

    def labels_in(self, span: Span) -> list[Label]:
        start, end = span.start, span.end
        return [lb for lb in self._labels[span.row.index] if start <= lb.span.start < end]

    def opening_label(self, span: Span) -> Label | None:
        """Return the label with which the span begins, perhaps after a bracket."""
        return next((lb for lb in self.labels_in(span) if lb.span.start - span.start <= 1), None)

    def opens_with(self, span: Span, *roles: str) -> Label | None:
        label = self.opening_label(span)
        return label if label and any(role in roles for role in label.roles) else None

    def figures_in(self, span: Span) -> list[Figure]:
        start, end = span.start, span.end
        return [f for f in self._figures[span.row.index] if start <= f.span.start < end]

    def days_in(self, span: Span) -> list[PrintedDay]:
        return [day for day in self.days(span.row) if span.holds(day.span)]

    def is_priced(self, row: Row) -> bool:
        return any(figure.is_money for figure in self.figures(row))

    def is_large(self, span: Span) -> bool:
        return span.height > LARGER * self.text_height

    def on_first_page(self, span: Span) -> bool:
        return span.row.page is self.rows[0].page

    def figures(self, row: Row) -> list[Figure]:
        return self._figures[row.index]

    def days(self, row: Row) -> list[PrintedDay]:
        return self._days[row.index]

    @cached_property
    def outer_rows(self) -> list[Row]:
        """The rows of the first pages and the last, where a document names its issuer."""
        outer = {id(page) for page in (*self.pages[:FIRST_PAGES], *self.pages[-1:])}
        return [row for row in self.rows if id(row.page) in outer]

    @cached_property
    def outer_text(self) -> str:
        return "\n".join(cell.text for row in self.outer_rows for cell in row.cells)

    @cached_property
    def regions(self) -> set[str]:
        return regions_in(self.outer_text)

    @cached_property
    def currency_marks(self) -> list[Span]:
        """Each sign, code or name of a currency."""
        return [mark for row in self.rows for cell in row.cells for mark in marks_in(cell)]

    @cached_property
    def text_height(self) -> float:
        return median([row.cells[0].height for row in self.outer_rows] or [1.0])

    @cached_property
    def is_slip(self) -> bool:
        """Whether it is a till receipt, as opposed to a letter."""
        left = min((row.box[0] for row in self.outer_rows), default=0)
        right = max((row.box[2] for row in self.outer_rows), default=0)
        return right - left < SLIP_WIDTH * self.text_height

    @cached_property
    def writes_cents(self) -> bool:
        return sum(figure.decimals == 2 for figures in self._figures for figure in figures) > 1

    @cached_property
    def _labels(self) -> list[list[Label]]:
        return [labels_in(row) for row in self.rows]

    @cached_property
    def _by_role(self) -> dict[str, list[Label]]:
        by_role: dict[str, list[Label]] = {}
        for labels in self._labels:
            for label in labels:
                for role in label.roles:
                    by_role.setdefault(role, []).append(label)
        return by_role

    @cached_property
    def _days(self) -> list[list[PrintedDay]]:
        found = [days_in(row) for row in self.rows]
        every = [day for days in found for _, day in days]
        open_question = any(day.ambiguous for day in every)
        reader = (
            DayReader(every, self.regions, self.locale)
            if open_question
            else DayReader((), set(), None)
        )
        return [[reader.read(span, day) for span, day in days] for days in found]

    @cached_property
    def _figures(self) -> list[list[Figure]]:
        found = [list(figures_in(row, [day.span for day in self.days(row)])) for row in self.rows]
        every = [figure for figures in found for figure in figures]
        if separator := separator_of(every, self.locale):
            settle_figures(every, separator)
        return found
