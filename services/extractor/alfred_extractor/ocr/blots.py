"""Finds lines of clean print as chains of connected components, far faster than the network.

It also says which marks the lines leave unexplained, such as logos, faint or crowded print and
white letters on a bar, so that the network looks only there.
"""

import math
from dataclasses import replace

import cv2
import numpy as np

from alfred_extractor.ocr.networks import Pixels
from alfred_extractor.ocr.strips import (
    MAX_STRIPS,
    Strip,
    capitals,
    cut,
    ink_of,
    outline,
    paint,
    skew,
    text_ink,
)

SHRINK = 2
"""Masks are smaller than the picture by this factor."""
MAX_LONE_MARKS = 60
_MAX_BLOTS = 30_000
_MIN_LETTERS = 20
_MIN_LETTER_PIXELS = 7
_MIN_CONTRAST, _MAX_CONTRAST, _OVER_NOISE = 12, 28, 5
"""An edge is this many times the paper's usual gradient, within these grey levels."""
_MIN_SOLID = 0.75
"""The share of a line's ink that the page's threshold must find. Fainter letters fall apart."""
# In heights of the page's usual letter.
_LOWEST, _HIGHEST = 0.5, 2.6
_REACH = 0.7
_SPECK = 0.35
_RULE = 4.2
# In heights of the line's own letters.
_WIDEST = 8
_MAX_EXTENT = 2.2
_MARGIN = 0.45
_MIDDLE = 0.45
_HEIGHT = 2.05
"""As high as the network's strips are, since a word's size is taken from its strip."""
_MIN_NEIGHBOURS = 2


def find_blots(ink: Pixels) -> Pixels:
    """Return the left, top, width and height of each connected patch of ink."""
    contours, _ = cv2.findContours(ink, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    outer = (each for each in contours if cv2.contourArea(each, oriented=True) < 0)
    return np.array([cv2.boundingRect(each) for each in outer], float).reshape(-1, 4)


def chain_blots(picture: Pixels, ink: Pixels, blots: Pixels) -> tuple[list[Strip], Pixels]:
    """Return the lines and a mask of what else is printed. Without clean print, no lines."""
    _, _, widths, heights = blots.T
    is_letter = _may_be_letters(blots)
    if is_letter.sum() < _MIN_LETTERS or len(blots) > _MAX_BLOTS:
        return [], ink
    usual = float(np.median(heights[is_letter]))
    is_letter &= (heights > _LOWEST * usual) & (heights < _HIGHEST * usual)
    strokes, rules = _strokes(picture, usual)
    chains = _chains(blots[is_letter], rules, usual)
    long = [_axis(chain) for chain in chains if len(chain) >= 8]
    if len(chains) > MAX_STRIPS or sum(len(c) for c in chains if len(c) >= 4) < is_letter.sum() / 2:
        return [], ink
    angle = skew(long)
    marks = blots[~is_letter & (heights <= _LOWEST * usual) & (widths < _HIGHEST * usual)]
    marks = _level(marks, angle)
    lines = [(chain, _line(_level(chain, angle), marks, angle)) for chain in chains]
    words = [strip for chain, strip in lines if strip and len(chain) > 2]
    strips = words + [s for chain, s in lines if s and len(chain) <= 2 and _in_line(s, words)]
    strips = [strip for strip in _apart(strips) if _is_solid(strip, picture, ink)]
    for strip in strips:
        inner = outline(strip, -0.1 * strip.height, -0.05 * strip.height) / SHRINK
        paint(strokes, inner, 0)
    left = find_blots(strokes)
    rest = np.zeros_like(strokes)
    for x, y, width, height in left[left[:, 3] > 2 + _SPECK * usual / SHRINK].astype(int):
        rest[y : y + height, x : x + width] = strokes[y : y + height, x : x + width]
    return strips, rest


def share_held(strips: list[Strip], blots: Pixels) -> float:
    """Return the share of the letters that lie in one of the strips."""
    letters = blots[_may_be_letters(blots)]
    xs, ys = ((letters[:, :2] + letters[:, 2:] / 2) / SHRINK).astype(int).T
    mask = np.zeros((ys.max() + 1, xs.max() + 1), np.uint8)
    for strip in strips:
        paint(mask, outline(strip) / SHRINK, 1)
    return float(mask[ys, xs].mean())


def fitted(strip: Strip, picture: Pixels) -> Strip:
    """Return the network's strip no higher than a chain's would be, so that sizes compare."""
    if strip.width > strip.height and (found := capitals(text_ink(cut(picture, strip)))):
        top, base = found
        y = strip.y - strip.height / 2 + base - _MIDDLE * (base - top)
        return replace(strip, y=y, height=min(strip.height, _HEIGHT * (base - top)))
    return strip


def lone_marks(blots: Pixels, strips: list[Strip], degrees: float) -> list[Strip]:
    """Return single characters that the detector missed, such as a quantity of 1.

    They are blots of a letter's size, outside every strip but in line with one.
    """
    if not strips:
        return []
    xs, ys, widths, heights = np.array([(s.x, s.y, s.width, s.height) for s in strips]).T
    slope, usual = math.tan(math.radians(degrees)), float(np.median(heights))
    across, down = blots[:, 2:].T
    fits = (down > 0.35 * usual) & (down < 0.8 * usual) & (across > 0.2 * down) & (across < down)
    marks = []
    for left, top, width, height in blots[fits].tolist():
        x, y = left + width / 2, top + height / 2
        off_line = np.abs(ys + (x - xs) * slope - y)
        beside = np.abs(xs - x) - widths / 2
        is_read = ((off_line < 0.6 * heights) & (beside < width)).any()
        if not is_read and (off_line < 0.2 * heights).sum() >= _MIN_NEIGHBOURS:
            marks.append(Strip(x, y, width + 0.6 * usual, usual, degrees))
    return marks[:MAX_LONE_MARKS]


def _may_be_letters(blots: Pixels) -> Pixels:
    widths, heights = blots[:, 2:].T
    fits: Pixels = (heights >= _MIN_LETTER_PIXELS) & (widths < _WIDEST * heights)
    return fits


def _strokes(picture: Pixels, usual: float) -> tuple[Pixels, Pixels]:
    """Return masks of the upright edges, however faint: the short ones, and those of rules."""
    small = cv2.resize(picture, None, fx=1 / SHRINK, fy=1 / SHRINK, interpolation=cv2.INTER_AREA)
    gradient = cv2.morphologyEx(cv2.blur(small, (1, 3)), cv2.MORPH_GRADIENT, np.ones((1, 3), "u1"))
    least = np.clip(_OVER_NOISE * np.median(gradient[::8, ::8]), _MIN_CONTRAST, _MAX_CONTRAST)
    edges = (gradient > int(least)).view(np.uint8)
    rules = cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones((int(_RULE * usual / SHRINK), 1), "u1"))
    return cv2.subtract(edges, cv2.dilate(rules, np.ones((5, 5), "u1"))), rules


