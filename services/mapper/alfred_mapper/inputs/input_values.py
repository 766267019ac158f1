"""The fields of a run, flattened into facts that know where they came from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple

from alfred_mapper.convert import split_join
from alfred_shared import values
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Field
from alfred_shared.contracts.mapping import Origin, Side
from alfred_shared.doctypes import default_type, type_named, type_of
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.values import units

MAX_FIELDS = 500
MAX_ROWS = 20_000
MAX_DEPTH = 12

Kind = Literal["text", "percent", "boolean", "object", "table"]
Look = Literal["", "unknown", "list", "number", "date", "email", "url", "code", "words", "prose"]
READ, REQUESTED, ANSWERED = range(3)
UNIT_BESIDE = "unit beside the number"

_ORIGINS: dict[str | None, Origin] = {"request": "request", "intent": "request", "person": "person"}
_RANKS: dict[str | None, int] = {"request": REQUESTED, "person": ANSWERED}
_IDENTIFYING = frozenset({"id", "number", "code", "reference", "version", "date", "phone"})
_BLANKS = frozenset({"-", "--", "–", "—", "n/a", "n.a.", "k.a.", "k. a."})
_LOOKS: dict[Look, re.Pattern[str]] = {
    "url": re.compile(r"(\w+://|www\.)\S+"),
    "email": re.compile(r"[^@\s]+@[^@\s]+"),
    "code": re.compile(r"(?=.*[\d_])\S+"),
}
_WORDS_OF_PROSE = 5


@dataclass(slots=True)
class Fact:
    value: Json
    """None if it is missing."""
    origin: Origin
    field: str | None = None
    confidence: float = 1.0
    uncertain: bool = False
    exact: bool = False
    """Dates are ISO 8601 and numbers plain decimals, so no locale applies."""
    derivation: str = ""
    doubt: str = ""
    """Why the value must not be used."""
    rows: "list[FactRecord] | None" = None
    has_members: bool = False
    blank: Json = None
    """The empty text or list that was given, where `value` is None."""
    sources: tuple[str, ...] = ()
    """The fields that a derived value stands for."""

    @property
    def carries(self) -> tuple[str, ...]:
        """The fields that count as used when this value is sent."""
        return self.sources if self.derivation or not self.field else (self.field,)


FactRecord = dict[str, Fact]
"""By pointer, relative to the fields or to a table's row."""


class FieldKey(NamedTuple):
    """What a plan depends on of one field. Of its value, that is only the look."""

    pointer: str
    kind: Kind
    rank: int
    columns: tuple["FieldKey", ...] = ()
    look: Look = ""
    """Empty for what the extractor read, whose names are ours or the schema's own."""
    label: split_join.Label = ()
    """The terms that stand for its name, where the pointer does not give them."""
    sources: tuple[str, ...] = ()
    """The field that it is a part of, or those that it is joined from."""


def derived(value: Json, how: str, *sources: Fact) -> Fact:
    """As sure as the least sure of its sources."""
    text = values.plain_decimal(value) if isinstance(value, Decimal) else value
    confidence = min((source.confidence for source in sources), default=1.0)
    doubted = next((source for source in sources if source.uncertain), None)
    field = (doubted or sources[0]).field if sources else None
    used = tuple(dict.fromkeys(name for source in sources for name in source.carries))
    return Fact(text, "derived", field, confidence, doubted is not None, True, how, sources=used)


def dotted(pointer: str) -> str:
    """Return the name by which people know a field: `project.code` for `/project/code`."""
    return ".".join(pointers.split(pointer))


