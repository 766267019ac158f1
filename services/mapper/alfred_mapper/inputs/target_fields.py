"""The places of a schema that a field could fill, and what each means."""

import re
from dataclasses import replace
from functools import cached_property, lru_cache

from alfred_mapper.convert.date_formats import UNIX
from alfred_mapper.convert.units import MEASURED, unit_named
from alfred_shared.concepts import (
    PARTY_TERMS,
    Meaning,
    Terms,
    clauses,
    concept_type,
    meaning_of,
    terms_in_order,
    terms_of,
)
from alfred_shared.schema.leaves import EVERY_ROW as EVERY_ROW
from alfred_shared.schema.leaves import QUALIFIERS, ROW_WRAPPERS, Leaf, leaves
from alfred_shared.schema.view import Shape
from alfred_shared.text.normalise import compact
from alfred_shared.text.terms import as_bound
from alfred_shared.values import is_currency

Path = tuple[str, ...]
PRICE_BASIS = "price_basis"
"""The concept of a switch that says whether line amounts include tax."""

_AFTER_SUBJECT = re.compile(r"[.,;:(\n]| (?:for|on|at|to|in|as|that|which|when|if|used|shown) ")
_PAYEE = re.compile("payee|beneficiar|creditor", re.IGNORECASE)
_CURRENCY_CODE = re.compile(r"\b(ISO|EUR|USD|GBP)\b")
_BASIS_WORDS = frozenset({"net", "gross", "price", "amount", "line", "item", "tax", "vat"})
_AMOUNT_COLUMNS = frozenset({"line_total", "line_net", "line_gross"})
_COUNTED_COLUMNS = frozenset({"quantity", "unit_price", "unit_price_net", "unit_price_gross"})


