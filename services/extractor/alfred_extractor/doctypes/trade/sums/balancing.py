"""The amounts that may be the total, each with the arithmetic that speaks for and against it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from alfred_extractor.doctypes.trade.sums.amount_index import AmountIndex, PrintedSum
from alfred_extractor.doctypes.trade.sums.captions import summing_share
from alfred_extractor.doctypes.trade.tables.line_maths import CENT
from alfred_extractor.layout.scoring import present
from alfred_shared.doctypes.trade.arithmetic import HUNDRED, tax_at

PROOFS = frozenset({"adds_up", "rate_fits", "untaxed", "rows_and_tax"})


@dataclass(slots=True)
class Breakdown:
    """A total, and the net amount and tax into which it parts."""

    gross: PrintedSum
    net: PrintedSum | None = None
    tax: PrintedSum | None = None
    sums: list[str] = field(default_factory=list)
    """The features that arithmetic gives it."""

    @property
    def balanced(self) -> bool:
        return not PROOFS.isdisjoint(self.sums)

    @property
    def contends(self) -> bool:
        """Whether its caption and its sums are enough to make other totals its parts."""
        if self.gross.allowed:
            return self.gross.named or bool({"adds_up", "payment_fits", "untaxed"} & {*self.sums})
        return {"adds_up", "rate_fits"} <= set(self.sums)


def breakdowns(index: AmountIndex) -> list[Breakdown]:
    """Return one for each amount that a caption allows as the total, and for the largest."""
    largest = (index.find(value, "gross") for value in sorted(index.by_value, key=abs)[-3:])
    unnamed = [each for each in largest if each and not each.allowed]
    found = [_break_down(gross, index) for gross in (*index.of_kind("gross"), *unnamed)]
    contenders = [each for each in found if each.contends]
    related = [_compare(each, contenders, index) for each in found]
    for each, features in zip(found, related, strict=True):
        each.sums += features
    return found


def _break_down(gross: PrintedSum, index: AmountIndex) -> Breakdown:
    def merit(each: Breakdown) -> tuple[bool, bool, bool, int]:
        # Among many amounts, some add up by chance, so a sum that is printed itself counts more.
        captions = sum(p.strength + (len(p.parts) == 1) for p in (each.net, each.tax) if p)
        fits = "rate_fits" in each.sums
        return fits or not exceeds_rates(each, index), "adds_up" in each.sums, fits, captions

    best = max(_splits(gross, index), key=merit, default=Breakdown(gross))
    value, size = gross.value, abs(gross.value)
    bases = {value, best.net.value if best.net else value}
    before = (amount for extra in index.extras for amount in index.by_value.get(value - extra, ()))
    taxes = () if best.balanced else (tax for tax in index.taxes if tax.value and tax.named)
    unexplained = [tax.parts[0].figure.span.row.index for tax in taxes]
    best.sums += present(
        rows_fit=any(b - e in index.row_sums for b in bases for e in (Decimal(0), *index.extras)),
        payment_fits=any(size + change in index.tendered for change in index.change)
        or any(paid and size - paid in index.due for paid in index.paid),
        tax_unexplained=unexplained,
        tax_follows=unexplained and _last_printed(best, index)[0] < min(unexplained),
        after_extras=gross.allowed and any(amount.may_be("net", "gross") for amount in before),
        zero=not value,
        no_other_sum=gross.allowed
        and size == max(map(abs, index.by_value))
        and not (index.taxes or any(each.named for each in index.of_kind("gross"))),
    )
    return best


def _splits(gross: PrintedSum, index: AmountIndex) -> Iterator[Breakdown]:
    """Yield the ways in which this total parts into a net amount and tax."""
    for tax in (*index.taxes, *_taxes_by_rate(gross, index)):
        if abs(tax.value) * 2 > abs(gross.value):
            continue
        # Brackets round a tax may be an aside's. Where the sums hold, it has the total's sign.
        tax = replace(tax, value=tax.value.copy_sign(gross.value)) if tax.value else tax
        rest = gross.value - tax.value
        net = _net(rest, index)
        if not tax.value:
            if net and net.allowed:
                yield Breakdown(gross, net, tax, ["untaxed"])
            continue
        fits = rate_fits(net.value if net and index.withheld else rest, tax.value, index)
        fits = fits or _rates_fit(gross.value, tax)
        if tax.named and not fits and (base := _base_before_extras(rest, tax.value, index)):
            net, fits = net or base, True
        by_rows = not net and tax.named and rest in index.row_sums
        if sums := present(adds_up=net, rate_fits=fits, rows_and_tax=by_rows):
            yield Breakdown(gross, net, tax, sums)
    if not any(tax.value and tax.named for tax in index.taxes):
        net = _net(gross.value, index)
        if net and net.named and net.parts[0] is not gross.parts[0]:
            yield Breakdown(gross, net, None, ["untaxed"])
        for subtotal in index.nets:
            discount = gross.value - subtotal.value
            if subtotal.named and discount < 0 < gross.value and discount in index.extras:
                yield Breakdown(gross, replace(subtotal, value=gross.value), None, ["untaxed"])


def rate_fits(net: Decimal, tax: Decimal, index: AmountIndex) -> bool:
    return any(abs(tax_at(rate, abs(net)) - abs(tax)) <= 2 * CENT for rate in index.rates)


def _rates_fit(gross: Decimal, tax: PrintedSum) -> bool:
    """Return whether the taxes at several rates, with the bases that they imply, make the total."""
    rated = [(a.value, 1 + HUNDRED / a.rate.value) for a in tax.parts if a.rate and a.rate.value]
    implied = sum(abs(value) * factor for value, factor in rated)
    slack = CENT / 2 * sum(factor for _, factor in rated)
    return len(rated) == len(tax.parts) > 1 and abs(implied - abs(gross)) <= slack


def _base_before_extras(net: Decimal, tax: Decimal, index: AmountIndex) -> PrintedSum | None:
    """Return the net amount, if it is a printed base of this tax plus extras that bear none."""
    for extra in (extra for extra in index.extras if extra > 0):
        base = index.find(net - extra, "net")
        if base and rate_fits(base.value, tax, index):
            return replace(base, value=net)
    return None


def exceeds_rates(total: Breakdown, index: AmountIndex) -> bool:
    """Return whether its tax is more than all the printed rates of tax together can give."""
    rated = [(a.rate, a) for a in index.amounts if a.rate and a.rate.value and a.may_be("tax")]
    if not (rated and total.tax):
        return False
    unrated = (a for a in index.amounts if a.said.name == "tax" and not a.rate)
    size = abs(total.tax.value)
    if any(
        0 < a.value < size and a.caption and summing_share(a.caption.folded) == 1 for a in unrated
    ):
        return False
    # Two taxes may be levied on one base, even at the same rate.
    stacked = {rate.span.row: rate.value for rate, a in rated if "tax" in a.said.names}
    highest = max(sum(stacked.values(), Decimal(0)), *(rate.value for rate, _ in rated))
    bases = (total.gross.value - total.tax.value, *(n.value for n in index.nets if n.named))
    return size > tax_at(highest + 1, max(map(abs, bases))) + 2 * CENT


def _taxes_by_rate(gross: PrintedSum, index: AmountIndex) -> Iterator[PrintedSum]:
    """Yield the amounts under an unknown caption that are the tax at a printed rate."""
    for rate in index.rates:
        share = tax_at(rate, gross.value, gross=True).quantize(CENT)
        for value in (share, share - CENT, share + CENT):
            tax = index.find(value, "tax")
            if tax and value and not tax.parts[0].is_known:
                yield tax


def _net(value: Decimal, index: AmountIndex) -> PrintedSum | None:
    """Return the value as printed, give or take a rounding, or as a subtotal with its extras."""
    roundings = (sign * size for size in index.rounding for sign in (1, -1))
    for slip in (Decimal(0), *roundings, *index.withheld, CENT, -CENT):
        if captioned := [net for net in index.nets if net.value == value + slip]:
            return max(captioned, key=lambda net: net.strength)
        if not slip and (printed := index.find(value, "net")):
            return printed
    for subtotal in index.nets:
        if value - subtotal.value in index.extras:
            return PrintedSum(value, subtotal.parts, subtotal.named, subtotal.allowed)
    return None


def _compare(own: Breakdown, contenders: list[Breakdown], index: AmountIndex) -> list[str]:
    """Return a total's features beside the others. A rounded one takes the exact one's sums."""
    value = own.gross.value
    others = [other for other in contenders if other.gross.value != value]
    features = present(
        largest=own.contends and all(abs(value) >= abs(o.gross.value) for o in others),
        largest_of_all=abs(value) == max(map(abs, index.by_value)),
    )
    for other in others:
        step = abs(other.gross.value - value)
        rounded = step < 1 and step in index.rounding
        other_is_later = _last_printed(other, index) > _last_printed(own, index)
        if rounded and not other_is_later:
            own.net, own.tax = own.net or other.net, own.tax or other.tax
            own.sums = sorted({*own.sums, *other.sums} - {"tax_unexplained", "tax_follows"})
            features = ["largest", "largest_of_all"]
        elif rounded or _is_part(own, other, index, other_is_later):
            return ["only_a_part"]
        elif other_is_later and _is_added_to(own, other, index):
            features.append("added_to")
    return list(dict.fromkeys(features))


def _is_added_to(own: Breakdown, other: Breakdown, index: AmountIndex) -> bool:
    """Return whether the amounts printed after it lead to another that is named as the total."""
    step = other.gross.value - own.gross.value
    if step <= 0 or not other.gross.named or other.gross.parts[0].may_be("due"):
        return False
    first, last = (_last_printed(total, index)[0] for total in (own, other))
    between = [a for a in index.amounts if first < a.figure.span.row.index < last]
    return sum(a.value for a in between) == step and not any(a.may_be("tax") for a in between)


def _last_printed(total: Breakdown, index: AmountIndex) -> tuple[int, int]:
    same = index.by_value[total.gross.value]
    spans = (a.figure.span for a in same if a.may_be("gross") or not total.gross.allowed)
    return max((span.row.index, span.start) for span in spans)


def _is_line_of_tax_table(total: Breakdown, index: AmountIndex) -> bool:
    """Return whether it is printed as a total only in the row of its tax and its rate."""
    if not (total.tax and (tax := total.tax.parts[0]).rate):
        return False
    same = (a for a in index.by_value[total.gross.value] if a.may_be("gross"))
    return {amount.figure.span.row for amount in same} == {tax.figure.span.row}


def _is_part(own: Breakdown, other: Breakdown, index: AmountIndex, other_is_later: bool) -> bool:
    step = other.gross.value - own.gross.value
    if other.balanced and other.net and other.net.value == own.gross.value:
        return True
    if step > 0 and other.balanced and other.tax and own.balanced and own.tax:
        # One rate's line of a tax table, where the other lines make up the rest.
        rest = index.find(other.tax.value - own.tax.value, "tax")
        if rest and rest.value and rest.allowed and step in index.by_value:
            return True
    if step > 0 and _is_line_of_tax_table(own, index):
        is_summed = other.tax and other.tax.value in {tax.value for tax in index.summed_taxes}
        if is_summed or (other.gross.named and "rows_fit" in other.sums):
            return True
    if abs(step) in index.paid and abs(other.gross.value) > abs(own.gross.value):
        return abs(own.gross.value) in index.due
    is_carried_on = step > 0 and other.gross.named and "adds_up" in other.sums
    return other_is_later and step in index.extras and (is_carried_on or not own.balanced)
