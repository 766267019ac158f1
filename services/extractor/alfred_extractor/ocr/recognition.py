"""Recognises the words in a deskewed strip of text, with their positions."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import cv2
import numpy as np

from alfred_extractor.ocr.draft import FIRST_IDEOGRAPH
from alfred_extractor.ocr.networks import (
    DRAFT_RECOGNIZER,
    RECOGNIZER,
    Network,
    Pixels,
    alphabet,
    run,
)
from alfred_extractor.ocr.strips import capitals, text_ink

_HEIGHTS = {RECOGNIZER: 48, DRAFT_RECOGNIZER: 32}
_STEP = 8
"""The network gives one character or blank for this many columns."""
_MAX_WIDTH = 4000
CAPITAL_PIXELS, _DRAFT_PIXELS, _SECOND_PIXELS = 20, 22, 24
"""Time grows with width, so lines are narrowed. Below 20, commas and double letters get lost."""
_ABOVE, _BELOW, _STRIP = 0.3, 0.42, 1.9
"""Room for accents, room for descenders, and a usual strip, in heights of a capital."""
_SURE, _HARD = 0.97, 0.8
"""A draft's word is read again below the first, and its whole line below the second."""
_MAX_STRAY = 0.1
RETRY_BELOW = 0.7
# Blank stretches that count as a space, in heights of the strip.
_HINTED_GAP = 0.15
_PLAIN_GAP = 0.22
_GAP_BESIDE_NARROW = 0.5
_NARROW = frozenset("1Iil.,:;'’|!()[]/-")
_GAP_OVER_USUAL = 2.5
_SPACE_HINT = 0.05
_FAINT_HINT, _FAINT_GAP = 0.01, 0.12
"""From these on, a draft may have missed a space."""
_BLANKS = re.compile(b"\x01+")


@dataclass(slots=True)
class RecognisedWord:
    """A recognised word. `start` and `end` are columns of the strip."""

    text: str
    start: float
    end: float
    confidence: float
    is_doubtful: bool
    """Whether a character is unsure, or the network nearly saw one more."""


