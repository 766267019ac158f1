"""Made-up parties, and the words and spellings of one made-up sender."""

import codecs
import re
import tomllib
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from random import Random

from babel.dates import format_date
from babel.numbers import format_decimal, get_currency_symbol

from evals.generators import LAYOUTS, make_sender
from evals.generators.facts import LOCALES
from examples.invoices import Party

WORDINGS = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text("utf-8"))
_SENDERS = [
    (layout, number)
    for layout in LAYOUTS.values()
    for number in range(6)
    if not layout.held_out and layout.country_of(number) != "CZ"
]
_PEOPLE = "Anna Keller|Tom Baxter|Marie Laurent|Piet de Vries|Sara Conti|John A. Miles|Li Wen"
_SYLLABLES = "al be cor dan el fi gro hal in jo ka lu mer no pix qua ro sil tu ver wen zo"
_COUNTRIES = {"US": "United States", "GB": "United Kingdom", "IE": "Ireland", "FR": "France"}


@dataclass(frozen=True)
class Firm:
    name: str
    address: list[str]
    facts: Party

    @property
    def domain(self) -> str:
        return re.sub("[^a-z]", "", self.name.split()[0].lower()) + ".example"


class Wording:
    """Draws labels in the sender's language. Some senders' language is one that nobody knows."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.seller = self.firm(make_sender(*random.choice(_SENDERS)))
        facts = self.seller.facts
        self.language, self.currency = (
            facts.language,
            LOCALES["countries"][facts.country]["currency"],
        )
        self.rates = [Decimal(r) for r in LOCALES["countries"][facts.country]["rates"].split("|")]
        self._locale = f"{facts.language}_{facts.country}"
        self._unknown = random.choices((0.0, 0.08, 1.0), (70, 25, 5))[0]
        numeric = {"US": "MM/dd/y", "DE": "dd.MM.y", "AT": "dd.MM.y"}.get(facts.country, "dd/MM/y")
        self._date = random.choice((numeric, numeric, "long", "y-MM-dd"))
        symbol = get_currency_symbol(self.currency, self._locale)
        self.sign = random.choice((symbol, symbol, symbol, self.currency))
        self._sign_first = self.language in ("en", "nl")

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, choices: str) -> str:
        return self.random.choice(choices.split("|"))

    def word(self, key: str) -> str:
        text = self.pick(WORDINGS[self.language].get(key) or WORDINGS["en"][key])
        return codecs.encode(text, "rot13") if self.chance(self._unknown) else text

    def goods(self) -> str:
        return self.pick(LOCALES["languages"][self.language]["goods"])

    def person(self) -> str:
        return self.pick(_PEOPLE)

    def day(self, value: date) -> str:
        return str(format_date(value, self._date, self._locale))

    def money(self, value: Decimal, *, sign: bool = True) -> str:
        text = " ".join(format_decimal(value, "#,##0.00", self._locale).replace("’", "'").split())
        if not sign:
            return text
        return f"{self.sign} {text}" if self._sign_first else f"{text} {self.sign}"

    def code(self) -> str:
        pattern = self.pick("####|#####|########|2025-###|RE-#####|INV-####|AB##/###|###|F25####")
        return re.sub("#", lambda _: str(self.random.randint(1, 9)), pattern)

    def customer(self) -> Firm:
        while True:
            facts = make_sender(*self.random.choice(_SENDERS))
            is_other = facts.name.split()[0] != self.seller.facts.name.split()[0]
            if is_other and (facts.language == self.language or self.chance(0.05)):
                return self.firm(facts, private=0.2)

    def firm(self, facts: Party, private: float = 0.06) -> Firm:
        """Return the party under a name and an address of a random form."""
        brand = "".join(self.random.sample(_SYLLABLES.split(), 3)).capitalize()
        form = self.pick(LOCALES["countries"][facts.country]["forms"])
        trade = self.pick(LOCALES["languages"][facts.language]["trades"])
        names = (facts.name, f"{brand} {form}".strip(), f"{brand} {trade}", brand)
        name = (
            self.person() if self.chance(private) else self.random.choices(names, (5, 2, 2, 1))[0]
        )
        town = {
            "US": f"{facts.town}, {self.pick('OR|TX')} {facts.postcode}",
            "GB": f"{facts.town} {facts.postcode[:-3]} {facts.postcode[-3:]}",
            "IE": f"{facts.town} {facts.postcode[:3]} {facts.postcode[3:]}",
        }.get(facts.country, f"{facts.postcode} {facts.town}")
        forms: tuple[list[str], ...] = (
            [facts.street, town],
            [f"{brand[:5]}ia {len(name)}", facts.town],
            [facts.town],
            [],
        )
        address = self.random.choices(forms, (80, 10, 5, 5))[0]
        country = [_COUNTRIES.get(facts.country, "Germany")] if self.chance(0.3) else []
        return Firm(name, address + country, facts)
