"""Short ways to write schemas and fields."""

from alfred_mapper.inputs.input_values import Facts
from alfred_mapper.mapper import Mapper, MappingTask
from alfred_mapper.unplaced import with_unplaced
from alfred_shared.contracts.fields import Field, stated
from alfred_shared.contracts.mapping import Target

KINDS = {
    "text": {"type": "string"},
    "date": {"type": "string", "format": "date"},
    "moment": {"type": "string", "format": "date-time"},
}

INVOICE = {
    "document_type": "invoice",
    "invoice_number": "RE-7",
    "invoice_date": "2025-03-01",
    "due_date": None,
    "payment_terms": "14 Tage netto",
    "seller_name": "Kranich GmbH",
    "seller_vat_id": "DE136695976",
    "buyer_name": "Weide AG",
    "iban": "DE89370400440532013000",
    "currency": "EUR",
    "net_amount": "130.00",
    "tax_rate": "19",
    "tax_amount": "24.70",
    "total_amount": "154.70",
    "line_items": [
        {"description": "Box", "quantity": "2", "unit_price": "50.00", "line_total": "100.00"},
        {"description": "Tape", "quantity": "3", "unit_price": "10.00", "line_total": "30.00"},
    ],
}


class Raw(dict):
    """A piece of JSON Schema, as it is."""


def schema(sketch):
    """`name*` is required, a list an array, a tuple an enum, and `type|words` has a description."""
    if isinstance(sketch, Raw):
        return dict(sketch)
    if isinstance(sketch, dict):
        return {
            "type": "object",
            "properties": {name.rstrip("*"): schema(part) for name, part in sketch.items()},
            "required": [name[:-1] for name in sketch if name.endswith("*")],
        }
    if isinstance(sketch, list):
        return {"type": "array", "items": schema(sketch[0])}
    if isinstance(sketch, tuple):
        return {"enum": list(sketch)}
    kind, _, description = sketch.partition("|")
    return KINDS.get(kind, {"type": kind}) | ({"description": description} if description else {})


def read(**changes):
    """The usual invoice, as the extractor gives it."""
    values = INVOICE | changes
    return {k: v if isinstance(v, Field) else stated(v, "layout") for k, v in values.items()}


def raw(values):
    return {k: Field(value=v, confidence=1, status="confident") for k, v in values.items()}


def mapped(sketch, fields, *, locale=None, purpose="", side=None, typed=(), **target):
    facts = Facts(fields, locale, side, typed=typed)
    result = Mapper(schema(sketch)).map(
        MappingTask(facts, Target(schema_hash="", **target), purpose)
    )
    return with_unplaced(facts, {"": result})[""]


def asked(result):
    return {question.pointer: question.reason for question in result.questions}
