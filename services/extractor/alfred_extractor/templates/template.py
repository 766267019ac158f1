"""A sender's template, and how well a document fits it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Literal

from alfred_extractor.layout.lookalikes import as_digits
from alfred_extractor.layout.spans import Span
from alfred_extractor.meanings import Concepts
from alfred_extractor.value_search import Printed, alphanumerics, label_key, undated_key
from alfred_shared.contracts.base_model import Model
from alfred_shared.contracts.fields import Box
from alfred_shared.doctypes.base import Party
from alfred_shared.values import DateOrder
from alfred_shared.values.companies import same_company

MIN_FIT = 0.7
MIN_WORDED = 0.8
"""The share of landmarks that a certain sender must print, wherever they stand."""
DRIFT = 30.0
"""Points by which a scan or a longer value may shift things."""
MAX_MARKS = 600
MARK_CHARACTERS = 120

Side = Literal["inline", "left", "above", "place"]


class Spot(Model):
    """Where a value stands: after, right of or under a label, or at a place on the first page."""

    side: Side
    label: str = ""
    skip: int = 0
    """Figures between the label and the value."""
    box: Box
    words: int | None = None
    """Of a text that ends before its cell does."""
    stop: str = ""
    """The word that follows such a text."""
    lines: int = 1


class Rule(Model):
    example: str | None = None
    """The confirmed value; None if the sender does not print the field, or for a table."""
    spots: tuple[Spot, ...] = ()
    negated: bool = False
    for_discount: bool = False
    """The confirmed due date was the last day for a cash discount."""
    constant: bool = False
    """The example holds whenever the layout reader says `misread`."""
    corrected: bool = False
    misread: str | None = None
    """What the layout reader said; for a field that is absent, the label it was misled by."""
    absent: bool = False
    confirmed: str | None = None
    """The reader's doubt, if a person approved the value in spite of it."""
    context: str | None = None
    """The words before that value."""
    headings: dict[str, str] = {}
    """A table's columns, by printed heading."""
    signs: tuple[str, ...] = ()
    """The `type_signs` of the documents for which this type was confirmed, the latest first."""


class Landmark(Model):
    label: str
    left: float
    right: float


class Template(Model):
    id: str
    sender: str
    mark: str
    mark_box: Box
    identity: tuple[str, ...] = ()
    """The sender's name and VAT id, as far as printed. A document must show them all."""
    landmarks: tuple[Landmark, ...] = ()
    adds_up: bool = False
    """Unused, but stored templates have it."""
    order: DateOrder | None = None
    """Of day and month. Decimal separators are not learned, since senders do switch them."""
    rules: dict[str, Rule] = {}
    """By `rule_key`."""
    issuer: Party = "seller"
    """A firm's orders look like its invoices, but each kind needs a template of its own."""


def rule_key(name: str, concepts: Concepts) -> str:
    """Return the field's concept, which holds for any API, or its name if that is shared."""
    concept = concepts[name]
    return concept if concept and list(concepts.values()).count(concept) == 1 else name


def mark_of(cell: Span) -> str:
    return alphanumerics(cell.text)[:MARK_CHARACTERS]


def outer_cells(printed: Printed) -> Iterator[Span]:
    """Yield the cells of the first and the last page."""
    ends = (printed.pages[0].number, printed.pages[-1].number)
    return (cell for row in printed.rows if row.page.number in ends for cell in row.cells)


def marks_of(printed: Printed, issuer: str | None) -> list[str]:
    """Return the marks under which the document's template may be stored.

    Among them is each beginning of the issuer's name, which may have wrapped on another document.
    """
    words = map(alphanumerics, (issuer or "").split())
    openings = (opening[:MARK_CHARACTERS] for opening in accumulate(words))
    return list(dict.fromkeys((*openings, *map(mark_of, outer_cells(printed)))))[:MAX_MARKS]


def in_line(box: Box, left: float, right: float) -> bool:
    return abs(box[0] - left) <= DRIFT or abs(box[2] - right) <= DRIFT


def best_fit(
    templates: Sequence[Template], printed: Printed, issuer: str | None
) -> tuple[Template, float] | None:
    """Return the template with the most landmarks in their places, and their share.

    `issuer` is the name, if it is certain. For that sender the mark and the landmarks may have
    moved, as they do where columns take the width of their content or a long page is shrunk.
    """
    if not templates:
        return None
    boxes: dict[str, list[Box]] = {}
    for row in printed.rows:
        for cell in row.cells:
            # Stored landmarks may have a month's name in them.
            for key in {label_key(cell.text), undated_key(cell, printed.layout)}:
                boxes.setdefault(key, []).append(cell.box)
    fits = []
    for template in templates:
        is_named, fit = same_company(issuer or "", template.sender), _fit(template, boxes)
        worded = sum(mark.label in boxes for mark in template.landmarks)
        if (
            (fit >= MIN_FIT or (is_named and worded >= MIN_WORDED * (len(template.landmarks) or 1)))
            and (is_named or _has_mark(template, printed))
            and all(_shows(printed, text) for text in template.identity)
        ):
            fits.append((template, fit))
    return max(fits, key=lambda fit: fit[1], default=None)


def _has_mark(template: Template, printed: Printed) -> bool:
    """Return whether the mark is in its place. Elsewhere, the same name may be the buyer's."""
    left, top, right, _ = template.mark_box
    return any(
        in_line(cell.box, left, right) and abs(cell.box[1] - top) <= DRIFT
        for cell in outer_cells(printed)
        if mark_of(cell) == template.mark
    )


def _shows(printed: Printed, text: str) -> bool:
    """Return whether the text is printed. On a scan, a letter may stand for a digit."""
    wanted = as_digits(alphanumerics(text).upper())
    scanned = (row for row in printed.rows if row.page.ocr)
    return any(printed.find("text", text)) or any(
        wanted in as_digits(alphanumerics(row.text).upper()) for row in scanned
    )


def _fit(template: Template, boxes: dict[str, list[Box]]) -> float:
    found = sum(
        any(in_line(box, mark.left, mark.right) for box in boxes.get(mark.label, ()))
        for mark in template.landmarks
    )
    return found / max(1, len(template.landmarks))
