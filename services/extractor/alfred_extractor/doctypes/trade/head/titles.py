"""The type of the document."""

from collections.abc import Iterator
from dataclasses import replace

from alfred_extractor.doctypes.trade.head.references import codes_by, follows_name
from alfred_extractor.doctypes.trade.tables.columns import header_at, heads_table, printed_role
from alfred_extractor.doctypes.trade.wording import has_sign
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import Label
from alfred_extractor.layout.scoring import Guess, choose, present
from alfred_extractor.layout.vocabulary import says
from alfred_shared.doctypes import document_types
from alfred_shared.doctypes.base import DocumentType

MAX_TITLE_WORDS = 9


def read_type(layout: Layout, total_is_negative: bool) -> Guess | None:
    """Return the type that the title names. An invoice over a negative amount is a credit note."""
    types, guesses = document_types(), list(_guesses(layout))
    titled = {guess.value for guess in guesses if "mentioned" not in guess.features}
    # Under "Invoice / Receipt", either would do, and an invoice has the stricter checks.
    if any(guess.value == "invoice" and "large" in guess.features for guess in guesses):
        guesses = [guess for guess in guesses if guess.value != "receipt"]
        titled.discard("receipt")
    cited = any(types[name].cites_invoice for name in titled)
    is_own = any(not types[name].cited for name in titled)
    for guess in guesses:
        related = present(
            cited_by_another=is_own and "cited_heading" in guess.features,
            only_title=titled == {guess.value},
            cited_invoice=cited and guess.value == "invoice" and "large" not in guess.features,
        )
        guess.features = [*guess.features, *related]
    best = choose("document_type", guesses)
    if best and best.value == "invoice" and total_is_negative:
        return replace(best, value="credit_note", remark="The total is negative.")
    if best and not total_is_negative and _may_raise_the_debt(best, layout):
        return replace(best, doubt="A correction may replace the invoice, or credit it.")
    text = " ".join(row.folded for row in layout.outer_rows)
    if best and types[best.value].bills and has_sign("dunning", text):
        return replace(best, doubt="The text speaks of an overdue payment, as a reminder does.")
    return best


def _may_raise_the_debt(title: Guess, layout: Layout) -> bool:
    """Return whether the title is that of a correction, and no line speaks of money back."""
    is_correction = any(has_sign("correction", span.folded) for span in title.spans)
    return is_correction and not any(has_sign("refund", row.folded) for row in layout.rows)


def _guesses(layout: Layout) -> Iterator[Guess]:
    for name, doctype in document_types().items():
        for label in layout.labels(f"title_{name}"):
            is_short = label.span.cell.word_count <= MAX_TITLE_WORDS
            is_named = doctype.bills and follows_name(label.span, layout)
            if is_short and (label.stands_free or is_named) and layout.on_first_page(label.span):
                features = present(after_name=not label.stands_free)
                yield Guess(name, [_style(label, doctype, layout), *features], [label.span])
    for label in layout.labels("invoice_number"):
        if label.stands_free or label.has_colon:
            name = "credit_note" if says("credit", label.span.folded) else "invoice"
            row = label.span.row
            is_listed = heads_table(row) and row.next and layout.is_priced(row.next)
            yield Guess(name, ["number_column" if is_listed else "number_label"], [label.span])


def _style(label: Label, doctype: DocumentType, layout: Layout) -> str:
    """Return the feature that says how a title is set."""
    span = label.span
    outsized = any(t.span.height > span.height for t in layout.labels("title_invoice"))
    if layout.is_large(span) and not (doctype.cited and label.has_colon and outsized):
        return "large"
    # A hotel's bill has the columns "Charge" and "Credit".
    is_column = span.start > 0 and header_at(span.row, layout, printed_role)
    if layout.is_priced(span.row) or is_column or "other_number" in label.roles:
        return "mentioned"
    heads = label.fills_cell or (label.starts_cell and any(codes_by(label, layout)))
    is_bold = span.words[0].bold and not label.has_colon
    if doctype.cited:
        # Invoices print "Order 17" and "Delivery note" too.
        stands_out = not label.has_colon and (is_bold or len(span.row.cells) == 1)
        return "cited_heading" if heads and stands_out else "mentioned"
    return "bold" if is_bold else "heading" if heads else "mentioned"
