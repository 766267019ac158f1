"""An invoice's or a receipt's facts by concept. Each part is worked out once, when asked for."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial

from alfred_extractor.doctypes.trade.head import references
from alfred_extractor.doctypes.trade.head.currency import read_currency
from alfred_extractor.doctypes.trade.head.dates import Dates
from alfred_extractor.doctypes.trade.head.titles import read_document_type
from alfred_extractor.doctypes.trade.parties import accounts, details
from alfred_extractor.doctypes.trade.parties.assign_roles import Parties, read_parties
from alfred_extractor.doctypes.trade.sums.amounts import Amount, find_amounts
from alfred_extractor.doctypes.trade.sums.totals import Totals, read_totals
from alfred_extractor.doctypes.trade.tables.line_items import (
    Listing,
    adjustment_rows,
    item_rows,
    row_sums,
    settle,
)
from alfred_extractor.doctypes.trade.tables.search import Table, find_tables, sure_rows
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.scoring import SURE, Guess, best_of
from alfred_extractor.layout.spans import Row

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


class Invoice:
    def __init__(self, layout: Layout, known_columns: Mapping[str, str] | None = None) -> None:
        self._layout, self._known_columns = layout, known_columns
        self._readers: dict[str, Callable[[], Guess | None]] = {
            "document_type": lambda: self._document_type,
            "invoice_number": lambda: self._number,
            "invoice_date": lambda: self._issued,
            "due_date": lambda: self._dates.due(self._issued),
            "delivery_date": lambda: self._dates.labelled("delivery_date"),
            "order_date": lambda: self._dates.labelled("order_date") or self._issued_order,
            "payment_terms": partial(references.read_payment_terms, layout),
            "payment_method": partial(references.read_text, "payment_method", layout),
            "payment_reference": partial(references.read_text, "payment_reference", layout),
            "seller_tax_number": partial(references.read_code, "tax_number", layout),
            "iban": partial(accounts.read_iban, layout),
            "bank_account": partial(accounts.read_iban, layout),
            "bic": partial(accounts.read_bic, layout),
            "currency": lambda: read_currency(layout, self.read("total_amount")),
            "line_items": lambda: item_rows(self._listing, layout, self._only_rate),
            "adjustments": lambda: adjustment_rows(self._listing, self._only_rate),
        }
        self._readers |= {role: partial(references.read_code, role, layout) for role in _CODES}
        self._add(_AMOUNTS, lambda: self._totals.guesses)
        for part in ("seller", "buyer"):
            self._add(
                tuple(f"{part}_{fact}" for fact in _PARTY_FACTS), lambda: self._parties.guesses
            )
            self._add((f"{part}_vat_id",), lambda: self._vat_ids)
            self._add((f"{part}_email", f"{part}_phone"), lambda: self._contacts)

    def _add(
        self, concepts: tuple[str, ...], group: Callable[[], Mapping[str, Guess | None]]
    ) -> None:
        self._readers |= {
            concept: partial(lambda name: group().get(name), concept) for concept in concepts
        }

    def knows(self, concept: str | None) -> bool:
        return concept in self._readers

    def read(self, concept: str) -> Guess | None:
        return self._readers[concept]()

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

    @property
    def is_order(self) -> bool:
        return self._document_type is not None and self._document_type.value == "order"

    @cached_property
    def _tables(self) -> list[Table]:
        return find_tables(self._layout, self._known_columns)

    @cached_property
    def _item_rows(self) -> set[Row]:
        return sure_rows(self._tables, self._layout)

    @cached_property
    def _amounts(self) -> list[Amount]:
        return find_amounts(self._layout, self._item_rows)

    @cached_property
    def _totals(self) -> Totals:
        return read_totals(self._amounts, row_sums(self._tables))

    @cached_property
    def _listing(self) -> Listing:
        listing = settle(self._tables, self._totals.sums, self._amounts)
        total = self.read("total_amount")
        if total and total.doubt:
            listing.adds_up = False
        return listing

    @property
    def _only_rate(self) -> str | None:
        rate = self.read("tax_rate")
        return str(rate.value) if rate and rate.score >= SURE else None

    @cached_property
    def _numbers(self) -> list[Guess]:
        return references.number_guesses(self._layout)

    @cached_property
    def _number(self) -> Guess | None:
        return best_of(self._numbers)

    @cached_property
    def _document_type(self) -> Guess | None:
        total = self.read("total_amount")
        return read_document_type(self._layout, bool(total and str(total.value).startswith("-")))

    @cached_property
    def _dates(self) -> Dates:
        return Dates(self._layout, self._item_rows)

    @cached_property
    def _issued(self) -> Guess | None:
        number = self._number
        return self._dates.issued(
            [g.spans[0] for g in self._numbers if number and g.value == number.value]
        )

    @property
    def _issued_order(self) -> Guess | None:
        return self._issued if self.is_order else None

    @cached_property
    def _parties(self) -> Parties:
        return read_parties(self._layout, self._item_rows)

    @cached_property
    def _vat_ids(self) -> dict[str, Guess | None]:
        return details.read_vat_ids(self._layout, self._parties)

    @cached_property
    def _contacts(self) -> dict[str, Guess | None]:
        return details.read_contacts(self._layout, self._parties)
