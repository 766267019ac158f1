"""Finds the thin, level lines of a picture, some of which strike words out."""

import cv2
import numpy as np

from alfred_extractor.files.strikes import MAX_THICKNESS
from alfred_extractor.ocr.networks import Pixels
from alfred_shared.contracts.fields import Box

MIN_LENGTH = 24.0
"""In points: longer than a run of ink in a few letters that touch."""
_CLEARANCE = 1.0
_MIN_BARE = 0.15
"""Between the letters that it strikes, at least this share of a line has paper on both sides."""


def find_rules(ink: Pixels, scale: float) -> tuple[list[Box], list[Box]]:
    """Return the boxes of the lines, and of those that may be bold letters which run together.

    They are in points. `scale` is the picture's pixels a point.
    """
    run = np.ones((1, max(1, round(MIN_LENGTH * scale))), np.uint8)
    outlines, _ = cv2.findContours(
        cv2.morphologyEx(ink, cv2.MORPH_OPEN, run), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    clear, unclear, reach = list[Box](), list[Box](), max(1, round(_CLEARANCE * scale))
    for x, y, width, height in map(cv2.boundingRect, outlines):
        if height <= MAX_THICKNESS * scale:
            sides = [max(0, y - reach), min(len(ink) - 1, y + height - 1 + reach)]
            bare = 1 - ink[sides, x : x + width].any(axis=0).mean()
            box = (x / scale, y / scale, (x + width) / scale, (y + height) / scale)
            (clear if bare >= _MIN_BARE else unclear).append(box)
    return clear, unclear
