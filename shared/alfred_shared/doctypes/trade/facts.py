"""What a trade document says about its tax and payment. Read for the review, and for profiles."""

from typing import NamedTuple

from alfred_shared.contracts.fields import FieldType, WantedField


class Variant(NamedTuple):
    """A document that looks like a plain bill, and is none."""

    label: str
    risk: str
    codes: tuple[str, ...] = ()
    """Its UNTDID 1001 codes."""


VARIANTS = {
    "corrected": Variant("a corrected invoice", "The original may be booked already.", ("384",)),
    "prepayment": Variant(
        "a prepayment or partial invoice",
        "The final invoice may cover the same amount again.",
        ("386", "326", "875", "876"),
    ),
    "self_billed": Variant(
        "a self-billed invoice", "The buyer issued it, and may have booked it.", ("389",)
    ),
    "test": Variant("a test document", "It asks for no payment."),
    "draft": Variant("a draft", "The final invoice is still to come."),
    "void": Variant("marked as cancelled", "It asks for no payment."),
    "informative": Variant("for information only", "It is no invoice.", ("751", "130")),
}
BUYER_OWES_TAX = {"AE": "a reverse charge", "K": "an intra-community supply"}
"""The tax categories of EN 16931 under which the buyer accounts for the tax."""


def _fact(name: str, kind: FieldType, description: str, *columns: WantedField) -> WantedField:
    return WantedField(
        name=name, type=kind, description=description, fields=columns, incidental=True
    )


_CATEGORY = _fact("tax_category", "text", "EN 16931 tax category, such as S or AE")
_ALL = (
    _fact("document_variant", "text", ", ".join(VARIANTS)),
    _fact("preceding_invoice", "text", "Number of the invoice that it corrects or credits"),
    _CATEGORY,
    _fact(
        "tax_breakdown",
        "table",
        "The tax by category and rate",
        _CATEGORY,
        _fact("tax_rate", "number", "Tax rate in percent"),
        _fact("net_amount", "number", "Amount that is taxed so"),
        _fact("tax_amount", "number", "Tax on it"),
    ),
    _fact("payment_status", "text", "open, direct_debit, paid or paid_at_till"),
    _fact("prepaid_amount", "number", "Part of the total that was paid before"),
    _fact("cash_discount_percent", "number", "Discount for early payment"),
    _fact("cash_discount_days", "number", "Days within which that discount applies"),
    _fact("payee_name", "text", "Who is to be paid, if it is named apart from the seller"),
    _fact(
        "bank_accounts",
        "table",
        "Every account to pay into",
        _fact("iban", "text", "IBAN"),
        _fact("bic", "text", "BIC of that account"),
    ),
)
FACTS = {field.name: field for field in _ALL}
"""Each name is its own concept, and so is each column's."""