class Slot(Leaf):
    @cached_property
    def beside(self) -> frozenset[str | None]:
        """The unambiguous concepts among the properties of its object."""
        return _clear_concepts(self.siblings)

    @property
    def alone(self) -> bool:
        return len(self.siblings) == 1

    @cached_property
    def _worded(self) -> str:
        return as_bound(self.name) if self.shape.format in ("date", "date-time") else self.name

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The terms of its name. A `value` is named by its object; a `VendorRef`'s is an id."""
        words = terms_in_order(self._worded)
        if words == ("detail",) and self.shape.types == {"string"} and self.subject:
            return terms_in_order(_AFTER_SUBJECT.split(self.description, maxsplit=1)[0])[:1]
        if len(words) > 1 and words[-2] in MEASURED and unit_named(words[-1]):
            words = words[:-1]  # The unit of `weightKg` is the cast's affair.
        if words == ("account", "name") and ("bank" in self.within or "iban" in self.beside):
            return ("holder",)
        outer = terms_in_order(self.path[-2]) if len(self.path) > 1 else ()
        if words == ("amount",) and "price" in outer:
            return tuple(word for word in outer if word != "amount")
        if words != ("value",) or not outer:
            return words
        return ("id",) if "reference" in outer else outer

    @cached_property
    def is_id(self) -> bool:
        is_named = "id" in self.words or "id" in self.subject or self.shape.format == "uuid"
        return is_named and not self.shape.choices

    @cached_property
    def is_date(self) -> bool:
        is_named = "date" in self.words and "period" not in self.words
        return (
            is_named
            or self.shape.format in ("date", "date-time")
            or "yyyy" in terms_of(self.description)
        )

    @cached_property
    def in_a_payment(self) -> bool:
        is_transfer = self.beside & {"iban", "payment_reference"} or "transfer" in self.context
        is_paid = is_transfer or _PAYEE.search(" ".join(self.path))
        return bool(is_paid) and "invoice_date" not in self.beside

    def takes(self, look: str) -> bool:
        """Whether a value that looks so could be meant for it."""
        shape = self.shape.items if self.shape.is_array else self.shape
        if look in ("", "unknown") or shape.choices:
            return True
        if self.words[-1:] == ("company",) and shape.types == {"string"}:
            return look == "words"
        if shape.format == "email" or self.words[-1:] == ("email",):
            return look == "email" or shape.types == {"boolean"}
        if shape.format in ("date", "date-time"):
            return look in ("date", "number")
        if shape.types and shape.types <= {"number", "integer"}:
            is_days = "period" in self.words and look == "words"
            is_moment = look == "date" and ("date" in self.words or UNIX.search(self.description))
            return look == "number" or is_days or bool(is_moment)
        return True

    @cached_property
    def spellings(self) -> frozenset[str]:
        """The names that mean this very place: its path, with or without the first wrapper."""
        names = [token for token in self.path if token != EVERY_ROW]
        whole = {compact("".join(names))}
        return frozenset(whole | {compact("".join(names[1:]))} if self.context else whole)

    @cached_property
    def description(self) -> str:
        title = str(self.shape.keywords.get("title", ""))
        return self.shape.description or ("" if compact(title) == compact(self.name) else title)

    @cached_property
    def clauses(self) -> list[Terms]:
        return clauses(self.description)

    @cached_property
    def meaning(self) -> Meaning:
        return self._meaning(self.within)

    @cached_property
    def own_meaning(self) -> Meaning:
        """Without regard to the objects around it, except for whose they are."""
        return self._meaning(self.within & PARTY_TERMS)

    def _meaning(self, within: Terms) -> Meaning:
        meaning = meaning_of(self._worded, self.description, within=within, column=self.column)
        shape, terms = self.shape, meaning.terms
        if shape.is_table:
            is_lines = holds_lines(self.name, shape) and within <= ROW_WRAPPERS
            return Meaning(terms, "line_items" if is_lines else None, meaning.role)
        if _is_basis_switch(shape, terms):
            return Meaning(terms, PRICE_BASIS)
        if meaning.concept is None and not terms & QUALIFIERS and _lists_currencies(shape):
            return replace(meaning, concept=None if within else "currency")
        if terms == {"currency", "id"} and _CURRENCY_CODE.search(self.description):
            return replace(meaning, concept="currency")
        if shape.is_array and concept_type(meaning.concept or "") == "number":
            return Meaning(terms)
        if meaning.concept == "address" and self.beside & {"city", "postal_code"}:
            return replace(meaning, concept="street")
        if meaning.concept == "payment_terms" and shape.format in ("date", "date-time"):
            return replace(meaning, concept="due_date", vague=False)
        if self._is_letterhead(terms):
            return meaning_of("seller" if "from" in terms else "buyer")
        if terms == {"invoice"} and "total_amount" in self.beside and not self._holds_id:
            meaning = replace(meaning, concept=meaning.concept or self._bare_invoice)
        if self._is_printed_id(meaning):
            return meaning
        is_id = shape.format == "uuid" or (meaning.vague and "id" in terms and "tax" not in terms)
        is_record = meaning.concept == "name" and "name" not in terms and self._holds_id
        if is_id or is_record or shape.types == {"boolean"} or meaning.concept == "line_items":
            return Meaning(terms | {"id"} if is_record else terms, None, meaning.role)
        return meaning

    @property
    def _bare_invoice(self) -> str | None:
        """Beside its total, a text named `invoice` is the invoice's number."""
        is_text = self.shape.types == {"string"} and not (self.shape.format or self.description)
        return "invoice_number" if is_text and "invoice_number" not in self.beside else None

    def _is_letterhead(self, terms: Terms) -> bool:
        """`from` and `to`, in an invoice that has no other place for its parties."""
        is_invoice = self.beside & {"invoice_number", "total_amount"} and "name" not in self.beside
        is_text = self.shape.types == {"string"} and not (self.shape.format or self.description)
        return terms in ({"from"}, {"to"}) and is_text and bool(is_invoice)

    def _is_printed_id(self, meaning: Meaning) -> bool:
        """An `invoiceId` is the number if it says so, or is required beside the invoice's date."""
        is_text = self.shape.types == {"string"} and not self.shape.format
        is_alone = "invoice_date" in self.beside and self.required
        is_said = {"invoice", "number"} <= self.subject and "id" not in terms_of(self.description)
        is_open = meaning.concept == "invoice_number" and "invoice_number" not in self.beside
        return is_open and is_text and (is_alone or is_said)

    @cached_property
    def subject(self) -> Terms:
        """What the description is about: `notes`, of "Notes for the carrier"."""
        return terms_of(_AFTER_SUBJECT.split(self.description, maxsplit=1)[0])

    @property
    def _holds_id(self) -> bool:
        described = any("id" in clause for clause in self.clauses[:1])
        return described or bool(self.shape.types & {"integer", "number"})


def _is_basis_switch(shape: Shape, terms: Terms) -> bool:
    if shape.types == {"boolean"}:
        return terms <= _BASIS_WORDS and len(terms & {"net", "gross"}) == 1
    if len(shape.choices) > 12 or terms & QUALIFIERS - _BASIS_WORDS:
        return False
    options = [terms_of(str(choice)) for choice in shape.choices]
    return {"net"} in options and {"gross"} in options


def _lists_currencies(shape: Shape) -> bool:
    listed = shape.choices or [shape.keywords.get("default")]
    return all(isinstance(code, str) and is_currency(code) for code in listed)


def holds_lines(name: str, table: Shape) -> bool:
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
    has_amount = columns & _AMOUNT_COLUMNS or any("amount" in terms_of(key) for key in members)
    return bool(columns & _COUNTED_COLUMNS or (terms & {"line", "item"} and has_amount))


def slots_of(root: Shape, *, column: bool = False) -> list[Slot]:
    """Return each single value and table, and the columns of tables that are not lines."""
    return list(leaves(Slot, root, lambda t: not holds_lines(t.name, t.shape), column=column))


@lru_cache(maxsize=256)
def _clear_concepts(names: tuple[str, ...]) -> frozenset[str | None]:
    return frozenset(m.concept for m in map(meaning_of, names) if not m.vague)
