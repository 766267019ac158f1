"""The amounts of a document by value and by kind."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from alfred_extractor.doctypes.trade.sums.amounts import MAX_RATE, Amount
from alfred_extractor.doctypes.trade.sums.captions import EXTRAS

MAX_CANDIDATES = 24
MAX_ADJUSTMENTS = 6


@dataclass(slots=True)
class PrintedSum:
    """A printed amount, or the sum of several, taken as one kind of amount."""

    value: Decimal
    parts: Sequence[Amount]
    named: bool = False
    """A caption names it as that kind."""
    allowed: bool = False
    """A caption names it, or leaves it possible."""

    @property
    def strength(self) -> int:
        return self.named + self.allowed


class AmountIndex:
    """`row_sums` are the sums that the items may have; `extras` those of discounts and charges."""

    def __init__(self, amounts: Sequence[Amount], row_sums: Collection[Decimal]) -> None:
        self.amounts, self.row_sums = amounts, row_sums
        self.by_value: dict[Decimal, list[Amount]] = {}
        self._values: dict[str, dict[Decimal, None]] = {}
        for amount in amounts:
            self.by_value.setdefault(amount.value, []).append(amount)
            for kind in (*amount.said.names, *amount.said.allows):
                self._values.setdefault(kind, {})[amount.value] = None
        self.rates = {a.rate.value for a in amounts if a.rate and 0 < a.rate.value <= MAX_RATE}
        self.summed_taxes = list(self._summed("tax"))
        self.taxes = [*self.of_kind("tax"), *self.summed_taxes]
        self.nets = [*self.of_kind("net"), *self._summed("net")]
        adjustments = [a for a in amounts if a.value and a.may_be(*EXTRAS)]
        self.extras = {sum(map(signed, some), Decimal(0)) for some in subsets(adjustments)}
        self.paid, self.due = self._sizes("paid"), self._sizes("due")
        self.tendered = self._sizes("tendered") | self.paid
        self.change, self.rounding = self._sizes("change"), self._sizes("rounding")
        self.withheld = self._sizes("withheld")

    def find(self, value: Decimal, kind: str) -> PrintedSum | None:
        """Return the printing of a value whose caption best fits the kind."""
        same = (
            PrintedSum(value, [amount], kind in amount.said.names, amount.may_be(kind))
            for amount in self.by_value.get(value, ())
        )
        return max(same, key=lambda each: each.strength, default=None)

    def of_kind(self, kind: str) -> list[PrintedSum]:
        """Return the values that may be of a kind, the named ones first."""
        found = filter(None, (self.find(value, kind) for value in self._values.get(kind, ())))
        return sorted(found, key=lambda each: -each.strength)[:MAX_CANDIDATES]

    def _sizes(self, kind: str) -> set[Decimal]:
        return {abs(each.value) for each in self.of_kind(kind)}

    def _summed(self, kind: str) -> Iterator[PrintedSum]:
        """Yield the sums over several rates, which may be printed nowhere."""
        parts = [a for a in self.amounts if a.may_be(kind) and a.value][-MAX_CANDIDATES:]
        named = [amount for amount in parts if kind in amount.said.names]
        rated = [amount for amount in (named if kind == "tax" else parts) if amount.rate]
        distinct = list({(a.value, a.rate and a.rate.value): a for a in rated}.values())
        loose = [amount for amount in parts if amount.rate]
        for some in (distinct, rated, *([named, loose] if kind == "tax" else [])):
            if len(some) > 1:
                total = sum((amount.value for amount in some), Decimal(0))
                printed, all_named = self.find(total, kind), all(a in named for a in some)
                yield PrintedSum(total, printed.parts if printed else some, all_named, True)


def signed(amount: Amount) -> Decimal:
    return -abs(amount.value) if amount.may_be("discount") else amount.value


def subsets(amounts: Sequence[Amount]) -> Iterator[tuple[Amount, ...]]:
    few = amounts[-MAX_ADJUSTMENTS:]
    return (some for size in range(1, len(few) + 1) for some in combinations(few, size))
