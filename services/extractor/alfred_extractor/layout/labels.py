"""Labels on the page, and the places where their values may stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from alfred_extractor.layout.spans import Row, Span, below, overlap, right_of
from alfred_extractor.layout.vocabulary import lexicon

PUNCTUATION = " :：;.,#°=_*|•·–—)-"
_ASIDE = re.compile(r"\W*\([^\d()]*\)")
_WORD_BEFORE = re.compile(r"(?:^|\s)[a-z']{2,}\.? ?$")
_VALUE_BEFORE = re.compile(r":[^:]*[a-z\d][^:]*$")
_PREFIX = re.compile(r"(?!N[OR]|TEL|FAX|VAT|BTW|TVA|GST)[A-Z]{2,3}[-_]?\d")
"""The "PO" of "PO-1234" is a part of the number."""
_IN_CODE = re.compile(r"_\w|['’]s\b")
_COLON = re.compile(r"[ .)°]*:")


class Place(Enum):
    """Where a value stands, and how strongly that ties it to the label."""

    INLINE = 1.0
    RIGHT = 0.98
    BELOW = 0.94


@dataclass(slots=True, eq=False)
class Label:
    span: Span
    roles: tuple[str, ...]

    @property
    def is_title(self) -> bool:
        return any(role.startswith("title_") for role in self.roles)

    @property
    def has_colon(self) -> bool:
        return _COLON.match(self.span.row.folded, self.span.end) is not None

    @property
    def starts_cell(self) -> bool:
        return not self.span.before().text.strip(PUNCTUATION + "(")

    @property
    def stands_free(self) -> bool:
        """No word before it may change its meaning, as "Expiry" changes that of "date"."""
        before = self.span.before().folded
        return not _WORD_BEFORE.search(before) or bool(
            self.has_colon and _VALUE_BEFORE.search(before)
        )

    @property
    def rest(self) -> Span:
        """What its cell says after it, less an aside such as "(please quote)"."""
        rest = self.span.after()
        if aside := _ASIDE.match(rest.text):
            rest = rest.part(aside.end())
        return rest.stripped(PUNCTUATION)

    @property
    def fills_cell(self) -> bool:
        return self.starts_cell and not self.rest.text


def labels_in(row: Row) -> list[Label]:
    found = lexicon().find
    return [
        Label(cell.part(start, end), roles)
        for cell in row.cells
        for start, end, roles in found(cell.folded)
        if not _PREFIX.match(cell.text, start) and not _IN_CODE.match(cell.text, end)
    ]


def is_caption(span: Span) -> bool:
    """It names a value and holds none."""
    if span.text.rstrip().endswith(":"):
        return True
    letters = span.folded.strip(PUNCTUATION)
    named = sum(end - start + 2 for start, end, _ in lexicon().find(letters))
    return named >= len(letters) > 0


def places(label: Label) -> Iterator[tuple[Span, Place]]:
    """Where the label's value may begin, the likeliest place first."""
    rest = label.rest
    if rest.text:
        yield rest, Place.INLINE
        if not is_caption(rest):
            return
    beside = right_of(label.span.cell)
    if beside and not is_caption(beside):
        yield beside.stripped(" :"), Place.RIGHT
    if under := below(label.span):
        is_alone = label.fills_cell or (label.has_colon and ":" not in label.span.before().text)
        yield (under if is_alone else _part_under(label.span, under)), Place.BELOW


def _part_under(heading: Span, cell: Span) -> Span:
    """Close headings run together into one cell, and so do their values."""
    for index in cell.row.word_range(cell.start, cell.end):
        word = cell.row.word_span(index)
        if overlap(word.box, heading.box) > 0:
            return Span(cell.row, word.start, cell.end) if heading.before().text else cell
    return cell
