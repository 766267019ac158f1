"""The firm's suppliers, and how its accountant books each. Every one is made up."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from evals.generators import LAYOUTS, Layout, make_sender
from examples.invoices import Line, Party

Form = Literal["pdf", "scan", "zugferd", "cii", "ubl"]

FREIGHT = Line("Fracht und Verpackung", Decimal(1), Decimal(10), Decimal(19))
FREIGHT_ACCOUNT = "6900"
_ACCOUNTS = ("6800", "6500", "6600", "6300", "5300", "6200")

# Layout, country, and the form in which each of its suppliers sends. 24 are in Germany, 10
# elsewhere in the EU and 6 outside it. The first of each row make the short quarter.
_ROWS: tuple[tuple[str, str, tuple[Form, ...]], ...] = (
    ("microinvoice", "DE", ("pdf", "pdf", "scan", "pdf", "ubl")),
    ("dinbrief", "DE", ("cii", "pdf", "pdf", "scan", "pdf", "zugferd")),
    ("jspdf", "DE", ("scan", "pdf", "pdf", "pdf", "ubl")),
    ("erechnung", "DE", ("zugferd", "pdf", "zugferd", "pdf")),
    ("microinvoice", "NL", ("pdf", "ubl")),
    ("larzpdf", "GB", ("pdf",)),
    ("pdf_invoice", "DE", ("pdf", "pdf", "pdf", "cii")),
    ("jspdf", "NL", ("pdf",)),
    ("jspdf", "FR", ("pdf",)),
    ("pdf_invoice", "FR", ("pdf",)),
    ("dinbrief", "AT", ("pdf",)),
    ("invoicegenerator", "IE", ("pdf",)),
    ("gen_invoice", "IE", ("pdf",)),
    ("invoicepy", "IE", ("pdf",)),
    ("pyinvoicer", "IE", ("pdf",)),
    ("pyinvoice", "GB", ("pdf",)),
    ("invoicegenerator", "GB", ("pdf",)),
    ("yinv", "US", ("pdf",)),
    ("gen_invoice", "US", ("pdf",)),
    ("swissqrbill", "CH", ("pdf",)),
)


@dataclass(frozen=True)
class Supplier:
    position: int
    layout: Layout
    sender: int
    form: Form

    @property
    def party(self) -> Party:
        return make_sender(self.layout, self.sender)

    @property
    def is_domestic(self) -> bool:
        return self.party.country == "DE"

    @property
    def is_listed(self) -> bool:
        """The books know it, with its IBAN, before the quarter begins."""
        return self.position % 4 != 3

    @property
    def has_history(self) -> bool:
        """The books hold one of its bills from the year before."""
        return self.position % 4 == 2

    @property
    def bills_freight(self) -> bool:
        """Each of its invoices ends with `FREIGHT`, which has an account of its own."""
        return self.is_domestic and self.position % 6 == 1 and self.layout.most_lines > 9

    @property
    def says_reverse_charge(self) -> bool:
        return self.party.country not in ("DE", "US")

    @property
    def prints_rate(self) -> bool:
        """Otherwise a foreign currency is booked at the firm's rate for the month."""
        return self.party.country in ("GB", "CH")

    @property
    def account(self) -> str:
        return _ACCOUNTS[self.position % len(_ACCOUNTS)]

    def account_of(self, line: Line) -> str:
        return FREIGHT_ACCOUNT if line == FREIGHT else self.account

    def tax_code_of(self, line: Line) -> str:
        if self.is_domestic:
            return f"MwSt {line.tax_rate}%"
        return "Reverse charge" if self.says_reverse_charge else "Third country"


def suppliers(count: int) -> list[Supplier]:
    """Return that many of the 40, with as many different layouts and countries as can be."""
    found: list[Supplier] = []
    for turn in range(max(len(forms) for _, _, forms in _ROWS)):
        for name, country, forms in _ROWS:
            if turn < len(forms):
                layout = LAYOUTS[name]
                sender = layout.countries.index(country) + turn * len(layout.countries)
                found.append(Supplier(len(found), layout, sender, forms[turn]))
    assert len({each.party.name for each in found}) == len(found)
    return found[:count]
