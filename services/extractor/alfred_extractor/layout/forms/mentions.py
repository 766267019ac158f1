"""Finds a wanted field's name as a printed label, for fields that no word list covers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.spans import Row, Span, below, space
from alfred_extractor.layout.vocabulary import TOKEN, fold_letters, squash
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.fields import WantedField
from alfred_shared.text.normalise import split_camel_case

MIN_FUZZY_LETTERS = 5
MIN_SIMILARITY = 78
MAX_DESCRIPTION_WORDS = 6
MAX_MENTIONS = 40
MAX_WORD_GAP = 2.6
CLEARLY_ALIKE = 85
_CLOSE = frozenset({"exact", "described", "translated", "misread"})
_RUN_TOGETHER = re.compile(r"(?<=[A-Z]{3})(?=[A-Z][a-z]{2})|(?<=[a-z]{2})(?=[A-Z]{3})")
_CAPTION = re.compile(r"(?:\d{1,2}[a-z]?[.)] )?([^\d:?]{2,50}?)(?: ?[:?]|$|(?<=[a-z.]) (?=\d))")
_GENERIC = frozenset({"name", "number", "id", "code"})
_KINDS = _GENERIC | {"date", "amount"}
_SPELLINGS = (
    ("number", "no", "nr", "#", "num"),
    ("nummer", "nr"),
    ("and", ""),
    ("percent", ""),
    ("telephone", "phone", "tel"),
    ("subject", "re"),
)
_UMLAUTS = (("ae", "a"), ("oe", "o"), ("ue", "u"), ("ss", "s"))


@dataclass(slots=True, eq=False)
class PrintedName:
    """An occurrence of a wanted field's name on the page."""

    span: Span
    match: str
    """The feature that says how the label matches the name."""

    @property
    def is_close(self) -> bool:
        return self.match in _CLOSE


def _words(field: WantedField) -> list[str]:
    return TOKEN.findall(fold_letters(split_camel_case(field.name)))


@lru_cache(1024)
def spellings(field: WantedField) -> Mapping[str, str]:
    """Return the letters of the labels that the field may have, and how each matches."""
    words = _words(field)
    found = {"".join(words): "exact"}
    for group in _SPELLINGS:
        for word in set(words) & set(group):
            found |= {"".join(other if w == word else w for w in words): "exact" for other in group}
    for key in list(found):
        for digraph, letter in _UMLAUTS:
            key = key.replace(digraph, letter)
        found.setdefault(key, "exact")
    if len(words) > 1 and words[-1] in _SPELLINGS[0]:
        # As "S/N" for a serial number, and "NI No." for a national insurance number.
        initials = "".join(word[0] for word in words[:-1])
        endings = _SPELLINGS[0] if len(initials) > 1 else ("n",)
        found = {initials + ending: "abbreviated" for ending in endings} | found
    if 0 < len(field.description.split()) <= MAX_DESCRIPTION_WORDS:
        found.setdefault(squash(field.description), "described")
    return {key: match for key, match in found.items() if key}


