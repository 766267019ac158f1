"""Which field goes to which property. A plan hardly depends on values, so it is reused."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from alfred_mapper.inputs.field_names import FieldName
from alfred_mapper.inputs.target_fields import Path, Property
from alfred_mapper.inputs.target_types import ValueType
from alfred_mapper.matching.scorer import FieldMatch, Scorer
from alfred_shared.schema import pointers
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.schema.view import SchemaView

PASSIVE, TENTATIVE, FIRM = range(3)
"""A value's priority. Its optional parent object is sent never, if complete, or always."""


class Link(NamedTuple):
    """A field that may fill a property."""

    match: FieldMatch
    priority: int = FIRM
    outer: bool = False
    """In a row: the field is one of the document's own, not a column."""

    @property
    def name(self) -> FieldName:
        return self.match.name


@dataclass
class Node:
    """A property that something may fill, or an object or list that leads to one."""

    prop: Property | None = None
    children: dict[str, "Node"] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    """The first whose field has a value counts."""
    concept: str | None = None
    """Set where a derivation may supply the value."""
    contested: str | None = None
    """A field that fits this property and another equally well."""
    is_reference: bool = False
    """It names an existing record by its id, and so takes nothing optional."""
    settings: list[str] = field(default_factory=list)
    """The pointers of the pins and rules for this property."""
    rows: "Plan | None" = None
    single_row: "Plan | None" = None
    """For a list of lines that no table fills: its one row, from the document's own fields."""

    value_types: dict[SchemaView, ValueType] = field(default_factory=dict)
    members: dict[SchemaView, list[tuple[str, str, SchemaView, "Node", bool]]] = field(
        default_factory=dict
    )
    """Both are worked out on first use, for each alternative of the schema at this node."""

    def at(self, path: Path) -> "Node":
        node = self
        for token in path:
            node = node.children.setdefault(token, Node())
        return node


@dataclass
class Plan:
    """The plan of the body, or of the rows of one of its tables."""

    base: Path = ()
    names: list[FieldName] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    scorer: Scorer | None = None
    root: Node = field(default_factory=Node)
    known: dict[str, list[FieldName]] = field(default_factory=dict)
    """The fields by concept, best first."""
    filled: dict[str, Property] = field(default_factory=dict)
    """The properties that are filled, by concept."""
    lines: "Plan | None" = None
    tables: list["Plan"] = field(default_factory=list)

    def candidates(self, field_name: str) -> Iterator[tuple[str, FieldMatch]]:
        """Yield each property that could take the field, with its pointer."""
        name = next((name for name in self.names if name.id == field_name), None)
        if self.scorer and name:
            found = self.scorer.matches(name, name.is_read)
            yield from ((pointers.join(self.base + match.prop.path), match) for match in found)
        for table in self.tables:
            yield from table.candidates(field_name)


def generic_path(shape: SchemaView, pointer: str) -> Path:
    """Return the pointer's tokens, with `*` for each row's number."""
    path = []
    for token in pointers.split(pointer):
        is_row = token == EVERY_ROW or (
            token.isdecimal() and (shape.is_array or not shape.keywords)
        )
        path.append(EVERY_ROW if is_row else token)
        shape = (
            shape.items if is_row else shape.members.get(token) or shape.additional or SchemaView()
        )
    return tuple(path)
