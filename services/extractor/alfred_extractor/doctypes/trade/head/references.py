"""The document's number, and the other numbers and short texts that it labels."""

import re
from collections.abc import Iterator

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import Label, Place, is_caption, places
from alfred_extractor.layout.scoring import SURE, Guess, best_of
from alfred_extractor.layout.spans import Span, below, left_of
from alfred_extractor.layout.vocabulary import says
from alfred_shared.doctypes import document_types

LABELLED = 0.92
BY_LABEL, BY_DOCUMENT, BESIDE_INVOICE = 0.95, 0.84, 0.7
"""A receipt or document number counts for less where an invoice number is printed too."""
BY_BARE_LABEL = {"number": 0.45, "reference": 0.36}
NEAR_TITLE, NEAR_DATE = 0.3, 0.16
LOOSELY = 0.6
"""What is left of a weight where the label is part of a sentence, or the value of a longer text."""
STATED_TERMS = 0.82

_CODE = re.compile(
    r"(?:[A-Z]{1,4} (?=\d{2}))?(?=\S*\d)[^\W_]"
    r"(?:[\w./-]| ?/ ?(?=\d)| - (?=\d+\b(?![./]\d)))*"
    r"(?: \d{2,}(?![\w./,:-]))*"
)
_NUMBER_SIGN = re.compile(r"(?:n[or°]|nummer|number|numero)\b[ .:#°]*|no(?=\d)")
_NO_PREFIX = frozenset({"NO", "NR", "DU", "VOM", "OF", "ID", "EUR", "USD"})
_ASIDES = re.compile(r"(?: ?\((?:\d{3}|[^\d()]+)\))+")
_YEAR = re.compile(r"20\d\d")
_PERIOD = re.compile(r"\d ?(%|tage|days|jours|dagen)")


def code_at(place: Span, layout: Layout) -> Span | None:
    """An identifier at the start of the span: it has a digit, and is no date or amount."""
    if sign := _NUMBER_SIGN.match(place.folded):
        place = place.part(sign.end())
    place = place.stripped("#: ")
    match = _CODE.match(place.text)
    if not match or match[0].split()[0] in _NO_PREFIX:
        return None
    code = place.part(0, match.end()).stripped(" ", "./- ")
    for day in layout.days_in(code):
        if day.span.start == code.start and day.span.end >= code.end:
            return None
        if day.span.start > code.start and code.row.text[day.span.start - 1] == " ":
            code = Span(code.row, code.start, day.span.start).stripped(" ", "/- ")
    for figure in layout.figures_in(code.part(0, 1)):
        is_price = figure.decimals <= 2 and figure.span.end >= code.end and len(code.text) < 7
        if figure.percent or (figure.is_money and is_price):
            return None
    return code if code.has_digit else None


def codes_by(label: Label, layout: Layout) -> Iterator[tuple[Span, float]]:
    """The identifiers by a label, and how firmly they belong to it."""
    for place, where in places(label):
        if code := code_at(place, layout):
            rest = Span(code.row, code.end, place.end).stripped(" ,.")
            if not rest.text or layout.days_in(rest.part(0, 14)) or layout.opening_label(rest):
                yield code, where.value
                return
            yield code, where.value if where is Place.INLINE else LOOSELY / 1.2


def own_labels(role: str, layout: Layout) -> list[Label]:
    """Beside a "Credit note date", an "Invoice date" is that of the invoice being corrected."""
    labels = layout.labels(role)
    credited = [label for label in labels if says("credit", label.span.folded)]
    titles = (t for t in layout.labels("title_invoice") if layout.is_large(t.span))
    return credited if credited and not any(titles) else labels


def by_labels(role: str, weight: float, layout: Layout) -> Iterator[Guess]:
    for label in own_labels(role, layout):
        explicit = label.stands_free or label.has_colon
        for code, tie in codes_by(label, layout):
            yield Guess(code.text, weight * tie * (1 if explicit else 0.75), [code])


def read_code(role: str, layout: Layout) -> Guess | None:
    return best_of(by_labels(role, LABELLED, layout))


