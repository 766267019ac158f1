"""Checks of a document that asks for payment."""

from collections.abc import Iterator

from alfred_reviewer.doctypes.trade.case import Case
from alfred_shared.contracts.mapping import Finding
from alfred_shared.doctypes.trade.facts import BUYER_OWES_TAX
from alfred_shared.doctypes.trade.tax import COUNTRY_FIELD, seller_origin
from alfred_shared.values import compact_id
from alfred_shared.values.companies import same_company

LONGEST_TERM_DAYS = 2 * 366


def dates_agree(case: Case) -> Iterator[Finding]:
    issued, due = case.day("invoice_date"), case.day("due_date")
    if issued and due and not 0 <= (due - issued).days <= LONGEST_TERM_DAYS:
        when = "before" if due < issued else "more than two years after"
        message = f"The due date {due} is {when} the invoice date {issued}."
        yield Finding(check="dates", message=message, fields=("invoice_date", "due_date"))


def account_is_unchanged(case: Case) -> Iterator[Finding]:
    for iban in [iban for iban in case.new_accounts if iban in case.unrecorded_accounts][:1]:
        former = next(known for known in case.known_accounts if iban not in compact_id(known))
        message = (
            f"The supplier names the new IBAN {iban}; it was {former} before. "
            "Confirm the change with the supplier by another channel."
        )
        yield Finding(check="iban", message=message, fields=("iban", "bank_accounts"))


def payee_is_the_seller(case: Case) -> Iterator[Finding]:
    payee, seller = case.text("payee_name"), case.text("seller_name") or ""
    if not (payee and case.books) or case.carries("payee_name") or "payee" in case.accepted:
        return
    if not same_company(payee, seller):
        message = f"The payment is to go to {payee}, not to the seller."
        yield Finding(check="payee", message=message, fields=("payee_name", "seller_name"))


def is_unpaid(case: Case) -> Iterator[Finding]:
    """Yield a finding for a paid invoice that would be booked as open."""
    is_settled = case.amount("amount_due") == 0 and case.amount("total_amount")
    is_paid = is_settled or case.text("payment_status") == "paid"
    says_so = case.carries("payment_status") or (is_settled and case.sent("amount_due"))
    if is_paid and case.books and case.is_bill and not (says_so or case.is_till_receipt):
        message = "The invoice is already paid, but the call does not say so. Do not pay it again."
        yield Finding(check="paid", message=message, fields=("payment_status",))


def tax_is_the_sellers(case: Case) -> Iterator[Finding]:
    """Yield a finding for tax that the buyer owes and that would be booked as no tax."""
    categories = {case.text("tax_category"), *case.cells("tax_breakdown", "tax_category")}
    owed = [label for category, label in BUYER_OWES_TAX.items() if category in categories]
    if owed and case.books and not case.carries("tax_category", "tax_breakdown"):
        message = f"This is {owed[0]}: the buyer owes the tax. Check the tax code."
        yield Finding(check="reverse_charge", message=message, fields=("tax_category",))


def is_domestic(case: Case) -> Iterator[Finding]:
    """Yield a finding for a foreign supplier, whose tax may be foreign or reverse-charged."""
    if case.country is None or case.is_sale or COUNTRY_FIELD in case.carried:
        return
    if origin := seller_origin(case.fields, case.locale):
        sign = f"The supplier is in {origin}, not {case.country}" if origin != case.country else ""
    else:
        from babel.numbers import get_territory_currencies

        is_usual = case.currency in (None, *get_territory_currencies(case.country))
        sign = "" if is_usual else f"The invoice is in {case.currency}, so it may be from abroad"
    if sign:
        risk = (
            "Its tax may be foreign" if case.amount("tax_amount") else "A reverse charge may apply"
        )
        message = f"{sign}. {risk}: check the tax code."
        yield Finding(check="abroad", message=message, fields=("seller_vat_id", "seller_country"))
