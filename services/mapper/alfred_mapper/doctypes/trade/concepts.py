"""What the concepts of trade documents mean for matching and filling a property."""

from collections.abc import Collection, Sized

from alfred_mapper.doctypes.trade.properties import PRICE_BASIS
from alfred_mapper.inputs.target_fields import Property
from alfred_shared.concepts import PARTY_TERMS, Meaning, Terms, is_party_fact, meaning_of
from alfred_shared.doctypes.trade.fields import LINE_AMOUNTS, LINE_PRICES, MONEY, SUMS
from alfred_shared.schema.leaves import QUALIFIERS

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
_OF_INVOICES = frozenset({"invoice_number", "invoice_date", "due_date", "total_amount"})
"""An object with one of these is an invoice, not a record about a party."""
_OF_EITHER_PARTY = frozenset({"iban", "bic", "bank_account", "payment_terms", "currency"})
_SAME_ANYWHERE = _OF_EITHER_PARTY | {"tax_rate", "quantity", "due_date"}
"""These mean the same in whatever object they stand."""
_ADDRESS_PARTS = frozenset({"street", "postal_code", "city", "country"})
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
"""By a property's concept, those that may fill it when nothing better does."""
_FOR_WANT_OF_BETTER = {
    frozenset({"booking", "date"}): "booking_date",
    **{frozenset({term}): "memo" for term in ("title", "subject", "summary", "label", "text")},
}
"""What a required property takes from an invoice, which prints no such thing."""


def stands_in(field: str | None, concept: str | None, context: Terms) -> bool:
    """Return whether a field may fill a property of another concept, for want of a better one."""
    is_own_number = (field, concept) == ("order_number", "reference") and "order" in context
    return is_own_number or field in _STANDS_IN.get(concept or "", ())


def by_value(meaning: Meaning, text: str, kind: str, look: str, *, column: bool) -> Meaning | None:
    """Return a field's meaning where its value shows that the name misleads."""
    if kind == "percent" and meaning.concept != "payment_terms":
        return meaning_of(text + " rate", column=column)
    if meaning.concept == "payment_terms" and look == "date":
        return meaning_of("due date")
    if meaning.concept == "currency" and look == "date":
        return meaning_of("value date")  # `Valuta` is either.
    is_single = look not in ("", "unknown", "list")
    return Meaning(meaning.terms) if meaning.concept == "line_items" and is_single else None


def holds_inside(field: Meaning, prop: Property) -> bool:
    """Return whether the property has the field's concept, in an object that does not change it."""
    if field.concept is None or field.concept != prop.own_meaning.concept:
        return False
    if prop.within & QUALIFIERS - {"unit"} - field.terms:
        return field.concept in _ADDRESS_PARTS and field.role is None
    if is_party_fact(field.concept):
        is_own = prop.within <= {*PARTY_TERMS, "address", "billing"}
        return is_own or (field.role is None and field.concept in _ADDRESS_PARTS)
    if field.is_total and prop.inevitable and "amount" in prop.within:
        return True
    return field.concept in _SAME_ANYWHERE or not (field.vague or prop.own_meaning.vague)


def is_another_partys(field: Meaning, prop: Property, wanted: Meaning, party: str | None) -> bool:
    """Return whether the field and the property, which means `wanted`, are about different parties.

    `party` is the role of the other side of the deal, where that is known.
    """
    if field.concept == wanted.concept == "name" and wanted.vague and field.role:
        # A bare `name` is the party's in a record about a party, and anything in an invoice.
        in_invoice = prop.context & {"invoice", "document"} or prop.beside & _OF_INVOICES
        if in_invoice and not prop.required and "address" not in prop.within:
            return True
    if field.role is None:
        is_the_documents = field.concept and not is_party_fact(field.concept) and not field.vague
        is_shared = field.concept in _OF_EITHER_PARTY or field.concept == wanted.concept
        return bool(wanted.role and is_the_documents and not is_shared)
    if field.role in (wanted.role, "party"):
        return False
    is_other_side = party in (None, field.role) or not is_party_fact(field.concept)
    return wanted.role not in (None, "party") or not is_other_side


def is_payers_account(field: Meaning, wanted: Meaning, party: str | None) -> bool:
    """Return whether the account to pay into, as a document prints it, would become the payer's."""
    return field.concept in ("iban", "bic") and wanted.role == "buyer" != party


def derivation_for(
    prop: Property, read: Collection[str], filled: Collection[str], own: Terms, links: Sized
) -> str | None:
    """Return the concept whose derivation may fill the property.

    `read` has the concepts that were read from a document, `filled` those that have a property
    already, and `own` those that only this type of document derives.
    """
    is_linked = len(links) > 0
    concept = prop.meaning.concept
    if prop.own_meaning.concept == "currency" and not prop.within & {"foreign", "exchange"}:
        return "currency"
    if concept in ("note", "description") and prop.required and not prop.column:
        return "memo"
    if prop.required and "invoice_date" in read and prop.meaning.terms in _FOR_WANT_OF_BETTER:
        return _FOR_WANT_OF_BETTER[prop.meaning.terms]
    if concept == "amount_due" and prop.required:
        return concept
    if prop.column and concept is None and prop.own_meaning.concept == "tax_rate":
        return "tax_rate" if is_linked or prop.required else None
    if concept in filled and not (prop.required or is_linked):
        return None
    if concept == "line_tax" and prop.meaning.vague:
        return None
    derivable = LINE_FACTS if prop.column else DERIVABLE | own
    return concept if concept in derivable or concept == PRICE_BASIS else None
