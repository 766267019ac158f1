"""The checks. Each yields findings, and yields none where the facts that it needs are absent."""

from collections.abc import Callable, Iterator

from alfred_reviewer import sums
from alfred_reviewer.case import Case
from alfred_shared.concepts import terms_of
from alfred_shared.concepts.sides import side_of
from alfred_shared.identity import company_key, plain
from alfred_shared.mapping import Finding
from alfred_shared.values import compact_id

LONGEST_TERM_DAYS = 2 * 366
_BOOKS_INVOICES = frozenset({"invoice", "document", "purchase", "receipt"})
_OTHER_KINDS = {
    "credit": "a credit note",
    "order": "an order",
    "quote": "a quote",
    "reminder": "a reminder",
}


def dates_agree(case: Case) -> Iterator[Finding]:
    issued, due = case.day("invoice_date"), case.day("due_date")
    if issued and due and not 0 <= (due - issued).days <= LONGEST_TERM_DAYS:
        when = "before" if due < issued else "more than two years after"
        message = f"The due date {due} is {when} the invoice date {issued}."
        yield Finding(check="dates", message=message, fields=("invoice_date", "due_date"))


def is_an_invoice(case: Case) -> Iterator[Finding]:
    said = terms_of(case.text("document_type") or "")
    is_negative = (case.amount("total_amount") or 0) < 0
    kind = next((kind for kind in _OTHER_KINDS if kind in said), "credit" if is_negative else None)
    purpose = terms_of(case.purpose)
    if (
        kind is None
        or kind in purpose
        or not (purpose & _BOOKS_INVOICES or case.sent("invoice_number"))
    ):
        return
    # The body may say what it is, by an enumeration or by a table in the profile.
    typed = [d for d in case.decisions if d.field == "/document_type" and d.concept is None]
    if not typed and not any(kind in terms_of(str(d.value)) for d in case.sent("document_type")):
        message = f"The document is {_OTHER_KINDS[kind]}, but would be booked as an invoice."
        yield Finding(check="document_type", message=message, fields=("document_type",))


def is_ours(case: Case) -> Iterator[Finding]:
    """A bill is addressed to the company, and a sale is issued by it."""
    name, verb = (
        ("seller_name", "issued by")
        if side_of(case.purpose) == "buyer"
        else ("buyer_name", "addressed to")
    )
    named = case.text(name)
    if named and case.company and not any(_names(named, own) for own in case.company):
        message = f"The invoice is {verb} {named}, not {' or '.join(case.company)}."
        yield Finding(check="addressee", message=message, fields=(name,))


def _names(text: str, company: str) -> bool:
    """A department or a person may stand beside the whole name."""
    return company_key(text) == company_key(company) or f" {plain(company)} " in f" {plain(text)} "


def account_is_unchanged(case: Case) -> Iterator[Finding]:
    iban = compact_id(case.text("iban") or "")
    former = sorted({compact_id(account) for account in case.known_accounts} - {iban})
    if iban and former:
        message = (
            f"The supplier's IBAN is now {iban}; it was {former[0]} on the last invoice. "
            "Confirm the change with the supplier by another channel."
        )
        yield Finding(check="iban", message=message, fields=("iban",))


CHECKS: tuple[Callable[[Case], Iterator[Finding]], ...] = (
    sums.totals_add_up,
    sums.body_has_the_amounts,
    sums.body_has_the_currency,
    sums.lines_add_up,
    sums.line_taxes_add_up,
    dates_agree,
    is_an_invoice,
    is_ours,
    account_is_unchanged,
)


def review(case: Case) -> tuple[Finding, ...]:
    return tuple(finding for check in CHECKS for finding in check(case))
