"""Keeps a schema's default from standing in for a fact of the document."""

from alfred_mapper.build.scope import Scope
from alfred_mapper.doctypes.trade.concepts import ESSENTIAL
from alfred_mapper.matching.plan import Node
from alfred_shared.schema.view import SchemaView
from alfred_shared.values import to_decimal

NEVER_PRESUMED = ESSENTIAL | {"country", "due_date", "iban", "vat_id"}
"""Where a document's value of these was not read, it is asked for, and no default is taken."""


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
