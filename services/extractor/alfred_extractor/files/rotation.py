"""Converts coordinates between the displayed page and the upright page that is read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from alfred_extractor.files.page import Page
from alfred_shared.contracts.fields import Box, Field, Source


class Transform(NamedTuple):
    """A rotation, then a shift."""

    cos: float = 1.0
    sin: float = 0.0
    x: float = 0.0
    y: float = 0.0

    @classmethod
    def within(cls, degrees: float, width: float, height: float) -> "Transform":
        """Return a clockwise rotation about a page's centre; a quarter turn swaps its sides."""
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        across, down = (height, width) if abs(sin) > abs(cos) else (width, height)
        x, y = cls(cos, sin).point(width / 2, height / 2)
        return cls(cos, sin, across / 2 - x, down / 2 - y)

    def point(self, x: float, y: float) -> tuple[float, float]:
        return self.cos * x - self.sin * y + self.x, self.sin * x + self.cos * y + self.y

    def box(self, box: Box) -> Box:
        left, top, right, bottom = box
        xs, ys = zip(*(self.point(x, y) for x in (left, right) for y in (top, bottom)), strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def back(self) -> "Transform":
        x, y = Transform(self.cos, -self.sin).point(self.x, self.y)
        return Transform(self.cos, -self.sin, -x, -y)


IDENTITY = Transform()


@dataclass(slots=True)
class OrientedPage:
    page: Page
    turn: Transform = IDENTITY
    """From the page as seen to `page`."""
    needs_ocr: bool = False
    margin: Box | None = None
    """Where text runs up the edge of the page as seen. `page` has that text below its foot."""
    has_wide_picture: bool = False
    document: int = 0
    number: int | None = None
    """The page's number within its document; None for plain text."""

    def as_seen(self, box: Box) -> Box:
        if self.margin and box[1] >= self.page.height:
            box = self.margin
        elif self.turn != IDENTITY:
            box = self.turn.back().box(box)
        return round(box[0], 1), round(box[1], 1), round(box[2], 1), round(box[3], 1)


def as_seen(field: Field, sheets: Sequence[OrientedPage]) -> Field:
    """Convert a field's source from the upright page to the displayed document."""
    source = field.source
    if source is None or source.page is None:
        return field
    sheet = next(sheet for sheet in sheets if sheet.page.number == source.page)
    box = sheet.as_seen(source.bbox) if source.bbox and sheet.number else None
    if (sheet.number, box, sheet.document) == (source.page, source.bbox, source.document):
        return field
    seen = Source(page=sheet.number, text=source.text, bbox=box, document=sheet.document)
    return field.but(source=seen)


def as_read(field: Field, sheets: Sequence[OrientedPage]) -> Field:
    """Convert a field's source to the upright page, or drop it if it is on none of these."""
    source = field.source
    for sheet in sheets:
        if (
            source
            and source.bbox
            and (sheet.document, sheet.number) == (source.document, source.page)
        ):
            place = Source(page=sheet.page.number, bbox=sheet.turn.box(source.bbox))
            return field.but(source=place)
    return field.but(source=None)
