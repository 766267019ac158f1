"""Values that follow from the stated ones. An id or an account never does."""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from functools import cache, cached_property

from alfred_mapper.inputs.input_values import Fact, FactRecord, Facts, derived
from alfred_mapper.matching.plan import Plan
from alfred_shared import values
from alfred_shared.concepts import terms_of
from alfred_shared.doctypes import rules_for
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.arithmetic import HUNDRED, minor_unit, rounded, tax_at

_FRACTIONAL_RATES = tuple(
    map(Decimal, ["2.1", "2.5", "2.6", "3.7", "3.8", "5.5", "7.7", "8.1", "13.5", "25.5"])
)
_HIGHEST_RATE = 27
_OTHER_MONEY = frozenset({"foreign", "exchange", "currency", "id", "number", "code", "name"})


def first_stated(plan: Plan, record: FactRecord, concept: str) -> Fact | None:
    for name in plan.known.get(concept, ()):
        if (fact := record.get(name.key.pointer)) and fact.value is not None:
            return fact
    return None


@cache
def derivations_of(doctype: DocumentType) -> dict[str, Callable[["Header"], Fact | None]]:
    """Return the derivations of all trade documents, with those of the type's own folder."""
    return DERIVATIONS | getattr(rules_for(doctype, "alfred_mapper.doctypes"), "DERIVATIONS", {})


class Header:
    """A document's own facts by concept: as stated, else as derived."""

    def __init__(self, facts: Facts, plan: Plan, record: FactRecord) -> None:
        self.facts = facts
        self.plan = plan
        self.record = record
        self._found: dict[str, Fact | None] = {}

    def stated(self, concept: str) -> Fact | None:
        return first_stated(self.plan, self.record, concept)

    def get(self, concept: str) -> Fact | None:
        if concept not in self._found:
            self._found[concept] = None  # Ends the circle of net from gross from net.
            derive = derivations_of(self.facts.doctype).get(concept)
            self._found[concept] = self.stated(concept) or (derive(self) if derive else None)
        return self._found[concept]

    @property
    def whole_amount(self) -> Fact | None:
        """The amount of a single line that stands for the whole document."""
        return self.get("net_amount") or self.get("total_amount")

    def inherit_currency(self, outer: "Header") -> None:
        """A row that names no currency has the document's."""
        self._found["currency"] = self.get("currency") or outer.get("currency")

    def number(self, concept: str) -> Decimal | None:
        return self.facts.number(self.get(concept))

    def numbers(self, *concepts: str) -> tuple[list[Decimal], list[Fact]] | None:
        """Stated numbers with their facts, if all of them are clear."""
        facts = [fact for concept in concepts if (fact := self.stated(concept))]
        numbers = [n for fact in facts if (n := self.facts.number(fact)) is not None]
        return (numbers, facts) if len(numbers) == len(concepts) else None

    @cached_property
    def currency(self) -> str | None:
        fact = self.get("currency")
        return values.parse_currency(str(fact.value), self.facts.locale) if fact else None

    @cached_property
    def cent(self) -> Decimal:
        return minor_unit(self.currency)

    def rounded(self, amount: Decimal) -> Decimal:
        return rounded(amount, self.currency)


def _currency(header: Header) -> Fact | None:
    """From the signs beside the amounts. Where they leave it open, the cast asks."""
    locale = header.facts.locale
    found = {
        codes: name
        for name, text in header.facts.raw_texts(header.record)
        if not terms_of(name) & _OTHER_MONEY
        and values.parse_number(text)
        and (codes := values.currency_in(text, locale))
    }
    if not found:
        return None
    possible = [code for code in next(iter(found)) if all(code in codes for codes in found)]
    sources = [header.record[name] for name in found.values() if name in header.record]
    fact = derived(
        possible[0] if len(possible) == 1 else None, "currency beside the amount", *sources
    )
    fact.sources = ()  # To send an amount's currency is not to send the amount.
    if len(possible) != 1:
        listed = possible or [codes[0] for codes in found]
        fact.doubt = f"the amounts could be in {' or '.join(listed[:3])}"
    return fact


def _net(header: Header) -> Fact | None:
    if given := header.numbers("total_amount", "tax_amount"):
        (total, tax), sources = given
        return derived(total - tax, "total less tax", *sources)
    if (given := header.numbers("total_amount", "tax_rate")) and given[0][1] >= 0:
        (total, rate), sources = given
        net = header.rounded(total - tax_at(rate, total, gross=True))
        return derived(net, "total without the tax rate", *sources)
    return None


def _total(header: Header) -> Fact | None:
    if given := header.numbers("net_amount", "tax_amount"):
        return derived(sum(given[0]), "net plus tax", *given[1])
    if given := header.numbers("net_amount", "tax_rate"):
        (net, rate), sources = given
        return derived(net + header.rounded(tax_at(rate, net)), "net plus the tax rate", *sources)
    return None


def _tax(header: Header) -> Fact | None:
    total, net = header.get("total_amount"), header.get("net_amount")
    high, low = header.facts.number(total), header.facts.number(net)
    if total is None or net is None or high is None or low is None:
        return None
    return derived(high - low, "total less net", total, net)


def _amount_due(header: Header) -> Fact | None:
    total = header.get("total_amount")
    amount = header.facts.number(total)
    return None if total is None or amount is None else derived(amount, "the total", total)


def _tax_rate(header: Header) -> Fact | None:
    """The one usual rate that gives the tax to the cent. A blend of two rates fits none."""
    net, tax = header.get("net_amount"), header.get("tax_amount")
    base, amount = header.facts.number(net), header.facts.number(tax)
    if net is None or tax is None or not base or amount is None:
        return None
    nearest = (amount * HUNDRED / base).to_integral_value()
    rates = [nearest, *_FRACTIONAL_RATES] if amount else [nearest]
    fitting = [r for r in rates if abs(tax_at(r, base) - amount) <= header.cent]
    if len(fitting) != 1 or not 0 <= fitting[0] <= _HIGHEST_RATE:
        return None
    return derived(fitting[0], "tax divided by net", tax, net)


def _due_date(header: Header) -> Fact | None:
    issued, terms = header.stated("invoice_date"), header.stated("payment_terms")
    if issued is None or terms is None or issued.doubt or terms.doubt:
        return None
    day, days = header.facts.read_date(issued), values.payment_days(str(terms.value))
    if day is None or day.ambiguous or days is None:
        return None
    due = day.value + timedelta(days)
    return derived(due.isoformat(), f"invoice date plus {days} days", terms, issued)


def _booking_date(header: Header) -> Fact | None:
    issued = header.stated("invoice_date")
    return None if issued is None or issued.doubt else derived(issued.value, "invoice date", issued)


def _memo(header: Header) -> Fact | None:
    doctype = header.facts.doctype
    issuer, number = header.stated(doctype.issuer_name), header.stated(doctype.number)
    if issuer is None or number is None or issuer.doubt or number.doubt:
        return None
    return derived(f"{issuer.value} {number.value}", "issuer and number", issuer, number)


DERIVATIONS: dict[str, Callable[[Header], Fact | None]] = {
    "currency": _currency,
    "net_amount": _net,
    "total_amount": _total,
    "tax_amount": _tax,
    "tax_rate": _tax_rate,
    "amount_due": _amount_due,
    "due_date": _due_date,
    "booking_date": _booking_date,
    "memo": _memo,
}