class _Line:
    """A strip with the measures of its text."""

    def __init__(self, strip: Pixels) -> None:
        ink = text_ink(strip)
        self.inked: Pixels = ink[len(ink) // 6 : len(ink) - len(ink) // 6].sum(axis=0) > 0
        self.strip, self.band, self.capital = strip, strip, len(strip) / 2
        if found := capitals(ink):
            top, base = found
            self.capital = base - top
            above, below = _ABOVE * self.capital, _BELOW * self.capital
            self.band = strip[max(0, round(top - above)) : round(base + below)]

    def draft(self) -> list[RecognisedWord]:
        zoom = _DRAFT_PIXELS / self.capital
        return _read(DRAFT_RECOGNIZER, self.band, self.inked, zoom, self.capital * _STRIP)

    def read(self, pixels: int, left: int = 0, right: int | None = None) -> list[RecognisedWord]:
        """Read the columns with the original network, scaled as for capitals of so many pixels."""
        part = np.s_[left : None if right is None else max(right, left + 1)]
        inked, rows, zoom = self.inked[part], len(self.strip), pixels / self.capital
        words = _read(RECOGNIZER, self.band[:, part], inked, zoom, self.capital * _STRIP)
        if _least_confidence(words) < RETRY_BELOW:
            uncut = _read(RECOGNIZER, self.strip[:, part], inked, _HEIGHTS[RECOGNIZER] / rows, rows)
            words = max(words, uncut, key=certainty)
        return [replace(word, start=word.start + left, end=word.end + left) for word in words]


def read_strip(strip: Pixels) -> list[RecognisedWord]:
    return _Line(strip).read(CAPITAL_PIXELS)


def read_clean_strip(strip: Pixels) -> list[RecognisedWord]:
    """Read a draft of the line, and then what is doubtful in it with the original network."""
    line = _Line(strip)
    draft = line.draft()
    has_ideograph = any(max(word.text) >= FIRST_IDEOGRAPH for word in draft)
    if not draft or has_ideograph or _least_confidence(draft) < _HARD:
        return line.read(_SECOND_PIXELS)
    lefts = [0, *(round(word.end) + 1 for word in draft)]
    rights = [*(round(word.start) - 1 for word in draft[1:]), None]
    words: list[RecognisedWord] = []
    for is_doubtful, group in groupby(range(len(draft)), lambda index: draft[index].is_doubtful):
        indexes = list(group)
        left, right = lefts[indexes[0]], rights[indexes[-1]]
        again = line.read(_SECOND_PIXELS, left, right) if is_doubtful else []
        words += again or [draft[index] for index in indexes]
    return words


def _least_confidence(words: list[RecognisedWord]) -> float:
    """Ignore separators: the network can seldom tell one kind of dot or dash from another."""
    return min((word.confidence for word in words if any(map(str.isalnum, word.text))), default=1)


def certainty(words: list[RecognisedWord]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / max(1, letters)


def _read(
    network: Network, strip: Pixels, inked: Pixels, zoom: float, rows: float
) -> list[RecognisedWord]:
    columns = strip.shape[1]
    steps = round(columns * zoom / _STEP)
    width = min(_MAX_WIDTH, max(3, steps) * _STEP)
    probabilities = run(network, cv2.resize(strip, (width, _HEIGHTS[network])))
    best = probabilities.argmax(axis=1)
    characters, space = alphabet(network), probabilities[:, -1]
    starts = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    ends = np.flatnonzero((best != 0) & (np.diff(best, append=0) != 0)) + 1
    letters = [(a, b) for a, b in zip(starts, ends, strict=True) if characters[best[a]].strip()]
    if not letters:
        return []
    pitch = columns / len(best)
    ink = np.flatnonzero(inked)
    first = max(ink[0] if ink.size else 0, (letters[0][0] - 1) * pitch - rows / 3)
    last = min(ink[-1] + 1 if ink.size else columns, (letters[-1][1] + 1) * pitch + rows / 3)
    groups, edges, unsplit = [[letters[0]]], [first], set()
    pairs, blank = list(pairwise(letters)), (~inked).tobytes()
    gaps = [_widest_gap(blank, (a[1] - 0.5) * pitch, (b[0] + 0.5) * pitch) for a, b in pairs]
    usual = sorted(right - left for left, right in gaps)[len(gaps) // 2] if gaps else 0
    for (before, after), (left, right) in zip(pairs, gaps, strict=True):
        hint = float(space[before[1] : after[0]].max(initial=0))
        neighbours = characters[best[before[0]]] + characters[best[after[0]]]
        if _is_space(hint, (right - left) / rows, usual / rows, neighbours):
            groups.append([])
            edges += [left, right]
        elif hint > _FAINT_HINT and (right - left) / rows >= _FAINT_GAP:
            unsplit.add(after)
        groups[-1].append(after)
    edges.append(last)
    stray = _stray(probabilities, best, np.array(letters)[:, 0])
    words = []
    for group, start, end in zip(groups, edges[::2], edges[1::2], strict=True):
        text = _plain("".join(characters[best[a]] for a, _ in group))
        confidence = float(min(probabilities[a:b, best[a]].max() for a, b in group))
        around = stray[max(0, group[0][0] - 3) : group[-1][1] + 3]
        is_doubtful = (
            confidence < _SURE or around.max() > _MAX_STRAY or not unsplit.isdisjoint(group)
        )
        words.append(RecognisedWord(text, start, max(end, start + 1), confidence, is_doubtful))
    return words


def _stray(probabilities: Pixels, best: Pixels, starts: Pixels) -> Pixels:
    """Return each step's probability of a character other than the letters read around it."""
    steps = np.arange(len(probabilities))
    following = np.searchsorted(starts, steps, side="right")
    before, after = (best[starts].take(each, mode="clip") for each in (following - 1, following))
    expected = probabilities[steps, before] + probabilities[steps, after] * (before != after)
    stray: Pixels = 1 - expected - probabilities[:, 0] - probabilities[:, -1]
    return stray


def _is_space(hint: float, gap: float, usual: float, neighbours: str) -> bool:
    """Return whether a gap is a space. The network misses some that the gap's width shows."""
    if hint > _SPACE_HINT:
        return hint > 0.5 or gap >= _HINTED_GAP
    least = _PLAIN_GAP if _NARROW.isdisjoint(neighbours) else _GAP_BESIDE_NARROW
    return gap >= max(least, _GAP_OVER_USUAL * usual)


def _plain(text: str) -> str:
    """Normalise full-width punctuation, and a dash that the network took for the Chinese one."""
    if max(dashed := text.replace("一", "-")) < FIRST_IDEOGRAPH:
        return dashed
    return "".join(unicodedata.normalize("NFKC", c) if c >= "\uff00" else c for c in text)


def _widest_gap(blank: bytes, start: float, end: float) -> tuple[float, float]:
    """Return the longest run of blank columns between the two, or else their middle."""
    runs = (run.span() for run in _BLANKS.finditer(blank, int(start), int(end) + 1))
    return max(runs, key=lambda run: run[1] - run[0], default=((start + end) / 2,) * 2)
