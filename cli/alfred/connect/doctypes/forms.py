"""The body of a call that creates a record, with what the mapper takes each property to mean."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from alfred.connect.words import TERMS
from alfred_mapper.inputs.target_fields import Property, properties_of
from alfred_operator.catalog import Operation
from alfred_shared.concepts import PARTY_TERMS, terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.schema import pointers
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.schema.view import SchemaView

Properties = dict[str, Property]
"""By pointer as a value rule has it: `*` for each line, and 0 in any other list."""

_OF_THE_RECORD = ("invoice_date", "invoice_number", "due_date", "total_amount", "name")


class Form:
    def __init__(self, operation: Operation) -> None:
        self.operation = operation
        self.shape = SchemaView(operation.schemas.get("body", {}))
        every = properties_of(self.shape)
        lines = next((prop for prop in every if prop.meaning.is_lines), None)
        telling = (p for p in every if p.meaning.concept in _OF_THE_RECORD and _is_own(p, lines))
        root = next((prop.path[:-1] for prop in (*telling, *filter(None, [lines]))), ())
        self.root = _pointer(root)
        """Where the record stands in the body, which may wrap it."""
        self.header: Properties = {
            _pointer(prop.path): prop
            for prop in every
            if prop.path and EVERY_ROW not in prop.path[len(root) :]
            if len(prop.path) == 1 or (prop.path[: len(root)] == root)
            if len(prop.path) <= len(root) + 2
        }
        self.lines = _pointer(lines.path) if lines else None
        cells = properties_of(lines.shape.items, column=True) if lines else []
        self.columns: Properties = {f"{self.lines}/*{_pointer(c.path)}": c for c in cells}

    def find(self, concept: str, *, column: bool = False) -> str | None:
        """Return the pointer of the property that best means this."""
        among = self.columns if column else self.header
        found = [at for at, prop in among.items() if prop.meaning.concept == concept]
        found.sort(key=lambda at: (at.count("/"), among[at].meaning.vague))
        return next(iter(found), None)

    def party(self, *roles: str) -> str | None:
        """Return the pointer of the id of a party in the first of these roles that has one."""
        keys = [at for at, prop in self.header.items() if _is_party_key(prop)]
        keys.sort(key=lambda at: "id" not in self.header[at].meaning.terms)
        return next((at for r in roles for at in keys if self.header[at].meaning.role == r), None)

    @property
    def only_buys(self) -> bool:
        """Whether its one party is a supplier."""
        return bool(self.party("seller")) and not self.party("buyer", "party")

    @property
    def currency_id(self) -> str | None:
        """The pointer of the id of its currency, if it takes no currency code."""
        return None if self.find("currency") else self.named("currency", "id")

    def named(self, *terms: str) -> str | None:
        """Return the pointer of the header's property whose name has just these terms."""
        named = (at for at, p in self.header.items() if terms_of(p.name) | p.within == {*terms})
        return next(named, None)

    def counterpart(self, other: "Form", pointer: str) -> str | None:
        """Return the pointer of the property that has the same name as one of the other form."""
        if pointer in other.columns:
            at = f"{self.lines}{pointer.removeprefix(other.lines or '')}"
        else:
            at = self.root + other.in_record(pointer)
        return at if at in self.header or at in self.columns else None

    def kinds(self) -> Properties:
        """Return the properties that say which kind of document it is."""
        return {
            at: prop
            for at, prop in self.header.items()
            if prop.meaning.is_kind and not prop.shape.fixed
            if prop.required or prop.shape.choices or not prop.meaning.vague
        }

    def in_record(self, pointer: str) -> str:
        """Return where a listed record would have what the body has at `pointer`."""
        return pointer.removeprefix(self.root)

    def unfilled(self, filled: Collection[str]) -> Iterator[tuple[str, Property]]:
        """Yield the required properties that no document, default or `filled` pointer supplies."""
        objects = {at.rpartition("/")[0] for at in filled}
        for at, prop in (self.header | self.columns).items():
            in_link = bool(prop.within) and at.rpartition("/")[0] in objects
            is_due = prop.inevitable or (prop.required and in_link)
            is_read = prop.meaning.concept and not (in_link and prop.meaning.role)
            has_value = at in filled or prop.shape.fixed or "default" in prop.shape.keywords
            if is_due and not (is_read or has_value or prop.shape.is_table):
                yield at, prop


def typed(answer: str, shape: SchemaView) -> Json:
    """Return an answer as the number or boolean that the schema asks for, if it is one."""
    if (choice := next((c for c in shape.choices if str(c) == answer), None)) is not None:
        return choice
    if shape.types and "string" not in shape.types:
        with suppress(ValueError):
            return json.loads(answer, parse_constant=str)
    return answer


def body_of(values: dict[str, Json]) -> Json:
    """Return the body that has these values, by pointer."""

    def put(node: Json, tokens: list[str], value: Json) -> Json:
        if not tokens:
            return value
        if tokens[0] == "0":
            return [put(node[0] if node else None, tokens[1:], value)]
        return {**(node or {}), tokens[0]: put((node or {}).get(tokens[0]), tokens[1:], value)}

    body = None
    for pointer, value in values.items():
        body = put(body, pointers.split(pointer), value)
    return body


def _is_own(prop: Property, lines: Property | None) -> bool:
    """Return whether it can be the record's own property, and not that of a party in a bill."""
    return prop.meaning.concept != "name" or not (lines or "invoice" in prop.context)


def _pointer(path: Iterable[str]) -> str:
    return pointers.join("0" if token == EVERY_ROW else token for token in path)


def _is_party_key(prop: Property) -> bool:
    rest = (terms_of(prop.name) | prop.within) - PARTY_TERMS
    is_key = rest <= TERMS["key"] and (bool(rest) or prop.holds_id) and not prop.meaning.concept
    return is_key and not prop.shape.is_array and "boolean" not in prop.shape.types
