"""The facts of an e-invoice, by concept, whichever syntax they came in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Context, Decimal

from alfred_extractor.doctypes.einvoice.tree import Node
from alfred_shared.doctypes import default_type, document_types
from alfred_shared.values import compact_id, plain_decimal

Paths = Mapping[str, Sequence[str]]
"""Where each concept may be found, the best place first."""
Row = dict[str, str | None]

_DECIMAL = re.compile(r"[+-]?([0-9]{1,15}(\.[0-9]{0,30})?|\.[0-9]{1,30})")
_DAY = re.compile(r"([0-9]{4})-?([0-9]{2})-?([0-9]{2})(Z|[T+-].*|[0-9]{4,6})?")
_PRICE_DIGITS = 15
_DATES = ("invoice_date", "due_date", "delivery_date", "order_date")
_AMOUNTS = ("net_amount", "tax_amount", "total_amount", "amount_due")
_IDS = ("iban", "bic", "seller_vat_id", "buyer_vat_id")
_STATED_ONCE = ("invoice_number", "invoice_date", "currency", "net_amount", "total_amount")


@dataclass(slots=True)
class EInvoice:
    document: int = 0
    values: dict[str, str] = field(default_factory=dict)
    tables: dict[str, list[Row]] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    """Why a value is uncertain or, where there is none, unusable."""
    tax_rates: set[Decimal] = field(default_factory=set)

    def take(self, node: Node, paths: Paths, prefix: str = "") -> None:
        for concept, places in paths.items():
            texts = next(filter(None, map(node.texts.get, places)), None)
            if texts:
                self.put(prefix + concept, texts[0])
                if concept in _STATED_ONCE and len(set(texts)) > 1:
                    self.doubts[concept] = "The XML states more than one value."

    def put(self, concept: str, text: str | None) -> None:
        if text is None:
            return
        value: str | None = compact_id(text) if concept in _IDS else text
        if concept in _DATES:
            value = _day(text)
        elif concept in _AMOUNTS:
            value = spelled(number(text))
        if value is None:
            self.doubts[concept] = "The XML's value is not in the form that its standard demands."
        else:
            self.values[concept] = value

    def take_party(self, role: str, node: Node | None, paths: Paths) -> None:
        if node:
            self.take(node, paths, f"{role}_")
            street, code, city = (
                self.values.get(f"{role}_{part}", "") for part in ("street", "postal_code", "city")
            )
            address = ", ".join(filter(None, (street, f"{code} {city}".strip())))
            self.put(f"{role}_address", address or None)

    def set_type(self, code: str | None) -> None:
        """Take the type with this UNTDID 1001 code. Any other code is an invoice in doubt."""
        doctype = next((t for t in document_types().values() if code in t.codes), None)
        self.values["document_type"] = (doctype or default_type()).name
        if doctype is None:
            said = f"the type code {code[:10]}" if code else "no type code"
            self.doubts["document_type"] = f"The e-invoice has {said}, so it is no plain invoice."

    def set_taxes(self, taxes: Sequence[tuple[str | None, str | None]]) -> None:
        """From the breakdown's rates and amounts. A category without a rate is not taxed."""
        self.tax_rates = {number(rate) or Decimal(0) for rate, _ in taxes}
        if len(self.tax_rates) == 1:
            self.values["tax_rate"] = plain_decimal(min(self.tax_rates))
        amounts = [number(amount) for _, amount in taxes]
        if amounts and None not in amounts and "tax_amount" not in {*self.values, *self.doubts}:
            self.values["tax_amount"] = plain_decimal(sum(filter(None, amounts), Decimal(0)))

    def add_line(self, node: Node, paths: Paths) -> None:
        row: Row = {concept: node.first(*places) for concept, places in paths.items()}
        if row["line_total"] is None and row["quantity"] is None:
            return  # A heading or a remark.
        for concept in ("quantity", "unit_price", "base_quantity", "tax_rate", "line_total"):
            text = row[concept]
            row[concept] = spelled(number(text))
            if text is not None and row[concept] is None:
                self.doubts["line_items"] = "A line in the XML has a malformed number."
        price, base = number(row["unit_price"]), number(row.pop("base_quantity"))
        if price and base and base != 1:
            row["unit_price"] = spelled(Context(prec=_PRICE_DIGITS).divide(price, base))
        self.tables.setdefault("line_items", []).append(row)

    def add_adjustment(self, node: Node, paths: Paths) -> None:
        found = {concept: node.first(*places) for concept, places in paths.items()}
        amount, is_charge = number(found["amount"]), found["is_charge"] in ("true", "1")
        if amount is None or found["is_charge"] not in ("true", "1", "false", "0"):
            self.doubts["adjustments"] = "A charge or discount in the XML is malformed."
        elif amount:
            row = {
                "description": found["reason"] or ("Charge" if is_charge else "Discount"),
                "tax_rate": spelled(number(found["tax_rate"])),
                "line_total": spelled(amount if is_charge else -amount),
            }
            self.tables.setdefault("adjustments", []).append(row)


def number(text: str | None) -> Decimal | None:
    return Decimal(text) if text and _DECIMAL.fullmatch(text) else None


def spelled(value: Decimal | None) -> str | None:
    return None if value is None else plain_decimal(value)


def _day(text: str) -> str | None:
    match = _DAY.fullmatch(text)
    try:
        return date(*map(int, match.groups()[:3])).isoformat() if match else None
    except ValueError:
        return None
