"""OCR: the picture of a page to words, upright and level. Importing this loads numpy and OpenCV."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean, median

import cv2
import numpy as np
from PIL import Image

from alfred_extractor.files.page import Page, Word
from alfred_extractor.files.qr_codes import decode_codes
from alfred_extractor.files.rotation import OrientedPage, Transform
from alfred_extractor.files.stamps import without_stamps
from alfred_extractor.files.strikes import without_struck
from alfred_extractor.ocr.blots import find_blots, lone_marks
from alfred_extractor.ocr.detection import find_clean_strips, find_strips
from alfred_extractor.ocr.networks import Pixels
from alfred_extractor.ocr.recognition import RecognisedWord, certainty, read_clean_strip, read_strip
from alfred_extractor.ocr.rules import find_rules
from alfred_extractor.ocr.strips import Strip, cut, ink_of, is_sideways, skew
from alfred_shared.contracts.fields import Box
from alfred_shared.files.pages import PageView

cv2.setNumThreads(1)

READ_PIXELS = 4_000_000
"""A4 at 200 dots an inch."""
MIN_CERTAINTY = 0.4
UPRIGHT_CERTAINTY = 0.8
_NEAR_ENOUGH = 0.1
_MIN_SHARPNESS = 0.65
"""A picture with fewer of the pixels each way, under 130 dots an inch on A4, is coarse."""
_SAMPLE = 3
_SHORT = 5.0
_MAX_DRIFT = 0.5
_TEXT_HEIGHT = 0.8
"""A word's box as a share of its strip, so that it is as high as in a text layer."""
_LOGO = 2.2
"""A lone character this many times as high as the usual text is a logo."""
_PAPER = 255


class _Scan:
    """A picture with its strips, longest first. Each is read once, when it is asked for.

    Only a sharp, clean page takes the short cuts: on others they turn doubts into wrong digits.
    """

    def __init__(self, picture: Pixels, *, is_sharp: bool) -> None:
        self.picture, self.is_sharp, self.ink = picture, is_sharp, ink_of(picture)
        self.blots = find_blots(self.ink)
        clean = find_clean_strips(picture, self.ink, self.blots) if is_sharp else []
        self.strips = clean or find_strips(picture)
        self._recognise = read_clean_strip if clean else read_strip
        self.strips.sort(key=lambda strip: max(strip.width, strip.height), reverse=True)
        self.angle = skew(self.strips)
        self._read: dict[Strip, list[RecognisedWord]] = {}

    def read(self, strip: Strip) -> list[RecognisedWord]:
        if strip not in self._read:
            # Use the page's angle, unless the strip is long and clearly slanted against it.
            drift = strip.width * math.radians(abs(strip.degrees - self.angle))
            if drift < _MAX_DRIFT * strip.height or strip.width < _SHORT * strip.height:
                strip.degrees = self.angle
            self._read[strip] = self._recognise(cut(self.picture, strip))
        return self._read[strip]


def read_picture(view: PageView, number: int) -> OrientedPage:
    """Read a whole page, whichever way up it lies."""
    picture, scale = _render(view)
    is_sharp = (view.own_scale or scale) >= _MIN_SHARPNESS * scale
    quarters, scan = _upright(_Scan(picture, is_sharp=is_sharp))
    (rows, columns), angle = scan.picture.shape, scan.angle
    level = Transform.within(-angle, columns / scale, rows / scale)
    rules, unclear = (list(map(level.box, found)) for found in find_rules(scan.ink, scale))
    words = without_stamps(without_struck(_words(scan, scale, level), rules, unclear))
    page = Page(number, columns / scale, rows / scale, words, True)
    page.codes = decode_codes(Image.fromarray(scan.picture))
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
    return without_stamps(_words(_Scan(kept, is_sharp=False), scale, Transform()))


def _window(box: Box, scale: float) -> tuple[slice, slice]:
    left, top, right, bottom = (max(0, round(edge * scale)) for edge in box)
    return slice(top, bottom + 1), slice(left, right + 1)


def _render(view: PageView) -> tuple[Pixels, float]:
    width, height = view.size
    scale, own = math.sqrt(READ_PIXELS / (width * height)), view.own_scale
    if own and math.isclose(own, scale, rel_tol=_NEAR_ENOUGH):
        scale = own
    picture = np.asarray(view.image(scale, gray=True))
    return picture, picture.shape[1] / width


def _upright(scan: _Scan) -> tuple[int, _Scan]:
    """Return the clockwise quarter turns that set the text upright, and the turned scan."""
    quarters, longest = int(is_sideways(scan.strips)), scan.strips[:_SAMPLE]
    if not quarters and _certainty(map(scan.read, longest)) >= UPRIGHT_CERTAINTY:
        return 0, scan
    sample = [np.rot90(cut(scan.picture, strip), -quarters) for strip in longest]
    sample = [strip[:, : 6 * len(strip)] for strip in sample]
    upside_down = _certainty(read_strip(np.rot90(strip, 2)) for strip in sample)
    quarters += 2 * (upside_down > _certainty(map(read_strip, sample)))
    if not quarters:
        return 0, scan
    turned = np.ascontiguousarray(np.rot90(scan.picture, -quarters))
    return quarters, _Scan(turned, is_sharp=scan.is_sharp)


def _certainty(lines: Iterable[list[RecognisedWord]]) -> float:
    return fmean([certainty(line) for line in lines] or [0])


def _words(scan: _Scan, scale: float, level: Transform) -> list[Word]:
    strips, words = scan.strips, []
    usual = median([strip.height for strip in strips] or [0])
    for index, strip in enumerate([*strips, *lone_marks(scan.blots, strips, scan.angle)]):
        spelled = scan.read(strip)
        if certainty(spelled) < MIN_CERTAINTY:
            continue
        if index >= len(strips) and not (spelled[0].text.isascii() and spelled[0].text.isdigit()):
            continue
        if strip.height > _LOGO * usual and sum(len(word.text) for word in spelled) == 1:
            continue
        half = _TEXT_HEIGHT * strip.height / scale / 2
        along = Transform.within(strip.degrees, 0, 0)._replace(x=strip.x / scale, y=strip.y / scale)
        for word in spelled:
            (left, y0), (right, y1) = (
                level.point(*along.point((column - strip.width / 2) / scale, 0))
                for column in (word.start, word.end)
            )
            box = (left, (y0 + y1) / 2 - half, right, (y0 + y1) / 2 + half)
            words.append(Word(word.text, box, confidence=word.confidence))
    return words
