"""The document's number, and the other numbers and short texts that it labels."""

import re
from collections.abc import Iterator

from alfred_extractor.doctypes.trade.tables.columns import heads_table
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import Label, Position, is_caption, values_by
from alfred_extractor.layout.scoring import Guess, choose, present
from alfred_extractor.layout.spans import Span, above, below, left_of
from alfred_extractor.layout.vocabulary import says
from alfred_shared.doctypes import document_types

MAX_WORDS_BEFORE = 4
_CODE = re.compile(
    r"(?:[A-Z]{1,4} (?=\d{2}))?(?=\S*\d)[^\W_]"
    r"(?:[\w./-]| ?/ ?(?=\d)| - (?=\d+\b(?![./]\d)))*"
    r"(?: \d{2,}(?![\w./,:-]))*"
)
_NUMBER_SIGN = re.compile(r"(?:n[or°]|nummer|number|numero)\b[ .:#°]*|no(?=\d)")
_NO_PREFIX = frozenset({"NO", "NR", "DU", "VOM", "OF", "ID", "EUR", "USD"})
_ASIDES = re.compile(r"(?: ?\((?:\d{3}|[^\d()]+)\))+")
_YEAR = re.compile(r"20\d\d")
_UNKNOWN_LABEL = re.compile(r"(?:[^\d:]{2,30}[:#°] ?)?")
_PERIOD = re.compile(r"\d ?(%|tage|days|jours|dagen)")


def code_at(span: Span, layout: Layout, *, dated: bool = False) -> Span | None:
    """Return the identifier that opens the span: it has a digit, and is no date or amount.

    With `dated` it may look like a date, as number, month and year do in `3/05/2025`.
    """
    if sign := _NUMBER_SIGN.match(span.folded):
        span = span.part(sign.end())
    span = span.stripped("#: ")
    match = _CODE.match(span.text)
    if not match or match[0].split()[0] in _NO_PREFIX:
        return None
    code = span.part(0, match.end()).stripped(" ", "./- ")
    for day in layout.days_in(code):
        if day.span.start == code.start and day.span.end >= code.end:
            return code if dated and "/" in code.text else None
        if day.span.start > code.start and code.row.text[day.span.start - 1] == " ":
            before = Span(code.row, code.start, day.span.start).stripped(" ", "/- ")
            is_series = not (before.has_digit or says("of_day", before.folded))
            code = code if is_series and "/" in day.span.text else before
    for figure in layout.figures_in(code.part(0, 1)):
        is_price = figure.decimals <= 2 and figure.span.end >= code.end and len(code.text) < 7
        if figure.percent or (figure.is_money and is_price):
            return None
    return code if code.has_digit else None


def codes_by(label: Label, layout: Layout) -> Iterator[Guess]:
    """Yield the identifiers by a label, with the features of their position."""
    is_inside = not label.stands_free or label.span.before().word_count > MAX_WORDS_BEFORE
    in_sentence = is_inside and not (label.has_colon or follows_name(label.span, layout))
    says_number = "invoice_number" in label.roles and not says("date_name", label.span.cell.folded)
    for span, position in values_by(label):
        is_own = position is Position.INLINE or len(span.row.cells) == 1
        code = code_at(span, layout, dated=says_number and is_own)
        if code and (position is Position.INLINE or not _has_own_label(code, layout)):
            rest = Span(code.row, code.end, span.end).stripped(" ,.")
            ends = not rest.text or layout.days_in(rest.part(0, 14)) or layout.opening_label(rest)
            opens_text = not ends and position is not Position.INLINE
            features = present(in_sentence=in_sentence, opens_text=opens_text)
            yield Guess(code.text, [position, *features], [code])
            if ends:
                return


def _has_own_label(code: Span, layout: Layout) -> bool:
    return any("number" not in label.roles for label in layout.labels_in(code.before()))


def own_labels(role: str, layout: Layout) -> list[Label]:
    """Return a role's labels, less those of an invoice that this credit note corrects."""
    labels = layout.labels(role)
    credited = [label for label in labels if says("credit", label.span.folded)]
    titles = (t for t in layout.labels("title_invoice") if layout.is_large(t.span))
    return credited if credited and not any(titles) else labels


def labelled_codes(layout: Layout, *roles: str) -> list[Guess]:
    labels = (label for role in roles for label in own_labels(role, layout))
    return [guess for label in labels for guess in codes_by(label, layout)]


def read_code(role: str, layout: Layout) -> Guess | None:
    return choose("labelled", labelled_codes(layout, role), role)


def number_guesses(layout: Layout) -> list[Guess]:
    """Return the identifiers that may be the document's own number."""
    found = [
        _described(guess, layout, role)
        for role in ("invoice_number", "document_number")
        for guess in labelled_codes(layout, role)
    ]
    is_labelled = any("invoice_number" in guess.features for guess in found)
    titles = [(name, lb) for name in document_types() for lb in layout.labels(f"title_{name}")]
    large = {name for name, label in titles if layout.is_large(label.span)}
    for name, label in titles:
        is_cited = document_types()[name].cited or "other_number" in label.roles
        if not is_cited or layout.is_large(label.span) or (large == {name} and name != "invoice"):
            found += _by_title(label, name, layout)
    for role in ("number", "reference"):
        for label in layout.labels(role):
            span = label.span
            if label.starts_cell and layout.on_first_page(span) and not heads_table(span.row):
                for guess in codes_by(label, layout):
                    found.append(_described(guess, layout, role, *_surroundings(span, layout)))
    found += () if is_labelled else _unlabelled(layout)
    is_titled = any({"title_invoice", "large_title"} <= {*guess.features} for guess in found)
    for guess in found if is_labelled or is_titled else ():
        is_vague = not {"document_number", "number"}.isdisjoint(guess.features)
        guess.features = [*guess.features, *present(outranked=is_vague)]
    return found


