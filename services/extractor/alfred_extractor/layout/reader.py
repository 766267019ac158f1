"""Reads each wanted field with the trade document's readers, or else by its own name."""

from collections.abc import Mapping, Sequence

from alfred_extractor.doctypes.trade.answers import table_of, value_of
from alfred_extractor.doctypes.trade.reader import TradeDocument
from alfred_extractor.files.page import Page
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.forms.answers import Answers
from alfred_extractor.layout.forms.widgets import read_widget, with_widgets_printed
from alfred_extractor.layout.scoring import to_field
from alfred_extractor.meanings import column_concepts, field_concepts
from alfred_shared.contracts.fields import Field, WantedField


def read_fields(
    pages: Sequence[Page], wanted: Sequence[WantedField], locale: str | None = None
) -> dict[str, Field]:
    """Return a field for each wanted name. `locale` settles what the document leaves ambiguous."""
    layout = _layout(pages, locale)
    if not layout.rows:
        return {field.name: to_field(None) for field in wanted}
    document, answers = (
        TradeDocument(layout),
        Answers(layout, [f for f in wanted if f.type != "table"]),
    )
    concepts = field_concepts(tuple(wanted))
    fields = {}
    for field in wanted:
        if field.type == "table":
            fields[field.name] = to_field(table_of(layout, document, field))
        else:
            filled_in = read_widget(pages, field, locale)
            fields[field.name] = filled_in or to_field(value_of(field, concepts, document, answers))
    return fields


def read_known_table(
    pages: Sequence[Page], table: WantedField, columns: Mapping[str, str], locale: str | None = None
) -> Field:
    """Return a table whose headings are known: `columns` maps each to a wanted column's name."""
    layout = _layout(pages, locale)
    concepts = column_concepts(table)
    by_concept = {heading: concepts.get(name) or name for heading, name in columns.items()}
    return to_field(
        table_of(layout, TradeDocument(layout, by_concept), table, columns) if layout.rows else None
    )


def _layout(pages: Sequence[Page], locale: str | None) -> Layout:
    return Layout([with_widgets_printed(page) for page in pages], locale)
