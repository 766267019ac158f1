"""A planned write, as the checks see it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from alfred_shared import values
from alfred_shared.concepts.sides import side_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Field
from alfred_shared.contracts.mapping import MappingDecision

_CELL = "line_items."


@dataclass(frozen=True)
class Case:
    purpose: str
    fields: Mapping[str, Field]
    decisions: Sequence[MappingDecision]
    company: Sequence[str] = ()
    known_accounts: Sequence[str] = ()
    """The IBANs last booked for this supplier."""
    locale: str | None = None
    country: str | None = None

    def text(self, name: str) -> str | None:
        field = self.fields.get(name)
        if field is None or field.value is None or field.status == "missing":
            return None
        return str(field.value).strip() or None

    def amount(self, name: str) -> Decimal | None:
        """None where it is absent or unclear."""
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
    def cent(self) -> Decimal:
        return Decimal(1).scaleb(-values.minor_digits(self.currency))

    @cached_property
    def adjustments(self) -> Decimal:
        table = self.fields.get("adjustments")
        rows = table.value if table and isinstance(table.value, list) else []
        amounts = (values.to_decimal(r.get("line_total")) for r in rows if isinstance(r, dict))
        return sum(filter(None, amounts), Decimal(0))

    @cached_property
    def is_sale(self) -> bool:
        """By the operation or, where that serves both sides, by the type that the body gives."""
        types = " ".join(str(decision.value) for decision in self.sent("document_type"))
        return (side_of(self.purpose) or side_of(types)) == "buyer"

    def sent(self, concept: str) -> list[MappingDecision]:
        return [d for d in self.decisions if d.concept == concept and d.value is not None]

    @cached_property
    def tables(self) -> list[list[dict[str, Decimal]]]:
        """Each list of lines in the bodies, as rows of numbers by column, in the main unit."""
        tables: dict[str, dict[str, dict[str, Decimal]]] = {}
        for decision in self.decisions:
            if (decision.concept or "").startswith(_CELL) and decision.concept:
                table, row = _row_of(decision.pointer)
                cells = tables.setdefault(table, {}).setdefault(row, {})
                if (number := sent_number(decision)) is not None:
                    cells.setdefault(decision.concept.removeprefix(_CELL), number)
        return [list(rows.values()) for rows in tables.values()]


def sent_number(decision: MappingDecision) -> Decimal | None:
    value: Json = decision.value
    number = values.to_decimal(value.replace(",", ".") if isinstance(value, str) else value)
    return None if number is None else number.scaleb(-decision.scale)


def _row_of(pointer: str) -> tuple[str, str]:
    tokens = pointer.split("/")
    last = max((i for i, token in enumerate(tokens) if token.isdecimal()), default=0)
    return "/".join(tokens[:last]), tokens[last]
