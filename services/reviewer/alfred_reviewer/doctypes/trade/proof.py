"""What must be known before a document is booked unattended. A missing fact is a finding."""

from collections.abc import Iterator
from decimal import Decimal

from alfred_reviewer.doctypes.trade.case import Case
from alfred_shared.contracts.mapping import Finding
from alfred_shared.doctypes.base import KIND
from alfred_shared.doctypes.trade.arithmetic import (
    CASH_ROUNDING,
    ZERO,
    line_amount,
    tax_at,
    tolerance,
)
from alfred_shared.doctypes.trade.facts import VARIANTS
from alfred_shared.doctypes.trade.fields import SUMS
from alfred_shared.doctypes.trade.sent import rows_in
from alfred_shared.doctypes.trade.signs import CREDIT


def kind_is_known(case: Case) -> Iterator[Finding]:
    """Yield a finding for a document that is not a plain bill, or whose type code is unknown."""
    field, name = case.fields.get(KIND.name), "document_variant"
    is_credit = case.kind is not None and case.kind.name == CREDIT
    # Every credit note corrects something.
    if (variant := VARIANTS.get(case.text(name) or "")) and not (
        is_credit and case.text(name) == "corrected"
    ):
        if case.books and (case.is_bill or is_credit) and not case.carries(name):
            message = f"The document is {variant.label}. {variant.risk}"
            yield Finding(check="document_type", message=message, fields=(name,))
    elif field and field.stage == "einvoice" and field.status == "uncertain":
        yield Finding(check="document_type", message=str(field.note), fields=(KIND.name,))


def replaces_nothing(case: Case) -> Iterator[Finding]:
    name = "preceding_invoice"
    if (number := case.text(name)) and case.books and case.is_bill and not case.carries(name):
        message = f"The document refers to the invoice {number}, which may cover the same amount."
        yield Finding(check="preceding_invoice", message=message, fields=(name,))


def total_is_proven(case: Case) -> Iterator[Finding]:
    """Yield a finding for a total that no sum confirms, unless it is exact data or was typed."""
    field = case.fields.get("total_amount")
    if field is None or not case.books:
        return
    total = case.amount("total_amount")
    if total is None:
        message = "No total was read, so nothing shows that the amounts are complete."
    elif field.stage in ("einvoice", "person", "request") or _is_confirmed(case, total):
        return
    else:
        message = f"No sum on the document confirms the total {total}."
    yield Finding(check="total", message=message, fields=("total_amount",))


def _is_confirmed(case: Case, total: Decimal) -> bool:
    net, tax, rate = map(case.amount, (*SUMS[:2], "tax_rate"))
    if net is not None and tax is not None:
        return True  # `totals_add_up` objects if they do not.
    rows = rows_in(case.fields.get("line_items"))
    lines = sum((line_amount(row) or ZERO for row in rows), ZERO)
    bases = [*([] if net is None else [net]), *([lines, lines + case.adjustments] if rows else [])]
    if tax and rate:
        bases.append(total - tax_at(rate, total, gross=True))
    # A till rounds what is paid in cash.
    slack = CASH_ROUNDING if case.is_till_receipt else tolerance(case.currency, len(rows))
    sums = (b + t for b in bases for t in (ZERO, tax or tax_at(rate or ZERO, b)))
    return any(abs(each - total) <= slack for each in sums)
