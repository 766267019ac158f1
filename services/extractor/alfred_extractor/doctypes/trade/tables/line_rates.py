"""Works out each line's tax rate where a document prints its rates only beside the sums."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import islice

from alfred_shared.contracts.base_model import Json
from alfred_shared.values import to_decimal

MAX_LINES = 17
"""Each subset of the lines is tried, and among more of them some fit by chance."""
MAX_SUBSETS = 200


def line_rates(rows: Sequence[Mapping[str, Json]], breakdown: Json) -> list[str] | None:
    """Return each row's rate, if exactly one way to share them out gives the tax at each rate."""
    amounts = [amount for row in rows if (amount := to_decimal(row.get("line_total"))) is not None]
    if len(amounts) < len(rows) or len(rows) > MAX_LINES or len(breakdown or ()) < 2:
        return None
    sums = [0.0]  # Bit N of an index says whether row N is in that sum.
    for value in map(float, amounts):
        sums += [each + value for each in sums]
    subsets = [list(islice(_fitting(sums, part), MAX_SUBSETS + 1)) for part in breakdown]
    if any(len(each) > MAX_SUBSETS for each in subsets):
        return None
    ways = list(islice(_partitions(subsets, len(sums) - 1), 2))
    if len(ways) != 1:
        return None
    shares = list(zip(ways[0], breakdown, strict=True))
    rates = (
        next(part["tax_rate"] for subset, part in shares if subset >> row & 1)
        for row in range(len(rows))
    )
    return [f"{Decimal(rate).normalize():f}" for rate in rates]


def _fitting(sums: Sequence[float], part: Mapping[str, str]) -> Iterator[int]:
    """Yield the subsets that give this rate's tax, be it rounded once or line by line."""
    rate, tax = float(part["tax_rate"]) / 100, float(part["tax_amount"])
    factor, goal = (rate, tax) if rate else (1, float(part["net_amount"]))
    for subset, amount in enumerate(sums):
        if subset and abs(amount * factor - goal) <= 0.0051 * subset.bit_count():
            yield subset


def _partitions(subsets: Sequence[Sequence[int]], rest: int) -> Iterator[tuple[int, ...]]:
    """Yield each choice of one subset for each rate in which every row is once."""
    if not subsets:
        yield from () if rest else [()]
        return
    for subset in (each for each in subsets[0] if each & rest == each):
        yield from ((subset, *more) for more in _partitions(subsets[1:], rest ^ subset))
