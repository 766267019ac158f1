"""Recognises the words in a deskewed strip of text, with their positions."""

import unicodedata
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from alfred_extractor.ocr.networks import RECOGNIZER, Pixels, alphabet, run

_HEIGHT = 48
_STEP = 8
"""The network gives one character or blank for this many columns."""
_MAX_WIDTH = 4000
CAPITAL_PIXELS = 20
"""Time grows with width, so each line is narrowed to about one and a half steps a letter."""
_ABOVE, _BELOW, _STRIP = 0.3, 0.42, 1.9
"""Room for accents, room for descenders, and a usual strip, in heights of a capital."""
RETRY_BELOW = 0.7
# Blank stretches that count as a space, in heights of the strip.
_HINTED_GAP = 0.15
_PLAIN_GAP = 0.22
_GAP_BESIDE_NARROW = 0.5
_NARROW = frozenset("1Iil.,:;'’|!()[]/-")
_GAP_OVER_USUAL = 2.5
_SPACE_HINT = 0.05
_RULED = 0.85


@dataclass(slots=True)
class RecognisedWord:
    """A recognised word. `start` and `end` are fractions of the strip's width."""

    text: str
    start: float
    end: float
    confidence: float


def read_strip(strip: Pixels) -> list[RecognisedWord]:
    ink = _ink(strip)
    inked = ink[len(ink) // 6 : len(ink) - len(ink) // 6].sum(axis=0) > 0
    top, bottom, capital = _band(ink)
    words = _read(strip[top:bottom], inked, CAPITAL_PIXELS / capital, capital * _STRIP)
    if words and min(word.confidence for word in words) < RETRY_BELOW:
        return max(words, _read(strip, inked, _HEIGHT / len(strip), len(strip)), key=certainty)
    return words


def _band(ink: Pixels) -> tuple[int, int, float]:
    """Return the rows that hold the line, and the height of its capitals."""
    rows, profile = len(ink), ink.sum(axis=1)
    core = profile[rows // 3 : rows - rows // 3]
    if not core.any():
        return 0, rows, rows / 2
    peak = rows // 3 + int(core.argmax())
    top = peak - int(np.append(profile[peak::-1] <= 0.03 * profile[peak], True).argmax()) + 1
    base = peak + int(np.append(profile[peak:] <= 0.3 * np.median(core), True).argmax())
    capital = base - top
    if not 0.25 * rows < capital < 0.8 * rows:
        return 0, rows, rows / 2
    return max(0, round(top - _ABOVE * capital)), round(base + _BELOW * capital), capital


def certainty(words: list[RecognisedWord]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / max(1, letters)


def _read(strip: Pixels, inked: Pixels, zoom: float, rows: float) -> list[RecognisedWord]:
    columns = strip.shape[1]
    steps = round(columns * zoom / _STEP)
    width = min(_MAX_WIDTH, max(3, steps) * _STEP)
    probabilities = run(RECOGNIZER, cv2.resize(strip, (width, _HEIGHT)))
    best = probabilities.argmax(axis=1)
    characters, space = alphabet(), probabilities[:, -1]
    starts = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    ends = np.flatnonzero((best != 0) & (np.diff(best, append=0) != 0)) + 1
    letters = [(a, b) for a, b in zip(starts, ends, strict=True) if characters[best[a]].strip()]
    if not letters:
        return []
    pitch = columns / len(best)
    ink = np.flatnonzero(inked)
    first = max(ink[0] if ink.size else 0, (letters[0][0] - 1) * pitch - rows / 3)
    last = min(ink[-1] + 1 if ink.size else columns, (letters[-1][1] + 1) * pitch + rows / 3)
    groups, edges = [[letters[0]]], [first]
    pairs = list(pairwise(letters))
    gaps = [_widest_gap(inked, (a[1] - 0.5) * pitch, (b[0] + 0.5) * pitch) for a, b in pairs]
    usual = sorted(right - left for left, right in gaps)[len(gaps) // 2] if gaps else 0
    for (before, after), (left, right) in zip(pairs, gaps, strict=True):
        hint = float(space[before[1] : after[0]].max(initial=0))
        neighbours = characters[best[before[0]]] + characters[best[after[0]]]
        if _is_space(hint, (right - left) / rows, usual / rows, neighbours):
            groups.append([])
            edges += [left, right]
        groups[-1].append(after)
    edges.append(last)
    return [
        RecognisedWord(
            _plain("".join(characters[best[a]] for a, _ in group)),
            float(start / columns),
            float(max(end, start + 1) / columns),
            float(min(probabilities[a:b, best[a]].max() for a, b in group)),
        )
        for group, start, end in zip(groups, edges[::2], edges[1::2], strict=True)
    ]


def _is_space(hint: float, gap: float, usual: float, neighbours: str) -> bool:
    """Return whether a gap is a space. The network misses some that the gap's width shows."""
    if hint > _SPACE_HINT:
        return hint > 0.5 or gap >= _HINTED_GAP
    least = _PLAIN_GAP if _NARROW.isdisjoint(neighbours) else _GAP_BESIDE_NARROW
    return gap >= max(least, _GAP_OVER_USUAL * usual)


def _plain(text: str) -> str:
    """Normalise full-width punctuation, which the network knows from Chinese."""
    return "".join(unicodedata.normalize("NFKC", c) if c >= "\uff00" else c for c in text)


def _ink(strip: Pixels) -> Pixels:
    """Return a mask of the printed pixels, without ruled lines."""
    ink = cv2.threshold(strip, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1] > 0
    if ink.mean() > 0.5:  # Light text on a dark bar.
        ink = ~ink
    ink[ink.mean(axis=1) > _RULED] = False
    return ink


def _widest_gap(inked: Pixels, start: float, end: float) -> tuple[float, float]:
    offset = int(start)
    blank = ~inked[offset : int(end) + 1]
    changes = np.flatnonzero(np.diff(blank, prepend=False, append=False))
    if not changes.size:
        return (start + end) / 2, (start + end) / 2
    left, right = max(zip(changes[::2], changes[1::2], strict=True), key=lambda g: g[1] - g[0])
    return float(offset + left), float(offset + right)
