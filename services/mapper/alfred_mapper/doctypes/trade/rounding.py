"""Cents of rounding, placed so that the sums of the lines are the invoice's."""

from collections.abc import Callable, Sequence
from decimal import Decimal

MAX_CENTS_MOVED = 5


def distribute_cents(
    rounded: Sequence[Decimal], exact: Sequence[Decimal], goal: Decimal, cent: Decimal
) -> list[Decimal]:
    """`rounded` with the sum `goal`: a cent each to those that rounding moved the furthest."""
    shares = list(rounded)
    gap = goal - sum(shares)
    step = cent.copy_sign(gap)
    order = sorted(range(len(shares)), key=lambda i: (shares[i] - exact[i]) * step)
    for turn in range(int(gap / step)):
        shares[order[turn % len(order)]] += step
    return shares


def even_out(
    amounts: Sequence[Decimal], tax_of: Callable[[Decimal], Decimal], goal: Decimal, cent: Decimal
) -> list[Decimal]:
    """Moves cents between amounts, keeping their sum, until their taxes add up to `goal`.

    It stops short where that would change an amount by more than `MAX_CENTS_MOVED`.
    """
    moved = list(amounts)
    gap = goal - sum(map(tax_of, moved))
    for cents in range(1, MAX_CENTS_MOVED + 1):
        if not gap:
            break
        step = (cent * cents).copy_sign(gap)
        free = [i for i, amount in enumerate(amounts) if moved[i] == amount]
        givers = [i for i in free if tax_of(moved[i] - step) == tax_of(moved[i])]
        for taker in free:
            gain = tax_of(moved[taker] + step) - tax_of(moved[taker])
            if not (0 < abs(gain) <= abs(gap) and moved[taker] == amounts[taker]):
                continue
            giver = next((i for i in givers if i != taker and moved[i] == amounts[i]), None)
            if giver is not None:
                moved[taker], moved[giver], gap = (
                    moved[taker] + step,
                    moved[giver] - step,
                    gap - gain,
                )
    return moved