def _described(guess: Guess, layout: Layout, *features: str) -> Guess:
    code = guess.spans[0]
    shape = present(
        short=len(code.text) < 3,
        year=_YEAR.fullmatch(code.text),
        late=code.depth > 1 / 2 and not layout.is_slip,
        in_street=code.after().word_count and says("street", code.cell.folded),
        priced=layout.is_priced(code.row),
    )
    guess.features = [*guess.features, *features, *shape]
    return guess


def heads_document(title: Label, layout: Layout) -> bool:
    """Return whether a title is a heading, and no mention in a sentence or among the sums."""
    span = title.span
    priced = any(f.is_money and f.span.start > span.end + 20 for f in layout.figures(span.row))
    if priced:
        return title.starts_cell and span.cell.word_count <= 4
    return title.starts_cell or title.stands_free or follows_name(span, layout)


def follows_name(title: Span, layout: Layout) -> bool:
    """Return whether the title ends a large heading's words, as in "Acme Receipt 17"."""
    is_last = not title.after().text or code_at(title.after(), layout) is not None
    return layout.is_large(title) and title.before().text.istitle() and is_last


def _by_title(label: Label, name: str, layout: Layout) -> Iterator[Guess]:
    """Yield the code of "Invoice 2024-17", also after a type code: "Rechnung (380) Nr. 17"."""
    span, heads = label.span, heads_document(label, layout)
    if asides := _ASIDES.match(span.after().text):
        label = Label(Span(span.row, span.start, span.end + asides.end()), label.roles)
    for guess in codes_by(label, layout):
        before = guess.spans[0].before().text
        features = present(
            title=True,
            cited_title=document_types()[name].cited,
            mentioned=not heads,
            large_title=layout.is_large(span),
            bare_digits=len(guess.value) < 6 and not label.has_colon and not before.strip(),
        )
        yield _described(guess, layout, f"title_{name}", *features)


def _surroundings(span: Span, layout: Layout) -> list[str]:
    """Return the features that tie a vague label, or a code without one, to the document."""
    row = span.row
    over = (other for near in (row, *row.preceding(3)) for other in layout.row_labels(near))
    rows = (row, *row.preceding(1), *row.following(2))
    return present(
        near_title=any(other.is_title and other.starts_cell for other in over),
        near_date=any(layout.days(near) and not layout.is_priced(near) for near in rows),
        beside_date=any("date" in other.roles for other in layout.row_labels(row)),
    )


def _unlabelled(layout: Layout) -> Iterator[Guess]:
    """Yield the codes near a title or a date that no known label claims."""
    head = (row for row in layout.outer_rows if row.cells[0].depth < 1 / 2)
    for cell in (cell for row in head for cell in row.cells):
        if not cell.has_digit or not layout.on_first_page(cell) or layout.labels_in(cell):
            continue
        label = _UNKNOWN_LABEL.match(cell.text)
        code = code_at(cell.part(label.end() if label else 0), layout)
        if code and code.end == cell.end and (around := _surroundings(cell, layout)):
            neighbours = filter(None, (left_of(cell), above(cell, 1)))
            if not any(is_caption(n) and layout.labels_in(n) for n in neighbours):
                features = present(unlabelled=True, holds_year=_YEAR.search(code.text))
                yield _described(Guess(code.text, features, [code]), layout, *around)


def read_text(role: str, layout: Layout) -> Guess | None:
    """Return the short text beside a label."""
    return choose("labelled", _texts(role, layout), role)


def _texts(role: str, layout: Layout) -> Iterator[Guess]:
    for label in layout.labels(role):
        if label.starts_cell and (label.has_colon or label.fills_cell):
            values = (v for v in values_by(label) if not is_caption(v[0]) and ":" not in v[0].text)
            yield from [Guess(span.text, [position], [span]) for span, position in values][:1]


def read_payment_terms(layout: Layout) -> Guess | None:
    guesses = list(_texts("payment_terms", layout))
    for guess in guesses:
        if not guess.spans[0].has_digit and not says("terms", guess.spans[0].folded):
            guess.features = [*guess.features, "no_period"]
    if not guesses:
        rows = (row for row in layout.outer_rows if says("terms", row.folded))
        cells = (cell for row in rows for cell in row.cells if says("terms", cell.folded))
        stated = (cell for cell in cells if says("payment", cell.folded) or cell.word_count < 4)
        guesses = [Guess(cell.text, ["stated"], [cell]) for cell in stated][:1]
    return choose("labelled", map(_with_next_line, guesses), "payment_terms")


def _with_next_line(guess: Guess) -> Guess:
    """Return the terms with their second line, if that names another period or a discount."""
    line = guess.spans[0]
    under = None if line.text.endswith(".") else below(line, 0.6)
    if under and _PERIOD.search(under.folded) and not left_of(under):
        return Guess(f"{line.text} {under.text}", guess.features, [line, under])
    return guess
