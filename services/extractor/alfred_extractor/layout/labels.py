"""Labels on the page, and where their values may stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property, lru_cache

from alfred_extractor.layout.spans import Row, Span, below, overlap, right_of
from alfred_extractor.layout.vocabulary import CACHED_TEXTS, label_matcher

PUNCTUATION = " :：;.,#°=_*|•·–—)-"
FAR_BELOW = 3.5
_ASIDE = re.compile(r"\W*\([^\d()]*\)")
_WORD_BEFORE = re.compile(r"(?:^|\s)[a-z']{2,}\.? ?$")
_VALUE_BEFORE = re.compile(r":[^:]*[a-z\d][^:]*$")
_PREFIX = re.compile(r"(?!N[OR]|TEL|FAX|VAT|BTW|TVA|GST)[A-Z]{1,3}[-_]?\d")
"""The "PO" of "PO-1234" is a part of the number."""
_IN_CODE = re.compile(r"_\w|['’]s\b")
_COLON = re.compile(r"[ .)°]*:")


class Position(StrEnum):
    """Where a value stands from its label. Each is the name of a feature."""

    INLINE = auto()
    RIGHT = auto()
    BELOW = auto()
    FAR_BELOW = auto()


@dataclass(eq=False)
class Label:
    span: Span
    roles: tuple[str, ...]

    @property
    def is_title(self) -> bool:
        return any(role.startswith("title_") for role in self.roles)

    @property
    def has_colon(self) -> bool:
        return _COLON.match(self.span.row.folded, self.span.end) is not None

    @cached_property
    def starts_cell(self) -> bool:
        return not self.span.before().text.strip(PUNCTUATION + "(")

    @property
    def stands_free(self) -> bool:
        """Whether no preceding word changes its meaning, as "Expiry" does to "date"."""
        before = self.span.before().folded
        return not _WORD_BEFORE.search(before) or bool(
            self.has_colon and _VALUE_BEFORE.search(before)
        )

    @cached_property
    def rest(self) -> Span:
        """The text after it in its cell, without an aside such as "(please quote)"."""
        rest = self.span.after()
        if aside := _ASIDE.match(rest.text):
            rest = rest.part(aside.end())
        return rest.stripped(PUNCTUATION)

    @property
    def fills_cell(self) -> bool:
        return self.starts_cell and not self.rest.text


@lru_cache(maxsize=CACHED_TEXTS)
def _labels_of(folded: str) -> tuple[tuple[int, int, tuple[str, ...]], ...]:
    return tuple(label_matcher().find(folded))


def labels_in(row: Row) -> list[Label]:
    return [
        Label(cell.part(start, end), roles)
        for cell in row.cells
        for start, end, roles in _labels_of(cell.folded)
        if not _PREFIX.match(cell.text, start) and not _IN_CODE.match(cell.text, end)
    ]


def is_caption(span: Span) -> bool:
    """Return whether the span is only a label, without a value."""
    if span.text.rstrip().endswith(":"):
        return True
    letters = span.folded.strip(PUNCTUATION)
    named = sum(end - start + 2 for start, end, _ in _labels_of(letters))
    return named >= len(letters) > 0


def values_by(label: Label) -> Iterator[tuple[Span, Position]]:
    """Yield the spans at which the label's value may begin, the likeliest first."""
    rest = label.rest
    if rest.text:
        yield rest, Position.INLINE
        if not is_caption(rest):
            return
    beside = right_of(label.span.cell)
    if beside and not is_caption(beside):
        yield beside.stripped(" :"), Position.RIGHT
    ends_sentence = label.has_colon and not rest.text and ":" not in label.span.before().text
    if under := below(label.span.cell if ends_sentence else label.span):
        if under.text.startswith("/") and is_caption(under.part(1)) and (both := right_of(under)):
            yield both, Position.RIGHT  # "Invoice date" goes on with "/Delivery date".
        is_alone = label.fills_cell or (label.has_colon and ":" not in label.span.before().text)
        yield (under if is_alone else _part_under(label.span, under)), Position.BELOW
    elif label.fills_cell and (under := below(label.span, FAR_BELOW)):
        yield under, Position.FAR_BELOW


def _part_under(heading: Span, cell: Span) -> Span:
    """Return the part of a cell that belongs to one of several run-together headings."""
    for word in cell.word_spans():
        if overlap(word.box, heading.box) > 0:
            return Span(cell.row, word.start, cell.end) if heading.before().text else cell
    return cell
