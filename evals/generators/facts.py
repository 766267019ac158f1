"""Seeded senders and invoices that suit a layout. Every firm and account is made up."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from random import Random

from stdnum import iban, vatin

from evals.generators.layouts import LAYOUTS, Layout
from examples.invoices.facts import BUYER, Invoice, Line, Party, cents

LOCALES = tomllib.loads(Path(__file__).with_name("locales.toml").read_text("utf-8"))
_NUMBERS = (
    "{year}-{count:04}", "{prefix}-{count}", "{prefix}{year}/{count}", "{year}{count:05}",
    "{count}/{month:02}/{year}", "{prefix}-{year}-{count:05}", "{count}",
)  # fmt: skip


@dataclass(frozen=True)
class DiscountedLine(Line):
    percent_off: Decimal

    @property
    def total(self) -> Decimal:
        return cents(self.quantity * self.unit_price * (100 - self.percent_off) / 100)


@cache
def make_sender(layout: Layout, sender: int) -> Party:
    """Return a layout's sender. Names repeat from about the tenth sender of each layout."""
    random = Random(f"{layout.name} sender {sender}")
    code = layout.country_of(sender)
    country = LOCALES["countries"][code]
    words = LOCALES["languages"][country["language"]]
    names, trades = words["names"].split("|"), words["trades"].split("|")
    alike = [
        (each, number)
        for number in range(sender + 1)
        for each in LAYOUTS.values()
        if LOCALES["countries"][each.country_of(number)]["language"] == country["language"]
    ]
    turn, position = divmod(alike.index((layout, sender)), len(names))
    name, trade = names[position], trades[(turn + position) % len(trades)]
    postcode, town = _pick(random, country["towns"]).split()
    street, house = _pick(random, words["streets"]), random.randint(1, 120)

    def with_check_digits(account: str) -> str:
        return code + str(iban.calc_check_digits(f"{code}00{account}")) + account

    account = _valid(random, country["account"], lambda it: iban.is_valid(with_check_digits(it)))
    vat_id = _valid(random, country["vat_id"], vatin.is_valid)
    return Party(
        name=f"{name} {trade} {_pick(random, country['forms'])}".strip(),
        street=f"{house} {street}" if country["language"] in ("en", "fr") else f"{street} {house}",
        postcode=postcode,
        town=town,
        vat_id=vat_id if random.random() < 0.85 else "",
        iban=account and with_check_digits(account),
        language=country["language"],
        country=code,
    )


def make_invoice(layout: Layout, sender: int, index: int) -> Invoice:
    """Return a sender's invoice. Its habits stay; number, date and lines follow the index."""
    seller = make_sender(layout, sender)
    habits = Random(f"{layout.name} habits {sender}")
    random = Random(f"{layout.name} invoice {sender} {index}")
    country = LOCALES["countries"][seller.country]
    issued = date(2025, 1, 2) + timedelta(habits.randrange(300) + 23 * index + random.randrange(20))
    number = habits.choice(_NUMBERS).format(
        year=issued.year,
        month=issued.month,
        prefix=habits.choice(("RE", "INV", "F", seller.name[:2].upper())),
        count=habits.randrange(101, 9000) + 17 * index,
    )
    rates = [Decimal(rate) for rate in country["rates"].split("|")]
    if layout.untaxed or (seller.country == "US" and habits.random() < 0.5):
        rates = [Decimal(0)]
    elif not (layout.mixed_rates and habits.random() < 0.5):
        rates = rates[:1]
    days_to_pay = habits.choice((7, 14, 14, 30, 30, 10 if layout.needs_due_date else None))
    style = habits.randrange(1000)
    count = min(random.choice((1, 1, 2, 2, 3, 3, 4, 5, 7, 12, 32)), layout.most_lines)
    discounts = random.random() < 0.3
    while True:
        lines = _lines(random, layout, seller.language, rates, count, discounts)
        invoice = Invoice(
            number, issued, days_to_pay, seller, BUYER, lines, style, currency=country["currency"]
        )
        if _rounds_one_way(invoice):
            return invoice


def _lines(
    random: Random, layout: Layout, language: str, rates: list[Decimal], count: int, discounts: bool
) -> tuple[Line, ...]:
    words = LOCALES["languages"][language]
    lines: list[Line] = []
    for _ in range(count):
        name, rate = _pick(random, words["goods"]), random.choice(rates)
        quantity = Decimal(random.choice(("1", "1", "1", "2", "3", "5", "12", "40", "2.5")))
        quantity = quantity // 1 if layout.whole_quantities else quantity
        price = cents(Decimal(random.randrange(100, random.choice((1500, 9000, 70000)))) / 50)
        if discounts and layout.line_discounts and random.random() < 0.6:
            percent = Decimal(random.choice((10, 20)))
            lines.append(DiscountedLine(name, quantity, cents(price // 1), rate, percent))
        else:
            lines.append(Line(name, quantity, price, rate))
    if discounts and not layout.line_discounts:
        rebate = -cents(lines[0].total / 10)
        lines.append(Line(words["discount"], Decimal(1), rebate, lines[0].tax_rate))
    return tuple(lines)


def _rounds_one_way(invoice: Invoice) -> bool:
    """Return whether generators get the same tax, be it rounded by line, by rate or once."""
    taxes = [line.total * line.tax_rate / 100 for line in invoice.lines]
    exact = sum(taxes, Decimal())
    by_rate = [base * rate / 100 for rate, (base, _) in invoice.taxes.items()]
    ties = any(abs(tax * 100 % 1) == Decimal("0.5") for tax in (*taxes, *by_rate, exact))
    return not ties and invoice.tax == cents(exact) == sum(map(cents, taxes))


def _pick(random: Random, choices: str) -> str:
    return random.choice(choices.split("|"))


def _valid(random: Random, pattern: str, is_valid: Callable[[str], object]) -> str:
    """Return the pattern with random digits that pass the check. An empty one stays empty."""
    while True:
        code = re.sub("#", lambda _: str(random.randrange(10)), pattern)
        if not code or is_valid(code):
            return code
