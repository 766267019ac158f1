"""What kind of document it is."""

from collections.abc import Iterator

from alfred_extractor.doctypes.trade.head.references import codes_by
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import Label
from alfred_extractor.layout.scoring import SURE, Guess, best_of
from alfred_extractor.layout.vocabulary import says
from alfred_shared.doctypes import document_types
from alfred_shared.doctypes.base import DocumentType

PROMINENT, PLAIN, MENTIONED = 0.95, 0.85, 0.5
CREDIT_NUMBER, INVOICE_NUMBER = 0.9, 0.8
MAX_TITLE_WORDS = 9


def read_type(layout: Layout, total_is_negative: bool) -> Guess | None:
    """Return the type that the title names. An invoice over a negative amount is a credit note."""
    types = document_types()
    guesses = list(_guesses(layout))
    clear = [types[guess.value] for guess in guesses if guess.score >= SURE]
    if not clear:
        guesses += _plain_headings(layout)
    titled_invoice = any(g.value == "invoice" and g.score >= PROMINENT for g in guesses)
    if any(doctype.cites_invoice for doctype in clear) and not titled_invoice:
        guesses = [guess for guess in guesses if guess.value != "invoice"]
    best = best_of(guesses)
    if best and best.value == "invoice" and total_is_negative:
        return Guess("credit_note", best.score, best.spans, remark="The total is negative.")
    return best


def _titles(layout: Layout) -> Iterator[tuple[DocumentType, Label]]:
    for name, doctype in document_types().items():
        for label in layout.labels(f"title_{name}"):
            is_short = label.span.cell.word_count <= MAX_TITLE_WORDS
            if is_short and label.stands_free and layout.on_first_page(label.span):
                yield doctype, label


def _plain_headings(layout: Layout) -> Iterator[Guess]:
    """Yield cited titles that head a line. With no sign of an invoice, they are no citation."""
    for doctype, label in _titles(layout):
        span = label.span
        stands_out = span.words[0].bold or len(span.row.cells) == 1
        heads = stands_out and label.starts_cell and not layout.is_priced(span.row)
        is_bare = not label.has_colon and (label.fills_cell or any(codes_by(label, layout)))
        if doctype.cited and heads and is_bare:
            yield Guess(doctype.name, PLAIN, [span])


def _guesses(layout: Layout) -> Iterator[Guess]:
    for doctype, label in _titles(layout):
        if score := _score(label, doctype, layout):
            yield Guess(doctype.name, score, [label.span])
    for label in layout.labels("invoice_number"):
        if says("credit", label.span.folded) and label.stands_free:
            yield Guess("credit_note", CREDIT_NUMBER, [label.span])
        elif label.stands_free or label.has_colon:
            yield Guess("invoice", INVOICE_NUMBER, [label.span])


def _score(label: Label, doctype: DocumentType, layout: Layout) -> float:
    span = label.span
    if layout.is_large(span):
        return PROMINENT
    if layout.is_priced(span.row):
        return 0.0
    if doctype.cited:
        return MENTIONED if label.fills_cell and not label.has_colon else 0.0
    if span.words[0].bold and not label.has_colon:
        return PROMINENT
    heads = label.fills_cell or (label.starts_cell and any(codes_by(label, layout)))
    return PLAIN if heads else MENTIONED
