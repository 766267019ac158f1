"""The invoice's currency: the labelled one, else the total's, else that of most amounts."""

import re
from collections import Counter
from collections.abc import Iterator

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import places
from alfred_extractor.layout.scoring import Guess
from alfred_extractor.layout.spans import Span
from alfred_shared.values import currency_in
from alfred_shared.values.currencies import CURRENCY_PATTERN

BY_LABEL, BY_TOTAL, ELSEWHERE = 1000, 500, 1
PRINTED = 0.92
MAX_NAME_LENGTH = 25
_MARK = re.compile(CURRENCY_PATTERN)
_DOLLARS = {"US": "USD", "CA": "CAD", "AU": "AUD", "NZ": "NZD", "SG": "SGD"}

Codes = tuple[str, ...]


def read_currency(layout: Layout, total: Guess | None) -> Guess | None:
    marks = list(_marks(layout, total))
    votes: Counter[Codes] = Counter()
    for codes, weight, _ in marks:
        votes[codes] += weight
    if not votes:
        return None
    codes, count = votes.most_common(1)[0]
    span = next(span for some, _, span in marks if some == codes)
    against = sum(weight for other, weight in votes.items() if not set(other) & set(codes))
    doubt = "The document names several currencies." if 2 * against > count else None
    if against and total and total.doubt:
        doubt = "The document names several currencies, and its total is not certain."
    meant = _meant(codes, list(votes), layout) or currency_in(span.text, layout.locale) or codes
    if len(meant) > 1:
        doubt = doubt or "Several currencies share this sign."
    return Guess(meant[0], PRINTED, [span], doubt, verified=count > 2)


def _meant(codes: Codes, printed: list[Codes], layout: Layout) -> Codes:
    """Which currency a shared sign means: the one spelled out, or that of the only country."""
    spelled = {other[0] for other in printed if len(other) == 1 and other[0] in codes}
    if not spelled and "USD" in codes:
        spelled = {_DOLLARS[region] for region in layout.regions if region in _DOLLARS}
    return tuple(spelled) if len(spelled) == 1 else ()


def _marks(layout: Layout, total: Guess | None) -> Iterator[tuple[Codes, int, Span]]:
    for label in layout.labels("currency"):
        short = (place for place, _ in places(label) if len(place.text) < MAX_NAME_LENGTH)
        if place := next((place for place in short if currency_in(place.text)), None):
            yield currency_in(place.text), BY_LABEL, place
    for row in layout.rows:
        weight = BY_TOTAL if total and row is total.spans[0].row else ELSEWHERE
        marked = [figure for figure in layout.figures(row) if figure.currencies]
        yield from ((figure.currencies, weight, figure.span) for figure in marked)
        for match in _MARK.finditer(row.text):
            span = Span(row, *match.span())
            if not any(figure.span.holds(span) for figure in marked):
                yield currency_in(match[0]), weight, span
