"""A trade document's facts by concept. Each part is worked out once, when asked for."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial

from alfred_extractor.doctypes.trade.facts import PrintedFacts, till_payment
from alfred_extractor.doctypes.trade.head import references
from alfred_extractor.doctypes.trade.head.currency import read_currency
from alfred_extractor.doctypes.trade.head.dates import Dates
from alfred_extractor.doctypes.trade.head.terms_table import (
    TermsTable,
    find_terms_table,
    start_doubt,
)
from alfred_extractor.doctypes.trade.head.titles import read_type
from alfred_extractor.doctypes.trade.parties import accounts, details
from alfred_extractor.doctypes.trade.parties.assign_roles import Parties, read_parties
from alfred_extractor.doctypes.trade.sums.amounts import Amount, find_amounts
from alfred_extractor.doctypes.trade.sums.balances import balance_doubt, with_balances
from alfred_extractor.doctypes.trade.sums.conversions import (
    Conversion,
    find_conversion,
    read_exchange_rate,
)
from alfred_extractor.doctypes.trade.sums.totals import Totals, read_totals
from alfred_extractor.doctypes.trade.tables.line_items import (
    ItemList,
    adjustment_rows,
    item_rows,
    row_sums,
    settle,
)
from alfred_extractor.doctypes.trade.tables.line_rates import line_rates
from alfred_extractor.doctypes.trade.tables.search import Table, find_tables, sure_rows
from alfred_extractor.doctypes.trade.tables.tax_codes import TaxLegend, read_legend
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.scoring import SURE, Guess, choose, sure_guess
from alfred_extractor.layout.spans import Row
from alfred_shared.doctypes import default_type, document_types
from alfred_shared.doctypes.base import OPPOSITE, DocumentType, Party
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.values import to_decimal

_AMOUNTS = (
    "total_amount",
    "net_amount",
    "tax_amount",
    "tax_rate",
    "amount_due",
    "amount_paid",
    "discount",
    "shipping",
)
_PARTY_FACTS = ("name", "address", "street", "postal_code", "city", "country")
_CODES = ("order_number", "customer_number", "delivery_note_number")


class TradeDocument:
    def __init__(self, layout: Layout, known_columns: Mapping[str, str] | None = None) -> None:
        self._layout, self._known_columns = layout, known_columns
        self._readers: dict[str, Callable[[], Guess | None]] = {
            "document_type": lambda: self._kind,
            "invoice_number": lambda: self._number,
            "invoice_date": lambda: self._issued,
            "due_date": self._due,
            "delivery_date": lambda: self._dates.labelled("delivery_date"),
            "order_date": lambda: self._dates.labelled("order_date"),
            "payment_terms": self._payment_terms,
            "payment_method": partial(references.read_text, "payment_method", layout),
            "payment_reference": partial(references.read_text, "payment_reference", layout),
            "seller_tax_number": self._if_sellers(partial(references.read_code, "tax_number")),
            "iban": self._if_sellers(self._iban),
            "bank_account": self._if_sellers(self._iban),
            "bic": self._if_sellers(lambda layout: accounts.read_bic(layout, self.read("iban"))),
            "currency": self._currency,
            "exchange_rate": self._exchange_rate,
            "line_items": lambda: self._lines[0],
            "adjustments": lambda: self._lines[1],
        }
        self._readers |= {role: partial(references.read_code, role, layout) for role in _CODES}
        self._readers |= {name: partial(self._fact, name) for name in FACTS}
        self._readers |= {name: partial(self._total, name) for name in _AMOUNTS}
        self._readers["net_amount"] = self._net
        self._readers |= {
            f"{party}_{fact}": partial(self._party_fact, party, fact)
            for party in OPPOSITE
            for fact in (*_PARTY_FACTS, "vat_id", "email", "phone")
        }

    def _total(self, concept: str) -> Guess | None:
        return self._totals.guesses.get(concept)

    def _net(self) -> Guess | None:
        """Return the net amount, which is the total where the page says why it charges no tax."""
        net, total, tax = map(self._total, ("net_amount", "total_amount", "tax_amount"))
        if (
            not (total and total.verified)
            or tax
            or (net and (net.is_sure or net.value != total.value))
        ):
            return net
        return total if self._facts.tax_category() else net

    @cached_property
    def _lines(self) -> list[Guess | None]:
        """The items and the adjustments, with the rates that follow from the tax by rate."""
        tables = [
            item_rows(self._listing, self._layout, self._only_rate, self._legend),
            adjustment_rows(self._listing, self._only_rate),
        ]
        rows = [row for table in tables if table for row in table.value]
        if not all(row.get("tax_rate") for row in rows):
            breakdown = self._facts.tax_breakdown()
            lines = sum(to_decimal(row.get("line_total")) or 0 for row in rows)
            gross = [lines] == self._totals.sums[-1:]
            rates = line_rates(rows, breakdown and breakdown.value, gross=gross)
            for row, rate in zip(rows, rates or (), strict=False):
                row["tax_rate"] = rate
        return tables

    def _due(self) -> Guess | None:
        return self._terms_table.due if self._terms_table else self._dates.due(self._issued)

    def _payment_terms(self) -> Guess | None:
        terms = references.read_payment_terms(self._layout)
        if terms and not terms.doubt and not self._due():
            terms.doubt = start_doubt(self._layout, self._issued)
        return terms

    def _currency(self) -> Guess | None:
        return self._conversion.currency or read_currency(self._layout, self.read("total_amount"))

    def _iban(self, layout: Layout) -> Guess | None:
        billed = self.read("currency")
        return accounts.read_iban(layout, billed.value if billed else None)

    def _exchange_rate(self) -> Guess | None:
        billed = self._currency()
        return read_exchange_rate(self._layout, self._conversion, billed and billed.value)

    def _fact(self, concept: str) -> Guess | None:
        guess: Guess | None = getattr(self._facts, concept)()
        return guess

    @cached_property
    def _facts(self) -> PrintedFacts:
        return PrintedFacts(self._layout, self.doctype, self.read, self._amounts)

    def _party_fact(self, party: Party, fact: str) -> Guess | None:
        """Return a fact about the issuer or the addressee, whichever the type makes this party."""
        key = f"{'issuer' if party == self.doctype.issuer else 'addressee'}_{fact}"
        if fact in _PARTY_FACTS:
            guess = self._parties.guesses.get(key)
        else:
            guess = (self._vat_ids if fact == "vat_id" else self._contacts).get(key)
        kind = self._kind
        if guess and kind and self.doctype.issuer == "buyer" and not kind.is_sure:
            return replace(guess, doubt=f"This holds only if the document is {self.doctype.label}.")
        return guess

    def _if_sellers(self, read: Callable[[Layout], Guess | None]) -> Callable[[], Guess | None]:
        """Limit a reader of the issuer's details to documents that the seller issues."""
        return lambda: read(self._layout) if self.doctype.issuer == "seller" else None

    def knows(self, concept: str | None) -> bool:
        return concept in self._readers

    def is_own(self, name: str) -> bool:
        """Return whether the type's number or date has this name, and an invoice's does not."""
        # The first test keeps other fields from asking for the type, which depends on the total.
        return name in _own_fields() and name in (self.doctype.number, self.doctype.date)

    def read(self, concept: str) -> Guess | None:
        if self.is_own(concept):
            return self._own_number if concept == self.doctype.number else self._own_date
        return self._readers[concept]()

    @cached_property
    def doctype(self) -> DocumentType:
        return document_types()[self._kind.value] if self._kind else default_type()

    @cached_property
    def _own_number(self) -> Guess | None:
        return choose("labelled", self._own_numbers, self.doctype.number) or self._number

    @cached_property
    def _own_numbers(self) -> list[Guess]:
        roles = (self.doctype.number, f"title_{self.doctype.name}")
        return references.labelled_codes(self._layout, *roles)

    @cached_property
    def _own_date(self) -> Guess | None:
        number = self._own_number
        numbers = (*self._own_numbers, *self._numbers)
        printings = [g.spans[0] for g in numbers if number and g.value == number.value]
        return self._dates.labelled(self.doctype.date) or self._dates.issued(printings)

    @cached_property
    def is_one(self) -> bool:
        """Whether the document bills something, as opposed to being some other form."""
        total = self.read("total_amount")
        titled = any(
            self._layout.labels(role)
            for role in ("title_invoice", "title_credit_note", "title_receipt", "invoice_number")
        )
        return bool(
            total
            and (titled or total.verified or (self._layout.is_slip and self._layout.writes_cents))
        )

    @cached_property
    def _tables(self) -> list[Table]:
        return find_tables(self._layout, self._known_columns)

    @cached_property
    def _item_rows(self) -> set[Row]:
        return sure_rows(self._tables, self._layout)

    @cached_property
    def _amounts(self) -> list[Amount]:
        terms = self._terms_table.rows if self._terms_table else ()
        ignored = self._conversion.converted.union(*map(self._layout.figures, terms))
        return with_balances(find_amounts(self._layout, self._item_rows, ignored), self._layout)

    @cached_property
    def _terms_table(self) -> TermsTable | None:
        return find_terms_table(self._layout)

    @cached_property
    def _conversion(self) -> Conversion:
        return find_conversion(self._layout, self._item_rows)

    @property
    def _legend(self) -> TaxLegend:
        return read_legend(
            self._layout, {item.row for item in self._listing.items}, self._only_rate
        )

    @cached_property
    def _totals(self) -> Totals:
        totals = read_totals(self._amounts, row_sums(self._tables))
        if (total := totals.guesses.get("total_amount")) and not total.doubt:
            total.doubt = self._conversion.doubt or balance_doubt(
                total, self._amounts, self._layout
            )
        return totals

    @cached_property
    def _listing(self) -> ItemList:
        listing = settle(self._tables, self._totals.sums, self._amounts)
        total = self.read("total_amount")
        if total and total.doubt:
            listing.adds_up = False
        return listing

    @property
    def _only_rate(self) -> str | None:
        rate = self.read("tax_rate")
        return str(rate.value) if rate and rate.probability >= SURE else None

    @cached_property
    def _numbers(self) -> list[Guess]:
        return references.number_guesses(self._layout)

    @cached_property
    def _number(self) -> Guess | None:
        return choose("invoice_number", self._numbers)

    @cached_property
    def _kind(self) -> Guess | None:
        total = self.read("total_amount")
        titled = read_type(self._layout, bool(total and str(total.value).startswith("-")))
        till = None if titled or not total else till_payment(self._layout)
        return sure_guess("receipt", [till]) if till else titled

    @cached_property
    def _dates(self) -> Dates:
        return Dates(self._layout, self._item_rows)

    @cached_property
    def _issued(self) -> Guess | None:
        number = self._number
        return self._dates.issued(
            [g.spans[0] for g in self._numbers if number and g.value == number.value]
        )

    @cached_property
    def _parties(self) -> Parties:
        return read_parties(self._layout, self._item_rows, self.doctype)

    @cached_property
    def _vat_ids(self) -> dict[str, Guess | None]:
        return details.read_vat_ids(self._layout, self._parties, self.doctype)

    @cached_property
    def _contacts(self) -> dict[str, Guess | None]:
        return details.read_contacts(self._layout, self._parties)


def _own_fields() -> set[str]:
    """Return the fields, such as `order_number`, that are one type's own and cited by others."""
    own = {name for doctype in document_types().values() for name in (doctype.number, doctype.date)}
    return own - {default_type().number, default_type().date}
