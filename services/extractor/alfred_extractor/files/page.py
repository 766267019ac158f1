"""A page as words with boxes, whatever it was read from, and their grouping into lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from alfred_shared.contracts.fields import Box

PHRASE_GAP = 0.7
"""A gap wider than this many text heights separates phrases; a space is about a quarter."""
SAME_LINE = 0.4
"""Words whose middles lie within this many text heights of each other share a line."""
MAX_LINE_WORDS = 80
"""Longer lines are split, so that text without line breaks is still read in linear time."""
_LEADER = re.compile(r"\.{4,}|_{2,}|…{2,}")


@dataclass(slots=True)
class Word:
    """Text without spaces. Boxes are in points, from the top left of the page as one sees it."""

    text: str
    box: Box
    size: float = 0.0
    """Font size in points; 0 where only the box is known."""
    bold: bool = False
    confidence: float = 1.0
    """How sure OCR was of the characters. It is low too for a word that may be struck out."""


@dataclass(slots=True)
class Widget:
    """A filled-in field of a PDF form. `label` is its tooltip or name."""

    label: str
    value: str
    box: Box


@dataclass(slots=True)
class Page:
    number: int
    """Counted from 1."""
    width: float
    height: float
    words: list[Word]
    ocr: bool = False
    widgets: tuple[Widget, ...] = ()
    codes: tuple[str, ...] = ()
    """The text of its QR codes."""


@dataclass(slots=True, eq=False)
class Phrase:
    """Words that follow each other at the distance of a space: a label, a cell, a sentence."""

    words: list[Word]
    text: str
    box: Box

    @classmethod
    def of(cls, words: list[Word]) -> "Phrase":
        if len(words) == 1:
            return cls(words, words[0].text, words[0].box)
        return cls(words, " ".join([w.text for w in words]), enclose([w.box for w in words]))


@dataclass(slots=True, eq=False)
class Line:
    """The phrases at one height of a page, from left to right."""

    phrases: list[Phrase]
    text: str
    box: Box


def enclose(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def group_lines(words: Iterable[Word]) -> list[Line]:
    """Return the lines of a page, from top to bottom."""
    rows: list[list[Word]] = []
    middle = height = 0.0
    for word in sorted(_without_leaders(words), key=lambda w: w.box[1] + w.box[3]):
        _, top, _, bottom = word.box
        if rows and (top + bottom) / 2 - middle <= SAME_LINE * min(height, bottom - top):
            rows[-1].append(word)
        else:
            rows.append([word])
            middle, height = (top + bottom) / 2, bottom - top
    for row in rows:
        row.sort(key=lambda w: w.box[0])
    starts = ((row, start) for row in rows for start in range(0, len(row), MAX_LINE_WORDS))
    return [_line(row[start : start + MAX_LINE_WORDS]) for row, start in starts]


def _without_leaders(words: Iterable[Word]) -> Iterator[Word]:
    """Yield the words with dot and underscore leaders replaced by blank space."""
    for word in words:
        if "..." not in word.text and "__" not in word.text and "…" not in word.text:
            yield word
            continue
        left, top, right, bottom = word.box
        step = (right - left) / len(word.text)
        blanked = _LEADER.sub(lambda leader: " " * len(leader[0]), word.text)
        for part in re.finditer(r"\S+", blanked):
            box = (left + step * part.start(), top, left + step * part.end(), bottom)
            yield replace(word, text=part[0], box=box)


def _line(words: list[Word]) -> Line:
    groups = [[words[0]]]
    for word in words[1:]:
        last = groups[-1][-1]
        height = min(last.box[3] - last.box[1], word.box[3] - word.box[1])
        if word.box[0] - last.box[2] > PHRASE_GAP * height:
            groups.append([word])
        else:
            groups[-1].append(word)
    phrases = [Phrase.of(group) for group in groups]
    if len(phrases) == 1:
        return Line(phrases, phrases[0].text, phrases[0].box)
    return Line(phrases, "  ".join([p.text for p in phrases]), enclose([p.box for p in phrases]))


def page_text(page: Page) -> str:
    """Return the page in reading order, with two spaces between phrases."""
    return "\n".join(line.text for line in group_lines(page.words))
