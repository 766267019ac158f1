"""Net, tax and total: the reading of the amounts that captions and arithmetic support best."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import combinations

from alfred_extractor.layout.amounts import MAX_RATE, Amount
from alfred_extractor.layout.evidence import CLEAR_LEAD, SURE, Guess
from alfred_extractor.layout.line_maths import CENT
from alfred_shared.values import plain_decimal

ADDS_UP = 0.35
"""Net and tax, both printed, give the total."""
RATE_FITS = 0.1
ROWS_FIT = 0.2
PAYMENT_FITS = 0.25
"""What was handed over less the change, or what was paid plus what is due, gives the total."""
SAID_TWICE = 0.1
LARGEST = 0.12
ONLY_A_PART = -0.4
"""The amount is itself a term of a larger sum."""
MAX_CANDIDATES = 24
MAX_ADJUSTMENTS = 6
_DISAGREE = "The net amount and the tax do not add up to the total."


@dataclass(slots=True)
class Term:
    """A printed amount, or the sum of several."""

    value: Decimal
    weight: float
    parts: Sequence[Amount]


@dataclass(slots=True)
class Reading:
    gross: Term
    net: Term | None = None
    tax: Term | None = None
    balanced: bool = False
    support: float = 0.0
    """Evidence for the total other than its caption."""

    @property
    def score(self) -> float:
        return self.gross.weight + self.support

    @property
    def rank(self) -> float:
        return self.score + 0.1 * sum(term.weight for term in (self.net, self.tax) if term)


@dataclass(slots=True)
class Totals:
    guesses: dict[str, Guess] = field(default_factory=dict)
    sums: list[Decimal] = field(default_factory=list)
    """What the items may add up to, the net amount first."""


class _Ledger:
    def __init__(self, amounts: Sequence[Amount], row_sums: Collection[Decimal]) -> None:
        self.amounts, self.row_sums = amounts, row_sums
        self.by_value: dict[Decimal, list[Amount]] = {}
        for amount in amounts:
            self.by_value.setdefault(amount.value, []).append(amount)
        self.rates = {a.rate.value for a in amounts if a.rate and 0 < a.rate.value <= MAX_RATE}
        self.taxes = self._taxes()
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

    def _taxes(self) -> list[Term]:
        return [*self.terms("tax"), *self._summed("tax")]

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


def read_totals(amounts: Sequence[Amount], row_sums: Collection[Decimal]) -> Totals:
    """`row_sums` are the sums that the items may have."""
    ledger = _Ledger(amounts, row_sums)
    largest = sorted(ledger.by_value, key=abs)[-3:]
    unnamed = [t for value in largest if (t := ledger.term(value, "gross")) and not t.weight]
    readings = [_read(gross, ledger) for gross in (*ledger.terms("gross"), *unnamed)]
    _compare(readings, ledger)
    readings.sort(key=lambda reading: -reading.rank)
    if not readings:
        return Totals()
    best = readings[0]
    rival = next((r for r in readings[1:] if abs(r.gross.value) != abs(best.gross.value)), None)
    doubt = None
    if rival and best.score - rival.score < CLEAR_LEAD:
        doubt = "Another amount may be the total."
    if not best.balanced:
        doubt = _unbalanced(best, ledger) or doubt
    return _totals(best, ledger, doubt)


def _read(gross: Term, ledger: _Ledger) -> Reading:
    reading = max(_splits(gross, ledger), key=lambda r: r.rank, default=Reading(gross))
    value = gross.value
    fits = {value, reading.net.value if reading.net else value}
    if any(fit - extra in ledger.row_sums for fit in fits for extra in (0, *ledger.extras)):
        reading.support += ROWS_FIT
    changed = any(abs(value) + change in ledger.tendered for change in ledger.change)
    if changed or any(paid and abs(value) - paid in ledger.due for paid in ledger.paid):
        reading.support += PAYMENT_FITS
    elif sum(bool(a.weight("gross")) for a in ledger.by_value[value]) > 1:
        reading.support += SAID_TWICE
    if not value:
        reading.support = ONLY_A_PART
    return reading


def _splits(gross: Term, ledger: _Ledger) -> Iterator[Reading]:
    """The ways in which this total parts into a net amount and tax."""
    for tax in (*ledger.taxes, *_taxes_by_rate(gross, ledger)):
        if abs(tax.value) * 2 > abs(gross.value):
            continue
        rest = gross.value - tax.value.copy_sign(gross.value)
        rated = any(
            abs(abs(rest) * rate / 100 - abs(tax.value)) <= 2 * CENT for rate in ledger.rates
        )
        net = _net(rest, ledger)
        if net and (tax.value or net.weight):
            support = ADDS_UP + RATE_FITS * rated if tax.value else ADDS_UP / 2
            yield Reading(gross, net, tax, True, support)
        elif rated and tax.value:
            yield Reading(gross, None, tax, True, ADDS_UP / 2 + RATE_FITS)
    if not any(tax.value and tax.weight > 0.5 for tax in ledger.taxes):
        net = _net(gross.value, ledger)
        if net and net.weight >= 0.5 and net.parts[0] is not gross.parts[0]:
            yield Reading(gross, net, None, True, ADDS_UP / 2)


def _taxes_by_rate(gross: Term, ledger: _Ledger) -> Iterator[Term]:
    """Tax under a caption that is not known, recognised by a printed rate."""
    for rate in ledger.rates:
        share = (gross.value * rate / (100 + rate)).quantize(CENT)
        for value in (share, share - CENT, share + CENT):
            term = ledger.term(value, "tax")
            if term and value and not term.parts[0].means:
                yield Term(value, 0.45, term.parts)


def _net(value: Decimal, ledger: _Ledger) -> Term | None:
    slips = (0, *(sign * size for size in ledger.rounding for sign in (1, -1)), CENT, -CENT)
    for slip in slips:
        printed = ledger.term(value + slip, "net")
        named = [net for net in ledger.nets if net.value == value + slip]
        if named or (printed and not slip):
            return max(named, key=lambda net: net.weight) if named else printed
    for subtotal in ledger.nets:
        if value - subtotal.value in ledger.extras:
            return Term(value, subtotal.weight, subtotal.parts)
    return None


def _compare(readings: list[Reading], ledger: _Ledger) -> None:
    """A total loses to a larger one that it is a part of, and to its own rounding."""
    whole = [reading for reading in readings if reading.score >= 0.6 and reading.gross.weight]
    top = max((abs(reading.gross.value) for reading in whole), default=None)
    place = {id(amount): index for index, amount in enumerate(ledger.amounts)}

    def last_said(reading: Reading) -> int:
        same = ledger.by_value[reading.gross.value]
        return max(place[id(a)] for a in same if a.weight("gross") or not reading.gross.weight)

    changes = []
    for reading in readings:
        value = reading.gross.value
        change = LARGEST * (abs(value) == top)
        for other in whole:
            step = other.gross.value - value
            if not step:
                continue
            rounded = abs(step) in ledger.rounding and abs(step) < 1
            if rounded and last_said(other) < last_said(reading):
                change = max(change, LARGEST, other.support - reading.support)
                reading.net, reading.tax = reading.net or other.net, reading.tax or other.tax
                reading.balanced |= other.balanced
            elif rounded or _is_part(reading, other, ledger, last_said(other) > last_said(reading)):
                change = ONLY_A_PART
                break
        changes.append(change)
    for reading, change in zip(readings, changes, strict=True):
        reading.support += change


def _is_part(reading: Reading, other: Reading, ledger: _Ledger, other_is_later: bool) -> bool:
    step = other.gross.value - reading.gross.value
    if other.balanced and other.net and other.net.value == reading.gross.value:
        return True
    if abs(step) in ledger.paid and abs(other.gross.value) > abs(reading.gross.value):
        return abs(reading.gross.value) in ledger.due
    return other_is_later and step in ledger.extras and not reading.balanced


def _unbalanced(reading: Reading, ledger: _Ledger) -> str | None:
    """Falls back on the captions alone, and says so if the amounts contradict each other."""
    net = max(ledger.terms("net"), key=lambda term: term.weight, default=None)
    taxes = [tax for tax in ledger.taxes if 2 * abs(tax.value) < abs(reading.gross.value)]
    tax = max(taxes, key=lambda term: term.weight, default=None)
    reading.net = net if net and net.weight >= 0.6 else None
    reading.tax = tax if tax and tax.weight >= 0.6 else None
    if reading.net and reading.tax and reading.net.value != reading.gross.value:
        return _DISAGREE
    if reading.net and abs(reading.net.value) > abs(reading.gross.value):
        return "The net amount is larger than the total."
    return None


def _totals(best: Reading, ledger: _Ledger, doubt: str | None) -> Totals:
    totals = Totals()
    _settle_marks(best)
    if best.net and best.tax and best.gross.parts[0].figure.span.row.page.ocr:
        slip = abs(abs(best.gross.value) - abs(best.net.value) - abs(best.tax.value))
        doubt = doubt or (_DISAGREE if slip and slip not in ledger.rounding and slip < 1 else None)
    checked = best.balanced or best.support >= ROWS_FIT
    totals.guesses["total_amount"] = _guess(best.gross, best.score, doubt, checked)
    for name, term in (("net_amount", best.net), ("tax_amount", best.tax)):
        if term:
            score = (
                max(term.weight + ADDS_UP, min(best.score, SURE))
                if best.balanced
                else min(term.weight + 0.05, SURE if _is_only_term(best, ledger) else SURE - 0.05)
            )
            totals.guesses[name] = _guess(term, score, doubt, best.balanced)
    for name, kind in (
        ("amount_due", "due"),
        ("amount_paid", "paid"),
        ("discount", "discount"),
        ("shipping", "charge"),
    ):
        if found := ledger.terms(kind):
            several = "Several amounts carry this caption." if len(found) > 1 else None
            totals.guesses[name] = _guess(found[-1], SURE, several, False)
    if rate := _only_rate(best, ledger):
        totals.guesses["tax_rate"] = rate
    rest = [best.gross.value - best.tax.value] if best.tax else []
    totals.sums = [*([best.net.value] if best.net else []), *rest, best.gross.value]
    return totals


def _is_only_term(best: Reading, ledger: _Ledger) -> bool:
    """One tax and no net amount are printed, so there is nothing to check and nothing to mistake."""
    scanned = best.gross.parts[0].figure.span.row.page.ocr
    return best.net is None and len(ledger.taxes) == 1 and best.score >= SURE and not scanned


def _settle_marks(best: Reading) -> None:
    """`1,000 + 100 = 1,100` holds only if the commas part thousands."""
    figures = [a.figure for term in (best.gross, best.net, best.tax) if term for a in term.parts]
    if (
        best.balanced
        and best.tax
        and best.net
        and any(f.value and f.other is None for f in figures)
    ):
        for figure in figures:
            figure.other = None


def _only_rate(best: Reading, ledger: _Ledger) -> Guess | None:
    if not best.tax:
        return None
    base = abs(best.gross.value) - abs(best.tax.value)
    for amount in ledger.amounts:
        rate = amount.rate
        if (
            rate
            and abs(base * rate.value / 100 - abs(best.tax.value)) <= 3 * CENT
            and rate.value <= MAX_RATE
        ):
            return Guess(
                f"{rate.value.normalize():f}", min(best.score, 0.95), [rate.span], verified=True
            )
    return None


def _guess(term: Term, score: float, doubt: str | None, verified: bool) -> Guess:
    doubt = doubt or next((a.figure.doubt for a in term.parts if a.figure.doubt), None)
    spans = [amount.figure.span for amount in term.parts]
    return Guess(plain_decimal(term.value), score, spans, doubt, verified)
