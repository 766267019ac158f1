"""The facts of a document or of one row, and those that are matched with a property."""

from collections.abc import Iterator
from dataclasses import dataclass

from alfred_mapper.doctypes.trade.concepts import NEVER_PRESUMED
from alfred_mapper.doctypes.trade.derivations import Header
from alfred_mapper.doctypes.trade.lines import Basis, LineItem
from alfred_mapper.inputs.input_values import Fact, FactRecord
from alfred_mapper.matching.assignment import TIE
from alfred_mapper.matching.plan import Link, Node, Plan
from alfred_shared.schema.view import SchemaView
from alfred_shared.values import to_decimal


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


def would_presume(shape: SchemaView, node: Node, scope: Scope) -> bool:
    """Return whether the schema's own value would stand in for a document's fact that is unread.

    A default of zero or of no text claims nothing, except of a total or of a taxed line's rate.
    """
    if not scope.header.facts.from_document:
        return False
    default = shape.keywords.get("default")
    if node.concept == "currency":
        return shape.fixed or default is not None
    concept = node.concept or (node.prop.meaning.concept if node.prop and node.links else None)
    if shape.fixed or default is None or concept not in NEVER_PRESUMED:
        return False
    is_total = concept == scope.header.facts.doctype.amount
    is_taxed_line = scope.line and concept == "tax_rate" and scope.header.number("tax_amount")
    return bool(to_decimal(default) != 0 and default) or is_total or bool(is_taxed_line)


def contradicts(first: tuple[Fact, Link], fact: Fact, link: Link) -> bool:
    """Return whether another field fits the property as well as the first, with another value."""
    ranks = first[1].name.key.rank, link.name.key.rank
    is_equal = ranks[0] == ranks[1] and link.match.odds * TIE >= first[1].match.odds
    return is_equal and first[0].value != fact.value
