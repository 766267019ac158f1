"""Pages made of words with boxes, without a PDF in between, and what a scanner does to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Literal, NamedTuple

from alfred_extractor.files.page import Page, Word
from evals.command import Json

Align = Literal["left", "centre", "right"]
_MISREAD = str.maketrans("0OIl1eaicnu58", "O0lIlcolerv63")


@dataclass(frozen=True)
class Sample:
    family: str
    """Samples of one family share a layout, so they are left out together in calibration."""
    pages: list[Page]
    truth: Json
    """By field, as in `evals.documents.Document`."""
    fields: Sequence[Json]


class Line(NamedTuple):
    text: str
    value: str = ""
    """Set in a second column."""
    scale: float = 1.0
    bold: bool = False


class Canvas:
    def __init__(self, random: Random, width: float = 595) -> None:
        self.size, self.spacing = random.uniform(8, 11), random.uniform(1.15, 1.6)
        self.page = Page(1, width, 842, [])
        self._random = random

    def width(self, text: str, scale: float = 1.0) -> float:
        return self.size * scale * (0.5 * len(text) - 0.22 * text.count(" "))

    def put(self, line: Line, x: float, y: float, align: Align = "left") -> float:
        """Set a line's text, and return where the next line begins."""
        size = self.size * line.scale
        x -= self.width(line.text, line.scale) * {"left": 0, "centre": 0.5, "right": 1}[align]
        for text in line.text.split():
            box = (x, y, x + self.width(text, line.scale), y + 1.15 * size)
            self.page.words.append(Word(text, box, size, line.bold))
            x = box[2] + 0.28 * size
        return y + size * self.spacing

    def block(self, lines: Sequence[Line], x: float, y: float, align: Align = "left") -> float:
        """Set lines below each other, and return where they end."""
        labels = max((self.width(line.text) for line in lines if line.value), default=0)
        values = max((self.width(line.value) for line in lines), default=0)
        total = labels + self._random.uniform(10, 45) + values
        left = x - total * {"left": 0, "centre": 0.5, "right": 1}[align]
        flush = self._random.random() < 0.5
        for line in lines:
            if line.value:
                value = Line(line.value, bold=line.bold)
                self.put(
                    value, left + total - (0 if flush else values), y, "right" if flush else "left"
                )
            y = self.put(line, left, y) if line.value else self.put(line, x, y, align)
        return y

    def scanned(self) -> Page:
        """Return the page as OCR reads it: without typefaces, skewed, with some letters wrong."""
        random, words = self._random, []
        skew, errors = random.uniform(-0.004, 0.004), random.choice((0, 0.005, 0.02))
        for word in self.page.words:
            left, top, right, bottom = word.box
            text, confidence, shift = word.text, 0.99, skew * left + random.uniform(-0.5, 0.5)
            if random.random() < errors:
                at = random.randrange(len(text))
                text = text[:at] + text[at].translate(_MISREAD) + text[at + 1 :]
                confidence = random.uniform(0.6, 0.99)
            box = (left, top + shift, right, bottom + shift + random.uniform(0, 1))
            words.append(Word(text, box, confidence=confidence))
        return replace(self.page, words=words, ocr=True)
