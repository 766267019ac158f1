"""What to ask the extractor for, given the schemas that a route has to fill."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from alfred_shared.concepts import (
    Meaning,
    concept_of,
    concept_type,
    is_party_fact,
    meaning_of,
    terms_of,
)
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import FieldType, WantedField
from alfred_shared.doctypes import default_type, fields_of
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.doctypes.trade.fields import (
    ADJUSTMENTS,
    EXTRAS,
    LINE_AMOUNTS,
    LINE_PRICES,
    SUMS,
    TOTALS,
)
from alfred_shared.schema.leaves import Leaf, leaves
from alfred_shared.schema.view import SchemaView

MAX_FIELDS = 40
MAX_COLUMNS = 12
MAX_CHOICES = 200
SMALL_SCHEMA = 24
"""Up to this many properties, each may be something that a document prints."""
MAX_DESCRIPTION_CHARACTERS = 200

_SIGNS_OF_TRADE = frozenset({*SUMS, *TOTALS, *LINE_AMOUNTS, *LINE_PRICES})
_NEVER_PRINTED = frozenset(
    {"object", "id", "url", "token", "key", "status", "created", "version", "memo"}
)
_DOCUMENT_TERMS = frozenset({"invoice", "document", "detail", "purchase", "order", "credit"})
_RECORD_KINDS = ({"object"}, {"object", "name"}, {"object", "type"})
_HEADINGS = frozenset({"invoice", "document", "receipt", "title", "subject", "from", "to"})
"""On an invoice these words stand beside all sorts of text, so a search for them finds anything."""
_MINOR_WORDS = re.compile(r"(?:_|(?=[A-Z]))(?:in_?)?(?:cents?|minor(?:_?units)?)$", re.IGNORECASE)


class _Leaf(Leaf):
    @property
    def expected(self) -> bool:
        """Whether it is required, counting as required an object that is its parent's only one."""
        node: Leaf = self
        while node.parent:
            is_whole = len(node.siblings) == 1 and (node.shape.is_object or node.shape.is_table)
            if not (node.required or is_whole):
                return False
            node = node.parent
        return True

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.name, self.shape.description)

    @property
    def columns(self) -> list["_Leaf"]:
        return list(islice(_leaves(self.shape.items, tables=False), SMALL_SCHEMA))


def wanted_fields(
    schemas: Sequence[Json], *, from_document: bool, doctype: DocumentType | None = None
) -> tuple[WantedField, ...]:
    """The fields to read from a document or, without one, from the intent's text."""
    leaves = [leaf for schema in schemas for leaf in _leaves(SchemaView(schema))]
    leaves.sort(key=lambda leaf: not leaf.expected)
    if not from_document:
        return _unique([_field(leaf) for leaf in leaves])
    is_small = len(leaves) <= SMALL_SCHEMA
    printed = [leaf for leaf in leaves if (leaf.expected or is_small) and _is_printable(leaf)]
    doctype = doctype or default_type()
    if not any(_suggests(doctype, leaf) for leaf in leaves):
        about = [leaf for leaf in leaves if is_party_fact(leaf.meaning.concept)]
        return _unique([_field(leaf) for leaf in (*printed, *filter(_is_printable, about))])
    extras = [
        WantedField(name=concept, type=concept_type(concept))
        for leaf in leaves
        if (concept := leaf.meaning.concept) in EXTRAS
        and concept
        and all(map(_names_document, leaf.unwrapped_path[:-1]))
    ]
    roles = {leaf.meaning.role for leaf in leaves if leaf.meaning.concept == "name"}
    party = "buyer" if roles == {"buyer"} else doctype.issuer
    own = [field for leaf in printed if (field := _beyond_invoice(leaf, party))]
    return _unique([*_with_columns(doctype, printed), ADJUSTMENTS, *extras, *own])


def _leaves(root: SchemaView, *, tables: bool = True) -> Iterator[_Leaf]:
    """Yield the leaves that need a value. A list of whole documents counts as its one row."""
    for leaf in leaves(_Leaf, root, _lists_documents):
        if leaf.shape.is_table and (not tables or _lists_documents(leaf)):
            continue
        if leaf.name and not _is_constant(leaf.name, leaf.shape):
            yield leaf


