"""Operations for routing tests, written one a line as `METHOD /path Summary`."""

import re
from datetime import date

from alfred_operator.catalog import OperationSummary
from alfred_operator.routing import Index
from alfred_operator.routing.arguments.binding import bind
from alfred_operator.routing.arguments.leftovers import Surroundings
from alfred_operator.routing.arguments.properties import properties_of
from alfred_operator.routing.operation_terms import view_of


def operation(name, method, *texts, **details):
    return OperationSummary(name, method, *texts, **{"write": method != "GET", **details})


def operations(text):
    rows = [line.split(maxsplit=2) for line in text.splitlines() if line.strip()]
    return [operation(f"op{n}", *row) for n, row in enumerate(rows)]


def indexed(summaries):
    """An index in which each parameter and property takes any value."""
    by_id = {each.id: each for each in summaries}

    def binding(intent, name, has_documents):
        summary = by_id[name]
        ids = re.findall(r"\{([^{}]*)\}", summary.path)
        others = [each for each in summary.parameters if each not in ids]
        properties = [
            each
            for part, names in (("path", ids), ("query", others), ("body", summary.body_properties))
            for schema in [{"properties": {name: {} for name in names}, "required": ids}]
            for each in properties_of(name, part, schema, summary.path)
        ]
        view = view_of(summary)
        return bind(
            intent, view, properties, date(2026, 5, 20), Surroundings(has_documents=has_documents)
        )

    return Index(by_id.values(), binding)


def index_of(text):
    return indexed(operations(text))


def named(operation):
    return operation and f"{operation.method} {operation.path}"


SHOP = """
GET /customers List customers
POST /customers Create a customer
GET /customers/{id} Get a customer
PATCH /customers/{id} Update a customer
DELETE /customers/{id} Delete a customer
GET /customers/{id}/orders List a customer's orders
GET /orders List orders
GET /orders/{id} Get an order
POST /orders/{id}/cancel Cancel an order
POST /orders/{id}/refunds Refund an order
GET /purchase-orders/{id} Get a purchase order
GET /invoices List invoices
POST /invoices Create a sales invoice
GET /invoices/{id}/pdf Get an invoice as PDF
POST /invoices/{id}/send Send an invoice
POST /credit-notes Create a credit note
GET /tickets List tickets
POST /tickets Create a ticket
POST /tickets/{id}/comments Add a comment to a ticket
DELETE /tickets/{id}/labels Remove labels from a ticket
GET /customer-groups List customer groups
POST /webhooks/{id}/disable Disable a webhook
POST /webhooks/{id}/enable Enable a webhook
"""