class Facts:
    """The fields, and how this document writes its numbers and dates."""

    def __init__(
        self,
        fields: Mapping[str, Field],
        locale: str | None,
        side: Side | None = None,
        doctype: str | None = None,
        typed: Sequence[str] = (),
    ) -> None:
        """`typed` has the pointers of the fields and cells that a person corrected."""
        self.locale, self.side, self._typed = locale, side, typed
        self.doctype = type_named(doctype) or type_of(fields) or default_type()
        self.record: FactRecord = {}
        self.from_document = False
        self._plain: dict[str, values.Number] = {}
        keys: dict[str, FieldKey] = {}
        for name, field in fields.items():
            pointer, rank = pointers.join([name]), _RANKS.get(field.stage, READ)
            exact = field.stage is not None and rank != REQUESTED
            origin = _ORIGINS.get(field.stage, "document")
            self.from_document |= exact and origin == "document"
            fact = Fact(field.value, origin, pointer, field.confidence, exact=exact)
            fact.uncertain = field.status == "uncertain"
            if field.status == "missing" and field.value is not None:
                fact.doubt = field.note or "it could hardly be read"
            _flatten(fact, pointer, rank, self.record, keys, 0)
            for cell in _edited_cells(fact, field):
                cell.origin, cell.confidence, cell.uncertain = "person", 1.0, False
        _add_parts(self.record, keys)
        self.keys = tuple(keys.values())

    def is_typed(self, fact: Fact | None) -> bool:
        """Return whether a caller or a person gave this very value."""
        if fact is None or fact.derivation:
            return False
        is_corrected = any(pointers.is_within(str(fact.field), each) for each in self._typed)
        return is_corrected or fact.origin == "request"

    def raw_texts(self, record: FactRecord | None = None) -> Iterator[tuple[str, str]]:
        """The name and text of each value that is still spelled as someone wrote it."""
        for pointer, fact in (self.record if record is None else record).items():
            if fact.exact or fact.doubt or fact.derivation:
                continue
            if isinstance(fact.value, str):
                yield pointer, fact.value
            for row in fact.rows or ():
                yield from self.raw_texts(row)

    @cached_property
    def separator(self) -> values.Separator | None:
        numbers = (text for name, text in self.raw_texts() if not terms_of(name) & _IDENTIFYING)
        return values.decimal_separator(numbers, self.locale)

    @cached_property
    def order(self) -> values.DateOrder | None:
        dates = (text for _, text in self.raw_texts() if values.parse_date(text))
        return values.date_order(dates, self.locale)

    def read_number(self, fact: Fact) -> values.Number | None:
        is_text = isinstance(fact.value, str)
        if is_text and fact.value in self._plain and fact.exact:
            return self._plain[fact.value]
        if (fact.exact or not is_text) and (plain := values.to_decimal(fact.value)) is not None:
            return self._plain.setdefault(str(fact.value), values.Number(plain))
        number = values.parse_number(fact.value, units=True) if is_text else None
        if number and number.ambiguous:
            return values.parse_number(fact.value, self.separator, units=True)
        return number

    def number(self, fact: Fact | None) -> Decimal | None:
        """Only a clear number."""
        number = self.read_number(fact) if fact and not fact.doubt else None
        return number.value if number and number.other is None else None

    def read_date(self, fact: Fact) -> values.Day | None:
        text = str(fact.value)
        return values.parse_date(text, None if text[:4].isdecimal() else self.order)


def _edited_cells(table: Fact, field: Field) -> Iterator[Fact]:
    for pointer in field.edited or ():
        row, column = pointers.split(pointer)
        if table.rows and (cell := table.rows[int(row)].get(pointers.join([column]))):
            yield cell


def _flatten(
    fact: Fact, pointer: str, rank: int, record: FactRecord, keys: dict[str, FieldKey], depth: int
) -> None:
    value = fact.value
    record[pointer] = fact
    kind: Kind = "text"
    columns: tuple[FieldKey, ...] = ()
    if isinstance(value, str):
        fact.value = text = value.strip() or None
        fact.blank = ""
        if text and not fact.exact:
            kind = _kind_of_text(text)
            fact.value = None if rank == READ and text.lower() in _BLANKS else text
    elif isinstance(value, bool):
        kind = "boolean"
    elif value == []:
        fact.value, fact.blank = None, []
    elif isinstance(value, dict | list):
        if depth >= MAX_DEPTH:
            raise Refused("too_deep", f"A field may be nested {MAX_DEPTH} levels deep.")
        if members := _members(fact, pointer):
            kind, fact.has_members = "object", True
            for name, member in members:
                _flatten(member, pointer + name, rank, record, keys, depth + 1)
        elif isinstance(value, list) and all(isinstance(row, dict) for row in value):
            kind, columns = "table", _rows(fact, rank, depth)
    known = keys.get(pointer)
    if known is None or known.look == "unknown" or (known.kind == "text" and kind != "text"):
        keys[pointer] = FieldKey(
            pointer, kind, rank, columns, "" if fact.exact else _look(fact.value)
        )
    elif columns:
        merged = {key.pointer: key for key in (*columns, *known.columns)}
        keys[pointer] = known._replace(columns=tuple(merged.values()))
    if len(keys) > MAX_FIELDS:
        raise Refused("too_many_fields", f"There may be {MAX_FIELDS} fields or columns.")


