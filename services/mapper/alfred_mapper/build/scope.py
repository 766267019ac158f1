"""The facts of a document or of one row, and those that are matched with a property."""

from collections.abc import Iterator
from dataclasses import dataclass

from alfred_mapper.doctypes.trade.derivations import Header
from alfred_mapper.doctypes.trade.lines import Basis, LineItem
from alfred_mapper.inputs.input_values import Fact, FactRecord
from alfred_mapper.matching.assignment import TIE
from alfred_mapper.matching.plan import Link, Node, Plan


@dataclass(slots=True)
class Scope:
    """The facts at hand: the document's, or one row's."""

    plan: Plan
    record: FactRecord
    header: Header
    line: LineItem | None = None
    outer: "Scope | None" = None
    basis: Basis | None = None


def linked_facts(node: Node, scope: Scope) -> Iterator[tuple[Fact, Link]]:
    """Yield the fields that are matched with the property and have a value."""
    for link in node.links:
        record = scope.outer.record if link.outer and scope.outer else scope.record
        if (fact := record.get(link.name.key.pointer)) and fact.value is not None:
            yield fact, link


def typed_blank(node: Node, scope: Scope) -> Fact | None:
    """Return the null or empty value that a caller gave under the property's own name."""
    named = (link.name.key.pointer for link in node.links if link.match.is_certain)
    return next((f for f in map(scope.record.get, named) if f and not f.exact), None)


def contradicts(first: tuple[Fact, Link], fact: Fact, link: Link) -> bool:
    """Return whether another field fits the property as well as the first, with another value."""
    ranks = first[1].name.key.rank, link.name.key.rank
    is_equal = ranks[0] == ranks[1] and link.match.odds * TIE >= first[1].match.odds
    return is_equal and first[0].value != fact.value
