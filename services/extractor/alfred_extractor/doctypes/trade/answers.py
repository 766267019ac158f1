"""Answers a wanted field from what is known of trade documents, or else from its own name."""

from collections.abc import Mapping
from dataclasses import replace

from alfred_extractor.doctypes.trade.head.deadlines import is_for_discount
from alfred_extractor.doctypes.trade.reader import TradeDocument
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.forms.answers import Answers
from alfred_extractor.layout.forms.choices import choice_in
from alfred_extractor.layout.forms.mentions import spellings
from alfred_extractor.layout.scoring import SURE, Guess
from alfred_extractor.layout.tables.records import read_records
from alfred_extractor.layout.vocabulary import squash
from alfred_extractor.meanings import column_concepts
from alfred_shared.concepts import concept_of, concept_type
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS
from alfred_shared.values import to_decimal

_INVOICE_ONLY = frozenset(
    {"invoice_number", "invoice_date", "total_amount", "net_amount", "tax_amount", "line_items"}
)
_NEVER_BY_NAME = frozenset(field.name for field in INVOICE_FIELDS) | {"bic", "buyer_vat_id", *FACTS}
"""Where the reader of these finds nothing, a label that matches by name only misleads."""
_CHECKED = frozenset({"iban", "bic", "seller_vat_id", "buyer_vat_id", "currency"})
_PRICED_COLUMNS = frozenset({"line_total", "unit_price", "line_gross"})


def value_of(
    field: WantedField, concepts: Mapping[str, str | None], invoice: TradeDocument, answers: Answers
) -> Guess | None:
    concept = concepts[field.name]
    if concept == "invoice_date" and invoice.doctype.date != "invoice_date":
        # An order has several dates, and a vague name may mean any of them.
        concept = concept_of(field.name, field.description)
    elif concept is None and invoice.is_one and invoice.doctype.date == "invoice_date":
        vague = concept_of(field.name, field.description, invoice=True)
        concept = None if vague in concepts.values() else vague
    if concept is None or not invoice.knows(concept):
        is_own = invoice.is_own(field.name)
        return answers.read(field) or (invoice.read(field.name) if is_own else None)
    known = _as_wanted(invoice.read(concept), concept, field)
    if concept in _CHECKED and (known or concept in ("iban", "bic")):
        return known
    of_an_invoice = len(_INVOICE_ONLY.intersection(concepts.values())) > 1
    is_bare_name = field.type == "text" and not field.description and concept != "invoice_number"
    if of_an_invoice or (invoice.is_one and not is_bare_name):
        # An amount due that only the reviewer wants has no name of the user's to be found by.
        is_settled = concept in _NEVER_BY_NAME or (field.incidental and concept == "amount_due")
        return known if known or is_settled else answers.read(field)
    # On a form, "date" or "company" means whatever stands by that word.
    own = answers.read(field)
    if own and _misleads(own, concept):
        own = None
    if own and known and squash(str(own.value)) == squash(str(known.value)):
        return replace(own, probability=max(own.probability, known.probability))
    return own or (known if known and (known.probability >= SURE or invoice.is_one) else None)


def _misleads(answer: Guess, concept: str) -> bool:
    """Return whether the invoice's own readers passed over this answer for a reason."""
    if concept == "due_date":
        return is_for_discount(answer.spans[0])
    return concept in _CHECKED and answer.probability < SURE


def _as_wanted(guess: Guess | None, concept: str, field: WantedField) -> Guess | None:
    """Return the guess if it is of the field's type, as one of its choices if it has any."""
    if guess is None:
        return None
    value, kind = str(guess.value), concept_type(concept)
    if field.choices and value not in field.choices:
        choice = choice_in(value, field.choices)
        return replace(guess, value=choice) if choice else None
    if field.type == "text" and kind == "date":
        return replace(guess, value=guess.spans[0].text)
    fits = {"text": True, "number": to_decimal(value) is not None, "date": kind == "date"}
    return guess if fits[field.type] else None


def table_of(
    layout: Layout,
    invoice: TradeDocument,
    table: WantedField,
    known: Mapping[str, str] | None = None,
) -> Guess | None:
    concepts = column_concepts(table)
    columns = set(concepts.values())
    lists_items = concept_of(table.name, table.description, invoice=True) == "line_items"
    guess = None
    if table.name in FACTS:
        return invoice.read(table.name)
    if table.name == ADJUSTMENTS.name:
        guess, lists_items = invoice.read("adjustments"), True
    elif lists_items or ("description" in columns and columns & _PRICED_COLUMNS):
        guess = invoice.read("line_items")
    if guess and isinstance(guess.value, list):
        return replace(guess, value=[_wanted_cells(row, table, concepts) for row in guess.value])
    return None if lists_items and invoice.is_one else read_records(layout, table, known)


def _wanted_cells(
    row: dict[str, Json], table: WantedField, concepts: Mapping[str, str | None]
) -> Json:
    """Return a row's wanted cells, found by their concepts or their printed headings."""
    if not table.fields:
        return {
            name: row[name]
            for name in ("description", "quantity", "unit_price", "line_total")
            if name in row
        }
    cells: dict[str, Json] = {}
    for column in table.fields:
        value = row.get(concepts[column.name] or column.name)
        if value is None and not concepts[column.name]:
            keys = spellings(column)
            value = next((cell for heading, cell in row.items() if squash(heading) in keys), None)
        if value is not None and (column.type != "number" or to_decimal(value) is not None):
            cells[column.name] = value
    return cells
