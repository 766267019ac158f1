"""The rectangles around lines of text, and their geometry."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from alfred_extractor.ocr.networks import Pixels

MAX_STRIPS = 3000
_LONG = 3.0
_RULED = 0.85


@dataclass(slots=True, eq=False)
class Strip:
    """A rectangle around one run of text, in pixels. `degrees` is clockwise, within 45."""

    x: float
    y: float
    width: float
    height: float
    degrees: float


def outline(strip: Strip, wider: float = 0, higher: float = 0) -> Pixels:
    """Return the strip's corners, with each side moved outwards by that many pixels."""
    size = (max(1, strip.width + 2 * wider), max(1, strip.height + 2 * higher))
    return cv2.boxPoints(((strip.x, strip.y), size, strip.degrees))


def paint(picture: Pixels, corners: Pixels, level: float) -> None:
    cv2.fillConvexPoly(picture, np.rint(corners).astype(np.int32), level)


def ink_of(picture: Pixels) -> Pixels:
    """Return 1 for each dark pixel and 0 for each light one."""
    return cv2.threshold(picture, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]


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


def text_ink(strip: Pixels) -> Pixels:
    """Return a mask of the printed pixels, without ruled lines."""
    ink = ink_of(strip) > 0
    if ink.mean() > 0.5:  # Light text on a dark bar.
        ink = ~ink
    ink[ink.mean(axis=1) > _RULED] = False
    return ink


def capitals(ink: Pixels) -> tuple[int, int] | None:
    """Return the rows at which the capitals of a cut strip begin and end, if they are clear."""
    rows, profile = len(ink), ink.sum(axis=1)
    core = profile[rows // 3 : rows - rows // 3]
    if not core.any():
        return None
    peak = rows // 3 + int(core.argmax())
    top = peak - int(np.append(profile[peak::-1] <= 0.03 * profile[peak], True).argmax()) + 1
    base = peak + int(np.append(profile[peak:] <= 0.3 * np.median(core), True).argmax())
    return (top, base) if 0.25 * rows < base - top < 0.8 * rows else None
