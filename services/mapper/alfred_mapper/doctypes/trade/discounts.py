"""Which lines a negative line is taken off, for an API that would share it out over all of them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from decimal import Decimal

from alfred_shared.contracts.mapping import MappingDecision
from alfred_shared.doctypes.trade.coding import names_a_code
from alfred_shared.doctypes.trade.fields import LINE_AMOUNTS, LINE_PRICES
from alfred_shared.doctypes.trade.sent import CELL, sent_number

_IN_ROW = re.compile(r"(.*)/(\d+)(/.*)")
_AMOUNTS = frozenset(CELL + column for column in (*LINE_AMOUNTS, *LINE_PRICES))
_SET = ("profile", "lookup", "person")


def line_codings(decisions: Sequence[MappingDecision]) -> dict[int, Hashable]:
    """Return how each line is booked: its codes, and whatever else was set for it.

    It is empty unless the body has one list of lines, and one of them is negative.
    """
    amounts = [decision for decision in decisions if decision.concept in _AMOUNTS]
    tables = {found[1] for decision in amounts if (found := _IN_ROW.match(decision.pointer))}
    if len(tables) != 1 or all((sent_number(decision) or 0) >= 0 for decision in amounts):
        return {}
    inside = f"{tables.pop()}/"
    codings: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for decision in (each for each in decisions if each.pointer.startswith(inside)):
        row, _, cell = decision.pointer.removeprefix(inside).partition("/")
        is_set = decision.field is None and decision.source in _SET
        is_text = decision.concept == f"{CELL}description"
        is_coding = names_a_code(decision.pointer) or (is_set and not is_text)
        codings[int(row)] += [(cell, str(decision.value))] * is_coding
    return {row: frozenset(cells) for row, cells in codings.items()}


def offsets(
    amounts: Sequence[Decimal], codings: Mapping[int, Hashable]
) -> Iterator[tuple[int, int, Decimal]]:
    """Yield a negative line, a line that is booked alike, and the amount to move from the first.

    The nearest line above that can bear it all does so. A negative line stays whole if the lines
    of its kind are too small, and so does any where all lines are booked alike.
    """
    left = list(amounts)
    for at, amount in enumerate(amounts) if len(set(codings.values())) > 1 else ():
        if amount >= 0:
            continue
        nearest = (*reversed(range(at)), *range(at + 1, len(left)))
        alike = [row for row in nearest if left[row] > 0 and codings[row] == codings[at]]
        if sum(left[row] for row in alike) < -amount:
            continue
        for row in [row for row in alike if left[row] > -amount] or alike:
            if share := max(left[at], -left[row]):
                left[at], left[row] = left[at] - share, left[row] + share
                yield at, row, share
