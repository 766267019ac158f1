"""Questions about ids that somebody typed with wrong check digits."""

import re
from collections.abc import Iterator, Mapping, Sequence

from alfred_shared.contracts.fields import Field
from alfred_shared.contracts.mapping import MappingDecision, Question
from alfred_shared.values import compact_id, parse_country, parse_iban, parse_vat_id

_TYPED = ("person", "request", "model")
_PREFIXED = re.compile(r"[A-Z]{2}[A-Z]{0,2}\d{5}")


def mistyped_ids(
    fields: Mapping[str, Field], decisions: Sequence[MappingDecision], fields_at: str
) -> Iterator[Question]:
    """Yield a question for each typed IBAN or VAT id that fails its check."""
    typed = [(d.pointer, d.concept or "", d.value) for d in decisions if d.source in _TYPED]
    typed += [(f"{fields_at}/{n}", n, f.value) for n, f in fields.items() if f.stage == "person"]
    seen = set()
    for pointer, concept, value in typed:
        text = compact_id(str(value or ""))
        if text and text not in seen and (label := _failed(concept, text)):
            seen.add(text)
            message = f"{value} is no valid {label}: its length or its check digits are wrong."
            yield Question(
                pointer=pointer, reason="invalid", message=message, label=label, value=value
            )


def _failed(concept: str, text: str) -> str | None:
    if concept == "iban":
        return None if parse_iban(text) else "IBAN"
    # These properties also take national numbers, which have no country's prefix.
    if not (_PREFIXED.match(text) and parse_country(text[:2].replace("EL", "GR"))):
        return None
    if concept == "bank_account":
        return _failed("iban", text)
    return "VAT ID" if concept.endswith("vat_id") and not parse_vat_id(text) else None
