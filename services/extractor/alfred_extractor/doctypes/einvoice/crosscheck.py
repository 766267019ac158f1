"""An e-invoice's XML against its printed pages, which are what a person approves."""

from collections.abc import Mapping, Sequence

from alfred_extractor.meanings import Concepts, doubted, same_value
from alfred_extractor.value_search import Printed, alphanumerics
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.values.companies import company_key

_COMPARED = frozenset(
    {"invoice_number", "invoice_date", "due_date", "seller_name", "seller_vat_id", "iban"}
    | {"net_amount", "tax_amount", "total_amount"}
)


def unseen(
    printed: Printed, wanted: Sequence[WantedField], fields: Mapping[str, Field], concepts: Concepts
) -> list[WantedField]:
    """The fields whose value in the XML the pages do not show."""
    return [
        field
        for field in wanted
        if concepts[field.name] in _COMPARED
        and (value := fields[field.name].value) is not None
        and not _shows(printed, field, str(value))
    ]


def _shows(printed: Printed, field: WantedField, value: str) -> bool:
    if field.type != "number":
        return any(printed.find(field.type, value))
    # A credit note may print its amounts with either sign. Sums stand near the end.
    size, rows = value.lstrip("-"), printed.rows[::-1]
    digits = size.rstrip("0").rstrip(".").replace(".", "") if "." in size else size
    rows = [row for row in rows if digits in alphanumerics(row.text)]
    return bool(rows) and any(any(printed.find("number", v, rows)) for v in (size, f"-{size}"))


def contradicted(field: WantedField, stated: Field, read: Field, concept: str | None) -> Field:
    """The XML's field, uncertain if the page clearly gives another value."""
    # A value that a failed sum or check digit puts in doubt is just what tampering leaves.
    counts = read.status == "confident" or (
        read.status == "uncertain" and concept in ("total_amount", "iban")
    )
    if not counts or same_value(field, stated.value, read.value):
        return stated
    if concept == "seller_name":
        names = sorted(map(company_key, (stated.value, read.value)), key=len)
        if names[0] in names[1]:
            return stated
    return doubted(stated, f"The page says {read.value}, unlike the XML.")