def number_guesses(layout: Layout) -> list[Guess]:
    """A bare "No." or "Ref." counts only where no label says whose number it is."""
    found = list(by_labels("invoice_number", BY_LABEL, layout))
    named = any(guess.score >= SURE for guess in found)
    found += by_labels("document_number", BESIDE_INVOICE if named else BY_DOCUMENT, layout)
    for name, doctype in document_types().items():
        for label in layout.labels(f"title_{name}") if doctype.title_weight else ():
            found += _by_title(label, doctype.title_weight, layout)
    if not any(guess.score >= SURE for guess in found):
        for role, weight in BY_BARE_LABEL.items():
            found += (g for label in layout.labels(role) for g in _by_bare(label, weight, layout))
    return found


def heads_document(title: Label, layout: Layout) -> bool:
    """As opposed to a mention of some other invoice in a sentence or among the sums."""
    span = title.span
    priced = any(f.is_money and f.span.start > span.end + 20 for f in layout.figures(span.row))
    if priced:
        return title.starts_cell and span.cell.word_count <= 4
    return title.starts_cell or title.stands_free


def _by_title(label: Label, weight: float, layout: Layout) -> Iterator[Guess]:
    """As in "Invoice 2024-17", also with a type code between: "Rechnung (380) Nr. 17"."""
    weight *= 1 if heads_document(label, layout) else LOOSELY
    span = label.span
    if asides := _ASIDES.match(span.after().text):
        label = Label(Span(span.row, span.start, span.end + asides.end()), label.roles)
    for code, tie in codes_by(label, layout):
        announced = label.has_colon or bool(code.before().text.strip(" :"))
        if len(code.text) > 2 or label.has_colon or "#" in code.cell.text:
            firm = (announced or len(code.text) > 5) and not _YEAR.fullmatch(code.text)
            yield Guess(code.text, weight * tie * (1 if firm else LOOSELY), [code])


def _by_bare(label: Label, weight: float, layout: Layout) -> Iterator[Guess]:
    span, row = label.span, label.span.row
    if not label.starts_cell or not layout.on_first_page(span):
        return
    over = [other for near in (row, *row.preceding(3)) for other in layout.row_labels(near)]
    rows = (row, *row.preceding(1), *row.following(2))
    around = {role for near in rows for other in layout.row_labels(near) for role in other.roles}
    titled = any(other.is_title and other.starts_cell for other in over)
    # A row of headings such as "Number  Date  Customer" is the document's own, wherever it stands.
    heads = label.fills_cell and any("date" in other.roles for other in layout.row_labels(row))
    weight += NEAR_TITLE * (titled or (heads and _is_strip(label, layout)))
    weight += NEAR_DATE * bool(around & {"date", "invoice_date"})
    for code, tie in codes_by(label, layout):
        is_house_number = says("street", span.cell.folded) and len(code.after().text) > 3
        is_row_number = code.row is not row and len(code.text) < 3
        if not is_house_number and not is_row_number:
            yield Guess(code.text, weight * tie, [code])


def _is_strip(label: Label, layout: Layout) -> bool:
    """One line of values stands under the headings, and no price, so they head no item table."""
    under = below(label.span)
    if under is None or layout.is_priced(under.row) or not layout.days(under.row):
        return False
    return not any(layout.days(row) for row in under.row.following(1))


def read_text(role: str, layout: Layout) -> Guess | None:
    """A short text beside its label."""
    guesses = []
    for label in layout.labels(role):
        if label.starts_cell and (label.has_colon or label.fills_cell):
            values = (p for p in places(label) if not is_caption(p[0]) and ":" not in p[0].text)
            guesses += [Guess(s.text, LABELLED * where.value, [s]) for s, where in values][:1]
    return best_of(guesses)


def read_payment_terms(layout: Layout) -> Guess | None:
    if labelled := read_text("payment_terms", layout):
        line = labelled.spans[0]
        if not line.has_digit and not says("terms", line.folded):
            labelled.score *= LOOSELY
        return _with_next_line(labelled)
    for cell in (c for row in layout.outer_rows if says("terms", row.folded) for c in row.cells):
        if says("terms", cell.folded) and (says("payment", cell.folded) or cell.word_count < 4):
            return _with_next_line(Guess(cell.text, STATED_TERMS, [cell]))
    return None


def _with_next_line(guess: Guess) -> Guess:
    """Terms that go on about a discount mean something else without their second line."""
    line = guess.spans[0]
    under = None if line.text.endswith(".") else below(line, 0.6)
    if under and _PERIOD.search(under.folded) and not left_of(under):
        return Guess(f"{line.text} {under.text}", guess.score, [line, under])
    return guess
