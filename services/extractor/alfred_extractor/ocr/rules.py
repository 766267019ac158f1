"""Finds the thin, level lines of a picture, some of which strike words out."""

import cv2
import numpy as np

from alfred_extractor.files.strikes import MAX_THICKNESS
from alfred_extractor.ocr.networks import Pixels
from alfred_shared.contracts.fields import Box

MIN_LENGTH = 24.0
"""In points: longer than any run of ink in letters that touch."""


def find_rules(ink: Pixels, scale: float) -> list[Box]:
    """Return the lines' boxes in points. `scale` is the picture's pixels a point."""
    run = np.ones((1, max(1, round(MIN_LENGTH * scale))), np.uint8)
    outlines, _ = cv2.findContours(
        cv2.morphologyEx(ink, cv2.MORPH_OPEN, run), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    return [
        (x / scale, y / scale, (x + width) / scale, (y + height) / scale)
        for x, y, width, height in map(cv2.boundingRect, outlines)
        if height <= MAX_THICKNESS * scale
    ]
