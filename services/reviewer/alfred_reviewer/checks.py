"""The checks. Each yields findings, and yields none where the facts that it needs are absent."""

import re
from collections.abc import Callable, Iterator

from alfred_reviewer import sums
from alfred_reviewer.case import Case
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.mapping import Finding
from alfred_shared.values import compact_id, parse_country
from alfred_shared.values.companies import company_key, names_company

LONGEST_TERM_DAYS = 2 * 366
_BOOKS_INVOICES = frozenset({"invoice", "document", "purchase", "receipt"})
_AMOUNTS = ("total_amount", "net_amount", "amount_due")
_NAME_AND_PATH = re.compile(r".*? /\S*")
_OTHER_KINDS = {
    "credit": "a credit note",
    "order": "an order",
    "quote": "a quote",
    "reminder": "a reminder",
}
_VAT_PREFIXES = {"EL": "GR", "XI": "GB", "EU": "a country outside the EU"}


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
    if kind is None or _is_made_for(kind, case.purpose):
        return
    books_it = terms_of(case.purpose) & _BOOKS_INVOICES or case.sent("invoice_number")
    # An amount that is owed to the company must not pass as one that it owes, under any name.
    if not (books_it or (kind == "credit" and (case.tables or any(map(case.sent, _AMOUNTS))))):
        return
    # The body may say what it is, by an enumeration or by a table in the profile.
    kinds = (d for d in case.decisions if d.field == "/document_type")
    typed = any(d.concept is None and not d.verbatim for d in kinds)
    if not typed and not any(kind in terms_of(str(d.value)) for d in case.sent("document_type")):
        message = f"The document is {_OTHER_KINDS[kind]}, but would be booked as an invoice."
        yield Finding(check="document_type", message=message, fields=("document_type",))


def _is_made_for(kind: str, purpose: str) -> bool:
    """The name and path count most: the summary of `createBill` may mention credit notes too."""
    name = _NAME_AND_PATH.match(purpose)
    said = terms_of(name[0]) if name else frozenset()
    if kind in said or said & _BOOKS_INVOICES:
        return kind in said
    return kind in terms_of(purpose)


def is_ours(case: Case) -> Iterator[Finding]:
    """A bill is addressed to the company, and a sale is issued by it."""
    name, verb = ("seller_name", "issued by") if case.is_sale else ("buyer_name", "addressed to")
    named = case.text(name)
    if named and case.company and not any(names_company(named, own) for own in case.company):
        message = f"The invoice is {verb} {named}, not {' or '.join(case.company)}."
        yield Finding(check="addressee", message=message, fields=(name,))


def is_not_our_own(case: Case) -> Iterator[Finding]:
    """Catches a sale among the bills, or swapped parties, also where no addressee was read."""
    seller = case.text("seller_name")
    if not seller or case.text("buyer_name") or case.is_sale:
        return
    if any(company_key(seller) == company_key(own) for own in case.company):
        message = f"The invoice is issued by {seller}, which is your own company."
        yield Finding(check="addressee", message=message, fields=("seller_name",))


def is_domestic(case: Case) -> Iterator[Finding]:
    """A rate says nothing of whose tax it is, and a reverse charge looks like no tax at all."""
    if case.country is None or case.is_sale:
        return
    if origin := _origin(case):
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


def _origin(case: Case) -> str | None:
    """The VAT id comes first: a foreign firm that is registered here charges this country's tax."""
    vat, bank = (compact_id(case.text(name) or "")[:2] for name in ("seller_vat_id", "iban"))
    signs = (text for text in (vat, case.text("seller_country"), bank) if text)
    return _VAT_PREFIXES.get(vat) or next(
        filter(None, (parse_country(s, case.locale) for s in signs)), None
    )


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
    sums.lines_give_the_total,
    sums.nothing_is_prepaid,
    dates_agree,
    is_an_invoice,
    is_ours,
    is_not_our_own,
    is_domestic,
    account_is_unchanged,
)


def review(case: Case) -> tuple[Finding, ...]:
    return tuple(finding for check in CHECKS for finding in check(case))
