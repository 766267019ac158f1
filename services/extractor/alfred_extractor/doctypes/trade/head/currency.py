"""The document's currency."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import values_by
from alfred_extractor.layout.scoring import Guess, choose, present
from alfred_extractor.layout.spans import Span
from alfred_shared.values import currency_in

MAX_NAME_LENGTH = 25

Codes = tuple[str, ...]


class _Mark(NamedTuple):
    codes: Codes
    """The currencies that share the sign."""
    span: Span
    feature: str


def read_currency(layout: Layout, total: Guess | None) -> Guess | None:
    marks = list(_marks(layout, total))
    printed = {mark.codes: mark.span for mark in marks}
    meant = {
        codes: _meant(codes, list(printed), layout)
        or currency_in(span.text, layout.locale)
        or codes
        for codes, span in printed.items()
    }
    counts = Counter(meant[mark.codes] for mark in marks)
    guesses = []
    for codes, count in counts.items():
        own = [mark for mark in marks if meant[mark.codes] == codes]
        features = sorted({mark.feature for mark in own})
        features += present(only=len(counts) == 1, most=2 * count > len(marks), once=count == 1)
        doubt = "Several currencies share this sign." if len(codes) > 1 else None
        if len(counts) > 1 and total and not total.is_sure:
            doubt = "The document names several currencies, and its total is not certain."
        verified = count > 2 or bool({"labelled", "at_total"}.intersection(features))
        guesses.append(Guess(codes[0], features, [own[0].span], doubt, verified))
    return choose("currency", guesses)


def _meant(codes: Codes, printed: list[Codes], layout: Layout) -> Codes:
    """Return what a shared sign means: the currency spelled out, or that of the only country."""
    spelled = {other[0] for other in printed if len(other) == 1 and other[0] in codes}
    if not spelled and len(codes) > 1:  # A currency's code begins with that of its country.
        spelled = {code for code in codes if code[:2] in layout.regions}
    return tuple(spelled) if len(spelled) == 1 else ()


def _marks(layout: Layout, total: Guess | None) -> Iterator[_Mark]:
    for label in layout.labels("currency"):
        short = (span for span, _ in values_by(label) if len(span.text) < MAX_NAME_LENGTH)
        if named := next((span for span in short if currency_in(span.text)), None):
            yield _Mark(currency_in(named.text), named, "labelled")
    last = total and total.spans[0].row
    marked = [figure for row in layout.rows for figure in layout.figures(row) if figure.currencies]
    for figure in marked:
        yield _Mark(
            figure.currencies, figure.span, "at_total" if figure.span.row is last else "at_amount"
        )
    for span in layout.currency_marks:
        if not any(f.currencies and f.span.holds(span) for f in layout.figures(span.row)):
            yield _Mark(currency_in(span.text), span, "at_total" if span.row is last else "in_text")
