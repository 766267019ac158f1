"""OCR: the picture of a page to words, upright and level. Importing this loads numpy and OpenCV."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from alfred_extractor.files.page import Page, Word
from alfred_extractor.files.qr_codes import decode_codes
from alfred_extractor.files.rotation import OrientedPage, Transform
from alfred_extractor.files.stamps import without_stamps
from alfred_extractor.files.strikes import without_struck
from alfred_extractor.ocr.detection import Strip, cut, find_strips, is_sideways, lone_marks, skew
from alfred_extractor.ocr.networks import Pixels
from alfred_extractor.ocr.recognition import certainty, read_strip
from alfred_extractor.ocr.rules import find_rules
from alfred_shared.contracts.fields import Box
from alfred_shared.files.pages import PageView

cv2.setNumThreads(1)

READ_PIXELS = 4_000_000
"""A4 at 200 dots an inch."""
FIND_PIXELS = 900_000
MIN_STRIP_PIXELS = 13
"""If the detector sees text lower than this, it runs again at a higher resolution."""
MIN_CERTAINTY = 0.4
UPRIGHT_CERTAINTY = 0.8
_SAMPLE = 3
_SHORT = 5.0
_MAX_DRIFT = 0.5
_TEXT_HEIGHT = 0.8
"""A word's box as a share of its strip, so that it is as high as in a text layer."""
_MIN_CONTRAST = 24
_PAPER = 255


def read_picture(view: PageView, number: int) -> OrientedPage:
    """Read a whole page, whichever way up it lies."""
    picture, scale = _render(view)
    quarters, picture, strips = _upright(picture, _find(picture))
    rows, columns = picture.shape
    angle = skew(strips)
    level = Transform.within(-angle, columns / scale, rows / scale)
    rules = [level.box(rule) for rule in find_rules(picture, scale)]
    words = without_stamps(without_struck(_words(picture, strips, scale, level), rules))
    page = Page(number, columns / scale, rows / scale, words, True)
    page.codes = decode_codes(Image.fromarray(picture))
    return OrientedPage(page, Transform.within(90 * quarters - angle, *view.size))


def read_regions(view: PageView, sheet: OrientedPage, regions: Sequence[Box]) -> list[Word]:
    """Return the words that the text layer lacks in `regions` of the displayed page.

    The page is rendered for this, so it also gets any QR code that lies inside a larger picture.
    """
    picture, scale = _render(view)
    quarters = round(math.atan2(sheet.turn.sin, sheet.turn.cos) / (math.pi / 2))
    picture = np.rot90(picture, -quarters)
    kept = np.full(picture.shape, _PAPER, np.uint8)
    for region in regions:
        window = _window(sheet.turn.box(region), scale)
        kept[window] = picture[window]
    for word in sheet.page.words:
        kept[_window(word.box, scale)] = _PAPER
    sheet.page.codes = sheet.page.codes or decode_codes(Image.fromarray(picture))
    return without_stamps(_words(kept, _find(kept), scale, Transform()))


def _window(box: Box, scale: float) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, round(edge * scale)) for edge in box)
    return slice(top, bottom + 1), slice(left, right + 1)


def _render(view: PageView) -> tuple[Pixels, float]:
    width, height = view.size
    picture = np.asarray(view.image(math.sqrt(READ_PIXELS / (width * height)), gray=True))
    return picture, picture.shape[1] / width


def _find(picture: Pixels) -> list[Strip]:
    """Detect text in the part that has ink, at the lowest resolution that its size allows."""
    if min(picture.shape) < MIN_STRIP_PIXELS:
        return []
    coarse = cv2.resize(picture, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    edges = cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    left, top, width, height = cv2.boundingRect((edges > _MIN_CONTRAST).astype(np.uint8))
    if not width:
        return []
    border = 24
    x, y = max(0, 4 * left - border), max(0, 4 * top - border)
    inked = picture[y : 4 * (top + height) + border, x : 4 * (left + width) + border]
    scale = math.sqrt(FIND_PIXELS / picture.size)
    strips = find_strips(inked, scale)
    typical = np.median([min(s.width, s.height) for s in strips]) if strips else 0
    if typical * scale < MIN_STRIP_PIXELS:
        strips = find_strips(inked, 1.6 * scale)
    for strip in strips:
        strip.x, strip.y = strip.x + x, strip.y + y
    return strips


def _upright(picture: Pixels, strips: list[Strip]) -> tuple[int, Pixels, list[Strip]]:
    """Return the clockwise quarter turns that set the text upright, the picture and its strips."""
    quarters = int(is_sideways(strips))
    longest = sorted(strips, key=lambda s: max(s.width, s.height), reverse=True)
    sample = [np.rot90(cut(picture, strip), -quarters) for strip in longest[:_SAMPLE]]
    sample = [strip[:, : 6 * len(strip)] for strip in sample]
    as_it_lies = _certainty(sample)
    if as_it_lies < UPRIGHT_CERTAINTY and _certainty([np.rot90(s, 2) for s in sample]) > as_it_lies:
        quarters += 2
    if not quarters:
        return 0, picture, strips
    picture = np.ascontiguousarray(np.rot90(picture, -quarters))
    return quarters, picture, _find(picture)


def _certainty(strips: list[Pixels]) -> float:
    return sum(certainty(read_strip(strip)) for strip in strips) / max(1, len(strips))


def _words(picture: Pixels, strips: list[Strip], scale: float, level: Transform) -> list[Word]:
    angle, words = skew(strips), []
    for index, strip in enumerate([*strips, *lone_marks(picture, strips, angle)]):
        # Use the page's angle, unless the strip is long and clearly slanted against it.
        drift = strip.width * math.radians(abs(strip.degrees - angle))
        if drift < _MAX_DRIFT * strip.height or strip.width < _SHORT * strip.height:
            strip.degrees = angle
        spelled = read_strip(cut(picture, strip))
        if certainty(spelled) < MIN_CERTAINTY:
            continue
        if index >= len(strips) and not (spelled[0].text.isascii() and spelled[0].text.isdigit()):
            continue
        half = _TEXT_HEIGHT * strip.height / scale / 2
        along = Transform.within(strip.degrees, 0, 0)._replace(x=strip.x / scale, y=strip.y / scale)
        for word in spelled:
            (left, y0), (right, y1) = (
                level.point(*along.point((share - 0.5) * strip.width / scale, 0))
                for share in (word.start, word.end)
            )
            box = (left, (y0 + y1) / 2 - half, right, (y0 + y1) / 2 + half)
            words.append(Word(word.text, box, confidence=word.confidence))
    return words
