"""Assigns lines without figures to their items, where cells wrap above or below the figures."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from alfred_extractor.doctypes.trade.tables.columns import Column
from alfred_extractor.layout.spans import gap
from alfred_extractor.layout.tables.grid import GridRow

DISTINCT_GAP = 0.2
"""A gap that is this many text heights wider than the others parts two items."""
TIGHT_GAP = 0.45
FAR_GAP = 2.2
OFF_CENTRE = 0.3


@dataclass(slots=True, eq=False)
class Block:
    """One entry of a table: the line with its figures, and the lines around it."""

    anchor: GridRow
    above: list[GridRow] = field(default_factory=list)
    below: list[GridRow] = field(default_factory=list)

    @property
    def lines(self) -> list[GridRow]:
        return [*self.above, self.anchor, *self.below]


def share_out(blocks: Sequence[Block], opening: list[GridRow], text: Column | None) -> None:
    """Assign the lines without figures to their blocks.

    On entry, `opening` stands before the first block and `below` holds everything up to the next.
    """
    if not blocks or _share_centred(blocks, opening):
        return
    first = blocks[0]
    leading = _near(first.anchor, opening[::-1], TIGHT_GAP if _named(first, text) else FAR_GAP)
    first.above = leading[::-1]
    hanging = bool(first.above) and not _near(blocks[-1].anchor, blocks[-1].below, TIGHT_GAP)
    for block, following in pairwise(blocks):
        lines = block.below
        if lines and block.anchor.row.page is not following.anchor.row.page:
            keep = sum(line.row.page is block.anchor.row.page for line in lines)
            reach = TIGHT_GAP if _named(following, text) else FAR_GAP
            following.above = _near(following.anchor, lines[keep:][::-1], reach)[::-1]
        elif lines:
            keep = _cut(block, following, text, hanging)
            following.above = lines[keep:]
        else:
            continue
        block.below = lines[:keep]
    for block in blocks:
        block.below = _details(block, text)
        if _has_position(block.anchor):
            # A numbered line without figures heads a group of items.
            block.above = [line for line in block.above if not _has_position(line)]
            block.below = list(takewhile(lambda line: not _has_position(line), block.below))


def _share_centred(blocks: Sequence[Block], opening: list[GridRow]) -> bool:
    """Assign as many lines below the figures as above, if they are vertically centred."""
    leading = _near(blocks[0].anchor, opening[::-1], TIGHT_GAP)[::-1]
    for start in range(len(leading)) if len(blocks) > 1 else ():
        if shares := _mirrored(blocks, leading[start:]):
            for block, (above, below) in zip(blocks, shares, strict=True):
                block.above, block.below = above, below
            return True
    return False


def _mirrored(
    blocks: Sequence[Block], above: list[GridRow]
) -> list[tuple[list[GridRow], list[GridRow]]] | None:
    shares = []
    for block in blocks:
        _, top, _, bottom = block.anchor.row.box
        end = top + bottom - (above[0].row.box[1] if above else top)
        ends = [bottom, *(line.row.box[3] for line in block.below)]
        fits = (i for i, edge in enumerate(ends) if abs(edge - end) < OFF_CENTRE * (bottom - top))
        if (count := next(fits, None)) is None:
            return None
        shares.append((above, block.below[:count]))
        above = block.below[count:]
    last = [blocks[-1].anchor, *shares[-1][1]][-1]
    return None if _near(last, above, TIGHT_GAP) else shares


def _is_bold(line: GridRow, text: Column | None) -> bool:
    return any(span.words[0].bold for span in line.text(text)[:1])


def _details(block: Block, text: Column | None) -> list[GridRow]:
    """Return the nearby lines below, up to a bold one that heads the next group."""
    lines = _near(block.anchor, block.below, FAR_GAP)
    if _is_bold(block.anchor, text) or not _named(block, text):
        return lines
    return list(takewhile(lambda line: not _is_bold(line, text), lines))


def _named(block: Block, text: Column | None) -> bool:
    return any(letter.isalpha() for span in block.anchor.text(text) for letter in span.text)


def _near(anchor: GridRow, lines: list[GridRow], reach: float) -> list[GridRow]:
    """Return the consecutive lines from the anchor up to the first wider gap."""
    for count, (last, line) in enumerate(pairwise([anchor, *lines])):
        if line.row.page is not anchor.row.page or _gap(last, line) > reach:
            return lines[:count]
    return lines


def _gap(a: GridRow, b: GridRow) -> float:
    return gap(a.row.box, b.row.box) / min(a.row.height, b.row.height)


def _cut(block: Block, following: Block, text: Column | None, hanging: bool) -> int:
    """Return how many of the lines between two blocks belong to the first."""
    lines = block.below
    gaps = [_gap(a, b) for a, b in pairwise([block.anchor, *lines, following.anchor])]
    named = _named(following, text)
    widest = max(range(len(gaps)), key=lambda index: (gaps[index], index))
    others = max(gaps[:widest] + gaps[widest + 1 :])
    if gaps[widest] - others > DISTINCT_GAP and (not named or gaps[-1] < TIGHT_GAP):
        return widest
    numbered = [i for i, line in enumerate(lines) if _has_position(line)]
    if (
        numbered
        and not _has_position(following.anchor)
        and any(map(_has_position, [block.anchor, *block.above]))
    ):
        return numbered[-1]
    if named:
        return 0 if hanging and gaps[-1] < TIGHT_GAP else len(lines)
    if hanging:
        return 0
    return min(len(block.above), len(lines) - 1) if block.above else len(lines)


def _has_position(line: GridRow) -> bool:
    return any(column.role == "position" for column in line.figures)
