"""Checks of a document against the supplier and the order that the books hold."""

from collections.abc import Iterator
from decimal import Decimal

from alfred_reviewer.doctypes.trade.case import Case
from alfred_shared.contracts.mapping import Finding
from alfred_shared.text.normalise import compact
from alfred_shared.values import plain_decimal


def account_is_on_record(case: Case) -> Iterator[Finding]:
    listing = case.listings.get("iban")
    if listing and listing.problem:
        message = f"Whether the IBAN is the supplier's on record is not known. {listing.problem}."
    elif listing and case.unrecorded_accounts and "iban_on_record" not in case.accepted:
        message = (
            f"The document names the IBAN {case.unrecorded_accounts[0]}, but the books hold "
            f"{', '.join(case.recorded_accounts) or 'none'} for this supplier. "
            "Confirm it with the supplier by another channel."
        )
    else:
        return
    yield Finding(check="iban_on_record", message=message, fields=("iban", "bank_accounts"))


def fits_its_order(case: Case) -> Iterator[Finding]:
    if "order" in case.listings and (fault := _order_fault(case)):
        yield Finding(check="order", message=fault, fields=("order_number", "total_amount"))


def _order_fault(case: Case) -> str | None:
    number, check = case.text("order_number") or "", case.checks.order
    unknown = f"Whether the invoice fits order {number} is not known."
    listings = [case.listings[name] for name in ("order", "booked") if name in case.listings]
    if problem := next((each.problem for each in listings if each.problem), ""):
        return f"{unknown} {problem}."
    orders = listings[0].records
    if check is None or len(orders) != 1:
        return f"{unknown} The books hold {len(orders) or 'no'} open orders of that number."
    (order,), fact = orders, "total" if check.total else "net"
    if order.currency and order.currency.upper() != case.currency:
        return f"Order {number} is in {order.currency}, and the invoice is in {case.currency}."
    bills = (bill for each in listings[1:] for bill in each.records)
    earlier = [getattr(bill, fact) for bill in bills if compact(bill.order) == compact(number)]
    ordered, billed = getattr(order, fact), case.amount(f"{fact}_amount")
    if ordered is None or billed is None or None in earlier:
        return f"{unknown} The order, the invoice or an earlier bill lacks its {fact} amount."
    before = sum(earlier, Decimal(0))
    if billed + before <= ordered + check.allowance(ordered):
        return None
    also = f", with {plain_decimal(before)} billed before," if before else ""
    return (
        f"The invoice's {fact} amount of {billed}{also} exceeds order {number}, "
        f"which is for {plain_decimal(ordered)}."
    )
