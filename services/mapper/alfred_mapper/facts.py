"""The fields of a run, flattened into facts that know where they came from."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple

from alfred_shared import pointers, values
from alfred_shared.concepts import terms_of
from alfred_shared.errors import Refused
from alfred_shared.fields import Field
from alfred_shared.mapping import Origin
from alfred_shared.model import Json

MAX_FIELDS = 500
MAX_ROWS = 20_000
MAX_DEPTH = 12

Kind = Literal["text", "percent", "boolean", "object", "table"]
READ, REQUESTED, ANSWERED = range(3)

_ORIGINS: dict[str | None, Origin] = {"request": "request", "intent": "request", "person": "person"}
_RANKS: dict[str | None, int] = {"request": REQUESTED, "person": ANSWERED}
_IDENTIFYING = frozenset({"id", "number", "code", "reference", "version", "date", "phone"})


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
    rows: "list[Record] | None" = None


Record = dict[str, Fact]
"""By pointer, relative to the fields or to a table's row."""


class Key(NamedTuple):
    """What a plan depends on of one field. Its value is no part of that."""

    pointer: str
    kind: Kind
    rank: int
    columns: tuple["Key", ...] = ()


def derived(value: Json, how: str, *sources: Fact) -> Fact:
    """As sure as the least sure of its sources."""
    text = values.plain_decimal(value) if isinstance(value, Decimal) else value
    confidence = min((source.confidence for source in sources), default=1.0)
    doubted = next((source for source in sources if source.uncertain), None)
    field = (doubted or sources[0]).field if sources else None
    return Fact(text, "derived", field, confidence, doubted is not None, True, how)


class Facts:
    """The fields, and how this document writes its numbers and dates."""

    def __init__(self, fields: Mapping[str, Field], locale: str | None) -> None:
        self.locale = locale
        self.record: Record = {}
        self.from_document = False
        self._plain: dict[str, values.Number] = {}
        keys: dict[str, Key] = {}
        for name, field in fields.items():
            pointer, rank = pointers.join([name]), _RANKS.get(field.stage, READ)
            exact = field.stage is not None and rank == READ
            origin = _ORIGINS.get(field.stage, "document")
            self.from_document |= exact and origin == "document"
            fact = Fact(field.value, origin, pointer, field.confidence, exact=exact)
            fact.uncertain = field.status == "uncertain"
            if field.status == "missing" and field.value is not None:
                fact.doubt = field.note or "it could hardly be read"
            _flatten(fact, pointer, rank, self.record, keys, 0)
        self.keys = tuple(keys.values())

    def raw_texts(self, record: Record | None = None) -> Iterator[tuple[str, str]]:
        """The name and text of each value that is still spelled as someone wrote it."""
        for pointer, fact in (self.record if record is None else record).items():
            if fact.exact or fact.doubt:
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


def _flatten(
    fact: Fact, pointer: str, rank: int, record: Record, keys: dict[str, Key], depth: int
) -> None:
    value = fact.value
    record[pointer] = fact
    kind: Kind = "text"
    columns: tuple[Key, ...] = ()
    if isinstance(value, str):
        fact.value = text = value.strip() or None
        if text and not fact.exact:
            kind = _kind_of_text(text)
    elif isinstance(value, bool):
        kind = "boolean"
    elif value == []:
        fact.value = None
    elif isinstance(value, dict | list):
        if depth >= MAX_DEPTH:
            raise Refused("too_deep", f"A field may be nested {MAX_DEPTH} levels deep.")
        if members := _members(fact, pointer):
            kind = "object"
            for name, member in members:
                _flatten(member, pointer + name, rank, record, keys, depth + 1)
        elif isinstance(value, list) and all(isinstance(row, dict) for row in value):
            kind, columns = "table", _rows(fact, rank, depth)
    known = keys.get(pointer)
    if known is None or (known.kind == "text" and kind != "text"):
        keys[pointer] = Key(pointer, kind, rank, columns)
    elif columns:
        merged = {key.pointer: key for key in (*columns, *known.columns)}
        keys[pointer] = known._replace(columns=tuple(merged.values()))
    if len(keys) > MAX_FIELDS:
        raise Refused("too_many_fields", f"There may be {MAX_FIELDS} fields or columns.")


def _kind_of_text(text: str) -> Kind:
    if text.endswith("%") and values.parse_number(text):
        return "percent"
    return "boolean" if text.isalpha() and values.parse_boolean(text) is not None else "text"


def _part(whole: Fact, path: str, value: Json) -> Fact:
    # A person corrects one cell of a table; the others are still as they were read.
    exact = whole.exact or (whole.origin == "person" and whole.rows is not None)
    field = f"{whole.field}{path}"
    return Fact(
        value, whole.origin, field, whole.confidence, whole.uncertain, exact, "", whole.doubt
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


def _rows(table: Fact, rank: int, depth: int) -> tuple[Key, ...]:
    if len(table.value) > MAX_ROWS:
        raise Refused("too_many_rows", f"A table may have {MAX_ROWS} rows.")
    table.rows = []
    columns: dict[str, Key] = {}
    names = {name: pointers.join([name]) for name in {n: None for row in table.value for n in row}}
    for index, cells in enumerate(table.value):
        row: Record = {}
        for name, cell in cells.items():
            pointer = names[name]
            fact = row[pointer] = _part(table, f"/{index}{pointer}", cell)
            if not (fact.exact and pointer in columns and isinstance(cell, str) and cell):
                _flatten(fact, pointer, rank, row, columns, depth + 1)
        table.rows.append(row)
    return tuple(sorted(columns.values()))
