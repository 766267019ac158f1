"""Who billed what. Every firm, address and account here is made up."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from random import Random
from typing import Any

from stdnum import iban
from stdnum.iso7064 import mod_11_10

SENDERS = 12
"""How many senders the seeds are spread over, unless one is chosen."""

_CENT = Decimal("0.01")
_FAMILIES = (
    "Falkenrath", "Brinkmöller", "Ashgrove", "Tannhof", "Weißdorn", "Kestrelby", "Lindqvist",
    "Öhlschläger", "Marlowick", "Rotbuch", "Sandkühler", "Pennyfold", "Eichwald", "Quellhorst",
    "Harrowgate", "Morgenroth", "Zirbel", "Thistledown", "Uhlenbrock", "Dachsberg", "Wrenfield",
)  # fmt: skip
_TRADES = {
    "de": ("Bürobedarf", "Elektrotechnik", "Logistik", "Druck", "Werkzeuge", "Software", "Medien"),
    "en": ("Supplies", "Engineering", "Freight", "Print", "Tooling", "Systems", "Studio"),
}
_STREETS = ("Ahornweg", "Am Hafen", "Mühlenstraße", "Gewerbering", "Lerchenallee", "Kanalstraße")
_TOWNS = (("04109", "Leipzig"), ("50667", "Köln"), ("28195", "Bremen"), ("90402", "Nürnberg"))
_GOODS = {
    "de": (
        "Druckerpapier A4", "Tonerkassette schwarz", "Wartung der Anlage", "Netzwerkkabel 5 m",
        "Bürostuhl mit Armlehnen", "Beratung vor Ort", "Schraubensatz Edelstahl", "Kaffeebohnen",
        "Schulung für neue Mitarbeitende mit Unterlagen und Übungen am eigenen Arbeitsplatz",
        "Aktenordner breit", "Lizenz für ein Jahr", "LED-Leuchte warmweiß", "Fachbuch Einkauf",
    ),
    "en": (
        "Copy paper A4", "Toner cartridge black", "Plant maintenance", "Network cable 5 m",
        "Office chair with armrests", "On-site consulting", "Stainless screw set", "Coffee beans",
        "Training for new staff with handouts and exercises at their own place of work",
        "Lever arch file", "Licence for one year", "LED lamp warm white", "Purchasing handbook",
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Party:
    name: str
    street: str
    postcode: str
    town: str
    vat_id: str = ""
    iban: str = ""
    language: str = "de"
    country: str = "DE"


BUYER = Party("Nordlicht Handel GmbH", "Speicherweg 12", "20457", "Hamburg")


@dataclass(frozen=True)
class Line:
    description: str
    quantity: Decimal
    unit_price: Decimal
    tax_rate: Decimal

    @property
    def total(self) -> Decimal:
        return cents(self.quantity * self.unit_price)


@dataclass(frozen=True)
class Invoice:
    """Change one with `dataclasses.replace`; the sums follow the lines."""

    number: str
    issued: date
    days_to_pay: int | None
    seller: Party
    buyer: Party
    lines: tuple[Line, ...]
    layout: int
    """Seeds the look of the page."""
    order_number: str = ""
    credit_note: bool = False
    currency: str = "EUR"
    tax_category: str = "S"
    credited: str = ""
    """The number of the invoice that it credits. Only the XML states this and the category."""

    @property
    def due(self) -> date | None:
        return None if self.days_to_pay is None else self.issued + timedelta(self.days_to_pay)

    @property
    def terms(self) -> str | None:
        if self.days_to_pay is None:
            return None
        german = self.seller.language == "de"
        return f"{self.days_to_pay} Tage netto" if german else f"Net {self.days_to_pay} days"

    @property
    def taxes(self) -> dict[Decimal, tuple[Decimal, Decimal]]:
        """Base and tax, by rate."""
        bases: dict[Decimal, Decimal] = {}
        for line in self.lines:
            bases[line.tax_rate] = bases.get(line.tax_rate, Decimal()) + line.total
        return {rate: (base, cents(base * rate / 100)) for rate, base in sorted(bases.items())}

    @property
    def net(self) -> Decimal:
        return sum((line.total for line in self.lines), Decimal())

    @property
    def tax(self) -> Decimal:
        return sum((tax for _, tax in self.taxes.values()), Decimal())

    @property
    def total(self) -> Decimal:
        return self.net + self.tax

    def truth(self) -> dict[str, Any]:
        """The values in the extractor's spelling, by the names of `INVOICE_FIELDS`."""
        rates = list(self.taxes)
        return {
            "document_type": "credit_note" if self.credit_note else "invoice",
            "invoice_number": self.number,
            "invoice_date": self.issued.isoformat(),
            "due_date": self.due.isoformat() if self.due else None,
            "payment_terms": self.terms,
            "seller_name": self.seller.name,
            "seller_vat_id": self.seller.vat_id,
            "buyer_name": self.buyer.name,
            "iban": self.seller.iban,
            "currency": self.currency,
            "net_amount": str(self.net),
            "tax_rate": str(rates[0]) if len(rates) == 1 else None,
            "tax_amount": str(self.tax),
            "total_amount": str(self.total),
            "line_items": [
                {
                    "description": line.description,
                    "quantity": str(line.quantity),
                    "unit_price": str(line.unit_price),
                    "tax_rate": str(line.tax_rate),
                    "line_total": str(line.total),
                }
                for line in self.lines
            ],
        }


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(_CENT, ROUND_HALF_UP)


