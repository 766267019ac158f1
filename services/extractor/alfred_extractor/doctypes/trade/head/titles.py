"""What kind of document it is."""

from collections.abc import Iterator

from alfred_extractor.doctypes.trade.head.references import codes_by
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import Label
from alfred_extractor.layout.scoring import SURE, Guess, best_of
from alfred_extractor.layout.vocabulary import says

KINDS = ("invoice", "credit_note", "receipt", "order", "quote", "reminder", "other")
PROMINENT, PLAIN, MENTIONED = 0.95, 0.85, 0.5
CREDIT_NUMBER, INVOICE_NUMBER = 0.9, 0.8
MAX_TITLE_WORDS = 9
_ALSO_LABELS = ("order", "quote", "other")
"""Invoices print these words beside the numbers of the documents that led to them."""


def read_document_type(layout: Layout, total_is_negative: bool) -> Guess | None:
    """The title says it; an invoice over a negative amount is a credit note."""
    guesses = list(_guesses(layout))
    clear = {guess.value for guess in guesses if guess.score >= SURE}
    titled_invoice = any(g.value == "invoice" and g.score >= PROMINENT for g in guesses)
    if clear & {"credit_note", "reminder"} and not titled_invoice:
        # Both name the invoice that they are about.
        guesses = [guess for guess in guesses if guess.value != "invoice"]
    best = best_of(guesses)
    if best is None or best.value == "other":
        return None
    if best.value == "invoice" and total_is_negative:
        return Guess("credit_note", best.score, best.spans, remark="The total is negative.")
    return best


def _guesses(layout: Layout) -> Iterator[Guess]:
    for kind in KINDS:
        for label in layout.labels(f"title_{kind}"):
            if layout.on_first_page(label.span) and (score := _score(label, kind, layout)):
                yield Guess(kind, score, [label.span])
    for label in layout.labels("invoice_number"):
        if says("credit", label.span.folded) and label.stands_free:
            yield Guess("credit_note", CREDIT_NUMBER, [label.span])
        elif label.stands_free or label.has_colon:
            yield Guess("invoice", INVOICE_NUMBER, [label.span])


def _score(label: Label, kind: str, layout: Layout) -> float:
    span = label.span
    if not label.stands_free or span.cell.word_count > MAX_TITLE_WORDS:
        return 0.0
    if layout.is_large(span):
        return PROMINENT
    if layout.is_priced(span.row):
        return 0.0
    if kind in _ALSO_LABELS:
        return MENTIONED if label.fills_cell and not label.has_colon else 0.0
    if span.words[0].bold and not label.has_colon:
        return PROMINENT
    heads = label.fills_cell or (label.starts_cell and any(codes_by(label, layout)))
    return PLAIN if heads else MENTIONED
