"""Net amount, tax, total and the amounts around them, with what leaves them in doubt."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from alfred_extractor.doctypes.trade.sums.amount_index import Ledger, Term
from alfred_extractor.doctypes.trade.sums.amounts import MAX_RATE, Amount
from alfred_extractor.doctypes.trade.sums.balancing import ADDS_UP, ROWS_FIT, Reading, readings_of
from alfred_extractor.doctypes.trade.sums.captions import summing_share
from alfred_extractor.doctypes.trade.tables.line_maths import CENT
from alfred_extractor.layout.scoring import CLEAR_LEAD, SURE, Guess
from alfred_shared.doctypes.trade.arithmetic import tax_at
from alfred_shared.values import plain_decimal

NAMED = 0.6
"""A caption of this weight names its amount even where no sum confirms it."""
UNCONFIRMED = 0.75
CLOSE_TOTALS = Decimal("0.10")
_DISAGREE = "The net amount and the tax do not add up to the total."
_BY_CAPTION = {
    "amount_due": "due",
    "amount_paid": "paid",
    "discount": "discount",
    "shipping": "charge",
}


@dataclass(slots=True)
class Totals:
    guesses: dict[str, Guess] = field(default_factory=dict)
    sums: list[Decimal] = field(default_factory=list)
    """What the items may add up to, the net amount first."""


def read_totals(amounts: Sequence[Amount], row_sums: Collection[Decimal]) -> Totals:
    """`row_sums` are the sums that the items may have."""
    ledger = Ledger(amounts, row_sums)
    readings = readings_of(ledger)
    if not readings:
        return Totals()
    best = readings[0]
    if best.balanced:
        _settle_marks(best)
    else:
        _go_by_captions(best, ledger)
    doubt = _contradiction(best, ledger) or _rival(readings)
    checked = best.balanced or best.support >= ROWS_FIT
    unsure = doubt or (_unproven(best, ledger, checked) if _is_scanned(best) else None)
    guesses = {"total_amount": _guess(best.gross, best.score, unsure, checked)}
    for name, term in (("net_amount", best.net), ("tax_amount", best.tax)):
        if term:
            guesses[name] = _guess(term, _part_score(term, best, ledger), doubt, best.balanced)
    if rate := _only_rate(best, ledger, doubt):
        guesses["tax_rate"] = rate
    sums = [best.net.value] if best.net else []
    sums += [best.gross.value - best.tax.value] if best.tax else []
    return Totals(guesses | _captioned(ledger), [*sums, best.gross.value])


def _go_by_captions(reading: Reading, ledger: Ledger) -> None:
    gross = reading.gross.value
    taxes = (tax for tax in ledger.taxes if tax.weight >= NAMED and 2 * abs(tax.value) < abs(gross))
    reading.tax = max(taxes, key=lambda term: term.weight, default=None)
    # Where tax is due, a subtotal as large as the total includes it.
    nets = (
        n
        for n in ledger.terms("net")
        if n.value != gross or not (reading.tax and reading.tax.value)
    )
    reading.net = next((net for net in nets if net.weight >= NAMED), None)


def _contradiction(best: Reading, ledger: Ledger) -> str | None:
    gross = abs(best.gross.value)
    if best.net and best.tax:
        slip = abs(gross - abs(best.net.value) - abs(best.tax.value))
        # Programs round a cent astray, but on a scan that cent may as well be a misread digit.
        forgiven = slip in ledger.rounding or (best.balanced and not _is_scanned(best))
        return _DISAGREE if slip and not forgiven else None
    if best.net and not best.balanced and abs(best.net.value) > gross:
        return "The net amount is larger than the total."
    return None


def _rival(readings: Sequence[Reading]) -> str | None:
    best = readings[0]
    rival = next((r for r in readings if abs(r.gross.value) != abs(best.gross.value)), None)
    close = rival is not None and best.score - rival.score < CLEAR_LEAD
    return "Another amount may be the total." if close else None


def _unproven(best: Reading, ledger: Ledger, checked: bool) -> str | None:
    """OCR may misread a digit or miss a line, so a scanned total needs more than its caption."""
    value = best.gross.value
    totals = (term.value for term in ledger.terms("gross") if term.weight >= NAMED)
    if any(0 < abs(other - value) < CLOSE_TOTALS for other in totals):
        return "Two totals differ by a few cents, through rounding or a misread digit."
    repeated = len(ledger.by_value[value]) > 1
    return None if checked or repeated else "No sum on the scan confirms the total."


def _is_scanned(reading: Reading) -> bool:
    return reading.gross.parts[0].figure.span.scanned


def _part_score(term: Term, best: Reading, ledger: Ledger) -> float:
    if best.balanced:
        return max(term.weight + ADDS_UP, min(best.score, SURE))
    # With one tax and no net amount printed, there is nothing to check and nothing to mistake.
    alone = best.net is None and len(ledger.taxes) == 1 and term.weight >= UNCONFIRMED
    caption = term.parts[0].caption
    alone = alone and caption is not None and summing_share(caption.folded) > 0.5
    return (
        SURE
        if alone and best.score >= SURE and not _is_scanned(best)
        else min(term.weight, UNCONFIRMED)
    )


def _settle_marks(best: Reading) -> None:
    """`1,000 + 100 = 1,100` holds only if the commas part thousands."""
    figures = [a.figure for term in (best.gross, best.net, best.tax) if term for a in term.parts]
    if best.tax and best.net and any(f.value and f.other is None for f in figures):
        for figure in figures:
            figure.other = None


def _only_rate(best: Reading, ledger: Ledger, doubt: str | None) -> Guess | None:
    """The printed rate that accounts for all of the tax."""
    if not best.tax:
        return None
    tax = abs(best.tax.value)
    base = abs(best.gross.value) - tax
    for rate in (amount.rate for amount in ledger.amounts if amount.rate):
        if rate.value <= MAX_RATE and abs(tax_at(rate.value, base) - tax) <= 3 * CENT:
            return Guess(f"{rate.value.normalize():f}", best.score, [rate.span], doubt, True)
    return None


def _captioned(ledger: Ledger) -> dict[str, Guess]:
    guesses = {}
    for name, kind in _BY_CAPTION.items():
        if found := ledger.terms(kind):
            several = "Several amounts carry this caption." if len(found) > 1 else None
            guesses[name] = _guess(found[-1], SURE, several, False)
    return guesses


def _guess(term: Term, score: float, doubt: str | None, verified: bool) -> Guess:
    doubt = doubt or next((a.figure.doubt for a in term.parts if a.figure.doubt), None)
    spans = [amount.figure.span for amount in term.parts]
    return Guess(plain_decimal(term.value), score, spans, doubt, verified)
