"""What the concepts of trade documents mean for matching and filling a property."""

from typing import TYPE_CHECKING

from alfred_mapper.doctypes.trade.properties import PRICE_BASIS
from alfred_shared.concepts import Meaning, Terms, meaning_of
from alfred_shared.doctypes.trade.fields import LINE_AMOUNTS, LINE_PRICES, MONEY, SUMS

if TYPE_CHECKING:
    from alfred_mapper.inputs.target_fields import Slot
    from alfred_mapper.matching.plan import Plan

DERIVABLE = frozenset({"currency", "due_date", "tax_rate", "memo", *SUMS})
LINE_FACTS = frozenset(
    {"description", "quantity", "tax_rate", "line_tax", *LINE_PRICES, *LINE_AMOUNTS}
)
ONLY_IN_LINES = LINE_FACTS - {"tax_rate"}
MAKES_A_LINE = ("quantity", "unit_price", "item_code")
"""A document that has one of these among its own fields describes a single line."""
ESSENTIAL = (
    MONEY | {"currency", "quantity", "tax_rate", "name"} | {"invoice_number", "invoice_date"}
)
"""A value of these that does not fit its property is asked about, never left out."""
OF_INVOICES = frozenset({"invoice_number", "invoice_date", "due_date", "total_amount"})
"""An object with one of these is an invoice, not a record about a party."""
SAME_ANYWHERE = frozenset({"tax_rate", "iban", "bic", "payment_terms", "quantity", "due_date"})
"""These mean the same in whatever object they stand."""
OF_EITHER_PARTY = frozenset({"iban", "bic", "bank_account", "payment_terms", "currency"})
_STANDS_IN = {
    "reference": ("invoice_number", "payment_reference"),
    "payment_reference": ("reference",),
    "tax_number": ("vat_id",),
    "bank_account": ("iban",),
    "iban": ("bank_account",),
    "total_amount": ("amount_due",),
    "note": ("description", "memo", "payment_reference"),
    "memo": ("note", "description", "payment_reference"),
    "description": ("note", "memo", "payment_reference"),
    "order_number": ("reference",),
    "street": ("address",),
}
"""By a place's concept, those that may fill it when nothing better does."""
_FOR_WANT_OF_BETTER = {
    frozenset({"booking", "date"}): "booking_date",
    **{frozenset({term}): "memo" for term in ("title", "subject", "summary", "label", "text")},
}
"""What a required property takes from an invoice, which prints no such thing."""


def stands_in(field: str, concept: str, context: Terms) -> bool:
    """Return whether a field may fill a property of another concept, for want of a better one."""
    is_own_number = (field, concept) == ("order_number", "reference") and "order" in context
    return is_own_number or field in _STANDS_IN.get(concept, ())


def by_value(meaning: Meaning, text: str, kind: str, look: str, *, column: bool) -> Meaning | None:
    """Return a field's meaning where its value shows that the name misleads."""
    if kind == "percent" and meaning.concept != "payment_terms":
        return meaning_of(text + " rate", column=column)
    if meaning.concept == "payment_terms" and look == "date":
        return meaning_of("due date")
    if meaning.concept == "currency" and look == "date":
        return meaning_of("value date")  # `Valuta` is either.
    return Meaning(meaning.terms) if meaning.concept == "line_items" and look == "words" else None


def topics_ruled_out(concepts: set[str | None]) -> tuple[bool, bool]:
    """Return whether a schema's concepts show it to be no payment's, and no other thing's."""
    is_invoice = "invoice_number" in concepts or {"invoice_date", "due_date"} <= concepts
    return is_invoice, bool(concepts & (OF_INVOICES - MONEY | {"street", "city"}))


def is_billed(concepts: set[str | None], meanings: list[Meaning]) -> bool:
    """Return whether a record is about an invoice, however many of its names speak of paying."""
    return "due_date" in concepts or any("invoice" in each.terms for each in meanings)


def derivation_for(
    slot: "Slot", plan: "Plan", own: frozenset[str], *, is_linked: bool
) -> str | None:
    """Return the concept whose derivation may fill the property. `own` has the type's own."""
    concept = slot.meaning.concept
    if slot.own_meaning.concept == "currency" and not slot.within & {"foreign", "exchange"}:
        return "currency"
    if concept in ("note", "description") and slot.required and not slot.column:
        return "memo"
    is_read = any(not name.key.look for name in plan.known.get("invoice_date", ()))
    if slot.required and is_read and slot.meaning.terms in _FOR_WANT_OF_BETTER:
        return _FOR_WANT_OF_BETTER[slot.meaning.terms]
    if concept == "amount_due" and slot.required:
        return concept
    if slot.column and concept is None and slot.own_meaning.concept == "tax_rate":
        return "tax_rate" if is_linked or slot.required else None
    if concept in plan.places and not (slot.required or is_linked):
        return None
    if concept == "line_tax" and slot.meaning.vague:
        return None
    derivable = LINE_FACTS if slot.column else DERIVABLE | own
    return concept if concept in derivable or concept == PRICE_BASIS else None
