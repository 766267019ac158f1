"""Which amounts are net, tax and total: the reading that captions and arithmetic support best."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from alfred_extractor.doctypes.trade.sums.amount_index import Ledger, Term
from alfred_extractor.doctypes.trade.tables.line_maths import CENT
from alfred_shared.doctypes.trade.arithmetic import tax_at

ADDS_UP = 0.35
"""Net and tax, both printed, give the total."""
RATE_FITS = 0.1
ROWS_FIT = 0.2
PAYMENT_FITS = 0.25
"""What was handed over less the change, or what was paid plus what is due, gives the total."""
SAID_TWICE = 0.1
LARGEST = 0.12
UNRIVALLED = 0.05
ONLY_A_PART = -0.4
"""The amount is itself a term of a larger sum."""
CONTENDER = 0.6
UNNAMED_TAX = 0.45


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


def readings_of(ledger: Ledger) -> list[Reading]:
    """One for each amount that may be the total, the best first."""
    largest = (ledger.term(value, "gross") for value in sorted(ledger.by_value, key=abs)[-3:])
    unnamed = [term for term in largest if term and not term.weight]
    readings = [_read(gross, ledger) for gross in (*ledger.terms("gross"), *unnamed)]
    contenders = [reading for reading in readings if _contends(reading)]
    changes = [_against(reading, contenders, ledger) for reading in readings]
    for reading, change in zip(readings, changes, strict=True):
        reading.support += change
    return sorted(readings, key=lambda reading: -reading.rank)


def _contends(reading: Reading) -> bool:
    """A caption in an unknown language does no harm to a total that its parts prove."""
    proven = reading.net and reading.tax and reading.support >= ADDS_UP + RATE_FITS - 0.01
    return bool(reading.score >= CONTENDER if reading.gross.weight else proven)


def _read(gross: Term, ledger: Ledger) -> Reading:
    reading = max(_splits(gross, ledger), key=lambda r: r.rank, default=Reading(gross))
    value = gross.value
    fits = {value, reading.net.value if reading.net else value}
    if any(
        fit - extra in ledger.row_sums for fit in fits for extra in (Decimal(0), *ledger.extras)
    ):
        reading.support += ROWS_FIT
    changed = any(abs(value) + change in ledger.tendered for change in ledger.change)
    if changed or any(paid and abs(value) - paid in ledger.due for paid in ledger.paid):
        reading.support += PAYMENT_FITS
    elif sum(bool(a.weight("gross")) for a in ledger.by_value[value]) > 1:
        reading.support += SAID_TWICE
    if not reading.support and _stands_alone(gross, ledger):
        reading.support = UNRIVALLED
    if not value:
        reading.support = ONLY_A_PART
    return reading


def _stands_alone(gross: Term, ledger: Ledger) -> bool:
    """It is the largest amount of a text layer, and no tax may remain to be added."""
    if gross.parts[0].figure.span.scanned or any(tax.value for tax in ledger.taxes):
        return False
    return abs(gross.value) == max(map(abs, ledger.by_value))


def _splits(gross: Term, ledger: Ledger) -> Iterator[Reading]:
    """The ways in which this total parts into a net amount and tax."""
    for tax in (*ledger.taxes, *_taxes_by_rate(gross, ledger)):
        if abs(tax.value) * 2 > abs(gross.value):
            continue
        rest = gross.value - tax.value.copy_sign(gross.value)
        rated = any(
            abs(tax_at(rate, abs(rest)) - abs(tax.value)) <= 2 * CENT for rate in ledger.rates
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


def _taxes_by_rate(gross: Term, ledger: Ledger) -> Iterator[Term]:
    """Tax under a caption that is not known, recognised by a printed rate."""
    for rate in ledger.rates:
        share = tax_at(rate, gross.value, gross=True).quantize(CENT)
        for value in (share, share - CENT, share + CENT):
            term = ledger.term(value, "tax")
            if term and value and not term.parts[0].means:
                yield Term(value, UNNAMED_TAX, term.parts)


def _net(value: Decimal, ledger: Ledger) -> Term | None:
    """Printed, give or take a rounding; or a subtotal with its discounts and charges."""
    slips = (
        Decimal(0),
        *(sign * size for size in ledger.rounding for sign in (1, -1)),
        CENT,
        -CENT,
    )
    for slip in slips:
        printed = ledger.term(value + slip, "net")
        named = [net for net in ledger.nets if net.value == value + slip]
        if named or (printed and not slip):
            return max(named, key=lambda net: net.weight) if named else printed
    for subtotal in ledger.nets:
        if value - subtotal.value in ledger.extras:
            return Term(value, subtotal.weight, subtotal.parts)
    return None


def _against(reading: Reading, contenders: list[Reading], ledger: Ledger) -> float:
    """A total loses to a larger one that it is a part of, and to its own rounding."""
    value = reading.gross.value
    change = LARGEST * (abs(value) == max((abs(c.gross.value) for c in contenders), default=None))
    for other in (other for other in contenders if other.gross.value != value):
        step = abs(other.gross.value - value)
        rounded = step < 1 and step in ledger.rounding
        other_is_later = _last_said(other, ledger) > _last_said(reading, ledger)
        if rounded and not other_is_later:
            change = max(change, LARGEST, other.support - reading.support)
            reading.net, reading.tax = reading.net or other.net, reading.tax or other.tax
            reading.balanced |= other.balanced
        elif rounded or _is_part(reading, other, ledger, other_is_later):
            return ONLY_A_PART
    return change


def _last_said(reading: Reading, ledger: Ledger) -> tuple[int, int]:
    same = ledger.by_value[reading.gross.value]
    spans = (a.figure.span for a in same if a.weight("gross") or not reading.gross.weight)
    return max((span.row.index, span.start) for span in spans)


def _is_part(reading: Reading, other: Reading, ledger: Ledger, other_is_later: bool) -> bool:
    step = other.gross.value - reading.gross.value
    if other.balanced and other.net and other.net.value == reading.gross.value:
        return True
    if step > 0 and other.balanced and other.tax and reading.balanced and reading.tax:
        # One rate's line of a tax table, where the other lines make up the rest.
        rest = ledger.term(other.tax.value - reading.tax.value, "tax")
        if rest and rest.value and rest.weight and step in ledger.by_value:
            return True
    if abs(step) in ledger.paid and abs(other.gross.value) > abs(reading.gross.value):
        return abs(reading.gross.value) in ledger.due
    return other_is_later and step in ledger.extras and not reading.balanced
