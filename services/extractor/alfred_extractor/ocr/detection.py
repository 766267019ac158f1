"""Detects the lines of text in a picture."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from alfred_extractor.ocr.networks import DETECTOR, Pixels, run

_STRIDE = 32
_TEXT_PROBABILITY = 0.3
_MIN_MEAN_PROBABILITY = 0.5
_GROWTH = 1.6
"""The detector marks a shrunken core of each line. This factor restores its size."""
_MIN_CORE = 2
_LONG = 3.0
_MIN_NEIGHBOURS = 2
MAX_STRIPS = 3000
MAX_LONE_MARKS = 60


@dataclass(slots=True)
class Strip:
    """A rectangle around one run of text, in pixels. `degrees` is clockwise, within 45."""

    x: float
    y: float
    width: float
    height: float
    degrees: float


def find_strips(picture: Pixels, scale: float) -> list[Strip]:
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


def lone_marks(picture: Pixels, strips: list[Strip], degrees: float) -> list[Strip]:
    """Return single characters that the detector missed, such as a quantity of 1.

    They are blots of a letter's size, outside every strip but in line with one.
    """
    if not strips:
        return []
    ink = cv2.threshold(picture, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    _, _, blots, middles = cv2.connectedComponentsWithStats(ink)
    xs, ys, widths, heights = np.array([(s.x, s.y, s.width, s.height) for s in strips]).T
    slope, usual = math.tan(math.radians(degrees)), float(np.median(heights))
    marks = []
    for (_, _, width, height, _), (x, y) in zip(blots[1:], middles[1:], strict=True):
        if not (0.35 * usual < height < 0.8 * usual and 0.2 * height < width < height):
            continue
        off_line = np.abs(ys + (x - xs) * slope - y)
        beside = np.abs(xs - x) - widths / 2
        is_read = ((off_line < 0.6 * heights) & (beside < width)).any()
        if not is_read and (off_line < 0.2 * heights).sum() >= _MIN_NEIGHBOURS:
            marks.append(Strip(x, y, width + 0.6 * usual, usual, degrees))
    return marks[:MAX_LONE_MARKS]


def is_sideways(strips: list[Strip]) -> bool:
    tall = sum(s.height for s in strips if s.height > _LONG * s.width)
    return tall > sum(s.width for s in strips if s.width > _LONG * s.height)


def skew(strips: list[Strip]) -> float:
    """Return the angle of the text in degrees, weighting long lines most."""
    long = sorted((s.degrees, s.width**2) for s in strips if s.width > _LONG * s.height)
    if not long:
        return 0.0
    angles, weights = np.array(long).T
    median = angles[np.searchsorted(weights.cumsum(), weights.sum() / 2)]
    near = np.abs(angles - median) < 1
    return float(np.average(angles[near], weights=weights[near]))


def cut(picture: Pixels, strip: Strip) -> Pixels:
    """Crop the strip from the picture and deskew it."""
    cos, sin = math.cos(math.radians(strip.degrees)), math.sin(math.radians(strip.degrees))
    width, height = max(1, round(strip.width)), max(1, round(strip.height))
    x = strip.x - cos * width / 2 + sin * height / 2
    y = strip.y - sin * width / 2 - cos * height / 2
    return cv2.warpAffine(
        picture,
        np.array([[cos, -sin, x], [sin, cos, y]]),
        (width, height),
        flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
