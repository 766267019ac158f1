"""The amounts of a document by value and by kind."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from alfred_extractor.doctypes.trade.sums.amounts import MAX_RATE, Amount

MAX_CANDIDATES = 24
MAX_ADJUSTMENTS = 6


@dataclass(slots=True)
class Term:
    """A printed amount, or the sum of several."""

    value: Decimal
    weight: float
    parts: Sequence[Amount]


class Ledger:
    """`row_sums` are the sums that the items may have; `extras` those of discounts and charges."""

    def __init__(self, amounts: Sequence[Amount], row_sums: Collection[Decimal]) -> None:
        self.amounts, self.row_sums = amounts, row_sums
        self.by_value: dict[Decimal, list[Amount]] = {}
        for amount in amounts:
            self.by_value.setdefault(amount.value, []).append(amount)
        self.rates = {a.rate.value for a in amounts if a.rate and 0 < a.rate.value <= MAX_RATE}
        self.taxes = [*self.terms("tax"), *self._summed("tax")]
        self.nets = [*self.terms("net"), *self._summed("net")]
        self.extras = {sum(map(signed, some), Decimal(0)) for some in subsets(self.adjustments)}
        self.paid, self.due = self.sizes("paid"), self.sizes("due")
        self.tendered = self.sizes("tendered") | self.paid
        self.change, self.rounding = self.sizes("change"), self.sizes("rounding")

    @property
    def adjustments(self) -> list[Amount]:
        return [a for a in self.amounts if a.value and (a.weight("discount") or a.weight("charge"))]

    def term(self, value: Decimal, kind: str) -> Term | None:
        same = self.by_value.get(value)
        best = max(same, key=lambda amount: amount.weight(kind)) if same else None
        return Term(value, best.weight(kind), [best]) if best else None

    def terms(self, kind: str) -> list[Term]:
        found = (self.term(value, kind) for value in self.by_value)
        return sorted((t for t in found if t and t.weight), key=lambda t: -t.weight)[
            :MAX_CANDIDATES
        ]

    def sizes(self, kind: str) -> set[Decimal]:
        return {abs(term.value) for term in self.terms(kind)}

    def _summed(self, kind: str) -> Iterator[Term]:
        """With several rates, the sum may be printed nowhere."""
        parts = [a for a in self.amounts if a.weight(kind) >= 0.4 and a.value][-MAX_CANDIDATES:]
        rated = [amount for amount in parts if amount.rate]
        distinct = list({(a.value, a.rate and a.rate.value): a for a in rated}.values())
        for some in (distinct, rated, parts if kind == "tax" else []):
            total = sum((amount.value for amount in some), Decimal(0))
            if len(some) > 1:
                printed = self.term(total, kind)
                weight = min(amount.weight(kind) for amount in some) - 0.05
                yield Term(total, weight, printed.parts if printed else some)


def signed(amount: Amount) -> Decimal:
    return -abs(amount.value) if amount.weight("discount") else amount.value


def subsets(amounts: Sequence[Amount]) -> Iterator[tuple[Amount, ...]]:
    few = amounts[-MAX_ADJUSTMENTS:]
    return (some for size in range(1, len(few) + 1) for some in combinations(few, size))
