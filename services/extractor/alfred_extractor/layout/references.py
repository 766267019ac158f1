"""The document's title and number, and the other numbers and short texts that it labels."""

import re
from collections.abc import Iterator

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.evidence import SURE, Guess, best_of
from alfred_extractor.layout.labels import Label, Place, is_caption, places
from alfred_extractor.layout.spans import Span, below, left_of
from alfred_extractor.layout.vocabulary import says

TITLES = ("invoice", "credit_note", "receipt", "order", "quote", "reminder", "other")
_NUMBER_LABELS = {"invoice_number": 0.95, "document_number": 0.84}
AFTER_TITLE = 0.87
BARE_NUMBER = 0.65
REFERENCE = 0.56
IN_A_SENTENCE = 0.62
_CODE = re.compile(
    r"(?:[A-Z]{1,4} (?=\d{2}))?(?=\S*\d)[^\W_](?:[\w./-]| ?/ ?(?=\d)| - (?=\d+\b(?![./]\d)))*(?: \d{2,}(?![\w./,:-]))*"
)
_NUMBER_SIGN = re.compile(r"(?:n[or°]|nummer|number|numero)\b[ .:#°]*|no(?=\d)")
_NO_PREFIX = frozenset({"NO", "NR", "DU", "VOM", "OF", "ID", "EUR", "USD"})


def code_at(place: Span, layout: Layout) -> Span | None:
    """An identifier at the start of the span: it has a digit, and is no date or amount."""
    if sign := _NUMBER_SIGN.match(place.folded):
        place = place.part(sign.end())
    place = place.stripped("#: ")
    match = _CODE.match(place.text)
    if not match or not any(map(str.isdigit, match[0])) or match[0].split()[0] in _NO_PREFIX:
        return None
    code = place.part(0, match.end()).stripped(" ", "./- ")
    for day in layout.days(code.row):
        if day.span.start == code.start and day.span.end >= code.end:
            return None
        if code.start < day.span.start < code.end and code.row.text[day.span.start - 1] == " ":
            code = Span(code.row, code.start, day.span.start).stripped(" ", "/- ")
    is_amount = any(
        f.span.start == code.start
        and (
            f.percent
            or (f.is_money and f.decimals <= 2 and f.span.end >= code.end and len(code.text) < 7)
        )
        for f in layout.figures(code.row)
    )
    return None if is_amount else code


def _codes(label: Label, layout: Layout) -> Iterator[tuple[Span, float]]:
    """The identifiers by a label, and how firmly they belong to it."""
    for place, where in places(label):
        if code := code_at(place, layout):
            rest = Span(code.row, code.end, place.end).stripped(" ,.")
            followed = any(0 <= day.span.start - code.end < 14 for day in layout.days(code.row))
            alone = not rest.text or followed or bool(layout.opening_label(rest))
            yield code, where.value * (1 if alone or where is Place.INLINE else 0.5)
            if alone:
                return


def read_code(role: str, layout: Layout) -> Guess | None:
    found = (
        Guess(code.text, 0.92 * tie * (1 if _is_explicit(label) else IN_A_SENTENCE), [code])
        for label in layout.labels(role)
        for code, tie in _codes(label, layout)
    )
    return best_of(found)


def _is_explicit(label: Label) -> bool:
    return label.stands_free or label.has_colon


def number_guesses(layout: Layout) -> list[Guess]:
    """A bare "No." or "Ref." counts only where no label says whose number it is."""
    labelled = list(_labelled_numbers(layout))
    return (
        labelled
        if any(guess.score >= SURE for guess in labelled)
        else [*labelled, *_bare_numbers(layout)]
    )


def _labelled_numbers(layout: Layout) -> Iterator[Guess]:
    for role, weight in _NUMBER_LABELS.items():
        for label in layout.labels(role):
            for code, tie in _codes(label, layout):
                yield Guess(code.text, weight * tie * (1 if _is_explicit(label) else 0.8), [code])
    for kind in ("invoice", "credit_note", "receipt"):
        for label in layout.labels(f"title_{kind}"):
            yield from _after_title(label, layout, AFTER_TITLE - 0.1 * (kind == "receipt"))


def _bare_numbers(layout: Layout) -> Iterator[Guess]:
    for role, weight in (("number", BARE_NUMBER), ("reference", REFERENCE)):
        for label in layout.labels(role):
            if label.starts_cell and label.span.row.page is layout.rows[0].page:
                yield from _bare(label, layout, weight)


def is_title(label: Label, layout: Layout) -> bool:
    """As opposed to a mention of some other invoice in a sentence or among the sums."""
    priced = any(
        figure.is_money
        for figure in layout.figures(label.span.row)
        if figure.span.start > label.span.end + 20
    )
    return (
        (label.starts_cell
        and not (priced and label.span.cell.text.count(" ") > 3))
        or (label.stands_free and not priced)
    )


