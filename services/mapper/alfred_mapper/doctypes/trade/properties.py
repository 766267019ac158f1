"""What a schema's property means, given that the schema may be a trade document's."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from alfred_mapper.inputs.described import Described
from alfred_shared.concepts import PARTY_TERMS, Meaning, Terms, concept_type, meaning_of, terms_of
from alfred_shared.doctypes.trade.fields import LINE_AMOUNTS, LINE_PRICES
from alfred_shared.schema.leaves import QUALIFIERS, ROW_WRAPPERS, Leaf
from alfred_shared.schema.view import SchemaView
from alfred_shared.text.normalise import compact
from alfred_shared.values import is_currency

PRICE_BASIS = "price_basis"
"""The concept of a switch that says whether line amounts include tax."""
_CURRENCY_CODE = re.compile(r"\b(ISO|EUR|USD|GBP)\b")
_PAYEE = re.compile("payee|beneficiar|creditor", re.IGNORECASE)
_SENDER = re.compile("sender", re.IGNORECASE)
_NOT_IN_PAYMENTS = ("invoice_date", "net_amount", "tax_amount")
_NO_PRICE = re.compile("percent|prozent|pct|sub_?total", re.IGNORECASE)
"""These have the terms of a `rate` or a net price, but are no price of one unit."""
_BASIS_WORDS = frozenset({"net", "gross", "price", "amount", "line", "item", "tax", "vat"})


def in_a_payment(prop: Described, field: Meaning, wanted: Meaning) -> tuple[Meaning, Meaning]:
    """Return both meanings. A payment's recipient is the seller, and its sender the buyer."""
    path = " ".join(prop.path)
    is_senders = wanted.role == "seller" and _SENDER.search(path)
    if not (is_senders or "recipient" in field.terms | wanted.terms):
        return field, wanted
    objects = list(_objects_around(prop))
    if any(map(_is_invoice, objects)):
        return field, wanted
    has_payee = any(map(_has_payees_account, objects))
    if is_senders:
        return field, _as_role(wanted, "buyer") if has_payee else wanted
    is_transfer = prop.beside & {"iban", "payment_reference"} or "transfer" in prop.context
    if not (is_transfer or has_payee or _PAYEE.search(path)):
        return field, wanted
    return (
        _as_role(field, "seller") if "recipient" in field.terms else field,
        _as_role(wanted, "seller") if "recipient" in wanted.terms else wanted,
    )


def _objects_around(prop: Leaf) -> Iterator[SchemaView]:
    if prop.parent:
        yield prop.parent.shape
        yield from _objects_around(prop.parent)


@lru_cache(maxsize=256)
def _is_invoice(shape: SchemaView) -> bool:
    """Return whether the object has what a payment lacks: lines, tax or a date of issue."""
    named = (meaning_of(name) for name in shape.members)
    if any(m.concept in _NOT_IN_PAYMENTS and not m.vague for m in named):
        return True
    return any(m.is_table and holds_lines(name, m) for name, m in shape.members.items())


@lru_cache(maxsize=256)
def _has_payees_account(shape: SchemaView) -> bool:
    """Return whether the object takes the IBAN of the one who is paid."""
    return any(
        any("iban" in terms_of(each) for each in (name, *member.members))
        for name, member in shape.members.items()
        if _PAYEE.search(name) or terms_of(name) & {"recipient", "party"}
    )


def _as_role(meaning: Meaning, role: str) -> Meaning:
    return meaning_of("", within=meaning.terms - PARTY_TERMS | {role})


def in_its_object(prop: Described, meaning: Meaning, within: Terms, *, is_nested: bool) -> Meaning:
    """Return the meaning of a property's name, corrected by its type and its neighbours."""
    shape, terms = prop.shape, meaning.terms
    if shape.is_table:
        is_lines = holds_lines(prop.name, shape) and not is_nested
        return Meaning(terms, "line_items" if is_lines else None, meaning.role)
    if _is_basis_switch(shape, terms):
        return Meaning(terms, PRICE_BASIS)
    if meaning.concept is None and not terms & QUALIFIERS and _lists_currencies(shape):
        return replace(meaning, concept=None if within else "currency")
    if terms == {"currency", "id"}:
        is_code = "string" in shape.types and _CURRENCY_CODE.search(prop.description)
        return replace(meaning, concept="currency" if is_code or shape.choices else None)
    if shape.is_array and concept_type(meaning.concept or "") == "number":
        return Meaning(terms)
    if meaning.concept == "address" and prop.beside & {"city", "postal_code"}:
        return replace(meaning, concept="street")
    if meaning.concept == "payment_terms" and shape.format in ("date", "date-time"):
        return replace(meaning, concept="due_date", vague=False)
    if prop.column and meaning.concept == "line_total":
        meaning = _among_columns(prop, meaning)
    if meaning.concept in LINE_PRICES and _NO_PRICE.search(prop.holder.name):
        return Meaning(frozenset())
    if _is_letterhead(prop, terms):
        return meaning_of("seller" if "from" in terms else "buyer")
    if terms == {"invoice"} and "total_amount" in prop.beside and not prop.holds_id:
        meaning = replace(meaning, concept=meaning.concept or _bare_invoice(prop))
    if _is_printed_id(prop, meaning):
        return meaning
    is_id = shape.format == "uuid" or ("id" in terms and not _is_printed(meaning))
    is_id |= _names_an_item(prop, meaning)
    is_record = meaning.concept == "name" and "name" not in terms and prop.holds_id
    if is_id or is_record or shape.types == {"boolean"} or meaning.is_lines:
        return Meaning(terms | {"id"} if is_record else terms, None, meaning.role)
    return meaning


