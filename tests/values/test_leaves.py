import pytest

from alfred_shared.schema.leaves import MAX_DEPTH, MAX_LEAVES, Leaf, leaves
from alfred_shared.schema.view import SchemaView

TEXT = {"type": "string"}


def record(**properties):
    return {"type": "object", "properties": properties}


def listed(schema):
    return list(leaves(Leaf, SchemaView(schema), lambda table: True))


@pytest.mark.parametrize(
    ("schema", "names"),
    [
        (record(invoice=record(total=TEXT), note=TEXT), ("total",)),
        (record(Invoices={"type": "array", "items": record(total=TEXT)}), ("total",)),
        (record(customer=record(name=TEXT)), ("customer", "name")),
        (record(total=TEXT, order=record(number=TEXT)), ("order", "number")),
    ],
)
def test_only_a_wrapper_is_left_out_of_a_name(schema, names):
    assert listed(schema)[-1].unwrapped_path == names


def test_read_only_properties_are_not_listed():
    assert [leaf.name for leaf in listed(record(id={"readOnly": True}, name=TEXT))] == ["name"]


def test_a_recursive_or_huge_schema_is_cut_at_the_limits():
    recursive = listed(record(name=TEXT, parent={"$ref": "#"}))
    assert 1 < max(len(leaf.path) for leaf in recursive) <= MAX_DEPTH
    assert len(listed(record(**{f"p{n}": TEXT for n in range(3000)}))) == MAX_LEAVES