def _kind_of_text(text: str) -> Kind:
    if text.endswith("%") and values.parse_number(text):
        return "percent"
    return "boolean" if text.isalpha() and values.parse_boolean(text) is not None else "text"


def _look(value: Json) -> Look:
    if value is None or isinstance(value, dict | list):
        return "unknown" if value is None else "list"
    text = str(value)
    if not text.isdecimal() and values.parse_date(text):
        return "date"
    if values.parse_number(text, units=True):
        return "number"
    if text.count(" ") >= _WORDS_OF_PROSE:
        return "prose"
    return next((look for look, pattern in _LOOKS.items() if pattern.fullmatch(text)), "words")


def _add_parts(record: FactRecord, keys: dict[str, FieldKey]) -> None:
    """Offer each address or name in its other form too. The plan takes the one with a place."""
    texts = {
        pointer: fact.value
        for pointer, fact in record.items()
        if isinstance(fact.value, str) and not fact.doubt
        if not fact.exact or not terms_of(pointer).isdisjoint(("address", "street"))
    }
    if not texts:
        return
    named = {terms_of(pointer): pointer for pointer in texts}
    by_terms = {terms: texts[pointer] for terms, pointer in named.items()}

    def add(label: split_join.Label, text: str, how: str, *sources: str) -> str:
        pointer = f"{sources[0]}/~{'+'.join(label)}"
        record[pointer] = replace(
            derived(text, how, *map(record.__getitem__, sources)), exact=False
        )
        rank = keys[sources[0]].rank
        keys.setdefault(pointer, FieldKey(pointer, "text", rank, (), _look(text), label, sources))
        return pointer

    for label, sources, text in split_join.joined(by_terms):
        add(label, text, "joined from its parts", *map(named.__getitem__, sources))
    for terms, pointer in named.items():
        if split_join.is_family_name(terms, by_terms):
            keys[pointer] = keys[pointer]._replace(label=(*sorted(terms), "family"))
        elif unit := units.written_unit(texts[pointer]):
            add((*sorted(terms), "unit"), unit, UNIT_BESIDE, pointer)
        for label, text in split_join.split(terms, texts[pointer]).items():
            part = add(label, text, "part of a field", pointer)
            if label[-1:] == split_join.STREET and "street" not in terms:
                for inner, piece in split_join.split(frozenset(label), text).items():
                    add(inner, piece, "part of a field", part)


def _part(whole: Fact, path: str, value: Json) -> Fact:
    field = f"{whole.field}{path}"
    return Fact(
        value, whole.origin, field, whole.confidence, whole.uncertain, whole.exact, "", whole.doubt
    )


def _members(fact: Fact, pointer: str) -> list[tuple[str, Fact]]:
    """An object's members. A list of one invoice, as some APIs wrap it, counts as that invoice."""
    value, prefix = fact.value, ""
    if isinstance(value, list) and len(value) == 1 and terms_of(pointer) == {"invoice"}:
        value, prefix = value[0], "/0"
    if not isinstance(value, dict):
        return []
    names = {pointers.join([name]): member for name, member in value.items()}
    return [(name, _part(fact, prefix + name, member)) for name, member in names.items()]


def _rows(table: Fact, rank: int, depth: int) -> tuple[FieldKey, ...]:
    if len(table.value) > MAX_ROWS:
        raise Refused("too_many_rows", f"A table may have {MAX_ROWS} rows.")
    table.rows = []
    columns: dict[str, FieldKey] = {}
    names = {name: pointers.join([name]) for name in {n: None for row in table.value for n in row}}
    for index, cells in enumerate(table.value):
        row: FactRecord = {}
        for name, cell in cells.items():
            pointer = names[name]
            fact = row[pointer] = _part(table, f"/{index}{pointer}", cell)
            if not (fact.exact and pointer in columns and isinstance(cell, str) and cell):
                _flatten(fact, pointer, rank, row, columns, depth + 1)
        if not table.exact:
            _add_parts(row, columns)
        table.rows.append(row)
    return tuple(sorted(columns.values()))