def make_sender(sender: int) -> Party:
    """Every third sender writes English. The first 147 have different names."""
    random = Random(f"sender {sender}")
    language = "en" if sender % 3 == 2 else "de"
    trades = _TRADES[language]
    trade = trades[(sender + sender // len(_FAMILIES)) % len(trades)]
    form = random.choice(("GmbH", "GmbH", "AG", "GmbH & Co. KG"))
    vat_digits = str(random.randrange(10**7, 10**8))
    account = f"{random.randrange(10**7, 9 * 10**7)}{random.randrange(10**10):010}"
    return Party(
        f"{_FAMILIES[sender % len(_FAMILIES)]} {trade} {form}",
        f"{random.choice(_STREETS)} {random.randint(1, 120)}",
        *random.choice(_TOWNS),
        vat_id=f"DE{vat_digits}{mod_11_10.calc_check_digit(vat_digits)}",
        iban=f"DE{iban.calc_check_digits(f'DE00{account}')}{account}",
        language=language,
    )


def make_invoice(
    seed: int,
    *,
    sender: int | None = None,
    rows: int | None = None,
    credit_note: bool = False,
    buyer: Party = BUYER,
) -> Invoice:
    """No two seeds share an invoice number. A sender keeps its look and its habits."""
    random = Random(f"invoice {seed}")
    sender = seed % SENDERS if sender is None else sender
    seller, habits = make_sender(sender), Random(f"habits {sender}")
    issued = date(2025, 1, 1) + timedelta(random.randrange(600))
    pattern = habits.choice(("RE-{year}-{n}", "{year}/{n}", "R{n}", "INV-{n}", "7{n}"))
    days = habits.choice((14, 30, 30, 10))
    rates = (19, 19, 7) if sender % 4 == 3 else (19,)
    lines = tuple(
        Line(
            random.choice(_GOODS[seller.language]),
            Decimal(random.choice(("1", "1", "2", "3", "5", "12", "40", "2.5"))),
            Decimal(random.randrange(150, random.choice((3000, 20000, 150000)))).scaleb(-2),
            Decimal(random.choice(rates)),
        )
        for _ in range(rows or random.randint(1, 8))
    )
    return Invoice(
        number=pattern.format(year=issued.year, n=10000 + seed),
        issued=issued,
        days_to_pay=None if sender % 6 == 4 or credit_note else days,
        seller=seller,
        buyer=buyer,
        lines=lines,
        layout=sender,
        order_number=f"B-{random.randrange(10**5, 10**6)}",
        credit_note=credit_note,
    )
