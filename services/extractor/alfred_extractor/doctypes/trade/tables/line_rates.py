"""Works out each line's tax rate where a document prints its rates only beside the sums."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, islice

from alfred_shared.contracts.base_model import Json
from alfred_shared.doctypes.trade.arithmetic import ZERO, rounded, tax_at
from alfred_shared.values import to_decimal

MAX_LINES = 17
"""Each subset of the lines is tried, and among more of them some fit by chance."""
MAX_SUBSETS = 200
_PERCENT = re.compile(r"(\d{1,2}(?:[.,]\d+)?) ?%")


def line_rates(
    rows: Sequence[Mapping[str, Json]], breakdown: Json, *, gross: bool = False
) -> list[str] | None:
    """Return each row's rate, if exactly one way to share them out gives the tax at each rate.

    Ways that give it to the cent count before those that only come near it. A row that
    states a rate keeps it. `gross` says that the amounts include their tax.
    """
    amounts = [amount for row in rows if (amount := to_decimal(row.get("line_total"))) is not None]
    if len(amounts) < len(rows) or len(breakdown or ()) < 2 or len(rows) > 2 * MAX_LINES:
        return None
    groups = _with_discounts(rows, amounts)
    if len(groups) > MAX_LINES:
        return None
    parts = [[amounts[row] for row in group] for group in groups]
    sums = [0.0]  # Bit N of an index says whether group N is in that sum.
    for value in (float(sum(part)) for part in parts):
        sums += [each + value for each in sums]
    fitting = (_fitting(sums, part, _barred(rows, groups, part), gross) for part in breakdown)
    subsets = [list(islice(each, MAX_SUBSETS + 1)) for each in fitting]
    if any(len(each) > MAX_SUBSETS for each in subsets):
        return None
    ways = list(islice(_partitions(subsets, len(sums) - 1), MAX_SUBSETS + 1))
    exact = [way for way in ways if _is_exact(way, parts, breakdown, gross)]
    if len(ways) > MAX_SUBSETS or len(exact or ways) != 1:
        return None
    rates = {
        row: f"{Decimal(part['tax_rate']).normalize():f}"
        for subset, part in zip((exact or ways)[0], breakdown, strict=True)
        for at, group in enumerate(groups)
        for row in group
        if subset >> at & 1
    }
    return [rates[row] for row in range(len(rows))]


def _with_discounts(
    rows: Sequence[Mapping[str, Json]], amounts: Sequence[Decimal]
) -> list[list[int]]:
    """Return the rows in groups: a discount in percent goes with the one row that it fits."""
    groups = {row: [row] for row in range(len(rows))}
    for row, amount in enumerate(amounts):
        if amount < 0 and (share := _PERCENT.search(str(rows[row].get("description")))):
            percent = Decimal(share[1].replace(",", "."))
            bases = [at for at, base in enumerate(amounts) if _tax(percent, base) == -amount]
            if len(bases) == 1:
                groups[bases[0]] += groups.pop(row)
    return list(groups.values())


def _barred(
    rows: Sequence[Mapping[str, Json]], groups: Sequence[Sequence[int]], part: Mapping[str, str]
) -> int:
    """Return the subset of the groups in which a row states another rate than this one."""
    allowed = (None, Decimal(part["tax_rate"]))
    return sum(
        1 << at
        for at, group in enumerate(groups)
        if any(to_decimal(rows[row].get("tax_rate")) not in allowed for row in group)
    )


def _is_exact(
    way: Sequence[int], parts: Sequence[Sequence[Decimal]], breakdown: Json, gross: bool
) -> bool:
    """Return whether one way of rounding gives each rate's tax: once, by item, or by row."""
    roundings = [True] * 3
    for subset, part in zip(way, breakdown, strict=True):
        rate, tax = Decimal(part["tax_rate"]), Decimal(part["tax_amount"])
        own = [each for at, each in enumerate(parts) if subset >> at & 1]
        items = [sum(each, ZERO) for each in own]
        for at, bases in enumerate(([sum(items, ZERO)], items, chain(*own))):
            roundings[at] &= sum(_tax(rate, base, gross) for base in bases) == tax
    return any(roundings)


def _tax(rate: Decimal, base: Decimal, gross: bool = False) -> Decimal:
    return rounded(tax_at(rate, base, gross=gross), None)


def _fitting(
    sums: Sequence[float], part: Mapping[str, str], barred: int, gross: bool
) -> Iterator[int]:
    """Yield the subsets that give this rate's tax, be it rounded once or line by line."""
    rate, tax = float(part["tax_rate"]) / 100, float(part["tax_amount"])
    factor, goal = (rate / (1 + rate * gross), tax) if rate else (1, float(part["net_amount"]))
    for subset, amount in enumerate(sums):
        is_near = abs(amount * factor - goal) <= 0.0051 * subset.bit_count()
        if is_near and subset and not subset & barred:
            yield subset


def _partitions(subsets: Sequence[Sequence[int]], rest: int) -> Iterator[tuple[int, ...]]:
    """Yield each choice of one subset for each rate in which every row is once."""
    if not subsets:
        yield from () if rest else [()]
        return
    for subset in (each for each in subsets[0] if each & rest == each):
        yield from ((subset, *more) for more in _partitions(subsets[1:], rest ^ subset))