class _Letters:
    """A stretch of a row as bare letters, and where its words begin and end in the row."""

    def __init__(self, row: Row, start: int, end: int) -> None:
        self.row = row
        tokens = list(TOKEN.finditer(row.folded, start, end))
        self.text = "".join([token[0] for token in tokens])
        self.starts: dict[int, int] = {}
        self.ends: dict[int, int] = {}
        count = 0
        for token in tokens:
            self.starts[count] = token.start()
            count += len(token[0])
            self.ends[count] = token.end()
        # OCR runs a label in capitals into its answer.
        for joint in _RUN_TOGETHER.finditer(row.text, start, end) if row.page.ocr else ():
            before = sum(len(token) for token in TOKEN.findall(row.folded, start, joint.start()))
            self.starts[before] = self.ends[before] = joint.start()

    def exact(self, key: str) -> Iterator[Span]:
        at = self.text.find(key)
        while at >= 0:
            if at in self.starts and at + len(key) in self.ends:
                span = Span(self.row, self.starts[at], self.ends[at + len(key)])
                if all(space(a, b) < MAX_WORD_GAP for a, b in pairwise(span.word_spans())):
                    yield span
            at = self.text.find(key, at + 1)

    def similar(self, key: str) -> Iterator[tuple[Span, float]]:
        from rapidfuzz import fuzz

        if not fuzz.partial_ratio(key, self.text, score_cutoff=MIN_SIMILARITY):
            return
        slack = max(len(key) // 4, 1)
        runs = ((a, b) for a in self.starts for b in self.ends if abs(b - a - len(key)) <= slack)
        score, a, b = max(
            ((fuzz.ratio(key, self.text[a:b]), a, b) for a, b in runs), default=(0, 0, 0)
        )
        if MIN_SIMILARITY <= score < 100:
            yield Span(self.row, self.starts[a], self.ends[b]), score


class Mentions:
    def __init__(self, layout: Layout, wanted: Sequence[WantedField]) -> None:
        self._layout, self._wanted = layout, wanted
        self._found: dict[str, list[PrintedName]] = {}

    def of(self, field: WantedField) -> list[PrintedName]:
        if field.name not in self._found:
            self._found[field.name] = list(islice(self._find(field), MAX_MENTIONS))
        return self._found[field.name]

    def in_row(self, row: Row) -> list[Span]:
        """Return the labels of all wanted fields, at which another field's value must end."""
        return self._by_row.get(row, [])

    def fills(self, cell: Span) -> bool:
        """Return whether the cell is the label of some wanted field."""
        opening = (span for span in self.in_row(cell.row) if cell.part(0, 2).holds(span))
        return any(len(s.text) > 0.6 * len(cell.text) or s.text.isupper() for s in opening)

    @cached_property
    def unclaimed(self) -> list[Span]:
        """The possible labels that belong to no wanted field."""
        return [span for _, span in self._captions if not self._is_claimed(span)]

    def _is_claimed(self, caption: Span) -> bool:
        """Return whether the caption is a wanted label, and no longer one that it opens."""
        opening = [span for span in self.in_row(caption.row) if caption.part(0, 2).holds(span)]
        is_whole = caption.after().text.lstrip().startswith(":")
        return any(not is_whole or span.end >= caption.end - 1 for span in opening)

    @cached_property
    def _by_row(self) -> dict[Row, list[Span]]:
        rows: dict[Row, list[Span]] = {}
        for mention in (each for field in self._wanted for each in self.of(field)):
            if mention.is_close and not mention.span.text.islower():
                rows.setdefault(mention.span.row, []).append(mention.span)
        return rows

    @cached_property
    def _letters(self) -> list[_Letters]:
        return [_Letters(row, 0, len(row.text)) for row in self._layout.rows]

    @cached_property
    def _openings(self) -> dict[Row, list[tuple[Span, str]]]:
        """By row, the cells that could be a label's first line, each with its letters."""
        return {
            row: [
                (cell, letters)
                for cell in row.cells
                if len(cell.text) < 40 and len(letters := squash(cell.text)) > 2
            ]
            for row in self._layout.rows
        }

    def _find(self, field: WantedField) -> Iterator[PrintedName]:
        keys = spellings(field)
        for letters in self._letters:
            present = filter(letters.text.__contains__, keys)
            exact = [PrintedName(span, keys[key]) for key in present for span in letters.exact(key)]
            yield from exact
            if letters.row.page.ocr and not exact:
                long = (k for k in keys if len(k) >= MIN_FUZZY_LETTERS and keys[k] != "abbreviated")
                similar = [found for key in long for found in letters.similar(key)]
                for span, score in sorted(similar, key=lambda found: -found[1])[:1]:
                    yield PrintedName(span, "misread" if score >= CLEARLY_ALIKE else "nearly")
            yield from self._wrapped(letters.row, keys)
        yield from self._translated(field)

    def _wrapped(self, row: Row, keys: Mapping[str, str]) -> Iterator[PrintedName]:
        """Yield the second line of each label that runs over two."""
        for cell, first in self._openings[row]:
            for key in keys:
                if key.startswith(first) and key != first and (under := below(cell, 0.8)):
                    rest = _Letters(under.row, under.start, under.end).exact(key[len(first) :])
                    yield from (
                        PrintedName(span, keys[key]) for span in rest if span.start == under.start
                    )

    def _translated(self, field: WantedField) -> Iterator[PrintedName]:
        """Yield the labels with the same meaning in other words, order or language."""
        wanted = terms_of(field.name)
        core = wanted - _GENERIC
        for terms, span in self._captions if wanted else ():
            own = terms - _GENERIC
            if terms == wanted:
                # "Required date" has the terms of "Date", but says more.
                says_less = len(terms) == 1 and terms <= _KINDS and len(_words(field)) > 1
                if not says_less:
                    yield PrintedName(span, "translated")
            elif terms ^ wanted == {"id", "number"}:
                yield PrintedName(span, "nearly")
            elif own and own == core and not (terms & _GENERIC and wanted & _GENERIC):
                yield PrintedName(span, "shortened")

    @cached_property
    def _captions(self) -> list[tuple[frozenset[str], Span]]:
        cells = (cell for row in self._layout.outer_rows for cell in row.cells)
        heads = (cell.part(*m.span(1)) for cell in cells if (m := _CAPTION.match(cell.text)))
        return [(terms_of(head.text), head) for head in heads]
