"""A planned write, as the checks see it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property

from alfred_shared import values
from alfred_shared.config.book_checks import BookChecks
from alfred_shared.contracts.book_records import Listing
from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.contracts.mapping import MappingDecision, Side
from alfred_shared.doctypes import type_named, type_of
from alfred_shared.doctypes.base import DocumentType, Party
from alfred_shared.doctypes.trade.arithmetic import Row
from alfred_shared.doctypes.trade.sent import books_an_amount, sent_tables
from alfred_shared.doctypes.trade.sides import side_of
from alfred_shared.schema import pointers
from alfred_shared.values.companies import company_key


@dataclass(frozen=True)
class Case:
    purpose: str
    fields: Mapping[str, Field]
    decisions: Sequence[MappingDecision]
    company: Sequence[str] = ()
    known_accounts: Sequence[str] = ()
    """For each key of this supplier, the IBANs booked for it, joined by commas."""
    locale: str | None = None
    country: str | None = None
    side: Side | None = None
    doctype: str | None = None
    accepted: Collection[str] = ()
    """The checks whose present `subjects` a person has accepted from this supplier."""
    carried: Collection[str] = ()
    """The fields that the plan accounts for besides, as by a formula or a tax code."""
    checks: BookChecks = field(default_factory=BookChecks)
    listings: Mapping[str, Listing] = field(default_factory=dict)
    """What the books hold, for each of those checks that applies."""
    takes_post: bool = False
    """The profile starts runs for documents that arrive by themselves, from anybody."""

    def knows(self, name: str) -> bool:
        return bool(self.text(name)) and self.fields[name].status == "confident"

    def carries(self, *names: str) -> bool:
        """Return whether a value in the body comes from one of these fields."""
        if any(name in self.carried for name in names):
            return True
        sent = (d.field for d in self.decisions if d.field and d.value is not None)
        return any(pointers.split(pointer)[0] in names for pointer in sent)

    def cells(self, table: str, column: str) -> list[str]:
        rows = self.fields.get(table, MISSING).value
        cells = (row.get(column) for row in rows or () if isinstance(row, dict))
        return [str(cell) for cell in cells if cell]

    @cached_property
    def subjects(self) -> dict[str, str]:
        """For each finding that is accepted once per supplier, the value that it is about."""
        names = {"addressee": f"{self.our_role}_name", "payee": "payee_name"}
        firms = {check: company_key(self.text(name) or "") for check, name in names.items()}
        accounts = (sorted(self.unrecorded_accounts), sorted(self.recorded_accounts))
        return firms | {"iban_on_record": " for ".join(map(",".join, accounts))}

    @cached_property
    def books(self) -> bool:
        return books_an_amount(self.decisions)

    @cached_property
    def is_bill(self) -> bool:
        return self.kind is None or self.kind.bills

    @cached_property
    def is_till_receipt(self) -> bool:
        """Whether it is a till receipt, which is paid at once and need name no buyer."""
        return self.kind == type_named("receipt") or self.text("payment_status") == "paid_at_till"

    @cached_property
    def our_role(self) -> Party:
        return "seller" if self.is_sale else "buyer"

    @cached_property
    def accounts(self) -> list[str]:
        """Every IBAN that the document asks to be paid into."""
        named = (self.text("iban"), *self.cells("bank_accounts", "iban"))
        return list(dict.fromkeys(values.compact_id(iban) for iban in named if iban))

    @cached_property
    def new_accounts(self) -> list[str]:
        """The accounts that some key of the supplier does not know."""
        known = [values.compact_id(listed).split(",") for listed in self.known_accounts]
        return [iban for iban in self.accounts if any(iban not in each for each in known)]

    @cached_property
    def recorded_accounts(self) -> list[str]:
        """The supplier's accounts, as the books write them."""
        return [text for each in self.listings.get("iban", Listing()).records for text in each.iban]

    @cached_property
    def unrecorded_accounts(self) -> list[str]:
        recorded = [values.compact_id(text) for text in self.recorded_accounts]
        return [iban for iban in self.accounts if not any(iban in text for text in recorded)]

    def text(self, name: str) -> str | None:
        read = self.fields.get(name)
        if read is None or read.value is None or read.status == "missing":
            return None
        return str(read.value).strip() or None

    def amount(self, name: str) -> Decimal | None:
        """Return the field's amount, or None if it is absent or unclear."""
        return values.to_decimal(self.text(name))

    def day(self, name: str) -> date | None:
        day = values.parse_date(self.text(name) or "")
        if day and day.ambiguous:
            day = values.parse_date(self.text(name) or "", values.date_order((), self.locale))
        return day.value if day and not day.ambiguous else None

    @cached_property
    def currency(self) -> str | None:
        return values.parse_currency(text, self.locale) if (text := self.text("currency")) else None

    @cached_property
    def kind(self) -> DocumentType | None:
        """The document's type. An invoice over a negative amount is a credit note."""
        stated = type_named(self.doctype) or type_of(self.fields)
        is_negative = (self.amount("total_amount") or 0) < 0
        return type_named("credit_note") if is_negative and (not stated or stated.bills) else stated

    @cached_property
    def adjustments(self) -> Decimal:
        table = self.fields.get("adjustments")
        rows = table.value if table and isinstance(table.value, list) else []
        amounts = (values.to_decimal(r.get("line_total")) for r in rows if isinstance(r, dict))
        return sum(filter(None, amounts), Decimal(0))

    @cached_property
    def is_sale(self) -> bool:
        """Whether it is a sale, by the operation or else by the type that the body gives."""
        types = " ".join(str(decision.value) for decision in self.sent("document_type"))
        side = self.side or side_of(self.purpose) or side_of(types)
        # With no sign either way the document was received, so its issuer is the other party.
        return side == "sale" if side else self.kind is not None and self.kind.issuer == "buyer"

    def sent(self, concept: str) -> list[MappingDecision]:
        return [d for d in self.decisions if d.concept == concept and d.value is not None]

    @cached_property
    def tables(self) -> list[list[Row]]:
        return sent_tables(self.decisions)
