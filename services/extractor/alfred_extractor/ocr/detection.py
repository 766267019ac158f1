"""Detects the lines of text in a picture: clean print by its blots, the rest by the network."""

import math
from dataclasses import replace

import cv2
import numpy as np

from alfred_extractor.ocr.blots import SHRINK, chain_blots, fitted, share_held
from alfred_extractor.ocr.networks import DETECTOR, Pixels, run
from alfred_extractor.ocr.strips import MAX_STRIPS, Strip, outline, paint

FIND_PIXELS = 900_000
MIN_STRIP_PIXELS = 13
"""If the network sees text lower than this, it runs again at a higher resolution."""
_CLOSER = 1.6
_MIN_EXPLAINED = 0.8
"""On a clean page, chains that are clear of other marks hold this share of the letters."""
_MAX_UNEXPLAINED = 0.35
"""On a clean page, the network must see no more than this share of the inked area."""
_MIN_CONTRAST = 24
_BORDER = 24
_STRIDE = 32
_TEXT_PROBABILITY = 0.3
_MIN_MEAN_PROBABILITY = 0.5
_GROWTH = 1.6
"""The detector marks a shrunken core of each line. This factor restores its size."""
_MIN_CORE = 2

Rect = cv2.typing.Rect


def find_strips(picture: Pixels) -> list[Strip]:
    """Return the lines of text that the network finds in the inked part of the picture."""
    inked = _inked(picture)
    return _detect_in(picture, inked) if inked[2] else []


def find_clean_strips(picture: Pixels, ink: Pixels, blots: Pixels) -> list[Strip]:
    """Return the lines of a cleanly printed page, and none for any other."""
    inked = _inked(picture)
    chained, unexplained = chain_blots(picture, ink, blots) if inked[2] else ([], ink)
    if not chained:
        return []
    clear, doubtful, patches = _patches(chained, unexplained)
    rects = [[SHRINK * each for each in cv2.boundingRect(patch)] for patch in patches]
    is_patchy = sum(map(_area, rects)) > _MAX_UNEXPLAINED * _area(inked)
    if is_patchy or share_held(clear, blots) < _MIN_EXPLAINED:
        return []
    rest = _erased(picture, clear)
    found = [
        fitted(strip, picture)
        for patch, rect in zip(patches, rects, strict=True)
        for strip in _detect_in(rest, rect)
        if cv2.pointPolygonTest(patch, (strip.x / SHRINK, strip.y / SHRINK), False) >= 0
        and not _is_among(strip, clear)
    ]
    missed = (strip for strip in doubtful if not _is_among(strip, found))
    # The mark beside such a strip may be its first or last letter.
    return clear + found + [replace(strip, width=strip.width + strip.height) for strip in missed]


def _inked(picture: Pixels) -> Rect:
    if min(picture.shape) < MIN_STRIP_PIXELS:
        return 0, 0, 0, 0
    coarse = cv2.resize(picture, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    edges = cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return [4 * each for each in cv2.boundingRect((edges > _MIN_CONTRAST).astype(np.uint8))]


def _patches(strips: list[Strip], rest: Pixels) -> tuple[list[Strip], list[Strip], list[Pixels]]:
    """Return the strips clear of unexplained marks, those beside any, and outlines around both."""
    reach = round(float(np.median([strip.height for strip in strips])) / SHRINK)
    near = cv2.dilate(rest, np.ones((3, 2 * reach + 1), np.uint8))
    mask, clear = near.copy(), []
    for strip in strips:
        corners = outline(strip, 0, -0.3 * strip.height) / SHRINK
        left, top, width, height = cv2.boundingRect(np.maximum(corners, 0))
        if near[top : top + height, left : left + width].any():
            paint(mask, corners, 1)
        else:
            clear.append(strip)
    mask = cv2.dilate(mask, np.ones((reach // 2 + 1, 1), np.uint8))
    patches, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return clear, [strip for strip in strips if strip not in clear], list(patches)


def _erased(picture: Pixels, strips: list[Strip]) -> Pixels:
    rest, paper = picture.copy(), float(np.median(picture[::16, ::16]))
    for strip in strips:
        paint(rest, outline(strip, -0.1 * strip.height, -0.15 * strip.height), paper)
    return rest


def _is_among(strip: Strip, others: list[Strip]) -> bool:
    """Return whether the strip's middle is on another's line of text, or the reverse."""
    return any(_holds(strip, other) or _holds(other, strip) for other in others)


def _holds(strip: Strip, other: Strip) -> bool:
    across = other.x - strip.x
    down = other.y - strip.y - across * math.tan(math.radians(strip.degrees))
    return abs(across) < strip.width / 2 and abs(down) < 0.3 * strip.height


def _area(rect: Rect) -> int:
    return (rect[2] + 2 * _BORDER) * (rect[3] + 2 * _BORDER)


def _detect_in(picture: Pixels, rect: Rect) -> list[Strip]:
    """Run the network on the rectangle, at the lowest resolution that its text allows."""
    left, top, width, height = rect
    x, y = max(0, left - _BORDER), max(0, top - _BORDER)
    part = picture[y : top + height + _BORDER, x : left + width + _BORDER]
    scale = math.sqrt(FIND_PIXELS / picture.size)
    strips = _detect(part, scale)
    typical = np.median([min(s.width, s.height) for s in strips]) if strips else 0
    if typical * scale < MIN_STRIP_PIXELS:
        strips = _detect(part, _CLOSER * scale)
    for strip in strips:
        strip.x, strip.y = strip.x + x, strip.y + y
    return strips


def _detect(picture: Pixels, scale: float) -> list[Strip]:
    """Detect the strips of text, running the network on the picture scaled by `scale`."""
    rows, columns = picture.shape
    width, height = (max(1, round(side * scale / _STRIDE)) * _STRIDE for side in (columns, rows))
    small = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    probability = run(DETECTOR, small)[0]
    mask = cv2.dilate((probability > _TEXT_PROBABILITY).astype(np.uint8), np.ones((2, 2), np.uint8))
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    stretch = np.array([columns / width, rows / height], np.float32)
    strips = []
    for contour in contours[:MAX_STRIPS]:
        left, top, across, down = cv2.boundingRect(contour)
        window = np.s_[top : top + down, left : left + across]
        if min(across, down) <= _MIN_CORE:
            continue
        if probability[window][mask[window] > 0].mean() >= _MIN_MEAN_PROBABILITY:
            strips.append(_strip(contour.astype(np.float32) * stretch))
    return strips


def _strip(outline: Pixels) -> Strip:
    (x, y), (width, height), degrees = cv2.minAreaRect(outline)
    quarters = round(degrees / 90)
    if quarters % 2:
        width, height = height, width
    growth = _GROWTH * width * height / (width + height)
    return Strip(x, y, width + growth, height + growth, degrees - 90 * quarters)
