"""Net amount, tax, total and the amounts around them, with the vetoes on them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from alfred_extractor.doctypes.trade.sums.amount_index import AmountIndex, PrintedSum, subsets
from alfred_extractor.doctypes.trade.sums.amounts import MAX_RATE, Amount
from alfred_extractor.doctypes.trade.sums.balancing import (
    PROOFS,
    Breakdown,
    breakdowns,
    exceeds_rates,
)
from alfred_extractor.doctypes.trade.sums.captions import EARLIER
from alfred_extractor.doctypes.trade.tables.line_maths import CENT
from alfred_extractor.layout.labels import Position
from alfred_extractor.layout.scoring import Guess, choose, present
from alfred_shared.doctypes.trade.arithmetic import tax_at
from alfred_shared.values import plain_decimal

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
    guesses: dict[str, Guess | None] = field(default_factory=dict)
    sums: list[Decimal] = field(default_factory=list)
    """What the items may add up to, the net amount first."""


def read_totals(amounts: Sequence[Amount], row_sums: Collection[Decimal]) -> Totals:
    """Return the document's sums. `row_sums` are the sums that its items may have."""
    index = AmountIndex(amounts, row_sums)
    options = {plain_decimal(each.gross.value): each for each in breakdowns(index)}
    for each in options.values():
        _settle_marks(each)
    total = choose("total_amount", (_total(each, index) for each in options.values()))
    if total is None:
        return Totals()
    best = options[total.value]
    if not best.balanced:
        _go_by_captions(best, index)
    doubt = _contradiction(best, index) or _late_charge(best, options.values(), index)
    guesses: dict[str, Guess | None] = {"total_amount": total}
    for name, part in (("net_amount", best.net), ("tax_amount", best.tax)):
        if part:
            guess = _guess(part, _part_features(part, best, index), doubt, best.balanced)
            guesses[name] = chosen = choose(name, [guess])
            if chosen and total.has_rival:  # It is a part of this total, and of no other.
                chosen.probability = min(chosen.probability, total.probability)
    if (tax := guesses.get("tax_amount")) and not tax.doubt and _has_rival_taxes(best, index):
        tax.doubt = "The document names several taxes, and no sum shows which of them count."
    total.doubt = (
        doubt or total.doubt or (_unproven(total, best, index) if _scanned(best) else None)
    )
    guesses["tax_rate"] = _only_rate(best, index, doubt, total.probability)
    for name, kind in _BY_CAPTION.items():
        found = index.of_kind(kind)
        named = [each for each in found if each.named] or found
        captioned = (_guess(each, [Position.RIGHT]) for each in reversed(named))
        guesses[name] = choose("labelled", captioned, name)
    sums = [best.net.value] if best.net else []
    sums += [best.gross.value - best.tax.value] if best.tax else []
    return Totals(guesses, [*sums, best.gross.value])


def _total(total: Breakdown, index: AmountIndex) -> Guess:
    same = index.by_value[total.gross.value]
    captions = {a.said.name for a in same if a.may_be("gross")} or {same[0].said.name}
    if size := -total.gross.value:
        # A payment of the whole amount is often printed with a minus.
        captions |= {"paid" for amount in index.by_value.get(size, ()) if amount.may_be("paid")}
    features = [*total.sums, *(f"caption_{name}" for name in sorted(captions))]
    features += present(
        due_with_earlier=captions == {"due"}
        and any(a.value and a.said is EARLIER for a in index.amounts),
        due_before_total=captions == {"due"}
        and any(a.said.name == "total" for a in index.amounts[index.amounts.index(same[-1]) :]),
        printed_twice=len(same) > 1,
        bold=any(amount.figure.span.words[0].bold for amount in same),
        whole=not total.gross.parts[0].figure.is_money,
    )
    checked = total.balanced or not {"rows_fit", "payment_fits"}.isdisjoint(total.sums)
    return _guess(total.gross, features, verified=checked)


def _part_features(part: PrintedSum, best: Breakdown, index: AmountIndex) -> list[str]:
    return [f for f in best.sums if f in PROOFS] + present(
        named=part.named,
        exceeds_rates="rate_fits" not in best.sums and exceeds_rates(best, index),
        only_tax=best.net is None and len(index.taxes) == 1,
    )


