"""The checks of a purchase order. It asks for no payment, and need not state a total."""

from collections.abc import Iterator

from alfred_reviewer.doctypes.trade import COMMON
from alfred_reviewer.doctypes.trade.case import Case
from alfred_shared.contracts.mapping import Finding


def delivery_follows_the_order(case: Case) -> Iterator[Finding]:
    ordered, due = case.day("order_date"), case.day("delivery_date")
    if ordered and due and due < ordered:
        message = f"The delivery date {due} is before the order date {ordered}."
        yield Finding(check="dates", message=message, fields=("order_date", "delivery_date"))


CHECKS = (*COMMON, delivery_follows_the_order)
