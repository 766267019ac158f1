"""What a PDF page paints, in order: text, shapes and pictures, from one pass over its content."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pymupdf

from alfred_shared.contracts.fields import Box

# Ligatures are spelled out, and a glyph without a character is not passed off as its number.
# MuPDF leaves out text that is off the page, clipped away or on a layer that is switched off.
_FLAGS = (
    pymupdf.TEXT_MEDIABOX_CLIP
    | pymupdf.TEXT_CLIP
    | pymupdf.TEXT_COLLECT_VECTORS
    | pymupdf.TEXT_PRESERVE_IMAGES
)
_OFF_PAGE = -1e6


class Shape(NamedTuple):
    """A path or a picture. One with a higher `order` is painted later."""

    order: int
    box: Box
    colour: int | None = None
    """As 0xRRGGBB; None for a picture."""
    stroked: bool = False
    is_rectangle: bool = False


@dataclass(slots=True)
class Painting:
    words: list[tuple[float, float, float, float, str, int, int, int]]
    """Each word's box and text, and the numbers of its text block, line and place in the line."""
    lines: dict[tuple[int, int], tuple[int, dict[str, Any]]] = field(default_factory=dict)
    """Each line with its order, by the numbers of its text block and of itself."""
    shapes: list[Shape] = field(default_factory=list)


def read_painting(source: pymupdf.Page) -> Painting:
    text = source.get_textpage(flags=_FLAGS)
    painting = Painting(text.extractWORDS(), shapes=_take_pictures(text))
    pictures, order, texts = {picture.order for picture in painting.shapes}, 0, 0
    for block in text.extractDICT()["blocks"]:
        while order in pictures:
            order += 1
        if "lines" in block:
            painting.lines |= {(texts, i): (order, line) for i, line in enumerate(block["lines"])}
            texts += 1
        elif block.get("alpha"):
            shape = Shape(order, block["bbox"], block["color"], block["stroked"], block["isrect"])
            painting.shapes.append(shape)
        order += 1
    return painting


def _take_pictures(text: pymupdf.TextPage) -> list[Shape]:
    """Return the pictures, and move them off the page so that `extractDICT` encodes none."""
    pictures, order, block = [], 0, text.this.m_internal.first_block
    while block:
        if block.type == pymupdf.mupdf.FZ_STEXT_BLOCK_IMAGE:
            box = block.bbox
            pictures.append(Shape(order, (box.x0, box.y0, box.x1, box.y1)))
            box.x0, box.x1 = _OFF_PAGE, _OFF_PAGE + 1
        order, block = order + 1, block.next
    return pictures
