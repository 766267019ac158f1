"""The facts of an e-invoice, by concept, whichever syntax they came in."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Context, Decimal

from alfred_extractor.doctypes.einvoice.tree import Paths, Row, XmlNode
from alfred_extractor.doctypes.trade.wording import Wording, sentences_of
from alfred_shared.doctypes import default_type, document_types
from alfred_shared.doctypes.trade.arithmetic import ZERO, rounded, tax_at, tolerance
from alfred_shared.doctypes.trade.facts import BUYER_OWES_TAX, VARIANTS
from alfred_shared.values import compact_id, plain_decimal

_DECIMAL = re.compile(r"[+-]?([0-9]{1,15}(\.[0-9]{0,30})?|\.[0-9]{1,30})")
_DAY = re.compile(r"([0-9]{4})-?([0-9]{2})-?([0-9]{2})(Z|[T+-].*|[0-9]{4,6})?")
_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{8,30}")
_PRICE_DIGITS = 15
_DATES = ("invoice_date", "due_date", "delivery_date", "order_date")
_AMOUNTS = ("net_amount", "tax_amount", "total_amount", "amount_due", "prepaid_amount")
_IDS = ("iban", "bic", "seller_vat_id", "buyer_vat_id")
_STATED_ONCE = ("invoice_number", "invoice_date", "currency", "net_amount", "total_amount")
# UNTDID 4461
_METHODS = {
    "10": "cash", "20": "cheque", "30": "transfer", "31": "transfer", "42": "transfer",
    "58": "transfer", "48": "card", "54": "card", "55": "card", "49": "direct debit",
    "59": "direct debit",
}  # fmt: skip


@dataclass(slots=True)
class EInvoice:
    document: int = 0
    values: dict[str, str] = field(default_factory=dict)
    tables: dict[str, list[Row]] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    """Why a value is uncertain or, where there is none, unusable."""
    tax_rates: set[Decimal] = field(default_factory=set)
    remarks: list[str] = field(default_factory=list)
    """Its notes and terms of payment."""

    def take(self, node: XmlNode, paths: Paths, prefix: str = "") -> None:
        for concept, places in paths.items():
            texts = next(filter(None, map(node.all, places)), None)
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

    def amount(self, concept: str) -> Decimal | None:
        return number(self.values.get(concept))

    def put_sum(self, concept: str, texts: Iterable[str | None]) -> None:
        """Put the sum of the amounts, unless the concept was stated or one of them is not."""
        amounts = [number(text) for text in texts]
        if amounts and None not in amounts and concept not in {*self.values, *self.doubts}:
            self.values[concept] = plain_decimal(sum(filter(None, amounts), ZERO))

    def take_parties(self, node: XmlNode, names: Mapping[str, str], paths: Paths) -> None:
        """Take the seller and the buyer from the elements with these names."""
        for role, name in names.items():
            self.take(node.one(name), paths, f"{role}_")
            street, code, city = (
                self.values.get(f"{role}_{part}", "") for part in ("street", "postal_code", "city")
            )
            address = ", ".join(filter(None, (street, f"{code} {city}".strip())))
            self.put(f"{role}_address", address or None)

    def set_type(self, code: str | None, untdid: Mapping[str, str] | None = None) -> None:
        """Take the type with this UNTDID 1001 code, or with a format's own code for one.

        Any other code is an invoice in doubt.
        """
        code = (untdid or {}).get(code or "", code)
        doctype = next((t for t in document_types().values() if code in t.codes), None)
        self.values["document_type"] = (doctype or default_type()).name
        if doctype is None:
            said = f"the type code {code[:30]}" if code else "no type code"
            self.doubts["document_type"] = f"The e-invoice has {said}, so it is no plain invoice."
        self.put(
            "document_variant", next((n for n, v in VARIANTS.items() if code in v.codes), None)
        )

    def set_due_date(self, days: Iterable[str | None]) -> None:
        """Take the day of the last instalment."""
        stated = set(filter(None, days))
        self.put("due_date", max(stated, default=None))
        if len(stated) > 1:
            self.doubts["due_date"] = "The XML states several due dates; this is the last."

    def set_means(self, rows: Sequence[Row], methods: Mapping[str, str] = _METHODS) -> None:
        """Take the means of payment. Each has its own account, and that account's BIC."""
        for row in rows:
            row["payment_method"] = methods.get(row.get("payment_method") or "")
        for concept in {concept for row in rows for concept in row} - {"bic", *self.values}:
            self.put(concept, next(filter(None, (row.get(concept) for row in rows)), None))
        accounts: dict[str, str | None] = {}
        for row in rows:
            # The same element may hold account numbers of every kind.
            if _IBAN.fullmatch(iban := compact_id(row["bank_account"] or "")):
                accounts[iban] = accounts.get(iban) or (row["bic"] and compact_id(row["bic"]))
        self.tables["bank_accounts"] = [{"iban": i, "bic": bic} for i, bic in accounts.items()]
        for first in self.tables["bank_accounts"][:1] or rows[:1]:
            self.put("iban", first.get("iban"))
            self.put("bic", first["bic"])

    def set_taxes(self, rows: list[Row]) -> None:
        """Take the breakdown. A category without a rate is not taxed.

        Where a format has no sure code for a reverse charge, a row's `reason` may name one.
        """
        for row in rows:
            row["tax_rate"], reason = row["tax_rate"] or "0", row.pop("reason", None)
            row.update({c: spelled(number(row[c])) for c in row if c != "tax_category"})
            if number(row["tax_rate"]):
                row["tax_category"] = row["tax_category"] or "S"
            elif said := reason and Wording(sentences_of(reason)).first(
                "category", *BUYER_OWES_TAX
            ):
                row["tax_category"] = said.value
        self.tables["tax_breakdown"] = rows
        if len(categories := {row["tax_category"] for row in rows}) == 1:
            self.put("tax_category", categories.pop())
        self.tax_rates = {number(row["tax_rate"]) or Decimal(0) for row in rows}
        if len(self.tax_rates) == 1:
            self.values["tax_rate"] = plain_decimal(min(self.tax_rates))
        self.put_sum("tax_amount", (row["tax_amount"] for row in rows))

    def tax_on(self, net: str | None, rate: str | None) -> str | None:
        """Return the percentage of an amount, which some formats may leave to the reader."""
        amount, percent = number(net), number(rate)
        if amount is None or percent is None:
            return None
        return spelled(rounded(tax_at(percent, amount), self.values.get("currency")))

    def untaxed(self, description: str | None, amount: str | None) -> Row:
        """Add a duty that is no VAT as a charge, and return its row of the breakdown."""
        self.add_adjustment({"amount": amount, "reason": description, "tax_rate": "0"}, "true")
        return {"tax_category": "O", "tax_rate": "0", "net_amount": amount, "tax_amount": "0"}

    def apply_withholding(self) -> None:
        """Put the total in doubt if the buyer keeps back tax. Senders state it before or after."""
        withheld = abs(number(self.values.pop("withheld", None)) or ZERO)
        net, tax, total = map(self.amount, ("net_amount", "tax_amount", "total_amount"))
        if not withheld or total is None:
            return
        self.doubts["total_amount"] = (
            f"The buyer withholds {withheld} of tax, which is not paid to the seller."
        )
        is_before = abs(total) > abs((net or ZERO) + (tax or ZERO)) - withheld + tolerance(None)
        if is_before and self.amount("amount_due") in (None, total):
            self.values["amount_due"] = plain_decimal(total - withheld.copy_sign(total))

    def apply_rounding(self) -> None:
        """Make the rounding (BT-114) a part of the total and an untaxed adjustment, as in print."""
        rounding = number(self.values.pop("rounding", None))
        total, due, prepaid = map(self.amount, ("total_amount", "amount_due", "prepaid_amount"))
        # Some senders have rounded the total already.
        if rounding and total is not None and due != total - (prepaid or 0):
            self.values["total_amount"] = plain_decimal(total + rounding)
            row = {"description": "Rounding", "tax_rate": "0", "line_total": spelled(rounding)}
            self.tables.setdefault("adjustments", []).append(row)

    def add_line(self, row: Row) -> None:
        if row["line_total"] is None and row["quantity"] is None:
            return  # A heading or a remark.
        for concept in ("quantity", "unit_price", "base_quantity", "tax_rate", "line_total"):
            text = row.get(concept)
            row[concept] = spelled(number(text))
            if text is not None and row[concept] is None:
                self.doubts["line_items"] = "A line in the XML has a malformed number."
        price, base = number(row["unit_price"]), number(row.pop("base_quantity"))
        if price and base and base != 1:
            row["unit_price"] = spelled(Context(prec=_PRICE_DIGITS).divide(price, base))
        self.tables.setdefault("line_items", []).append(row)

    def add_adjustment(self, found: Row, indicator: str | None) -> None:
        """Add a charge if the indicator is true, and a discount if it is false."""
        amount, is_charge = number(found["amount"]), indicator in ("true", "1")
        if amount is None or indicator not in ("true", "1", "false", "0"):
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
