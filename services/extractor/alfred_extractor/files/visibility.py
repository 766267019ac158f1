"""Finds the words of a PDF page that a person cannot see.

Geometry names the suspects: words under a later shape, or in the colour of their background. Only
if there are any is their part of the page rendered, with and without text, to see what differs.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pymupdf
from pymupdf import mupdf

from alfred_extractor.files.page import Word, enclose
from alfred_extractor.files.painting import Shape
from alfred_shared.contracts.fields import Box

if TYPE_CHECKING:
    from PIL import Image

WHITE = 0xFFFFFF
MIN_CONTRAST = 20
"""Of 255, in the colour channel that differs most."""
MIN_COVER = 3.0
"""A shape that is thinner than this many points is a line, and hides no word."""
MIN_INKED_SHARE = 0.3
"""The share of a word's width that must show ink. Ordinary print has about 0.8."""
SCALE = 2.0
MAX_PIXELS = 4_000_000


PaintedWord = tuple[Word, int, int, int]
"""A word, its order among what the page paints, its colour, and its direction in degrees."""


def contrast(first: int, second: int) -> int:
    return max(abs((first >> bits & 255) - (second >> bits & 255)) for bits in (0, 8, 16))


def visible(
    source: pymupdf.Page, words: list[PaintedWord], shapes: Sequence[Shape]
) -> list[PaintedWord]:
    """Return the words that leave ink on the finished page."""
    suspects = _suspects(words, shapes)
    if not suspects:
        return words
    from PIL import ImageChops, ImageDraw

    frame = enclose(words[index][0].box for index in suspects)
    area = pymupdf.Rect(frame)
    scale = min(SCALE, (MAX_PIXELS / max(area.get_area(), 1)) ** 0.5)
    place = pymupdf.Matrix(1, 0, 0, 1, -area.x0, -area.y0) * pymupdf.Matrix(scale, scale)

    def pixels(box: Box) -> tuple[int, int, int, int]:
        left, top, right, bottom = (pymupdf.Rect(box) * place).irect
        return left, top, right, bottom

    renderings = (_render(source, place, pixels(frame), text) for text in (True, False))
    changed = ImageChops.difference(*renderings).point(lambda level: 255 * (level >= MIN_CONTRAST))
    ink = ImageDraw.Draw(changed)
    # The ink of a correction that is printed on the cover is not the covered word's.
    for index, each in enumerate(words):
        if index not in suspects and area.intersects(each[0].box):
            ink.rectangle(pixels(each[0].box), fill=0)

    def shows(box: Box) -> bool:
        columns, _ = changed.crop(pixels(box)).getprojection()
        is_mark = box[2] - box[0] < (box[3] - box[1]) / 2
        return sum(columns) > (0 if is_mark else MIN_INKED_SHARE * len(columns))

    return [each for i, each in enumerate(words) if i not in suspects or shows(each[0].box)]


def _suspects(words: Sequence[PaintedWord], shapes: Sequence[Shape]) -> set[int]:
    """Return the indexes of the words that may be covered or may not stand out."""
    areas = [
        shape
        for shape in shapes
        if shape.box[3] - shape.box[1] >= MIN_COVER <= shape.box[2] - shape.box[0]
        and (not shape.stroked or shape.colour == WHITE)
    ]
    faint = {
        colour
        for colour in {word[2] for word in words}
        for ground in {WHITE, *(area.colour for area in areas if area.colour is not None)}
        if contrast(colour, ground) < MIN_CONTRAST
    }
    suspects = {i for i, word in enumerate(words) if word[2] in faint and _blends(word, areas)}
    if areas:
        middles = sorted([((w.box[1] + w.box[3]) / 2, i) for i, (w, _, _, _) in enumerate(words)])
        for order, (left, top, right, bottom), *_ in areas:
            for _, i in middles[bisect_left(middles, (top,)) : bisect_left(middles, (bottom,))]:
                if words[i][1] < order and left <= _middle(words[i][0].box)[0] <= right:
                    suspects.add(i)
    return suspects


def _middle(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _blends(painted: PaintedWord, areas: Sequence[Shape]) -> bool:
    """Return whether the word may have the colour of what lies under it."""
    word, order, colour, _ = painted
    x, y = _middle(word.box)
    under = [a for a in areas if a.box[1] <= y <= a.box[3] and a.box[0] <= x <= a.box[2]]
    ground = max((a for a in under if a.order < order), key=lambda a: a.order, default=None)
    if ground and ground.colour is None:
        # A picture is slow to render, so only light figures on it are looked at.
        return contrast(colour, WHITE) < MIN_CONTRAST and any(map(str.isdigit, word.text))
    return contrast(colour, (ground.colour or 0) if ground else WHITE) < MIN_CONTRAST


def _render(
    source: pymupdf.Page, place: pymupdf.Matrix, frame: tuple[int, int, int, int], text: bool
) -> "Image.Image":
    from PIL import Image

    pixmap = pymupdf.Pixmap(pymupdf.csRGB, frame, False)
    pixmap.clear_with(255)
    device = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap.this)
    if not text:
        device.m_internal.fill_text = device.m_internal.stroke_text = None
    matrix = mupdf.FzMatrix(*(source.derotation_matrix * place))
    mupdf.fz_run_page(source.this, device, matrix, mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return Image.frombytes("RGB", (pixmap.w, pixmap.h), pixmap.samples)
