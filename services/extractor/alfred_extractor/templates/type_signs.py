"""The words on a page that may say what type of document it is."""

from collections.abc import Collection, Iterator
from itertools import combinations, takewhile

from alfred_extractor.doctypes.trade.wording import has_sign
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.spans import Span, above, below
from alfred_extractor.value_search import label_words, undated_key
from alfred_shared.doctypes import default_type, document_types

MIN_LETTERS = 4
BLOCK_GAP = 0.8
_SIGNS = ("offer", "overdue", "dunning", "refund")


def type_signs(layout: Layout) -> set[str]:
    """Return the words of each cell that may be a title, and the wordings of other types."""
    # What ends a long document's last page stands on the first page of a short one.
    last = (c for row in layout.rows if row.page is layout.rows[-1].page for c in row.cells)
    cells = (*_head(layout), *filter(layout.is_large, last))
    return {undated_key(cell, layout) for cell in cells}.union(_wordings(layout))


def has_new_signs(layout: Layout, known: Collection[str]) -> bool:
    """Return whether a line that stands out, or a wording of another type, is not a known one."""
    titles = (undated_key(cell, layout) for cell in _head(layout) if _stands_out(cell, layout))
    return not {*titles, *_wordings(layout)}.issubset(known)


def has_unknown_title(layout: Layout, known: Collection[str]) -> bool:
    """Return whether a large line is new, and none is a title that the reader knows."""
    large = [cell for cell in _head(layout) if layout.is_large(cell)]
    is_titled = any(label.is_title for cell in large for label in layout.labels_in(cell))
    # "Invoice no. RE-17" has other letters with each number.
    numbers = [label.span for label in layout.labels(default_type().number) if label.starts_cell]
    others = (cell for cell in large if not any(map(cell.holds, numbers)))
    return not is_titled and any(undated_key(cell, layout) not in known for cell in others)


def name_parts(name: str) -> Iterator[str]:
    """Yield each run of the name's words, as the sign that it makes on a line of its own."""
    words = label_words(name)
    return ("".join(words[a:b]) for a, b in combinations(range(len(words) + 1), 2))


def _head(layout: Layout) -> Iterator[Span]:
    """Yield the first page's worded cells that stand above its prices, or are large."""
    rows = [row for row in layout.rows if row.page is layout.rows[0].page]
    unpriced = set(takewhile(lambda row: not layout.is_priced(row), rows))
    for row in rows:
        for cell in row.cells:
            if len(undated_key(cell, layout)) >= MIN_LETTERS and (
                row in unpriced or layout.is_large(cell)
            ):
                yield cell


def _stands_out(cell: Span, layout: Layout) -> bool:
    is_alone = not (above(cell, BLOCK_GAP) or below(cell, BLOCK_GAP) or layout.days_in(cell))
    return layout.is_large(cell) or cell.words[0].bold or is_alone


def _wordings(layout: Layout) -> Iterator[str]:
    """Yield the types that the page names, and the signs of an offer, a reminder or a credit."""
    for name, doctype in document_types().items():
        if not doctype.bills and layout.labels(f"title_{name}"):
            yield f"type:{name}"
    text = "\n".join(row.folded for row in layout.outer_rows)
    yield from (f"sign:{sign}" for sign in _SIGNS if has_sign(sign, text))