def _chains(letters: Pixels, rules: Pixels, usual: float) -> list[Pixels]:
    """Group the letters whose middles are level and near, with no rule between them."""
    left, top, width, height = letters.T / SHRINK
    reach = _REACH * np.maximum(height, usual / SHRINK)
    corners = [left - reach, top + 0.3 * height, left + width + reach, top + 0.7 * height]
    mask = np.zeros_like(rules)
    for x0, y0, x1, y1 in np.maximum(corners, 0).T.astype(int).tolist():
        mask[y0 : y1 + 1, x0 : x1 + 1] = 1
    _, labels = cv2.connectedComponents(cv2.subtract(mask, rules), connectivity=4)
    chain = labels[
        (top + (height - 1) / 2).astype(int), (left + (width - 1) / 2).astype(int).clip(0)
    ]
    return [letters[chain == label] for label in np.unique(chain) if label]


def _axis(chain: Pixels) -> Strip:
    """Return a strip along the line that fits the letters' middles best."""
    middles = (chain[:, :2] + chain[:, 2:] / 2).astype(np.float32)
    across, down, x, y = cv2.fitLine(middles, cv2.DIST_L2, 0, 0.01, 0.01).ravel().tolist()
    degrees = math.degrees(math.atan2(down, across))
    return Strip(x, y, float(np.ptp(middles[:, 0])), float(chain[:, 3].max()), degrees)


def _level(blots: Pixels, degrees: float) -> Pixels:
    """Return the blots' left, top, right and bottom on the deskewed page."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    half = blots[:, 2:] / 2
    middles = (blots[:, :2] + half) @ np.array([[cos, -sin], [sin, cos]])
    return np.hstack([middles - half, middles + half])


def _line(letters: Pixels, marks: Pixels, degrees: float) -> Strip | None:
    """Return the strip of deskewed letters and their punctuation, if they form one level line."""
    (left, top), (right, bottom) = letters[:, :2].min(axis=0), letters[:, 2:].max(axis=0)
    middle = len(letters) // 2
    width, height = np.sort(letters[:, 2:] - letters[:, :2], axis=0)[middle]
    if bottom - top > _MAX_EXTENT * height or width < 0.2 * height:
        return None
    areas = np.prod(letters[:, 2:] - letters[:, :2], axis=1)  # Splinters of letters count little.
    base = _quantile(letters[:, 3], areas, 0.45)
    capital = base - _quantile(letters[:, 1], areas, 0.1)
    level = marks[(marks[:, 1] > top) & (marks[:, 1] < base)]
    near = level[(level[:, 2] > left - 1.4 * capital) & (level[:, 0] < right + 1.4 * capital)]
    left, right = near[:, 0].min(initial=left), near[:, 2].max(initial=right)
    x, y = (left + right) / 2, base - _MIDDLE * capital
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    size = float(right - left + 2 * _MARGIN * capital), float(_HEIGHT * capital)
    return Strip(float(x * cos - y * sin), float(x * sin + y * cos), *size, degrees)


def _quantile(values: Pixels, weights: Pixels, share: float) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))


def _apart(strips: list[Strip]) -> list[Strip]:
    """Return the strips whose letters overlap no other's."""
    if not strips:
        return []
    xs, ys, widths, heights = np.array([(s.x, s.y, s.width, s.height) for s in strips]).T
    ys -= xs * math.tan(math.radians(strips[0].degrees))
    capitals = heights / _HEIGHT
    halves = widths / 2 - _MARGIN * capitals
    return [
        strip
        for strip, x, y, half, capital in zip(strips, xs, ys, halves, capitals, strict=True)
        if ((abs(xs - x) < halves + half) & (abs(ys - y) < (capitals + capital) / 2)).sum() == 1
    ]


def _is_solid(strip: Strip, picture: Pixels, ink: Pixels) -> bool:
    left, top, width, height = cv2.boundingRect(np.maximum(outline(strip), 0))
    window = np.s_[top : top + height, left : left + width]
    return cv2.countNonZero(ink[window]) >= _MIN_SOLID * cv2.countNonZero(ink_of(picture[window]))


def _in_line(strip: Strip, others: list[Strip]) -> bool:
    slope = math.tan(math.radians(strip.degrees))
    return any(
        abs(other.y + (strip.x - other.x) * slope - strip.y) < 0.2 * other.height
        and abs(other.height - strip.height) < 0.2 * other.height
        for other in others
    )
