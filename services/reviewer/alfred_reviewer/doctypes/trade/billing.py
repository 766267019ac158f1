"""Checks of a document that asks for payment."""

from collections.abc import Iterator

from alfred_reviewer.doctypes.trade.case import Case
from alfred_shared.contracts.mapping import Finding
from alfred_shared.values import compact_id, parse_country

LONGEST_TERM_DAYS = 2 * 366
_VAT_PREFIXES = {"EL": "GR", "XI": "GB", "EU": "a country outside the EU"}


def dates_agree(case: Case) -> Iterator[Finding]:
    issued, due = case.day("invoice_date"), case.day("due_date")
    if issued and due and not 0 <= (due - issued).days <= LONGEST_TERM_DAYS:
        when = "before" if due < issued else "more than two years after"
        message = f"The due date {due} is {when} the invoice date {issued}."
        yield Finding(check="dates", message=message, fields=("invoice_date", "due_date"))


def account_is_unchanged(case: Case) -> Iterator[Finding]:
    iban = compact_id(case.text("iban") or "")
    former = sorted({compact_id(account) for account in case.known_accounts} - {iban})
    if iban and former:
        message = (
            f"The supplier's IBAN is now {iban}; it was {former[0]} on the last invoice. "
            "Confirm the change with the supplier by another channel."
        )
        yield Finding(check="iban", message=message, fields=("iban",))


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
