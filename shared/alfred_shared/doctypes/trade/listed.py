"""The facts of a document by which a list of runs shows, filters and sums it."""

from collections.abc import Mapping

from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.doctypes import default_type, type_named, type_of
from alfred_shared.values import parse_date
from alfred_shared.values.numbers import machine_decimal

MAX_CHARACTERS = 200


def listed_facts(fields: Mapping[str, Field]) -> dict[str, str | None]:
    """Return each fact as text, or None. A credit note's amounts are negative, so that they sum."""
    stated = type_of(fields)
    doctype = stated or default_type()

    def text(name: str) -> str | None:
        value = fields.get(name, MISSING).value
        words = "" if value is None else str(value).replace("\0", "")
        return " ".join(words.split())[:MAX_CHARACTERS] or None

    def day(name: str) -> str | None:
        found = parse_date(text(name) or "")
        return found.value.isoformat() if found and not found.ambiguous else None

    def amount(name: str) -> str | None:
        number = machine_decimal(fields.get(name, MISSING).value)
        if number is None or abs(number.adjusted()) > MAX_CHARACTERS:
            return None
        return f"{-abs(number) if doctype is type_named('credit_note') else number:f}"

    return {
        "kind": stated.name if stated else None,
        "supplier": text(doctype.issuer_name),
        "number": text(doctype.number),
        "date": day(doctype.date),
        "due": day("due_date"),
        "net": amount("net_amount"),
        "tax": amount("tax_amount"),
        "total": amount(doctype.amount),
        "currency": text("currency"),
    }
