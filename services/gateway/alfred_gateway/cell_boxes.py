"""Finds where the rows and cells of a table are printed, whichever stage read them.

This is done when a person opens a run, so a document that nobody looks at costs nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Box
from alfred_shared.files.pages import PageWord
from alfred_shared.schema import pointers
from alfred_shared.values import parse_number
from alfred_shared.values.numbers import machine_decimal

NEAR_LINES = (0, -1, 1, -2, 2, 3)
"""Where a row's cells are looked for, relative to the line that has the most of them."""
MIN_EVIDENCE = 2
"""A number counts 1, and the whole of a text 2."""
MAX_TERMS = 6
_THOUSANDS = re.compile(r"\d{3}(?!\d)")

Term = str | Decimal


class Line(NamedTuple):
    page: int
    words: list[PageWord]


class _Mention(NamedTuple):
    term: Term
    box: Box


def lines_of(words: Sequence[PageWord]) -> list[list[PageWord]]:
    """Return a text layer's words by line, also where the page lies on its side."""
    long = [word.bbox for word in words if len(word.text) > 3]
    is_sideways = 2 * sum(box[3] - box[1] > box[2] - box[0] for box in long) > len(long)
    down = 0 if is_sideways else 1
    lines: list[list[PageWord]] = []
    for word in sorted(words, key=lambda word: word.bbox[down] + word.bbox[down + 2]):
        if lines and (word.bbox[down] + word.bbox[down + 2]) / 2 < lines[-1][0].bbox[down + 2]:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.bbox[1 - down]) for line in lines]


def locate(table: Json, lines: Sequence[Line]) -> dict[str, Json]:
    """Return `page` and `bbox` by pointer, `/0` or `/0/quantity`, for what the lines show."""
    mentions = [list(_mentions(line.words)) for line in lines]
    index: dict[Term, set[int]] = defaultdict(set)
    for number, own in enumerate(mentions):
        for mention in own:
            index[mention.term].add(number)
    found: dict[str, Json] = {}
    taken: list[int] = []
    for row, cells in enumerate(table):
        terms = {name: _terms(cell) for name, cell in cells.items() if cell is not None}
        if (anchor := _best_line(terms.values(), index, taken)) is None:
            continue
        taken.append(anchor)
        page = lines[anchor].page
        around = (anchor + step for step in NEAR_LINES if 0 <= anchor + step < len(lines))
        near = [n for n in around if lines[n].page == page and (n == anchor or n not in taken)]
        boxes = dict(_cells(terms, [list(mentions[n]) for n in near]))
        found[f"/{row}"] = {"page": page, "bbox": _around(boxes.values())}
        found |= {pointers.join([row, n]): {"page": page, "bbox": b} for n, b in boxes.items()}
    return found


def _terms(cell: Json) -> list[Term]:
    if (number := machine_decimal(cell)) is not None:
        return [abs(number)]
    return list(filter(None, map(_squashed, str(cell).split())))


def _squashed(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _mentions(words: Sequence[PageWord]) -> Iterator[_Mention]:
    """Yield each word as text and as any number that it may be, alone or with the next."""
    for word, following in zip(words, [*words[1:], None], strict=True):
        yield _Mention(_squashed(word.text), word.bbox)
        spellings = [word]
        if following and word.text[-1].isdigit() and _THOUSANDS.match(following.text):
            box = _around([word.bbox, following.bbox])
            spellings.append(PageWord(f"{word.text} {following.text}", box))
        for text, box in spellings:
            if number := parse_number(text, units=True):
                readings = {abs(each) for each in (number.value, number.other) if each is not None}
                yield from (_Mention(reading, box) for reading in readings)


def _best_line(
    cells: Iterable[list[Term]], index: dict[Term, set[int]], taken: list[int]
) -> int | None:
    """Return the free line that shows the most of a row. Of equals, the next after the last."""
    evidence: dict[int, float] = defaultdict(float)
    nearby: Counter[int] = Counter()
    for terms in cells:
        first = terms[:MAX_TERMS]
        for term in first:
            for line in index.get(term, ()):
                evidence[line] += 2 / len(first) if isinstance(term, str) else 1
                nearby.update((line - 1, line + 1) if isinstance(term, str) else ())
    last, used = taken[-1] if taken else -1, set(taken)
    free = (n for n, score in evidence.items() if round(score, 6) >= MIN_EVIDENCE and n not in used)
    return max(
        free, key=lambda n: (round(evidence[n], 6), nearby[n] > 0, n > last, -n), default=None
    )


def _cells(terms: dict[str, list[Term]], near: list[list[_Mention]]) -> Iterator[tuple[str, Box]]:
    """Yield each cell's box. Texts take their words first, then numbers from the right."""
    texts = [name for name, own in terms.items() if own and isinstance(own[0], str)]
    for name in (*texts, *(name for name in reversed(terms) if name not in texts)):
        runs = ((_longest_run(terms[name], line), line) for line in near)
        run, line = max(runs, key=lambda found: len(found[0]))
        if run:
            line[:] = (mention for mention in line if mention.box not in run)
            yield name, _around(run)


def _longest_run(terms: list[Term], line: list[_Mention]) -> list[Box]:
    """Return the boxes of the last mention of a number, or of the most words of a text."""
    if terms and isinstance(terms[0], Decimal):
        return [mention.box for mention in line if mention.term == terms[0]][-1:]
    runs: list[list[Box]] = [[]]
    for term, box in line:
        if term and isinstance(term, str):
            if term in terms:
                runs[-1].append(box)
            else:
                runs.append([])
    return max(runs, key=len)


def _around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
