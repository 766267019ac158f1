"""The filled-in fields of a PDF form."""

from collections.abc import Sequence
from dataclasses import replace

from alfred_extractor.files.page import Page, Widget, Word
from alfred_extractor.layout.forms.choices import choice_in
from alfred_extractor.layout.forms.mentions import spellings
from alfred_extractor.layout.vocabulary import squash
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.fields import Field, Source, WantedField
from alfred_shared.values import (
    date_order,
    decimal_separator,
    parse_date,
    parse_number,
    plain_decimal,
)

MAX_TEXT_HEIGHT = 11.0
LETTER_WIDTH = 0.5


def with_widgets_printed(page: Page) -> Page:
    """Return the page with each form field's value added as text in its box."""
    words = [
        word for widget in page.widgets if not _is_shown(widget, page) for word in _words(widget)
    ]
    return replace(page, words=[*page.words, *words]) if words else page


def _is_shown(widget: Widget, page: Page) -> bool:
    left, top, right, bottom = widget.box
    first = widget.value.split()[:1]
    return any(
        [w.text] == first and left - 2 <= w.box[0] <= right and top - 4 <= w.box[1] <= bottom
        for w in page.words
    )


def _words(widget: Widget) -> list[Word]:
    left, top, right, bottom = widget.box
    height = min(bottom - top, MAX_TEXT_HEIGHT)
    top = (top + bottom - height) / 2 if bottom - top < 3 * height else top
    letter = min(LETTER_WIDTH * height, (right - left) / max(len(widget.value), 1))
    words = []
    for text in widget.value.split():
        words.append(Word(text, (left, top, left + letter * len(text), top + height)))
        left += letter * (len(text) + 1)
    return words


def read_widget(pages: Sequence[Page], field: WantedField, locale: str | None) -> Field | None:
    """Return the value of the form field with the wanted name, if it has the wanted type."""
    widgets = [(page, widget) for page in pages for widget in page.widgets]
    if not widgets:
        return None
    keys, terms = spellings(field), terms_of(field.name)
    named = [
        (p, w)
        for p, w in widgets
        if squash(_own_name(w)) in keys or (terms and terms_of(_own_name(w)) == terms)
    ]
    if len({widget.value for _, widget in named}) != 1:
        return None
    page, widget = named[0]
    value, ambiguous = _value(widget.value, field, [w.value for _, w in widgets], locale)
    if value is None:
        return None
    return Field(
        value=value,
        confidence=0.6 if ambiguous else 0.97,
        status="uncertain" if ambiguous else "confident",
        source=Source(page=page.number, text=widget.value, bbox=widget.box),
        stage="layout",
        note="This spelling can be read in two ways." if ambiguous else None,
    )


def _own_name(widget: Widget) -> str:
    """Return the name without the path that form designers add: `form[0].page[0].Name[0]`."""
    return widget.label.rpartition("].")[2].removesuffix("[0]")


def _value(
    text: str, field: WantedField, every: list[str], locale: str | None
) -> tuple[str | None, bool]:
    if field.choices:
        return choice_in(text, field.choices), False
    if field.type == "date":
        day = parse_date(text, date_order(every, locale))
        return (day.value.isoformat(), day.ambiguous) if day else (None, False)
    if field.type == "number":
        number = parse_number(text, decimal_separator(every, locale), units=True)
        return (plain_decimal(number.value), number.ambiguous) if number else (None, False)
    return text, False