def _is_constant(name: str, shape: SchemaView) -> bool:
    """The only value allowed, or the API's own name for a kind of record."""
    return shape.fixed or terms_of(name) in _RECORD_KINDS


def _lists_documents(table: Leaf) -> bool:
    return not table.name or _names_document(table.name)


def _names_document(name: str) -> bool:
    terms = terms_of(name)
    return bool(terms) and terms <= _DOCUMENT_TERMS


def _suggests(doctype: DocumentType, leaf: _Leaf) -> bool:
    if not leaf.shape.is_table:
        return leaf.meaning.concept in {*_SIGNS_OF_TRADE, doctype.number}
    return any(
        meaning_of(cell.name, cell.shape.description, column=True).concept in _SIGNS_OF_TRADE
        for cell in leaf.columns
    )


def _is_printable(leaf: _Leaf) -> bool:
    shape = leaf.shape
    if shape.is_table:
        return True
    if shape.types & {"boolean", "object", "array"} or shape.format in ("uuid", "binary", "uri"):
        return False
    return leaf.meaning.concept == "vat_id" or not terms_of(leaf.name) & _NEVER_PRINTED


def _beyond_invoice(leaf: _Leaf, party: str) -> WantedField | None:
    """A property of an invoice's schema that the usual facts do not already answer."""
    name, description = "_".join(leaf.unwrapped_path), leaf.shape.description
    meaning = meaning_of(name, description)
    if leaf.shape.is_table or leaf.shape.choices or "default" in leaf.shape.keywords:
        return None
    if is_party_fact(meaning.concept):
        role = meaning.role if meaning.role in ("buyer", "seller") else party
        return WantedField(name=f"{role}_{meaning.concept}")
    is_ours = meaning.terms & {"account", "cost_centre", "category", "type", "code", "booking"}
    is_known = meaning.concept or leaf.meaning.concept or meaning.terms <= _HEADINGS
    return None if is_known or is_ours else _field(leaf)


def _with_columns(doctype: DocumentType, leaves: Sequence[_Leaf]) -> list[WantedField]:
    """Return the type's fields, with the further columns that the schema's rows require."""
    more = {
        concept: WantedField(name=concept)
        for leaf in leaves
        if leaf.shape.is_table
        for cell in leaf.columns
        if (concept := concept_of(cell.name, column=True)) in ("unit", "item_code") and concept
    }
    return [
        field.but(fields=(*field.fields, *more.values())) if field.fields else field
        for field in fields_of(doctype)
    ]


def _field(leaf: _Leaf) -> WantedField:
    shape = leaf.shape
    name = "_".join(leaf.unwrapped_path) or "value"
    description = " ".join(shape.description.split())[:MAX_DESCRIPTION_CHARACTERS]
    if shape.is_table:
        columns = _unique([_field(cell) for cell in leaf.columns])[:MAX_COLUMNS]
        return WantedField(name=name, type="table", description=description, fields=columns)
    if shape.in_minor_units or "minor" in terms_of(name):
        # People state amounts in the main unit, and the mapper converts them.
        name = _MINOR_WORDS.sub("", name) or "amount"
        return WantedField(name=name, type="number", description="In the currency's main unit")
    single = shape.items if shape.is_array else shape
    choices = (True, False) if single.types == {"boolean"} else single.choices
    spelled = tuple(str(c).lower() if isinstance(c, bool) else str(c) for c in choices)
    return WantedField(
        name=name,
        type=_type(leaf),
        description=description,
        choices=spelled if len(spelled) <= MAX_CHOICES else (),
    )


def _type(leaf: _Leaf) -> FieldType:
    shape, meaning = leaf.shape, leaf.meaning
    if shape.format in ("date", "date-time") or (meaning.concept or "").endswith("_date"):
        return "date"
    is_numeric = (
        shape.types & {"number", "integer"} or concept_type(meaning.concept or "") == "number"
    )
    return "number" if is_numeric and not shape.choices else "text"


def _unique(fields: Sequence[WantedField]) -> tuple[WantedField, ...]:
    by_name: dict[str, WantedField] = {}
    for field in fields:
        by_name.setdefault(field.name, field)
    return tuple(by_name.values())[:MAX_FIELDS]