def _go_by_captions(total: Breakdown, index: AmountIndex) -> None:
    """Set the net amount and tax of a total that no sum confirms."""
    gross = total.gross.value
    taxes = [tax for tax in index.taxes if tax.named and 2 * abs(tax.value) < abs(gross)]
    total.tax = max(taxes, key=lambda tax: tax.parts[0].said.name == "tax_summed", default=None)
    # A subtotal that leads to the total without the tax includes it, or lacks a charge.
    steps = index.extras | ({Decimal(0)} if total.tax and total.tax.value else set())
    nets = [n for n in index.of_kind("net") if n.named and gross - n.value not in steps]
    total.net = min(nets, key=lambda net: net.parts[0].said.name == "subtotal", default=None)


def _has_rival_taxes(best: Breakdown, index: AmountIndex) -> bool:
    if best.balanced or not best.tax or best.tax.parts[0].said.name == "tax_summed":
        return False
    size = abs(best.gross.value)
    return sum(t.named and 0 < 2 * abs(t.value) < size for t in index.of_kind("tax")) > 1


def _contradiction(best: Breakdown, index: AmountIndex) -> str | None:
    gross = abs(best.gross.value)
    if best.net and best.tax:
        slip = abs(gross - abs(best.net.value) - abs(best.tax.value))
        # Programs round a cent astray, but on a scan that cent may as well be a misread digit.
        forgiven = slip in index.rounding | index.withheld or (best.balanced and not _scanned(best))
        return _DISAGREE if slip and not forgiven else None
    if best.net and not best.balanced and abs(best.net.value) > gross:
        return "The net amount is larger than the total."
    return None


def _late_charge(best: Breakdown, every: Iterable[Breakdown], index: AmountIndex) -> str | None:
    """Return the veto on a total that adds a fee to the amount named as the invoice's own."""
    outlays = [amount for amount in index.amounts if amount.value and amount.may_be("outlay")]
    passed_on = {sum(amount.value for amount in some) for some in subsets(outlays)}
    for other in every:
        step = best.gross.value - other.gross.value
        is_closed = other.gross.parts[0].said.name in ("grand", "due") and "adds_up" in other.sums
        has_same_tax = other.tax and best.tax and other.tax.value == best.tax.value
        if is_closed and has_same_tax and step > 0 and step in index.extras - passed_on:
            return "A charge follows the invoice's own total, and may not belong to it."
    return None


def _unproven(total: Guess, best: Breakdown, index: AmountIndex) -> str | None:
    """Return the veto on a scanned total: OCR may misread a digit or miss a line."""
    value = best.gross.value
    totals = (each.value for each in index.of_kind("gross") if each.named)
    if any(0 < abs(other - value) < CLOSE_TOTALS for other in totals):
        return "Two totals differ by a few cents, through rounding or a misread digit."
    repeated = len(index.by_value[value]) > 1
    return None if total.verified or repeated else "No sum on the scan confirms the total."


def _scanned(total: Breakdown) -> bool:
    return total.gross.parts[0].figure.span.scanned


def _settle_marks(total: Breakdown) -> None:
    """Settle ambiguous figures by their sum: `1,000 + 100 = 1,100` proves thousands."""
    if total.tax and total.net:
        figures = [a.figure for each in (total.gross, total.net, total.tax) for a in each.parts]
        if any(figure.value and figure.other is None for figure in figures):
            for figure in figures:
                figure.other = None


def _only_rate(
    best: Breakdown, index: AmountIndex, doubt: str | None, probability: float
) -> Guess | None:
    """Return the printed rate that accounts for all of the tax."""
    if not best.tax:
        return None
    tax = abs(best.tax.value)
    base = abs(best.gross.value) - tax
    for rate in (amount.rate for amount in index.amounts if amount.rate):
        if rate.value <= MAX_RATE and abs(tax_at(rate.value, base) - tax) <= 3 * CENT:
            text = f"{rate.value.normalize():f}"
            return Guess(text, (), [rate.span], doubt, verified=True, probability=probability)
    return None


def _guess(
    amount: PrintedSum, features: Sequence[str], doubt: str | None = None, verified: bool = False
) -> Guess:
    doubt = doubt or next((a.figure.doubt for a in amount.parts if a.figure.doubt), None)
    spans = [part.figure.span for part in amount.parts]
    return Guess(plain_decimal(amount.value), features, spans, doubt, verified)
