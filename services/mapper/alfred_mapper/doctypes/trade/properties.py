"""What a schema's property means, given that the schema may be a trade document's."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from alfred_shared.concepts import Meaning, Terms, concept_type, meaning_of, terms_of
from alfred_shared.doctypes.trade.fields import LINE_AMOUNTS, LINE_PRICES
from alfred_shared.schema.leaves import QUALIFIERS
from alfred_shared.schema.view import SchemaView
from alfred_shared.values import is_currency

if TYPE_CHECKING:
    from alfred_mapper.inputs.target_fields import Slot

PRICE_BASIS = "price_basis"
"""The concept of a switch that says whether line amounts include tax."""
_CURRENCY_CODE = re.compile(r"\b(ISO|EUR|USD|GBP)\b")
_BASIS_WORDS = frozenset({"net", "gross", "price", "amount", "line", "item", "tax", "vat"})


def in_its_object(slot: "Slot", meaning: Meaning, within: Terms, *, is_nested: bool) -> Meaning:
    """Return the meaning of a property's name, corrected by its type and its neighbours."""
    shape, terms = slot.shape, meaning.terms
    if shape.is_table:
        is_lines = holds_lines(slot.name, shape) and not is_nested
        return Meaning(terms, "line_items" if is_lines else None, meaning.role)
    if _is_basis_switch(shape, terms):
        return Meaning(terms, PRICE_BASIS)
    if meaning.concept is None and not terms & QUALIFIERS and _lists_currencies(shape):
        return replace(meaning, concept=None if within else "currency")
    if terms == {"currency", "id"} and _CURRENCY_CODE.search(slot.description):
        return replace(meaning, concept="currency")
    if shape.is_array and concept_type(meaning.concept or "") == "number":
        return Meaning(terms)
    if meaning.concept == "address" and slot.beside & {"city", "postal_code"}:
        return replace(meaning, concept="street")
    if meaning.concept == "payment_terms" and shape.format in ("date", "date-time"):
        return replace(meaning, concept="due_date", vague=False)
    if _is_letterhead(slot, terms):
        return meaning_of("seller" if "from" in terms else "buyer")
    if terms == {"invoice"} and "total_amount" in slot.beside and not slot.holds_id:
        meaning = replace(meaning, concept=meaning.concept or _bare_invoice(slot))
    if _is_printed_id(slot, meaning):
        return meaning
    is_id = shape.format == "uuid" or (meaning.vague and "id" in terms and "tax" not in terms)
    is_record = meaning.concept == "name" and "name" not in terms and slot.holds_id
    if is_id or is_record or shape.types == {"boolean"} or meaning.is_lines:
        return Meaning(terms | {"id"} if is_record else terms, None, meaning.role)
    return meaning


def _bare_invoice(slot: "Slot") -> str | None:
    """Beside its total, a text named `invoice` is the invoice's number."""
    is_text = slot.shape.types == {"string"} and not (slot.shape.format or slot.description)
    return "invoice_number" if is_text and "invoice_number" not in slot.beside else None


def _is_letterhead(slot: "Slot", terms: Terms) -> bool:
    """`from` and `to`, in an invoice that has no other place for its parties."""
    is_invoice = slot.beside & {"invoice_number", "total_amount"} and "name" not in slot.beside
    is_text = slot.shape.types == {"string"} and not (slot.shape.format or slot.description)
    return terms in ({"from"}, {"to"}) and is_text and bool(is_invoice)


def _is_printed_id(slot: "Slot", meaning: Meaning) -> bool:
    """An `invoiceId` is the number if it says so, or is required beside the invoice's date."""
    is_text = slot.shape.types == {"string"} and not slot.shape.format
    is_alone = "invoice_date" in slot.beside and slot.required
    is_said = {"invoice", "number"} <= slot.subject and "id" not in terms_of(slot.description)
    is_open = meaning.concept == "invoice_number" and "invoice_number" not in slot.beside
    return is_open and is_text and (is_alone or is_said)


def _is_basis_switch(shape: SchemaView, terms: Terms) -> bool:
    if shape.types == {"boolean"}:
        return terms <= _BASIS_WORDS and len(terms & {"net", "gross"}) == 1
    if len(shape.choices) > 12 or terms & QUALIFIERS - _BASIS_WORDS:
        return False
    options = [terms_of(str(choice)) for choice in shape.choices]
    return {"net"} in options and {"gross"} in options


def _lists_currencies(shape: SchemaView) -> bool:
    listed = shape.choices or [shape.keywords.get("default")]
    return all(isinstance(code, str) and is_currency(code) for code in listed)


def holds_lines(name: str, table: SchemaView) -> bool:
    """Whether the rows are a document's lines, rather than documents or something else."""
    members = table.items.members
    header = (meaning_of(key) for key in members)
    if any(not m.vague and m.concept in ("invoice_number", "invoice_date") for m in header):
        return False
    if any(m.is_table and meaning_of(key).concept == "line_items" for key, m in members.items()):
        return False
    columns = {meaning_of(key, column=True).concept for key in members}
    terms = terms_of(name)
    if terms & QUALIFIERS:
        return False
    has_amount = columns & {*LINE_AMOUNTS} or any("amount" in terms_of(key) for key in members)
    return bool(columns & {"quantity", *LINE_PRICES} or (terms & {"line", "item"} and has_amount))
