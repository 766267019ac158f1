"""A quarter's post: which documents come, when, and what is true of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from itertools import count, cycle, groupby
from random import Random

from bench.month.suppliers import FREIGHT, Supplier, suppliers
from evals.generators import make_invoice
from examples.invoices import Invoice

FIRST_DAY, LAST_DAY = date(2026, 1, 1), date(2026, 3, 31)
MONTHLY_RATES = {"2026-01": Decimal("0.91"), "2026-02": Decimal("0.925"), "2026-03": Decimal("0.9")}
"""The firm's own rates for the US dollar."""
COPY = "copy"

_PRINTED_RATES = {"GBP": Decimal("1.15"), "CHF": Decimal("1.06")}
_NOT_BOOKED = ("order_confirmation", "reminder", "quote", "delivery_note", "pro_forma")
_LINES_ON_A_PAGE = 7


@dataclass(frozen=True)
class Size:
    suppliers: int
    invoices: int
    credit_notes: int
    copies: int
    others: int
    days_per_round: int
    """The post of this many days comes at once, and then the person looks."""


FULL = Size(suppliers=40, invoices=252, credit_notes=14, copies=14, others=20, days_per_round=7)
SHORT = Size(suppliers=6, invoices=18, credit_notes=2, copies=2, others=3, days_per_round=31)


@dataclass(frozen=True)
class Post:
    """One mail with one document."""

    supplier: Supplier
    kind: str
    """A document type, or `COPY` for an invoice that is sent again."""
    invoice: Invoice
    arrives: date
    serial: int = 0

    @property
    def is_bookable(self) -> bool:
        return self.kind in ("invoice", "credit_note")

    @property
    def rate(self) -> Decimal:
        """What one unit of its currency is in euros."""
        currency, issued = self.invoice.currency, self.invoice.issued
        if currency == "EUR":
            return Decimal(1)
        if not self.supplier.prints_rate:
            return MONTHLY_RATES[f"{issued:%Y-%m}"]
        return _PRINTED_RATES[currency] + Decimal(issued.toordinal() % 97) / 10_000


def quarter(size: Size, seed: int) -> list[Post]:
    """Return the post in the order of its arrival. Each supplier bills at least once a month."""
    random, everyone = Random(f"quarter {seed}"), suppliers(size.suppliers)
    billing = [(supplier, month) for supplier in everyone for month in (1, 2, 3)]
    weights = [random.choice((1, 1, 2, 4)) for _ in everyone]
    more = random.choices(everyone, weights, k=size.invoices - len(billing))
    billing += [(supplier, random.randint(1, 3)) for supplier in more]
    days = [(date(2026, month, random.randint(1, 28)), who) for who, month in billing]
    invoices: list[Post] = []
    for supplier in everyone:
        own = sorted(day for day, who in days if who == supplier)
        for day, invoice in zip(own, _invoices(supplier, seed), strict=False):
            invoices.append(Post(supplier, "invoice", replace(invoice, issued=day), day))

    early = [post for post in invoices if post.arrives.month < 3]
    titled = [p for p in early if p.supplier.layout.any_title and p.supplier.form != "ubl"]
    as_xml = [post for post in early if post.supplier.form in ("cii", "ubl")]
    at_home = [post for post in titled if post.supplier.is_domestic]
    later = [_credit(post) for post in random.sample(titled + as_xml, size.credit_notes)]
    later += [replace(post, kind=COPY) for post in random.sample(early, size.copies)]
    later += map(_other, random.sample(at_home, size.others), cycle(_NOT_BOOKED))
    for post in later:
        day = min(post.arrives + timedelta(size.days_per_round + random.randrange(25)), LAST_DAY)
        dated = post.invoice if post.kind == COPY else replace(post.invoice, issued=day)
        invoices.append(replace(post, invoice=dated, arrives=day))
    ordered = sorted(invoices, key=lambda post: post.arrives)
    return [replace(post, serial=serial) for serial, post in enumerate(ordered, 1)]


def rounds(post: Sequence[Post], size: Size) -> Iterator[list[Post]]:
    """Return the post of each round."""
    by_round = groupby(post, lambda each: (each.arrives - FIRST_DAY).days // size.days_per_round)
    return (list(together) for _, together in by_round)


def _invoices(supplier: Supplier, seed: int) -> Iterator[Invoice]:
    for index in count(100 * (seed - 1)):
        invoice = make_invoice(supplier.layout, supplier.sender, index)
        lines = invoice.lines
        # Scans stay on one page for speed, and pyinvoice fails on a table over two.
        is_short = supplier.form == "scan" or supplier.layout.name == "pyinvoice"
        if is_short and len(lines) > _LINES_ON_A_PAGE:
            continue
        if not supplier.is_domestic:
            lines = tuple(replace(line, tax_rate=Decimal(0)) for line in lines)
        category = "AE" if supplier.says_reverse_charge else "S"
        if supplier.bills_freight:
            lines += (FREIGHT,)
        yield replace(invoice, lines=lines, tax_category=category)


def _credit(post: Post) -> Post:
    """Return a credit note for the invoice's first line."""
    billed = post.invoice
    credit = replace(billed, number=f"G{billed.number}", lines=billed.lines[:1], days_to_pay=None)
    credit = replace(credit, credit_note=True, credited=billed.number)
    return replace(post, kind="credit_note", invoice=credit)


def _other(post: Post, kind: str) -> Post:
    """Return a document with an invoice's lines and sums. A reminder has its number too."""
    number = post.invoice.number
    if kind != "reminder":
        number = f"{kind[0].upper()}-{Random(number).randrange(10_000, 100_000)}"
    return replace(post, kind=kind, invoice=replace(post.invoice, number=number, days_to_pay=None))