def _among_columns(prop: Described, amount: Meaning) -> Meaning:
    """Return what a line's `amount` or `total` means, given the other columns."""
    # A `subtotal` may differ from the `total` by a discount, and not by the tax.
    names = [name for name in prop.holder.siblings if "subtotal" not in compact(name)]
    others = {meaning_of(name, column=True).concept for name in names}
    if "total" in amount.terms and others & {"line_net", "line_gross"} == {"line_net"}:
        return replace(amount, concept="line_gross")
    # Beside a price, and with no other place for the quantity, it may well be that.
    is_bare = amount.vague and amount.terms == {"amount"} and not prop.description
    is_counted = "quantity" in others or any("quantity" in terms_of(name) for name in names)
    may_count = is_bare and not (is_counted or others.isdisjoint(LINE_PRICES))
    return Meaning(frozenset()) if may_count else amount


def _names_an_item(prop: Described, meaning: Meaning) -> bool:
    """Return whether a text named `product` would take an amount only for where it stands."""
    is_item = "item" in (terms := terms_of(prop.holder.name)) and terms <= {"item", *ROW_WRAPPERS}
    is_text = prop.shape.types == {"string"}
    return is_item and is_text and concept_type(meaning.concept or "") == "number"


def _is_printed(meaning: Meaning) -> bool:
    """Return whether a name with `id` in it means something that documents print."""
    return "tax" in meaning.terms or (
        str(meaning.concept).endswith("_number") and not meaning.vague
    )


def _bare_invoice(prop: Described) -> str | None:
    """Return the concept of a text named `invoice` beside a total: the invoice's number."""
    is_text = prop.shape.types == {"string"} and not (prop.shape.format or prop.description)
    return "invoice_number" if is_text and "invoice_number" not in prop.beside else None


def _is_letterhead(prop: Described, terms: Terms) -> bool:
    """Return whether it is `from` or `to` in an invoice that has no other names."""
    is_invoice = prop.beside & {"invoice_number", "total_amount"} and "name" not in prop.beside
    is_text = prop.shape.types == {"string"} and not (prop.shape.format or prop.description)
    return terms in ({"from"}, {"to"}) and is_text and bool(is_invoice)


def _is_printed_id(prop: Described, meaning: Meaning) -> bool:
    """Return whether an `invoiceId` is described as the number, or required beside the date."""
    is_text = prop.shape.types == {"string"} and not prop.shape.format
    is_alone = "invoice_date" in prop.beside and prop.required
    is_said = {"invoice", "number"} <= prop.subject and "id" not in terms_of(prop.description)
    is_open = meaning.concept == "invoice_number" and "invoice_number" not in prop.beside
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
    """Return whether the rows are a document's lines, rather than documents or something else."""
    members = table.items.members
    header = (meaning_of(key) for key in members)
    if any(not m.vague and m.concept in ("invoice_number", "invoice_date") for m in header):
        return False
    columns = {meaning_of(key, column=True).concept for key in members}
    inner = [m for k, m in members.items() if m.is_table and meaning_of(k).concept == "line_items"]
    # A section only groups lines. A bundle is a line itself, whose parts may be listed.
    is_priced = "quantity" in columns and not columns.isdisjoint(LINE_PRICES)
    if not is_priced and any(each.items.members.keys() != members.keys() for each in inner):
        return False
    terms = terms_of(name)
    if terms & QUALIFIERS:
        return False
    has_amount = columns & {*LINE_AMOUNTS} or any("amount" in terms_of(key) for key in members)
    return bool(columns & {"quantity", *LINE_PRICES} or (terms & {"line", "item"} and has_amount))