def _after_title(label: Label, layout: Layout, weight: float) -> Iterator[Guess]:
    """As in "Invoice 2024-17", also with a type code between: "Rechnung (380) Nr. 17"."""
    weight *= 1 if is_title(label, layout) else IN_A_SENTENCE
    if aside := re.match(r"(?: ?\((?:\d{3}|[^\d()]+)\))+", label.span.after().text):
        label = Label(
            Span(label.span.row, label.span.start, label.span.end + aside.end()), label.roles
        )
    for code, tie in _codes(label, layout):
        inline = code.row is label.span.row and code.start < label.span.cell.end
        signed = not inline and code.before().text.strip(" :")
        is_year = re.fullmatch(r"20\d\d", code.text)
        if len(code.text) > 2 or label.has_colon or "#" in label.span.cell.text:
            firm = inline or signed or label.has_colon or len(code.text) > 5
            yield Guess(code.text, weight * tie * (1 if firm and not is_year else 0.6), [code])


def _bare(label: Label, layout: Layout, weight: float) -> Iterator[Guess]:
    """ "No." alone is the document's number if the title is near."""
    row = label.span.row
    near = (row, *row.preceding(3))
    titled = any(
        lb.starts_cell and "title_" in "".join(lb.roles)
        for r in near
        for lb in layout.row_labels(r)
    )
    dated = any(
        "date" in lb.roles or "invoice_date" in lb.roles
        for r in (*near[:2], *row.following(2))
        for lb in layout.row_labels(r)
    )
    for code, tie in _codes(label, layout):
        in_address = says("street", label.span.cell.folded) and len(code.after().text) > 3
        heads_column = tie < Place.RIGHT.value and len(code.text) < 3
        if not in_address and not heads_column:
            yield Guess(code.text, (weight - 0.2 + 0.3 * titled + 0.16 * dated) * tie, [code])


def read_document_type(layout: Layout, total_is_negative: bool) -> Guess | None:
    """The title says it; an invoice over a negative amount is a credit note."""
    guesses = [
        Guess(kind, score, [label.span])
        for kind in TITLES
        for label in layout.labels(f"title_{kind}")
        if label.span.row.page is layout.rows[0].page
        and (score := _title_score(label, kind, layout))
    ]
    for label in layout.labels("invoice_number"):
        if _is_explicit(label):
            credits = says("credit", label.span.folded)
            guesses.append(
                Guess(
                    "credit_note" if credits else "invoice", 0.9 if credits else 0.8, [label.span]
                )
            )
    special = any(
        guess.value in ("credit_note", "reminder") and guess.score >= 0.8 for guess in guesses
    )
    titled = any(guess.value == "invoice" and guess.score > 0.9 for guess in guesses)
    if special and not titled:
        guesses = [guess for guess in guesses if guess.value != "invoice"]
    best = best_of(guesses)
    if best and best.value == "invoice" and total_is_negative:
        return Guess("credit_note", best.score, best.spans, remark="The total is negative.")
    return None if best and best.value == "other" else best


def _title_score(label: Label, kind: str, layout: Layout) -> float:
    span = label.span
    if not label.stands_free or span.cell.text.count(" ") > 8:
        return 0.0
    priced = any(figure.is_money for figure in layout.figures(span.row))
    prominent = span.height > 1.15 * layout.text_height or (
        span.words[0].bold and not label.has_colon
    )
    if priced and not prominent:
        return 0.0
    if kind in ("order", "quote", "other") and not span.height > 1.15 * layout.text_height:
        return 0.5 if label.fills_cell and not label.has_colon else 0.0
    return (
        0.95
        if prominent
        else 0.85
        if label.starts_cell and (label.fills_cell or any(_codes(label, layout)))
        else 0.55
    )


def read_text(role: str, layout: Layout) -> Guess | None:
    """A short text beside its label."""
    guesses = []
    for label in layout.labels(role):
        if label.starts_cell and (label.has_colon or label.fills_cell):
            for place, where in places(label):
                if not is_caption(place) and ":" not in place.text:
                    guesses.append(Guess(place.text, 0.88 * where.value, [place]))
                    break
    return best_of(guesses)


def read_payment_terms(layout: Layout) -> Guess | None:
    if labelled := read_text("payment_terms", layout):
        return (
            _with_next_line(labelled)
            if re.search(r"\d|receipt|sofort|imm", str(labelled.value).lower())
            else Guess(labelled.value, 0.5, labelled.spans)
        )
    cells = (cell for row in layout.outer_rows if says("terms", row.folded) for cell in row.cells)
    stating = (
        c
        for c in cells
        if says("terms", c.folded) and (says("payment", c.folded) or len(c.text) < 20)
    )
    return next((_with_next_line(Guess(cell.text, 0.82, [cell])) for cell in stating), None)


def _with_next_line(guess: Guess) -> Guess:
    """Terms that go on about a discount mean something else without their second line."""
    line = guess.spans[0]
    under = below(line, 0.6)
    if (
        under
        and not line.text.endswith(".")
        and re.search(r"\d ?(%|tage|days|jours|dagen)", under.folded)
        and not left_of(under)
    ):
        return Guess(f"{line.text} {under.text}", guess.score, [line, under])
    return guess
