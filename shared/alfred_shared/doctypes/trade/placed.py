"""The main facts of a document, and which of them a planned call leaves out."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from alfred_shared.concepts import PARTY_TERMS
from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.contracts.mapping import MappingDecision, Question
from alfred_shared.contracts.unused import unused_pointer, unused_question
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import TOTALS
from alfred_shared.doctypes.trade.sent import books_an_amount
from alfred_shared.schema import pointers
from alfred_shared.text.terms import terms_of


def unplaced_facts(
    doctype: DocumentType,
    fields: Mapping[str, Field],
    decisions: Sequence[MappingDecision],
    looked_up: Collection[str],
) -> Iterator[Question]:
    """Yield a question for each main fact that no value and no look-up carries."""
    if doctype.amount not in fields:
        return
    sent = [decision for decision in decisions if decision.value is not None]
    used = {pointers.split(d.field)[0] for d in sent if d.field}
    used.update(looked_up, (d.concept.rpartition(".")[2] for d in sent if d.concept))
    if books_an_amount(sent) or used & TOTALS:
        used.add(doctype.amount)
    # A sale names the other party, and an id that was given outright has no field.
    given = (d.pointer for d in sent if d.source in ("person", "request"))
    if any(terms_of(name) & PARTY_TERMS for name in (*used, *given)):
        used.add(doctype.issuer_name)
    labels = {
        doctype.date: "date",
        doctype.amount: "total",
        "currency": "currency",
        doctype.issuer_name: "supplier" if doctype.issuer == "seller" else "customer",
        doctype.number: "number",
    }
    for name, label in labels.items():
        if name not in used and (value := fields.get(name, MISSING).value) is not None:
            # Books that take no currency keep one, so leave to ignore it covers no other.
            pointer = unused_pointer("facts", f"{name}:{value}" if name == "currency" else name)
            message = (
                f"The document's {label} ({value}) has no place in the call. "
                "Ignore that for this operation from now on?"
            )
            yield unused_question(pointer, label.capitalize(), message, value)
