"""Reasons to doubt a value that the LLM took from a trade document, though the pages show it."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from alfred_extractor.layout.reader import read_fields
from alfred_extractor.layout.spans import Span
from alfred_extractor.meanings import Concepts, same_value
from alfred_extractor.value_search import Printed, PrintedValue
from alfred_shared.concepts import concept_type
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.values import currency_in

PARTY_NAMES = ("seller_name", "buyer_name")
_CONFUSED = (
    PARTY_NAMES,
    ("seller_vat_id", "buyer_vat_id"),
    ("invoice_number", "order_number", "customer_number", "delivery_note_number"),
    ("invoice_date", "due_date", "delivery_date", "order_date"),
    ("total_amount", "net_amount", "tax_amount", "amount_due"),
)
"""Groups of facts of which one is easily taken for another."""
_RIVALS = {concept: group for group in _CONFUSED for concept in group}


class Rivals:
    """The other facts of a document, read only if an answer has to be compared with them."""

    def __init__(self, printed: Printed, fields: Mapping[str, Field], concepts: Concepts) -> None:
        self._printed = printed
        self._known = {concepts[name]: field for name, field in fields.items() if name in concepts}

    def claimant(
        self, wanted: WantedField, concept: str | None, found: list[PrintedValue]
    ) -> str | None:
        """Return another fact that has this value, unless the value has a further place too."""
        rivals = [c for c in _RIVALS.get(concept or "", ()) if c != concept]
        read = ((c, self._known.get(c) or self._others[c]) for c in rivals)
        claimants = [
            c
            for c, field in read
            if field.status == "confident" and same_value(wanted, field.value, found[0].value)
        ]
        # Two dates or two sums may be equal, but the parties and the numbers are not.
        is_shared = wanted.type != "text" and len(found) > len(claimants)
        return claimants[0] if claimants and not is_shared else None

    @cached_property
    def _others(self) -> dict[str, Field]:
        wanted = [WantedField(name=name, type=concept_type(name)) for name in _RIVALS]
        return read_fields(self._printed.pages, wanted, self._printed.locale)


def currency_marks(code: str, printed: Printed) -> tuple[Sequence[Span], str | None]:
    """Return where a sign or code stands for this currency, and any doubt about that."""
    marks = [(currency_in(span.text), span) for span in printed.layout.currency_marks]
    own = sorted((mark for mark in marks if code in mark[0]), key=lambda mark: len(mark[0]))
    if not own:
        return next((found.spans for found in printed.find("text", code)), ()), None
    codes, span = own[0]
    if 2 * len(own) <= len(marks):
        return [span], "The document names another currency as often."
    # A currency's code begins with that of its country.
    local = [each for each in codes if each[:2] in printed.layout.regions] or codes[:1]
    return [span], None if list(local) == [code] else "Several currencies share this sign."
