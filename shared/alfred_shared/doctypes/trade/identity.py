"""What identifies a document and its issuer. The keys made here are stored."""

from collections.abc import Mapping

from alfred_shared.contracts.fields import MISSING, Field, stated
from alfred_shared.contracts.mapping import MappingDecision, Side
from alfred_shared.doctypes.base import DocumentType, Party
from alfred_shared.doctypes.trade.fields import SUMS, TOTALS
from alfred_shared.doctypes.trade.sent import sent_number
from alfred_shared.text.normalise import compact
from alfred_shared.values.companies import stored_name_keys

SIDE_BY_NAME_FIELD: dict[str, Side] = {"seller_name": "purchase", "buyer_name": "sale"}
"""What a write is for us if the record with this name is looked up for it."""

_TEXTS = ("seller_name", "seller_vat_id", "buyer_name", "invoice_number", "iban", "currency")


def party_keys(fields: Mapping[str, Field], party: Party = "seller") -> list[str]:
    """Return each way in which the fields identify a party. One shared key means one firm."""
    name, vat_id = (fields.get(f"{party}_{fact}", MISSING).value for fact in ("name", "vat_id"))
    keys = [*stored_name_keys(str(name))] if name else []
    return [*keys, f"vat:{compact(str(vat_id))}"] if vat_id else keys


def fact_in(decision: MappingDecision, doctype: DocumentType) -> Field | None:
    """Return a value that was put straight into a call as a field, if checks or keys use it."""
    concept, value = decision.concept, decision.value
    if concept in (doctype.date, "invoice_date", "due_date"):
        value = str(value)[:10] if str(value)[4:5] == "-" else None
    elif concept in TOTALS or concept in SUMS:
        value = None if (amount := sent_number(decision)) is None else f"{amount:f}"
    elif concept not in (*_TEXTS, doctype.number, *doctype.issuer_ids):
        return None
    if value is None:
        return None
    return stated(str(value), "person" if decision.source == "person" else "request")
