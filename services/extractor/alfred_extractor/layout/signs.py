"""The ways to print a minus or a credit beside an amount."""

import re

from alfred_extractor.layout.spans import Span, space
from alfred_shared.values.currencies import CURRENCY_PATTERN

MAX_GAP = 1.3
"""Text heights between an amount and its minus. A dash further off stands for an empty cell."""
DASHES = str.maketrans(dict.fromkeys("‐‑﹣－˗⁃", "-") | dict.fromkeys("—‒―", "–"))
_CURRENCY = rf"(?:{CURRENCY_PATTERN}|zł)"
# A dash after a word or between spaces joins or parts things; it is no minus.
_BEFORE = re.compile(r"(?<![^\W_])[-−–]$|(?:^|(?<=: ))[-−–] $|(?<!\S)(?:\./\.|[△▲]|(?i:minus)) ?$")
_AFTER = re.compile(rf"[-−](?!\w| \d)| ?(?i:cr)\b(?!\.? ?\w)| ?CR\b| ?[-−–](?= ?{_CURRENCY}$|$)")
_WORD_AFTER = re.compile(r" \(?(?i:cr[eé]dito?|haben|guthaben|gutschrift|avoir|tegoed|refund)\)?$")
_CELL_BEFORE = re.compile(rf"\./\.|[-−–] ?{_CURRENCY}|{_CURRENCY} ?[-−–]")
_CELL_AFTER = re.compile(r"(?i:cr)\.?")
_BRACKETS = re.compile(r"(?:\( ?|<)$"), re.compile(r" ?\)|>")


def negated(text: str, start: int, end: int, earliest: int, money: bool) -> tuple[int, int] | None:
    """Return the extent of the number at `start:end` with its minus, or None if it has none."""
    if minus := _BEFORE.search(text, max(earliest, start - 6), start):
        return minus.start(), end
    minus = _AFTER.match(text, end) or _WORD_AFTER.match(text, end)
    if minus and (money or minus[0] in ("-", "CR", " CR")):
        return start, minus.end()
    return None


def bracketed(text: str, start: int, end: int, money: bool) -> tuple[int, int] | None:
    """Return the extent of the number at `start:end` with its brackets, or None."""
    opening = _BRACKETS[0].search(text, max(0, start - 2), start)
    closing = opening and _BRACKETS[1].match(text, end)
    if opening and closing and (money or opening[0] == "("):
        return opening.start(), closing.end()
    return None


def has_minus_apart(cell: Span) -> bool:
    """Return whether the cell next to an amount's own holds nothing but its minus."""
    cells = cell.row.cells
    index = cells.index(cell)
    if index and (left := cells[index - 1]) and len(left.text) <= len("EUR -"):
        text = left.text.translate(DASHES)
        if _CELL_BEFORE.fullmatch(text) or (text in "-−–" and space(left, cell) < MAX_GAP):
            return True
    if index != len(cells) - 2:
        return False
    text = cells[-1].text.translate(DASHES)
    is_near = text in "-−–" and space(cell, cells[-1]) < MAX_GAP
    return is_near or _CELL_AFTER.fullmatch(text) is not None
