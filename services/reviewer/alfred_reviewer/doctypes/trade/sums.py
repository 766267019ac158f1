"""Checks of the amounts: the document's against each other, and the body's against the document."""

from collections.abc import Iterator
from decimal import Decimal

from alfred_reviewer.doctypes.trade.case import Case
from alfred_shared.contracts.mapping import Finding
from alfred_shared.doctypes.trade.arithmetic import (
    CASH_ROUNDING,
    ZERO,
    line_amount,
    line_gross,
    line_tax,
    minor_unit,
    rounded,
    tax_at,
    tolerance,
)
from alfred_shared.doctypes.trade.fields import DISPUTED
from alfred_shared.doctypes.trade.sent import sent_number
from alfred_shared.values import minor_digits

_AMOUNTS = {"total_amount": "total", "net_amount": "net amount", "tax_amount": "tax"}


def totals_add_up(case: Case) -> Iterator[Finding]:
    net, tax, total = map(case.amount, ("net_amount", "tax_amount", "total_amount"))
    if net is None or tax is None or total is None:
        return
    gaps = (abs(net + charges + tax - total) for charges in (0, case.adjustments))
    if min(gaps) > tolerance(case.currency):
        message = f"Net {net} plus tax {tax} is {net + tax}, but the total is {total}."
        yield Finding(check="totals", message=message, fields=tuple(_AMOUNTS))


def body_has_the_amounts(case: Case) -> Iterator[Finding]:
    for name, label in _AMOUNTS.items():
        stated = case.amount(name)
        for decision in case.sent(name) if stated is not None else ():
            if (sent := sent_number(decision)) is not None and sent != stated:
                message = f"{decision.pointer} is {sent}, but the document's {label} is {stated}."
                yield Finding(check="amounts", message=message, fields=(name,))


def body_has_the_currency(case: Case) -> Iterator[Finding]:
    sent = {str(decision.value).upper() for decision in case.sent("currency")}
    others = sorted(code for code in sent - {case.currency} if len(code) == 3 and code.isalpha())
    if case.currency and others:
        message = f"The document is in {case.currency}, but would be booked in {others[0]}."
        yield Finding(check="currency", message=message, fields=("currency",))


def lines_add_up(case: Case) -> Iterator[Finding]:
    net, tax, total = map(case.amount, ("net_amount", "tax_amount", "total_amount"))
    if total is not None and tax is not None and (net is None or case.adjustments):
        net = total - tax
    elif net is None and total is not None and (rate := case.amount("tax_rate")) and rate > 0:
        net = rounded(total - tax_at(rate, total, gross=True), case.currency)
    goals = {label: goal for label, goal in (("net", net), ("total", total)) if goal is not None}
    for rows in case.tables if goals else ():
        if not any(line_amount(row) is not None for row in rows):
            continue
        booked = sum(line_amount(row) or 0 for row in rows)
        sums = [booked, *([sum(line_gross(row) for row in rows)] if net is None else [])]
        if all(
            abs(s - goal) > tolerance(case.currency, len(rows))
            for s in sums
            for goal in goals.values()
        ):
            stated = " and ".join(f"the {label} is {goal}" for label, goal in goals.items())
            message = f"The lines to be booked add up to {_shown(booked, case)}, but {stated}."
            yield Finding(check="lines", message=message, fields=("line_items",))


def line_taxes_add_up(case: Case) -> Iterator[Finding]:
    tax = case.amount("tax_amount")
    for rows in case.tables if tax is not None else ():
        priced = [row for row in rows if line_amount(row)]
        if tax is None or not any(row.keys() & {"line_tax", "tax_rate"} for row in priced):
            continue
        sums = [sum(line_tax(row, gross=gross) for row in priced) for gross in (False, True)]
        if all(
            abs(each - tax) > tolerance(case.currency, len(rows)) + minor_unit(case.currency)
            for each in sums
        ):
            carried = _shown(sums[0], case)
            message = f"The lines to be booked carry {carried} of tax, but the tax is {tax}."
            yield Finding(check="line_taxes", message=message, fields=("line_items", "tax_amount"))


def lines_give_the_total(case: Case) -> Iterator[Finding]:
    """Check the sum of the lines where the API computes the total. Taxed lines get no tolerance."""
    total = case.amount("total_amount")
    for rows in () if case.sent("total_amount") else case.tables:
        priced = [row for row in rows if line_amount(row)]
        if (
            total is None
            or not priced
            or not all(r.keys() & {"line_gross", "line_tax"} for r in priced)
        ):
            continue
        booked = sum(map(line_gross, priced), ZERO)
        may_be_gross = not any("line_gross" in row for row in priced)
        sums = [booked, *([sum(line_amount(row) or 0 for row in priced)] * may_be_gross)]
        if all(abs(each - total) >= minor_unit(case.currency) for each in sums):
            shown = _shown(booked, case)
            message = f"With tax, the lines to be booked come to {shown}, not to {total}."
            yield Finding(check="total", message=message, fields=("line_items", "total_amount"))


def the_total_is_due(case: Case) -> Iterator[Finding]:
    """Yield a finding for an amount due that is neither the total nor zero (see `is_unpaid`)."""
    due, total = case.amount("amount_due"), case.amount("total_amount")
    if not (due and total) or case.sent("amount_due"):
        return
    if (case.fields["amount_due"].note or "").startswith(DISPUTED):
        check, message = "amount_due", f"The total is {total}, but the QR code asks for {due}."
    elif case.is_bill and due < 0:
        check, message = "amount_due", f"The total is {total}, but a refund of {-due} is due."
    elif abs(due) > abs(total) + CASH_ROUNDING:
        check, message = "amount_due", f"{due} is due, which is more than the total {total}."
    elif 0 < due < total - CASH_ROUNDING and not case.carries("prepaid_amount"):
        check, message = "prepaid", f"Only {due} of the total {total} is due."
    else:
        return
    message += " Check that the difference is not booked or paid a second time."
    yield Finding(check=check, message=message, fields=("amount_due", "total_amount"))


def _shown(amount: Decimal | int, case: Case) -> str:
    return f"{amount:.{minor_digits(case.currency)}f}"
