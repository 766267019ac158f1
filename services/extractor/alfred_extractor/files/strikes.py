"""Finds words that are struck through, as opposed to underlined or crossed by a table's rule."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import pymupdf

from alfred_extractor.files.page import Word
from alfred_extractor.files.painting import Shape
from alfred_extractor.files.rotation import IDENTITY, Transform
from alfred_extractor.files.visibility import MIN_CONTRAST, WHITE, contrast
from alfred_shared.contracts.fields import Box

MAX_THICKNESS = 3.5
MAX_MARKER_THICKNESS = 6.0
DARK = 1.5
"""A colour whose channels add up to less is a marker's. A highlighter's is lighter."""
MAX_SLOPING_HEIGHT = 20.0
MIN_LENGTH = 4.0
MAX_COVERS = 500
BAND = (0.3, 0.68)
"""The part of a word's box, from the top, that a strike runs through. The baseline is at 0.78."""
MIN_STRUCK_SHARE = 0.7
MAX_OVERSHOOT = 2.5
"""A line that runs on for more text heights than this may be a rule of a table or a form."""
MAYBE_STRUCK = 0.5
"""The confidence of a word that such a line crosses."""


def without_struck(
    words: list[Word], lines: Sequence[Box], unclear: Sequence[Box] = ()
) -> list[Word]:
    """Return the upright words that no line strikes out. Mark those that one may strike.

    What is `unclear` may be no line at all, so it only marks.
    """
    if not (lines or unclear) or not words:
        return words
    by_top = sorted(words, key=lambda word: word.box[1])
    tops, tallest = [w.box[1] for w in by_top], max(w.box[3] - w.box[1] for w in words)
    struck: set[int] = set()
    for line in (*_joined(lines), *unclear):
        left, right, level = line[0], line[2], _level(line)
        near = by_top[bisect_left(tops, level - tallest) : bisect_right(tops, level)]
        crossed = [word for word in near if _crosses(left, right, level, word.box)]
        if not any(character.isalnum() for word in crossed for character in word.text):
            continue
        slack = MAX_OVERSHOOT * (crossed[0].box[3] - crossed[0].box[1])
        starts, ends = min(w.box[0] for w in crossed), max(w.box[2] for w in crossed)
        if starts - left <= slack and right - ends <= slack and line not in unclear:
            struck.update(map(id, crossed))
        for word in crossed:
            word.confidence = min(word.confidence, MAYBE_STRUCK)
    return [word for word in words if id(word) not in struck]


def _crosses(left: float, right: float, level: float, box: Box) -> bool:
    height = box[3] - box[1]
    if not BAND[0] * height <= level - box[1] <= BAND[1] * height:
        return False
    return min(right, box[2]) - max(left, box[0]) >= MIN_STRUCK_SHARE * (box[2] - box[0])


def _joined(lines: Sequence[Box]) -> list[Box]:
    """Return the lines with touching pieces joined, as of a rule that is drawn cell by cell."""
    joined: list[Box] = []
    for line in sorted(lines, key=lambda box: (round(box[1]), box[0])):
        if joined and round(joined[-1][1]) == round(line[1]) and line[0] <= joined[-1][2] + 1:
            joined[-1] = (joined[-1][0], line[1], max(line[2], joined[-1][2]), line[3])
        else:
            joined.append(line)
    return joined


def lines_among(
    shapes: Sequence[Shape], words: Sequence[Word], source: pymupdf.Page, upright: Transform
) -> list[Box]:
    """Return the upright boxes of the visible lines at a height where they may strike a word."""
    if not shapes:
        return []
    if upright != IDENTITY:
        shapes = [shape._replace(box=upright.box(shape.box)) for shape in shapes]
    levels = {
        level
        for top, bottom in {word.box[1::2] for word in words}
        for level in range(
            int(top + BAND[0] * (bottom - top)), int(top + BAND[1] * (bottom - top)) + 1
        )
    }
    lines, sloping = [], []
    for shape in shapes:
        left, top, right, bottom = shape.box
        if int((top + bottom) / 2) not in levels or right - left < max(MIN_LENGTH, bottom - top):
            continue
        if shape.colour is None or contrast(shape.colour, WHITE) < MIN_CONTRAST:
            continue
        if bottom - top <= MAX_THICKNESS:
            lines += [] if _is_covered(shape, shapes) else [shape.box]
        elif shape.stroked and bottom - top <= (
            MAX_MARKER_THICKNESS if shape.is_rectangle else MAX_SLOPING_HEIGHT
        ):
            sloping.append(shape.box)
    # A ring around a word has the same box as a stroke across it, so the path must tell.
    if sloping := [
        b for b in sloping if any(_crosses(b[0], b[2], _level(b), w.box) for w in words)
    ]:
        strokes = [upright.box(stroke) for stroke in _open_strokes(source)]
        lines += [box for box in sloping if any(_holds(box, stroke) for stroke in strokes)]
    return lines


def _is_covered(line: Shape, shapes: Sequence[Shape]) -> bool:
    later = (s for s in shapes[:MAX_COVERS] if s.order > line.order and not s.stroked)
    return any(
        s.box[3] - s.box[1] > MAX_THICKNESS and _holds(s.box, line.box)
        for s in later
        if s.is_rectangle
    )


def _level(box: Box) -> float:
    return (box[1] + box[3]) / 2


def _holds(outer: Box, inner: Box) -> bool:
    return all(outer[i] <= inner[i] + 1 and inner[i + 2] <= outer[i + 2] + 1 for i in (0, 1))


def _open_strokes(source: pymupdf.Page) -> Iterator[Box]:
    """Yield the boxes of stroked paths that end on the other side from where they start."""
    for path in source.get_cdrawings():
        first, last = path["items"][0], path["items"][-1]
        is_pen = path["type"] == "s" and path["width"] <= (
            MAX_MARKER_THICKNESS if sum(path["color"] or ()) < DARK else MAX_THICKNESS
        )
        if is_pen and {first[0], last[0]} <= {"l", "c"}:
            left, _, right, _ = path["rect"]
            if abs(first[1][0] - last[-1][0]) > MIN_STRUCK_SHARE * (right - left):
                yield path["rect"]
