"""Checks that the document is of the right type, and concerns the company."""

from collections.abc import Iterator

from alfred_reviewer.doctypes.trade.case import Case
from alfred_shared.contracts.mapping import Finding
from alfred_shared.doctypes import default_type, recorded_by, type_named
from alfred_shared.doctypes.base import KIND, OPPOSITE, Party
from alfred_shared.doctypes.trade.fields import TOTALS
from alfred_shared.values.companies import company_key, names_company


def type_is_recorded(case: Case) -> Iterator[Finding]:
    """Yield a finding for a type of document that the operation does not record."""
    kind = case.kind or default_type()
    # A summary may mention anything, so only the operation's name speaks against a bill.
    recorded = recorded_by(case.purpose, by_summary=not kind.bills)
    if kind in recorded or (kind.bills and not recorded) or KIND.name in case.carried:
        return
    if case.kind is None and all(other.issuer == kind.issuer for other in recorded):
        return
    numbers = (other.number for other in (default_type(), *recorded))
    takes_it = case.tables or any(map(case.sent, (*numbers, *TOTALS)))
    if not (takes_it or default_type() in recorded):
        return
    # The body may say what it is, by an enumeration or by a table in the profile.
    kinds = (d for d in case.decisions if d.field == "/document_type")
    typed = any(d.concept is None and not d.verbatim for d in kinds)
    if not typed and all(type_named(d.value) != kind for d in case.sent("document_type")):
        what = f"is {kind.label}" if case.kind else "does not say what it is"
        booked = recorded[0].label if recorded else "if it were an invoice"
        message = f"The document {what}, but would be booked as {booked}."
        yield Finding(check="document_type", message=message, fields=("document_type",))


def is_ours(case: Case) -> Iterator[Finding]:
    """Yield a finding unless the company is the buyer of a purchase or the seller of a sale."""
    kind, name = case.kind or default_type(), f"{case.our_role}_name"
    verb = "issued by" if case.our_role == kind.issuer else "addressed to"
    named, noun, ours = case.text(name), kind.label.partition(" ")[2], " or ".join(case.company)
    if named and any(names_company(named, own) for own in case.company):
        return
    if "addressee" in case.accepted or not (case.company or (case.takes_post and case.books)):
        return
    if named and case.company:
        message = f"The {noun} is {verb} {named}, not {ours}."
    elif named:
        message = f"Your company's name is not known yet. Approve only if it is {named}."
    elif not case.books or name not in case.fields or case.is_till_receipt:
        return
    elif case.company:
        message = f"Nothing that was read shows that the {noun} is {verb} {ours}."
    else:
        message = "Nothing that was read shows that the document concerns your company."
    yield Finding(check="addressee", message=message, fields=(name,))


def is_not_our_own(case: Case) -> Iterator[Finding]:
    """Yield a finding if the company is the other party: a sale among bills, or swapped names."""
    other: Party = "buyer" if case.is_sale else "seller"
    named = case.text(f"{other}_name")
    if not named or case.text(f"{OPPOSITE[other]}_name"):
        return
    if any(company_key(named) == company_key(own) for own in case.company):
        message = f"The {other} is {named}, which is your own company."
        yield Finding(check="addressee", message=message, fields=(f"{other}_name",))
